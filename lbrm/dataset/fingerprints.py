"""Hashes by which a row is known again in another table. Study files hold them, so they are fixed.

Each row has three: of its values, of its id and of its group's name. 0 means that it has none.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm._utils.arrays import Floats, Ints, Matrix
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import Features, dense
from lbrm.dataset.spec import TableSpec

VALUES, ID, GROUP = range(3)


def fingerprints(dataset: Dataset, columns: Collection[str] | None = None) -> Ints:
    """Rows × 3. The values are those of the given feature ``columns``, or of all."""
    spec, names = dataset.spec or TableSpec(), dataset.features.schema.names
    found = np.zeros((len(dataset), 3), np.uint64)
    if chosen := set(names if columns is None else columns):
        found[:, VALUES] = _of_values(dataset.features, spec, chosen) | np.uint64(1)
    for name, cells in dataset.extras.items():
        if name == dataset.id_column:
            found[:, ID] = text_hashes(cells)
        if spec.group and name.casefold() == spec.group.casefold():
            found[:, GROUP] = text_hashes(cells.str.casefold())
    return found


def text_hashes(cells: "pd.Series[str]") -> Ints:
    texts = cells.str.strip().to_numpy(object)
    return np.where(texts == "", np.uint64(0), pd.util.hash_array(texts))


def _of_values(features: Features, spec: TableSpec, chosen: set[str]) -> Ints:
    """The same in any order of the columns, and after a journey through any file format."""
    places = {name: at for at, name in enumerate(features.schema.numbers)}
    numbers = [places[name] for name in sorted((chosen & set(places)) - spec.embeddings)]
    words = sorted(chosen & set(features.words))
    picture = spec.picture.features if spec.picture else ()
    vector = [places[name] for name in picture if name in chosen]
    hashes = []
    for chunk in features.chunks(features.block_rows):
        values = _rounded(chunk.numbers[:, numbers])
        if vector:
            # An encoder's last digits differ by machine, but not which of two numbers is greater.
            values = np.hstack([dense(values), np.diff(dense(chunk.numbers[:, vector])) > 0])
        hashes.append(row_hashes(Features(features.schema, values, chunk.words[words])))
    return np.concatenate(hashes)


def _rounded(numbers: Matrix) -> Matrix:
    """To 32 bits, and with one kind of NaN."""
    with np.errstate(over="ignore"):
        rounded = numbers.astype(np.float32)
    values = rounded.data if sparse.issparse(rounded) else rounded
    values[np.isnan(values)] = np.nan
    return rounded


def row_hashes(features: Features) -> Ints:
    """Equal for rows of equal values, whether the numbers are dense or sparse."""
    width = features.numbers.shape[1]
    factors = np.random.default_rng(0).integers(2**63, size=width, dtype=np.uint64) | 1
    hashes = number_hashes(features.numbers, factors)
    if features.words.shape[1]:
        hashes += pd.util.hash_pandas_object(features.words, index=False).to_numpy()
    return hashes


def number_hashes(numbers: Matrix, factors: Ints) -> Ints:
    """A sum over the columns, each of which has an odd factor of its own."""

    def mixed(values: Floats) -> Ints:
        """0 for a zero, and otherwise bits that all depend on the whole value."""
        bits = np.add(values, 0.0, dtype=np.float64).view(np.uint64)
        return bits ^ (bits >> 32)

    if not sparse.issparse(numbers):
        return (mixed(numbers) * factors).sum(axis=1)
    sums = np.append(np.uint64(0), (mixed(numbers.data) * factors[numbers.indices]).cumsum())
    return np.diff(sums[numbers.indptr])
