"""SKOS concept schemes, and the classes of OWL and RDFS, in Turtle, RDF/XML or JSON-LD."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any, TypeAlias
from xml.etree.ElementTree import tostring

from lbrm._utils.notes import note
from lbrm.io.cells import fold, tidy
from lbrm.io.files import damaged_as
from lbrm.io.hierarchy_formats import headers
from lbrm.io.hierarchy_formats.json_ld import triples_in
from lbrm.io.hierarchy_formats.source import Edges, HierarchySource
from lbrm.io.hierarchy_formats.xml_records import is_xml, parse_xml

_TURTLE = re.compile(r"^\s*(@prefix|PREFIX) +[\w-]*: *<|^<\w+:[^>\s]+> <\w+:[^>\s]+> ", re.M)
_VOCABULARIES = re.compile(r"www\.w3\.org/(2004/02/skos/core|2000/01/rdf-schema)#")
_LITERAL_FORM = "http://www.w3.org/2008/05/skos-xl#"
_OBO_DEFINITION = "http://purl.obolibrary.org/obo/IAO_0000115"

#: Under each header, pairs of a concept and a text.
Said: TypeAlias = dict[str, list[tuple[Any, str]]]


def is_rdf(text: str) -> bool:
    start = text[:20_000]
    if is_xml(text):
        return bool(re.search(r"<(\w+:)?RDF\s", start) or _VOCABULARIES.search(start))
    return bool(_TURTLE.search(start))


def read(source: HierarchySource) -> Edges:
    rdf = triples_in(source.json)
    source.require(rdf is not None or is_rdf(source.text))
    from lbrm.io.hierarchy_formats import rdf_links  # slow to import

    if rdf is None:
        rdf = _parse(source.text)
    else:  # where its context does not make links of them, its keys are read as any JSON's are
        source.require(rdf_links.has_links(rdf))
    graph = rdf_links.classes_in(rdf)
    names, language = _names(rdf, graph, source)
    codes, synonyms = _codes(rdf, graph), _synonyms(rdf, graph)
    labels_of = _labels_of(graph, source, [names.items(), *codes.values()], synonyms.values())
    notes = rdf_links.keep_scheme_in_use(rdf, graph, labels_of)
    if retired := list(rdf_links.drop_deprecated(rdf, graph, labels_of)):
        what = "Deprecated concepts that no row uses were left out"
        notes.append(note(what, len(retired), "concept", names[retired[0]]))
    if others := rdf_links.other_links(rdf, graph):
        what = "Links that are not known to give a parent were left out"
        notes.append(note(what, len(others), "link", _last_part(others[0])))
    ids = _ids(sorted(graph), codes)
    said = codes | synonyms | _descriptions(rdf, language)
    return Edges(
        sorted((ids[parent], ids[child]) for parent, child in graph.edges)
        + [("", key) for key in ids.values()],
        {key: names[concept] for concept, key in ids.items()},
        notes,
        fields={h: [(ids[c], text) for c, text in said[h] if c in ids] for h in said},
    )


def _parse(text: str) -> Any:
    """Only in formats that fetch nothing. XML comes to rdflib with its entities resolved."""
    import rdflib  # slow to import

    turtle = re.sub(r"\r\n?", "\n", text)
    data, syntax = (tostring(parse_xml(text)), "xml") if is_xml(text) else (turtle, "turtle")
    with damaged_as("RDF file"):
        return rdflib.Graph(bind_namespaces="none").parse(
            data=data, format=syntax, publicID="file:///"
        )


def _last_part(address: str) -> str:
    return re.split(r"[/#]", address.rstrip("/"))[-1]


def _literals(rdf: Any, path: Any) -> list[tuple[Any, Any]]:
    """Pairs of a concept and a text, in an order that the file's syntax does not change."""
    from rdflib import Literal

    pairs = [pair for pair in rdf.subject_objects(path) if isinstance(pair[1], Literal)]
    return sorted(pairs, key=lambda pair: (str(pair[1]), str(pair[0])))


def _labelled(rdf: Any, kind: str) -> list[tuple[Any, Any]]:
    """By SKOS's property of this name, or by that of its extension for labels."""
    from rdflib import SKOS, Namespace

    extended = Namespace(_LITERAL_FORM)
    return _literals(rdf, extended[kind] / extended.literalForm) + _literals(rdf, SKOS[kind])


