"""Proposing what each column is for."""

import re
from typing import Any

import pandas as pd

from lbrm.reading.numbers import is_blank, is_typed, numeric_share
from lbrm.reading.tables.table import Table, as_text

FEATURE_ROLES = ("number", "category", "text")

_LOOK_AT = 2_000  # rows, evenly spread
_ID_NAME = re.compile(r"(.*[ _-])?(id|uuid|sku)|index|row|no\.?|#|unnamed: \d+", re.I)
_DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?([ T].*)?|\d\d?[-/.](\d\d?|[A-Za-z]{3})[-/.]\d{2,4}( .*)?"
_LABEL_NAME = re.compile(
    r"(.*[ _])?(labels?|class|category|target|lineage|taxonomy|taxon|path|kind|type)|y", re.I
)
_LEVEL_NAME = re.compile(
    r"(level|lvl|l|tier|rank|category|cat)[ _]?\d+|kingdom|phylum|class|order|family|genus|species"
    r"|department|(sub[ _-]?)*category",
    re.I,
)


def propose_role(name: str, column: "pd.Series[Any]") -> tuple[str, str]:
    """A role for a column that is not the label; and why, if no model will see it."""
    column = (
        column.iloc[:: max(1, len(column) // _LOOK_AT)] if column.notna().all() else column.dropna()
    )
    if _ID_NAME.fullmatch(name) and len(column) and as_text(column).is_unique:
        return "id", "it numbers the rows"
    if is_typed(column):
        return ("number", "") if len(column) else ("ignored", "it is empty")
    texts = as_text(column).str.strip()
    texts = texts[~is_blank(texts)]
    if texts.empty:
        return "ignored", "it is empty"
    if texts.str.fullmatch(_DATE).mean() > 0.8:
        return "ignored", "it holds dates"
    # A few stray cells do not make numbers into categories: they are refused when read.
    if numeric_share(texts) >= 0.8:
        return "number", ""
    distinct, words = texts.nunique(), texts.str.count(r"\s+").mean() + 1
    if distinct == len(texts) > 20 and words == 1 and texts.str.contains(r"\d").mean() > 0.8:
        return "id", "it holds a different code in each row"
    varied = distinct > max(20, len(texts) / 2) or (words >= 2 and distinct > 200)
    return ("text" if varied or words >= 5 else "category"), ""


def propose_labels(table: Table) -> list[str]:
    """The likeliest label column, or level columns."""
    if table.label:
        return [table.label]
    names = list(table.frame.columns)
    top = table.frame.head(_LOOK_AT)
    worded = {name: as_text(top[name]) for name in names if not is_typed(top[name])}
    if paths := [name for name, texts in worded.items() if texts.str.contains(" > ").mean() > 0.5]:
        return paths[:1]
    if len(levels := [name for name in names if _LEVEL_NAME.fullmatch(name)]) > 1:
        return levels
    named = [name for name in names if _LABEL_NAME.fullmatch(name)]
    classes = [name for name in worded if propose_role(name, top[name])[0] == "category"]
    return (named or levels or classes[::-1] or names[::-1])[:1]


def propose_roles(table: Table) -> dict[str, str]:
    """A role for every column of the table's frame."""
    labels = propose_labels(table)
    roles: dict[str, str] = {}
    for name in table.frame.columns:
        role = table.roles.get(name) or propose_role(name, table.frame[name])[0]
        if name.lower() in ("split", "set", "subset", "partition") and role == "category":
            role = "split" if as_text(table.frame[name]).str.lower().eq("test").any() else role
        if role == "id" and "id" in roles.values():
            role = "ignored"
        roles[name] = "label" if name in labels else role
    return roles
