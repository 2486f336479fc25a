"""Labelled rows, their columns and their split."""
