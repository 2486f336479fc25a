"""What each column is for: as the user says, or else as its values suggest."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.errors import InputError, option, quote, quote_all
from lbrm._utils.notes import note
from lbrm.dataset.spec import RankedColumns
from lbrm.io.cells import as_text, is_blank, is_typed
from lbrm.io.columns.lists import holds_scores, holds_vectors
from lbrm.io.columns.numbers import numeric_share
from lbrm.io.columns.periods import names_a_period
from lbrm.io.options import Options
from lbrm.io.pictures import SUFFIXES
from lbrm.io.tables.table import Table

#: What a user may make of a column. A column of lists that is a "number" is a vector.
FEATURE_ROLES = ("number", "category", "text")
LOOK_AT = 2_000  # rows, evenly spread

_ID_NAME = re.compile(r"(.*[ _-])?(id|uuid|sku)|index|row|no\.?|#|unnamed: \d+", re.I)
_SERIAL_NAME = re.compile(
    r"(case|resp|p|u)id|.*[ _-](no|nr)\.?|serial|respondent|record|ticket|ref(erence)?", re.I
)
_OF_PEOPLE = re.compile("household|hh|family|respondent|person|patient", re.I)
_FEWEST_SERIALS = 100
_MANY_COLUMNS = 200  # pixels or counts, each of which it would be slow to look at
_COUNTS_ROWS = "it holds serial numbers"
_DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?([ T].*)?|\d\d?[-/.](\d\d?|[A-Za-z]{3})[-/.]\d{2,4}( .*)?"
#: A column holds dates, numbers or codes if this share of its cells does.
_OF_ONE_KIND = 0.8
#: Fewer leading zeros than this are slips, unless all cells are long and of one width.
_PADDED = 0.05
#: Phrases are texts, to be known by their words, if more than this share of new rows would be new.
_UNSEEN = 0.02
_LEADING_ZERO = r"^ *0[0-9]"


def propose_role(table: Table, name: str) -> tuple[str, str]:
    """A role for a column that is not the label; and why, if no model will see it."""
    if name not in table.frame:
        return "number", ""
    if name in table.roles:
        return table.roles[name], "it is the table’s index"
    if names_a_period(name) and len(table) > 20 and as_text(table.frame[name]).nunique() == 1:
        return "ignored", "it names the period of all rows"
    plain = table.plain.get(name)
    is_number = plain or name in table.typed
    if (not is_number or (plain and plain.has_leading_zero)) and _is_padded(table.frame[name]):
        return _role_of_codes(as_text(table.frame[name]).str.strip())
    if is_number and not _ID_NAME.fullmatch(name):
        return ("id", _COUNTS_ROWS) if _is_serial(table, name) else ("number", "")
    column: pd.Series[Any] = table.frame[name].dropna()
    column = column.iloc[:: max(1, len(column) // LOOK_AT)]
    if _ID_NAME.fullmatch(name) and len(column):
        if (distinct := as_text(column).nunique()) == len(column):
            return "id", "it numbers the rows"
        if distinct >= _FEWEST_SERIALS and _hardly_recurs(table.frame[name], name):
            return "ignored", "it holds reference numbers"
    if is_typed(column) or holds_vectors(column):
        return ("number", "") if len(column) else ("ignored", "it is empty")
    return _role_of_text(as_text(column).str.strip())


def _hardly_recurs(ids: "pd.Series[Any]", header: str) -> bool:
    """A row may stand twice, and a household has several. A product's id tells its class."""
    return bool(_OF_PEOPLE.match(header)) or as_text(ids).nunique() > 0.95 * len(ids)


def _is_serial(table: Table, name: str) -> bool:
    """Whole numbers, one for each row, with hardly a gap or under a header that says so."""
    is_said = bool(_SERIAL_NAME.fullmatch(name))
    if len(table) < _FEWEST_SERIALS or (table.frame.shape[1] > _MANY_COLUMNS and not is_said):
        return False
    column = table.frame[name]
    numbers = (
        table.plain[name].values if name in table.plain else column.to_numpy(float, na_value=np.nan)
    )
    if not all(
        (x % 1 == 0).all() and pd.Index(x).is_unique for x in (numbers[:_FEWEST_SERIALS], numbers)
    ):
        return False
    return is_said or bool(np.ptp(numbers) < 1.1 * len(numbers))


def _is_padded(column: "pd.Series[Any]") -> bool:
    """Whether it holds digits with leading zeros, as codes have and quantities do not."""
    if is_typed(column) or (column.dtype == object and holds_vectors(column)):
        return False
    ends = (column.head(LOOK_AT), column.tail(LOOK_AT))  # a quick look settles most columns
    if not any(as_text(end).str.contains(_LEADING_ZERO).any() for end in ends):
        return False
    cells = as_text(column).str.strip()
    cells = cells[~is_blank(cells)]
    digits = cells[cells.str.fullmatch(r"\d+")]
    if len(digits) < _OF_ONE_KIND * len(cells):
        return False
    widths = digits.str.len()
    return bool(
        digits.str.contains(_LEADING_ZERO).mean() >= _PADDED or widths.min() == widths.max() > 3
    )


def _role_of_codes(cells: "pd.Series[str]") -> tuple[str, str]:
    codes = cells[~is_blank(cells)]
    if codes.is_unique or codes.nunique() > max(20, len(codes) / 2):
        return "id" if cells.is_unique else "ignored", "it holds reference numbers"
    return "category", ""


