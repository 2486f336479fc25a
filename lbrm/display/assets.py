"""The scripts and style sheets, ready to be put in a page. Names are paths within the package."""

import re
from functools import cache
from pathlib import Path

from lbrm.display import palette

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(r'^import \{[^}]*\} from "(\..+)";\n', re.M)


@cache
def script(entry: str) -> str:
    """An ES module and all that it imports, as one module. Top-level names must not clash."""
    sources: dict[Path, str] = {}

    def add(path: Path) -> None:
        if path not in sources:
            text = path.read_text(encoding="utf-8")
            for needed in _IMPORT.findall(text):
                add((path.parent / needed).resolve())
            sources[path] = re.sub(r"(?m)^export (?!default)", "", _IMPORT.sub("", text))

    add(_PACKAGE / entry)
    return "\n".join(sources.values())


@cache
def styles(*names: str) -> str:
    right, cautious, silent, wrong = palette.OUTCOMES
    colours = f"--right:{right};--cautious:{cautious};--silent:{silent};--wrong:{wrong};"
    colours += f"--accent:{palette.ACCENT}"
    sheets = (
        (_PACKAGE / name).read_text(encoding="utf-8") for name in ("display/base.css", *names)
    )
    return f".lbrm{{{colours}}}\n" + "\n".join(sheets)
