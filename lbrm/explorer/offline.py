"""All that an explorer needs with no Python behind it; ``offline.js`` is its other half."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from lbrm._utils.arrays import Ints
from lbrm.core.policy import Policy
from lbrm.core.rules import rules_for
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.split import HELD_OUT, HeldOut
from lbrm.display.page import packed
from lbrm.explorer import dots, own_row, rows, tours
from lbrm.explorer.messages import SentScene
from lbrm.explorer.scene import rules_with, scene
from lbrm.explorer.view import View
from lbrm.studies.study import Study
from lbrm.studies.tour import TourStep

#: Past this many rows, every rule's tree would make the file too large.
_ALL_RULES_UP_TO = 20_000
_BYTES_FOR_ROWS = 3_000_000
_ROWS_AT_ONCE = 250


def offline_explorer(
    study: Study,
    policy: Policy,
    part: HeldOut,
    tour: tuple[TourStep, ...],
    shown: Dataset,
    needed_rules: tuple[str, ...] = (),
) -> dict[str, Any]:
    """Its only ids, values and pictures are those of ``shown``, from `privacy.shown_rows`.

    With many rows, it offers only the policy's rule and the ``needed_rules``.
    """
    view, _ = rows.look_up(study, policy, replace(View.of(study, policy), part=part), shown)
    assert view.row is not None
    is_small = len(study.part(part)) <= _ALL_RULES_UP_TO
    with_stops = list(rules_for(policy.prices)) if is_small else [policy.rule.id, *needed_rules]
    return {
        "scene": scene(study, policy, part, with_stops, study.baseline),
        "view": asdict(view),
        "examples": _examples(study, policy, part, view.row, shown),
        "heldOut": len(study.validation) + len(study.test),
        **_tour(study, policy, tour, shown),
    }


def _examples(
    study: Study, policy: Policy, part: HeldOut, first: int, shown: Dataset
) -> dict[str, list[str]]:
    """In packed batches, as many as fit: both parts' first rows, then the rest of ``part``."""
    rules, room = rules_with(study, policy), _BYTES_FOR_ROWS
    batches = [
        (at > 0, name, positions)
        for name in sorted(HELD_OUT, key=lambda each: each != part)
        for at, positions in enumerate(_batches(study.part(name).rows, first, study.seed))
    ]
    examples: dict[str, list[str]] = {name: [] for name in HELD_OUT}
    for _, name, positions in sorted(batches, key=lambda each: each[0]):
        batch = packed(rows.examples(study, rules, study.part(name), positions, shown))
        room -= len(batch)
        if room < 0 and examples[name]:
            break
        examples[name].append(batch)
    return examples


def _batches(held_out: Ints, first: int, seed: int) -> Iterator[Ints]:
    """The row ``first``, and then the others in the order in which they become dots."""
    order = dots.shuffled(len(held_out), seed)
    order = order[np.argsort(held_out[order] != first, kind="stable")]
    for start in range(0, len(order), _ROWS_AT_ONCE):
        yield np.sort(order[start : start + _ROWS_AT_ONCE])


def _tour(
    study: Study, policy: Policy, tour: tuple[TourStep, ...], shown: Dataset
) -> dict[str, Any]:
    """For each step, its scene, its row and its listing. Steps share their scenes."""
    scenes: list[SentScene] = []
    steps = []
    for caption, recorded in tours.playable(study, tour):
        own = recorded.policy(study, policy)
        view, listing = rows.look_up(study, own, recorded, shown)
        assert view.row is not None
        if not (scenes and scenes[-1].shows(own, view)):
            scenes.append(SentScene.of(study, own, view, names_rows=False))
        rules = rules_with(study, own)
        example = rows.example(study, rules, view.row, shown)
        example |= own_row.for_file(study, own, rules, view, shown)
        view = replace(view, own=None)
        shows = {"scene": len(scenes) - 1, "example": example, "listing": listing}
        steps.append({"caption": caption, "view": asdict(view)} | shows)
    return {"tour": steps, "tourScenes": [json.loads(each.text) for each in scenes]}
