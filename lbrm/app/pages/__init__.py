"""Each page's own parts."""
