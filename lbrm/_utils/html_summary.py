"""How an object shows itself in a notebook."""

from collections.abc import Mapping
from html import escape


def html_summary(title: str, facts: Mapping[str, object]) -> str:
    """A table of the facts that are not None.

    >>> "<b>" in html_summary("<b>", {"<b>": "<b>"})
    False
    """
    left = 'style="text-align:left"'
    rows = "".join(
        f"<tr><th {left}>{escape(name)}</th><td {left}>{escape(_brief(value))}</td></tr>"
        for name, value in facts.items()
        if value is not None
    )
    return f"<table><caption {left}>{escape(title)}</caption>{rows}</table>"


def _brief(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)
