"""What the user of the explorer has chosen, and the same as a URL's parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from lbrm.base.errors import InputError, quote
from lbrm.core.policy import Policy
from lbrm.core.rules import find_rule
from lbrm.data.split import HELD_OUT, HeldOut
from lbrm.studies.study import Study

#: The parameters of a URL that belong to the view, in the order in which they are applied.
URL_NAMES = ("rule", "alpha", "lambda", "follow", "baseline", "rows", "row", "zoom")


@dataclass(frozen=True)
class View:
    """``types.js`` describes the fields."""

    rule: str
    parameter: float
    alpha: float
    follow: bool = True
    baseline: str = "std"
    part: HeldOut = "validation"
    row: int | None = None
    zoom: int = 0
    query: Mapping[str, Any] | None = None

    @classmethod
    def of(cls, study: Study, policy: Policy) -> Self:
        best = study.curve(policy.rule).best(policy.alpha)
        return cls(
            policy.rule.id, policy.parameter, policy.alpha, policy.parameter == best, study.baseline
        )

    @classmethod
    def from_browser(cls, given: Mapping[str, Any]) -> Self:
        """JSON makes no difference between 1 and 1.0."""
        return cls(**{**given, **{name: float(given[name]) for name in ("parameter", "alpha")}})

    @property
    def setting(self) -> tuple[object, ...]:
        """What decides the answers, and how they are scored."""
        return self.rule, self.parameter, self.alpha

    def at(self, study: Study, policy: Policy) -> Self:
        """Looking at the same things, under another policy."""
        if self.setting == (policy.rule.id, policy.parameter, policy.alpha):
            return self
        other = self.of(study, policy)
        return replace(other, baseline=self.baseline, part=self.part, row=self.row, zoom=self.zoom)

    def policy(self, study: Study, decided: Policy | None = None) -> Policy:
        """A policy that was ``decided`` keeps its own fitted rule and, if unmoved, its promise."""
        if decided is None or decided.rule.id != self.rule:
            return Policy(study.rule(self.rule), self.parameter, self.alpha)
        promise = decided.promise if self.parameter == decided.parameter else None
        return Policy(decided.rule, self.parameter, self.alpha, promise)

    def to_url(self) -> dict[str, str]:
        values = (
            self.rule,
            f"{self.alpha:.15g}",
            repr(self.parameter),
            str(int(self.follow)),
            self.baseline,
            self.part,
            "" if self.row is None else str(self.row),
            str(self.zoom or ""),
        )
        return {name: value for name, value in zip(URL_NAMES, values, strict=True) if value}

    def with_url_value(self, study: Study, name: str, text: str) -> Self:
        """A new rule or α takes the best parameter, unless one follows."""
        if name in ("rule", "alpha"):
            rule, alpha = (text, self.alpha) if name == "rule" else (self.rule, url_number(text))
            best = study.curve(rule).best(alpha)
            return replace(self, rule=rule, alpha=alpha, parameter=best, follow=True)
        if name == "lambda":
            parameter = find_rule(self.rule).check(url_number(text))
            return replace(self, parameter=parameter, follow=parameter == self.parameter)
        if name == "baseline":
            return replace(self, baseline=find_rule(text).id)
        if name == "zoom":
            if not (text.isdecimal() and len(text) < 12 and int(text) < len(study.hierarchy)):
                raise InputError(f"{quote(text)} is not a node’s number.")
            return replace(self, zoom=int(text))
        if name == "row":
            if not (text.isdecimal() and len(text) < 12):
                raise InputError(f"{quote(text)} is not a row’s number.")
            if not any(int(text) in study.part(part).rows for part in HELD_OUT):
                raise InputError(f"row {text} is not a validation or test row.")
            return replace(self, row=int(text))
        options: dict[str, Any] = (
            {"0": False, "1": True} if name == "follow" else {p: p for p in HELD_OUT}
        )
        if text not in options:
            raise InputError(f"it must be {' or '.join(options)}, not {quote(text)}.")
        return replace(self, **{"follow" if name == "follow" else "part": options[text]})


def url_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{quote(text)} is not a number.") from None
