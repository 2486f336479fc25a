"""Starting long work from a page, and waiting for it with a progress bar and a way out."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from lbrm.base.parallel import Workers
from lbrm.ui import show
from lbrm.ui.jobs import Job
from lbrm.ui.session import session


def start(name: str, work: Callable[[Workers], Any]) -> None:
    """In place of any job of that name. It goes on through reruns and page switches."""
    session().drop(name)
    session().jobs[name] = Job(work, session())


def outcome(name: str, on_cancel: Callable[[], None] = lambda: None) -> Any:
    """The job's result, once there is one; None if there is no such job."""
    state, place = session(), st.empty()
    if (job := state.jobs.get(name)) is None:
        return None

    def cancel() -> None:
        state.drop(name)
        on_cancel()

    if not job.ends_within(0.25):
        with place.container(horizontal=True, vertical_alignment="center"):
            bar = st.progress(0.0, "Starting")
            st.button("Cancel", f"cancel {name}", on_click=cancel)
        while not job.ends_within(0.15):
            done, words = job.progress
            bar.progress(done, show.plain(f"{words}…"))
        place.empty()
    return job.result()


def needed(name: str, work: Callable[[Workers], Any], inputs: object = ()) -> Any:
    """The result of work that starts unasked, and again whenever its ``inputs`` change.

    If it was cancelled, the page ends here with a button.
    """
    started = session().results.setdefault("started", {})
    if started.get(name) != inputs:
        started[name] = inputs
        start(name, work)
    if name not in session().jobs:
        st.button("Stopped. Start again", f"again {name}", on_click=started.pop, args=(name,))
        st.stop()
    return outcome(name)
