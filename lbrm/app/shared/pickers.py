"""The two boxes that choose a tab's data and model."""

from functools import partial

from lbrm.app.shared import show, widgets
from lbrm.app.shared.session import tab
from lbrm.app.shared.widgets import Binding


def draw() -> None:
    own = tab()

    def pick(key: str) -> None:
        with show.guarded():
            own.want(key)

    hidden = {"label_visibility": "collapsed"}
    data = Binding("source", own.wanted.source, pick)
    widgets.select("Data", own.visitor.names(), data, width=190, **hidden)
    model = Binding("model", own.wanted.model, partial(own.want, own.wanted.source))
    models = {name: f"Model: {name}" for name in own.models()}
    widgets.select("Model", models, model, width=160, **hidden)
