"""JSON-LD as RDF. A context that stands elsewhere, on the web or on disk, is never opened."""

import json
import re
from typing import Any

from lbrm.io.files import damaged_as
from lbrm.io.hierarchy_formats.json_records import Record, objects

_VOCABULARIES = re.compile(r'www\.w3\.org/|/skos-thes#|"(skos|rdfs|owl):')


def triples_in(content: Any) -> Any:
    """An rdflib graph; or None, if it is plain JSON."""
    records = list(objects(content))
    if not any("@id" in each or "@context" in each for each in records):
        return None
    if any(" " in str(each.get("@id")) for each in records):  # no address, so RDF would drop it
        return None
    if not _VOCABULARIES.search(text := json.dumps(content, default=str)):
        return None
    from rdflib import DCTERMS, OWL, RDF, RDFS, SKOS, Graph  # slow to import
    from rdflib.plugins.parsers.jsonld import to_rdf

    usual = {"skos": SKOS, "rdf": RDF, "rdfs": RDFS, "owl": OWL, "dct": DCTERMS}
    rdf = Graph(bind_namespaces="none")
    with damaged_as("JSON-LD file"):
        content = json.loads(text, object_hook=_prepared)
        to_rdf(content, rdf, "file:///", {key: str(each) for key, each in usual.items()}, 1.1)
    return rdf


def _prepared(record: Record) -> Record:
    """Without the two ways of naming a context, so that only those which are spelt out remain."""
    if isinstance(tag := record.get("@language"), str):  # with a space, its text would be dropped
        record["@language"] = "-".join(re.findall(r"[A-Za-z0-9]+", tag)) or None
    record.pop("@import", None)
    given = record.pop("@context", [])
    listed = given if isinstance(given, list) else [given]
    own = [each for each in listed if each is None or isinstance(each, dict)]
    return record | {"@context": own} if own else record
