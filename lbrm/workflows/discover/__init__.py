"""Learning a hierarchy from flat labels, after the Hierarchical Classifier paper.

Only the paper's opening was at hand, so the formulas are this project's own: see docs/method.md.
"""