def _preferred(rdf: Any) -> list[tuple[Any, Any]]:
    """A title is a name only where there is no label."""
    from rdflib import DC, DCTERMS, FOAF, RDFS, SDO, URIRef

    titles = DC.title | DCTERMS.title | FOAF.name | SDO.name | URIRef("http://schema.org/name")
    named = _literals(rdf, RDFS.label) + _labelled(rdf, "prefLabel")
    have_names = {concept for concept, _ in named}
    return named + [pair for pair in _literals(rdf, titles) if pair[0] not in have_names]


def _names(rdf: Any, graph: Any, source: HierarchySource) -> tuple[dict[Any, str], str]:
    """In the language that the labels use, or else in English or the commonest; and which it is."""
    found = [(c, name.language or "", tidy(name)) for c, name in _preferred(rdf) if c in graph]
    used = Counter(language for _, language, name in found if source.is_label(name))
    common = Counter(language for _, language, _ in found)
    # The last for each concept is the best.
    found.sort(key=lambda each: (used[each[1]], each[1][:2] == "en", common[each[1]], each[1]))
    names = {concept: _last_part(concept) for concept in graph}
    return names | {concept: name for concept, _, name in found}, found[-1][1] if found else ""


def _codes(rdf: Any, graph: Any) -> Said:
    """Each kind of notation, and the ways of writing an address."""
    from rdflib import SKOS

    codes: Said = {}
    for concept, notation in _literals(rdf, SKOS.notation):
        header = f"notation {_last_part(notation.datatype or '')}".strip()
        codes.setdefault(header, []).append((concept, tidy(notation)))
    ends = [(concept, _last_part(concept)) for concept in graph]
    prefixes = sorted((str(start), prefix) for prefix, start in rdf.namespaces() if prefix)
    return dict(sorted(codes.items())) | {
        "id": ends,
        "curie": [(concept, end.replace("_", ":")) for concept, end in ends],
        "uri": [(concept, str(concept)) for concept in graph],
        "prefixed id": [
            (concept, f"{prefix}:{concept.removeprefix(start)}")
            for start, prefix in prefixes
            for concept in graph
            if concept.startswith(start)
        ],
    }


def _ids(concepts: list[Any], codes: Said) -> dict[Any, str]:
    """The first kind of code that tells all apart. The labels may show another to be in use."""
    ways = (
        {concept: own.get(concept) or _last_part(concept) for concept in concepts}
        for own in map(dict, codes.values())
    )
    return next(ids for ids in ways if len(set(ids.values())) == len(ids))


def _is_in(text: Any, language: str) -> bool:
    return (text.language or language).partition("-")[0] == language.partition("-")[
        0
    ] or not language


def _synonyms(rdf: Any, graph: Any) -> Said:
    """Every name that a label may use, in any language."""
    own = {equal: node for node, same in graph.nodes(data="equivalents") for equal in same or ()}
    others = [*_preferred(rdf), *_labelled(rdf, "altLabel"), *_labelled(rdf, "hiddenLabel")]
    others += [(equal, name) for equal in own for name in (equal, _last_part(equal))]
    return {headers.ANY_NAME: [(own.get(concept, concept), str(name)) for concept, name in others]}


def _descriptions(rdf: Any, language: str) -> Said:
    from rdflib import DCTERMS, SKOS, URIRef

    defining = SKOS.definition | SKOS.scopeNote | DCTERMS.description | URIRef(_OBO_DEFINITION)
    found = _literals(rdf, defining) + _labelled(rdf, "altLabel") + _literals(rdf, SKOS.example)
    return {"examples": [(c, str(text)) for c, text in found if _is_in(text, language)]}


def _labels_of(
    graph: Any, source: HierarchySource, *ranks: Iterable[Iterable[tuple[Any, str]]]
) -> dict[Any, set[str]]:
    """The labels that each concept answers to. A name of one rank hides those of the next."""
    found: dict[Any, set[str]] = {concept: set() for concept in graph}
    for rank in ranks:
        open_labels = source.labels.difference(*found.values())
        for concept, name in chain.from_iterable(rank) if open_labels else ():
            if concept in found and fold(name) in open_labels:
                found[concept].add(fold(name))
    return found
