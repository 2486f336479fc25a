"""Proposing a table's label, its split, and whether it holds a model's output.

The values decide. Headers only break ties.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cmp_to_key, partial
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Floats, Ints
from lbrm._utils.errors import InputError
from lbrm.io.cells import as_text, fold, is_blank, is_typed, map_distinct
from lbrm.io.columns.features import fit_spec, read_features
from lbrm.io.columns.label_headers import LABEL_NAME, LEVEL_NAME, NUMBERED_LEVEL, says_label
from lbrm.io.columns.lists import holds_scores, names_in
from lbrm.io.columns.probabilities import sum_to_one, without_prefix
from lbrm.io.columns.ranks import find_ranked
from lbrm.io.columns.roles import LOOK_AT, propose_role
from lbrm.io.tables.table import Table

_PREDICTION_NAME = re.compile(r"pred|guess|output|model|argmax|top.?1|_hat", re.I)
_ID_NAME = re.compile(r"(?i:(\b|_)(id|code|no|nr|number|key))$|[a-z](Id|ID|Code)$")
_OUTPUT_NAME = re.compile(r"label|class|pred|score|prob|conf|true", re.I)
_MANY_NUMBERS, _AT_AN_END = 100, 2  # columns
_ROWS_A_CLASS, _MORE_THAN_A_STATUS = 3, 5
_SPLIT_WORDS = {"train", "training", "validation", "valid", "val", "dev", "test", "testing", ""}
#: A column with more distinct values than this share of the rows is no label.
_DISTINCT_LABELS = 0.8
#: The shares of rows that show what a column is: a majority, nearly all, and all but a few.
_MOST_ROWS, _NEARLY_ALL_ROWS, _ALL_BUT_A_FEW_ROWS = 0.5, 0.9, 0.99
#: A column that repeats the best score in this share of the rows is the model's confidence.
_REPEATS_BEST_SCORE = 0.95
#: One column is a level above another if this share of the narrower values has one broader.
_UNDER_ONE_BROADER = 0.75
#: Or if at most this share occurs of the pairs that unrelated columns would have.
_FEW_PAIRS = 0.7
#: Texts that people typed have this many times as many spellings a value as the levels have.
_MORE_SPELLINGS = 1.1


@dataclass(frozen=True)
class Proposal:
    label: tuple[str, ...]
    split: str | None = None
    #: "probabilities", "logits" or "normalise", if the table holds a model's output; else "".
    output: str = ""
    #: Number columns that stand beside a model's output, and are no part of it.
    ignore: tuple[str, ...] = ()


def propose(table: Table) -> Proposal:
    rows = np.arange(0, len(table), max(1, math.ceil(len(table) / LOOK_AT)))
    bulk = _bulk_of_numbers(table)
    sample = replace(table, frame=table.frame.drop(columns=bulk)).take(rows)
    roles = dict.fromkeys(table.columns, "number")
    roles |= {name: propose_role(sample, name)[0] for name in sample.frame.columns}
    cells = {name: map_distinct(as_text(sample.frame[name]), fold) for name in sample.frame.columns}
    cells = {name: texts.mask(is_blank(texts), "") for name, texts in cells.items()}
    split = next(
        (n for n in cells if roles[n] == "split" or _is_split(set(cells[n].unique()))), None
    )
    # A class has several rows, unless the table is tiny.
    classes = {
        name: texts
        for name, texts in cells.items()
        if name not in (split, table.picture)
        and 1 < texts.nunique() <= max(_DISTINCT_LABELS * len(sample), 5)
    }
    if truths := _beside_ranks(sample, cells):
        others = {name: texts for name, texts in classes.items() if name in truths}
        return Proposal(_levels(others, roles), split, "probabilities")
    if output := _model_output(table, rows, roles, classes, split):
        return output
    if table.label:
        return Proposal((table.label,), split)
    levels = _levels(classes, roles)
    if len(levels) > 1 and _is_what_was_coded(sample, levels, cells, roles):
        levels = levels[:-1]
    return Proposal(levels or tuple(sample.frame.columns[-1:]), split)


def _is_what_was_coded(
    table: Table, levels: Sequence[str], cells: dict[str, "pd.Series[str]"], roles: dict[str, str]
) -> bool:
    """Whether the finest column holds texts such as job titles, which lie within classes too.

    People type those in several ways; and without them, nothing could tell so many classes apart.
    """
    *broader, finest = levels
    if says_label(finest) or roles[finest] == "number":
        return False

    def spellings(name: str) -> float:
        return as_text(table.frame[name]).nunique() / cells[name].nunique()

    others = [name for name in roles if name not in levels and roles[name] not in ("id", "ignored")]
    kinds = math.prod(cells[name].nunique() if name in cells else len(table) for name in others)
    is_typed_in = spellings(finest) > _MORE_SPELLINGS * max(map(spellings, broader))
    return is_typed_in or kinds < cells[finest].nunique()


def _bulk_of_numbers(table: Table) -> list[str]:
    """Among very many numbers, such as pixels, a label stands at an end or says what it is."""
    numbers = [name for name in table.frame.columns if name in table.plain or name in table.typed]
    said = {name for name in numbers if says_label(name) or _OUTPUT_NAME.search(name)}
    kept = said if len(said) <= _MANY_NUMBERS else set()  # else they are a score for each leaf
    bulk = [name for name in numbers[_AT_AN_END:-_AT_AN_END] if name not in kept]
    return bulk if len(bulk) > _MANY_NUMBERS else []


def _is_split(values: set[str]) -> bool:
    return {"test"} < values <= _SPLIT_WORDS


def _beside_ranks(table: Table, cells: dict[str, "pd.Series[str]"]) -> set[str]:
    """The other columns, if some hold a model's top-k output and another may hold the truth."""
    names = {name: _names(table, name, texts) for name, texts in cells.items()}
    uses = Counter(each for found in names.values() for each in found)
    # With no hierarchy yet, a class is a name that several columns have.
    shared = {name for name in uses if uses[name] > 1}
    try:
        ranked = find_ranked(table, (), cache(lambda name: _last_name(name) in shared), None)
    except InputError:  # the reader will report it
        return set()
    others = set(cells) - set(ranked.names) if ranked else set()
    # Where a journey starts and ends, beside its fare and its tip, is no model's output.
    is_bare = ranked and ranked.scores and not re.search(r"\d", "".join(ranked.labels))
    return set() if is_bare and not any(names[name] & shared for name in others) else others


