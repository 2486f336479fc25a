"""From a table and the user's options to a `Dataset`."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm.base.arrays import Ints
from lbrm.base.errors import InputError, note, quote, quote_all, within
from lbrm.core.hierarchy import Hierarchy
from lbrm.data.dataset import Card, Dataset
from lbrm.data.features import Features, Schema
from lbrm.data.split import OPEN, TEST, TRAIN, VALIDATION
from lbrm.reading.columns import check_finite, note_missing, read_features
from lbrm.reading.hierarchies.layouts import read_hierarchy
from lbrm.reading.labels.nodes import UNLABELLED, read_labels
from lbrm.reading.probabilities import check_probabilities, match_columns
from lbrm.reading.roles import FEATURE_ROLES, propose_labels, propose_role
from lbrm.reading.tables.formats import read_table
from lbrm.reading.tables.table import Table, as_text, fold

_PART_WORDS = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("validation", "valid", "val", "dev", "calibration"), VALIDATION),
    **dict.fromkeys(("test", "testing", "holdout"), TEST),
    "": OPEN,
}


@dataclass(frozen=True)
class Options:
    """How to read a source; `lbrm.read` documents each field."""

    label: Sequence[str] = ()
    hierarchy: Any = None
    id: str | None = None
    ignore: Sequence[str] = ()
    split: str | None = None
    test: Any = None
    probabilities: bool = False
    logits: bool = False
    roles: dict[str, str] = field(default_factory=dict)
    separator: str | None = None
    keep_na: bool = False
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None

    @property
    def imported(self) -> bool:
        return self.probabilities or self.logits


def read_dataset(source: Any, options: Options) -> Dataset:
    sources = [source] if options.test is None else [source, options.test]
    tables = [
        read_table(each, options.encoding, options.sheet, list(map(str, options.label)))
        for each in sources
    ]
    notes = [each for table in tables for each in table.notes]
    with within(tables[0].name):
        roles = _given_roles(tables[0], options)
    label = [name for name, role in roles.items() if role == "label"]
    tables = [_without_footnotes(table, notes) for table in tables]
    hierarchy = _given_hierarchy(tables[0], label, options, notes)
    hierarchy, nodes = read_labels(
        tables, label, hierarchy, options.separator, options.keep_na, notes
    )
    tables = [t.take(np.flatnonzero(n != UNLABELLED)) for t, n in zip(tables, nodes, strict=True)]
    labels = np.concatenate([each[each != UNLABELLED] for each in nodes])
    with within(tables[0].name):
        _check_classes(hierarchy, labels, notes)
        schema = _propose_rest(tables[0], roles, options, notes)
        imported = (
            match_columns(hierarchy, schema.numbers, options.logits, notes)
            if options.imported
            else None
        )
        parts = _parts(tables, roles, options, notes)
    features = _join([_features(table, schema, options, notes) for table in tables])
    aside = [name for name, role in roles.items() if role in ("id", "ignored")]
    return Dataset(
        hierarchy,
        labels,
        features,
        pd.concat([_extras(table, aside) for table in tables], ignore_index=True).fillna(""),
        next((name for name in aside if roles[name] == "id"), None),
        parts,
        imported,
        Card(tables[0].name),
        tuple(dict.fromkeys(notes)),
    )


def _given_roles(table: Table, options: Options) -> dict[str, str]:
    label = options.label or ([table.label] if table.label else [])
    if not label:
        raise InputError(
            "name the column of labels with --label. It may be "
            f"{quote_all(propose_labels(table))}; "
            f"the columns are {quote_all(table.columns)}."
        )
    if strange := set(options.roles.values()) - set(FEATURE_ROLES):
        raise InputError(f"a feature is a number, a category or a text, not {quote_all(strange)}.")
    roles: dict[str, str] = {}
    for name, role in (
        *((name, "label") for name in label),
        (options.id, "id"),
        (options.split, "split"),
        *((name, "ignored") for name in options.ignore),
        *options.roles.items(),
    ):
        if name is not None and roles.setdefault(column := table.find(name), role) != role:
            raise InputError(
                f"the column {quote(column)} cannot be both {roles[column]} and {role}."
            )
    return roles


def _without_footnotes(table: Table, notes: list[str]) -> Table:
    """Set aside last rows that fill only the first cell, with something that no other row has."""
    frame, end = table.frame, len(table)
    if table.block is not None or frame.shape[1] < 2:
        return table
    while end > max(1, len(table) - 10):
        first, *rest = as_text(frame.iloc[end - 1]).str.strip()
        if any(rest) or not first or (frame.iloc[:, 0] == first).sum() > 1:
            break
        end -= 1
    if end < len(table):
        notes.append(
            note(
                "Notes under the table were set aside", len(table) - end, "row", frame.iloc[end, 0]
            )
        )
    return table.take(np.arange(end))


def _given_hierarchy(
    table: Table, label: list[str], options: Options, notes: list[str]
) -> Hierarchy | None:
    if options.hierarchy is None:
        return table.hierarchy
    labels = {fold(text) for name in label for text in as_text(table.column(name)).unique()}
    return read_hierarchy(options.hierarchy, labels, options.encoding, notes)


def _check_classes(hierarchy: Hierarchy, labels: Ints, notes: list[str]) -> None:
    classes, paths = np.unique(labels), hierarchy.paths
    if len(classes) < 2 or len(hierarchy.leaves) < 2:
        raise InputError(
            f"there is only one class, {quote(paths[classes[-1]])}, so there is nothing to tell "
            "apart. Check the label column, or add rows of another class."
        )
    spelt: dict[str, str] = {}
    twins = [
        f"{name}” and “{first}"
        for name in hierarchy.names
        if fold(first := spelt.setdefault(_roughly(name), name)) != fold(name)
    ]
    if twins:
        notes.append(
            note(
                "Names that look alike are kept as different classes", len(twins), "pair", twins[0]
            )
        )
    if len(empty := np.setdiff1d(hierarchy.leaves, classes)):
        notes.append(
            note("Leaves without rows are kept", len(empty), "leaf", paths[empty[0]], "leaves")
        )
    if len(inner := labels[~hierarchy.is_leaf[labels]]):
        notes.append(
            note("Labels that stop above a leaf are kept", len(inner), "row", paths[inner[0]])
        )
    if shared := [node for node, above in enumerate(hierarchy.parents) if len(above) > 1]:
        name = hierarchy.names[shared[0]]
        notes.append(
            note("Some classes have several parents", len(shared), "class", name, "classes")
        )


def _roughly(name: str) -> str:
    """Without a closing mark or wide letters, which are seldom meant to make another class."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".,;: ")


