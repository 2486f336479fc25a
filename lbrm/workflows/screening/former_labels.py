"""Rows that were labelled before an edit must still find their classes after it."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping

import pandas as pd

from lbrm.core.hierarchy import ADDED_ROOT, ROOT, SEPARATOR, Hierarchy
from lbrm.io.cells import fold
from lbrm.io.labels.lookup import NodeLookup
from lbrm.workflows.screening.edits import Draft


def former_labels(original: Hierarchy, aliases: Mapping[str, str], draft: Draft) -> dict[str, int]:
    """The labels that the edited hierarchy would not know, or would misread, with their nodes."""
    tree, former = draft.hierarchy, {}
    before, after = NodeLookup(original, aliases), NodeLookup(tree)
    spellings = [(label, before.candidates(label)) for label in aliases]
    for node in _changed(original, draft):
        spellings += [(label, [node]) for label in _paths(original, node)]
        bare = filter(None, (original.names[node], original.ids[node]))
        spellings += [(label, before.candidates(label)) for label in bare]
    for label, nodes in spellings:
        if len(nodes) == 1:
            meant = int(tree.answer_nodes[draft.numbers[original.label_nodes[nodes[0]]]])
            if after.candidates(label) != [meant]:
                former[label] = meant
    return former


def _changed(original: Hierarchy, draft: Draft) -> Iterator[int]:
    """The nodes that have another path or id than they had, or another leaf of their own rows."""
    tree, now = draft.hierarchy, draft.numbers[original.label_nodes]
    is_same = (original.paths == tree.answer_paths[now]) & (original.ids == tree.answer_ids[now])
    return (node for node in range(len(original)) if not is_same[node])


def _paths(tree: Hierarchy, node: int) -> Iterator[str]:
    """By names and by ids; from the root too, if that is a class of the user's."""
    lineage = tree.lineage(node)
    for steps in [lineage[1:]] if tree.names[ROOT] == ADDED_ROOT else [lineage[1:], lineage]:
        for words in (tree.names, tree.ids):
            if len(steps) > 1 and all(words[step] for step in steps):
                yield SEPARATOR.join(words[step] for step in steps)


def hierarchy_table(tree: Hierarchy, former: Mapping[str, int]) -> pd.DataFrame:
    """A line for each link, as ``--hierarchy`` reads it."""
    keys, labels = _keys(tree), dict[int, list[str]]()
    for label, node in former.items():
        labels.setdefault(node, []).append(label)
    lists = {node: json.dumps(each, ensure_ascii=False) for node, each in labels.items()}
    lines = [
        (
            keys[node],
            parent,
            tree.names[node],
            lists.get(node, ""),
            "\n".join(tree.descriptions[node]),
        )
        for node, above in enumerate(tree.parents)
        if node not in tree.others  # which reading adds again
        for parent in [keys[each] for each in above] or [""]
    ]
    table = pd.DataFrame(lines, columns=["id", "parent", "name", "formerly", "description"])
    return table if any(tree.descriptions) else table.drop(columns="description")


def _keys(tree: Hierarchy) -> list[str]:
    """Each class's id. For one that has none, its name; or its path, if the name is taken."""
    taken = Counter(fold(key or name) for key, name in zip(tree.ids, tree.names, strict=True))
    return [
        key or (name if taken[fold(name)] == 1 else path)
        for key, name, path in zip(tree.ids, tree.names, tree.paths, strict=True)
    ]
