"""From a table and the user's options to a `Dataset`."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Bools, Ints
from lbrm._utils.errors import InputError, option, quote, quote_all, within
from lbrm._utils.notes import as_warning, at_level, note
from lbrm._utils.parallel import Workers
from lbrm.dataset.copies import with_copies
from lbrm.dataset.dataset import Card, Dataset, Imported
from lbrm.dataset.features import Features, join_features
from lbrm.dataset.spec import EmbeddedColumn, LabelSpec, RankedColumns, TableSpec
from lbrm.dataset.split import LOG_SHARES, SHARES, TEST, parse_shares
from lbrm.io.cells import as_text
from lbrm.io.columns.embedded import Shipped, choose_encoders, encode_names, fit_embeddings
from lbrm.io.columns.features import (
    check_finite,
    fit_spec,
    note_missing,
    note_spellings,
    note_strays,
    read_features,
)
from lbrm.io.columns.giveaways import find_giveaways, tells_anything
from lbrm.io.columns.logs import describe_log, fit_log, read_log
from lbrm.io.columns.probabilities import check_probabilities, match_columns
from lbrm.io.columns.proposal import propose
from lbrm.io.columns.ranked import add_ranked, are_percentages
from lbrm.io.columns.ranks import find_ranked
from lbrm.io.columns.roles import FEATURE_ROLES, all_roles, given_roles
from lbrm.io.columns.splitting import read_groups, read_parts
from lbrm.io.hierarchies import how_it_was_read, read_hierarchy
from lbrm.io.labels.answers import AnswerLookup
from lbrm.io.labels.classes import check_classes, note_classes, place_inner_labels
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.labels.nodes import UNLABELLED, LabelColumns
from lbrm.io.options import Options
from lbrm.io.tables.formats import read_table
from lbrm.io.tables.grid import without_footers
from lbrm.io.tables.table import Table


@dataclass(frozen=True)
class _Rows:
    """The table, and the test table if there is one, with the node of each row's label."""

    tables: list[Table]
    nodes: Ints
    lookup: NodeLookup

    def keep(self, mask: Bools) -> "_Rows":
        masks = np.split(mask, np.cumsum([len(table) for table in self.tables[:-1]], dtype=int))
        tables = [t.take(np.flatnonzero(own)) for t, own in zip(self.tables, masks, strict=True)]
        return replace(self, tables=tables, nodes=self.nodes[mask])


def read_dataset(
    source: Any, options: Options, workers: Workers | None = None, came_unlabelled: bool = False
) -> Dataset:
    """``workers`` hear of the progress of encoders.

    No column of rows that ``came_unlabelled`` can have been filled in from their labels.
    """
    notes: list[str] = []
    _check_log(options)
    shares = _shares(options)
    tables = _open_tables(source, options, notes)
    options = _with_defaults(options, source, tables[0], notes)
    rows, labels, given = _read_labels(tables, options, notes)
    with within(tables[0].name):
        ranked, options = _find_ranks(rows, given, options)
        roles = all_roles(rows.tables[0], given, options.imported, notes, ranked)
        if not (options.imported or came_unlabelled):
            roles = _without_giveaways(rows, roles, given, options, notes)
        rows, embedded = _encode(rows, roles, options.encoder, workers or Workers(), notes)
        rows = _settle_classes(rows, options.inner_labels, notes)
        rows = _add_ranked_scores(rows, ranked, options, notes)
        spec = _fit_columns(rows, roles, options, notes)
        spec = replace(spec, labels=labels, embedded=embedded, ranked=ranked)
        imported = _find_scores(rows, spec, options, notes)
        parts = read_parts(rows.tables, roles, options, notes)
    groups = read_groups(rows.tables, options.group, notes)
    features = join_features(
        [_features(table, rows.lookup, spec, imported, options, notes) for table in rows.tables]
    )
    dataset = Dataset(
        rows.lookup.hierarchy,
        rows.nodes,
        features,
        _extras(rows.tables, roles),
        spec.id,
        parts,
        imported,
        Card(tables[0].name, "pictures" if tables[0].options else "rows"),
        at_level("note", notes),
        spec,
        thumbnails=_thumbnails(rows.tables),
        groups=groups,
        shares=shares,
        name_vectors=encode_names(rows.lookup.hierarchy, embedded, workers or Workers()),
        doubts=at_level("warning", notes),
    )
    return with_copies(dataset)


def read_labels_alone(source: Any, options: Options) -> Dataset:
    """The rows' labels, groups and parts, with no features, and so with no encoder's work."""
    notes: list[str] = []
    tables = _open_tables(source, options, notes)
    options = _with_defaults(options, source, tables[0], notes)
    rows, _, given = _read_labels(tables, options, notes)
    with within(tables[0].name):
        parts = read_parts(rows.tables, given, options, notes)
    return Dataset(
        rows.lookup.hierarchy,
        rows.nodes,
        Features.from_numbers(np.empty((len(rows.nodes), 0))),
        parts=parts,
        groups=read_groups(rows.tables, options.group, notes),
        shares=_shares(options),
    )