def _propose_rest(
    table: Table, roles: dict[str, str], options: Options, notes: list[str]
) -> Schema:
    """Give each remaining column a role, in ``roles``, and name the features."""
    left_out: dict[str, list[str]] = {}
    for name in table.frame.columns:
        if name in roles:
            continue
        role, why = propose_role(name, table.frame[name])
        if table.roles.get(name) == "id":
            role, why = "id", "it is the table’s index"
        elif options.imported and role != "id":
            role = "number"
        else:
            role = table.roles.get(name, role)
        roles[name] = "ignored" if role == "id" and "id" in roles.values() else role
        if role not in FEATURE_ROLES:
            left_out.setdefault(why, []).append(name)
    notes += [
        note(f"Not used as a feature, because {why}", len(names), "column", names[0])
        for why, names in left_out.items()
    ]
    schema = Schema(
        *(
            tuple(n for n in table.columns if roles.get(n, "number") == kind)
            for kind in FEATURE_ROLES
        )
    )
    if not schema.names:
        raise InputError("no column is left to learn from. Add one, or ignore fewer.")
    if options.imported and schema.names != schema.numbers:
        raise InputError("with probabilities, a column cannot be a category or a text. Ignore it.")
    return schema


def _parts(
    tables: list[Table], roles: dict[str, str], options: Options, notes: list[str]
) -> Ints | None:
    table, column = tables[0], next((name for name, role in roles.items() if role == "split"), None)
    if column is None and len(tables) == 1:
        return None
    parts = np.full(len(table), OPEN)
    if column is not None:
        words = as_text(table.column(column))
        known = words.str.strip().str.lower().map(_PART_WORDS)
        for row in np.flatnonzero(known.isna())[:1]:
            raise InputError(
                f"{table.place(row)}, column {quote(column)}: {quote(words.iloc[row])} is not "
                "train, validation or test."
            )
        parts = known.to_numpy(int)
    if options.imported and len(trained := np.flatnonzero(parts == TRAIN)):
        fate = "are not scored" if VALIDATION in parts else "serve as held-out rows"
        what = f"With imported probabilities, rows marked train {fate}"
        notes.append(note(what, len(trained), "row", table.place(trained[0])))
    return np.concatenate([parts, *(np.full(len(test), TEST) for test in tables[1:])]).astype(
        np.int8
    )


def _features(table: Table, schema: Schema, options: Options, notes: list[str]) -> Features:
    with within(table.name):
        features = read_features(table, schema, options.decimal, notes)
        if options.imported:
            check_probabilities(table, features, options.logits)
        else:
            check_finite(table, features)
            note_missing(table, features, notes)
    return features


def _join(parts: list[Features]) -> Features:
    if len(parts) == 1:
        return parts[0]
    blocks = [part.loaded().numbers for part in parts]
    numbers = (
        sparse.vstack(list(map(sparse.csr_array, blocks)), "csr")
        if sparse.issparse(blocks[0])
        else np.concatenate(blocks)
    )
    return replace(
        parts[0], numbers=numbers, words=pd.concat([p.words for p in parts], ignore_index=True)
    )


def _extras(table: Table, names: list[str]) -> pd.DataFrame:
    found = zip(names, table.match(names), strict=True)
    columns = {name: as_text(table.column(column)) for name, column in found if column}
    return pd.DataFrame(columns, index=table.frame.index)
