"""The classes of an RDF graph and the links between them, as SKOS and OWL define those.

Each function takes or gives a networkx graph, whose edges run from parent to child.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import product
from typing import Any

import networkx as nx
from rdflib import OWL, RDF, RDFS, SKOS, Graph, URIRef
from rdflib.paths import MulPath

from lbrm._utils.errors import InputError, option, quote_all
from lbrm._utils.notes import note
from lbrm.io.hierarchy_formats.source import check_size

_BUILT_IN = (str(OWL), str(RDF), str(RDFS), str(SKOS))
#: The kinds of skos:broader and of skos:narrower that ISO 25964, XKOS and others define. Files use
#: them without saying so.
_KINDS = (
    r"(Generic|Partitive|Instantial|(Non)?Preferred|Term(General|Generic|Partitive|Instantial))?"
)
_BROADER = re.compile(rf".*([#/]broader{_KINDS}|xkos#(specializes|isPartOf))")
_NARROWER = re.compile(rf".*([#/]narrower{_KINDS}|xkos#(generalizes|hasPart))")
_MEMBERS = MulPath(RDF.rest, "*") / RDF.first


def classes_in(rdf: Graph) -> Any:
    """SKOS's concepts if they are linked, and else OWL's classes if there are any."""
    concepts = _concepts(rdf)
    classes = concepts if concepts.number_of_edges() else _classes(rdf)
    if not classes.number_of_edges() and len(concepts):
        classes = concepts
    if not len(classes):
        raise InputError("it has no skos:Concept, and no skos:broader or rdfs:subClassOf link.")
    check_size(len(classes))
    return classes


def has_links(rdf: Graph) -> bool:
    """Whether it has any, and all are between addresses, as a proper context makes them."""
    links = _concepts(rdf).edges or _classes(rdf).edges
    return bool(links) and all(isinstance(end, URIRef) for link in links for end in link)


def other_links(rdf: Graph, graph: Any) -> list[str]:
    """The property of each link between two classes that neither SKOS nor OWL explains."""
    return sorted(
        str(kind)
        for one, kind, other in rdf
        if one in graph and other in graph and not str(kind).startswith((str(SKOS), str(OWL)))
        if not (one == other or graph.has_edge(one, other) or graph.has_edge(other, one))
    )


def _links(rdf: Graph, up: Iterable[Any], down: Iterable[Any]) -> set[tuple[Any, Any]]:
    """Also by the file's own kinds of these properties. A link to itself says nothing."""
    ups, downs = (
        {kind for each in kinds for kind in rdf.transitive_subjects(RDFS.subPropertyOf, each)}
        for kinds in (up, down)
    )
    links = {(parent, child) for kind in ups for child, parent in rdf.subject_objects(kind)}
    links.update(pair for kind in downs for pair in rdf.subject_objects(kind))
    return {(parent, child) for parent, child in links if parent != child}


def _concepts(rdf: Graph) -> Any:
    kinds = {*rdf.predicates(), *rdf.objects(None, RDFS.subPropertyOf)}
    ups, downs = ([k for k in kinds if way.fullmatch(str(k))] for way in (_BROADER, _NARROWER))
    graph = nx.DiGraph(_links(rdf, ups, downs))
    graph.add_nodes_from(rdf.subjects(RDF.type, SKOS.Concept))
    _add_ancestors(graph, _links(rdf, [SKOS.broaderTransitive], [SKOS.narrowerTransitive]))
    return graph


def _add_ancestors(graph: Any, links: Iterable[tuple[Any, Any]]) -> None:
    """These may name any ancestor, which is a parent only if no other way leads there."""
    far = [link for link in links if link not in graph.edges]
    graph.add_edges_from(far)
    above = {node: nx.ancestors(graph, node) for node in graph} if far else {}
    graph.remove_edges_from(
        [(up, node) for up, node in far if any(up in above[other] for other in graph.pred[node])]
    )