def _role_of_text(cells: "pd.Series[str]") -> tuple[str, str]:
    texts = cells[~is_blank(cells)]
    if texts.empty:  # but "None" and "Unknown" may still tell rows apart
        return ("category", "") if cells[cells != ""].nunique() > 1 else ("ignored", "it is empty")
    if texts.str.fullmatch(_DATE).mean() > _OF_ONE_KIND:
        return "ignored", "it holds dates"
    # A few stray cells do not make numbers into categories: they are refused when read.
    if numeric_share(texts) >= _OF_ONE_KIND:
        return "number", ""
    distinct, words = texts.nunique(), texts.str.count(r"\s+").mean() + 1
    if (
        distinct == len(texts) > 20
        and words == 1
        and texts.str.contains(r"\d").mean() > _OF_ONE_KIND
    ):
        return "id", "it holds a different code in each row"
    varied = distinct > max(20, len(texts) / 2) or (words >= 2 and distinct > 200)
    # The share of values seen once estimates that of new rows which a category would not know.
    is_open = distinct > 20 and words >= 1.5 and (~texts.duplicated(keep=False)).mean() > _UNSEEN
    return ("text" if varied or is_open or words >= 5 else "category"), ""


def given_roles(table: Table, options: Options) -> dict[str, str]:
    """Of the columns that the options name."""
    if strange := set(options.roles.values()) - set(FEATURE_ROLES):
        raise InputError(f"a feature is a number, a category or a text, not {quote_all(strange)}.")
    roles: dict[str, str] = {}
    for name, role in (
        *((name, "label") for name in options.label),
        *((name, "answer") for name in options.answer),
        *((name, "sureness") for name in options.sureness if name not in options.answer),
        (options.picture, "picture"),
        (None if options.id == options.picture else options.id, "id"),
        (options.split, "split"),
        (None if options.group in (options.id, *options.ignore) else options.group, "ignored"),
        *((name, "ignored") for name in options.ignore),
        *options.roles.items(),
    ):
        for column in () if name is None else table.find_all(name):
            if roles.setdefault(column, role) != role:
                raise InputError(
                    f"the column {quote(column)} cannot be both {roles[column]} and {role}."
                )
    return roles


def all_roles(
    table: Table,
    given: dict[str, str],
    imported: bool,
    notes: list[str],
    ranked: RankedColumns | None = None,
) -> dict[str, str]:
    """Of every column, in order. Lists are told from numbers, as "vector" or "scores"."""
    roles: dict[str, str] = {}
    left_out: dict[str, list[str]] = {}
    given = given | dict.fromkeys(ranked.names if ranked else (), "ranked")
    has_id = "id" in given.values()
    listing = "ranked classes" if ranked else "log’s answers" if "answer" in given.values() else ""
    for name in table.columns:
        role, why = (given[name], "") if name in given else propose_role(table, name)
        if imported and name not in given:
            role, why = _beside_output(table, name, role, listing) or (role, why)
        if name not in given and role in ("id", "ignored"):
            left_out.setdefault(why, []).append(name)
            role = "ignored" if has_id else role
            has_id = has_id or role == "id"
        is_vector = role == "number" and _holds(holds_vectors, table, name)
        roles[name] = "vector" if is_vector else role
    if not has_features(roles):  # then they are all that there is to learn from
        roles |= dict.fromkeys(left_out.pop(_COUNTS_ROWS, ()), "number")
    notes += [
        note(f"Not used as a feature, because {why}", len(names), "column", names[0])
        for why, names in left_out.items()
    ]
    _check_roles(roles, imported)
    if not imported and "picture" not in roles.values():
        notes += _picture_hints(table, [name for name in table.frame if name not in given])
    return roles


def _holds(lists: Callable[["pd.Series[Any]"], bool], table: Table, name: str) -> bool:
    is_worded = name in table.frame and name not in table.plain
    return is_worded and not is_typed(table.frame[name]) and lists(table.frame[name])


def _beside_output(table: Table, name: str, role: str, listing: str) -> tuple[str, str] | None:
    """The role and its reason, if a model's output in the table changes them."""
    if listing:
        is_aside = role in ("id", "ignored")
        return None if is_aside else ("ignored", f"it is not among the {listing}")
    if _holds(holds_scores, table, name):
        return "scores", ""
    return ("ignored", "it holds no probabilities") if role in ("category", "text") else None


def _picture_hints(table: Table, names: list[str]) -> list[str]:
    first_row = table.frame[names].iloc[0]
    return [
        f"The column {quote(name)} seems to name pictures. To learn from them, use "
        + option("picture", str(name))
        + "."
        for name, cell in first_row.items()
        if isinstance(cell, str) and cell.lower().endswith(SUFFIXES)
    ]


def has_features(roles: dict[str, str]) -> bool:
    return not set(roles.values()) <= {"label", "id", "split", "ignored"}


def _check_roles(roles: dict[str, str], imported: bool) -> None:
    if not has_features(roles):
        raise InputError("no column is left to learn from. Add one, or ignore fewer.")
    if imported and {"category", "text", "picture"} & set(roles.values()):
        raise InputError(
            "with probabilities, a column cannot be a category, a text or a picture. Ignore it."
        )
