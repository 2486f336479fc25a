"""What if new classes turn up? Some leaves are hidden, and the model is trained without them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lbrm._utils.arrays import Bools, Ints
from lbrm._utils.draws import random_source
from lbrm._utils.errors import InputError, count, quote_all
from lbrm._utils.parallel import Workers
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.metrics import Outcome, nearest_known, new_class_under
from lbrm.core.policy import Policy
from lbrm.core.prices import PriceLine
from lbrm.core.rules import find_rule
from lbrm.dataset.split import HELD_OUT, PARTS, TRAIN, Split
from lbrm.display.numbers import percent
from lbrm.display.results import Heading, Paragraph, Section, Table
from lbrm.studies.study import Study
from lbrm.studies.training import build_study
from lbrm.workflows.what_if.comparison import Comparison
from lbrm.workflows.what_if.world import World, require_retraining, row_weights


@dataclass(frozen=True, eq=False)
class UnseenComparison(Comparison):
    #: The paths of the hidden leaves, and their share of the rows.
    hidden: tuple[str, ...]
    row_share: float
    #: See the methods of `NewClasses` with these names.
    rules: pd.DataFrame
    landings: pd.DataFrame

    def figures(self) -> dict[str, Any]:
        return super().figures() | {
            "hidden": self.hidden,
            "row_share": self.row_share,
            "rules": self.rules.to_dict("index"),
            "landings": self.landings.to_dict("records"),
        }

    def sections(self) -> Iterator[Section]:
        yield from super().sections()
        leaves = count(len(self.hidden), "hidden leaf", "hidden leaves")
        names = quote_all(self.hidden, 3)
        yield Paragraph(f"{percent(self.row_share)} of the rows are of {leaves}: {names}")
        rules = self.rules.map("{:.3f}".format).reset_index()
        rules.columns = ["Rule", "HA on known classes", "HA on new classes"]
        yield Heading("Each rule, tuned on the known classes alone:")
        yield Table(rules, "Each rule on known and on new classes")


@dataclass(frozen=True, eq=False)
class NewClasses:
    #: The paths of the hidden leaves.
    hidden: tuple[str, ...]
    #: Knows neither those leaves nor their rows.
    known: Study
    #: The same model, with all held-out rows. Those of hidden leaves have a negative truth.
    mixed: Study
    #: For each row of `mixed`, the path of its real class.
    classes: NDArray[Any]
    #: For each node of the whole hierarchy, its number in the known one, or -1.
    numbers: Ints

    @property
    def is_new(self) -> Bools:
        return self.mixed.dataset.labels < 0

    @property
    def own_share(self) -> float:
        """The share of held-out rows that the hidden leaves have in the data."""
        return float(np.average(self.is_new, weights=self.mixed.dataset.weights))

    def translate(self, policy: Policy) -> Policy:
        """The same rule and parameter. Prices lose their lines on hidden classes."""
        prices, numbers = policy.prices, self.numbers.tolist()
        if prices:
            lines = tuple(
                PriceLine(numbers[line.answer], line.truth and numbers[line.truth], line.price)
                for line in prices.lines
                if min(numbers[line.answer], numbers[line.truth or 0]) >= 0
            )
            prices = replace(prices, lines=lines)
        rule = policy.rule
        if rule == find_rule(rule.id, policy.prices):
            rule = find_rule(rule.id, prices)
        elif rule.id == "th-tie":  # a threshold for each level, of which there may now be fewer
            rule = replace(rule, learned=rule.learned[: self.known.hierarchy.depth])
        return replace(policy, rule=rule, prices=prices)

    def world(self, policy: Policy, row_share: float) -> World:
        """In each held-out part, the new classes have this share of the weight."""
        if not 0 <= row_share <= 1:
            raise InputError(f"a share of the rows lies between 0 and 1; {row_share:g} does not.")
        weights = row_weights(self.mixed)
        for rows in map(self.mixed.split.rows, HELD_OUT):
            new = self.is_new[rows]
            for members, share in ((rows[new], row_share), (rows[~new], 1 - row_share)):
                weights[members] *= share / weights[members].sum()
        leaves = count(len(self.hidden), "hidden leaf", "hidden leaves")
        words = f"{percent(row_share)} rows of new classes ({leaves}: {quote_all(self.hidden, 3)})"
        return World(self.mixed, policy, weights, words, self.translate)

    def compare(self, policy: Policy, row_share: float) -> UnseenComparison:
        found = self.world(policy, row_share).compare()
        details = self.hidden, row_share, self.rules(policy), self.landings(policy)
        return UnseenComparison(found.study, found.policies, found.effective_rows, *details)

    def rules(self, policy: Policy) -> pd.DataFrame:
        """Each rule's test HA on both kinds of row, tuned as if no new class were expected."""
        test, prices = self.mixed.test, self.translate(policy).prices
        rules, new = self.known.rules(prices), test.truth < 0
        self.known.validation.prepare(rules)
        test.prepare(rules)
        table = {}
        for rule in rules:
            tuned = self.known.choose(rule.id, alpha=policy.alpha, prices=prices)
            table[rule.id] = [test.judged(tuned).take(rows).ha.value for rows in (~new, new)]
        return pd.DataFrame.from_dict(table, orient="index", columns=["ha_seen", "ha_unseen"])

    def answers(self, policy: Policy) -> tuple[Ints, Ints]:
        """For the test rows of the new classes, the nodes answered and each one's `Outcome`."""
        test = self.mixed.test
        judged = test.judged(self.translate(policy)).take(test.truth < 0)
        return judged.answers, judged.rows.outcomes

    def landings(self, policy: Policy) -> pd.DataFrame:
        """How many test rows of each new class get each answer, the most first."""
        test, (answers, outcomes) = self.mixed.test, self.answers(policy)
        new, paths = test.truth < 0, test.hierarchy.paths
        rows = pd.DataFrame(
            {
                "class": self.classes[test.rows[new]],
                "nearest_known": paths[test.truth[new]],
                "answer": paths[answers],
                "outcome": [Outcome(each).words for each in outcomes],
            }
        )
        return rows.value_counts().reset_index(name="rows")