def _shares(options: Options) -> tuple[int, ...]:
    if options.shares is not None:
        return parse_shares(options.shares)
    return LOG_SHARES if options.answer else SHARES


def _check_log(options: Options) -> None:
    if options.sureness and not options.answer:
        raise InputError(
            option("sureness")
            + " needs the column of answers. Name it with "
            + option("answer")
            + "."
        )
    for name in (
        "probabilities",
        "logits",
        "normalise",
        "calibrate",
        "roles",
        "encoder",
        "picture",
    ):
        if options.answer and getattr(options, name):
            value = next(iter(options.roles.values())) if name == "roles" else None
            raise InputError(
                "a log is read from "
                + option("answer")
                + " and "
                + option("sureness")
                + " alone. Leave out "
                + option(name, value)
                + "."
            )


def _open_tables(source: Any, options: Options, notes: list[str]) -> list[Table]:
    sources = [source] if options.test is None else [source, options.test]
    named = (*options.label, *options.answer, *options.sureness, options.picture)
    expected = [str(name) for name in named if name is not None]
    tables = [read_table(each, options.encoding, options.sheet, expected) for each in sources]
    notes += [each for table in tables for each in table.notes]
    return [without_footers(table, notes) for table in tables]


def _with_defaults(options: Options, source: Any, table: Table, notes: list[str]) -> Options:
    """What the source itself says, wherever the user has said nothing."""
    if options.hierarchy_sheet and options.hierarchy is None:
        options = replace(options, hierarchy=source)
    options = options.with_defaults(table.options)
    if not options.label and not table.label:
        raise InputError(
            f"{table.name}: name the column of labels with " + option("label") + ". It may be "
            f"{quote_all(propose(table).label)}; the columns are {quote_all(table.columns)}."
        )
    named = [*options.label, *options.ignore, *options.roles, options.id, options.group]
    is_named = table.picture in table.match(map(str, named))
    if table.picture and not (options.picture or options.answer or is_named):
        notes.append(
            f"The column {quote(table.picture)} names the pictures, which are learned from. To "
            "leave them out, use " + option("ignore") + "."
        )
        options = replace(options, picture=table.picture)
    return replace(options, label=options.label or (str(table.label),))


def _read_labels(
    tables: list[Table], options: Options, notes: list[str]
) -> tuple[_Rows, LabelSpec, dict[str, str]]:
    """The labelled rows, how their labels were read, and the roles that the options give."""
    with within(tables[0].name):
        given = given_roles(tables[0], options)
    label = tuple(name for name, role in given.items() if role == "label")
    # A layout that the user names is the hierarchy file's if there is one, else the labels'.
    layout = options.layout or "" if options.hierarchy is None else ""
    spec = LabelSpec(label, layout, "", options.separator, options.keep_na, options.cut_gaps)
    columns = LabelColumns(tables, spec, notes)
    if options.hierarchy is None and tables[0].hierarchy is None:
        hierarchy, nodes = columns.grow()
        name, lookup = "", NodeLookup(hierarchy)
    else:
        name, reading = read_hierarchy(options, columns.names(), tables[0])
        notes += reading.notes
        lookup = NodeLookup(reading.hierarchy, reading.aliases)
        nodes = columns.look_up(lookup, how_it_was_read(name, reading.hierarchy))
    rows = _Rows(tables, np.concatenate(nodes), lookup)
    spec = replace(columns.spec, hierarchy_layout=name, aliases=dict(lookup.aliases))
    rows = rows.keep(rows.nodes != UNLABELLED)
    with within(tables[0].name):
        check_classes(lookup.hierarchy, rows.nodes, options.inner_labels)
    return rows, spec, given


def _find_ranks(
    rows: _Rows, given: dict[str, str], options: Options
) -> tuple[RankedColumns | None, Options]:
    """The columns of a model's best few classes, if that is what the table holds."""
    if not options.imported or options.answer:
        return None, options
    table, is_class = rows.tables[0], cache(lambda name: bool(rows.lookup.candidates(name)))
    ranked = find_ranked(table, given, is_class, options.decimal)
    if ranked and options.logits:
        raise InputError(
            "the logits of a few classes do not say how likely those are. Give probabilities."
        )
    leaves = len(rows.lookup.hierarchy.leaves)
    if ranked and are_percentages(table, ranked, leaves, options.decimal):
        # Dividing by a row's sum would take away what is left for the unlisted classes.
        return replace(ranked, percent=True), replace(options, probabilities=True, normalise=False)
    return ranked, options