def _names(table: Table, column: str, texts: "pd.Series[str]") -> set[str]:
    if column in table.plain or is_typed(table.frame[column]):
        return set()
    items = {item for cell in table.frame[column].iloc[:200] for item in names_in(cell)}
    return {name for name in map(_last_name, items or set(texts)) if re.search(r"[^\W\d]", name)}


def _last_name(text: str) -> str:
    return re.split(r"\s*[>/;|]\s*", fold(text).removeprefix("__label__"))[-1]


def _model_output(
    table: Table,
    rows: Ints,
    roles: dict[str, str],
    classes: dict[str, "pd.Series[str]"],
    split: str | None,
) -> Proposal | None:
    """Columns that are named by the values of another, which is then the truth or a prediction."""
    numbers = [name for name in roles if roles[name] == "number"]
    worded = [name for name in table.frame if name not in table.plain and name not in table.typed]
    listed = [name for name in worded if holds_scores(table.frame[name].iloc[rows])]
    ends = {name: map_distinct(texts, _last_name).to_numpy() for name, texts in classes.items()}
    if not listed and set(_leaves(numbers)).isdisjoint(set().union(*ends.values())):
        return None
    table = table.take(rows)
    try:
        given = dict.fromkeys(listed[:1], "scores") or dict.fromkeys(numbers, "number")
        features = read_features(table, fit_spec(table, given, None), None, [])
    except InputError:  # the reader will report it
        return None
    names = features.schema.numbers
    leaves = _leaves(names)
    naming = [name for name in ends if pd.Series(ends[name]).isin(leaves).mean() > _MOST_ROWS]
    if not naming:
        return None
    values = features.frame().to_numpy(float)
    named = np.isin(leaves, np.concatenate([ends[name] for name in naming]))
    # A leaf may have no row. Its column is told from a stray one by lying between 0 and 1.
    shares = ((values >= 0) & (values <= 1)).all(axis=0)
    best = np.where(named, np.nan_to_num(values), -np.inf).max(axis=1)
    is_confidence = np.isclose(values, best[:, None], atol=0.01).mean(axis=0) > _REPEATS_BEST_SCORE
    is_output = named | ((shares | ~shares[named].all()) & ~is_confidence & ~np.isin(names, naming))
    likeliest = leaves[is_output][np.nan_to_num(values[:, is_output]).argmax(axis=1)]

    def looks_predicted(name: str) -> tuple[bool, bool, float]:
        agreement = float(np.mean(ends[name] == likeliest))
        return agreement > _ALL_BUT_A_FEW_ROWS, bool(_PREDICTION_NAME.search(name)), agreement

    truth = min(naming, key=looks_predicted)
    outputs = set(np.array(names, dtype=object)[is_output])
    label = _levels({n: classes[n] for n in classes if n == truth or n not in naming}, roles, truth)
    ignore = tuple(name for name in numbers if name not in outputs and name not in label)
    return Proposal(label, split, _kind_of_output(values[:, is_output]), ignore)


