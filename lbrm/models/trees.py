"""Extra trees (Geurts, Ernst and Wehenkel, 2006), grown together a level at a time.

The default model has them, and scikit-learn's import alone would take longer than they do.
"""

import numpy as np
from scipy import sparse

from lbrm._utils.arrays import Floats, Ints
from lbrm._utils.parallel import heartbeat
from lbrm.models.classifiers import Forest

_DEEPEST = 64


def grow(
    inputs: Floats,
    classes: Ints,
    weights: Floats,
    number: int,
    tries: int,
    fewest: int,
    random: np.random.Generator,
) -> Forest:
    """So many trees, each on all rows.

    A node with at least ``fewest`` rows, not all of one class, takes the best of some random
    splits by Gini impurity.
    """
    # A row stands once for each tree. They stay sorted by node, and then by class.
    node = np.repeat(np.arange(number), len(classes))
    row = np.tile(np.argsort(classes, kind="stable"), number)
    total = number  # of the nodes so far
    splits, ended = [], []
    for depth in range(_DEEPEST + 1):
        heartbeat()
        starts, sizes = _runs(node)
        is_open = (classes[row[starts]] != classes[row[starts + sizes - 1]]) & (sizes >= fewest)
        stays = np.repeat(is_open & (depth < _DEEPEST), sizes)
        ended.append((node[~stays], row[~stays]))
        node, row = node[stays], row[stays]
        if not len(node):
            break
        starts, sizes = _runs(node)
        feature, threshold = _best_splits(inputs, classes, weights, node, row, tries, random)
        goes_right = inputs[row, np.repeat(feature, sizes)] > np.repeat(threshold, sizes)
        # A node whose tries all failed to part its rows tries again at the next level.
        parted = np.logical_or.reduceat(goes_right, starts)
        left = np.where(parted, total + 2 * (parted.cumsum() - 1), node[starts])
        total += 2 * int(parted.sum())
        splits.append((node[starts][parted], feature[parted], threshold[parted], left[parted]))
        node = np.repeat(left, sizes) + goes_right
        order = np.argsort(node, kind="stable")
        node, row = node[order], row[order]

    left, right = np.arange(total, dtype=np.int32), np.arange(total, dtype=np.int32)
    features, thresholds = np.zeros(total, np.int32), np.zeros(total, np.float32)
    for at, feature, threshold, first_child in splits:
        features[at], thresholds[at] = feature, threshold
        left[at], right[at] = first_child, first_child + 1
    node, row = map(np.concatenate, zip(*ended, strict=True))
    shares = weights[row] / np.bincount(node, weights[row])[node]
    cells = node.astype(np.int32), classes[row].astype(np.int32)
    votes = sparse.csr_array((shares.astype(np.float32), cells), (total, classes.max() + 1))
    return Forest(np.arange(number, dtype=np.int32), features, thresholds, left, right, votes)


def _runs(values: Ints) -> tuple[Ints, Ints]:
    """Where each run of equal values starts, and its length."""
    bounds = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1], [True]]))
    return bounds[:-1], np.diff(bounds)


def _best_splits(
    inputs: Floats,
    classes: Ints,
    weights: Floats,
    node: Ints,
    row: Ints,
    tries: int,
    random: np.random.Generator,
) -> tuple[Ints, Floats]:
    """For each node, a column and a threshold."""
    starts, sizes = _runs(node)
    class_starts, _ = _runs(node * (classes.max() + 1) + classes[row])
    first_class = np.searchsorted(class_starts, starts)
    own_weights, cells, first_cell = weights[row], inputs.ravel(), row * inputs.shape[1]
    in_class = np.add.reduceat(own_weights, class_starts)

    def purity(class_weights: Floats) -> Floats:
        total = np.add.reduceat(class_weights, first_class)
        return np.add.reduceat(class_weights**2, first_class) / np.maximum(total, 1e-9)

    features = random.integers(inputs.shape[1], size=(tries, len(starts)))
    thresholds = random.random(features.shape, np.float32)
    merits = np.empty(features.shape)
    for at in range(tries):
        values = cells[first_cell + np.repeat(features[at], sizes)]
        low, high = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
        thresholds[at] = low + thresholds[at] * (high - low)
        goes_left = values <= np.repeat(thresholds[at], sizes)
        on_left = np.add.reduceat(own_weights * goes_left, class_starts)
        merits[at] = np.where(high > low, purity(on_left) + purity(in_class - on_left), -1)
    best = merits.argmax(axis=0), np.arange(len(starts))
    return features[best], thresholds[best]
