"""Tasks for the explorer, made from any study and judged on its validation rows.

A stretch of one rule's slider is drawn at random, and the targets are the worst figures within
it. It is kept only if it leaves a fair range of solutions, among which is no rule's best setting.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lbrm._utils.arrays import Bools, Floats
from lbrm.core.metrics import Outcome, Totals
from lbrm.core.policy import Policy
from lbrm.core.rules import RULES, Rule
from lbrm.explorer.scene import positions
from lbrm.studies.study import Study

DEFAULT_STUDENTS, MOST_VARIANTS = 100, 1000
#: The rule on which every challenge starts, and those on which the one for another rule is made.
FIRST_RULE, OTHER_RULES = "lbrm", ("darts", "th-tie", "climbing")
_ALPHAS = tuple(step / 20 for step in range(22, 37))
_USUAL_ALPHA = 1.5
#: Shares of the slider: the stretch that is drawn, the most that may solve it, and its dull ends.
_STRETCH, _MOST_SOLVING, _ENDS = 0.07, 0.25, 0.1
#: Settings that keep less than this share of the exact answers are drawn last.
_LEAST_USEFUL = 0.15


@dataclass(frozen=True)
class Figure:
    """A percentage of the rows, with these ``outcomes``; or else the ``metric``."""

    #: With a place for the value.
    words: str
    outcomes: tuple[Outcome, ...] = ()
    metric: str = ""

    @property
    def decimals(self) -> int:
        return 3 if self.metric else 1

    def of(self, totals: Totals, alpha: float) -> Floats:
        if self.metric:
            return totals.wtie(alpha) if self.metric == "wtie" else totals.hf
        return 100 * totals.outcome_counts[:, self.outcomes].sum(axis=1) / totals.rows

    def said(self, value: float, bound: str = "") -> str:
        return self.words.format(f"{bound} {value:.{self.decimals}f}".strip())


_EXACT = Figure("{}% named exactly", (Outcome.RIGHT,))
_WRONG = Figure("{}% wrong", (Outcome.WRONG,))
_SILENT = Figure("{}% with no answer", (Outcome.NO_ANSWER,))
_UNNAMED = Figure("{}% left to people", (Outcome.TOO_CAUTIOUS, Outcome.NO_ANSWER))
_ERROR = Figure("an error of {}", metric="wtie")
_OVERLAP = Figure("an overlap of {}", metric="hf")


@dataclass(frozen=True)
class Target:
    figure: Figure
    is_most: bool
    value: float

    @classmethod
    def admitting(cls, figure: Figure, is_most: bool, values: Floats) -> "Target":
        scale = 10**figure.decimals
        if is_most:
            return cls(figure, True, math.ceil(round(values.max() * scale, 6)) / scale)
        return cls(figure, False, math.floor(round(values.min() * scale, 6)) / scale)

    def __str__(self) -> str:
        return self.figure.said(self.value, "at most" if self.is_most else "at least")

    @property
    def limit(self) -> float:
        """A figure that is shown as the target's value meets it."""
        rounding = 0.4999 / 10**self.figure.decimals
        return self.value + rounding if self.is_most else self.value - rounding

    def is_met(self, totals: Totals, alpha: float) -> Bools:
        values = self.figure.of(totals, alpha)
        return values <= self.limit if self.is_most else values >= self.limit


@dataclass(frozen=True)
class Kind:
    title: str
    #: With places for the variant's α and β.
    task: str
    at_most: tuple[Figure, ...]
    at_least: tuple[Figure, ...] = ()
    needs_alpha: bool = False
    needs_other_rule: bool = False


