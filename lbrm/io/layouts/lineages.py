"""Biological lineages, as QIIME, mothur, SINTAX and their kin write them.

``k__Bacteria; p__Firmicutes; s__``, ``Bacteria(100);Firmicutes(97);`` and
``d:Bacteria,p:Firmicutes`` are all one path. The ranks may also be columns.
"""

import re

from lbrm.io.cells import cell_text, fold
from lbrm.io.layouts.label_cells import UNKNOWN, LabelCells, LabelPaths, without_rank
from lbrm.io.layouts.paths import split_path

_RANK_LETTER = re.compile(r"^[dkpcofgst]:(?!:)")
_CONFIDENCE = re.compile(r"\s*\((\d{1,3}(?:\.\d+)?)%?\)$")
_BEFORE_RANKS = re.compile(r"^(.*;)?tax=")
_PLACEHOLDER = re.compile(
    r"(.+[_ ])?unclassified|(unclassified|unidentified|unknown|unassigned|uncultured)([_ ].+)?"
    r"|.+_sp\.?|na|none|metagenome|ambiguous_taxa|_+",
    re.I,
)
_RANK_COLUMNS = {"domain", "kingdom", "phylum", "class", "order", "family", "genus", "species"}
#: Numbers beside this share of the names are confidences, if they seldom rise down a lineage.
_NAMES_WITH_CONFIDENCE, _LINEAGES_GROWING_SURER = 0.8, 0.1
_GUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12};", re.I)


def read(labels: LabelCells) -> LabelPaths:
    paths, separator = _split(labels)
    names = {name for path in paths for name in path if name and not is_placeholder(name)}
    has_ranks = 2 * sum(name != _without_rank(name) for name in names) > len(names)
    has_confidences = sum(
        bool(_CONFIDENCE.search(name)) for name in names
    ) > _NAMES_WITH_CONFIDENCE * len(names)
    labels.require(
        has_ranks
        or (
            has_confidences
            and sum(map(_grows_surer, paths)) <= _LINEAGES_GROWING_SURER * len(paths)
        )
        or len(_RANK_COLUMNS & set(map(fold, labels.columns))) > 1
        or any(_has_placeholder(path, separator) for path in paths)
    )
    return LabelPaths([_bare(path, has_confidences) for path in paths], separator, is_placeholder)


def _split(labels: LabelCells) -> tuple[list[list[str]], str | None]:
    if len(labels.columns) > 1:
        return [list(map(cell_text, cells)) for cells in labels.cells], None
    texts = [_BEFORE_RANKS.sub("", text) for text in labels.texts()]
    separator = labels.separator or _separator(texts)
    marks = ";" if separator == "," else ""  # SINTAX ends its commas with a semicolon
    paths = [split_path(text.rstrip(marks), separator) for text in texts]
    labels.require(any(len(path) > 1 for path in paths))
    return paths, separator


def _has_placeholder(path: list[str], separator: str | None) -> bool:
    """As only a lineage would have it."""
    ends_in_one = separator == ";" and len(path) > 2 and is_placeholder(path[-1])
    return ends_in_one or any(f"{name}_unclassified" in path for name in path)


def _bare(path: list[str], has_confidences: bool) -> list[str]:
    if has_confidences:
        path = [_CONFIDENCE.sub("", name) for name in path]
    return [_without_rank(name).strip('"') for name in path]


def _grows_surer(path: list[str]) -> bool:
    """No classifier is surer of a class than of its parent: such numbers are part of the names."""
    numbers = [float(found[1]) for found in map(_CONFIDENCE.search, path) if found]
    return numbers != sorted(numbers, reverse=True)


def _without_rank(name: str) -> str:
    return without_rank(_RANK_LETTER.sub("", name))


def _separator(texts: list[str]) -> str:
    if sum(bool(re.search(r",\s*[a-z](:|__)", text)) for text in texts) * 2 > len(texts):
        return ","
    return max((";", "|", " > "), key=lambda mark: sum(mark in text for text in texts))


def is_placeholder(name: str) -> bool:
    return name in UNKNOWN or bool(_PLACEHOLDER.fullmatch(name))


def read_catalogued(labels: LabelCells) -> LabelPaths:
    """An identifier, the ranks and a common name, as camera-trap classifiers write a species."""
    texts = labels.texts()
    labels.require(any(texts) and all(_GUID.match(text) for text in texts if text))
    fields = [[name.strip() for name in text.split(";")] for text in texts]
    return LabelPaths([_ranks_or_name(each[1:-1], each[-1]) for each in fields], ";")


def _ranks_or_name(ranks: list[str], common_name: str) -> list[str]:
    """What has no ranks of its own, such as an empty frame, is known by its common name."""
    return [common_name] if not any(ranks) or set(ranks) == {common_name} else ranks
