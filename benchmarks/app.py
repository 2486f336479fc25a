"""The app in Chromium: the first visit, dragging, and a shared server."""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import lbrm
from benchmarks.measure import PROJECT, Line, guesses, imported, tree_of
from benchmarks.remote import RemoteVisitor
from lbrm.app import launch
from lbrm.app.state import workspace
from lbrm.dataset.split import TEST, VALIDATION
from tests.browser.driver import LBRM, Tab, chromium, serve

_ONE_CHART = """import plotly.graph_objects as go, streamlit as st
st.plotly_chart(go.Figure(go.Scatter(y=[1, 3, 2])))
"""
# Moves a slider in every frame, as a fast drag does, and counts the frames of three seconds.
_FRAME_RATE = """slider => new Promise(done => {
    const start = performance.now();
    let frames = 0;
    requestAnimationFrame(function step() {
        slider.value = Math.abs(frames++ % 78 - 39) / 39 * slider.max;
        slider.dispatchEvent(new Event("input", {bubbles: true}));
        const spent = performance.now() - start;
        if (spent < 3000) requestAnimationFrame(step); else done(1000 * frames / spent);
    });
})"""
# From a release at a given moment until the server's answer has arrived, in milliseconds.
_RELEASE = """(slider, at) => {
    const root = document.querySelector(".explorer"), sequence = root.dataset.sequence;
    slider.value = (Number(slider.value) + 7) % slider.max;
    slider.dispatchEvent(new Event("input"));
    window.trip = new Promise(done => setTimeout(() => {
        const start = performance.now();
        new MutationObserver((_, observer) => {
            if (root.dataset.sequence === sequence) return;
            observer.disconnect();
            done(performance.now() - start);
        }).observe(root, {attributes: true});
        slider.dispatchEvent(new Event("change"));
    }, Math.max(0, at - Date.now())));
}"""
_STREAMLIT = (sys.executable, "-m", "streamlit", "run")


def first_visit() -> Iterator[Line]:
    """The clock starts when the server first answers."""

    def visit(browser: Any, command: tuple[object, ...], flag: str, drawn: str) -> float:
        tab = Tab(browser, "")
        with serve(*command, port_flag=flag, cwd=PROJECT) as server:
            start = time.perf_counter()
            tab.page.goto(server.url, wait_until="commit")
            tab.page.wait_for_function(f"document.querySelector('{drawn}')")
            spent = time.perf_counter() - start
            tab.context.close()
        return spent

    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "chart.py")).write_text(_ONE_CHART)
        plain, ours = (
            statistics.median(visit(browser, *how) for _ in range(5))
            for how in (
                ((*_STREAMLIT, script), "--server.port", ".scatterlayer path"),
                (LBRM, "--port", ".curves polyline"),
            )
        )
    baseline = "A Streamlit page with one Plotly chart"
    yield Line("First visit to a fresh `lbrm`, until foods is drawn", baseline, ours, plain, "s")


def dragging() -> Iterator[Line]:
    with chromium() as browser, serve(sys.executable, "-m", "benchmarks.app") as server:
        tab = Tab(browser, server.url)
        tab.page.set_content("<input type=range>")
        empty = tab.page.locator("input").evaluate(_FRAME_RATE)
        tab.context.set_default_timeout(900_000)
        tab.open("?rows=test").page.get_by_text("200,000 test rows").first.wait_for()
        for symbol in ("λ", "α"):
            rate = statistics.median(tab.slider(symbol).evaluate(_FRAME_RATE) for _ in range(3))
            yield Line(
                f"Dragging {symbol}, 200,000 test rows and 5,000 nodes",
                "An empty page",
                rate,
                empty,
                "fps",
            )


def _round_trip(tabs: list[Any], spread: float = 0.0, times: int = 9) -> float:
    """With no dots on their way: each person's own machine draws those."""
    trips = []
    for tab in tabs:
        tab.page.emulate_media(reduced_motion="reduce")
    for _ in range(times):
        at = 1000 * time.time() + 200 + 150 * len(tabs)
        for place, tab in enumerate(tabs):
            tab.slider("λ").evaluate(_RELEASE, at + spread * place / len(tabs))
        trips += [tab.page.evaluate("window.trip") for tab in tabs]
    return statistics.median(trips)


def _among_remote_visitors(tab: Any, times: int = 25) -> float:
    """Nine others release in the same instant. Having no page, they get to the server first."""
    others, trips = [RemoteVisitor(tab.url) for _ in range(9)], []
    with ThreadPoolExecutor(len(others)) as threads:
        for _ in range(times):
            at = 1000 * time.time() + 350
            answered = threads.map(RemoteVisitor.release, others, [at] * len(others))
            tab.slider("λ").evaluate(_RELEASE, at)
            trips.append(tab.page.evaluate("window.trip"))
            list(answered)
    for other in others:
        other.close()
    return statistics.median(trips)


def shared_server() -> Iterator[Line]:
    with chromium() as browser, serve(*LBRM) as server:
        tabs = [Tab(browser, server.url).open()]
        alone = _round_trip(tabs, times=25)
        yield Line(
            "Round trip when ten people release in one instant, nine on other machines",
            "One session",
            _among_remote_visitors(tabs[0]),
            alone,
            "ms",
        )
        tabs += [Tab(browser, server.url).open() for _ in range(9)]
        yield Line(
            "Round trip when ten browsers on this machine release within a second",
            "One session",
            _round_trip(tabs, 1000),
            alone,
            "ms",
        )
        yield Line(
            "The same when all ten release in the same instant",
            "One session",
            _round_trip(tabs),
            alone,
            "ms",
        )
        tabs[1].page.goto(f"{server.url}/?sample=clothes&model=auto")
        tabs[1].sees("Training the blend")
        yield Line(
            "The same while another session trains `auto`",
            "One session",
            _round_trip(tabs[:1], times=25),
            alone,
            "ms",
        )


def long_run() -> Iterator[Line]:
    with chromium() as browser, serve(*LBRM, env=_forgetful()) as server:
        sizes = []
        for _ in range(50):
            tab = Tab(browser, server.url).open()
            for _ in range(20):
                tab.slider("λ").evaluate(_RELEASE, 0)
                tab.page.evaluate("window.trip")
            tab.go("Decide").context.close()
            sizes.append(psutil.Process(server.pid).memory_info().rss / 1e6)
    yield Line(
        "Server memory after 50 sessions and 1,000 reruns",
        "After half of them",
        sizes[-1],
        sizes[24],
        "MB",
    )


def _forgetful() -> dict[str, str]:
    """A visitor who has left is kept for an hour, which is longer than this run."""
    return os.environ | {"LBRM_KEEP_SECONDS": "5"}


if __name__ == "__main__":
    large = tree_of(5, 10, 10, 9)  # 5,056 nodes
    parts = np.repeat([VALIDATION, TEST], [10_000, 200_000])
    probabilities = np.empty((len(parts), len(large.leaves)), np.float32)
    truth = np.empty(len(parts), int)
    for start in range(0, len(parts), 10_000):
        probabilities[start : start + 10_000], truth[start : start + 10_000] = guesses(
            large, 10_000, start
        )
    workspace.opening_study = lbrm.study(imported(large, probabilities, truth, parts))
    launch.launch(None, "127.0.0.1", int(sys.argv[-1]))
