"""What if the tree were different? A further study on the same split, beside the present one."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm._utils.arrays import Bools, Floats, Ints, Matrix
from lbrm._utils.errors import InputError, count
from lbrm._utils.notes import Note
from lbrm._utils.parallel import Workers
from lbrm.core.goal import Goal
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.intervals import Estimate
from lbrm.core.metrics import Outcome
from lbrm.core.policy import Policy
from lbrm.core.prices import PriceLine
from lbrm.core.setbacks import NAMED, WRONG, Shares, as_plain_values, setbacks
from lbrm.dataset.dataset import NameVectors
from lbrm.dataset.features import Features
from lbrm.dataset.spec import NumberColumn
from lbrm.dataset.split import OPEN, TEST
from lbrm.display.numbers import percent
from lbrm.display.results import Paragraph, Result, Section, Table
from lbrm.display.setbacks import setback_clause
from lbrm.io.columns.ranked import leaf_features
from lbrm.models.model import ImportedModel
from lbrm.studies import targets
from lbrm.studies.study import Study
from lbrm.studies.training import build_study
from lbrm.workflows.screening.edits import Draft
from lbrm.workflows.screening.former_labels import former_labels, hierarchy_table

BETTER, WORSE, MIXED, UNCLEAR = "better", "worse", "mixed", "no clear difference"
MERGED, CAUTIOUS, FIRST_GUESS = "named_or_merged", "too_cautious", "first_guess_right"
_ON_COMPARING = (
    "The error (WTIE) counts steps in a tree, so it cannot compare two trees. These shares can. "
    "Each change is paired row by row, and has its 95% margin."
)
_SHARES = {
    NAMED: "Named exactly",
    MERGED: "Named exactly, or as a merged class",
    CAUTIOUS: "Too cautious, or no answer",
    WRONG: "Wrong",
    FIRST_GUESS: "Right, if it never stopped",
}
_VERDICTS = {
    BETTER: "The edited hierarchy does better",
    WORSE: "The edited hierarchy does worse",
    MIXED: "The edited hierarchy is a trade-off",
    UNCLEAR: "The edited hierarchy makes no clear difference",
}


@dataclass(frozen=True, eq=False, repr=False)
class Edited(Result):
    """What `Screening.edit` returns."""

    #: On the edited hierarchy, with a policy for the same goal.
    study: Study
    notes: tuple[str, ...]
    draft: Draft
    #: The study before the edits, likewise with a policy.
    present: Study
    shares: dict[str, Shares]
    test_rows: int

    def __repr__(self) -> str:
        return f"Edited({count(len(self.draft.edits), 'edit')}, {self.verdict})"

    @property
    def hierarchy(self) -> Hierarchy:
        return self.study.hierarchy

    @property
    def verdict(self) -> str:
        """By the shares named exactly and wrong: better, worse, mixed or no clear difference."""
        named, wrong = self.shares[NAMED].change, self.shares[WRONG].change
        right = self.shares.get(MERGED, self.shares[NAMED]).change
        gains = named.low > 0 or right.low > 0 or wrong.high < 0
        loses = named.high < 0 or wrong.low > 0
        if gains:
            return MIXED if loses else BETTER
        return WORSE if loses else UNCLEAR

    @property
    def got_worse(self) -> dict[str, Shares]:
        """Which of the shares "wrong" and "named_exactly" did, whatever the verdict."""
        return setbacks(self.shares)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Shares of the test rows, before and after; and the change, with its 95% margin."""
        lines = {
            name: (each.old, each.new, each.change.value, each.change.margin)
            for name, each in self.shares.items()
        }
        columns = ["present", "edited", "change", "margin"]
        return pd.DataFrame.from_dict(lines, orient="index", columns=columns)

    def save_hierarchy(self, path: str | os.PathLike[str]) -> tuple[str, ...]:
        """As a table that ``hierarchy=`` reads, also for rows that have their old labels.

        Returns a note, if an edited file of that name had to be copied out of the way.
        """
        return targets.write_table(path, targets.HIERARCHY, [draft_table(self.present, self.draft)])

    def figures(self) -> dict[str, Any]:
        found = {"edits": self.draft.edits, "verdict": self.verdict, "test_rows": self.test_rows}
        return found | {"got_worse": as_plain_values(self.got_worse)} | self.table.to_dict("index")

    def sections(self) -> Iterator[Section]:
        verdict, in_figures = self.verdict_in_words()
        yield Paragraph(verdict, is_lead=True)
        yield Paragraph(in_figures)
        yield Table(self.readable(), "The edited hierarchy beside the present one")
        yield Paragraph(_ON_COMPARING, is_quiet=True)

    def verdict_in_words(self) -> tuple[str, str]:
        """In a few words, and in figures."""
        named, wrong = self.shares[NAMED], self.shares[WRONG]
        words = (
            f"Of {count(self.test_rows, 'test row')}, {percent(named.new, 1)} are named exactly "
            f"and {percent(wrong.new, 1)} are wrong, against {percent(named.old, 1)} and "
            f"{percent(wrong.old, 1)} now."
        )
        if merged := self.shares.get(MERGED):
            words += (
                f" Another {percent(merged.new - named.new, 1)} get the name of a merged class, "
                "which is easier to get right and says less."
            )
        is_worse = self.verdict in (WORSE, MIXED)
        return f"{_VERDICTS[self.verdict]}{setback_clause(self.got_worse, is_worse)}.", words

    def readable(self) -> pd.DataFrame:
        """`table` as it is printed."""
        lines = [
            (_SHARES[name], percent(each.old, 1), percent(each.new, 1), _points(each.change))
            for name, each in self.shares.items()
        ]
        return pd.DataFrame(lines, columns=["Test rows", "Present", "Edited", "Change, in points"])


