"""Are the labels and the hierarchy any good? See docs/auditing.md."""
