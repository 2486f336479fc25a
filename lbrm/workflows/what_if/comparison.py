"""How three policies fare in a changed world, in figures and in words."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from lbrm.core.policy import Policy
from lbrm.display.numbers import figure, mean_in_words, percent, share_in_words
from lbrm.display.results import Paragraph, Result, Section, Table
from lbrm.studies import promise_words as promises
from lbrm.studies.assessment import Assessment
from lbrm.studies.study import Study

PRESENT, NEVER_STOP, RETUNED = "present", "never_stop", "retuned"
POLICY_NAMES = {PRESENT: "Present policy", NEVER_STOP: "Never stop", RETUNED: "Retuned"}


@dataclass(frozen=True, eq=False)
class Comparison(Result):
    """On test rows."""

    study: Study = field(repr=False)
    #: `PRESENT`, `NEVER_STOP`, and `RETUNED` unless no setting keeps the present promise.
    policies: dict[str, Assessment]
    effective_rows: float
    notes: tuple[str, ...] = field(default=(), kw_only=True, repr=False)

    @property
    def present(self) -> Policy:
        return self.policies[PRESENT].policy

    @property
    def retuned(self) -> Policy | None:
        return self.policies[RETUNED].policy if RETUNED in self.policies else None

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame.from_dict(self.policy_figures()["policies"], orient="index")

    def policy_figures(self) -> dict[str, Any]:
        policies = {name: each.figures() for name, each in self.policies.items()}
        return {"policies": policies, "effective_rows": self.effective_rows}

    def figures(self) -> dict[str, Any]:
        return {"alpha": self.present.alpha} | self.policy_figures()

    def sections(self) -> Iterator[Section]:
        yield Paragraph(self.sentence(), is_lead=True)
        if outlook := self.promise_outlook():
            yield Paragraph(outlook)
        yield Paragraph(f"The test rows count as {self.effective_rows:,.0f} rows of equal weight.")
        yield Table(self.readable(), "Three policies in a changed world")

    def template(self) -> str:
        """The answer, with a gap for the present policy's share wrong and for each one's loss."""
        loss = "costs" if self.present.prices else "has an error of"
        retuned = " and {retuned} once retuned" if self.retuned else ""
        return (
            f"The present policy is wrong on {{wrong}} of rows and {loss} {{present}}, against "
            f"{{never_stop}} for never stopping{retuned}."
        )

    def sentence(self) -> str:
        losses = {name: figure(each.judged.loss.value) for name, each in self.policies.items()}
        wrong = percent(1 - self.policies[PRESENT].judged.ha.value)
        return self.template().format(wrong=wrong, **losses)

    def promise_outlook(self) -> str:
        """Whether the present promise survives; "" if there is none."""
        present, verbs = self.policies[PRESENT], promises.FUTURE
        if not (present.policy.promise and present.verdict):
            return ""
        sentences = [
            promises.verdict_in_words(self.study, present.policy.promise, present.verdict, verbs),
            promises.naming(present.judged.scores(), "the rows"),
        ]
        if (retuned := self.policies.get(RETUNED)) and retuned.verdict:
            sentences.append(f"Retuned for it, the promise {verbs[retuned.verdict.word]}.")
        else:
            sentences.append("On these validation rows, no setting of the rule can promise it.")
        return " ".join([*sentences, "This assumes that nothing else changes."])

    def readable(self) -> pd.DataFrame:
        """`table` as it is printed."""
        return pd.DataFrame(_cells(name, each) for name, each in self.policies.items())


def loss_name(policy: Policy) -> str:
    if not policy.prices:
        return "Error (WTIE)"
    currency = policy.prices.currency
    return f"Cost of a row ({currency})" if currency else "Cost of a row"


def _cells(name: str, found: Assessment) -> dict[str, str]:
    cells = {
        "Policy": POLICY_NAMES[name],
        "Setting": str(found.policy),
        "Not wrong (HA)": share_in_words(found.judged.ha),
        loss_name(found.policy): mean_in_words(found.judged.loss),
    }
    return cells | ({"Promise": found.verdict.word} if found.verdict else {})
