"""From a table's columns to features: their roles, and how their cells are written."""
