"""From label cells to nodes."""