def _leaves(columns: Sequence[str]) -> Any:
    return np.array([_last_name(without_prefix(name)) for name in columns], dtype=object)


def _kind_of_output(values: Floats) -> str:
    if np.nanmin(values) < 0 or np.nanmax(values) > 100:
        return "logits"
    return "probabilities" if sum_to_one(values).mean() > _NEARLY_ALL_ROWS else "normalise"


def _levels(
    classes: dict[str, "pd.Series[str]"], roles: dict[str, str], anchor: str | None = None
) -> tuple[str, ...]:
    """The likeliest label column, with the columns that nest with it, from the top down."""
    worded = [name for name in classes if roles[name] != "number"]
    if not anchor and (
        paths := [n for n in worded if classes[n].str.contains(" > ").mean() > _MOST_ROWS]
    ):
        return (min(paths, key=lambda name: bool(_PREDICTION_NAME.search(name))),)
    candidates = [name for name in classes if name in worded or LEVEL_NAME.fullmatch(name)]
    if anchor:
        has_path = classes[anchor].str.contains(" > ").any()
        return (anchor,) if has_path else tuple(_chain(classes, anchor, candidates))

    def merit(chain: list[str]) -> tuple[bool, bool, int, bool, bool, int]:
        is_named = any(map(LABEL_NAME.fullmatch, chain))
        # A lone column of numbers called "Order" is no level.
        is_level = any(map(says_label, chain)) and (len(chain) > 1 or chain[0] in worded)
        finest = classes[chain[-1]]
        has_classes = roles[chain[-1]] == "category" and _ROWS_A_CLASS * finest.nunique() < len(
            finest
        )
        return (
            not any(map(_PREDICTION_NAME.search, chain)),
            is_named or is_level,
            len(chain),
            is_named,
            chain[0] in worded,
            # A status or a flag has two or three values. Past that, the last column is likeliest.
            min(finest.nunique(), _MORE_THAN_A_STATUS) if has_classes else 0,
        )

    anchors = [name for name in classes if says_label(name)] + worded[::-1][:20]
    chains = (_chain(classes, each, candidates) for each in anchors)
    return tuple(max(chains, key=merit, default=()))


def _chain(classes: dict[str, "pd.Series[str]"], anchor: str, candidates: list[str]) -> list[str]:
    """The columns that nest with this one and with each other, from the top down."""
    chain = [anchor]
    for name in candidates:
        if name != anchor and all(_nested(classes, name, other) for other in chain):
            # A feature such as a brand may lie within a class, but it is no level.
            finer = _breadth(classes, name, anchor) > 0
            if not finer or LEVEL_NAME.fullmatch(name) or not says_label(anchor):
                chain.append(name)
    # Of columns that sort the rows alike, as a name and its id or its buyer do, one is the level.
    levels: list[str] = []
    for name in sorted(chain, key=lambda name: _as_level(classes, name), reverse=True):
        if not any(_says_the_same(classes, name, other) for other in levels):
            levels.append(name)
    in_table_order = [name for name in classes if name in levels]
    levels = sorted(in_table_order, key=cmp_to_key(partial(_breadth, classes)))
    return [name for name in levels if not _numbers_the_paths(classes, name, levels)]


def _numbers_the_paths(classes: dict[str, "pd.Series[str]"], name: str, levels: list[str]) -> bool:
    """Whether it has an id for each path of names, where a name such as "Other" comes again."""
    worded = [level for level in levels if _as_level(classes, level)[1]]
    for depth in range(2, len(worded) + 1) if name not in worded else ():
        paths = pd.DataFrame({each: classes[each] for each in (*worded[:depth], name)})
        paths = paths.drop_duplicates()
        if paths[name].is_unique and not paths.duplicated(worded[:depth]).any():
            return True
    return False


