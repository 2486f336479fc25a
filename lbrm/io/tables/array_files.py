"""NumPy's ``.npz``, and the MATLAB files of the field's benchmarks."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from lbrm._utils.errors import InputError, quote, quote_all
from lbrm.core.hierarchy import Hierarchy
from lbrm.dataset.features import dense
from lbrm.io.cells import cell_text
from lbrm.io.files import File, check_unpacked, damaged_as
from lbrm.io.tables.table import Table, from_matrix, with_column

_OUTPUT_KEYS = ("probabilities", "probs", "proba", "logits", "scores")
_MATRIX_KEYS = ("x", "features", "data", *_OUTPUT_KEYS)
_NAME_KEYS = ("columns", "feature_names")
_CLASS_KEYS = ("classes", "class_names")
_LABEL_KEYS = ("y", "label", "labels", "target")


def read_npz(file: File) -> Table:
    """One matrix, perhaps its columns' names, and any other arrays with a value for each row."""
    file.expect(b"PK\x03\x04")
    file.check_archive()
    with damaged_as("npz file of plain arrays"), file.open() as stream:
        arrays = dict(np.load(stream, allow_pickle=False))
    matrices = [key for key, array in arrays.items() if array.ndim == 2]
    if len(matrices) != 1:
        matrices = [key for key in matrices if key.lower() in _MATRIX_KEYS]
    if len(matrices) != 1:
        raise InputError(
            f"it should hold one matrix of rows × columns, called X; it holds {quote_all(arrays)}."
        )
    matrix = arrays.pop(matrices[0])
    # Classes name the columns of a model's output only.
    name_keys = _NAME_KEYS + _CLASS_KEYS if matrices[0].lower() in _OUTPUT_KEYS else _NAME_KEYS
    named = [key for key in name_keys if key in arrays and arrays[key].ndim == 1]
    names = arrays.pop(named[0]).tolist() if named else None
    by_row = [
        key for key, array in arrays.items() if array.shape in ((len(matrix),), (len(matrix), 1))
    ]
    label = next((key for key in by_row if key.lower() in _LABEL_KEYS), None)
    table = from_matrix(file.name, matrix, names, label=label)
    for key, array in arrays.items():
        if key in by_row:
            table = with_column(table, key, array.ravel())
        else:
            left = f"The array {quote(key)} does not have one value a row, and was left out."
            table = replace(table, notes=(*table.notes, left))
    return table


def read_matlab(file: File) -> Table:
    """``data_array`` has features, then a node; row i of ``tree`` starts with node i's parent."""
    from scipy.io import loadmat, whosmat

    file.expect(b"MATLAB 5")
    with damaged_as("MATLAB file"), file.open() as stream:
        shapes = {name: shape for name, shape, _ in whosmat(stream)}
        if "data_array" not in shapes:
            raise InputError(f"it needs the variable data_array, but holds {quote_all(shapes)}.")
        check_unpacked(8 * sum(int(np.prod(shapes.get(key, 0))) for key in ("data_array", "tree")))
        content = loadmat(stream, variable_names=("data_array", "tree"))
        data = content["data_array"]
        data = sparse.csr_array(data) if sparse.issparse(data) else data
        # The tree's second column, the depth, is wrong in some published files.
        tree = content.get("tree", np.empty((1, 0)))
        parents = (tree[0] if len(tree) == 1 else tree[:, 0]).astype(int).tolist()
    hierarchy = None
    if parents:
        if strays := [parent for parent in parents if not 0 <= parent <= len(parents)]:
            raise InputError(
                f"the tree has {len(parents)} nodes, but names {strays[0]} as a parent."
            )
        edges = [(parent, node) for node, parent in enumerate(parents, 1) if parent]
        hierarchy = Hierarchy.from_edges(edges, {n + 1: str(n + 1) for n in range(len(parents))})
    table = from_matrix(file.name, data[:, :-1], label="label", hierarchy=hierarchy)
    return with_column(table, "label", [cell_text(node) for node in dense(data[:, [-1]])[:, 0]])
