"""Adding the embeddings of a table's pictures and texts to it, as columns of numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from lbrm._utils.errors import InputError, option, quote
from lbrm._utils.parallel import Workers
from lbrm.core.hierarchy import Hierarchy
from lbrm.dataset.dataset import NameVectors
from lbrm.dataset.features import Features, dense
from lbrm.dataset.spec import PICTURES, TEXTS, EmbeddedColumn, Pretrained
from lbrm.encoders.weights import PICTURE_ENCODER, identify
from lbrm.io.cells import as_text, tidy
from lbrm.io.embedding import Embedding, embed
from lbrm.io.tables.table import Table

_MOST_NAMES = 20_000  # of classes; more would take minutes to encode


@dataclass(frozen=True)
class Shipped:
    """An encoder whose work on a sample is done, so that neither it nor torch is needed."""

    encoder: Pretrained
    cache_file: Path


def choose_encoders(
    roles: Mapping[str, str], given: str | Path | Shipped | None, workers: Workers, notes: list[str]
) -> dict[str, Pretrained]:
    """By column. The one given serves its own kind of column; pictures have a default."""
    kinds = {"picture": PICTURES, "text": TEXTS}
    columns = {name: kinds[role] for name, role in roles.items() if role in kinds}
    encoders = {}
    if given and columns:
        chosen = (
            given.encoder if isinstance(given, Shipped) else identify(str(given), workers, notes)
        )
        encoders = {name: chosen for name, kind in columns.items() if kind == chosen.kind}
    if given and not encoders:
        raise InputError(
            f"no column is of the kind that the encoder {quote(given)} reads. Mark one with "
            + option("picture")
            + " or "
            + option("roles", "text")
            + "."
        )
    for name, kind in columns.items():
        if kind == PICTURES and name not in encoders:
            encoders[name] = identify(PICTURE_ENCODER, workers)
    return encoders


def fit_embeddings(
    tables: Sequence[Table],
    encoders: Mapping[str, Pretrained],
    workers: Workers,
    cache_file: Path | None,
) -> tuple[list[Table], tuple[EmbeddedColumn, ...]]:
    columns, tables = [], list(tables)
    for name, encoder in encoders.items():
        found = [_embeddings(tables[0], name, encoder, workers, cache_file)]
        found += [_embeddings(table, name, encoder, workers) for table in tables[1:]]
        length = next((len(each.vector) for each in found[0] if each.vector is not None), None)
        if length is None:
            raise InputError(
                f"none of the {encoder.kind} can be read. Of the first, {found[0][0].fault}."
            )
        columns.append(EmbeddedColumn(name, length, encoder))
        tables = [_with(table, columns[-1], own) for table, own in zip(tables, found, strict=True)]
    return tables, tuple(columns)


def encode_names(
    hierarchy: Hierarchy, columns: Sequence[EmbeddedColumn], workers: Workers
) -> NameVectors | None:
    """By the texts' encoder, if there is one. They are kept, so that training needs no encoder."""
    texts = [column for column in columns if column.encoder.kind == TEXTS]
    names = tuple(dict.fromkeys(hierarchy.names))
    if not texts or len(names) > _MOST_NAMES:
        return None
    said = {name: [name] for name in names}
    for name, descriptions in zip(hierarchy.names, hierarchy.descriptions, strict=True):
        said[name] += ["; ".join(descriptions)] if descriptions else []
    found = embed(texts[0].encoder, list(chain(*said.values())), str.encode, workers)
    # As with letters, a description counts as much as the name.
    groups = (np.array([found[text].vector for text in each]) for each in said.values())
    vectors = np.array([group.sum(axis=0) / len(group) ** 0.5 for group in groups])
    return NameVectors(names, vectors, tuple(column.features[0] for column in texts))


def add_embeddings(table: Table, columns: Sequence[EmbeddedColumn], workers: Workers) -> Table:
    for column in columns:
        table = _with(table, column, _embeddings(table, column.name, column.encoder, workers))
    return table


def _embeddings(
    table: Table, name: str, encoder: Pretrained, workers: Workers, cache_file: Path | None = None
) -> list[Embedding]:
    if encoder.kind == TEXTS:
        cells = [tidy(text) for text in as_text(table.column(table.find(name)))]
        found = embed(encoder, list(filter(None, cells)), str.encode, workers, cache_file)
        found[""] = Embedding(fault="it is blank")
    elif table.folder is None:
        raise InputError(
            "an uploaded table cannot reach the pictures that it names. Put the table and its "
            "pictures into one zip."
        )
    else:
        column = table.find(table.options.get("picture", name))
        cells = as_text(table.column(column)).str.strip().tolist()
        with table.folder.reader() as read:
            found = embed(encoder, cells, read, workers, cache_file)
    return [found[cell] for cell in cells]


def _with(table: Table, column: EmbeddedColumn, found: list[Embedding]) -> Table:
    """A picture that cannot be read has missing numbers, and its fault."""
    names, vectors = column.features, np.full((len(table), column.length), np.nan, np.float32)
    for row, each in enumerate(found):
        if each.vector is not None:
            vectors[row] = each.vector
    if table.block is not None:
        names = (*table.block_names, *names)
        vectors = np.hstack([dense(table.block.loaded().numbers), vectors])
    table = replace(table, block=Features.from_numbers(vectors, names))
    if column.encoder.kind == TEXTS:
        return table
    pictures = [(each.thumbnail, each.fault) for each in found]
    return replace(table, pictures=pd.DataFrame(pictures, columns=["thumbnail", "fault"]))
