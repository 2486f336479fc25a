"""The sentences of `Diff.summary`, one at a time."""

from lbrm.workflows.diff.result import Diff


def verdict(found: Diff, old: str, new: str) -> str:
    return found.summary(old, new)[0].text


def outcomes(found: Diff) -> str:
    return found.summary()[1].text
