"""What a live explorer is sent after each of its reports; ``connection.js`` is the other end."""

import json
import secrets
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from lbrm._utils.errors import InputError, worded
from lbrm.core.policy import Policy
from lbrm.core.rules import Rule
from lbrm.explorer import dots, own_row, rows, tours
from lbrm.explorer.ready_tour import ready_tour
from lbrm.explorer.scene import rules_with, scene
from lbrm.explorer.view import View
from lbrm.studies.predictor import Predictor
from lbrm.studies.study import Study
from lbrm.studies.tour import TourStep


@dataclass(frozen=True)
class SentScene:
    """A scene as it is sent, and what it can show."""

    id: str
    text: str
    made_for: tuple[object, ...]
    parameters: frozenset[float]
    alphas: frozenset[float]

    @classmethod
    def of(cls, study: Study, policy: Policy, view: View, *, names_rows: bool) -> Self:
        made = scene(study, policy, view.part, [view.rule], view.baseline)
        if names_rows:
            made["sample"] |= dots.named(study.dataset, np.array(made["sample"]["rows"]))
        (own,) = (rule["parameters"] for rule in made["rules"] if rule["id"] == view.rule)
        text = json.dumps(made, separators=(",", ":"))
        made_for = _made_for(policy, view)
        return cls(secrets.token_hex(4), text, made_for, frozenset(own), frozenset(made["alphas"]))

    def shows(self, policy: Policy, view: View) -> bool:
        same = self.made_for == _made_for(policy, view)
        return same and view.parameter in self.parameters and view.alpha in self.alphas


def _made_for(policy: Policy, view: View) -> tuple[object, ...]:
    currency = policy.prices and policy.prices.currency  # equal prices may differ in it
    return policy.rule, policy.prices, currency, view.part, view.baseline


class Messenger:
    """For one browser. It makes a scene or an example again only when the view needs another."""

    def __init__(
        self, study: Study, permitted: Callable[[Predictor], Predictor] = lambda each: each
    ) -> None:
        """``permitted`` refuses a predictor whose encoders may not be loaded."""
        self.study, self._permitted = study, permitted
        self._scene: SentScene | None = None
        self._example: tuple[object, dict[str, Any]] = (None, {})

    def message(
        self, policy: Policy, view: View, report: Mapping[str, Any], tour: tuple[TourStep, ...] = ()
    ) -> tuple[View, dict[str, Any]]:
        """The view with a row, if it had none; and the message."""
        view, listing = rows.look_up(self.study, policy, view, self.study.dataset)
        if not (self._scene and self._scene.shows(policy, view)):
            self._scene = SentScene.of(self.study, policy, view, names_rows=True)
        assert view.row is not None
        rules = rules_with(self.study, policy)
        if self._example[0] != (wanted := (view.row, view.own, rules)):
            example = rows.example(self.study, rules, view.row, self.study.dataset)
            example |= {"key": secrets.token_hex(4), "form": own_row.form(self.study, view.row)}
            if view.own and any(view.own.values()):
                example |= self._own(policy, rules, view.row, view.own)
            self._example = wanted, example
        example_key = self._example[1]["key"]
        return view, {
            "sceneId": self._scene.id,
            "scene": None if report.get("has") == self._scene.id else self._scene.text,
            "sequence": report.get("sequence", 0),
            "view": asdict(view),
            "example": None if report.get("hasExample") == example_key else self._example[1],
            "listing": listing,
            "tour": self._steps(policy, tour) if report.get("wantsTour") else None,
        }

    def _steps(self, policy: Policy, tour: tuple[TourStep, ...]) -> list[dict[str, Any]]:
        """With no ``tour``, the ready one. It is about the policy, so is written only on demand."""
        steps = tours.playable(self.study, tour or ready_tour(self.study, policy))
        return [{"caption": text, "view": asdict(own)} for text, own in steps]

    def _own(
        self, policy: Policy, rules: list[Rule], row: int, own: Mapping[str, Any]
    ) -> dict[str, Any]:
        """What differs from the row that it started from."""
        try:
            predictor = self._permitted(self.study.predictor(policy))
            return own_row.example(self.study, predictor, rules, row, own)
        except InputError as error:
            return {"problem": "This cannot be answered: " + worded(error.message, _unnamed)}


def _unnamed(_: object) -> str:
    """The explorer has no options to point to."""
    return "an option of the command line"
