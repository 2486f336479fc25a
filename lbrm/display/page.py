"""A whole HTML file that needs no server, and is not allowed to reach one."""

import base64
import gzip
import hashlib
import json
from typing import Any

from lbrm.display import assets
from lbrm.display.markup import Markup, join, tag

_STYLES = (
    "display/prose.css",
    "display/page.css",
    "explorer/explorer.css",
    "explorer/tree.css",
    "explorer/presenting.css",
)


def packed(data: Any) -> str:
    """JSON, gzipped and in base64; ``page.js`` unpacks it."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), 4, mtime=0)).decode()


def offline_page(title: str, body: Markup, data: Any, script: str, *styles: str) -> str:
    """``script`` and ``styles`` are paths within the package."""
    code = assets.script(script)
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    allowed = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    allowed += f"script-src 'sha256-{digest}'"
    head = join(
        Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width">'),
        Markup(f'<meta http-equiv="Content-Security-Policy" content="{allowed}">'),
        tag("title", title),
        tag("style", Markup(assets.styles(*_STYLES, *styles))),
    )
    scripts = join(
        tag("script", packed(data), type="text/plain", id="page-data"),
        tag("script", Markup(code), type="module"),
    )
    whole = tag("html", tag("head", head), tag("body", body, scripts), lang="en")
    return f"<!doctype html>\n{whole}"
