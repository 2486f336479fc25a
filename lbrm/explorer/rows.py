"""Single rows for the explorer: finding them, and what it shows of each.

Ids, values and pictures come from ``shown``, which is the study's dataset or one without them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm.core.metrics import Outcome, judge
from lbrm.core.policy import Policy
from lbrm.core.rules import Rule
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import dense
from lbrm.dataset.split import HeldOut
from lbrm.explorer.own_row import as_typed
from lbrm.explorer.risk_paths import risk_paths
from lbrm.explorer.thumbnails import has_pictures, picture_url
from lbrm.explorer.view import View
from lbrm.studies.part import Part
from lbrm.studies.study import Study

_OUTCOMES = {
    "right": Outcome.RIGHT,
    "cautious": Outcome.TOO_CAUTIOUS,
    "silent": Outcome.NO_ANSWER,
    "wrong": Outcome.WRONG,
}
_LISTED = 500  # at first; the user can ask for more
_IN_A_GALLERY = 300
_FACTS = 12
_MOST_LETTERS = 300


def headings(data: Dataset, rows: Ints) -> list[str]:
    """A row's text says more than its id."""
    titles, texts = data.titles(rows), data.features.schema.texts
    own = data.features.words[texts[0]].iloc[rows] if texts else titles
    return [text or title for text, title in zip(own, titles, strict=True)]


def matching(study: Study, policy: Policy, part: HeldOut, kind: str, value: Any = None) -> Ints:
    """Positions among the part: with an outcome, "rescued", at some "nodes", or by "text"."""
    if kind == "text":
        data, rows = study.dataset, study.part(part).rows
        in_heading, in_id = (
            pd.Series(each, dtype="str").str.contains(str(value), case=False, regex=False)
            for each in (headings(data, rows), data.titles(rows))
        )
        return np.flatnonzero(in_heading | in_id)
    tree, truth, answers = study.hierarchy, study.part(part).truth, study.part(part).answers(policy)
    if kind == "nodes":
        return np.flatnonzero(np.isin(answers, value))
    outcomes = judge(tree, answers, truth).outcomes
    if kind == "rescued":
        guessed = judge(tree, study.part(part).answers(study.choose(study.baseline)), truth)
        has_stopped = np.isin(outcomes, [Outcome.TOO_CAUTIOUS, Outcome.NO_ANSWER])
        found = np.flatnonzero((guessed.wrong > 0) & has_stopped)
        # The root teaches least, and a row whose answer changes often teaches most.
        stairs = np.diff(study.part(part).staircase(policy.rule).offsets)[found]
        return found[np.lexsort((-stairs, -tree.levels[answers[found]]))]
    return np.flatnonzero(outcomes == _OUTCOMES[kind])


def look_up(
    study: Study, policy: Policy, view: View, shown: Dataset
) -> tuple[View, dict[str, Any] | None]:
    """The view with a row, if it had none, and the listing that its query asks for."""
    if view.row is not None and not view.query:
        return view, None
    query = view.query or {"kind": "rescued", "value": "", "index": 0}
    found = matching(study, policy, view.part, query["kind"], query["value"])
    if view.row is None:
        position = found[query["index"] % len(found)] if len(found) else 0
        view = replace(view, row=int(study.part(view.part).rows[position]))
    return view, _listing(
        study.part(view.part), policy, found, query, shown
    ) if view.query else None


def _listing(
    part: Part, policy: Policy, found: Ints, query: Mapping[str, Any], shown: Dataset
) -> dict[str, Any]:
    if query["kind"] not in ("nodes", "text"):  # the others only choose a row
        return {"total": len(found), "rows": []}
    most = (_IN_A_GALLERY if has_pictures(shown) else _LISTED) * query.get("pages", 1)

    def entries(positions: Ints) -> list[dict[str, Any]]:
        judged = judge(part.hierarchy, part.answers(policy)[positions], part.truth[positions])
        rows = part.rows[positions]
        return [
            {
                "row": row,
                "title": title[:_MOST_LETTERS],
                "outcome": outcome,
                "picture": picture_url(shown, row),
            }
            for row, title, outcome in zip(
                rows.tolist(), headings(shown, rows), judged.outcomes.tolist(), strict=True
            )
        ]

    listing: dict[str, Any] = {"total": len(found), "rows": entries(found[:most])}
    if has_pictures(shown) and query["kind"] == "nodes":
        stays = _stays(part, policy.rule, query["value"])
        others = np.setdiff1d(np.fromiter(stays, int), found)[:most]
        listing["others"] = entries(others)
        positions = [*found[:most], *others]
        for position, entry in zip(positions, listing["rows"] + listing["others"], strict=True):
            entry["stairs"] = stays[position]
    return listing


def _stays(part: Part, rule: Rule, nodes: list[int]) -> dict[int, list[tuple[float, int | None]]]:
    """For rows that stop at these nodes at some setting: each stair's start, and its outcome if
    it is there. With these a gallery follows the slider."""
    stairs = part.staircase(rule)
    of_stair = np.repeat(np.arange(len(stairs)), np.diff(stairs.offsets))
    there = np.isin(stairs.answers, nodes)
    outcomes = judge(part.hierarchy, stairs.answers, part.truth[of_stair]).outcomes
    starts = np.nan_to_num(stairs.starts)
    return {
        row: [
            (float(starts[at]), int(outcomes[at]) if there[at] else None)
            for at in range(*stairs.offsets[row : row + 2])
        ]
        for row in np.unique(of_stair[there]).tolist()
    }


def example(study: Study, rules: Sequence[Rule], row: int, shown: Dataset) -> dict[str, Any]:
    """All that the explorer shows of one row, at every setting of every rule."""
    rows = np.array([row])
    (path,) = risk_paths(study.row_beliefs(row), rules, study.dataset.truth[rows])
    return _about(study, shown, rows)[0] | path


def examples(
    study: Study, rules: Sequence[Rule], part: Part, positions: Ints, shown: Dataset
) -> list[dict[str, Any]]:
    """The same, for some rising positions among a part."""
    paths: list[dict[str, Any]] = []
    for beliefs in part.beliefs(positions):
        paths += risk_paths(beliefs, rules, part.truth[positions[len(paths) :][: len(beliefs)]])
    about = _about(study, shown, part.rows[positions])
    return [each | path for each, path in zip(about, paths, strict=True)]


def _about(study: Study, data: Dataset, rows: Ints) -> list[dict[str, Any]]:
    features = data.features.take(rows).loaded()
    columns = {name: list(cells) for name, cells in features.words.items()}
    numbers = features.schema.numbers
    plain = [at for at, name in enumerate(numbers) if name not in study.spec.embeddings]
    if not data.imported and 0 < len(plain) <= 2 * _FACTS:
        values = dense(features.numbers)
        columns |= {numbers[at]: list(map(as_typed, values[:, at])) for at in plain}
    about = []
    for at, (title, name) in enumerate(zip(headings(data, rows), data.titles(rows), strict=True)):
        facts = [(column, cells[at]) for column, cells in columns.items() if cells[at] != title]
        about.append(
            {
                "row": int(rows[at]),
                "title": title[:_MOST_LETTERS],
                "id": "" if name == title else name[:_MOST_LETTERS],
                "picture": picture_url(data, int(rows[at])),
                "facts": [(column, cell[:_MOST_LETTERS]) for column, cell in facts[:_FACTS]],
            }
        )
    return about
