"""The values of a study file that JSON has no form for: arrays, tables, notes and the rule."""

import zipfile
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm._utils.errors import InputError, Option, option, quote
from lbrm._utils.notes import Note, as_note
from lbrm.core.rules import RULES, Rule
from lbrm.core.rules.priced import Priced

_DTYPE_KINDS = {"floats": "f", "integers": "iu", "booleans": "b", "matrix": "f"}


class Archive:
    """Arrays are members of a zip. One that is used in several places is stored and read once."""

    def __init__(self, members: zipfile.ZipFile) -> None:
        self._members = members
        self._written: dict[int, tuple[str, Any]] = {}  # holds each array, so its id stays its own
        self._read: dict[str, Any] = {}

    def write(self, value: Any) -> Any:
        """What stands for the value in the manifest."""
        match value:
            case str():
                note = as_note(value)
                parts = [[p.name, p.value] if isinstance(p, Option) else p for p in note.parts]
                return {"parts": parts, "kind": note.kind, "level": note.level}
            case np.generic():
                return value.item()
            case np.ndarray():
                return {"file": self._write_array(value)}
            case sparse.sparray() | sparse.spmatrix():
                matrix = sparse.csr_array(value)
                keys = ("data", "indices", "indptr")
                arrays = {key: self.write(getattr(matrix, key)) for key in keys}
                return {"shape": list(map(int, matrix.shape)), **arrays}
            case pd.DataFrame():
                columns = [[name, value[name].tolist()] for name in value.columns]
                return {"rows": len(value), "columns": columns}
            case Rule():
                return {"id": value.id, "learned": list(map(float, value.learned))}
        raise TypeError(f"a study file cannot hold a {type(value).__name__}")

    def read(self, kind: str, saved: Any) -> Any:
        """The value that `write` was given, which must be of this kind."""
        match kind, saved:
            case "note", {"parts": [*parts], "kind": str(), "level": "note" | "warning"}:
                return Note(*map(_note_part, parts), kind=saved["kind"], level=saved["level"])
            case "floats" | "integers" | "booleans" | "matrix", {"file": str(name)}:
                array = self._read_array(name)
                if array.dtype.kind in _DTYPE_KINDS[kind] and array.ndim in (1, 2):
                    return array
            case "matrix", {"shape": [int(rows), int(columns)]}:
                kinds = {"data": "floats", "indices": "integers", "indptr": "integers"}
                arrays = tuple(self.read(kinds[key], saved.get(key)) for key in kinds)
                matrix = sparse.csr_array(arrays, (rows, columns))
                matrix.check_format(full_check=True)
                return matrix
            case "texts", {"rows": int(rows), "columns": [*pairs]} if all(map(_is_column, pairs)):
                return pd.DataFrame(dict(pairs), index=range(rows), dtype="str")
            case "rule", {"id": str(rule_id), "learned": [*learned]} if np.isfinite(learned).all():
                return replace(_rule(rule_id), learned=tuple(learned))
        raise ValueError(f"it should hold the stored form “{kind}”")

    def _write_array(self, array: Any) -> str:
        if id(array) not in self._written:
            name = f"arrays/{len(self._written)}.npy"
            self._written[id(array)] = name, array
            with self._members.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
        return self._written[id(array)][0]

    def _read_array(self, name: str) -> Any:
        if name not in self._read:
            with self._members.open(name) as member:
                self._read[name] = np.lib.format.read_array(member, allow_pickle=False)
        return self._read[name]


def _note_part(saved: Any) -> str | Option:
    match saved:
        case str():
            return saved
        case [str(name), str() | bool() | None as value]:
            return Option(name, value)
    raise ValueError("a note is made of texts and options")


def _is_column(saved: Any) -> bool:
    match saved:
        case [str(), list(cells)]:
            return set(map(type, cells)) <= {str}
    return False


def _rule(rule_id: str) -> Rule:
    """The rule for prices is still without them: they are the policy's."""
    rules = RULES | {Priced.id: Priced()}
    if rule_id not in rules:
        raise InputError(
            f"its policy uses the rule {quote(rule_id)}, which is not built in. Load that "
            "rule’s file first (" + option("plugin") + ")."
        )
    return rules[rule_id]
