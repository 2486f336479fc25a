"""The explorer's layout, labels and dots, run in Node.js with letters of one width."""

import json
import shutil
import subprocess
from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

import lbrm
from lbrm.display import assets
from lbrm.explorer.dots import outline
from tests.conftest import require

HEIGHT = 280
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


def run(tree, truth, width, script):
    """Each row is right at its leaf, and climbs a level at each further position."""
    require(shutil.which("node"), "node is not on the PATH")
    staircases = [
        [
            {"start": at, "node": node, "outcome": min(at, 1)}
            for at, node in enumerate(tree.lineage(leaf)[::-1])
        ]
        for leaf in truth[:2000]
    ]
    whole = f"""{assets.script("explorer/tree.js")}
        const tree = {json.dumps(outline(tree, truth))}, below = branchOf(tree, 0, null);
        const size = {{width: {width}, height: {HEIGHT}}}, all = new Set(tree.names.keys());
        const staircases = {json.dumps(staircases)};
        const {{dots, rowsPerDot}} = dotsFor(staircases, {len(truth)}, all, roomForDots(size));
        const layout = layOut(tree, below, 0, peaksOf(dots, below, 0, all.size), size);
        const {{places, placeOf, pitch}} = layout, mover = dotMover(dots, layout);
        console.log(JSON.stringify((() => {{ {script} }})()));"""
    done = subprocess.run(["node"], input=whole.encode(), capture_output=True, check=True)
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", TREES)
def test_every_dot_is_in_view_at_its_node_and_covers_no_other(name):
    tree = lbrm.Hierarchy.from_paths(TREES[name])
    rng = np.random.default_rng(0)
    sizes = rng.pareto(1.5, len(tree.leaves))
    truth = rng.choice(tree.leaves, 5000, p=sizes / sizes.sum())
    script = """const frames = [0, 1, 2, 20, 1].map((position) => {
            mover.aim(position);
            mover.advance(Infinity);
            return dots.map(({x, y, place, stair}) => {
                const isInBand = y > place.top && y < place.top + place.height;
                const {nodes, children} = place;
                const holds = children.length ? nodes : withDescendants(below, nodes);
                return [x, y, Number(isInBand && holds.includes(stair.node))];
            });
        });
        const lines = places.filter(({children}) => !children.length).map(({y}) => y);
        return [frames, lines, pitch, rowsPerDot, placeOf.size];"""
    frames, lines, pitch, rows_per_dot, placed = run(tree, truth, 740, script)
    assert placed == len(tree)
    assert pitch > 4.5
    assert min(below - above for above, below in pairwise(lines)) >= 12
    for frame in map(np.array, frames):
        assert 300 < len(frame) == round(5000 / rows_per_dot)
        assert frame[:, 2].all()
        assert (frame[:, :2] > 0).all()
        assert (frame[:, :2] < [740, HEIGHT]).all()
        assert pdist(frame[:, :2]).min() > 0.86 * pitch


def test_a_dot_passes_the_nodes_between_its_stops_and_can_turn_back():
    tree = lbrm.Hierarchy.from_paths(["a > b > c", "a > b > d", "a > e", "f"])
    script = """const [dot] = dots, trail = [];
        const go = (position, frames) => {
            mover.aim(position);
            while (frames-- && mover.advance(1)) trail.push([dot.x, dot.y]);
        };
        mover.aim(0);
        mover.advance(Infinity);
        const start = [dot.x, dot.y];
        go(3, 300), go(0, 5000);
        const back = [dot.x, dot.y];
        trail.length = 0;
        go(3, 5000);
        const inner = places.filter(({children}) => children.length).map(({x, y}) => [x, y]);
        return [start, back, trail, inner];"""
    start, back, trail, inner = run(
        tree, tree.leaves[[tree.levels[tree.leaves].argmax()]], 740, script
    )
    assert back == start
    assert len(inner) == 3
    assert cdist(inner, trail).min(axis=1).max() < 2


@pytest.mark.parametrize("width", [500, 860])
def test_cut_names_keep_the_words_that_tell_siblings_apart(width):
    tree = lbrm.Hierarchy.from_paths(TREES["long names"])
    script = """const labels = labelsOf(tree, layout, (text) => 6 * text.length);
        return places.slice(1).map((each) => [each.parent.nodes[0], labels.get(each).lines]);"""
    families = defaultdict(list)
    for parent, lines in run(tree, tree.leaves, width, script):
        families[parent].append(" ".join(lines))
    assert all(len(set(labels)) == len(labels) for labels in families.values())
    for word in ("operati", "operato", "fit"):
        assert sum(word in label for label in families[0]) == 1
    assert [label[-7:] for label in families[1]] == ["drink 1", "drink 2", "bacco 1", "bacco 2"]