def _without_giveaways(
    rows: _Rows, roles: dict[str, str], given: dict[str, str], options: Options, notes: list[str]
) -> dict[str, str]:
    """A column that the user names as a feature stays. Given test rows have no say."""
    table = rows.tables[0]
    guessed = {n: role for n, role in roles.items() if role in FEATURE_ROLES and n not in given}
    if not guessed:
        return roles
    parts = read_parts(rows.tables, roles, options, [])
    judged = np.arange(len(table)) if parts is None else np.flatnonzero(parts[: len(table)] != TEST)
    groups = read_groups([table], options.group, [])
    groups = np.arange(len(table)) if groups is None else groups
    found = find_giveaways(table, guessed, rows.lookup.hierarchy, rows.nodes, judged, groups)
    kept = roles | dict.fromkeys(found, "ignored")
    if found and not tells_anything(table, kept, rows.nodes, judged):
        notes.append(
            as_warning(
                f"There is nothing to learn from but {quote_all(found)}, where the label is given "
                "away. The figures hold only for new rows that have such values too."
            )
        )
        return roles
    notes += [
        f"The column {quote(name)} gives the label away, and is not used as a feature. If new rows "
        "have it before they have a label, name it with " + option("roles", roles[name]) + "."
        for name in found
    ]
    return kept


def _encode(
    rows: _Rows, roles: dict[str, str], encoder: Any, workers: Workers, notes: list[str]
) -> tuple[_Rows, tuple[EmbeddedColumn, ...]]:
    """With the encoders' numbers, and without the pictures that cannot be read."""
    shipped = encoder.cache_file if isinstance(encoder, Shipped) else None
    encoders = choose_encoders(roles, encoder, workers, notes)
    tables, embedded = fit_embeddings(rows.tables, encoders, workers, shipped)
    readable = np.concatenate([_readable(table, roles, notes) for table in tables])
    return replace(rows, tables=tables).keep(readable), embedded


def _readable(table: Table, roles: dict[str, str], notes: list[str]) -> Bools:
    if table.pictures is None:
        return np.ones(len(table), bool)
    faults = table.pictures["fault"].to_numpy()
    names = as_text(table.column(table.find(next(n for n in roles if roles[n] == "picture"))))
    for fault in dict.fromkeys(faults[faults != ""]):
        own = names[faults == fault]
        notes.append(note(f"Set aside, because {fault}", len(own), "picture", own.iloc[0]))
    return faults == ""


def _settle_classes(rows: _Rows, inner_labels: str, notes: list[str]) -> _Rows:
    lookup, nodes = place_inner_labels(rows.lookup, rows.nodes, inner_labels, notes)
    note_classes(lookup.hierarchy, nodes, notes)
    return replace(rows, nodes=nodes, lookup=lookup)


def _add_ranked_scores(
    rows: _Rows, ranked: RankedColumns | None, options: Options, notes: list[str]
) -> _Rows:
    if ranked is None:
        return rows
    tables = [
        add_ranked(table, ranked, rows.lookup, options.normalise, options.decimal, notes)
        for table in rows.tables
    ]
    return replace(rows, tables=tables)


def _fit_columns(
    rows: _Rows, roles: dict[str, str], options: Options, notes: list[str]
) -> TableSpec:
    """The columns that encoders and ranks have added are numbers."""
    table = rows.tables[0]
    if options.answer:
        log = fit_log(table, options.answer, options.sureness, AnswerLookup(rows.lookup))
        notes.append(describe_log(log))
        spec = TableSpec.of_log(log)
    else:
        added = {name: "number" for name in table.block_names if name not in roles}
        spec = fit_spec(table, roles | added, options.decimal)
    naming = (name for wanted in ("id", "picture") for name in roles if roles[name] == wanted)
    return replace(spec, id=next(naming, None), group=options.group)


def _find_scores(
    rows: _Rows, spec: TableSpec, options: Options, notes: list[str]
) -> Imported | None:
    if spec.log:
        return Imported(tuple(range(len(rows.lookup.hierarchy.leaves))))
    if options.imported:
        found = match_columns(rows.lookup, spec, options, notes)
        return replace(found, calibrate=options.calibrate)
    if options.calibrate:
        raise InputError(
            option("calibrate", True)
            + " is for the scores of your own model. Say what they are, with "
            + option("probabilities", True)
            + " or "
            + option("logits", True)
            + "."
        )
    return None


def _features(
    table: Table,
    lookup: NodeLookup,
    spec: TableSpec,
    imported: Imported | None,
    options: Options,
    notes: list[str],
) -> Features:
    with within(table.name):
        if spec.log:
            return read_log(table, spec, AnswerLookup(lookup), notes)
        features = read_features(table, spec, options.decimal, notes)
        if imported:
            check_probabilities(table, features, imported)
        else:
            check_finite(table, features)
            note_missing(table, features, notes)
            note_strays(table, features, notes)
            note_spellings(features, notes)
    return features


def _extras(tables: list[Table], roles: dict[str, str]) -> pd.DataFrame:
    """The columns that no model sees, as text."""
    names = [name for name, role in roles.items() if role in ("id", "ignored", "picture")]
    frames = []
    for table in tables:
        found = zip(names, table.match(names), strict=True)
        columns = {name: as_text(table.column(column)) for name, column in found if column}
        frames.append(pd.DataFrame(columns, index=table.frame.index))
    return pd.concat(frames, ignore_index=True).fillna("")


def _thumbnails(tables: list[Table]) -> tuple[bytes, ...]:
    pictures = [table.pictures for table in tables if table.pictures is not None]
    return tuple(each for frame in pictures for each in frame["thumbnail"])
