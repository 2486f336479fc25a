"""OBO ontologies. Read here, because obonet keeps escapes and cuts names at an escaped "!"."""

import re

from lbrm._utils import limits
from lbrm._utils.errors import InputError
from lbrm.io.cells import tidy
from lbrm.io.hierarchy_formats.source import Edges, HierarchySource, only_is_a

# A value ends at a comment, or at the modifiers in braces.
_TAG = re.compile(r"\s*(\w+):\s*((?:\\.|[^\\])*?)\s*(?:\{\s*[\w:/.#-]+\s*=.*\}\s*)?(?:(?<!\S)!.*)?")
_QUOTED = re.compile(r'"(.*)"( EXACT)?[\w ]*(?:\[|$)')
_ESCAPES = {"n": " ", "W": " ", "t": " "}

Term = dict[str, list[str]]


def read(source: HierarchySource) -> Edges:
    text = source.text
    source.require(source.suffix == ".obo" or text.lstrip().startswith("format-version:"))
    limits.at_most(text.count("[Term]"), limits.NODES, "terms", limits.PRUNE)
    terms = _terms(text)
    if not terms:
        raise InputError("it is not an OBO ontology: it has no [Term] with an id.")
    live = {key: term for key, term in terms.items() if term.get("is_obsolete") != ["true"]}
    aliases = {old: key for key, term in terms.items() for old in term.get("alt_id", ())}
    for key, term in terms.items():
        if key not in live and len(term.get("replaced_by", ())) == 1:
            aliases[key] = term["replaced_by"][0]
    aliases = {old: _present(old, aliases) for old in aliases if old not in live}
    others = (each for term in live.values() for each in term.get("relationship", ()))
    notes = only_is_a([each.partition(" ")[0] for each in others])
    links = [(aliases.get(p, p), key) for key, term in live.items() for p in term.get("is_a", ())]
    names = {key: term.get("name", [key])[0] for key, term in live.items()}
    links += [("", key) for key in live]
    return Edges(links, names, notes, aliases, fields=_texts(live))


def _texts(terms: dict[str, Term]) -> dict[str, list[tuple[str, str]]]:
    """Only an exact synonym is another name of its term. The others still describe it."""
    texts: dict[str, list[tuple[str, str]]] = {"examples": [], "synonyms": []}
    for key, term in terms.items():
        for found in filter(
            None, map(_QUOTED.match, term.get("def", []) + term.get("synonym", []))
        ):
            texts["synonyms" if found[2] else "examples"].append((key, found[1]))
    return texts


def _terms(text: str) -> dict[str, Term]:
    stanzas: list[tuple[str, Term]] = [("", {})]
    for line in re.sub(r"\\(\r\n?|\n)", "", text).splitlines():
        if line.strip().startswith("["):
            stanzas.append((line.split("!")[0].strip(), {}))
        elif found := _TAG.fullmatch(line):
            value = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), found[2])
            stanzas[-1][1].setdefault(found[1], []).append(tidy(value))
    terms: dict[str, Term] = {}
    for kind, tags in stanzas:
        if kind == "[Term]" and "id" in tags:
            for tag, values in tags.items():  # a term may have several stanzas
                terms.setdefault(tags["id"][0], {}).setdefault(tag, []).extend(values)
    return terms


def _present(key: str, aliases: dict[str, str]) -> str:
    """A replacement may itself have been replaced."""
    seen = set()
    while key in aliases and key not in seen:
        seen.add(key)
        key = aliases[key]
    return key
