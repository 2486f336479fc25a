"""The lesson's pictures, as SVG that is large enough for a projector."""

import math
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from lbrm._utils.arrays import Floats, Ints
from lbrm.core.beliefs import Beliefs
from lbrm.core.metrics import Outcome
from lbrm.display.markup import Markup, join, tag
from lbrm.workflows.lesson.patient import NODE, TREE

RIGHT, CAUTIOUS, SILENT, WRONG, ACCENT, FAINT = (
    f"var(--{name})" for name in ("right", "cautious", "silent", "wrong", "accent", "faint")
)
OUTCOME_COLOURS = (RIGHT, CAUTIOUS, SILENT, WRONG)
_WIDTH, _HEIGHT = 440, 300
_LINES = {
    "Angina": 0,
    "Infarction": 1,
    "Heart": 0.5,
    "Ulcer": 2.3,
    "Gastritis": 3.3,
    "Reflux": 4.3,
    "Stomach": 3.3,
    "All": 1.9,
}
_COLUMNS = ((2, 92), (126, 132), (290, 148))  # each level's left edge and width


def picture(label: str, *parts: object, role: str = "img", width: int = _WIDTH) -> Markup:
    return tag("svg", *parts, viewBox=f"0 0 {width} {_HEIGHT}", role=role, aria_label=label)


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> Markup:
    return tag("text", words, x=x, y=y, text_anchor=anchor, class_=style)


def block(x: float, y: float, width: float, height: float, colour: str, **more: object) -> Markup:
    return tag("rect", x=x, y=y, width=max(width, 0), height=height, fill=colour, **more)


def tree(
    beliefs: Beliefs | None = None,
    route: Collection[int] = (),
    fills: Mapping[int, str] | None = None,
    truth: int | None = None,
) -> Markup:
    """With each node's probability, a ``route`` lit, or, given a ``truth``, nodes to click."""
    links, boxes = [], []
    for name, node in NODE.items():
        (x, width), y = _COLUMNS[TREE.levels[node]], 28 + 56 * _LINES[name]
        for parent in TREE.parents[node]:
            start, height = sum(_COLUMNS[TREE.levels[parent]]), 28 + 56 * _LINES[TREE.names[parent]]
            bend = (start + x) / 2
            links.append(
                tag(
                    "path",
                    d=f"M{start} {height:g}C{bend} {height:g} {bend} {y:g} {x} {y:g}",
                    class_="link lit" if node in route else "link",
                )
            )
        chance = float(beliefs.mass[0, node]) if beliefs else 1.0
        colour = (fills or {}).get(node, RIGHT if beliefs else "none")
        box = (
            block(x, y - 20, width * chance, 40, colour, opacity=0.45, rx=6),
            block(
                x,
                y - 20,
                width,
                40,
                "transparent",
                rx=6,
                class_="box lit" if node in route else "box",
            ),
            text(x + 9, y + 6, name),
            text(
                x + width - 8,
                y + 6,
                f"{chance:.0%}" if beliefs else ("truth" if node == truth else ""),
                "end",
                "strong",
            ),
        )
        clickable = {} if truth is None else {"data_pick": node, "role": "button", "tabindex": 0}
        boxes.append(tag("g", *box, **clickable))
    return picture(
        "The tree of diagnoses", *links, *boxes, role="img" if truth is None else "group"
    )


def key(entries: Mapping[str, str], y: float, x: float = 0, pitch: float = 150) -> Markup:
    return join(
        *(
            join(
                block(x + at * pitch, y - 12, 13, 13, colour, rx=3),
                text(x + 19 + at * pitch, y, words, style="small"),
            )
            for at, (words, colour) in enumerate(entries.items())
        )
    )


def bars(
    title: str,
    rows: Mapping[str, Sequence[tuple[float, str]]],
    most: float | Sequence[float],
    legend: Mapping[str, str] | None = None,
) -> Markup:
    """A stacked bar for each row, with its total. ``most`` fills the width, in all or each."""
    parts, pitch = [text(0, 18, title, style="strong")], 230 / len(rows)
    for at, (name, pieces) in enumerate(rows.items()):
        x, y, scale = 0.0, 52 + at * pitch, 380 / np.broadcast_to(most, len(rows))[at]
        parts.append(text(0, y, name))
        for value, colour in pieces:
            parts.append(block(x, y + 8, scale * value, 22, colour))
            x += scale * value
        parts.append(
            text(x + 8, y + 25, f"{sum(value for value, _ in pieces):.2f}", style="strong")
        )
    return picture(title, *parts, key(legend or {}, 292, pitch=190))


