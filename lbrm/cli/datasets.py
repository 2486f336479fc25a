"""What `lbrm inspect` says of a table or a folder that it has read."""

from collections.abc import Iterator

import click

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, count, printable, quote_all
from lbrm.cli.output import remarks, show_json, show_pairs, tell
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.pitfalls import pitfalls
from lbrm.dataset.spec import TableSpec
from lbrm.io.hierarchies import describe_layout

#: How many children of a class are shown, on each of the first levels.
_SHOWN = (8, 3)


def describe_dataset(dataset: Dataset, seed: int, as_json: bool) -> None:
    tree, schema = dataset.hierarchy, dataset.features.schema
    try:
        warnings = pitfalls(dataset, dataset.split(seed)).warnings
    except InputError as too_few:
        warnings = (*dataset.doubts, "It cannot be evaluated: " + too_few.message)
    spec = dataset.spec or TableSpec()
    kinds = {
        "numeric": [name for name in schema.numbers if name not in spec.embeddings],
        "categorical": schema.categories,
        "text": schema.texts,
        "encoded": [column.name for column in spec.embedded],
    }
    sizes = {
        "rows": len(dataset),
        "nodes": len(tree),
        "leaves": len(tree.leaves),
        "depth": tree.depth,
    }
    leaf_names = sorted(tree.names[leaf] for leaf in tree.leaves)
    written, rows = spec.labels, dataset.rows_below
    if as_json:
        top = [{"name": tree.names[node], "rows": int(rows[node])} for node in tree.children[ROOT]]
        show_json(
            sizes
            | {"is_tree": tree.is_tree, "leaf_names": leaf_names, "top_classes": top}
            | {"layout": written.hierarchy_layout or written.layout or None}
            | {kind: len(names) for kind, names in kinds.items()}
            | remarks(dataset.notes, warnings)
        )
    else:
        shape = {
            "shape": "a tree" if tree.is_tree else "a DAG",
            "layout": describe_layout(written) or "the file’s own",
            "first paths": quote_all(tree.paths[tree.leaves], 3),
            "leaf names": quote_all(leaf_names),
        }
        columns = {
            f"{kind} columns": f"{len(names)}  {quote_all(names, 4)}"
            for kind, names in kinds.items()
        }
        show_pairs({name: f"{size:,}" for name, size in sizes.items()} | shape | columns)
        click.echo("\nThe top of the hierarchy, with the rows at or below each class:")
        width = len(f"{len(dataset):,}")
        for number, line in _top_of_tree(tree, rows, ROOT, 0):
            click.echo(f"{number:>{width},}  {printable(line)}")
    tell(dataset.notes, warnings)


def _top_of_tree(tree: Hierarchy, rows: Ints, node: int, level: int) -> Iterator[tuple[int, str]]:
    """A number of rows and a line for the class, and for its children that have most rows."""
    below = sorted(tree.children[node], key=lambda child: -rows[child])
    line = "  " * level + tree.names[node]
    if level == len(_SHOWN):
        leaves = count(tree.leaf_counts[node], "leaf", "leaves")
        yield rows[node], f"{line} ({leaves})" if below else line
        return
    yield rows[node], line
    shown = _SHOWN[level] if len(below) > _SHOWN[level] + 1 else len(below)
    for child in below[:shown]:
        yield from _top_of_tree(tree, rows, child, level + 1)
    if others := below[shown:]:
        yield rows[others].sum(), "  " * (level + 1) + f"… and {len(others):,} more"
