"""What every page shares: the menu, the heading, and word of a training that is under way."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import PurePath

import streamlit as st

from lbrm.app.shared import address, connections, downloads, pickers, show, waiting
from lbrm.app.shared.session import arrive, cookie, session, tab, visitor
from lbrm.app.state.shown import ShownStudy
from lbrm.app.state.tab import IS_LINK, MARK
from lbrm.display import assets
from lbrm.display.markup import tag
from lbrm.io.samples import sample_card
from lbrm.workflows.projects.overview import AWAITS_AUDIT

#: Each page's file, and the question that it answers.
PAGES = {
    "Explore": ("app.py", "How specific should the answer be?"),
    "Lesson": ("pages/1_Lesson.py", "Why would a classifier stop early?"),
    "Data": ("pages/2_Data.py", "Bring your own data, or your own model"),
    "Compare": ("pages/3_Compare.py", "Which rule is best here, and is the difference real?"),
    "What if": ("pages/6_What_if.py", "Will it hold when the world changes?"),
    "Decide": ("pages/4_Decide.py", "Which setting do I ship, and how do I defend it?"),
    "Review": ("pages/7_Review.py", "How do I run it each month?"),
    "Discover": ("pages/5_Discover.py", "Are my hierarchy and my labels any good?"),
}
#: With the page that the menu does not list.
ALL_PAGES = PAGES | {"Glossary": ("pages/8_Glossary.py", "What do the words mean?")}
_WITHOUT_STUDY = ("Lesson", "Data", "Glossary")
_AT_STAKE = "An unsure model can risk a wrong guess, or say less."
# In a tab of its own, so that the page stays as it is.
_GLOSSARY = tag("a", "Glossary", href="Glossary", target="_blank")


@contextmanager
def page(name: str, purpose: str = "", path: str = "") -> Iterator[None]:
    """Without a ``purpose``, the line beside the heading says what is at stake.

    ``path`` ends its address, if that is not the menu's.
    """
    st.set_page_config(f"{name} · LBRM Explorer", layout="wide")
    st.html(f"<style>{assets.styles('display/prose.css', 'app/shared/app.css')}</style>")
    own, (file, question) = arrive(name), ALL_PAGES[name]
    with st.container(key="frame", gap="xsmall"):
        bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="bar")
        heading = st.empty()
        with st.container(key="notices"), show.guarded():
            path = path or PurePath(file).stem.partition("_")[2]
            show.call("setUp", session().key, cookie(), path)
            address.ask_if_followed()
            _trainings()
            own.follow_link()
            _projects(name)
            show.notices()
        with bar:
            _menu(name)
        with heading:
            words = purpose or f"{_task()} {_AT_STAKE}"
            glossary = _GLOSSARY if name in PAGES else ""
            show.html(tag("h1", question), tag("p", words, class_="quiet"), glossary)
    with st.container(key="page"), show.guarded():
        yield
    downloads.deliver()


def _task() -> str:
    source = tab().source
    return (source.own.dataset.card if source.own else sample_card(source.key)).task


def study(**place: str) -> ShownStudy:
    """The study that the pickers name. If its training is cancelled, the last one stays.

    ``place`` is what the address needs to lead back to this part of the page.
    """
    own = tab()
    with st.container(key="training"):
        shown = own.show(partial(waiting.wait, name="study", on_cancel=own.go_back))
        show.notices()
        rounds = shown.study.rounds
        if rounds and rounds[-1].awaits_audit and not shown.policy.promise:
            st.info(AWAITS_AUDIT)
    if own.page != "Explore":  # which writes its own, as the sliders move
        address.write_view(shown, **place)
    return shown


def link(name: str, label: str = "", **parameters: str) -> None:
    """With ``parameters``, the page reads them as it would any link's."""
    own = tab()
    st.page_link(
        PAGES[name][0],
        label=label or name,
        query_params=parameters | {MARK: own.key, IS_LINK: "1"} if parameters else own.address(),
        icon=":material/arrow_forward:" if label else None,
    )


def go_to(name: str, source: str | None = None) -> None:
    if source:
        tab().want(source)
    connections.forget_fragments()
    st.switch_page(PAGES[name][0], query_params=tab().address())


def _menu(current: str) -> None:
    st.html(tag("b", "LBRM Explorer", class_="brand"), width="content")
    for name in PAGES:
        with st.container(key=f"{'here' if name == current else 'to'}-{name}", width="content"):
            link(name)
    is_beginning = current == "Review" and tab().beginning
    if current not in _WITHOUT_STUDY and not is_beginning:
        st.space("stretch")
        pickers.draw()


def _projects(page: str) -> None:
    """One without a round has only the Review page. A visitor's own are offered at the start."""
    guest, own = visitor(), tab()
    if own.is_bound_for_review:
        own.is_bound_for_review = False
        if page != "Review":
            go_to("Review")
    if guest.knows_of_projects:
        return
    waiting_for = {key: each for key, each in guest.projects().items() if guest.owns(each)}
    if own.project or not waiting_for:
        guest.knows_of_projects = True
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        show.html(tag("p", "Your decisions are kept. Go on with a project:"), width="content")
        for key, each in waiting_for.items():
            if st.button(show.plain(each.name), f"go on with {key}", type="primary"):
                go_to("Review", key)
        st.button("Later", "later", on_click=setattr, args=(guest, "knows_of_projects", True))


def _trainings() -> None:
    """Each goes on wherever the visitor goes. Only its own tab, if still on Data, follows it."""
    guest, own = visitor(), tab()
    with st.container(key="trainings", gap="xsmall"):
        for key, task in list(guest.trainings.items()):
            if waiting.watch(task, f"training {key}", f"{task.inputs}: "):
                guest.collect(key)
            elif task.error:
                st.button("Dismiss", f"dismiss {key}", on_click=guest.collect, args=(key,))
    if (awaited := own.awaited) and (page := own.after_training) and awaited in guest.ready:
        guest.heard_of(awaited)
        own.after_training = None
        go_to(page, awaited)
    for key in list(guest.ready):
        with st.container(horizontal=True, vertical_alignment="center"):
            name = guest.own_studies[key].dataset.card.name
            st.success(show.plain(f"Your study of {name} is ready, and is in the list of data."))
            if st.button("Open it", f"open trained {key}", type="primary"):
                guest.heard_of(key)
                go_to("Explore", key)
            st.button("Stay here", f"stay {key}", on_click=guest.heard_of, args=(key,))
