"""What each round of learning from a review queue left behind."""

from dataclasses import dataclass

from lbrm.core.looks import Look


@dataclass(frozen=True)
class Round:
    training_rows: int
    #: The shares of the test rows that its policy named exactly, and that it got wrong.
    exact: float
    wrong: float
    #: Audit rows that were skipped and never decided, in this round and all before it.
    skipped: int = 0
    #: Labels that were mended as releases up to 1.1 did it, which made held-out rows flatter.
    mended: int = 0
    #: The share of a promise's risk that this round's look at its audit may take.
    risk: float = 1.0
    #: The number of its project's classification; and whether no promise was earned since.
    revisions: int = 0
    awaits_audit: bool = False

    @property
    def look(self) -> Look:
        return Look(self.risk, self.skipped)
