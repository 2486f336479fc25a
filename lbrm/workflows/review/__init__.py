"""The loop of a monthly review: drawing a queue, and learning from its decisions."""