def _as_level(classes: dict[str, "pd.Series[str]"], name: str) -> tuple[bool, bool, int]:
    is_code = _ID_NAME.search(name) or classes[name].str.contains(r"\d").mean() > _NEARLY_ALL_ROWS
    return says_label(name), not is_code, -list(classes).index(name)


def _says_the_same(classes: dict[str, "pd.Series[str]"], name: str, level: str) -> bool:
    """Two ranks may coincide, as where each genus has one species. Both are then levels."""
    is_rank = LEVEL_NAME.fullmatch(name) and all(_as_level(classes, name)[:2])
    pairs = pd.DataFrame({"one": classes[name], "other": classes[level]}).drop_duplicates()
    is_one_to_one = pairs["one"].is_unique and pairs["other"].is_unique
    return is_one_to_one and not (is_rank and _stem(name) != _stem(level))


def _stem(name: str) -> str:
    return re.sub(r"[\W_]|name|title", "", name.lower())


def _both_filled(classes: dict[str, "pd.Series[str]"], one: str, other: str) -> pd.DataFrame:
    pairs = pd.DataFrame({"one": classes[one], "other": classes[other]})
    return pairs[(pairs != "").all(axis=1)]


def _breadth(classes: dict[str, "pd.Series[str]"], one: str, other: str) -> int:
    """Negative if ``one`` is the broader: it has fewer values, or is filled more often."""
    pairs = _both_filled(classes, one, other).drop_duplicates()
    sizes = pairs.nunique()
    # Where branches share their leaves, there may be fewer of those than branches.
    if (
        says_label(one)
        and says_label(other)
        and all(2 * pairs[side].drop_duplicates(keep=False).size < sizes[side] for side in pairs)
    ):
        return _breadth_by_headers(one, other)
    blanks = int((classes[one] == "").sum() - (classes[other] == "").sum())
    return int(sizes["one"] - sizes["other"]) or blanks


def _breadth_by_headers(one: str, other: str) -> int:
    """Of two such as "Level 1" and "Level 2", or "Category" and "Subcategory"; else 0."""
    stems = {_stem(re.sub(r"sub|main|\d", "", name.lower())) for name in (one, other)}
    if len(stems) > 1:
        return 0
    first, second = (
        name.lower().count("sub") + int(re.sub(r"\D", "", name) or 0) for name in (one, other)
    )
    return first - second


def _nested(classes: dict[str, "pd.Series[str]"], one: str, other: str) -> bool:
    """Whether most values of the finer column have one value of the broader."""
    if NUMBERED_LEVEL.fullmatch(one) and NUMBERED_LEVEL.fullmatch(other):
        return True  # Men and Women may both have Shoes and Shirts
    fine, broad = (one, other) if _breadth(classes, one, other) > 0 else (other, one)
    by_value = _both_filled(classes, fine, broad).groupby("one")["other"].agg(["size", "nunique"])
    repeated = by_value[by_value["size"] > 1]
    are_said = says_label(one) and says_label(other)
    if are_said and len(repeated) and _share_leaves(classes, fine, broad):
        return True
    # Anything nests in a column that nearly always has one value.
    informative = are_said or classes[broad].value_counts(normalize=True).max() < _NEARLY_ALL_ROWS
    return bool(
        len(repeated) and informative and (repeated["nunique"] == 1).mean() >= _UNDER_ONE_BROADER
    )


def _share_leaves(classes: dict[str, "pd.Series[str]"], fine: str, broad: str) -> bool:
    """Whether the finer is a level all the same: by its header, or as few of the pairs occur."""
    if _PREDICTION_NAME.search(fine + broad):
        return False
    if re.match(r"(.*[ _])?sub", fine, re.I):
        return True
    pairs = _both_filled(classes, fine, broad)
    shares = np.outer(*(pairs[side].value_counts(normalize=True) for side in pairs))
    by_chance = (1 - (1 - shares) ** len(pairs)).sum()
    are_alike = not set(pairs["one"]).isdisjoint(set(pairs["other"]) - {"other"})
    return len(pairs.drop_duplicates()) <= _FEW_PAIRS * by_chance and not are_alike
