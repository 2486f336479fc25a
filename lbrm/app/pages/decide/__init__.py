"""The Decide page's parts."""
