"""The first round, when there is a hierarchy and no study: columns and classes by their names."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, option, quote_all
from lbrm._utils.parallel import Workers
from lbrm.core.beliefs import LeafBeliefs
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.spec import TEXTS, LabelSpec
from lbrm.encoders.weights import identify
from lbrm.io.cells import as_text, fold, is_blank, is_typed
from lbrm.io.columns.roles import all_roles, given_roles, propose_role
from lbrm.io.hierarchies import read_hierarchy
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.options import Options
from lbrm.io.pictures import SUFFIXES
from lbrm.io.source import read_dataset
from lbrm.io.tables.table import Table, from_frame, with_column
from lbrm.models.names import probabilities_by_name
from lbrm.project.project import Project
from lbrm.studies.answers import CANDIDATES, likeliest_leaves
from lbrm.studies.handout import join_tables
from lbrm.studies.queue_file import DECISION
from lbrm.studies.queue_keys import KEY
from lbrm.studies.scoring import chunk_rows
from lbrm.workflows.review import values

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
        # The first values, and not the first rows, which may be the ones without a label.
        cells = as_text(column.drop_duplicates() if is_typed(column) else column).drop_duplicates()
        named = [bool(lookup.candidates(cell)) for cell in cells[~is_blank(cells)][:_LOOK_AT]]
        if named and np.mean(named) >= _LEAST_SHARE_OF_CLASSES:
            return True
    return False


def candidates(project: Project, table: Table, workers: Workers, notes: list[str]) -> Ints:
    """For each row, the classes whose names are most like its texts; -1 where there is none."""
    start = project.beginning
    if not (texts := _text_columns(project, table)):
        notes.append(
            "There are no candidates, as no column holds a text to compare with the classes’ "
            "names. Mark one with " + option("roles", "text") + ", if there is one."
        )
        return np.full((len(table), CANDIDATES), -1)
    notes.append(
        f"The candidates are the classes whose names are most like each row’s {quote_all(texts)}."
    )
    return _by_name(table.frame[texts], start.classes.hierarchy, start.options.encoder, workers)


def column_roles(table: Table, options: Options, notes: list[str] | None = None) -> dict[str, str]:
    """Of rows without labels. Beside a few categories alone, codes may be what people code."""
    given = given_roles(table, options)
    roles = all_roles(table, given, False, said := list[str]())
    seen = list(value_columns(roles))
    is_coarse = all(roles[name] == "category" for name in seen) and (
        len(table.frame[seen].drop_duplicates()) <= values.FEW_VALUES
    )
    others = [x for x in table.frame if x not in (*given, *seen) and not fold(x).endswith("id")]
    if is_coarse and (coded := [name for name in others if _has_stems(table.frame[name])]):
        return column_roles(
            table, replace(options, roles=dict.fromkeys(coded, "text") | dict(options.roles)), notes
        )
    if notes is not None:
        notes += said
    return roles


def _has_stems(column: "pd.Series[Any]") -> bool:
    """Whether its codes begin with some words that recur, as DOC-1234 does and an id does not."""
    cells = as_text(column.head(_LOOK_AT))
    stems = cells.str.extract(r"^([^\W\d_]{2,})[-_./]\S*\d", expand=False)
    return bool(stems.notna().mean() > 0.9 and 3 < stems.nunique() < len(cells) / 4)


def value_columns(roles: Mapping[str, str]) -> values.Columns:
    """Those that a model would see."""
    kinds: values.Columns = {
        "number": "number",
        "picture": "picture",
        **dict.fromkeys(("category", "text", "vector"), "words"),
    }
    return {name: kinds[role] for name, role in roles.items() if role in kinds}


def picture_column(table: Table, options: Options) -> str | None:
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


def word_columns(project: Project, table: Table) -> pd.DataFrame:
    """The texts and the categories that a model would see."""
    options = project.beginning.options
    columns = project.setting(values.SETTING) or value_columns(column_roles(table, options))
    words = table.match(name for name, kind in columns.items() if kind == "words")
    return table.frame[[name for name in words if name in table.frame]]


def _text_columns(project: Project, table: Table) -> list[str]:
    """Failing any, the most varied category, as job titles in a small file may be."""
    given, words = given_roles(table, project.beginning.options), word_columns(project, table)
    roles = {name: given.get(name) or propose_role(table, name)[0] for name in words}
    texts = [name for name, role in roles.items() if role != "category"]
    categories = [name for name, role in roles.items() if role == "category"]
    return texts or sorted(categories, key=lambda name: -table.column(name).nunique())[:1]


def _by_name(texts: pd.DataFrame, tree: Hierarchy, encoder: Any, workers: Workers) -> Ints:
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
    return np.concatenate(nodes)[1:]


def first_dataset(
    tables: Sequence[Table], nodes: Ints, classes: NodeLookup, options: Options, workers: Workers
) -> Dataset:
    """The decided lines, read as `lbrm.read` reads a table. The column `KEY` numbers them."""
    numbers = np.arange(len(nodes)).astype(str)
    table = with_column(join_tables(tables, options.picture), KEY, numbers)
    options = replace(options, ignore=(*options.ignore, KEY))
    dataset = _read(table, nodes, classes.hierarchy, options, workers)
    assert dataset.spec
    labels = LabelSpec((DECISION,), aliases=dict(classes.aliases))
    return replace(dataset, spec=replace(dataset.spec, labels=labels))


def _read(
    table: Table, nodes: Ints, tree: Hierarchy, options: Options, workers: Workers
) -> Dataset:
    """The labels go in as ids that can mean nothing else."""
    numbered = replace(tree, ids=tuple(f"node{node}" for node in range(len(tree))))
    table = with_column(table, _LABEL, np.array(numbered.ids)[nodes])
    options = replace(
        options, label=(_LABEL,), hierarchy=numbered, hierarchy_sheet=None, layout=None
    )
    dataset = read_dataset(table, options, workers, came_unlabelled=True)
    ids = tuple(each and tree.ids[int(each.removeprefix("node"))] for each in dataset.hierarchy.ids)
    return replace(dataset, hierarchy=replace(dataset.hierarchy, ids=ids))
