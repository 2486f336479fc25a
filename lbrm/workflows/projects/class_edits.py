"""Small revisions that are made by hand: one class added or renamed, or the edits of a draft."""

from dataclasses import replace

from lbrm._utils.errors import InputError, quote
from lbrm.core.hierarchy import ROOT, SEPARATOR, Hierarchy
from lbrm.io.cells import fold, tidy
from lbrm.workflows.projects.correspondence import Correspondence
from lbrm.workflows.screening.edits import Draft


def of_draft(tree: Hierarchy, draft: Draft) -> Correspondence:
    has_successor = draft.is_kept | tree.is_leaf
    successors = {node: [int(x)] for node, x in enumerate(draft.numbers) if has_successor[node]}
    return Correspondence(tree, draft.hierarchy, successors)


def renaming(tree: Hierarchy, node: int, name: str) -> Correspondence:
    siblings = {int(x) for parent in tree.parents[node] for x in tree.children[parent]} - {node}
    names = list(tree.names)
    names[node] = _free_name(tree, name, siblings)
    return Correspondence(tree, replace(tree, names=tuple(names)), _unmoved(tree))


def adding(tree: Hierarchy, parent: int, name: str, code: str = "") -> Correspondence:
    if tree.is_leaf[parent]:
        raise InputError(f"{quote(tree.names[parent])} is a leaf. To split it, revise from a file.")
    if (code := tidy(code)) and fold(code) in map(fold, tree.ids):
        raise InputError(f"another class has the code {quote(code)}.")
    grown = Hierarchy(
        (*tree.names, _free_name(tree, name, set(tree.children[parent].tolist()))),
        (*tree.parents, (parent,)),
        (*tree.ids, code),
        tree.others,
        (*tree.descriptions, ()),
    )
    return Correspondence(tree, grown, _unmoved(tree))


def _unmoved(tree: Hierarchy) -> dict[int, list[int]]:
    return {node: [node] for node in range(ROOT, len(tree))}


def _free_name(tree: Hierarchy, name: str, siblings: set[int]) -> str:
    if not (name := tidy(name)) or SEPARATOR in name:
        raise InputError(f"a class needs a name, without {quote(SEPARATOR.strip())} in it.")
    if fold(name) in (fold(tree.names[each]) for each in siblings):
        raise InputError(f"there is a class {quote(name)} in that place already.")
    return name