def random_leaves(study: Study, share: float, seed: int) -> Ints:
    """This share of the leaves that have rows, and at least one."""
    if not 0 < share < 1:
        raise InputError(
            f"the share of unseen classes must lie strictly between 0 and 1, such as 0.2; "
            f"{share:g} does not."
        )
    leaves = np.intersect1d(study.hierarchy.leaves, study.dataset.labels)
    return random_source(seed).permutation(leaves)[: max(1, round(share * len(leaves)))]


def hide_classes(study: Study, nodes: Collection[int], workers: Workers) -> NewClasses:
    """Train again without these nodes and all below them. Every other row keeps its part."""
    require_retraining(study)
    tree, data, parts = study.hierarchy, study.dataset, study.split.parts
    is_hidden = np.any([tree.is_under(node)[tree.leaves] for node in nodes], axis=0)
    is_known = tree.leaf_sets @ ~is_hidden > 0
    used_labels = np.where(parts > TRAIN, data.truth, data.labels)
    data = replace(data, labels=used_labels, original_labels=None)
    is_new = ~is_known[data.labels]
    _require_rows(int((~is_hidden).sum()), is_new, study.split)
    smaller, numbers = _pruned(tree, is_known)
    labels = numbers[data.labels]
    ancestors = nearest_known(tree, data.labels[is_new], is_known)
    labels[is_new] = new_class_under(smaller, numbers[ancestors])
    data = replace(data, hierarchy=smaller, labels=labels)
    seen, held_out = np.flatnonzero(~is_new), np.flatnonzero(parts > TRAIN)
    known = build_study(data.take(seen), study.recipe, study.seed, workers, Split(parts[seen]))
    return NewClasses(
        tuple(tree.paths[tree.leaves[is_hidden]]),
        known,
        replace(known, dataset=data.take(held_out), split=Split(parts[held_out]), outputs={}),
        tree.paths[study.dataset.truth[held_out]],
        numbers,
    )


def _require_rows(known_leaves: int, is_new: Bools, split: Split) -> None:
    if known_leaves < 2:
        raise InputError(
            f"that leaves {count(known_leaves, 'class', 'classes')} to tell apart. Hide fewer."
        )
    for part in PARTS:
        rows = is_new[split.rows(part)]
        if rows.all():
            raise InputError(f"the classes that are left have no {part} row. Hide fewer.")
        if part in HELD_OUT and not rows.any():
            raise InputError(f"the hidden classes have no {part} row. Hide more, or larger ones.")


def _pruned(tree: Hierarchy, is_known: Bools) -> tuple[Hierarchy, Ints]:
    """The known nodes alone; and each node's number among them, or -1."""
    kept, numbers = np.flatnonzero(is_known), np.where(is_known, is_known.cumsum() - 1, -1)
    smaller = Hierarchy(
        tuple(tree.names[node] for node in kept),
        tuple(tuple(int(numbers[up]) for up in tree.parents[node]) for node in kept),
        tuple(tree.ids[node] for node in kept),
        tuple(int(numbers[node]) for node in tree.others if is_known[node]),
        tuple(tree.descriptions[node] for node in kept),
    )
    return smaller, numbers
