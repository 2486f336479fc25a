"""Showing long work, with a progress bar and a way out."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import streamlit as st

from lbrm._utils.parallel import Workers
from lbrm.app.shared import show
from lbrm.app.shared.session import tab
from lbrm.app.state.jobs import Task

T = TypeVar("T")


def watch(task: Task[T], name: str, title: str = "") -> T | None:
    """The last result. While a job runs the page goes on, and is drawn again when it ends."""
    with st.container(key=f"watch-{name}"):
        if task.is_running(0.0 if title else 0.25):
            _progress(task, name, title)
        elif task.error:
            with show.guarded():
                raise task.error
    return task.result


def _progress(task: Task[T], name: str, title: str) -> None:
    def bar() -> None:
        job = task.job
        if job is None or not task.is_running():
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center"):
            done, words = job.progress
            st.progress(done, show.plain(f"{title}{words}…"))
            st.button("Cancel", f"cancel {name}", on_click=task.cancel)

    # A fragment is known by its name and place. The last page's must not pass for this one's.
    bar.__qualname__ += tab().page
    st.fragment(bar, run_every=0.7)()


def wait(task: Task[T], name: str, on_cancel: Callable[[], None] = lambda: None) -> T:
    """The result of a job without which the page cannot go on."""
    place = st.empty()

    def cancel() -> None:
        task.cancel()
        on_cancel()

    if (job := task.job) and task.is_running(0.25):
        with place.container(horizontal=True, vertical_alignment="center"):
            bar = st.progress(0.0, "Starting")
            st.button("Cancel", f"cancel {name}", on_click=cancel)
        while task.is_running(0.15):
            done, words = job.progress
            bar.progress(done, show.plain(f"{words}…"))
        place.empty()
    if task.error:
        raise task.error
    if task.result is None:
        _offer_again(task, name)
        st.stop()
    return task.result


def needed(task: Task[T], name: str, work: Callable[[Workers], T], inputs: object = ()) -> T:
    """The result of work that starts unasked, and again whenever its ``inputs`` change."""
    _start(task, work, inputs)
    return wait(task, name)


def wanted(task: Task[T], name: str, work: Callable[[Workers], T], inputs: object = ()) -> T | None:
    """As `needed`, but the page goes on without the result until it is there."""
    _start(task, work, inputs)
    result = watch(task, name)
    if result is None and not (task.job or task.error):
        _offer_again(task, name)
    return result


def _start(task: Task[T], work: Callable[[Workers], T], inputs: object) -> None:
    if task.inputs != inputs:
        task.result = None
        task.start(work, inputs)


def _offer_again(task: Task[T], name: str) -> None:
    restart = partial(setattr, task, "inputs", None)
    st.button("Stopped. Start again", f"again {name}", on_click=restart)
