"""Write docs/reference.md from the docstrings of the public names. ``make manual`` runs this.

pdoc reads the signatures and converts the docstrings. They are laid out as Markdown rather than as
pdoc's HTML, so that the reference can be read wherever the repository is.
"""

import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import Any

from pdoc import doc, docstrings

import lbrm

PAGE = Path(__file__).parent.parent / "docs/reference.md"

#: Every public name, and every public method after its class.
SECTIONS = {
    "Reading and training": (
        "read Dataset Hierarchy Hierarchy.from_paths Hierarchy.from_edges Hierarchy.from_graph "
        "inspect study cluster InputError"
    ),
    "Choosing a policy": (
        "Study Study.choose Study.promise Study.score Study.explain Study.curve Study.explore "
        "Study.plot_curves Study.plot_tree Study.predictor Policy compare what_if"
    ),
    "Shipping it": "save load report predict Predictor Predictor.answer",
    "The monthly work": "new review check learn diff set_aside code totals labels revise",
    "Improving the labels and the hierarchy": "audit discover",
    "scikit-learn": (
        "LBRMClassifier LBRMClassifier.fit LBRMClassifier.predict LBRMClassifier.predict_proba "
        "LBRMClassifier.score scorer HierarchicalClassifier HierarchicalClassifier.fit "
        "HierarchicalClassifier.predict HierarchicalClassifier.predict_proba"
    ),
    "Writing a rule": (
        "register Rule Rule.staircase Beliefs Beliefs.children descend Staircase "
        "Staircase.from_table Staircase.at"
    ),
}
NAMES = [name for names in SECTIONS.values() for name in names.split()]
#: The classes that users call. The others are made by functions, and their fields may change.
_CALLED = ("InputError", "LBRMClassifier", "HierarchicalClassifier")

_OPENING = """\
# Reference

Look up any function or class of `lbrm` here. [The Python API](python.md) is the guide to them, and
the [glossary](glossary.md) explains their words. What this page names is public, and keeps working
in later releases. Submodules and other attributes are not.

`make manual` writes this page from the docstrings, so `help(lbrm.read)` says the same. The examples
run as tests, in a folder that has the clone's `sample_data`."""


def find(name: str) -> Any:
    return reduce(getattr, name.split("."), lbrm)


def signature(name: str) -> inspect.Signature | None:
    """Without ``self`` and annotations, which the docstring puts in words."""
    found = find(name)
    if inspect.isclass(found) and name not in _CALLED:
        return None
    function: Any = found.__init__ if inspect.isclass(found) else found
    described = doc.Function("lbrm", name, function, (function.__module__, function.__qualname__))
    parameters = described.signature.parameters.values()
    return inspect.Signature(
        [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    )


def anchor(name: str) -> str:
    """As GitHub makes it from the heading."""
    return _heading(name).lower().replace(".", "").replace(" ", "-")


def _heading(name: str) -> str:
    if inspect.isclass(find(name)):
        return f"class {name}"
    return name if "." in name else f"lbrm.{name}"


def _link(name: str, words: str) -> str:
    return f"[`{words}`](#{anchor(name)})"


def _linked(text: str) -> str:
    """In a docstring, single backticks name something public, and double ones are plain code."""

    def replace(found: re.Match[str]) -> str:
        ticks, words = found.groups()
        if ticks == "`":
            return _link(words.removeprefix("lbrm."), words)
        return f"`{words}`"

    return re.sub(r"(``?)([^`]+)\1", replace, text)


def entry(name: str) -> str:
    prose, prompt, example = inspect.cleandoc(find(name).__doc__).partition(">>> ")
    words = docstrings.convert(_linked(prose), "restructuredtext", None)
    parts = [f"### {_heading(name)}"]
    if (parameters := signature(name)) is not None:
        call = textwrap.fill(f"{_heading(name)}{parameters}", 88, subsequent_indent="    ")
        parts.append(f"```py\n{call.removeprefix('class ')}\n```")
    parts.append(re.sub(r"\n+###### (\w+)\n", r"\n\n**\1**\n\n", words).strip())
    if example:
        parts.append(f"```pycon\n{prompt}{example}\n```")
    return "\n\n".join(parts)


def _blocks() -> Iterator[str]:
    yield _OPENING
    contents = ["| For | Use |", "|---|---|"]
    for title, names in SECTIONS.items():
        links = (_link(name, name) for name in names.split() if "." not in name)
        contents.append(f"| {title} | {', '.join(links)} |")
    yield "\n".join(contents)
    for title, names in SECTIONS.items():
        yield f"## {title}"
        yield from map(entry, names.split())


def page() -> str:
    return "\n\n".join(_blocks()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
