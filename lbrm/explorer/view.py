"""What the user of the explorer has chosen, and the same as a URL's parameters."""

import json
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from lbrm._utils.errors import InputError, quote
from lbrm.core.metrics import check_alpha
from lbrm.core.policy import Policy
from lbrm.core.prices import Prices, check_price
from lbrm.core.rules import find_rule, rules_for
from lbrm.dataset.split import HELD_OUT, HeldOut
from lbrm.studies.study import Study

#: The parameters of a URL that belong to the view, in the order in which they are applied.
SETTING_NAMES = ("wrong", "review", "rule", "alpha", "lambda")
URL_NAMES = (*SETTING_NAMES, "follow", "baseline", "rows", "row", "zoom", "picture", "others")
#: A tour's step keeps more than a URL does.
STEP_NAMES = (*URL_NAMES, "own", "start", "month")
#: What a tour's step can show large.
PICTURES = ("tree", "curves", "row")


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
    money: bool = False
    wrong: float = 10.0
    review: float = 2.0
    own: Mapping[str, Any] | None = None
    picture: str = PICTURES[0]
    others: bool = False
    start: float | None = None
    month: Sequence[float] | None = None

    @classmethod
    def of(cls, study: Study, policy: Policy) -> Self:
        return cls("", 0.0, 1.0, baseline=study.baseline).at(study, policy)

    @classmethod
    def setting_of(cls, policy: Policy) -> Self:
        return cls("", 0.0, 1.0)._with_setting(policy)

    @classmethod
    def from_browser(cls, given: Mapping[str, Any]) -> Self:
        """JSON makes no difference between 1 and 1.0."""
        numbers = {name: float(given[name]) for name in ("parameter", "alpha", "wrong", "review")}
        return cls(**{**given, **numbers})

    @property
    def setting(self) -> tuple[object, ...]:
        """What decides the answers, and how they are scored."""
        return self.rule, self.parameter, self.alpha, self.money and (self.wrong, self.review)

    def at(self, study: Study, policy: Policy) -> Self:
        """Looking at the same things, under another policy."""
        prices, moved = policy.prices, self._with_setting(policy)
        if moved.setting == self.setting:
            return self
        best = study.curve(policy.rule, prices=prices).tuned(policy.alpha, prices)
        baseline = self.baseline if self.baseline in rules_for(prices) else study.baseline
        return replace(moved, follow=policy.parameter == best, baseline=baseline, query=None)

    def _with_setting(self, policy: Policy) -> Self:
        moved = replace(self, rule=policy.rule.id, parameter=policy.parameter, alpha=policy.alpha)
        if not (prices := policy.prices):
            return replace(moved, money=False)
        return replace(moved, money=True, wrong=float(prices.wrong), review=float(prices.review))

    def prices(self, decided: Policy | None = None) -> Prices | None:
        """The sliders' two, with the lines and the currency of a policy that was ``decided``."""
        others = (decided and decided.prices) or Prices(0, 0)
        return replace(others, wrong=self.wrong, review=self.review) if self.money else None

    def policy(self, study: Study, decided: Policy | None = None) -> Policy:
        """A ``decided`` policy keeps what its rule learned and, if unmoved, all else."""
        prices = self.prices(decided)
        rule = study.rule(self.rule, prices)
        if decided is None or decided.rule.id != self.rule:
            return Policy(rule, self.parameter, self.alpha, None, prices)
        rule = decided.rule if rule.learns else rule
        if (rule, self.parameter) == (decided.rule, decided.parameter):
            return replace(decided, alpha=self.alpha, prices=prices)
        return Policy(rule, self.parameter, self.alpha, None, prices)

    def tuned(self, study: Study, decided: Policy | None = None) -> Self:
        """At the best parameter for its rule, and for its α or its prices."""
        prices = self.prices(decided)
        best = study.curve(self.rule, prices=prices).tuned(self.alpha, prices)
        return replace(self, parameter=best, follow=True)

    def after(self, before: "View", study: Study, decided: Policy | None = None) -> Self:
        """The browser's best parameter is exact only for the prices that its scene was made for."""
        is_repriced = self.setting[3] != before.setting[3]
        return self.tuned(study, decided) if self.follow and is_repriced else self

    def to_url(self) -> dict[str, str]:
        values = (
            *(f"{price:.15g}" if self.money else "" for price in (self.wrong, self.review)),
            self.rule,
            f"{self.alpha:.15g}",
            repr(self.parameter),
            str(int(self.follow)),
            self.baseline,
            self.part,
            "" if self.row is None else str(self.row),
            str(self.zoom or ""),
            "" if self.picture == PICTURES[0] else self.picture,
            "1" if self.others else "",
        )
        return {name: value for name, value in zip(URL_NAMES, values, strict=True) if value}

    def recorded(self) -> dict[str, str]:
        """As a tour's step keeps it."""
        more = {
            "own": json.dumps(self.own) if self.own and any(self.own.values()) else "",
            "start": "" if self.start is None else repr(self.start),
            "month": " ".join(map(repr, self.month or ())),
        }
        return self.to_url() | {name: value for name, value in more.items() if value}

    def with_url_value(self, study: Study, name: str, text: str) -> Self:
        """A new rule, α or price takes the best parameter, unless one follows."""
        match name:
            case "wrong" | "review":
                price: dict[str, Any] = {name: check_price(url_number(text))}
                return replace(self, money=True, **price).tuned(study)
            case "rule":
                return replace(self, rule=text).tuned(study)
            case "alpha":
                return replace(self, alpha=check_alpha(url_number(text))).tuned(study)
            case "lambda":
                parameter = find_rule(self.rule, self.prices()).check(url_number(text))
                return replace(self, parameter=parameter, follow=parameter == self.parameter)
            case "baseline":
                return replace(self, baseline=find_rule(text, self.prices()).id)
            case "zoom":
                return replace(self, zoom=_position(text, range(len(study.hierarchy)), "a node"))
            case "row":
                held_out = np.append(study.validation.rows, study.test.rows)
                return replace(self, row=_position(text, held_out, "a validation or test row"))
            case "picture":
                return replace(self, picture=_one_of(text, PICTURES))
            case "follow":
                return replace(self, follow=_one_of(text, ("0", "1")) == "1")
            case "others":
                return replace(self, others=_one_of(text, ("0", "1")) == "1")
            case "own":
                return replace(self, own=_own_row(text))
            case "start":
                return replace(
                    self, start=find_rule(self.rule, self.prices()).check(url_number(text))
                )
            case "month":
                before, _, after = text.partition(" ")
                return replace(self, month=[check_price(url_number(x)) for x in (before, after)])
            case _:
                return replace(self, part=_one_of(text, HELD_OUT))


def _position(text: str, among: Container[int], what: str) -> int:
    if not (text.isdecimal() and len(text) < 12 and int(text) in among):
        raise InputError(f"{quote(text)} is not {what}.")
    return int(text)


def _own_row(text: str) -> dict[str, Any]:
    with suppress(ValueError):
        match json.loads(text):
            case {"cells": dict(cells), "picture": str(picture)}:
                is_picture = not picture or picture.startswith("data:image/")
                if is_picture and all(isinstance(cell, str) for cell in cells.values()):
                    return {"cells": cells, "picture": picture}
    raise InputError("it is not a row of one’s own.")


def _one_of(text: str, options: tuple[str, ...]) -> Any:
    if text not in options:
        raise InputError(f"it must be {' or '.join(options)}, not {quote(text)}.")
    return text


def url_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{quote(text)} is not a number.") from None
