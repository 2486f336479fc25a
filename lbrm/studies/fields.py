"""The kinds of value that a study file holds. Each is written as JSON and checked when read."""

import base64
import math
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm._utils.errors import Message, Option, parts_of


class FieldError(ValueError):
    def __init__(self, place: str, expected: str) -> None:
        super().__init__(f"{place} must be {expected}")


class Archive:
    """A zip file's arrays. One that is used in several places is stored and read once."""

    def __init__(self, members: zipfile.ZipFile) -> None:
        self._members = members
        self._written: dict[int, tuple[str, Any]] = {}  # holds each array, so its id stays its own
        self._read: dict[str, Any] = {}

    def write(self, array: Any) -> str:
        if id(array) not in self._written:
            name = f"arrays/{len(self._written)}.npy"
            self._written[id(array)] = name, array
            with self._members.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
        return self._written[id(array)][0]

    def read(self, name: str) -> Any:
        if name not in self._read:
            with self._members.open(name) as member:
                self._read[name] = np.lib.format.read_array(member, allow_pickle=False)
        return self._read[name]


class Kind(ABC):
    @abstractmethod
    def write(self, value: Any, archive: Archive) -> Any: ...

    @abstractmethod
    def read(self, saved: Any, archive: Archive, place: str) -> Any: ...


class Tagged(Kind):
    """Saved as an object whose ``type`` is its tag."""

    tag: str | None

    @abstractmethod
    def holds(self, value: Any) -> bool: ...

    def check_tag(self, saved: Any, place: str) -> None:
        if not isinstance(saved, dict) or saved.get("type") != self.tag:
            raise FieldError(
                place, f"an object of the type {self.tag}" if self.tag else "an object"
            )


@dataclass(frozen=True)
class Scalar(Kind):
    words: str
    types: tuple[type, ...]
    among: tuple[Any, ...] = ()

    def write(self, value: Any, archive: Archive) -> Any:
        return value.item() if isinstance(value, np.generic) else value

    def read(self, saved: Any, archive: Archive, place: str) -> Any:
        if (
            type(saved) not in self.types
            or (self.among and saved not in self.among)
            or (isinstance(saved, float) and not math.isfinite(saved))
        ):
            raise FieldError(place, self.words)
        return saved


TEXT = Scalar("a text", (str,))
INTEGER = Scalar("a whole number", (int,))
NUMBER = Scalar("a number", (int, float))
FLAG = Scalar("true or false", (bool,))


def choice(*texts: str) -> Scalar:
    return Scalar("one of " + ", ".join(texts), (str,), texts)


@dataclass(frozen=True)
class Nullable(Kind):
    kind: Kind

    def write(self, value: Any, archive: Archive) -> Any:
        return None if value is None else self.kind.write(value, archive)

    def read(self, saved: Any, archive: Archive, place: str) -> Any:
        return None if saved is None else self.kind.read(saved, archive, place)


@dataclass(frozen=True)
class ListOf(Kind):
    """Read as a tuple."""

    kind: Kind

    def write(self, value: Any, archive: Archive) -> Any:
        return [self.kind.write(item, archive) for item in value]

    def read(self, saved: Any, archive: Archive, place: str) -> Any:
        if not isinstance(saved, list):
            raise FieldError(place, "a list")
        return tuple(self.kind.read(item, archive, f"each of {place}") for item in saved)


@dataclass(frozen=True)
class MapOf(Kind):
    kind: Kind
    keys: Kind = TEXT

    def write(self, value: Any, archive: Archive) -> Any:
        return {key: self.kind.write(item, archive) for key, item in value.items()}

    def read(self, saved: Any, archive: Archive, place: str) -> Any:
        if not isinstance(saved, dict):
            raise FieldError(place, "an object")
        return {
            self.keys.read(key, archive, f"each key of {place}"): self.kind.read(
                item, archive, f"{place}.{key}"
            )
            for key, item in saved.items()
        }


@dataclass(frozen=True)
class Array(Tagged):
    """``kinds`` are NumPy's letters: f for floats, iu for integers, and b for booleans."""

    kinds: str
    dimensions: tuple[int, ...] = (1,)
    tag = "array"

    def holds(self, value: Any) -> bool:
        return isinstance(value, np.ndarray)

    def write(self, value: Any, archive: Archive) -> Any:
        return {"type": self.tag, "file": archive.write(value)}

    def read(self, saved: Any, archive: Archive, place: str) -> Any:
        self.check_tag(saved, place)
        array = archive.read(TEXT.read(saved.get("file"), archive, f"{place}.file"))
        if array.dtype.kind not in self.kinds or array.ndim not in self.dimensions:
            what = {"f": "floats", "iu": "integers", "b": "booleans"}[self.kinds]
            raise FieldError(place, f"an array of {what} with {self.dimensions[-1]} axes")
        return array


