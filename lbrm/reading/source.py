"""From a table and the user's options to a `Dataset`."""

import unicodedata
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm.base.arrays import Bools, Ints
from lbrm.base.errors import InputError, note, option, quote, quote_all, within
from lbrm.base.parallel import Workers
from lbrm.core.hierarchy import Hierarchy
from lbrm.data.dataset import Card, Dataset, Imported
from lbrm.data.features import Features
from lbrm.data.spec import EmbeddedColumn, LabelSpec, RankedColumns, TableSpec
from lbrm.data.split import SHARES, parse_shares
from lbrm.reading.cells import as_text, fold
from lbrm.reading.columns.features import (
    check_finite,
    fit_spec,
    note_missing,
    note_strays,
    read_features,
)
from lbrm.reading.columns.probabilities import check_probabilities, match_columns
from lbrm.reading.columns.proposal import propose
from lbrm.reading.columns.ranked import add_ranked, find_ranked
from lbrm.reading.columns.roles import all_roles, given_roles
from lbrm.reading.columns.splitting import read_groups, read_parts
from lbrm.reading.hierarchies.evidence import Found
from lbrm.reading.hierarchies.layouts import HIERARCHY_LAYOUTS
from lbrm.reading.hierarchies.sources import read_hierarchy
from lbrm.reading.labels.layouts import LABEL_LAYOUTS
from lbrm.reading.labels.lookup import NodeLookup
from lbrm.reading.labels.nodes import UNLABELLED, LabelColumns
from lbrm.reading.layouts import find_layout
from lbrm.reading.options import INNER_LABELS, Options
from lbrm.reading.pretrained.columns import Shipped, choose_encoders, fit_embeddings
from lbrm.reading.tables.formats import read_table
from lbrm.reading.tables.table import Table


def read_dataset(source: Any, options: Options, workers: Workers | None = None) -> Dataset:
    """``workers`` hear of the progress of encoders."""
    if options.hierarchy_sheet and options.hierarchy is None:
        options = replace(options, hierarchy=source)
    shares = SHARES if options.shares is None else parse_shares(options.shares)
    sources = [source] if options.test is None else [source, options.test]
    expected = [str(name) for name in (*options.label, options.picture) if name is not None]
    tables = [read_table(each, options.encoding, options.sheet, expected) for each in sources]
    options = options.with_defaults(tables[0].options)
    notes = [each for table in tables for each in table.notes]
    with within(tables[0].name):
        roles = given_roles(tables[0], _label_names(tables[0], options), options)
    label = tuple(name for name, role in roles.items() if role == "label")
    tables = [_without_footnotes(table, notes) for table in tables]
    lookup, nodes, label_spec = _read_labels(tables, label, options, notes)
    tables, nodes = _kept(tables, nodes, [each != UNLABELLED for each in nodes])
    with within(tables[0].name):
        _check_classes(lookup.hierarchy, np.concatenate(nodes), options.inner_labels)
        ranked = find_ranked(tables[0], roles, options.decimal) if options.imported else None
        roles = all_roles(tables[0], roles, options.imported, notes, ranked)
        tables, embedded = _encoded(tables, roles, options.encoder, workers or Workers())
        tables, nodes = _kept(tables, nodes, [_readable(table, roles, notes) for table in tables])
        lookup, labels = _place_inner_labels(
            lookup, np.concatenate(nodes), options.inner_labels, notes
        )
        _note_classes(lookup.hierarchy, labels, notes)
        roles |= {name: "number" for column in embedded for name in column.features}
        if ranked:
            tables = [_with_ranked(table, ranked, lookup, options, notes) for table in tables]
            roles |= dict.fromkeys(tables[0].block_names, "number")
        id_column = next(
            (name for wanted in ("id", "picture") for name in roles if roles[name] == wanted), None
        )
        spec = fit_spec(tables[0], roles, options.decimal)
        spec = replace(
            spec,
            labels=label_spec,
            id=id_column,
            group=options.group,
            embedded=embedded,
            ranked=ranked,
        )
        imported = match_columns(lookup, spec, options, notes) if options.imported else None
        parts = read_parts(tables, roles, options, notes)
    groups = read_groups(tables, options.group, notes)
    features = _join([_features(table, spec, imported, options, notes) for table in tables])
    aside = [name for name, role in roles.items() if role in ("id", "ignored", "picture")]
    pictures = [table.pictures for table in tables if table.pictures is not None]
    return Dataset(
        lookup.hierarchy,
        labels,
        features,
        pd.concat([_extras(table, aside) for table in tables], ignore_index=True).fillna(""),
        id_column,
        parts,
        imported,
        Card(tables[0].name, "pictures" if tables[0].options else "rows"),
        tuple(dict.fromkeys(notes)),
        spec,
        groups=groups,
        shares=shares,
        thumbnails=tuple(each for frame in pictures for each in frame["thumbnail"]),
    )


def _kept(
    tables: list[Table], nodes: list[Ints], masks: list[Bools]
) -> tuple[list[Table], list[Ints]]:
    return (
        [table.take(np.flatnonzero(mask)) for table, mask in zip(tables, masks, strict=True)],
        [own[mask] for own, mask in zip(nodes, masks, strict=True)],
    )


