"""Random trees, written in each layout with spare columns and any header, are never misread."""

import csv
import io
import json
import random
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

import pandas as pd
import pytest

from lbrm._utils.errors import InputError
from lbrm._utils.notes import as_note
from lbrm.io.files import File
from lbrm.io.hierarchies import read_hierarchy
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.options import Options
from lbrm.io.tables.table import Table
from tests.effort import effort

SEEDS = range(effort(usual=25, full=400))
SYLLABLES = ["ka", "lo", "mi", "ne", "ri", "su", "ta", "vo", "be", "du"]
#: The usual words, and others that say nothing to the reader.
HEADERS = {
    "id": ["id", "Code", "taxon_id", "noc5d", "Schlüssel", "ISCO 08 Code"],
    "parent": ["parent", "parent_id", "Parent Code", "broader", "Ober", "up1"],
    "name": ["name", "Title", "label_en", "Bezeichnung", "Description", "libellé"],
    "depth": ["level", "Depth", "Ebene"],
    "path": ["path", "Full name", "Pfad"],
}
LEVELS = [
    ["Level 1", "Level 2", "Level 3"],
    ["order", "family", "genus"],
    ["Bereich", "Gruppe", "Ware"],
    ["grp1d", "grp2d", "grp3d"],
]
SPARE = ["Status", "Notes", "count", "x1", "v2024", "Bemerkung", "Lager", "weight", "ref", "Typ"]


@dataclass(eq=False)
class Node:
    name: str
    id: str
    code: str
    parent: "Node | None"
    children: list = field(default_factory=list)

    @property
    def lineage(self):
        return [*(self.parent.lineage if self.parent else []), self]

    @property
    def path(self):
        return " > ".join(node.name for node in self.lineage)


def word(r):
    return "".join(r.choices(SYLLABLES, k=7)).capitalize()


def random_tree(r):
    """Its nodes, depth first. Some branches end early."""
    nodes, ids = [], r.sample(range(1, r.choice([150, 90_000])), 140)
    depth, early = r.choice([2, 3]), r.choice([0, 0.2])

    def grow(parent, level):
        for number in range(1, r.randint(3, 4) + 1):
            code = (parent.code if parent else "") + str(number)
            nodes.append(node := Node(word(r), str(ids.pop()), code, parent))
            if parent:
                parent.children.append(node)
            if level < depth and (level == 1 or r.random() >= early):
                grow(node, level + 1)

    grow(None, 1)
    return nodes


def spare_column(r, rows, most_kinds):
    kinds = [word(r) for _ in range(r.randint(min(2, most_kinds), most_kinds))]
    return r.choice(
        [
            [r.choice(kinds) for _ in rows],
            [str(r.randint(0, 500)) for _ in rows],
            [f"{r.random():.3f}" for _ in rows],
            [f"{word(r)} of the {word(r).lower()} kind" for _ in rows],
            [word(r) if r.random() < 0.2 and most_kinds > 1 else "" for _ in rows],
            [r.choice(["yes", "no"]) for _ in rows],
            [kinds[0] for _ in rows],
        ]
    )


def as_csv(r, header, rows, in_any_order=True, most_kinds=5):
    """Spare columns stand anywhere, but only under a header."""
    columns = [list(column) for column in zip(header, *rows, strict=True)]
    if in_any_order and r.random() < 0.3:
        r.shuffle(columns)
    has_header = in_any_order or r.random() < 0.8
    for name in r.sample(SPARE, r.randint(0, 3) if has_header else 0):
        at = r.choice([len(columns), r.randint(0, len(columns))])
        columns.insert(at, [name, *spare_column(r, rows, most_kinds)])
    lines = list(zip(*columns, strict=True))[0 if has_header else 1 :]
    if r.random() < 0.2:
        lines = [["Classification of 2026"], *lines, ["Source: the office of classes"]]
    csv.writer(text := io.StringIO(), delimiter=r.choice(",;\t")).writerows(lines)
    return "tree.csv", text.getvalue()


def headed(r, *meanings):
    return [r.choice(HEADERS[meaning]) for meaning in meanings]


def edges(r, nodes):
    none = r.choice(["", "NA", "0"])
    rows = [(n.id, n.parent.id if n.parent else none, n.name) for n in nodes]
    return as_csv(r, headed(r, "id", "parent", "name"), r.choice([rows, sorted(rows)]))


def named_edges(r, nodes):
    rows = [(n.parent.name, n.name) for n in nodes if n.parent]
    return as_csv(r, r.choice([["parent", "child"], ["source", "target"]]), rows)


def codes(r, nodes):
    mark = r.choice(["", "."])
    return as_csv(r, headed(r, "id", "name"), [(mark.join(n.code), n.name) for n in nodes])


def codes_in_chapters(r, nodes):
    rows = [(n.code[::-1][-2:] + n.code[2:], n.name, n.lineage[0].name) for n in nodes if n.parent]
    return as_csv(r, [*headed(r, "id", "name"), r.choice(["Chapter", "Kapitel"])], rows)


def depths(r, nodes):
    return as_csv(r, headed(r, "depth", "name"), [(len(n.lineage), n.name) for n in nodes])


def in_columns(nodes, chosen, cell):
    depth = max(len(node.lineage) for node in nodes)
    return [[*map(cell, n.lineage), *[""] * (depth - len(n.lineage))] for n in chosen]