INTEGERS, FLOATS, FLOAT_MATRIX = Array("iu"), Array("f"), Array("f", (2,))


class Sparse(Tagged):
    tag = "csr"
    _ARRAYS = (("data", FLOATS), ("indices", INTEGERS), ("indptr", INTEGERS))

    def holds(self, value: Any) -> bool:
        return bool(sparse.issparse(value))

    def write(self, value: Any, archive: Archive) -> Any:
        matrix = sparse.csr_array(value)
        arrays = {key: kind.write(getattr(matrix, key), archive) for key, kind in self._ARRAYS}
        return {"type": self.tag, "shape": list(map(int, matrix.shape)), **arrays}

    def read(self, saved: Any, archive: Archive, place: str) -> Any:
        self.check_tag(saved, place)
        arrays = (
            kind.read(saved.get(key), archive, f"{place}.{key}") for key, kind in self._ARRAYS
        )
        shape = ListOf(INTEGER).read(saved.get("shape"), archive, f"{place}.shape")
        matrix = sparse.csr_array(tuple(arrays), shape)
        matrix.check_format(full_check=True)
        return matrix


class TextColumns(Tagged):
    tag = "texts"

    def holds(self, value: Any) -> bool:
        return isinstance(value, pd.DataFrame)

    def write(self, value: Any, archive: Archive) -> Any:
        columns = [[name, value[name].tolist()] for name in value.columns]
        return {"type": self.tag, "rows": len(value), "columns": columns}

    def read(self, saved: Any, archive: Archive, place: str) -> Any:
        self.check_tag(saved, place)
        rows = INTEGER.read(saved.get("rows"), archive, f"{place}.rows")
        columns = dict(saved["columns"])
        for name, cells in columns.items():
            if not isinstance(cells, list) or set(map(type, [name, *cells])) != {str}:
                raise FieldError(f"{place}.columns", "pairs of a name and its texts")
        return pd.DataFrame(columns, index=range(rows), dtype="str")


class Bytes(Kind):
    """As Base64."""

    def write(self, value: Any, archive: Archive) -> Any:
        return base64.b64encode(value).decode()

    def read(self, saved: Any, archive: Archive, place: str) -> Any:
        return base64.b64decode(TEXT.read(saved, archive, place), validate=True)


class Note(Kind):
    """A text; or, if it names options, a list of texts and [name, value] pairs."""

    def write(self, value: Any, archive: Archive) -> Any:
        if not isinstance(value, Message):
            return value
        return [[p.name, p.value] if isinstance(p, Option) else p for p in parts_of(value)]

    def read(self, saved: Any, archive: Archive, place: str) -> Any:
        if not isinstance(saved, list):
            return TEXT.read(saved, archive, place)
        return Message(
            *(
                Option(TEXT.read(part[0], archive, place), part[1])
                if isinstance(part, list)
                else TEXT.read(part, archive, place)
                for part in saved
            )
        )


@dataclass(frozen=True, eq=False)
class Record(Tagged):
    """An object of a class. ``attributes`` names those that differ from their field in the file."""

    tag: str | None
    cls: type
    fields: Mapping[str, Kind]
    attributes: Mapping[str, str] = field(default_factory=dict)
    #: Fields that have one entry for each of the same things.
    same_length: tuple[str, ...] = ()

    def holds(self, value: Any) -> bool:
        return type(value) is self.cls

    def write(self, value: Any, archive: Archive) -> Any:
        saved = {"type": self.tag} if self.tag else {}
        for name, kind in self.fields.items():
            saved[name] = kind.write(getattr(value, self.attributes.get(name, name)), archive)
        return saved

    def read(self, saved: Any, archive: Archive, place: str) -> Any:
        self.check_tag(saved, place)
        if saved.keys() - {"type"} != self.fields.keys():
            raise FieldError(place, f"an object with the fields {', '.join(self.fields)}")
        values = {
            name: kind.read(saved[name], archive, f"{place}.{name}")
            for name, kind in self.fields.items()
        }
        if len({len(values[name]) for name in self.same_length}) > 1:
            raise FieldError(place, f"of one length in {', '.join(self.same_length)}")
        return self.cls(**{self.attributes.get(name, name): values[name] for name in values})


class OneOf(Kind):
    def __init__(self, *kinds: Tagged) -> None:
        self.kinds = kinds

    def write(self, value: Any, archive: Archive) -> Any:
        (kind,) = (kind for kind in self.kinds if kind.holds(value))
        return kind.write(value, archive)

    def read(self, saved: Any, archive: Archive, place: str) -> Any:
        for kind in self.kinds:
            if isinstance(saved, dict) and saved.get("type") == kind.tag:
                return kind.read(saved, archive, place)
        raise FieldError(place, "of the type " + " or ".join(str(kind.tag) for kind in self.kinds))
