"""What the labels, once they are nodes, say about the classes."""

import unicodedata

import numpy as np

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, closest, option, quote
from lbrm._utils.notes import note
from lbrm.core.hierarchy import Hierarchy
from lbrm.io.cells import fold
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.options import INNER_LABELS

_RARE_ROWS, _COMMON_ROWS = 2, 10
#: Where more classes than this are rare, being rare is no sign of a slip.
_MOST_RARE = 50
_SLIP_LIKENESS = 0.8


def place_inner_labels(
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


def check_classes(hierarchy: Hierarchy, labels: Ints, inner_labels: str) -> None:
    classes = np.unique(labels)
    if len(classes) < 2 or (len(hierarchy.leaves) < 2 and inner_labels != "other"):
        raise InputError(
            f"there is only one class, {quote(hierarchy.paths[classes[-1]])}, so there is nothing "
            "to tell apart. Check the label column, or add rows of another class."
        )


def note_classes(hierarchy: Hierarchy, labels: Ints, notes: list[str]) -> None:
    classes, paths = np.unique(labels), hierarchy.paths
    if pairs := _look_alikes(hierarchy):
        what = "Names that look alike are kept as different classes"
        notes.append(note(what, len(pairs), "pair", pairs[0]))
    if len(empty := np.setdiff1d(hierarchy.leaves, classes)):
        notes.append(
            note("Leaves without rows are kept", len(empty), "leaf", paths[empty[0]], "leaves")
        )
    if shared := [node for node, above in enumerate(hierarchy.parents) if len(above) > 1]:
        name = hierarchy.names[shared[0]]
        notes.append(
            note("Some classes have several parents", len(shared), "class", name, "classes")
        )


def note_slips(tree: Hierarchy, labels: Ints, notes: list[str]) -> None:
    """Where the labels make the tree, a misspelt one makes a rare class beside a common one."""
    rows = tree.descendants @ np.bincount(labels[labels >= 0], minlength=len(tree))
    rare = [
        node
        for node in np.flatnonzero(rows <= _RARE_ROWS).tolist()
        if tree.parents[node] and not any(map(str.isdigit, tree.names[node]))
    ]
    if len(rare) > _MOST_RARE:
        return
    slips = []
    for node in rare:
        siblings = tree.children[tree.parents[node][0]]
        common = (tree.names[each] for each in siblings if rows[each] >= _COMMON_ROWS)
        if meant := closest(tree.names[node], common, _SLIP_LIKENESS):
            slips.append(f"{tree.names[node]}” for “{meant}")
    if slips:
        what = "Rare classes may be slips of spelling, and are kept as they are"
        notes.append(note(what, len(slips), "class", slips[0], "classes"))


def _look_alikes(tree: Hierarchy) -> list[str]:
    """Letter case counts only between siblings: Turkey may be a country, and turkey a meat."""
    firsts: dict[str, int] = {}
    pairs = []
    for node, name in enumerate(tree.names):
        first = firsts.setdefault(_roughly(name), node)
        other, are_siblings = tree.names[first], tree.parents[first] == tree.parents[node]
        if fold(other) != fold(name) or (other != name and are_siblings):
            pairs.append(f"{name}” and “{other}")
    return pairs


def _roughly(name: str) -> str:
    """Without a closing mark or wide letters, which are seldom meant to make another class."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".,;: ")
