"""Made-up hierarchies, beliefs and tables."""

import io
import zipfile

import numpy as np
import pandas as pd
from PIL import Image

import lbrm
from lbrm.core.beliefs import NodeBeliefs

PRODUCTS = [
    "Home > Kitchen > Pans",
    "Home > Kitchen > Knives",
    "Home > Garden > Hoses",
    "Home > Garden > Spades",
    "Sport > Bikes",
    "Sport > Balls",
]


def random_hierarchy(random, dag):
    edges = [(0, 1), (0, 2)]
    for node in range(3, random.integers(4, 14)):
        parents = random.choice(node, 1 + (dag and random.random() < 0.4), replace=False)
        edges += [(int(parent), node) for parent in parents]
    return lbrm.Hierarchy.from_edges(edges)


def random_rows(random, tree, number):
    """Probabilities are sixteenths, which are exact in floats and often tied, 0 or 1."""

    def draw(width):
        sharpness = random.choice([0.1, 1, 30])
        return (random.multinomial(16, random.dirichlet([sharpness] * width)) / 16).tolist()

    inner = np.flatnonzero(~tree.is_leaf)
    return [{node: draw(len(tree.children[node])) for node in inner} for _ in range(number)]


def beliefs_of(tree, rows):
    return NodeBeliefs.from_edges(
        tree, np.array([np.concatenate(list(row.values())) for row in rows])
    )


def products(rows=600, seed=0, classes=PRODUCTS):
    """A table with an id, numbers, a category and a text, whose classes overlap."""
    random = np.random.default_rng(seed)
    kind = np.arange(rows) % len(classes)
    words = np.array(["steel", "sharp", "green", "heavy", "fast", "round", "cheap", "new"])
    return pd.DataFrame(
        {
            "sku": [f"P{seed}-{row:05}" for row in range(rows)],
            "price": (10 + 3 * kind + random.normal(0, 2.5, rows)).round(2),
            "weight": (kind // 2 + random.normal(0, 0.5, rows)).round(2),
            "shop": random.choice(["north", "south", "web"], rows),
            "blurb": [
                " ".join(words[[k if random.random() < 0.4 else 7, *random.integers(8, size=4)]])
                for k in kind
            ],
            "category": np.array(classes)[kind],
        }
    )


def known_probabilities(tree, rows, seed, sharpness=2.5):
    """Leaf probabilities, and labels that are really drawn from them."""
    random = np.random.default_rng(seed)
    logits = random.normal(size=(rows, len(tree))) @ tree.leaf_sets * sharpness / 2
    probabilities = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    drawn = (probabilities.cumsum(axis=1)[:, :-1] < random.random((rows, 1))).sum(axis=1)
    return probabilities, tree.leaves[drawn]


def imported(tree, probabilities, truth):
    frame = pd.DataFrame(probabilities, columns=tree.paths[tree.leaves])
    return lbrm.read(frame, tree.paths[truth], hierarchy=tree, probabilities=True)


COLOURS = {"Warm/Red": (220, 30, 30), "Warm/Yellow": (230, 220, 40), "Cool/Blue": (30, 40, 220)}


def encoded(picture, kind, **options):
    picture.save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


def swatches():
    """Twelve noisy squares of each colour, by file name."""
    random = np.random.default_rng(0)
    return {
        f"{name}/{number}.png": encoded(
            Image.fromarray(random.normal(colour, 8, (16, 16, 3)).clip(0, 255).astype("u1")), "PNG"
        )
        for name, colour in COLOURS.items()
        for number in range(12)
    }


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()