def _encoded(
    tables: list[Table], roles: dict[str, str], encoder: Any, workers: Workers
) -> tuple[list[Table], tuple[EmbeddedColumn, ...]]:
    shipped = encoder.cache_file if isinstance(encoder, Shipped) else None
    return fit_embeddings(tables, choose_encoders(roles, encoder, workers), workers, shipped)


def _with_ranked(
    table: Table, ranked: RankedColumns, lookup: NodeLookup, options: Options, notes: list[str]
) -> Table:
    if options.logits:
        raise InputError(
            "the logits of a few classes do not say how likely those are. Give probabilities."
        )
    return add_ranked(table, ranked, lookup, options.normalise, options.decimal, notes)


def _readable(table: Table, roles: dict[str, str], notes: list[str]) -> Bools:
    if table.pictures is None:
        return np.ones(len(table), bool)
    faults = table.pictures["fault"].to_numpy()
    names = as_text(table.column(table.find(next(n for n in roles if roles[n] == "picture"))))
    for fault in dict.fromkeys(faults[faults != ""]):
        own = names[faults == fault]
        notes.append(note(f"Set aside, because {fault}", len(own), "picture", own.iloc[0]))
    return faults == ""


def describe_layout(spec: LabelSpec) -> str:
    """How the hierarchy was written, in words; "" if it came ready made."""
    if spec.hierarchy_layout:
        return find_layout(HIERARCHY_LAYOUTS, spec.hierarchy_layout).title
    return find_layout(LABEL_LAYOUTS, spec.layout).title if spec.layout else ""


def _label_names(table: Table, options: Options) -> list[str]:
    if label := list(options.label or ([table.label] if table.label else [])):
        return label
    raise InputError(
        "name the column of labels with " + option("label") + ". It may be "
        f"{quote_all(propose(table).label)}; the columns are {quote_all(table.columns)}."
    )


def _read_labels(
    tables: list[Table], label: tuple[str, ...], options: Options, notes: list[str]
) -> tuple[NodeLookup, list[Ints], LabelSpec]:
    """A layout that the user names is the hierarchy file's if there is one, else the labels'."""
    layout = options.layout or "" if options.hierarchy is None else ""
    spec = LabelSpec(label, layout, "", options.separator, options.keep_na, options.cut_gaps)
    columns = LabelColumns(tables, spec, notes)
    if options.hierarchy is not None:
        name, found = read_hierarchy(options, columns.names(), tables[0])
    elif tables[0].hierarchy is not None:
        name, found = "", Found(tables[0].hierarchy)
    else:
        hierarchy, nodes = columns.grow()
        return NodeLookup(hierarchy), nodes, columns.spec
    notes += found.notes
    tree, advice = found.hierarchy, ""
    if name:
        advice = (
            f" The hierarchy was read as {find_layout(HIERARCHY_LAYOUTS, name).title}, with leaves "
            f"such as {quote_all(tree.paths[tree.leaves], 2)}; if that is wrong, see "
            + option("layout")
            + "."
        )
    lookup = NodeLookup(tree, found.aliases)
    nodes = columns.look_up(lookup, advice)
    return lookup, nodes, replace(columns.spec, hierarchy_layout=name, aliases=found.aliases)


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


def _place_inner_labels(
    lookup: NodeLookup, labels: Ints, meaning: str, notes: list[str]
) -> tuple[NodeLookup, Ints]:
    if meaning not in INNER_LABELS:
        raise InputError(f"inner labels are {' or '.join(INNER_LABELS)}, not {quote(meaning)}.")
    tree = lookup.hierarchy
    if not len(inner := labels[~tree.is_leaf[labels]]):
        return lookup, labels
    example = tree.paths[inner[0]]
    if meaning == "unknown":
        what = "Labels above a leaf are taken as not known further, so a deeper answer is judged "
        what += "at their depth (" + option("inner_labels", "other") + " makes them classes)"
    else:
        what = "Labels above a leaf are classes of their own, by " + option("inner_labels", "other")
        tree, numbers = tree.with_other_leaves(np.unique(inner).tolist())
        lookup, labels = NodeLookup(tree, lookup.aliases), tree.label_nodes[numbers[labels]]
    notes.append(note(what, len(inner), "row", example))
    return lookup, labels


def _check_classes(hierarchy: Hierarchy, labels: Ints, inner_labels: str) -> None:
    classes = np.unique(labels)
    if len(classes) < 2 or (len(hierarchy.leaves) < 2 and inner_labels != "other"):
        raise InputError(
            f"there is only one class, {quote(hierarchy.paths[classes[-1]])}, so there is nothing "
            "to tell apart. Check the label column, or add rows of another class."
        )


def _note_classes(hierarchy: Hierarchy, labels: Ints, notes: list[str]) -> None:
    classes, paths = np.unique(labels), hierarchy.paths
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
    if shared := [node for node, above in enumerate(hierarchy.parents) if len(above) > 1]:
        name = hierarchy.names[shared[0]]
        notes.append(
            note("Some classes have several parents", len(shared), "class", name, "classes")
        )


def _roughly(name: str) -> str:
    """Without a closing mark or wide letters, which are seldom meant to make another class."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".,;: ")


def _features(
    table: Table, spec: TableSpec, imported: Imported | None, options: Options, notes: list[str]
) -> Features:
    with within(table.name):
        features = read_features(table, spec, options.decimal, notes)
        if imported:
            check_probabilities(table, features, imported)
        else:
            check_finite(table, features)
            note_missing(table, features, notes)
            note_strays(table, features, notes)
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
