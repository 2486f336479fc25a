"""Dataclasses to JSON and plain arrays, and back. Only the types named here are ever built."""

import zipfile
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm.core.hierarchy import Hierarchy
from lbrm.core.policy import Promise
from lbrm.data.dataset import Card, Dataset, Imported
from lbrm.data.features import Features, Schema
from lbrm.models import blend, classifiers, encoder, model, per_node

#: These names, and the types' fields, are the study format: see docs/study-format.md.
TYPES: dict[str, type] = {
    "hierarchy": Hierarchy,
    "dataset": Dataset,
    "card": Card,
    "imported": Imported,
    "schema": Schema,
    "features": Features,
    "promise": Promise,
    "imported-model": model.ImportedModel,
    "lost-model": model.LostModel,
    "node-model": per_node.NodeModel,
    "routers": per_node.Routers,
    "router": per_node.Router,
    "blend-model": blend.BlendModel,
    "member": blend.Member,
    "encoder": encoder.Encoder,
    "numbers": encoder.Numbers,
    "categories": encoder.Categories,
    "vocabulary": encoder.Vocabulary,
    "constant": classifiers.Constant,
    "linear": classifiers.Linear,
    "forest": classifiers.Forest,
    "network": classifiers.Network,
    "waves": classifiers.Waves,
}
_NAMES = {kind: name for name, kind in TYPES.items()}


def encode(value: Any, archive: zipfile.ZipFile, written: dict[int, Any] | None = None) -> Any:
    """The value as JSON. Its arrays go into the archive, each once."""
    written = {} if written is None else written

    def inner(item: Any) -> Any:
        return encode(item, archive, written)

    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, tuple | list):
        return [inner(item) for item in value]
    if isinstance(value, dict):
        return {key: inner(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        if id(value) not in written:
            written[id(value)] = (
                f"arrays/{len(written)}.npy",
                value,
            )  # held, so the id stays its own
            with archive.open(written[id(value)][0], "w", force_zip64=True) as member:
                np.lib.format.write_array(member, value, allow_pickle=False)
        return {"type": "array", "file": written[id(value)][0]}
    if sparse.issparse(value):
        csr = sparse.csr_array(value)
        return inner(
            {
                "type": "csr",
                "shape": csr.shape,
                "data": csr.data,
                "indices": csr.indices,
                "indptr": csr.indptr,
            }
        )
    if isinstance(value, pd.DataFrame):
        columns = [[name, value[name].tolist()] for name in value.columns]
        return {"type": "texts", "rows": len(value), "columns": columns}
    parts = {field.name: getattr(value, field.name) for field in fields(value)}
    return inner({"type": _NAMES[type(value)], **parts})


def decode(value: Any, archive: zipfile.ZipFile, read: dict[str, Any] | None = None) -> Any:
    read = {} if read is None else read
    if isinstance(value, list):
        return tuple(decode(item, archive, read) for item in value)
    if not isinstance(value, dict):
        return value
    kind = value.get("type")
    if kind == "texts":
        return pd.DataFrame(dict(value["columns"]), index=range(value["rows"]), dtype="str")
    parts = {key: decode(item, archive, read) for key, item in value.items() if key != "type"}
    if kind == "array":
        if parts["file"] not in read:
            with archive.open(parts["file"]) as member:
                read[parts["file"]] = np.lib.format.read_array(member, allow_pickle=False)
        return read[parts["file"]]
    if kind == "csr":
        matrix = sparse.csr_array(
            (parts["data"], parts["indices"], parts["indptr"]), parts["shape"]
        )
        matrix.check_format(full_check=True)
        return matrix
    return parts if kind is None else TYPES[kind](**parts)
