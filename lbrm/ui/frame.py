"""What every page shares: the menu, the choice of data and model, and the study they give."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import streamlit as st

from lbrm.base.errors import InputError, quote
from lbrm.base.parallel import Workers
from lbrm.display import assets
from lbrm.display.markup import tag
from lbrm.models import DEFAULT_MODEL, MODELS, check_model
from lbrm.reading.samples import SAMPLES, sample_card
from lbrm.studies.study import Study
from lbrm.ui import address, sample_cache, show, waiting
from lbrm.ui.session import OWN, Choice, session

#: Each page's file, and the question that it answers.
PAGES = {
    "Explore": ("app.py", "How specific should the answer be?"),
    "Learn": ("pages/1_Learn.py", "Why would a classifier stop early?"),
    "Data": ("pages/2_Data.py", "Bring your own data, or your own model"),
    "Compare": ("pages/3_Compare.py", "Which rule is best here, and is the difference real?"),
    "Decide": ("pages/4_Decide.py", "Which setting do I ship, and how do I defend it?"),
    "Discover": ("pages/5_Discover.py", "No hierarchy? Learn one"),
}
_WITHOUT_STUDY = ("Learn", "Data")


@contextmanager
def page(name: str, purpose: str = "") -> Iterator[None]:
    """Without a ``purpose``, the line beside the heading gives the data's task."""
    state = session()
    st.set_page_config(f"{name} · LBRM Explorer", layout="wide")
    st.html(f"<style>{assets.styles('display/prose.css', 'ui/app.css')}</style>")
    # The URL is read on arrival only: after that, the page is ahead of it.
    if state.page != name:
        state.page, state.arrival = name, st.query_params.to_dict()
    with st.container(key="frame", gap="xsmall"):
        bar, heading = (
            st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="bar"),
            st.empty(),
        )
        _follow_link()
        with bar:
            _menu(name)
        with heading:
            show.html(tag("h1", PAGES[name][1]), tag("p", purpose or _task(), class_="quiet"))
    with show.guarded():
        yield


def link(name: str, label: str = "", **parameters: str) -> None:
    st.page_link(
        PAGES[name][0],
        label=label or name,
        query_params=parameters or address.of_study(),
        icon=":material/arrow_forward:" if label else None,
    )


def go_to(name: str) -> None:
    st.switch_page(PAGES[name][0], query_params=address.of_study())


def _follow_link() -> None:
    state = session()
    for name, field, check in (
        ("sample", "source", sample_card),
        ("model", "model", _check_offered),
    ):
        if (value := state.arrival.pop(name, None)) is None:
            continue
        try:
            check(value)
            _want(**{field: value})
        except InputError as error:
            address.ignored(name, error)
            state.arrival.pop("row", None)  # it is a row of something else


def _check_offered(model: str) -> None:
    check_model(model)
    if model not in _models():
        raise InputError(f"{quote(model)} is not offered for this data.")


def _want(**change: str) -> None:
    state = session()
    before, state.wanted = state.wanted, replace(state.wanted, **change)
    if state.wanted.source != before.source and OWN in (before.source, state.wanted.source):
        own = state.own.model_name if state.own and state.wanted.source == OWN else DEFAULT_MODEL
        state.wanted = replace(state.wanted, model=own)
    if state.wanted != before:
        state.drop("study")


def _models() -> list[str]:
    state = session()
    if state.wanted.source != OWN or not state.own:
        return list(MODELS)
    return list(dict.fromkeys([*(MODELS if state.own.can_retrain else ()), state.own.model_name]))


def _task() -> str:
    state = session()
    source = state.wanted.source
    task = state.own.dataset.card.task if source == OWN and state.own else sample_card(source).task
    return f"{task} Drag the sliders: when the model is unsure, it gives a broader answer."


def _menu(current: str) -> None:
    state = session()
    st.html(tag("b", "LBRM Explorer", class_="brand"), width="content")
    for name in PAGES:
        with st.container(key=f"{'here' if name == current else 'to'}-{name}", width="content"):
            link(name)
    if current in _WITHOUT_STUDY:
        return

    def pick(field: str) -> None:
        _want(**{field: st.session_state[field]})

    names = {sample: f"Data: {sample}" for sample in SAMPLES}
    names |= {OWN: f"Yours: {state.own.dataset.card.name}"} if state.own else {}
    st.session_state.update(source=state.wanted.source, model=state.wanted.model)
    st.space("stretch")
    st.selectbox(
        "Data",
        names,
        format_func=names.__getitem__,
        key="source",
        on_change=partial(pick, "source"),
        label_visibility="collapsed",
        width=190,
    )
    st.selectbox(
        "Model",
        _models(),
        format_func="Model: {}".format,
        key="model",
        on_change=partial(pick, "model"),
        label_visibility="collapsed",
        width=170,
    )


def study() -> Study:
    """The study that the pickers name. If its training is cancelled, the last one stays."""
    state = session()
    choice = state.wanted

    def go_back() -> None:
        state.wanted = state.loaded or Choice()

    with st.container(key="training"):
        if choice.source == OWN and state.own and choice != state.loaded:
            if "study" not in state.jobs:
                waiting.start("study", partial(_retrained, state.own, choice.model))
            state.adopt(waiting.outcome("study", go_back))
        elif choice != state.loaded:
            state.jobs["study"] = sample_cache.sample_job(choice.source, choice.model, state)
            state.show(waiting.outcome("study", go_back), choice)
        assert state.study
        address.read_view(state.study)
        if state.page != "Explore":  # which writes its own, as the sliders move
            address.write_view()
    return state.study


def _retrained(own: Study, model: str, workers: Workers) -> Study:
    if model == own.model_name:
        return own
    return sample_cache.trained(own.dataset, model, own.seed, own.split, workers)
