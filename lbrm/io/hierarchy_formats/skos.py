"""SKOS concept schemes, and the classes of OWL and RDFS, in Turtle or RDF/XML."""

import re
from collections import Counter
from typing import Any
from xml.etree.ElementTree import tostring

from lbrm._utils.errors import InputError
from lbrm.io.cells import tidy
from lbrm.io.files import damaged_as
from lbrm.io.hierarchy_formats.source import Edges, HierarchySource, check_size
from lbrm.io.hierarchy_formats.xml_records import is_xml, parse_xml

_TURTLE = re.compile(r"^\s*(@prefix|PREFIX) +[\w-]*: *<|^<\w+:[^>\s]+> <\w+:[^>\s]+> ", re.M)
_VOCABULARIES = re.compile(r"www\.w3\.org/(2004/02/skos/core|2000/01/rdf-schema)#")
_LITERAL_FORM = "http://www.w3.org/2008/05/skos-xl#"


def is_rdf(text: str) -> bool:
    start = text[:20_000]
    if is_xml(text):
        return bool(re.search(r"<(\w+:)?RDF\s", start) or _VOCABULARIES.search(start))
    return bool(_TURTLE.search(start))


def read(source: HierarchySource) -> Edges:
    source.require(is_rdf(source.text))
    graph = _parse(source.text)
    links, concepts = _links(graph)
    if not concepts:
        raise InputError("it has no skos:Concept, and no skos:broader or rdfs:subClassOf link.")
    check_size(len(concepts))
    ids, names = _ids(graph, concepts, source), _names(graph, concepts, source)
    return Edges(
        sorted((ids[parent], ids[child]) for parent, child in links)
        + [("", ids[concept]) for concept in concepts],
        {ids[concept]: names.get(concept, _last_part(concept)) for concept in concepts},
    )


def _parse(text: str) -> Any:
    """Only in formats that fetch nothing. XML comes to rdflib with its entities resolved."""
    import rdflib  # slow to import

    turtle = re.sub(r"\r\n?", "\n", text)
    data, syntax = (tostring(parse_xml(text)), "xml") if is_xml(text) else (turtle, "turtle")
    with damaged_as("RDF file"):
        return rdflib.Graph().parse(data=data, format=syntax, publicID="file:///")


def _links(graph: Any) -> tuple[set[tuple[Any, Any]], list[Any]]:
    """The (parent, child) pairs, and all the concepts in order."""
    from rdflib import OWL, RDF, RDFS, SKOS, URIRef

    links = set(graph.subject_objects(~SKOS.broader | SKOS.narrower))
    links = links or set(graph.subject_objects(~SKOS.broaderTransitive | SKOS.narrowerTransitive))
    concepts = set(graph.subjects(RDF.type, SKOS.Concept))
    if not links:  # a parent without an address is one of OWL's restrictions
        pairs = graph.subject_objects(~RDFS.subClassOf)
        links = {pair for pair in pairs if all(isinstance(each, URIRef) for each in pair)}
        concepts |= {child for parent, child in links if parent == OWL.Thing}
        links = {(parent, child) for parent, child in links if parent not in (OWL.Thing, child)}
    return links, sorted(concepts.union(*links))


def _last_part(address: str) -> str:
    return re.split(r"[/#]", address.rstrip("/"))[-1]


def _ids(graph: Any, concepts: list[Any], source: HierarchySource) -> dict[Any, str]:
    """The notation, the address's last part or the whole of it: whichever the labels use."""
    from rdflib import SKOS

    def notation(concept: Any) -> str:
        written = sorted(map(tidy, graph.objects(concept, SKOS.notation)))
        return max(written, key=source.is_label, default=_last_part(concept))

    def as_in_obo(concept: Any) -> str:
        return _last_part(concept).replace("_", ":")

    ways = [list(map(way, concepts)) for way in (notation, _last_part, as_in_obo, str)]
    distinct = [ids for ids in ways if len(set(ids)) == len(ids)]
    best = max(distinct, key=lambda ids: sum(map(source.is_label, ids)))
    return dict(zip(concepts, best, strict=True))


def _names(graph: Any, concepts: list[Any], source: HierarchySource) -> dict[Any, str]:
    """In the language that the labels use; or else in English, or in the commonest."""
    from rdflib import RDFS, SKOS, Literal, Namespace

    extended = Namespace(_LITERAL_FORM)
    naming = [RDFS.label, extended.prefLabel / extended.literalForm, SKOS.prefLabel]
    found = [
        (concept, name.language or "", tidy(name))
        for path in naming
        for concept in concepts
        for name in sorted(graph.objects(concept, path), key=str)
        if isinstance(name, Literal)
    ]
    used = Counter(language for _, language, name in found if source.is_label(name))
    common = Counter(language for _, language, _ in found)
    # The last for each concept is the best.
    found.sort(key=lambda each: (used[each[1]], each[1][:2] == "en", common[each[1]], each[1]))
    return {concept: name for concept, _, name in found}