def levels(r, nodes):
    rows = in_columns(nodes, [node for node in nodes if not node.children], lambda n: n.name)
    if r.random() < 0.3:
        r.shuffle(rows)
    is_full = all(map(all, rows))
    header = r.choice(LEVELS)[: len(rows[0])]
    if is_full and r.random() < 0.3:  # the leaf before its ranks
        header, rows = header[-1:] + header[:-1], [row[-1:] + row[:-1] for row in rows]
    return as_csv(r, header, rows, in_any_order=False)


def ancestors_codes(r, nodes):
    rows = in_columns(nodes, nodes, lambda node: ".".join(node.code))
    header = [*r.choice(LEVELS)[: len(rows[0])], *headed(r, "name")]
    titled = [[*row, node.name] for row, node in zip(rows, nodes, strict=True)]
    return as_csv(r, header, titled, in_any_order=False)


def stairs(r, nodes):
    rows = in_columns(nodes, nodes, lambda node: node.name)
    rows = [[c if c == n.name else "" for c in row] for row, n in zip(rows, nodes, strict=True)]
    return as_csv(r, r.choice(LEVELS)[: len(rows[0])], rows, in_any_order=False)


def paths(r, nodes):
    return as_csv(r, headed(r, "id", "path"), [(node.id, node.path) for node in nodes])


def flat(r, nodes):
    """The tree is cut down to its leaves, with serial ids of which some are retired."""
    nodes[:] = [Node(word(r), "", "", None) for _ in range(r.randint(30, 200))]
    ids = sorted(r.sample(range(1, int(len(nodes) * r.uniform(1.05, 2))), len(nodes)))
    rows = [(key, node.name) for key, node in zip(ids, nodes, strict=True)]
    # Beside a flat list, a column of a few kinds or with blanks could well be a level.
    return as_csv(r, headed(r, "id", "name"), rows, most_kinds=1)


def children(r, nodes):
    families = [[node, *node.children] for node in nodes if node.children]
    return "tree.txt", "\n".join("\t".join(node.name for node in each) for each in families)


def outline(r, nodes):
    step = r.choice(["  ", "\t"])
    return "tree.txt", "\n".join(step * (len(n.lineage) - 1) + n.name for n in nodes)


def records(r, nodes):
    name, below = r.choice([("name", "children"), ("title", "items"), ("nom", "enfants")])

    def record(node):
        return {"id": node.id, name: node.name, "n": 3, below: list(map(record, node.children))}

    return "tree.json", json.dumps([record(node) for node in nodes if not node.parent])


def xml(r, nodes):
    forms = [
        '<class name="{}" id="{}">{}</class>',
        "<item><title>{}</title><code>{}</code><note>None</note><below>{}</below></item>",
    ]
    form = r.choice(forms)

    def element(node):
        return form.format(escape(node.name), node.id, "".join(map(element, node.children)))

    return "tree.xml", f"<all>{''.join(element(node) for node in nodes if not node.parent)}</all>"


def skos(r, nodes):
    lines = ["@prefix s: <http://www.w3.org/2004/02/skos/core#> ."]
    for node in nodes:
        lines.append(f'<urn:{node.id}> s:prefLabel "{node.name}"@en, "{word(r)}"@de .')
        lines += [f"<urn:{node.id}> s:narrower <urn:{child.id}> ." for child in node.children]
    return "tree.ttl", "\n".join(lines)


WRITERS = [edges, named_edges, codes, codes_in_chapters, depths, levels, ancestors_codes, stairs]
WRITERS += [paths, flat, children, outline, records, xml, skos]


def outcome(write, seed):
    r = random.Random(f"{write.__name__} {seed}")
    nodes = random_tree(r)
    name, text = write(r, nodes)
    labels = [node.name for node in nodes if not node.children and r.random() < 0.8]
    options = Options(hierarchy=File(name, text.encode()))
    try:
        _, found = read_hierarchy(options, labels, Table("rows", pd.DataFrame()))
    except InputError as error:
        return "refused", f"{error}\n{text}"
    if not all(map(NodeLookup(found.hierarchy).candidates, labels)):
        return "refused", f"{found.notes}\n{text}"
    tree = found.hierarchy
    # A column with one value may stand above all, and divides nothing.
    top = max(node for node in range(len(tree)) if tree.leaf_counts[node] == len(tree.leaves))
    below = [path.removeprefix(f"{tree.paths[top]} > ") for path in tree.paths[top + 1 :]]
    is_right = sorted(below) == sorted(node.path for node in nodes)
    if any(as_note(note).level == "warning" for note in found.notes):
        return "doubted", f"{is_right} {found.notes}\n{text}"
    return "right" if is_right else "wrong", f"{below[:4]} {found.notes}\n{text}"


@pytest.mark.parametrize("write", WRITERS)
def test_a_tree_is_read_rightly_or_with_a_doubt_or_refused(write):
    outcomes = [outcome(write, seed) for seed in SEEDS]
    assert not [text for verdict, text in outcomes if verdict == "wrong"][:1]
    # Refusing everything would be as safe, and of no use.
    assert sum(verdict == "right" for verdict, _ in outcomes) >= 0.4 * len(SEEDS)


@pytest.mark.parametrize(
    ("write", "seed"), [(levels, 61), (levels, 100), (codes_in_chapters, 96), (ancestors_codes, 40)]
)
def test_a_spare_column_of_counts_or_shares_is_not_taken_for_codes(write, seed):
    assert outcome(write, seed)[0] == "right"


def test_a_spare_column_that_nearly_groups_the_chapters_is_doubted():
    verdict, text = outcome(codes_in_chapters, 318)
    assert verdict == "doubted"
    assert "under two of its values" in text
