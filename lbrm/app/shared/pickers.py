"""The two boxes that choose a tab's data and model."""

from functools import partial

from lbrm.app.shared import show, widgets
from lbrm.app.shared.session import tab
from lbrm.app.shared.widgets import Binding

#: In pixels. The widest still fits beside the menu in a window of 1280.
_NARROWEST, _WIDEST, _LETTER, _BESIDE_THE_NAME = 190, 310, 7, 56


def draw() -> None:
    own = tab()

    def pick(key: str) -> None:
        with show.guarded():
            own.want(key)

    hidden = {"label_visibility": "collapsed"}
    data = Binding("source", own.wanted.source, pick)
    names = own.visitor.names()
    width = _BESIDE_THE_NAME + _LETTER * len(names.get(data.value, ""))
    widgets.select("Data", names, data, width=min(max(width, _NARROWEST), _WIDEST), **hidden)
    model = Binding("model", own.wanted.model, partial(own.want, own.wanted.source))
    models = {name: f"Model: {name}" for name in own.models()}
    widgets.select("Model", models, model, width=160, **hidden)
