"""The server answers to its own names alone, and asks nobody for the machine's address."""

import http.client
import os
import socket
import sys
from urllib.parse import urlsplit

import pytest

from tests.browser.driver import serve
from tests.conftest import PROJECT

# Streamlit's two look-ups only leave a mark here, and no connection can leave the machine.
MOCKED = """
import os, pathlib, runpy, sys
from streamlit import cli_util, net_util

marks = pathlib.Path(os.environ["MARKS"])
net_util.get_external_ip = net_util.get_internal_ip = (marks / "looked up").touch
cli_util.open_browser = (marks / "opened").write_text

def stay_inside(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo") and "127.0.0.1" not in str(arguments):
        (marks / "looked up").touch()
        raise OSError("no network")

sys.addaudithook(stay_inside)
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""
PUBLIC = "lbrm.example.test"
WAYS = {
    "lbrm": ("--port", "lbrm", "--public-name", PUBLIC),
    "streamlit": (
        "--server.port",
        *("streamlit", "run", "app.py", f"--server.corsAllowedOrigins=https://{PUBLIC}"),
    ),
}
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}


@pytest.fixture(scope="module", params=WAYS)
def server(request, tmp_path_factory):
    port_flag, *command = WAYS[request.param]
    marks = tmp_path_factory.mktemp("marks")
    env = os.environ | {"MARKS": str(marks), "STREAMLIT_SERVER_HEADLESS": "false"}
    env["STREAMLIT_SERVER_SHOW_EMAIL_PROMPT"] = "false"
    options = {"port_flag": port_flag, "cwd": PROJECT, "env": env}
    with serve(sys.executable, "-c", MOCKED, *command, **options) as process:
        process.marks = marks
        yield process


def status(server, path, host, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", urlsplit(server.url).port, timeout=60)
    try:
        connection.request("GET", path, headers={"Host": host, **headers})
        return connection.getresponse().status
    finally:
        connection.close()


def statuses(server, host):
    """Of two pages, a download that does not exist, and the websocket."""
    found = [status(server, path, host) for path in ("/", "/Data", "/media/absent.csv")]
    return [*found, status(server, "/_stcore/stream", host, Origin=f"http://{host}", **UPGRADE)]


def test_only_its_own_names_are_answered(server):
    for host in ("127.0.0.1:8501", "LOCALHOST", "[::1]:8501", PUBLIC):
        assert statuses(server, host) == [200, 200, 404, 101]
    for host in ("other.test", "localhost.other.test:8501", f"a.{PUBLIC}", "192.0.2.1", ""):
        assert statuses(server, host) == [403] * 4


def test_an_origin_is_refused_with_no_look_up(server):
    def from_origin(origin):
        return status(server, "/_stcore/stream", "127.0.0.1", Origin=origin, **UPGRADE)

    assert from_origin(f"https://{PUBLIC}") == 101  # a proxy that rewrites the Host header
    assert from_origin("https://other.test") == 403
    assert not (server.marks / "looked up").exists()


def test_a_browser_is_opened_for_someone_who_is_there(server):
    assert (server.marks / "opened").read_text() == server.url


def test_a_server_on_a_network_answers_to_its_address():
    from lbrm.app.server import Hosts

    one, every = (Hosts.of(["localhost"], address, []) for address in ("192.0.2.1", "0.0.0.0"))
    assert [one.allows(host) for host in ("192.0.2.1:8501", "192.0.2.2")] == [True, False]
    assert all(map(every.allows, ("192.0.2.2:8501", "[2001:db8::1]", socket.gethostname())))
    assert not any(map(every.allows, ("other.test", "192.0.2.1.other.test", "")))


@pytest.mark.parametrize("name", ["", "*", "two words"])
def test_a_public_name_must_be_a_name(name):
    from lbrm.app.server import public_origin

    with pytest.raises(ValueError, match="not a host’s name"):
        public_origin(name)
