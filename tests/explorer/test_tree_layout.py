"""The explorer's layout and labels, run in Node.js with letters of one width."""

import json
import shutil
import subprocess
from collections import defaultdict

import numpy as np
import pytest

import lbrm
from lbrm.display import assets
from tests.conftest import require

HEIGHT = 250
LONG = "Process operatives and plant operatives, not elsewhere classified:"
TREES = {
    "long names": [
        f"Process, plant and machine {group} > {LONG} {kind} {number}"
        for group in ("operatives", "operators", "fitters")
        for kind in ("food and drink", "food and tobacco")
        for number in (1, 2)
    ],
    "5,000 nodes": [" > ".join(f"{leaf:04}"[:n] for n in range(1, 5)) for leaf in range(4500)],
    "flat": [f"class {leaf}" for leaf in range(3000)],
    "deep": [" > ".join([*"abcdefghijklmnop"[:depth], "end"]) for depth in range(1, 17)],
}


def drawn(tree, truths, width):
    require(shutil.which("node"), "node is not on the PATH")
    sent = {"names": tree.names, "parents": tree.parents, "truths": truths.tolist()}
    script = f"""{assets.script("explorer/labels.js")}
        const tree = {json.dumps(sent | {"mainParents": tree.main_parents.tolist()})};
        const size = {{width: {width}, height: {HEIGHT}}};
        const laid = layOut(tree, branchOf(tree, 0, null), 0, tree.truths, size);
        const labels = labelsOf(tree, laid.cells, (text) => 6 * text.length);
        const cells = laid.cells.map((cell) => ({{
            ...cell,
            children: null,
            parent: laid.cells.indexOf(cell.parent),
            lines: labels.find((label) => label.cell === cell)?.lines,
        }}));
        console.log(JSON.stringify([cells, laid.areaOfRow]));"""
    done = subprocess.run(["node"], input=script.encode(), capture_output=True, check=True)
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", TREES)
def test_every_node_is_in_view_at_its_level_with_room_for_its_rows(name):
    tree = lbrm.Hierarchy.from_paths(TREES[name])
    sizes = np.random.default_rng(0).geometric(0.05, len(tree)) * tree.is_leaf
    truths = (tree.descendants @ sizes).astype(int)
    cells, area_of_row = drawn(tree, truths, 860)
    assert sorted(node for cell in cells for node in cell["nodes"]) == list(range(len(tree)))
    assert area_of_row * truths[0] >= 0.67 * cells[0]["width"] * HEIGHT
    for cell in cells[1:]:
        parent = cells[cell["parent"]]
        assert set(tree.levels[cell["nodes"]]) == {cell["column"]}
        assert parent["y"] <= cell["y"] <= parent["y"] + parent["height"] - cell["height"] + 1e-3
        assert cell["height"] >= 12
        assert area_of_row * truths[cell["nodes"]].sum() <= cell["width"] * cell["height"] + 1e-3


@pytest.mark.parametrize("width", [340, 500, 860])
def test_cut_names_keep_the_words_that_tell_siblings_apart(width):
    tree = lbrm.Hierarchy.from_paths(TREES["long names"])
    cells, _ = drawn(tree, (tree.descendants @ tree.is_leaf.astype(int)).astype(int), width)
    families = defaultdict(list)
    for cell in cells[1:]:
        families[cell["parent"]].append(" ".join(cell["lines"]))
    assert all(len(set(labels)) == len(labels) for labels in families.values())
    for word in ("operati", "operato", "fit"):
        assert sum(word in label for label in families[0]) == 1
    assert [label[-7:] for label in families[1]] == ["drink 1", "drink 2", "bacco 1", "bacco 2"]