def _points(change: Estimate) -> str:
    return f"{100 * change.value:+.1f} ± {100 * change.margin:.1f}".replace("-", "−")


def draft_table(study: Study, draft: Draft) -> pd.DataFrame:
    return hierarchy_table(draft.hierarchy, _former(study, draft))


def _former(study: Study, draft: Draft) -> dict[str, int]:
    return former_labels(study.hierarchy, study.spec.labels.aliases, draft)


def require_editing(study: Study) -> None:
    if study.dataset.learns and not (study.has_rows and study.can_answer):
        lacks = "its classifier" if study.has_rows else "its rows"
        raise InputError(
            "another hierarchy needs the model to be trained again, and the study was saved "
            f"without {lacks}. Start from its table."
        )


def edited_study(study: Study, draft: Draft, workers: Workers) -> Study:
    """Every row keeps its part. An imported model keeps its probabilities."""
    require_editing(study)
    tree, data = draft.hierarchy, study.dataset
    former = _former(study, draft)
    aliases = {label: tree.ids[node] or tree.paths[node] for label, node in former.items()}
    # The edits may have been suggested by the other rows, so no repeated run may test on those.
    parts = np.where(study.split.parts == TEST, TEST, OPEN if data.parts is None else data.parts)
    data = replace(
        data.on_hierarchy(tree, draft.numbers),
        parts=parts.astype(np.int8),
        spec=replace(study.spec, labels=replace(study.spec.labels, aliases=aliases)),
        name_vectors=data.name_vectors
        and _with_new_names(data.name_vectors, study.hierarchy, draft),
        card=replace(data.card, name=f"{data.card.name}, edited"),
    )
    if data.learns:
        trained = build_study(data, study.recipe, study.seed, workers, study.split)
        return replace(trained, rounds=study.rounds)
    places = np.searchsorted(tree.leaves, draft.numbers[study.hierarchy.leaves])
    return with_leaves_at(replace(study, dataset=data, policy=None, tour=(), origin=None), places)


def _with_new_names(known: NameVectors, original: Hierarchy, draft: Draft) -> NameVectors:
    """Each name that an edit has made gets the mean vector of the names that it is made of."""
    vectors = pd.DataFrame(known.of(original.names))[draft.is_kept]
    names = np.array(draft.hierarchy.names, object)[draft.numbers][draft.is_kept]
    means = vectors.groupby(names).mean()
    return replace(known, names=tuple(means.index), vectors=means.to_numpy())


def with_leaves_at(study: Study, places: Ints) -> Study:
    """An imported model's probability for each old leaf goes to that place among the new ones."""
    data, spec, tree = study.dataset, study.spec, study.hierarchy
    imported = data.imported
    assert imported
    assert isinstance(study.model, ImportedModel)
    sums = sparse.eye_array(len(tree.leaves), format="csr")[places]
    leaves = tuple(places[list(imported.leaves)].tolist())
    if imported.top_k:  # whose columns are the hierarchy's leaves
        leaves, names = tuple(range(len(tree.leaves))), leaf_features(tree)
        data = replace(data, spec=replace(spec, numbers=tuple(map(NumberColumn, names))))
        if study.has_rows:
            listed = sparse.coo_array(data.features.numbers)
            cells = listed.data, (listed.row, places[listed.col])
            numbers = sparse.csr_array(cells, (len(data), len(names)))
            data = replace(data, features=Features.from_numbers(numbers, names))
    return replace(
        study,
        dataset=replace(data, imported=replace(imported, leaves=leaves)),
        model=replace(study.model, leaves=leaves),
        outputs={part: _added_up(outputs, sums) for part, outputs in study.outputs.items()},
    )


