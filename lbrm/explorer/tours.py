"""From the explorer's view to a tour's step, and back."""

from contextlib import suppress
from dataclasses import replace

from lbrm._utils.errors import InputError
from lbrm.explorer.view import STEP_NAMES, View
from lbrm.studies.study import Study
from lbrm.studies.tour import TourStep


def record(view: View, caption: str) -> TourStep:
    listed = view.query["value"] if view.query and view.query["kind"] == "nodes" else ()
    return TourStep(caption, view.recorded(), tuple(listed))


def playable(study: Study, steps: tuple[TourStep, ...]) -> list[tuple[str, View]]:
    """Each step's caption and view."""
    return [(step.caption, _view(study, step)) for step in steps]


def _view(study: Study, step: TourStep) -> View:
    view = View.of(study, study.choose())
    for name in filter(step.view.__contains__, STEP_NAMES):
        with suppress(InputError):  # a plug-in's rule may not be loaded
            view = view.with_url_value(study, name, step.view[name])
    if nodes := [node for node in step.listed if 0 <= node < len(study.hierarchy)]:
        words = f"stop at {study.hierarchy.names[nodes[0]]}" if len(nodes) == 1 else "stop here"
        view = replace(view, query={"kind": "nodes", "value": nodes, "words": words, "index": 0})
    return view