#: By what a URL calls them, the easiest first.
KINDS = {
    "workload": Kind(
        "A team’s time",
        "People finish each row that gets a broader answer, or none. Keep them busy, but no more.",
        (_UNNAMED,),
        (_UNNAMED,),
    ),
    "accuracy": Kind(
        "Few mistakes",
        "A client wants few wrong answers, and still many exact ones.",
        (_WRONG,),
        (_EXACT,),
    ),
    "root": Kind(
        "Say something",
        "An answer at the top of the tree says nothing. Keep both those and wrong answers rare.",
        (_WRONG, _SILENT),
    ),
    "costs": Kind(
        "Your costs",
        "A wrong step costs {alpha:g}, and a vague one {beta:g}: set α. The setting of least error "
        "is then wrong too often for your client, so give up a little.",
        (_WRONG, _ERROR),
        needs_alpha=True,
    ),
    "rule": Kind(
        "Another rule",
        "Weighing two risks is not the only way to stop. Do it with another rule.",
        (_WRONG,),
        (_OVERLAP,),
        needs_other_rule=True,
    ),
}


@dataclass(frozen=True, eq=False)
class Slider:
    """A rule's positions in the explorer, and the totals at each."""

    rule: Rule
    parameters: Floats
    totals: Totals


@dataclass(frozen=True, eq=False)
class Challenge:
    kind: Kind
    alpha: float
    targets: tuple[Target, ...]
    #: The slider on which it was made.
    slider: Slider

    @property
    def task(self) -> str:
        return self.kind.task.format(alpha=self.alpha, beta=round(2 - self.alpha, 9))

    @property
    def aim(self) -> str:
        return ", and ".join(map(str, self.targets))

    @property
    def start(self) -> Mapping[str, str]:
        """The URL's parameters with which the explorer opens."""
        alpha = 1.0 if self.kind.needs_alpha else self.alpha
        return {"rule": FIRST_RULE, "alpha": f"{alpha:g}", "lambda": "0"}

    def allows(self, rule: Rule) -> bool:
        return not (self.kind.needs_other_rule and rule.id == FIRST_RULE)

    def is_met(self, totals: Totals) -> Bools:
        return np.all([target.is_met(totals, self.alpha) for target in self.targets], axis=0)

    def solutions(self, slider: Slider) -> list[Floats]:
        """Each unbroken run of the slider's positions that solve it, the longest first."""
        solving = np.flatnonzero(self.is_met(slider.totals) & self.allows(slider.rule))
        runs = np.split(slider.parameters[solving], np.flatnonzero(np.diff(solving) > 1) + 1)
        return sorted(filter(len, runs), key=len, reverse=True)

    def for_browser(self) -> dict[str, Any]:
        """``assignment.js`` describes it."""
        targets = [
            {"words": str(each), "isMost": each.is_most, "limit": each.limit}
            | {name: getattr(each.figure, name) for name in ("outcomes", "metric", "decimals")}
            | {"standing": each.figure.words}
            for each in self.targets
        ]
        return {
            "title": self.kind.title,
            "task": self.task,
            "targets": targets,
            "start": {"rule": FIRST_RULE, "alpha": float(self.start["alpha"]), "parameter": 0},
            "alpha": self.alpha if self.kind.needs_alpha else None,
            "barred": FIRST_RULE if self.kind.needs_other_rule else None,
        }


