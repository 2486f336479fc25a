"""The policies that a study has had, each with a few words on how it came about."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from lbrm.core.policy import Policy
from lbrm.core.promise import LEAF, Promise
from lbrm.display import numbers


class Way(StrEnum):
    """How Decide chooses a policy."""

    KEEP = "keep"
    PRICES = "prices"
    COSTS = "costs"
    PROMISE = "promise"


class Adoption(NamedTuple):
    """Where a policy from What if comes from."""

    #: The question and its settings.
    world: Hashable
    #: The policy with the goal that it was retuned for. That may have a promise, which it has not.
    aim: Policy


@dataclass(frozen=True, eq=False)
class Entry:
    policy: Policy
    #: Completes "The policy is LBRM at λ = 56: …".
    how: str
    way: Way = Way.KEEP
    #: It comes from a slider or a link, and not from a decision.
    is_trial: bool = False
    adoption: Adoption | None = None
    #: `History.append` sets these two. The second is the entry whose promise has been dropped.
    before: "Entry | None" = field(default=None, repr=False)
    dropped: "Entry | None" = field(default=None, repr=False)

    @classmethod
    def tuned(cls, policy: Policy, origin: str = "", way: Way | None = None) -> "Entry":
        """For a policy that is at its best for its goal."""
        how = f"{_aim(policy)}, on {policy.basis}" if policy.basis else _aim(policy)
        return cls(policy, f"{how} ({origin})" if origin else how, way or way_of(policy))

    @classmethod
    def saved(cls, policy: Policy) -> "Entry":
        """Its file does not say whether its α and prices are those that it was tuned for."""
        if policy.promise:
            return cls.tuned(policy, "saved with the study")
        chosen = f", chosen on {policy.basis}" if policy.basis else ""
        return cls(policy, f"saved with the study{chosen}", way_of(policy))


class History:
    """The last entry is the present policy, and each leads to the one `before` it."""

    def __init__(self, first: Entry) -> None:
        self.present = first

    def __iter__(self) -> Iterator[Entry]:
        """From the present back."""
        entry: Entry | None = self.present
        while entry:
            yield entry
            entry = entry.before

    def append(self, entry: Entry) -> None:
        before, dropped = self.present, None
        if before.policy.promise and not entry.policy.promise:
            dropped = before
        elif entry.is_trial and not entry.policy.promise:  # one drag is often followed by more
            dropped = before.dropped
        self.present = replace(entry, before=before, dropped=dropped)

    def undo(self, entry: Entry) -> None:
        """Bring back the policy before ``entry``. What another tab has chosen since is kept."""
        if entry.before and entry is self.present:
            self.present = entry.before
        elif entry.before:
            self.append(entry.before)


def way_of(policy: Policy) -> Way:
    if policy.promise:
        return Way.PROMISE
    return Way.PRICES if policy.prices else Way.KEEP


def is_same(one: Policy, other: Policy) -> bool:
    """Equal, also in how their costs are shown, which ``==`` leaves out."""
    if one != other or not (one.prices and other.prices):
        return one == other
    return vars(one.prices) == vars(other.prices)


def promised(promise: Promise) -> str:
    """
    >>> promised(Promise(0.9, 0.95, LEAF, each_branch=True))
    '90% of exact answers in every branch'
    """
    words = numbers.exact_percent(promise.accuracy)
    if promise.depth:
        words += " of exact answers" if promise.depth == LEAF else f" at level {promise.depth}"
    return f"{words} in every branch" if promise.each_branch else words


def _aim(policy: Policy) -> str:
    if policy.promise:
        return f"promised {promised(policy.promise)}"
    if not policy.rule.tunable and not policy.best_of_rules:
        return "a rule with nothing to tune"
    if prices := policy.prices:
        wrong, review = (numbers.price(x, prices.currency) for x in (prices.wrong, prices.review))
        return f"the least cost at {wrong} a wrong answer and {review} a review"
    return f"the least error at α = {policy.alpha:.3g}"
