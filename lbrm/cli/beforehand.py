"""What a command refuses before its SOURCE is read, since reading may encode it."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any

from lbrm.cli import options
from lbrm.core.goal import Goal
from lbrm.core.promise import parse_depth
from lbrm.io.samples import SAMPLES, sample_source
from lbrm.io.source import read_labels_alone
from lbrm.studies.goals import changed_goal, check_promise
from lbrm.studies.targets import Output, check_target

_INPUTS = ("source", "hierarchy", "test", "prices", "split_like")
_GOAL = ("rule", "price_wrong", "price_review", "prices", "accuracy", "confidence", "each_branch")


def writes(**outputs: Output) -> Callable[[options.Command], options.Command]:
    """Checks the options that name these outputs. It goes above `options.source`."""

    def decorate(command: options.Command) -> options.Command:
        @wraps(command)
        def checked(**given: Any) -> Any:
            taken = [given.get(name) for name in _INPUTS]
            for name, output in outputs.items():
                if given[name] is not None:
                    check_target(given[name], output, *taken)
                    taken.append(given[name])
            return command(**given)

        return checked

    return decorate


def promises(command: options.Command) -> options.Command:
    """Holds a promise against the labels, where an encoder would come first. Likewise above."""

    @wraps(command)
    def checked(**given: Any) -> Any:
        source = given["source"]
        may_be_pictures = os.path.isdir(source) or source.lower().endswith(".zip")  # noqa: PTH112
        is_encoded = given["encoder"] or given["picture"] or may_be_pictures
        if given["accuracy"] is not None and is_encoded and not source.lower().endswith(".lbrm"):
            _check_promise(source, dict(given))
        return command(**given)

    return checked


def _check_promise(source: Any, given: dict[str, Any]) -> None:
    reading = options.reading(given)
    if source in SAMPLES and not os.path.isfile(source):  # noqa: PTH113
        source, card = sample_source(source)
        reading = reading.with_defaults(vars(card))
    labels = read_labels_alone(source, reading)
    terms = {name: given[name] for name in _GOAL if name in given}
    goal = changed_goal(Goal(), labels.hierarchy, depth=parse_depth(given.get("depth")), **terms)
    if not given["split_like"]:  # which matches rows by their features
        check_promise(goal, labels, given["seed"])
