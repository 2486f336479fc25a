"""A study: a dataset, its split and a model, with the exact curves that follow from them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import numpy as np

from lbrm import models
from lbrm.base import limits
from lbrm.base.arrays import Floats, Ints
from lbrm.base.errors import InputError, count, note
from lbrm.base.parallel import Workers
from lbrm.core.beliefs import Beliefs
from lbrm.core.curve import Curve, sweep
from lbrm.core.explanation import Explanation, explain
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.metrics import Scores, check_alpha, score
from lbrm.core.policy import Policy, Promise, boldest_keeping
from lbrm.core.rules import RULES, Rule, find_rule
from lbrm.core.staircase import Staircase
from lbrm.data.dataset import Dataset
from lbrm.data.features import Features, Schema, Streamed
from lbrm.data.split import HeldOut, Split
from lbrm.models.model import ImportedModel, Model

T = TypeVar("T")

HELD_OUT: tuple[HeldOut, ...] = ("validation", "test")
IMPORTED = "imported"
#: In place of a rule's id: whichever does best on the validation rows.
BEST_RULE = "best"
_FEW_TEST_ROWS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """Made by `lbrm.study` or `lbrm.load`.

    Parameters are chosen on validation rows, and scores come from test rows. A row is known
    by its position among the dataset's labelled rows.
    """

    dataset: Dataset
    split: Split
    model: Model
    #: The columns that the model reads.
    schema: Schema
    #: The model's name, or the scikit-learn classifier that it was made from.
    recipe: Any
    seed: int
    #: The model's outputs for each held-out part, unless they are too large to keep.
    outputs: Mapping[HeldOut, Floats]
    #: The policy that was saved with the study, if any.
    policy: Policy | None = None
    jobs: int = -1
    _cache: dict[Any, Any] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return f"Study({self.dataset!r}, model={self.model_name!r}, seed={self.seed})"

    @property
    def hierarchy(self) -> Hierarchy:
        return self.dataset.hierarchy

    @property
    def model_name(self) -> str:
        return models.model_name(self.recipe)

    def choose(
        self, rule: str = "lbrm", *, alpha: float = 1.0, parameter: float | None = None
    ) -> Policy:
        """The rule at its least validation WTIE, or at ``parameter``.

        The rule ``"best"`` is whichever has the least validation WTIE.
        """
        if rule == BEST_RULE:
            if parameter is not None:
                raise InputError("a parameter belongs to one rule. Name the rule too.")
            self.prepare(RULES, "validation")
            return self._least_error([self.choose(each, alpha=alpha) for each in RULES])
        if parameter is None:
            parameter = self.curve(rule).best(alpha)
        return Policy(self.rule(rule), parameter, alpha)

    def promise(
        self, accuracy: float, *, confidence: float = 0.95, rule: str = "lbrm", alpha: float = 1.0
    ) -> Policy:
        """The boldest setting whose HA is at least ``accuracy``, with that confidence.

        With the rule ``"best"``, all tunable rules share the risk of a broken promise, and
        the one with the least validation WTIE is kept.
        """
        promise = Promise(accuracy, confidence)
        tunable = [each for each in RULES.values() if each.tunable]
        rules = tunable if rule == BEST_RULE else [find_rule(rule)]
        self.prepare([each.id for each in rules], "validation")
        policies, refusals = [], []
        for each in rules:
            try:
                fitted, parameter = self._keep(promise.shared_among(len(rules)), each)
                policies.append(Policy(fitted, parameter, check_alpha(alpha), promise))
            except InputError as refusal:
                refusals.append(refusal)
        if not policies:
            raise refusals[0]
        return self._least_error(policies)

    def score(self, policy: Policy, part: HeldOut = "test") -> Scores:
        """WTIE, HA and HF."""
        return score(self.hierarchy, self.answers(policy, part), self.truth(part), policy.alpha)

    def explain(self, policy: Policy, row: int) -> Explanation:
        """Each node's probabilities and risks on the way to one row's answer."""
        return explain(policy, self.row_beliefs(row))

    def curve(self, rule: str | Rule = "lbrm", part: HeldOut = "validation") -> Curve:
        """Every metric at every value of the rule's parameter."""
        fitted = self.rule(rule)
        return self.remember(
            ("curve", fitted, part),
            lambda: sweep(fitted, self.staircase(fitted, part), self.hierarchy, self.truth(part)),
        )

    # What follows serves the rest of the package, and is not public.

    def remember(self, key: Any, compute: Callable[[], T]) -> T:
        """Keys must come from a small set, since nothing is forgotten while the study lives."""
        if key not in self._cache:
            self._cache.setdefault(key, compute())  # two threads may both compute; one result stays
        return self._cache[key]

    @property
    def has_rows(self) -> bool:
        """False for a study that was saved without its rows' values."""
        return self.dataset.features.schema == self.schema

    @property
    def can_retrain(self) -> bool:
        return self.has_rows and not self.dataset.imported

    @property
    def notes(self) -> tuple[str, ...]:
        notes, trained = list(self.dataset.notes), self.dataset.labels[self.split.rows("train")]
        unseen = np.setdiff1d(self.hierarchy.leaves, trained)
        if len(trained) and len(unseen) and not self.dataset.imported:
            what = "Leaves without training rows get probability 0"
            notes.append(note(what, len(unseen), "leaf", self.hierarchy.paths[unseen[0]], "leaves"))
        if (tested := len(self.rows("test"))) < _FEW_TEST_ROWS:
            notes.append(f"With only {count(tested, 'test row')}, every figure is very rough.")
        return tuple(notes)

    def rows(self, part: HeldOut) -> Ints:
        if part not in HELD_OUT:
            raise InputError(f"only validation and test rows are scored, not {part} rows.")
        return self.remember(("rows", part), lambda: self.split.rows(part))

    def truth(self, part: HeldOut) -> Ints:
        return self.dataset.labels[self.rows(part)]

    def rule(self, given: str | Rule) -> Rule:
        """The rule of that id, fitted on the validation rows; or a fitted rule as it is."""
        if isinstance(given, Rule):
            return given
        rule = find_rule(given)
        return self.remember(
            ("rule", rule), lambda: rule.fit(self.beliefs("validation"), self.truth("validation"))
        )

    def answers(self, policy: Policy, part: HeldOut) -> Ints:
        return self.staircase(policy.rule, part).at(policy.parameter)

    def staircase(self, rule: Rule, part: HeldOut) -> Staircase:
        self._build([rule], part, Workers(self.jobs))
        return self._cache["staircase", rule, part]

    def prepare(
        self, rules: Iterable[str | Rule], part: HeldOut, workers: Workers | None = None
    ) -> None:
        """Build several rules' staircases in one pass over the rows."""
        self._build([self.rule(each) for each in rules], part, workers or Workers(self.jobs))

    def beliefs(self, part: HeldOut, among: Ints | None = None) -> Iterator[Beliefs]:
        """In chunks, for a part's rows or for some rising positions ``among`` them."""
        return (make() for make in self._belief_makers(part, among))

    def row_beliefs(self, row: int) -> Beliefs:
        if not 0 <= row < len(self.dataset):
            raise InputError(f"the rows are numbered 0 to {len(self.dataset) - 1}; {row} is not.")
        for part in HELD_OUT:
            if len(position := np.flatnonzero(self.rows(part) == row)):
                return next(self.beliefs(part, position))
        features = self.dataset.features.take(np.array([row])).loaded()
        return self.model.beliefs(self.hierarchy, features)

    @property
    def _chunk_rows(self) -> int:
        """Fewer than a model takes at once, since some rules hold a dozen arrays of that size."""
        return -(-chunk_rows(self.hierarchy, self.dataset.features) // 3)

    def _belief_makers(self, part: HeldOut, among: Ints | None) -> Iterator[Callable[[], Beliefs]]:
        tree, size = self.hierarchy, self._chunk_rows
        if part in self.outputs:
            outputs = self.outputs[part] if among is None else self.outputs[part][among]
            for start in range(0, len(outputs), size):
                yield partial(self.model.read, tree, outputs[start : start + size])
        else:
            rows = self.rows(part) if among is None else self.rows(part)[among]
            for features in self.dataset.features.chunks(size, rows):
                yield partial(self.model.beliefs, tree, features)

    def _build(self, rules: Sequence[Rule], part: HeldOut, workers: Workers) -> None:
        missing = [rule for rule in rules if ("staircase", rule, part) not in self._cache]
        if not missing:
            return
        tasks = (partial(_staircases, missing, make) for make in self._belief_makers(part, None))
        total = -(-len(self.rows(part)) // self._chunk_rows)
        chunks = list(workers.run(tasks, total, f"Scoring the {part} rows"))
        for rule in missing:
            self._cache["staircase", rule, part] = Staircase.join([c.pop(0) for c in chunks])

    def _least_error(self, policies: list[Policy]) -> Policy:
        return min(policies, key=lambda policy: round(self.score(policy, "validation").wtie, 12))

    def _keep(self, promise: Promise, rule: Rule) -> tuple[Rule, float]:
        """The fitted rule and the parameter that keep a promise."""
        truth = self.truth("validation")
        needed = promise.rows_needed * (2 if rule.learns else 1)
        if len(truth) < needed:
            raise InputError(
                f"a promise of {100 * promise.accuracy:g}% accuracy at this confidence needs at "
                "least "
                f"{needed:,} validation rows with {rule.title}, and there are {len(truth):,}. "
                "Add rows, or ask for less."
            )
        curve = (
            self.remember(("halves", rule), lambda: self._halves(rule))
            if rule.learns
            else self.curve(rule)
        )
        return curve.rule, boldest_keeping(promise, curve)

    def _halves(self, rule: Rule) -> Curve:
        """Fit on half the validation rows and sweep the rest, whose labels it has not seen."""
        truth = self.truth("validation")
        shuffled = np.random.default_rng(self.seed).permutation(len(truth))
        fitting, walking = map(np.sort, np.array_split(shuffled, 2))
        rule = rule.fit(self.beliefs("validation", fitting), truth[fitting])
        stairs = Staircase.join([rule.staircase(b) for b in self.beliefs("validation", walking)])
        return sweep(rule, stairs, self.hierarchy, truth[walking])


def _staircases(rules: Sequence[Rule], make: Callable[[], Beliefs]) -> list[Staircase]:
    beliefs = make()
    return [rule.staircase(beliefs) for rule in rules]


def chunk_rows(hierarchy: Hierarchy, features: Features) -> int:
    """How many rows to score at once."""
    numbers = features.numbers
    width = numbers.shape[1] if isinstance(numbers, np.ndarray | Streamed) else 0
    return max(1, limits.CHUNK_CELLS // max(len(hierarchy), width, 100))


def build_study(
    dataset: Dataset, recipe: Any, seed: int, workers: Workers, split: Split | None = None
) -> Study:
    """Split the rows and train, unless the dataset already holds probabilities."""
    split = split or dataset.split(seed)
    if dataset.imported:
        imported = ImportedModel(dataset.imported.leaves, dataset.imported.logits)
        return assemble(dataset, split, imported, IMPORTED, seed, workers)
    rows = split.rows("train")
    features, labels = dataset.features.take(rows), dataset.labels[rows]
    model = models.train(recipe, dataset.hierarchy, features, labels, seed, workers.stage(0, 0.9))
    del features
    return assemble(dataset, split, model, recipe, seed, workers.stage(0.9, 1))


def assemble(
    dataset: Dataset, split: Split, model: Model, recipe: Any, seed: int, workers: Workers
) -> Study:
    """Bundle a trained model, keeping its held-out outputs if they are small enough."""
    outputs = {}
    parts = {part: rows for part in HELD_OUT if len(rows := split.rows(part))}
    if sum(map(len, parts.values())) * len(dataset.hierarchy) <= limits.KEPT_CELLS:
        for at, (part, rows) in enumerate(parts.items()):
            outputs[part] = model_outputs(model, dataset, rows, workers.stage(at / 2, (at + 1) / 2))
    return Study(
        dataset, split, model, dataset.features.schema, recipe, seed, outputs, jobs=workers.jobs
    )


def model_outputs(model: Model, dataset: Dataset, rows: Ints, workers: Workers) -> Floats:
    size = chunk_rows(dataset.hierarchy, dataset.features)
    chunks = dataset.features.chunks(size, rows)
    tasks = (partial(model.outputs, dataset.hierarchy, chunk) for chunk in chunks)
    return np.concatenate(list(workers.run(tasks, -(-len(rows) // size), "Scoring held-out rows")))