def _added_up(outputs: Floats, sums: Matrix) -> Floats:
    """A sum is negated, as in `Model.outputs`, if the model has named none of its leaves."""
    return np.where((outputs > 0) @ sums > 0, 1, -1) * (abs(outputs) @ sums)


def compare(study: Study, edited: Study, draft: Draft, policy: Policy) -> Edited:
    """Both are tuned for the policy's goal, on the validation rows."""
    notes: list[str] = []
    goals = policy.goal, _translated(policy.goal, study.hierarchy, draft, notes)
    try:
        before, after = study.tune(goals[0]), edited.tune(goals[1])
    except InputError:
        if not policy.promise:
            raise
        notes.append(
            "No setting keeps the promise with both hierarchies, so they are compared without it."
        )
        before, after = (
            each.tune(replace(goal, promise=None))
            for each, goal in zip((study, edited), goals, strict=True)
        )
    if (before.rule, before.parameter) != (policy.rule, policy.parameter):
        notes.append(
            f"To be fair, both are tuned on the validation rows. So the present figures are for "
            f"{before}, and not for {policy}."
        )
    study, edited = replace(study, policy=before), replace(edited, policy=after)

    # What a label above a leaf can confirm differs between hierarchies.
    is_full = study.hierarchy.is_leaf[study.test.truth] & (study.test.weighting.weights > 0)
    if not is_full.any():
        raise InputError("no test row is labelled with a leaf, so none can compare hierarchies.")
    is_merged = (
        np.bincount(draft.numbers[study.hierarchy.leaves], minlength=len(draft.hierarchy)) > 1
    )
    old = _outcomes(study, before, np.zeros(len(study.hierarchy), bool))
    new, weighting = _outcomes(edited, after, is_merged), study.test.weighting.take(is_full)
    shares = {
        name: Shares.of(weighting, old[name][is_full], new[name][is_full])
        for name in old
        if name != MERGED or is_merged.any()
    }
    return Edited(edited, tuple(map(Note, notes)), draft, study, shares, int(is_full.sum()))


def _outcomes(study: Study, policy: Policy, is_merged: Bools) -> dict[str, Bools]:
    """For each test row. The name of a merged class is right, but it is not exact."""
    tree, test = study.hierarchy, study.test
    outcomes = test.judged(policy).rows.outcomes
    guesses = np.concatenate([tree.leaves[each.leaves.argmax(axis=1)] for each in test.beliefs()])
    is_right = outcomes == Outcome.RIGHT
    return {
        NAMED: is_right & ~is_merged[test.truth],
        MERGED: is_right,
        CAUTIOUS: np.isin(outcomes, [Outcome.TOO_CAUTIOUS, Outcome.NO_ANSWER]),
        WRONG: outcomes == Outcome.WRONG,
        FIRST_GUESS: guesses == test.truth,
    }


def _translated(goal: Goal, original: Hierarchy, draft: Draft, notes: list[str]) -> Goal:
    """The same goal, for the edited hierarchy's nodes and levels."""
    prices, promise, numbers = goal.prices, goal.promise, draft.numbers.tolist()
    if prices:
        lines = tuple(
            PriceLine(numbers[line.answer], line.truth and numbers[line.truth], line.price)
            for line in prices.lines
            if draft.is_kept[line.answer] and draft.is_kept[line.truth or 0]
        )
        if lost := len(prices.lines) - len(lines):
            notes.append(f"The prices lose {count(lost, 'line')} on classes that are gone.")
        prices = replace(prices, lines=lines)
    if promise and isinstance(promise.depth, int):
        promised = np.flatnonzero(original.levels == min(promise.depth, original.depth))
        depth = max(1, draft.level_of(promised))
        if depth != promise.depth:
            notes.append(f"The promise’s level {promise.depth} is now level {depth}.")
        promise = replace(promise, depth=depth)
    return replace(goal, prices=prices, promise=promise)