def balance(top: float, name: str, going_on: float, stopping: float, decision: str) -> Markup:
    """The heavier risk sinks, and the other way is taken."""
    lean = 22 * math.tanh(3 * (going_on - stopping) / (going_on + stopping))
    middle = top + 96
    parts = [
        text(220, top + 18, f"At {name}: {decision}", "middle", "strong"),
        tag("path", d=f"M220 {middle}l-16 36h32z", fill=FAINT),
        tag("path", d=f"M70 {middle + lean:.1f}L370 {middle - lean:.1f}", class_="beam"),
    ]
    for x, y, risk, words, colour in (
        (85, middle + 0.9 * lean, going_on, "going on", WRONG),
        (355, middle - 0.9 * lean, stopping, "stopping", CAUTIOUS),
    ):
        side = min(46 * math.sqrt(risk), 54)
        parts += [
            block(x - side / 2, y - side - 3, side, side, colour, rx=3),
            text(x, y + 29, f"{words} {risk:.2f}", "middle", "small"),
        ]
    return tag("g", *parts, opacity=0.45 if decision == "not reached" else 1)


def crowd(outcomes: Ints) -> Markup:
    """A dot for each patient, sorted by outcome."""
    strokes = (
        tag(
            "path",
            d="".join(
                f"M{12 + at % 25 * 17.2:g} {44 + at // 25 * 19}h0"
                for at in np.flatnonzero(np.sort(outcomes) == outcome)
            ),
            stroke=colour,
            class_="dots",
        )
        for outcome, colour in enumerate(OUTCOME_COLOURS)
    )
    counts = zip(
        np.bincount(outcomes, minlength=len(Outcome)),
        ("right", "broader", "none", "wrong"),
        OUTCOME_COLOURS,
        strict=True,
    )
    title = f"{len(outcomes)} patients"
    return picture(
        title,
        text(0, 18, title, style="strong"),
        *strokes,
        key({f"{n} {words}": colour for n, words, colour in counts}, 292, pitch=112),
    )


def curve(ha: Floats, wtie: Floats, at: int, best: int) -> Markup:
    """WTIE against HA, with the present setting and the best one."""
    low, high = math.floor(wtie.min() * 5) / 5, math.ceil(wtie.max() * 5) / 5
    least = math.floor(ha.min() * 10) / 10
    x, y = 44 + 376 * (ha - least) / (1 - least), 246 - 206 * (wtie - low) / (high - low)
    parts = [
        text(0, 18, "Error (WTIE): lower is better", style="strong"),
        text(232, 294, "Share not wrong (HA)", "middle", "small"),
    ]
    for value in np.arange(low, high + 0.01, 0.2):
        height = 246 - 206 * (value - low) / (high - low)
        parts += [
            block(44, height, 376, 1, "var(--rule)"),
            text(36, height + 5, f"{value:.1f}", "end", "small"),
        ]
    parts += [
        text(44 + 376 * (value - least) / (1 - least), 270, f"{value:.0%}", "middle", "small")
        for value in np.arange(least, 1.01, 0.1)
    ]
    return picture(
        "The error against the share not wrong",
        *parts,
        tag(
            "polyline",
            points=" ".join(f"{a:.0f},{b:.0f}" for a, b in zip(x, y, strict=True)),
            class_="link lit",
        ),
        text(x[best], y[best] - 30, "best", "middle", "small"),
        text(x[best], y[best] - 14, "▼", "middle", "small"),
        tag("circle", cx=x[at], cy=y[at], r=9, fill=ACCENT),
    )


def strips(chances: Floats, answers: Mapping[str, Ints]) -> Markup:
    """For each rule, how deep it answers as the chance of angina grows."""
    shades = [
        f"color-mix(in srgb, var(--accent) {share}%, var(--paper))" for share in (14, 50, 100)
    ]
    step = 640 / len(chances)
    parts = [text(550, 258, "Chance of angina", "middle", "small")]
    for at, (name, nodes) in enumerate(answers.items()):
        levels, y = TREE.levels[nodes], 14 + 68 * at
        starts = np.flatnonzero(np.diff(levels, prepend=-1))
        parts.append(text(0, y + 34, name, style="strong"))
        parts += [
            block(230 + step * start, y, 640 - step * start, 56, shades[levels[start]])
            for start in starts
        ]
    parts += [
        text(230 + step * np.searchsorted(chances, mark), 232, f"{mark:.0%}", "middle", "small")
        for mark in (0.3, 0.5, 0.7, 0.9)
    ]
    legend = dict(zip(("stops at All", "stops halfway", "names a disease"), shades, strict=True))
    return picture("Where each reading stops", *parts, key(legend, 292, 300, 180), width=2 * _WIDTH)
