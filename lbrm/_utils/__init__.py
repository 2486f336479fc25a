"""What any part may need: errors, limits, array types, and running tasks."""
