"""A list of names in a cell, bare or inside an annotation tool's record."""

from typing import Any

from lbrm._utils.errors import quote
from lbrm.core.hierarchy import SEPARATOR
from lbrm.io.cells import cell_text, is_list, structured, tidy
from lbrm.io.choosing import MismatchError
from lbrm.io.layouts.label_cells import LabelCells, LabelPaths

_LABEL_KEYS = ("taxonomy", "path", "choices", "labels", "label", "value", "result", "name")


def read(labels: LabelCells) -> LabelPaths:
    labels.require(len(labels.columns) == 1 and any(structured(c[0]) for c in labels.cells))
    paths = []
    for at, (cell, *_) in enumerate(labels.cells):
        content = structured(cell)
        found = _deepest(_paths(cell if content is None else content))
        if len(found) > 1:
            raise labels.several(at, cell)
        paths.append(found[0] if found else [])
    if not labels.named and (at_fault := _tag_list(paths)) is not None:
        raise labels.several(at_fault, labels.cells[at_fault][0])
    return LabelPaths(paths)


def _paths(content: Any) -> list[list[str]]:
    """Every path in a cell."""
    if isinstance(content, dict):
        return _paths_of_record(content)
    items = list(content) if is_list(content) else [content]
    if any(is_list(item) or isinstance(item, dict) for item in items):
        return [path for item in items for path in _paths(item)]
    names = [tidy(cell_text(item)) for item in items]
    if not any(SEPARATOR in name for name in names):
        return [names] if any(names) else []
    return [name.split(SEPARATOR) for name in names]


def _paths_of_record(content: dict[str, Any]) -> list[list[str]]:
    keys = [key for key in _LABEL_KEYS if key in content][:1] or list(content)
    if len(keys) > 1:
        raise MismatchError(f"no field of {quote(content)} is known to hold the label")
    if keys == ["choices"] and is_list(content["choices"]):  # each is a label of its own
        return [path for choice in content["choices"] for path in _paths(choice)]
    return _paths(content[keys[0]]) if keys else []


def _deepest(paths: list[list[str]]) -> list[list[str]]:
    """A label may be given twice, or with its own ancestors."""
    above = {tuple(path[:end]) for path in paths for end in range(len(path))}
    return [list(path) for path in dict.fromkeys(map(tuple, paths)) if path not in above]


def _tag_list(paths: list[list[str]]) -> int | None:
    """A label that shows the lists to be sets of tags: in paths, a name keeps its place."""
    links = {
        (a, b) for path in paths for at, a in enumerate(path) for b in path[at + 1 :] if a != b
    }
    tops, lower = {path[0] for path in paths if path}, {name for _, name in links}
    both_ways = {name for above, name in links if (name, above) in links}
    strays = both_ways or (tops & lower if 3 * len(tops & lower) > len(lower) else set())
    return next((at for at, path in enumerate(paths) if strays & set(path[1:])), None)
