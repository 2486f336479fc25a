"""The URL: read on arrival at a page, and kept up to date so that a reload or a link leads back."""

from dataclasses import replace
from urllib.parse import urlencode

import streamlit as st

from lbrm.base.errors import InputError, quote
from lbrm.explorer.view import URL_NAMES, View
from lbrm.lesson.challenges import CHALLENGES
from lbrm.studies.study import Study
from lbrm.ui import show
from lbrm.ui.session import OWN, session


def of_study() -> dict[str, str]:
    """The parameters for the data and the model. An upload has none: it is private."""
    choice = session().wanted
    return {} if choice.source == OWN else {"sample": choice.source, "model": choice.model}


def write(parameters: dict[str, str]) -> None:
    # st.query_params would add an entry to the history for every move of a slider.
    script = f"<script>history.replaceState(history.state, '', '?{urlencode(parameters)}')</script>"
    st.container(key="address").html(script, unsafe_allow_javascript=True)


def write_view() -> None:
    state = session()
    # A row's number means nothing without its data.
    view = state.view if of_study() else replace(state.view, row=None)
    write(of_study() | view.to_url() | ({"challenge": state.challenge} if state.challenge else {}))


def ignored(name: str, error: InputError) -> None:
    st.warning(show.plain(f"The link’s {quote(name)} was ignored: {error}"))


def read_view(study: Study) -> None:
    """Take the settings in the URL, each as far as it makes sense."""
    state = session()
    given, state.arrival = state.arrival, {}
    view = View.of(study, study.choose()) if "rule" in given else state.view
    for name in filter(given.__contains__, URL_NAMES):
        try:
            view = view.with_url_value(study, name, given[name])
        except InputError as error:
            ignored(name, error)
    if view != state.view:
        state.set_view(view)
    if name := given.get("challenge", ""):
        if name in CHALLENGES and CHALLENGES[name].sample == state.wanted.source:
            state.challenge = name
        else:
            ignored("challenge", InputError(f"this data has no challenge {quote(name)}."))
