"""A study's validation rows or its test rows, and what the rules make of them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from lbrm.base.arrays import Ints
from lbrm.base.parallel import Workers
from lbrm.core.beliefs import Beliefs
from lbrm.core.curve import Curve, sweep
from lbrm.core.policy import Policy
from lbrm.core.prices import Prices
from lbrm.core.rules import Rule
from lbrm.core.staircase import Staircase
from lbrm.data.split import HeldOut
from lbrm.studies.cache import Cache
from lbrm.studies.scoring import ChunkScorer


class Part:
    """Each staircase and curve is computed once."""

    def __init__(self, name: HeldOut, scorer: ChunkScorer, jobs: int) -> None:
        self.name = name
        self.hierarchy = scorer.dataset.hierarchy
        #: Positions among the dataset's rows.
        self.rows = scorer.rows
        #: Of all the dataset's rows, and of these.
        self.labels = scorer.dataset.labels
        self.truth = self.labels[scorer.rows]
        self.weights = scorer.dataset.weights_of(scorer.rows)
        self.groups = scorer.dataset.groups_of(scorer.rows)
        self._scorer, self._jobs, self._cache = scorer, jobs, Cache()

    def __len__(self) -> int:
        return len(self.rows)

    def beliefs(self, among: Ints | None = None) -> Iterator[Beliefs]:
        """In chunks, for all rows or for some rising positions ``among`` them."""
        return self._scorer.beliefs(among)

    def independent(self, seed: int) -> "Part":
        """One row of each group, at random."""
        if (groups := self.groups) is None:
            return self

        def draw() -> Part:
            shuffled = np.random.default_rng(seed).permutation(len(self))
            kept = np.sort(shuffled[np.unique(groups[shuffled], return_index=True)[1]])
            outputs = None if self._scorer.outputs is None else self._scorer.outputs[kept]
            scorer = replace(self._scorer, rows=self.rows[kept], outputs=outputs)
            return Part(self.name, scorer, self._jobs)

        return self._cache.get(("independent", seed), draw)

    def fitted(self, rule: Rule) -> Rule:
        if not rule.learns:
            return rule
        return self._cache.get(("rule", rule), lambda: rule.fit(self.beliefs(), self.truth))

    def prepare(self, rules: Iterable[Rule], workers: Workers | None = None) -> None:
        """Build several rules' staircases in one pass over the rows."""
        if missing := [rule for rule in rules if ("staircase", rule) not in self._cache]:
            words = f"Scoring the {self.name} rows"
            built = self._scorer.staircases(missing, workers or Workers(self._jobs), words)
            for rule, staircase in zip(missing, built, strict=True):
                self._cache.put(("staircase", rule), staircase)

    def staircase(self, rule: Rule) -> Staircase:
        def build() -> Staircase:
            return self._scorer.staircases([rule], Workers(self._jobs), "")[0]

        return self._cache.get(("staircase", rule), build)

    def answers(self, policy: Policy) -> Ints:
        return self.staircase(policy.rule).at(policy.parameter)

    def curve(self, rule: Rule, prices: Prices | None = None) -> Curve:
        """One curve serves for all prices that have the same lines."""
        return self._cache.get(
            ("curve", rule, prices.lines if prices else None),
            lambda: sweep(
                rule, self.staircase(rule), self.hierarchy, self.truth, self.weights, prices
            ),
        )

    def on_unseen_half(self, rule: Rule, seed: int) -> tuple[Rule, Staircase, Ints]:
        """The rule fitted on half the rows; and the staircase and the truth of the other half."""

        def compute() -> tuple[Rule, Staircase, Ints]:
            shuffled = np.random.default_rng(seed).permutation(len(self))
            fitting, walking = map(np.sort, np.array_split(shuffled, 2))
            fitted = rule.fit(self.beliefs(fitting), self.truth[fitting])
            stairs = Staircase.join([fitted.staircase(each) for each in self.beliefs(walking)])
            return fitted, stairs, self.truth[walking]

        return self._cache.get(("half", rule, seed), compute)
