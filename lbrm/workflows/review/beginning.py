"""The first round, when there is a hierarchy and no study: random rows, and classes by name."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, option, quote_all, within
from lbrm._utils.notes import at_level
from lbrm._utils.parallel import Workers
from lbrm.core.beliefs import LeafBeliefs
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.spec import TEXTS, LabelSpec
from lbrm.encoders.weights import identify
from lbrm.io.cells import as_text
from lbrm.io.columns.roles import all_roles, given_roles
from lbrm.io.columns.splitting import read_groups
from lbrm.io.hierarchies import read_hierarchy
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.options import Options
from lbrm.io.pictures import SUFFIXES
from lbrm.io.source import read_dataset
from lbrm.io.tables.formats import read_table
from lbrm.io.tables.table import Table, from_frame, with_column
from lbrm.models.names import probabilities_by_name
from lbrm.studies.answers import CANDIDATES, likeliest_leaves
from lbrm.studies.handout import Handout
from lbrm.studies.queue_file import DECISION, Decisions
from lbrm.studies.queue_keys import KEY, digest
from lbrm.studies.scoring import chunk_rows
from lbrm.workflows.review.drawing import check_sizes, random_order
from lbrm.workflows.review.queue import Queue, make_queue

#: Stands for the decisions while the rows are read. No file has a column of this name.
_LABEL = "decided class (lbrm)"
_LOOK_AT, _MOST_COLUMNS = 200, 1_000
_LEAST_SHARE_OF_CLASSES = 0.5
_TRIED_PICTURES = 5


def read_classes(options: Options, notes: list[str]) -> NodeLookup:
    """The hierarchy that the options name, with no label to help in reading it."""
    _, found = read_hierarchy(options, (), Table("", pd.DataFrame()))
    if len(found.hierarchy.leaves) < 2:
        raise InputError("the hierarchy has only one class, so there is nothing to tell apart.")
    notes += found.notes
    return NodeLookup(found.hierarchy, found.aliases)


def has_labels(table: Table, lookup: NodeLookup) -> bool:
    """Whether some column names classes. A few texts may well be a class's name by chance."""
    for _, column in table.frame.iloc[:, :_MOST_COLUMNS].items():
        cells = as_text(column.head(_LOOK_AT))
        named = [bool(lookup.candidates(cell)) for cell in cells[cells != ""].unique()]
        if named and np.mean(named) >= _LEAST_SHARE_OF_CLASSES:
            return True
    return False


def first_queue(
    source: Any, options: Options, audit: int, limit: int | None, seed: int, workers: Workers
) -> Queue:
    """Every row is drawn at random."""
    check_sizes(audit, limit)
    notes: list[str] = []
    tree = read_classes(options, notes).hierarchy
    named = [str(name) for name in (options.picture, options.id, *options.roles) if name]
    table = read_table(source, options.encoding, options.sheet, named)
    notes += table.notes
    if table.options:  # pictures in folders, which are no classes here
        table = replace(table, frame=table.frame[[table.options["picture"]]])
    picture = _picture_column(table, options)
    rows = random_order(len(table), read_groups([table], options.group, notes), seed)[:limit]
    with within(table.name):
        texts = _text_columns(table, replace(options, picture=picture))
        own = Handout.with_pictures(table, picture and table.find(picture), rows)
    if texts:
        candidates = _candidates(own.frame[texts], tree, options.encoder, workers)
        notes.append(
            f"The candidates are the classes whose names are most like each row’s "
            f"{quote_all(texts)}."
        )
    else:
        candidates = np.full((len(rows), CANDIDATES), "", object)
        notes.append(
            "There are no candidates, as no column holds a text to compare with the classes’ "
            "names. Mark one with " + option("roles", "text") + ", if there is one."
        )
    batch = digest(pd.util.hash_pandas_object(table.frame.apply(as_text), index=False).to_numpy())
    sources = [(batch, row) for row in rows.tolist()]
    queue = make_queue(own, tree, "", candidates, audit, sources)
    doubts = at_level("warning", notes)
    return replace(queue, notes=tuple(notes), warnings=doubts)


def _picture_column(table: Table, options: Options) -> str | None:
    """As the user or the file says; or else the one whose first cells name pictures that exist."""
    if named := options.picture or table.options.get("picture") or table.picture:
        return named
    if table.folder is None:
        return None
    taken = table.match(filter(None, [options.id, *options.ignore, *options.roles]))
    with table.folder.reader() as read:
        for name, cells in table.frame.head(_TRIED_PICTURES).items():
            for cell in as_text(cells).str.strip() if name not in taken else ():
                with suppress(InputError):
                    if cell.lower().endswith(SUFFIXES) and read(cell):
                        return str(name)
    return None


