"""One HTML file for a whole class, and the teacher's key to it."""

import hashlib
import json
from dataclasses import asdict
from typing import Any

import pandas as pd

from lbrm._utils.errors import InputError, count
from lbrm._utils.notes import Note
from lbrm._utils.parallel import Workers
from lbrm._utils.plain_numbers import plain
from lbrm.display.markup import join, tag
from lbrm.display.page import offline_page
from lbrm.display.results import Written
from lbrm.display.rule_names import full_name
from lbrm.explorer import tours
from lbrm.explorer.offline import offline_explorer
from lbrm.explorer.privacy import shown_rows
from lbrm.explorer.ready_tour import ready_tour
from lbrm.models import DEFAULT_MODEL
from lbrm.studies import targets
from lbrm.studies.naming import called
from lbrm.studies.study import Study
from lbrm.studies.tour import TourStep
from lbrm.workflows.fit import loaded_or_trained
from lbrm.workflows.lesson.challenges import (
    DEFAULT_STUDENTS,
    KINDS,
    MOST_VARIANTS,
    OTHER_RULES,
    Challenge,
    Challenges,
    Slider,
)
from lbrm.workflows.lesson.steps import STEPS, Step, flipbook
from lbrm.workflows.read import input_files

_OPENING_ALPHA = 1.5


def write_lesson(
    source: Any,
    out: str,
    workers: Workers,
    *,
    students: int = DEFAULT_STUDENTS,
    key: str | None = None,
    name: str | None = None,
    noun: str | None = None,
    with_rows: bool = False,
    model: Any = DEFAULT_MODEL,
    seed: int = 0,
) -> Written:
    """Write the file for a class and, if ``key`` names a file, the teacher's key."""
    targets.check_target(out, targets.PAGE, *input_files(source))
    if key:
        targets.check_target(key, targets.ANSWER_KEY, *input_files(source), out)
    study = called(loaded_or_trained(source, model, seed, workers), name, noun)
    with targets.writing(out, targets.PAGE) as stream:
        stream.write(render_lesson(study, students, with_rows).encode())
    written, notes = [f"Wrote {out}, for {count(students, 'student')}."], list(study.notes)
    if key:
        notes += targets.write_table(key, targets.ANSWER_KEY, [answer_key(study, students)])
        written.append(f"Wrote {key}.")
    if (made := len(Challenges(study).variant(1))) < len(KINDS):
        words = f"These data leave a fair range for only {made} of the {len(KINDS)} challenges."
        notes.append(Note(words, kind="few-challenges"))
    return Written(written, notes)


def render_lesson(study: Study, students: int = DEFAULT_STUDENTS, with_rows: bool = False) -> str:
    """The steps, the explorer with its tour, and a variant of the challenges for each student."""
    card, policy = study.dataset.card, study.choose(alpha=_OPENING_ALPHA)
    variants = [
        [challenge.for_browser() for challenge in variant.values()]
        for variant in _variants(Challenges(study), students)
    ]
    tour, shown = study.tour or ready_tour(study, policy), shown_rows(study, with_rows)
    data = {
        "name": card.name,
        # Work is kept under it. More students, or another tour, leave it the same.
        "id": hashlib.sha256(json.dumps([card.name, variants[0]]).encode()).hexdigest()[:8],
        "steps": [_step(study, step) for step in STEPS],
        "explorer": offline_explorer(study, policy, "validation", tour, shown, OTHER_RULES),
        "variants": variants,
    }
    title = f"When to stop: {card.name}"
    body = join(
        tag("header", tag("h1", title), tag("nav", aria_label="Parts"), class_="lbrm"),
        tag("main", tag("noscript", "This lesson needs JavaScript.")),
        tag("footer", f"{card.task} {card.credit}", class_="lbrm"),
    )
    styles = ("workflows/lesson/lesson.css", "workflows/lesson/class-file.css")
    return offline_page(title, body, data, "workflows/lesson/in-class.js", *styles)


def answer_key(study: Study, students: int = DEFAULT_STUDENTS) -> pd.DataFrame:
    """A line for each student and challenge: its targets, one solution, and the range of all."""
    challenges, lines = Challenges(study), []
    for student, variant in enumerate(_variants(challenges, students), 1):
        for challenge in variant.values():
            run = challenge.solutions(challenge.slider)[0]
            others = (_ranges(challenge, slider) for slider in challenges.sliders.values())
            lines.append(
                {
                    "student": student,
                    "challenge": challenge.kind.title,
                    "alpha": challenge.alpha,
                    "targets": challenge.aim,
                    "rule": full_name(challenge.slider.rule),
                    "solution": _written(run[len(run) // 2]),
                    "lowest": _written(run[0]),
                    "highest": _written(run[-1]),
                    "all solutions": "; ".join(filter(None, others)),
                }
            )
    return pd.DataFrame(lines)


def _variants(challenges: Challenges, students: int) -> list[dict[str, Challenge]]:
    if not 1 <= students <= MOST_VARIANTS:
        raise InputError(f"a class has from 1 to {MOST_VARIANTS:,} students, not {students:,}.")
    return [challenges.variant(number) for number in range(1, students + 1)]


def _ranges(challenge: Challenge, slider: Slider) -> str:
    runs = sorted(challenge.solutions(slider), key=min)
    spans = (" to ".join(dict.fromkeys(map(_written, run[[0, -1]]))) for run in runs)
    return f"{slider.rule.title} at {', '.join(spans)}" if runs else ""


def _written(parameter: float) -> str:
    return plain(parameter, 6)


def _step(study: Study, step: Step) -> dict[str, Any]:
    """Its link leads to the file's own explorer, which counts no money and asks no what-if."""
    link, view = dict(step.link[1]), None
    if step.page == "Explore" and "wrong" not in link:
        ((_, view),) = tours.playable(study, (TourStep("", link),))
    return {
        "name": step.name,
        "title": step.title,
        "paragraphs": step.paragraphs,
        "isExtra": step.is_extra,
        "flipbook": flipbook(step),
        "view": view and asdict(view),
    }
