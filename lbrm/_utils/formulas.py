"""Texts that a spreadsheet would run as formulas."""

import re

#: The start of what a spreadsheet would run as a formula. A signed number is none.
_GUARDED = re.compile(r"'*(?=\s*[=+\-@]|[\t\r])(?![-+][\d.,]+([eE][-+]?\d+)? ?%?\Z)")


def guard(cell: object) -> object:
    """With an apostrophe before a formula, which `unguard` takes off again.

    >>> [guard(cell) for cell in ("=1+1", "+ve", "'+ve", "-1,5", "'tis")]
    ["'=1+1", "'+ve", "''+ve", '-1,5', "'tis"]
    """
    return "'" + cell if isinstance(cell, str) and _GUARDED.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _GUARDED.match(cell) else cell
