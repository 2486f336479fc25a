"""A decision in words and tables, for the Decide page and for the one-file report."""

from lbrm.workflows.report.page import render_report

__all__ = ["render_report"]
