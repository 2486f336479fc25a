"""What every stopping rule provides."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

from lbrm._utils.arrays import Floats, Ints
from lbrm._utils.errors import InputError
from lbrm.core.beliefs import Beliefs
from lbrm.core.staircase import Staircase


@dataclass(frozen=True)
class Rule(ABC):
    """The base class of stopping rules, which turn `Beliefs` into answers.

    A subclass writes `Rule.staircase`, and `lbrm.register` adds it to the product. It sets:

    - ``id``, by which commands and files name it, and ``title``, by which pages do.
    - ``summary``, which says in a sentence what it does.
    - Perhaps ``stops_because``, which completes "It stops here because …".
    - Perhaps its parameter's ``symbol`` ("t") and range, ``low`` (0) to ``high`` (1). A rule
      without a parameter has ``low == high``.
    - ``deeper_as_it_grows``, if a larger parameter gives deeper answers.

    >>> import lbrm
    >>> @lbrm.register
    ... class Sure(lbrm.Rule):
    ...     id, title = "sure", "Sure steps"
    ...     summary = "Steps down while the likeliest child has a share of at least t."
    ...
    ...     def staircase(self, beliefs):
    ...         return lbrm.descend(beliefs.descent.nodes, beliefs.descent.probability)
    >>> print(lbrm.study("foods").choose("sure", parameter=0.9))
    Sure steps at t = 0.9
    """

    #: What `fit` learned from labelled rows. Most rules learn nothing.
    learned: tuple[float, ...] = ()

    id: ClassVar[str]
    title: ClassVar[str]
    #: What the rule does, in a sentence for someone new to it.
    summary: ClassVar[str]
    #: Why it stops above a leaf; completes "It stops here because …".
    stops_because: ClassVar[str] = "the rule prefers the broader answer"
    #: The parameter's letter and range. A rule without one has ``low == high``.
    symbol: ClassVar[str] = "t"
    low: ClassVar[float] = 0.0
    high: ClassVar[float] = 1.0
    deeper_as_it_grows: ClassVar[bool] = False

    @abstractmethod
    def staircase(self, beliefs: Beliefs) -> Staircase:
        """Give each row's answer at every value of the parameter. Tuning and sliders read that.

        :param beliefs: the `Beliefs` of a batch of rows.
        :return: a `Staircase`, which `lbrm.descend` or `Staircase.from_table` builds.
        """

    def fit(self, chunks: Iterable[Beliefs], truth: Ints) -> Self:
        """A copy that has `learned` what it needs from these rows."""
        return self

    def fit_weighted(self, chunks: Iterable[Beliefs], truth: Ints, weights: Floats | None) -> Self:
        """As `fit`. Unless a rule overrides it, weights count only in tuning its parameter."""
        return self.fit(chunks, truth)

    def risks(self, beliefs: Beliefs) -> tuple[Floats, Floats] | None:
        """The precipitance and conservative risks along the descent, if the rule weighs them."""
        return None

    @property
    def learns(self) -> bool:
        return type(self).fit is not Rule.fit

    @property
    def tunable(self) -> bool:
        return self.low < self.high

    def check(self, parameter: float) -> float:
        if math.isfinite(parameter) and self.low <= parameter <= self.high:
            return float(parameter)
        if not self.tunable:
            raise InputError(f"{self.title} has no parameter.")
        upper = f"at most {self.high:g}" if self.high < math.inf else "finite"
        raise InputError(
            f"{self.title}’s {self.symbol} must be at least {self.low:g} and {upper}; "
            f"{parameter:g} is not."
        )
