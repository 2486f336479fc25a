"""Run the worked examples, and write what they print into them. ``make manual`` runs this."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

PROJECT = Path(__file__).parent.parent
_PAGES = (PROJECT / "docs/tutorial.md", PROJECT / "docs/language-models.md")
#: A block that ends in this line shows only as many lines of output as it has now.
CUT = "…"
_BLOCK = re.compile(r"```(?P<language>python|console)\n(?P<code>.*?)```", re.S)
_COMMAND = re.compile(r"^\$ lbrm (?P<arguments>.*)\n(?P<output>(?:(?![$`]).*\n)*)", re.M)


def follow(text: str, run: Callable[[list[str]], tuple[str, str]]) -> str:
    """Run a page's ``python`` and ``console`` blocks in order, and give it with their output.

    ``run`` takes the arguments of ``lbrm``, and gives its standard output and error. A command
    that shows no output in the page gets none.
    """
    names = {"__name__": "manual"}

    def command(found: re.Match[str]) -> str:
        output, error = run(shlex.split(found["arguments"], comments=True))
        shown = found["output"].splitlines()
        if not shown:
            return found[0]
        lines = _as_shown(output, error)
        if shown[-1] == CUT:
            lines = [*lines[: len(shown) - 1], CUT]
        return "\n".join([f"$ lbrm {found['arguments']}", *lines, ""])

    def block(found: re.Match[str]) -> str:
        if found["language"] == "python":
            exec(found["code"], names)
            return found[0]
        return _COMMAND.sub(command, found[0])

    return _BLOCK.sub(block, text)


def _as_shown(output: str, error: str) -> list[str]:
    """A command's results or, if it only writes a file, its messages without those of progress."""
    messages = [line for line in error.splitlines() if not line.endswith("…")]
    lines = output.splitlines() or messages
    return [part for line in lines for part in textwrap.wrap(line, 100) or [""]]


def _run(arguments: list[str]) -> tuple[str, str]:
    settings = os.environ | {"PYTHONPATH": str(PROJECT), "PYTHONUTF8": "1"}
    command = [sys.executable, "-m", "lbrm", *arguments]
    done = subprocess.run(command, env=settings, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise RuntimeError(f"lbrm {shlex.join(arguments)} failed: {done.stderr}")
    return done.stdout, done.stderr


def main() -> None:
    for page in _PAGES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            Path("examples").symlink_to(PROJECT / "examples")
            text = follow(page.read_text(encoding="utf-8"), _run)
        page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
