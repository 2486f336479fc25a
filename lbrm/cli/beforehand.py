"""What a command refuses before its SOURCE is read, since reading may encode it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from lbrm.cli import options
from lbrm.studies.targets import Output, check_target
from lbrm.workflows.fit import check_before_encoding
from lbrm.workflows.read import Source
from lbrm.workflows.sources import is_saved

_INPUTS = ("source", "hierarchy", "test", "prices", "split_like")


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
        own = dict(given)
        if not is_saved(own["source"]):
            source = Source(own["source"], options.reading(own), own["split_like"])
            check_before_encoding(source, options.goal_terms(own), own["seed"])
        return command(**given)

    return checked
