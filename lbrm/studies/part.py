"""Labelled rows that the model has not seen, and what the rules make of them."""

import threading
from collections.abc import Hashable, Iterable, Iterator
from copy import copy
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np

from lbrm._utils.arrays import Floats, Ints
from lbrm._utils.parallel import Workers
from lbrm.core.beliefs import Beliefs
from lbrm.core.curve import Curve, sweep
from lbrm.core.hierarchy import ROOT
from lbrm.core.intervals import Weighting, one_of_each
from lbrm.core.judged import Judged
from lbrm.core.looks import ONLY_LOOK, Look
from lbrm.core.policy import Basis, Policy
from lbrm.core.prices import Prices
from lbrm.core.rules import Rule
from lbrm.core.staircase import Staircase
from lbrm.studies.scoring import ChunkScorer

T = TypeVar("T")

# Several for each rule. Users' prices make any number of keys, so the least recently used go.
_MOST_KEPT = 64
_lock = threading.Lock()


class Cache(Generic[T]):
    """A mapping that forgets."""

    def __init__(self) -> None:
        self._values: dict[Hashable, T] = {}

    def get(self, key: Hashable) -> T | None:
        value = self._values.get(key)
        return None if value is None else self.put(key, value)

    def put(self, key: Hashable, value: T) -> T:
        """Gives the value that is kept, which is an earlier one if two threads computed it."""
        with _lock:
            kept = self._values[key] = self._values.pop(key, value)
            if len(self._values) > _MOST_KEPT:
                del self._values[next(iter(self._values))]
        return kept


class Part:
    """A study's validation or test rows, the same with other weights, or new rows.

    Each staircase and curve is computed once.
    """

    def __init__(
        self,
        basis: Basis,
        scorer: ChunkScorer,
        classes: Ints,
        seed: int,
        jobs: int,
        look: Look = ONLY_LOOK,
    ) -> None:
        #: What a policy that is tuned here records.
        self.basis = basis
        self.hierarchy = scorer.dataset.hierarchy
        #: Positions among the dataset's rows.
        self.rows = scorer.rows
        self.truth = scorer.dataset.truth[scorer.rows]
        self.weights = scorer.dataset.weights_of(scorer.rows)
        #: Rows with one number are one observation: of one group, or copies of each other.
        self.groups = scorer.dataset.units_of(scorer.rows)
        #: The labels that such rows can have, whether or not one of these has them.
        self.classes = classes
        self.look = look
        self._scorer, self._seed, self._jobs = scorer, seed, jobs
        # No weight changes these two, so reweighted copies share them.
        self._staircases, self._subsets = Cache[Staircase](), Cache[Part]()
        self._curves, self._fitted_rules = Cache[Curve](), Cache[Rule]()

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def name(self) -> str:
        return self.basis.origin

    @property
    def weighting(self) -> Weighting:
        return Weighting.of(len(self), self.weights, self.groups)

    @property
    def branches(self) -> list[int]:
        """The top-level branches that such rows can belong to."""
        tree = self.hierarchy
        return [int(top) for top in tree.children[ROOT] if tree.is_under(top)[self.classes].any()]

    def reweighted(self, weights: Floats, classes: Ints) -> "Part":
        """The same rows in another world, which has only these ``classes``."""
        part = copy(self)
        part.basis = replace(self.basis, origin=f"reweighted {self.name}")
        part.weights, part.classes = weights, classes
        part._curves, part._fitted_rules = Cache(), Cache()
        return part

    def as_if_complete(self) -> "Part":
        return Part(self.basis, self._scorer, self.classes, self._seed, self._jobs)

    def independent(self) -> "Part":
        """One row of each group, at random."""
        if self.groups is None:
            return self
        return self._subset("independent", one_of_each(self.groups, self._seed))

    def halves(self) -> tuple["Part", "Part"]:
        """At random."""
        first, second = np.array_split(np.random.default_rng(self._seed).permutation(len(self)), 2)
        return self._subset("first", np.sort(first)), self._subset("second", np.sort(second))

    def beliefs(self, among: Ints | None = None) -> Iterator[Beliefs]:
        """In chunks, for all rows or for some rising positions ``among`` them."""
        return (self._scorer if among is None else self._scorer.take(among)).beliefs()

    def fitted(self, rule: Rule) -> Rule:
        """The rule with whatever it learns from these rows."""
        if not rule.learns:
            return rule
        if (kept := self._fitted_rules.get(rule)) is not None:
            return kept
        fitted = rule.fit_weighted(self.beliefs(), self.truth, self.weights)
        return self._fitted_rules.put(rule, fitted)

    def staircase(self, rule: Rule) -> Staircase:
        if (kept := self._staircases.get(rule)) is not None:
            return kept
        (staircase,) = self._scorer.staircases([rule], Workers(self._jobs), "")
        return self._staircases.put(rule, staircase)

    def prepare(self, rules: Iterable[Rule], workers: Workers | None = None) -> None:
        """Build several rules' staircases in one pass over the rows, before they are asked for."""
        if missing := [rule for rule in rules if self._staircases.get(rule) is None]:
            words = f"Scoring the {self.name} rows"
            built = self._scorer.staircases(missing, workers or Workers(self._jobs), words)
            for rule, staircase in zip(missing, built, strict=True):
                self._staircases.put(rule, staircase)

    def answers(self, policy: Policy) -> Ints:
        return self.staircase(policy.rule).at(policy.parameter)

    def judged(self, policy: Policy) -> Judged:
        return Judged(policy, self.hierarchy, self.answers(policy), self.truth, self.weighting)

    def curve(self, rule: Rule, prices: Prices | None = None) -> Curve:
        """One curve serves for all prices that have the same lines."""
        key = rule, prices.lines if prices else None
        if (kept := self._curves.get(key)) is not None:
            return kept
        curve = sweep(rule, self.staircase(rule), self.hierarchy, self.truth, self.weights, prices)
        return self._curves.put(key, curve)

    def _subset(self, name: str, positions: Ints) -> "Part":
        subset = self._subsets.get(name)
        if subset is None:
            scorer = self._scorer.take(positions)
            subset = Part(self.basis, scorer, self.classes, self._seed, self._jobs, self.look)
            self._subsets.put(name, subset)
        if self.weights is None and subset.classes is self.classes:
            return subset
        return subset.reweighted(self.weighting.weights[positions], self.classes)