class Challenges:
    """Those of one study. A variant is the same whenever it is made."""

    def __init__(self, study: Study) -> None:
        self.study = study

    @cached_property
    def sliders(self) -> dict[str, Slider]:
        self.study.validation.prepare(self.study.rules())
        return {rule.id: self._slider(rule) for rule in self.study.rules()}

    def variant(self, number: int) -> dict[str, Challenge]:
        """It lacks any kind that this study cannot make fair, as when the model is never wrong."""
        random = np.random.default_rng([self.study.seed, number])
        if number == 0 and _USUAL_ALPHA in self._alphas:
            return self._made(_USUAL_ALPHA, random)
        return self._made(float(random.choice(self._alphas)), random)

    @cached_property
    def _alphas(self) -> list[float]:
        """Those that allow the most kinds, so that no student gets fewer than another."""
        kinds = {alpha: tuple(self._made(alpha, np.random.default_rng(0))) for alpha in _ALPHAS}
        most = max(kinds.values(), key=len)
        return [alpha for alpha in _ALPHAS if kinds[alpha] == most]

    def _made(self, alpha: float, random: np.random.Generator) -> dict[str, Challenge]:
        easy = [self._without_thought(rule_id, alpha) for rule_id in RULES]
        found = {}
        for name, kind in KINDS.items():
            drawn = self._drawn(kind, alpha, random)
            if challenge := next((each for each in drawn if self._is_fair(each, easy)), None):
                found[name] = challenge
        return found

    def check(self, challenge: Challenge, policy: Policy) -> tuple[bool, str]:
        """Whether a setting solves it, and how it stands."""
        if challenge.kind.needs_alpha and (policy.prices or policy.alpha != challenge.alpha):
            way = "Raise α." if policy.alpha < challenge.alpha else "Lower α."
            now = f"Now α is {policy.alpha:g} and β is {2 - policy.alpha:g}. {way}"
            return False, "Count in steps, not money." if policy.prices else now
        if not challenge.allows(policy.rule):
            return False, "Pick another stopping rule."
        totals = self.study.curve(policy.rule).at(np.array([policy.parameter]))
        figures = dict.fromkeys(target.figure for target in challenge.targets)
        said = (each.said(each.of(totals, challenge.alpha)[0]) for each in figures)
        standing = f"You have {', and '.join(said)}."
        if challenge.is_met(totals)[0]:
            return True, standing
        return False, f"{standing} {self._hint(challenge, policy)}"

    def _hint(self, challenge: Challenge, policy: Policy) -> str:
        rule = policy.rule
        if not (runs := challenge.solutions(self._slider(rule))):
            return "No position of this rule’s slider gets there: pick another stopping rule."
        solving = np.concatenate(runs)
        is_above = solving[np.abs(solving - policy.parameter).argmin()] > policy.parameter
        return "Be bolder." if is_above == rule.deeper_as_it_grows else "Be more cautious."

    def _slider(self, rule: Rule) -> Slider:
        parameters = positions(self.study, rule, "validation")
        return Slider(rule, parameters, self.study.curve(rule).at(parameters))

    def _without_thought(self, rule_id: str, alpha: float) -> Totals:
        """Where choosing the rule or pressing "least error" leads, and where a challenge starts."""
        curve = self.study.curve(rule_id)
        return curve.at(np.array([curve.best(alpha), *([0.0] if rule_id == FIRST_RULE else [])]))

    def _drawn(self, kind: Kind, alpha: float, random: np.random.Generator) -> Iterator[Challenge]:
        for rule_id in random.permutation(OTHER_RULES if kind.needs_other_rule else [FIRST_RULE]):
            slider = self.sliders[rule_id]
            size = len(slider.parameters)
            length, end = max(2, round(_STRETCH * size)), int(_ENDS * size)
            firsts = random.permutation(np.arange(end, size - end - length + 1))
            exact = _EXACT.of(slider.totals, alpha)
            is_useless = exact[firsts + length // 2] < _LEAST_USEFUL * exact.max()
            for first in firsts[np.argsort(is_useless, kind="stable")]:
                stretch = slider.totals.take(first + np.arange(length))
                targets = (
                    Target.admitting(figure, is_most, figure.of(stretch, alpha))
                    for is_most, figures in ((False, kind.at_least), (True, kind.at_most))
                    for figure in figures
                )
                yield Challenge(kind, alpha, tuple(targets), slider)

    def _is_fair(self, challenge: Challenge, easy: list[Totals]) -> bool:
        solving = challenge.is_met(challenge.slider.totals)
        if solving.sum() > max(_MOST_SOLVING * len(solving), 3):
            return False
        return not any(challenge.is_met(totals).any() for totals in easy)
