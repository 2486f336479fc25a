"""The four outcomes in a newcomer's words, and as whole numbers of a hundred."""

from collections.abc import Sequence

import numpy as np

from lbrm.core.metrics import Outcome
from lbrm.display.numbers import percent

#: In the order of `Outcome`.
PLAIN_WORDS = ("named exactly", "true, but broader", "no answer", "wrong")


def of_hundred(counts: Sequence[float]) -> list[int]:
    """They sum to 100. The wrong ones are rounded on their own, so that they agree with HA.

    >>> of_hundred([634, 51, 51, 264])
    [64, 5, 5, 26]
    """
    exact = 100 * np.array(counts) / sum(counts)
    others, wrong = exact[: Outcome.WRONG], round(exact[Outcome.WRONG])
    whole = np.floor(others).astype(int)
    whole[np.argsort(whole - others, kind="stable")[: 100 - wrong - whole.sum()]] += 1
    return [*whole.tolist(), wrong]


def percents(counts: Sequence[float]) -> list[str]:
    """As `of_hundred`, but a few rows are not shown as none.

    >>> percents([900, 96, 0, 4])
    ['90%', '10%', '0%', '0.4%']
    """
    wholes, total = of_hundred(counts), sum(counts)
    return [
        f"{whole}%" if 0 < whole < 100 else percent(number / total)
        for whole, number in zip(wholes, counts, strict=True)
    ]


def sentence(counts: Sequence[float], noun: str) -> str:
    """
    >>> sentence([10, 53, 36, 1], "foods")
    'Of 100 foods, 10 are named exactly, 53 get a broader answer, 36 get none and 1 is wrong.'
    >>> sentence([996, 0, 0, 4], "rows")
    'Of 100 rows, 99.6 are named exactly, 0 get a broader answer, 0 get none and 0.4 are wrong.'
    >>> sentence([830, 0, 4, 166], "rows")
    'Of 100 rows, 83 are named exactly, 0 get a broader answer, <1 get none and 17 are wrong.'
    """
    exact, broader, none, wrong = (each.removesuffix("%") for each in percents(counts))
    # A fraction beside whole numbers would seem to bring their sum past 100.
    broader, none = ("<1" if each.startswith(("0.", "<")) else each for each in (broader, none))
    return (
        f"Of 100 {noun}, {exact} {'is' if exact == '1' else 'are'} named exactly, "
        f"{broader} {'gets' if broader == '1' else 'get'} a broader answer, "
        f"{none} {'gets' if none == '1' else 'get'} none and "
        f"{wrong} {'is' if wrong == '1' else 'are'} wrong."
    )
