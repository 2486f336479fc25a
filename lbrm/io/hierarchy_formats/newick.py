"""Newick trees: ``((Beef,Lamb)Meat,Fish);``."""

import re
from itertools import accumulate
from typing import Any

from lbrm._utils.errors import InputError
from lbrm._utils.notes import note
from lbrm.core.hierarchy import ADDED_ROOT
from lbrm.io.cells import tidy
from lbrm.io.files import damaged_as
from lbrm.io.hierarchy_formats.source import Edges, HierarchySource, check_depth, check_size

_SUFFIXES = (".nwk", ".newick", ".tre", ".tree", ".treefile", ".contree")
_SUPPORT = re.compile(r"\d+(\.\d*)?([eE]-\d+)?(/[\d.]+)*")
# As GTDB writes a named node: 95.0:g__Bacillus
_SUPPORT_AND_NAME = re.compile(r"^[\d.]+:(?=\D)")


def read(source: HierarchySource) -> Edges:
    import newick

    text = source.text.strip()
    source.require(source.suffix in _SUFFIXES or (text.startswith("(") and text.endswith(";")))
    marks = re.findall(r"[(),]", re.sub(r"'[^']*'", "", text))
    check_size(len(marks) - marks.count(")"))
    depths = accumulate({"(": 1, ")": -1, ",": 0}[mark] for mark in marks)
    check_depth(max(depths, default=0))
    with damaged_as("Newick tree"):
        root, *others = newick.loads(re.sub(r"\s*[\r\n]\s*", "", text), strip_comments=True)
    if others:
        raise InputError(
            f"it holds {1 + len(others)} trees, and a hierarchy is one. Keep the tree that you "
            "mean, such as the consensus."
        )
    nodes, notes = list(root.walk()), list[str]()
    names = {
        _key(node): _SUPPORT_AND_NAME.sub("", tidy(node.unquoted_name or "")) for node in nodes
    }
    if supports := _support_values(nodes, names, source):
        example = names[supports[0]]
        notes.append(note("Support values are not class names", len(supports), "node", example))
        names |= dict.fromkeys(supports, "")
    names[_key(root)] = names[_key(root)] or ADDED_ROOT
    for node in nodes:
        if not names[_key(node)]:
            below = [leaf.unquoted_name or "?" for leaf in node.get_leaves()]
            ends = dict.fromkeys([below[0], below[-1]])
            names[_key(node)] = " + ".join(ends) + (" …" if len(below) > 2 else "")
    links = [(_key(node), _key(child)) for node in nodes for child in node.descendants]
    # Without quotes, Newick writes a space as an underscore: let labels use either.
    ids = {key: name.replace("_", " ") if "_" in name else "" for key, name in names.items()}
    return Edges([("", _key(root)), *links], names, notes, ids=ids)


def _key(node: Any) -> str:
    return str(id(node))


def _support_values(nodes: list[Any], names: dict[str, str], source: HierarchySource) -> list[str]:
    """Inner nodes whose name is a number, unless the classes are numbered throughout."""
    numbered = [node for node in nodes if _SUPPORT.fullmatch(names[_key(node)])]
    inner = [_key(node) for node in numbered if not node.is_leaf]
    texts = [names[key] for key in inner]
    leaves_too = len(numbered) - len(inner) == sum(node.is_leaf for node in nodes)
    distinct = len(set(texts)) == len(texts) and all(map(str.isdigit, texts))
    is_id = leaves_too or any(map(source.is_label, texts)) or max(map(len, texts), default=0) > 4
    return [] if distinct and is_id else inner