def _classes(rdf: Graph) -> Any:
    """A restriction is no parent. Classes that are equivalent are one, which lists the others."""
    parts = MulPath(OWL.intersectionOf / _MEMBERS, "*")
    stated = rdf.subject_objects(RDFS.subClassOf | OWL.equivalentClass)
    links = [(up, node) for node, what in stated for up in rdf.objects(what, parts)]
    links += [(up, n) for n in rdf.subjects(OWL.intersectionOf) for up in rdf.objects(n, parts)]
    graph = nx.DiGraph([*links, *rdf.subject_objects(OWL.equivalentClass)])
    graph.add_nodes_from(rdf.subjects(RDF.type, OWL.Class))
    graph.add_nodes_from(rdf.subjects(RDF.type, RDFS.Class))
    graph.remove_nodes_from([node for node in graph if not _is_named(node)])
    _add_ancestors(graph, (link for link in _unions(rdf) if all(map(_is_named, link))))
    alike = nx.Graph(rdf.subject_objects(OWL.equivalentClass)).subgraph(graph)
    for group in list(nx.connected_components(alike)):
        kept, *others = sorted(group, key=lambda n: (-len(list(rdf.predicate_objects(n))), n))
        nx.relabel_nodes(graph, dict.fromkeys(others, kept), copy=False)
        graph.nodes[kept]["equivalents"] = others
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    return graph


def _is_named(node: Any) -> bool:
    return isinstance(node, URIRef) and not str(node).startswith(_BUILT_IN)


def _unions(rdf: Graph) -> Iterator[tuple[Any, Any]]:
    """The members of a union lie under it. If it has no name, under what is or holds it."""
    union, same = OWL.unionOf | OWL.disjointUnionOf, OWL.equivalentClass | ~OWL.equivalentClass
    for node in set(rdf.subjects(union)):
        wholes = [node] if _is_named(node) else rdf.objects(node, same | RDFS.subClassOf)
        yield from product(wholes, rdf.objects(node, MulPath(union / _MEMBERS, "+")))


def drop_deprecated(rdf: Graph, graph: Any, labels_of: Mapping[Any, Set[str]]) -> Iterator[Any]:
    """Those that no row uses, which are yielded. Their children move up."""
    marked = rdf.subject_objects(OWL.deprecated)
    retired = {node for node, value in marked if str(value).lower() in ("true", "1")}
    retired.update(rdf.subjects(RDF.type, OWL.DeprecatedClass))
    of_live = set[str]().union(*(labels_of[node] for node in graph if node not in retired))
    for node in sorted(retired.intersection(graph), key=str):
        if labels_of[node] <= of_live:
            graph.add_edges_from([(up, v) for up in graph.pred[node] for v in graph.succ[node]])
            graph.remove_node(node)
            yield node


def keep_scheme_in_use(rdf: Graph, graph: Any, labels_of: Mapping[Any, Set[str]]) -> list[str]:
    """Drop the concepts of schemes that the labels do not need. Gives a note on those."""
    schemes = _schemes(rdf, graph)
    used = {s: set[str]().union(*(labels_of[node] for node in schemes[s])) for s in schemes}
    if len(schemes) < 2 or not (labels := set[str]().union(*used.values())):
        return []
    whole = [scheme for scheme in schemes if used[scheme] == labels]
    if len({frozenset(filter(labels_of.get, schemes[scheme])) for scheme in whole}) > 1:
        raise InputError(
            f"the labels fit several concept schemes: {quote_all(whole)}. Write the labels as "
            "addresses, or give " + option("hierarchy") + " a file with one scheme."
        )
    needed = whole or [scheme for scheme in schemes if used[scheme]]
    kept = set[Any]().union(*(schemes[scheme] for scheme in needed))
    kept.update(*nx.bfs_layers(graph.reverse(copy=False), list(kept)))
    others = [scheme for scheme in schemes if not schemes[scheme] <= kept]
    graph.remove_nodes_from([node for scheme in others for node in schemes[scheme] - kept])
    what = "Concept schemes that the labels do not use were left out"
    return [note(what, len(others), "scheme", others[0])] if others else []


def _schemes(rdf: Graph, graph: Any) -> dict[Any, set[Any]]:
    """Each one's concepts. One that names no scheme is in those of its parents."""
    stated: dict[Any, set[Any]] = {}
    for node, scheme in rdf.subject_objects(
        SKOS.inScheme | SKOS.topConceptOf | ~SKOS.hasTopConcept
    ):
        if node in graph:
            stated.setdefault(scheme, set()).add(node)
    placed = set[Any]().union(*stated.values())
    downwards = nx.subgraph_view(graph, filter_edge=lambda _, child: child not in placed)
    return {s: stated[s].union(*nx.bfs_layers(downwards, list(stated[s]))) for s in sorted(stated)}
