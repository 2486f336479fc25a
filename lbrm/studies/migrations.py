"""Bringing the manifest of an older study file up to the present version."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

Manifest: TypeAlias = dict[str, Any]


def _from_version_1(manifest: Manifest) -> None:
    schema, dataset = manifest.pop("schema"), manifest["dataset"]
    # Version 1 recorded no marks or units, and of the words for a blank kept only NA.
    dataset["spec"] = {
        "type": "table-spec",
        "numbers": [
            {"type": "number-column", "name": name, "decimal": None, "unit": None}
            for name in schema["numbers"]
        ],
        "categories": [
            {"type": "category-column", "name": name, "not_blank": ["na"]}
            for name in schema["categories"]
        ],
        "texts": schema["texts"],
        "id": dataset["id_column"],
        "labels": {
            "type": "label-spec",
            "columns": [],
            "layout": "",
            "hierarchy_layout": "",
            "separator": None,
            "keep_na": False,
            "cut_gaps": False,
            "aliases": {},
        },
    }
    manifest["pitfalls"] = manifest["policy"]["prices"] = None
    manifest["tour"], manifest["origin"] = [], None
    for record in _records(manifest):
        record |= _ADDED_IN_VERSION_2.get(record.get("type", ""), {})


_ADDED_IN_VERSION_2: dict[str, Manifest] = {
    "dataset": {"weights": None, "thumbnails": [], "groups": None, "shares": [16, 4, 5]},
    "table-spec": {"ranked": None, "group": None, "embedded": []},
    "node-model": {"evidence": None},
    "blend-model": {"evidence": None},
    "hierarchy": {"others": []},
    "imported": {"normalise": False, "top_k": False},
    "imported-model": {"top_k": False},
    "promise": {"depth": None, "each_branch": False},
    "vocabulary": {"length": 1.0},
    "numbers": {"usual": None, "fences": None},
}


def _from_version_2(manifest: Manifest) -> None:
    manifest["policy"] |= {"basis": None, "best_of_rules": False}
    manifest["rounds"] = []
    for record in _records(manifest):
        record |= _ADDED_IN_VERSION_3.get(record.get("type", ""), {})


_ADDED_IN_VERSION_3: dict[str, Manifest] = {
    "dataset": {"doubts": [], "name_vectors": None},
    "vocabulary": {"every_script": False},
    "blend-model": {"by_name": None},
    "imported": {"calibrate": False},
    "imported-model": {"temperature": 1.0, "calibration_rows": 0},
    "pretrained": {"settings": "", "pooling": ["mean"], "prompt": "", "pools_prompt": True},
    "ranked-columns": {"percent": False},
}


def _from_version_3(manifest: Manifest) -> None:
    for record in _records(manifest):
        record |= _ADDED_IN_VERSION_4.get(record.get("type", ""), {})


_ADDED_IN_VERSION_4: dict[str, Manifest] = {
    "dataset": {"copies": None, "original_labels": None},
    "round": {"risk": 1.0},
    "category-column": {"width": 0},
    "evidence": {"novelty": None},
    "node-model": {"has_rare_terms": True},
    "blend-model": {"has_rare_terms": True},
    "pretrained": {"most_tokens": None, "lower_case": False},
}


def _records(value: Any) -> Iterator[Manifest]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for item in value:
        if isinstance(item, dict | list):
            yield from _records(item)


#: For each older version, what turns it into the next.
_MIGRATIONS: dict[int, Callable[[Manifest], None]] = {
    1: _from_version_1,
    2: _from_version_2,
    3: _from_version_3,
}


def migrate(manifest: Manifest) -> Manifest:
    while migration := _MIGRATIONS.get(manifest["version"]):
        migration(manifest)
        manifest["version"] += 1
    return manifest
