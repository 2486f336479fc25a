"""The classes of an RDF graph and the links between them, as SKOS and OWL define those.

Each function takes or gives a networkx graph, whose edges run from parent to child.
"""

from collections.abc import Iterator, Mapping, Set
from typing import Any

import networkx as nx
from rdflib import OWL, RDF, RDFS, SKOS, Graph, URIRef
from rdflib.paths import MulPath

from lbrm._utils.errors import InputError, option, quote_all
from lbrm._utils.notes import note
from lbrm.io.hierarchy_formats.source import check_size

_BUILT_IN = (str(OWL), str(RDF), str(RDFS), str(SKOS))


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


def _links(rdf: Graph, up: URIRef, down: URIRef) -> set[tuple[Any, Any]]:
    """Also by the file's own kinds of these properties. A link to itself says nothing."""
    ups, downs = (set(rdf.transitive_subjects(RDFS.subPropertyOf, each)) for each in (up, down))
    links = {(parent, child) for kind in ups for child, parent in rdf.subject_objects(kind)}
    links.update(pair for kind in downs for pair in rdf.subject_objects(kind))
    return {(parent, child) for parent, child in links if parent != child}


def _concepts(rdf: Graph) -> Any:
    direct = _links(rdf, SKOS.broader, SKOS.narrower)
    far = _links(rdf, SKOS.broaderTransitive, SKOS.narrowerTransitive) - direct
    graph = nx.DiGraph(direct | far)
    graph.add_nodes_from(rdf.subjects(RDF.type, SKOS.Concept))
    # A transitive link may name any ancestor. It is a parent only if no other way leads there.
    above = {node: nx.ancestors(graph, node) for node in graph} if far else {}
    graph.remove_edges_from(
        [(up, node) for up, node in far if any(up in above[other] for other in graph.pred[node])]
    )
    return graph


def _classes(rdf: Graph) -> Any:
    """A restriction is no parent. Classes that are equivalent are one, which lists the others."""
    parts = MulPath(OWL.intersectionOf / MulPath(RDF.rest, "*") / RDF.first, "*")
    stated = rdf.subject_objects(RDFS.subClassOf | OWL.equivalentClass)
    links = [(up, node) for node, what in stated for up in rdf.objects(what, parts)]
    links += [(up, n) for n in rdf.subjects(OWL.intersectionOf) for up in rdf.objects(n, parts)]
    graph = nx.DiGraph([*links, *rdf.subject_objects(OWL.equivalentClass)])
    graph.add_nodes_from(rdf.subjects(RDF.type, OWL.Class))
    graph.add_nodes_from(rdf.subjects(RDF.type, RDFS.Class))
    graph.remove_nodes_from(
        [node for node in graph if not isinstance(node, URIRef) or str(node).startswith(_BUILT_IN)]
    )
    alike = nx.Graph(rdf.subject_objects(OWL.equivalentClass)).subgraph(graph)
    for group in list(nx.connected_components(alike)):
        kept, *others = sorted(group, key=lambda n: (-len(list(rdf.predicate_objects(n))), n))
        nx.relabel_nodes(graph, dict.fromkeys(others, kept), copy=False)
        graph.nodes[kept]["equivalents"] = others
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    return graph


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
