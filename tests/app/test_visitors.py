import sys
import threading

import pytest

import lbrm
from lbrm.app.shared import connections
from lbrm.app.state import visitors
from lbrm.app.state.jobs import AbandonedError
from lbrm.app.state.tab import Tab
from lbrm.io.files import File


class Server:
    def __init__(self):
        self.now, self.connected, self.closed = 0, set(), []
        self.visitors = visitors.Visitors(
            self.connected.__contains__, self.closed.append, lambda: self.now
        )

    def after(self, seconds):
        self.now += seconds
        self.visitors.sweep()


def test_a_visitor_is_kept_for_half_an_hour_and_then_goes_with_their_job():
    server, proceed = Server(), threading.Event()
    visitor = server.visitors.visit("key", "tab")
    visitor.trainings["tab"].start(
        lambda workers: proceed.wait() and workers.report(0.5, "Working")
    )
    job = visitor.trainings["tab"].job
    server.after(1800)
    assert (server.closed, server.visitors.visit("key", "again")) == (["tab"], visitor)
    server.after(visitors.KEEP_SECONDS)
    proceed.set()
    with pytest.raises(AbandonedError):
        job.result()
    assert server.visitors.visit("key", "later") is not visitor


def test_the_total_is_bounded_and_those_who_left_go_first(monkeypatch):
    monkeypatch.setattr(visitors, "MOST_BYTES", 1000)
    server = Server()
    server.connected.add("here")
    both = {key: server.visitors.visit(key, key) for key in ("here", "gone")}
    for key, visitor in both.items():
        tab = Tab.load(visitor, "Data", {}, key, lambda _: True)
        tab.uploads["table"].take(File("a.csv", b"x" * 100))
    server.visitors.require_room(400)
    assert [server.visitors.visit(key, key) is both[key] for key in both] == [True, False]
    with pytest.raises(lbrm.InputError, match="is full"):
        server.visitors.require_room(700)


def test_removed_studies_and_closed_tabs_make_room(monkeypatch, shop):
    server = Server()
    server.connected.add("here")
    visitor = server.visitors.visit("key", "here")
    visitor.add("shop", shop)
    visitor.remove("shop")
    closed = Tab.load(visitor, "Data", {}, "closed", server.connected.__contains__)
    closed.uploads["table"].take(File("a.csv", b"x" * 100))
    monkeypatch.setattr(visitors, "MOST_BYTES", visitor.size + 1)
    server.visitors.require_room(1)
    assert list(visitor.removed) == ["shop"]
    server.visitors.require_room(visitors.MOST_BYTES)
    assert (visitor.removed, visitor.tabs) == ({}, {})


def test_connections_work_without_streamlits_private_runtime(monkeypatch):
    for name in ("streamlit.runtime", "streamlit.runtime.scriptrunner"):
        monkeypatch.setitem(sys.modules, name, None)
    key = connections.new_key()
    connections.close(key)
    assert key != connections.new_key()
    assert not connections.is_connected(key)
