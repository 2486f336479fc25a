"""The server's set-up: above all, the names under which it answers.

A web page can point a name of its own at 127.0.0.1, and so read a local server (DNS rebinding).
Streamlit holds only its websocket to ``server.allowedHosts``; this holds every request to them.
"""

import ipaddress
import re
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit import cli_util, config, net_util
from streamlit.web.server.server_util import get_url

from lbrm._utils.errors import InputError, quote

_EVERY_ADDRESS = ("0.0.0.0", "::")
_REFUSAL = "LBRM Explorer does not answer to this name. Start it with: lbrm --public-name NAME\n"


def host_name(address: str) -> str:
    """Of a URL or a Host header; empty if it has none.

    >>> host_name("https://Example.com./lbrm"), host_name("[::1]:8501"), host_name("[")
    ('example.com', '::1', '')
    """
    with suppress(ValueError):
        return (urlsplit(address if "://" in address else f"//{address}").hostname or "").rstrip(
            "."
        )
    return ""


def public_origin(name: str) -> str:
    """As a browser sends it, from a proxy's name or its URL.

    >>> public_origin("lbrm.example.com"), public_origin("http://Intranet:8080/lbrm/")
    ('https://lbrm.example.com', 'http://intranet:8080')
    """
    if not re.fullmatch(r"[\w.:-]+", host_name(name), re.ASCII):
        raise InputError(f"{quote(name)} is not a host’s name, such as lbrm.example.com.")
    url = urlsplit(name if "://" in name else f"https://{name}")
    return f"{url.scheme}://{url.netloc.lower()}"


@dataclass(frozen=True)
class Hosts:
    #: As in ``server.allowedHosts``, where "*" is a wildcard.
    names: tuple[str, ...]
    #: Nobody can point an IP address elsewhere, so a server that listens on all may answer to any.
    any_address: bool

    @classmethod
    def of(cls, allowed: Sequence[str], address: str, origins: Sequence[str]) -> "Hosts":
        """The ``allowed`` names, the ``address`` that is listened on, and the proxies' names."""
        everywhere = address in _EVERY_ADDRESS
        own = socket.gethostname() if everywhere else address
        names = (*allowed, own, *map(host_name, origins))
        return cls(tuple(name.strip().lower() for name in names if name), everywhere)

    def allows(self, header: str) -> bool:
        name = host_name(header)
        with suppress(ValueError):
            if self.any_address and ipaddress.ip_address(name):
                return True
        return any(fnmatchcase(name, pattern) for pattern in self.names)


@dataclass(frozen=True)
class _HostCheck:
    app: ASGIApp
    hosts: Hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or self.hosts.allows(Headers(scope=scope).get("host", "")):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse(_REFUSAL, 403)(scope, receive, send)


def restrict() -> list[Middleware]:
    """Sets Streamlit up before it serves, and gives the middleware that refuses other names."""
    options = ("server.allowedHosts", "server.address", "server.corsAllowedOrigins")
    hosts = Hosts.of(*map(config.get_option, options))
    # Streamlit's list cannot say "any address". The middleware then decides alone.
    config.set_option("server.allowedHosts", ["*"] if hosts.any_address else list(hosts.names))
    # Before it refuses an origin, Streamlit asks the network for the machine's own addresses.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    return [Middleware(_HostCheck, hosts)]


@asynccontextmanager
async def opening_browser(_: object) -> AsyncIterator[None]:
    """Streamlit does this for a plain script, but not for an ``st.App``."""
    if not config.get_option("server.headless"):
        cli_util.open_browser(get_url(config.get_option("browser.serverAddress")))
    yield
