"""What got worse, as the end of a verdict's sentence."""

from collections.abc import Mapping

from lbrm.core.setbacks import NAMED, WRONG, Shares
from lbrm.display.numbers import percent

#: Each share's change, as it follows a subject.
WORSE_WORDS = {WRONG: "is wrong more often", NAMED: "names fewer exactly"}
BETTER_WORDS = {WRONG: "is wrong less often", NAMED: "names more exactly"}


def setback_clause(got_worse: Mapping[str, Shares], is_worse: bool = False) -> str:
    """Empty if nothing got worse. ``is_worse`` says that the verdict itself is bad.

    >>> from lbrm.core.intervals import Estimate
    >>> setback_clause({"wrong": Shares(0.05, 0.14, Estimate(0.09, 0.06, 0.12))})
    ', but is wrong more often (14.0% against 5.0%)'
    """
    phrases = [
        f"{WORSE_WORDS[name]} ({percent(each.new, 1)} against {percent(each.old, 1)}"
        f"{'' if each.is_clear else ', within noise'})"
        for name, each in got_worse.items()
    ]
    return f", {'and' if is_worse else 'but'} {' and '.join(phrases)}" if phrases else ""
