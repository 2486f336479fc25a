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
    """Version 4 holds a study's dataclasses under their own names, and names no types."""
    for record in list(_records(manifest)):
        kind = record.get("type", "")
        record |= _ADDED_IN_VERSION_4.get(kind, {})
        for old, new in _RENAMED_IN_VERSION_4.get(kind, {}).items():
            record[new] = record.pop(old)
        for key, level in _NOTES.get(kind, {}).items():
            record[key] = [_typed_note(each, level) for each in record[key]]
        if kind == "imported-model":  # the dataset says the same
            del record["leaves"], record["logits"], record["top_k"]
        record.pop("type", None)
    policy, settings = manifest["policy"], manifest.pop("settings")
    policy["rule"] = {"id": policy["rule"], "learned": policy.pop("learned")}
    kept = ("dataset", "model", "outputs", "policy", "tour", "origin", "rounds")
    manifest["study"] = {key: manifest.pop(key) for key in kept} | {
        "split": {"parts": manifest.pop("split")},
        "recipe": settings["model"],
        "seed": settings["seed"],
        "saved_pitfalls": manifest.pop("pitfalls"),
    }


def _typed_note(saved: Any, level: str) -> Manifest:
    return {"parts": saved if isinstance(saved, list) else [saved], "kind": "", "level": level}


_NOTES = {"dataset": {"notes": "note", "doubts": "warning"}, "pitfalls": {"warnings": "warning"}}
_RENAMED_IN_VERSION_4 = {
    "numbers": {"gappy": "has_missing"},
    "node-model": {"encoder": "preprocessor"},
}
_ADDED_IN_VERSION_4: dict[str, Manifest] = {
    "dataset": {"copies": None, "original_labels": None},
    "round": {"risk": 1.0, "revisions": 0, "awaits_audit": False},
    "category-column": {"width": 0},
    "evidence": {"novelty": None, "index": None},
    "node-model": {"has_rare_terms": True},
    "blend-model": {"has_rare_terms": True},
    "pretrained": {"most_tokens": None, "lower_case": False},
}


def _records(value: Any) -> Iterator[Manifest]:
    if isinstance(value, dict):
        yield value
        # These are no records: their keys are a user's own, and may well be "type".
        value = [item for key, item in value.items() if key not in ("aliases", "view")]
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
