"""Marks on the types of fields, which say how a study file holds their values."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Stored:
    """In ``Annotated[T, Stored(kind)]``, it has pydantic leave the value to the file's archive.

    See `lbrm.studies.archive`. Nothing here imports pydantic until a study is saved or loaded.
    """

    kind: Literal["floats", "integers", "booleans", "matrix", "texts", "note", "rule"]

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.with_info_plain_validator_function(
            lambda saved, info: info.context.read(self.kind, saved),
            serialization=core_schema.plain_serializer_function_ser_schema(
                lambda value, info: info.context.write(value), info_arg=True
            ),
        )


@dataclass(frozen=True)
class StoredAs:
    """In ``Annotated[T, StoredAs(A | B)]``, it names those kinds of ``T`` that a file can hold."""

    types: Any

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return handler.generate_schema(self.types)
