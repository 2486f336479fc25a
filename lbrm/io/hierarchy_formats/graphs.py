"""JSON with a list of nodes and a list of links: networkx's and D3's, and OBO Graphs."""

import re

from lbrm.io.choosing import MismatchError
from lbrm.io.hierarchy_formats.json_records import Record, is_records, objects, text
from lbrm.io.hierarchy_formats.source import Edges, HierarchySource, only_is_a

#: The keys of a link's parent and of its child.
_ENDS = (("source", "target"), ("parent", "child"), ("from", "to"), ("obj", "sub"))
_OBO_ADDRESS = re.compile(r"https?://purl\.obolibrary\.org/obo/([A-Za-z]+)_")


def read(source: HierarchySource) -> Edges:
    graphs = (each for each in objects(source.json) if is_records(_links(each)))
    if (graph := next(graphs, None)) is None:
        raise MismatchError
    links = _links(graph)
    ends = next((pair for pair in _ENDS if set(pair) <= links[0].keys()), None)
    if ends is None:
        raise MismatchError("its links have no source and target")
    others = [link["pred"] for link in links if link.get("pred", "is_a") != "is_a"]
    pairs = [
        (_key(link.get(ends[0])), _key(link.get(ends[1])))
        for link in links
        if link.get("pred", "is_a") == "is_a"
    ]
    nodes = graph["nodes"] if is_records(graph.get("nodes")) else []
    names = {
        _key(node.get("id", at)): text(node.get("name") or node.get("label") or node.get("lbl"))
        for at, node in enumerate(nodes)
    }
    return Edges(pairs, names, only_is_a(others))


def _links(graph: Record) -> list[Record]:
    return graph.get("links") or graph.get("edges") or []


def _key(value: object) -> str:
    """An ontology's term is known by its short id, as in GO:0008150."""
    return _OBO_ADDRESS.sub(r"\1:", text(value))
