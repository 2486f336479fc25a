"""Newick trees: ``((Beef,Lamb)Meat,Fish);``."""

import re
from itertools import accumulate
from typing import Any

from lbrm._utils import limits
from lbrm._utils.errors import InputError
from lbrm._utils.notes import note
from lbrm.core.hierarchy import ADDED_ROOT, Hierarchy
from lbrm.io.cells import tidy
from lbrm.io.files import damaged_as
from lbrm.io.hierarchies.document import Document, Found

_SUFFIXES = (".nwk", ".newick", ".tre", ".tree", ".treefile", ".contree")
_SUPPORT = re.compile(r"\d+(\.\d*)?([eE]-\d+)?(/[\d.]+)*")
# As GTDB writes a named node: 95.0:g__Bacillus
_SUPPORT_AND_NAME = re.compile(r"^[\d.]+:(?=\D)")


def read(document: Document) -> Found:
    import newick

    text = document.text.strip()
    document.require(document.suffix in _SUFFIXES or (text.startswith("(") and text.endswith(";")))
    marks = re.findall(r"[(),]", re.sub(r"'[^']*'", "", text))
    limits.at_most(len(marks) - marks.count(")"), limits.NODES, "nodes", limits.PRUNE)
    depths = accumulate({"(": 1, ")": -1, ",": 0}[mark] for mark in marks)
    limits.at_most(max(depths, default=0), limits.DEPTH, "levels", limits.PRUNE)
    with damaged_as("Newick tree"):
        root, *others = newick.loads(re.sub(r"\s*[\r\n]\s*", "", text), strip_comments=True)
    if others:
        raise InputError(
            f"it holds {1 + len(others)} trees, and a hierarchy is one. Keep the tree that you "
            "mean, such as the consensus."
        )
    nodes, notes = list(root.walk()), []
    names = {id(node): _SUPPORT_AND_NAME.sub("", tidy(node.unquoted_name or "")) for node in nodes}
    if supports := _support_values(nodes, names, document):
        example = names[supports[0]]
        notes.append(note("Support values are not class names", len(supports), "node", example))
        names |= dict.fromkeys(supports, "")
    names[id(root)] = names[id(root)] or ADDED_ROOT
    for node in nodes:
        if not names[id(node)]:
            below = [leaf.unquoted_name or "?" for leaf in node.get_leaves()]
            ends = dict.fromkeys([below[0], below[-1]])
            names[id(node)] = " + ".join(ends) + (" …" if len(below) > 2 else "")
    edges = [(id(node), id(child)) for node in nodes for child in node.descendants]
    tree = Hierarchy.from_edges(edges, names)
    # Without quotes, Newick writes a space as an underscore: let labels use either.
    ids = tuple(name.replace("_", " ") if "_" in name else "" for name in tree.names)
    return Found(Hierarchy(tree.names, tree.parents, ids), notes)


def _support_values(nodes: list[Any], names: dict[int, str], document: Document) -> list[int]:
    """Inner nodes whose name is a number, unless the classes are numbered throughout."""
    numbered = [node for node in nodes if _SUPPORT.fullmatch(names[id(node)])]
    inner = [id(node) for node in numbered if not node.is_leaf]
    texts = [names[key] for key in inner]
    leaves_too = len(numbered) - len(inner) == sum(node.is_leaf for node in nodes)
    distinct = len(set(texts)) == len(texts) and all(map(str.isdigit, texts))
    is_id = leaves_too or any(map(document.is_label, texts)) or max(map(len, texts), default=0) > 4
    return [] if distinct and is_id else inner
