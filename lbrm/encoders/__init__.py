"""Pictures and texts as vectors, by a pretrained encoder."""
