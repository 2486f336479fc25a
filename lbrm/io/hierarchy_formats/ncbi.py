"""NCBI Taxonomy's ``nodes.dmp``, with ``names.dmp`` and ``merged.dmp`` if they lie beside it."""

import re
from collections.abc import Iterator

from lbrm._utils import limits
from lbrm._utils.errors import InputError, count, within
from lbrm.io.files import File
from lbrm.io.hierarchy_formats.source import Edges, HierarchySource

_FIELDS = re.compile(r"(\d+)\s*\|\s*([^|\r\n]*?)\s*\|([^\r\n]*)")


def read(source: HierarchySource) -> Edges:
    first = _FIELDS.match(source.text.lstrip())
    source.require(first and ("\t|" in first[0] or source.suffix == ".dmp"))
    if not (first and first[2].isdigit()):
        raise InputError("of NCBI’s dump, the hierarchy is nodes.dmp. Give that file.")
    notes: list[str] = []
    parents = {child: parent for child, parent, _ in _rows(source.text)}
    aliases = {old: new for old, new, _ in _beside(source, "merged.dmp", notes)}
    aliases = {old: aliases[old] for old in source.labels & aliases.keys()}
    if len(parents) > limits.NODES:
        notes.append(
            f"Of the dump’s {count(len(parents), 'taxon', 'taxa')}, only the labels and those "
            "above them are kept."
        )
        parents = _above({aliases.get(label, label) for label in source.labels}, parents)
    names = {
        taxon: name
        for taxon, name, rest in _beside(source, "names.dmp", notes)
        if taxon in parents and "scientific name" in rest
    }
    links = [(parent, child) for child, parent in parents.items()]
    return Edges(links, names, notes, aliases)


def _rows(text: str) -> Iterator[tuple[str, str, str]]:
    return ((found[1], found[2], found[3]) for found in _FIELDS.finditer(text))


def _beside(source: HierarchySource, name: str, notes: list[str]) -> Iterator[tuple[str, str, str]]:
    if source.path is None or not (path := source.path.with_name(name)).is_file():
        return iter(())
    notes.append(f"{name} lies beside the hierarchy, and was read too.")
    with within(name):
        return _rows(File.of(path).text(source.options.encoding, notes))


def _above(taxa: set[str], parents: dict[str, str]) -> dict[str, str]:
    kept: dict[str, str] = {}
    for taxon in sorted(taxa):
        while taxon in parents and taxon not in kept:
            kept[taxon] = parents[taxon]
            taxon = parents[taxon]
    return kept
