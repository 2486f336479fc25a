"""A promise that is tested again as more labels come in has more chances to pass by luck.

So the looks at one sample share its risk, as in a group-sequential trial. A look's share depends
only on how much of the sample is labelled, and so nobody has to remember the earlier looks.
"""

from dataclasses import dataclass, replace
from typing import Self

from lbrm.core.promise import Promise

_WHEN_COMPLETE = 0.8
#: Times the share that is labelled. A look after every single label uses up what is left.
_BEFORE_THEN = 0.08


@dataclass(frozen=True)
class Look:
    """How far the labelling of a random sample had come when it was used."""

    #: The share of a promise's risk that a test may take now.
    risk: float = 1.0
    #: Rows that were passed over. Any of them may be wrong.
    skipped: int = 0

    @classmethod
    def at(cls, reached: int, planned: int, skipped: int = 0) -> Self:
        """
        >>> Look.at(200, 200).risk, Look.at(100, 200).risk
        (0.8, 0.04)
        """
        if reached >= planned:
            return cls(_WHEN_COMPLETE, skipped)
        return cls(_BEFORE_THEN * max(reached, 1) / planned, skipped)

    @property
    def is_early(self) -> bool:
        return self.risk < _WHEN_COMPLETE

    def test_of(self, promise: Promise) -> Promise:
        """What the rows must show at this look."""
        if self.risk == 1:
            return promise
        return replace(promise, confidence=1 - (1 - promise.confidence) * self.risk)


#: At rows that were all labelled before anyone looked.
ONLY_LOOK = Look()
