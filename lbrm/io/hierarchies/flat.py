"""A list of classes, perhaps with ids, of which none lies under another."""

from lbrm.io.hierarchies.building import Step, from_paths
from lbrm.io.hierarchies.document import Document, Found


def read(document: Document) -> Found:
    table, options = document.table(), document.options
    id_at = table.id_column([], options.code_column) if table.width > 1 else None
    name_at = table.name_column([] if id_at is None else [id_at], options.name_column)
    if name_at is None:
        name_at = int(id_at == 0)
    spare = set(range(table.width)) - {id_at, name_at}
    for at in spare:
        document.require(
            table.is_aside(at) or table.holds_numbers(at) or len(table.values(at)) == 1
        )
    paths = [[Step(name)] if name else [] for name in table.columns[name_at]]
    found = from_paths(document, paths, table.cells(id_at))
    found.notes.append(
        "The hierarchy file was read as a flat list: no class in it lies under another."
    )
    return found.using(id_at, name_at)
