"""Codes in a text file that may have passed through a spreadsheet, which makes 10.4 of 10.40."""

from collections.abc import Collection

import numpy as np

from lbrm._utils.errors import InputError, quote
from lbrm._utils.notes import as_warning, note
from lbrm.io.cells import cell_text
from lbrm.io.labels.lookup import NodeLookup, NumericCodes

#: Where this share of a level's classes has rows, one that has none has lost them to its twin.
_NEARLY_ALL = 0.8


def lost_zeros(labels: Collection[str], lookup: NodeLookup, notes: list[str]) -> dict[str, str]:
    """The full code of each label that spells one class and means another, as the others show."""
    tree = lookup.hierarchy
    codes = NumericCodes(key or name for key, name in zip(tree.ids, tree.names, strict=True))
    fits = {label: found for label in labels if (found := codes.of_value(label))}
    if any(label.removesuffix(".0") != cell_text(float(label)) for label in fits):
        return {}  # a spreadsheet would have spared none
    doubtful = {label: found for label, found in fits.items() if len(found) > 1}
    if not doubtful:
        return {}
    node_of = {code: lookup.candidates(code)[0] for found in fits.values() for code in found}
    sure = [node_of[found[0]] for found in fits.values() if len(found) == 1]
    has_lost = any(label not in found for label, found in fits.items())
    restored = {}
    for label, found in doubtful.items():
        nodes = np.array([node_of[code] for code in found])
        like_the_others = np.isin(tree.levels[nodes], tree.levels[sure])
        if sure and tree.is_leaf[sure].all() and tree.is_leaf[nodes].any():
            like_the_others = tree.is_leaf[nodes]
        likeliest = found[like_the_others.argmax()]
        peers = np.count_nonzero(np.isin(tree.levels, tree.levels[nodes]) & tree.is_leaf)
        is_loss_likely = has_lost or len(sure) >= _NEARLY_ALL * (peers - len(doubtful)) > 0
        stays = label not in found or node_of[label] in tree.lineage(node_of[likeliest])
        if like_the_others.sum() == 1 and (stays or is_loss_likely):
            restored[label] = likeliest
            continue
        both = " or ".join(f"{quote(tree.paths[node_of[code]])} ({code})" for code in found)
        doubt = f"{quote(label)} may be {both}, since a spreadsheet drops a code’s outer zeros."
        if is_loss_likely:
            raise InputError(f"the label {doubt} Write the codes in full, or the classes’ names.")
        notes.append(as_warning(f"The label {doubt} It was read as it is spelt."))
    if changed := [f"{label}” as “{code}" for label, code in restored.items() if label != code]:
        what = "Labels were read with the zeros that a spreadsheet drops, to be like the others"
        notes.append(note(what, len(changed), "label", changed[0]))
    return restored
