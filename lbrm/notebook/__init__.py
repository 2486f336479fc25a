"""The explorer in Jupyter."""