def _text_columns(table: Table, options: Options) -> list[str]:
    """Failing any, the most varied category, as job titles in a small file may be."""
    roles = all_roles(table, given_roles(table, options), False, [])
    texts = [name for name, role in roles.items() if role == "text"]
    categories = [name for name, role in roles.items() if role == "category"]
    return texts or sorted(categories, key=lambda name: -table.column(name).nunique())[:1]


def _candidates(texts: pd.DataFrame, tree: Hierarchy, encoder: Any, workers: Workers) -> Any:
    """Read as a labelled table would be, and so with labels that are made up and never used."""
    if encoder and identify(str(encoder), workers).kind != TEXTS:
        encoder = None
    twice = pd.concat([texts.head(1), texts], ignore_index=True)  # one row alone has one class
    options = Options(roles=dict.fromkeys(texts, "text"), encoder=encoder)
    made_up = np.resize(tree.leaves[:2], len(twice))
    dataset = _read(from_frame("the rows", twice), made_up, tree, options, workers)
    nodes = []
    for chunk in dataset.features.chunks(chunk_rows(tree, dataset.features)):
        beliefs = LeafBeliefs(tree, probabilities_by_name(tree, chunk, dataset.name_vectors))
        nodes.append(likeliest_leaves(beliefs, np.full(len(chunk), ROOT))[0])
    return np.append(tree.answer_paths, "")[np.concatenate(nodes)[1:]]


def first_dataset(
    queues: Sequence[Decisions], lookup: NodeLookup, options: Options, workers: Workers
) -> Dataset:
    """The decided rows, read as `lbrm.read` reads a table. Its extras hold their keys."""
    notes: list[str] = []
    tables = [_without_added_columns(each, options, notes) for each in queues]
    options = replace(options, picture=_picture_column(tables[0], options))
    table = _joined(tables, options)
    table = with_column(table, KEY, [str(key) for each in queues for key in each.keys])
    nodes = np.concatenate([each.nodes for each in queues])
    options = replace(options, ignore=(*options.ignore, KEY))
    dataset = _read(table, nodes, lookup.hierarchy, options, workers)
    assert dataset.spec
    labels = LabelSpec((DECISION,), aliases=dict(lookup.aliases))
    spec = replace(dataset.spec, labels=labels)
    return replace(dataset, spec=spec, notes=(*notes, *dataset.notes))


def _without_added_columns(queue: Decisions, options: Options, notes: list[str]) -> Table:
    """New rows will not have them. One that the user names stays."""
    named = (options.id, options.group, options.picture, *options.ignore, *options.roles)
    table = queue.table
    kept = table.match(map(str, filter(None, named)))
    if added := [name for name in queue.added if name not in kept]:
        notes.append(f"Added to the queue, and so not learned from: {quote_all(added)}.")
    return replace(table, frame=table.frame.drop(columns=added))


def _joined(tables: list[Table], options: Options) -> Table:
    first = tables[0]
    for other in tables[1:]:
        if set(other.columns) != set(first.columns):
            different = sorted(set(other.columns) ^ set(first.columns))
            raise InputError(f"{other.name} and {first.name} differ in {quote_all(different)}.")
        if options.picture and other.folder != first.folder:
            raise InputError(
                f"the pictures of {other.name} and {first.name} lie in different places. Learn "
                "from one first, and then from the other."
            )
    frames = [Handout.with_pictures(each, None).frame.set_axis(each.frame.index) for each in tables]
    return replace(first, frame=pd.concat(frames), block=None) if tables[1:] else first


def _read(
    table: Table, nodes: Ints, tree: Hierarchy, options: Options, workers: Workers
) -> Dataset:
    """The labels go in as ids that can mean nothing else."""
    numbered = replace(tree, ids=tuple(f"node{node}" for node in range(len(tree))))
    table = with_column(table, _LABEL, np.array(numbered.ids)[nodes])
    options = replace(
        options, label=(_LABEL,), hierarchy=numbered, hierarchy_sheet=None, layout=None
    )
    dataset = read_dataset(table, options, workers)
    ids = tuple(each and tree.ids[int(each.removeprefix("node"))] for each in dataset.hierarchy.ids)
    return replace(dataset, hierarchy=replace(dataset.hierarchy, ids=ids))
