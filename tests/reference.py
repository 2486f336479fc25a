"""Slow, obvious versions of the metrics and rules, for one row at a time.

``row`` maps each inner node to the list of p(child | node).
"""

import math
from functools import cache


@cache
def ancestors(tree, node):
    return frozenset({node}).union(*(ancestors(tree, parent) for parent in tree.parents[node]))


def children(tree, node):
    return [child for child in range(len(tree)) if node in tree.parents[child]]


@cache
def leaves(tree, node=0):
    return [v for v in range(len(tree)) if not children(tree, v) and node in ancestors(tree, v)]


def depth(tree, node):
    return max((depth(tree, parent) + 1 for parent in tree.parents[node]), default=0)


def metrics(tree, answer, truth, alpha):
    """WTIE, HA and HF. Against a label above a leaf, an answer is judged at the label's depth."""
    if children(tree, truth) and truth in ancestors(tree, answer):
        answer = truth
    while children(tree, truth) and depth(tree, answer) > depth(tree, truth):
        answer = max(tree.parents[answer], key=lambda parent: depth(tree, parent))
    said, true = ancestors(tree, answer), ancestors(tree, truth)
    wrong = answer not in true
    wtie = (alpha if wrong else 2 - alpha) * len(said ^ true)
    return wtie, float(not wrong), 2 * len(said & true) / (len(said) + len(true))


def reach(tree, row, node):
    if node == 0:
        return 1.0
    return sum(
        reach(tree, row, p) * row[p][children(tree, p).index(node)] for p in tree.parents[node]
    )


def mass(tree, row, node):
    return sum(reach(tree, row, leaf) for leaf in leaves(tree, node))


def walk(tree, row, stops):
    """Down the likeliest children until ``stops(node, p, entropy, gain)``."""
    node = 0
    while below := children(tree, node):
        child = max(below, key=lambda v: mass(tree, row, v))
        p = mass(tree, row, child) / mass(tree, row, node)
        entropy = -sum(q * math.log(q) for q in row[node] if q > 0)
        if stops(node, p, entropy, math.log(len(leaves(tree, node)) / len(leaves(tree, child)))):
            break
        node = child
    return node


def likeliest_leaf(tree, row):
    return max(leaves(tree), key=lambda leaf: mass(tree, row, leaf))


def th_rej(tree, row, t):
    leaf = likeliest_leaf(tree, row)
    return leaf if mass(tree, row, leaf) >= t else 0


def th_tie(tree, row, s, thresholds):
    def stops(node, p, *_):
        t = thresholds[depth(tree, node)]
        return p < (max(t, s) if s >= 0 else min(t, 1 + s))

    return walk(tree, row, stops)


def darts(tree, row, weight):
    def reward(node):
        information = math.log(len(leaves(tree)) / len(leaves(tree, node)))
        return (information + weight) * mass(tree, row, node), depth(tree, node)

    return max(range(len(tree)), key=reward)


def climbing(tree, row, t):
    node = likeliest_leaf(tree, row)
    while node and mass(tree, row, node) < t:
        node = max(tree.parents[node], key=lambda v: mass(tree, row, v))
    return node


def expected_cost(tree, row, a):
    def cost(node):
        return sum(mass(tree, row, y) * metrics(tree, node, y, a)[0] for y in leaves(tree))

    return min(range(len(tree)), key=lambda node: round(cost(node), 10))


RULES = {
    "lbrm": lambda t, r, x: walk(t, r, lambda _, p, h, g: x * h * (1 - p) > g * p),
    "lbrm-printed": lambda t, r, x: walk(t, r, lambda _, p, h, g: g * (1 - p) - x * h * p > 0),
    "lbrm-reversed": lambda t, r, x: walk(t, r, lambda _, p, h, g: g * (1 - p) - x * h * p < 0),
    "darts": darts,
    "th-tie": th_tie,
    "th-rej": th_rej,
    "climbing": climbing,
    "expected-cost": expected_cost,
    "std": lambda t, r, _: walk(t, r, lambda *_: False),
    "likeliest-leaf": lambda t, r, _: likeliest_leaf(t, r),
    "rej-rt": lambda *_: 0,
}


def height(tree, node):
    return max((height(tree, child) + 1 for child in children(tree, node)), default=0)


def price(tree, prices, answer, leaf):
    wrong = answer not in ancestors(tree, leaf)
    found = prices.wrong if wrong else prices.review * height(tree, answer) / height(tree, 0)
    for line in prices.lines:
        if line.truth is None:
            applies = not wrong and line.answer == answer
        else:
            applies = (
                wrong
                and line.answer in ancestors(tree, answer)
                and line.truth in ancestors(tree, leaf)
            )
        found = line.price if applies else found
    return found


def expected_price(tree, row, prices, answer, k):
    return sum(
        mass(tree, row, y)
        * price(tree, prices, answer, y)
        * (1 if answer in ancestors(tree, y) else k)
        for y in leaves(tree)
    )
