"""A list of classes, perhaps with ids, of which none lies under another."""

from lbrm.core.hierarchy import Hierarchy
from lbrm.reading.hierarchies.evidence import Document, Found


def read(document: Document) -> Found:
    sheet, options = document.sheet(), document.options
    id_at = sheet.id_column([], options.code_column) if sheet.width > 1 else None
    document.require(sheet.width == 1 + (id_at is not None))
    name_at = sheet.name_column([] if id_at is None else [id_at], options.name_column)
    names = sheet.columns[int(id_at == 0) if name_at is None else name_at]
    entries = (([name], key) for name, key in zip(names, sheet.cells(id_at), strict=True) if name)
    flat = "The hierarchy file was read as a flat list: no class in it lies under another."
    return Found(Hierarchy.from_named_paths(entries), [*sheet.notes, flat])
