"""The library's messages name options. These are the app's words for them."""

from lbrm._utils.errors import Option, worded
from lbrm.io.options import WORDINGS
from lbrm.studies.goals import TERMS

#: The label of each option's control.
CONTROLS = {name: each.label for name, each in WORDINGS.items()}
CONTROLS |= {name: each.label for name, each in TERMS.items()}
CONTROLS |= {"audit": "Audit rows", "correspondence": "A table of old and new codes"}


def _word(option: Option) -> str:
    if option.name in ("roles", "ignore"):
        return f"the role “{option.value or 'ignored'}”"
    if option.name == "id":
        return "the role “id”"
    if option.name == "plugin":
        return "start the app with --plugin"
    value = f": {option.value}" if isinstance(option.value, str) else ""
    return f"“{CONTROLS.get(option.name, option.name)}{value}”"


def in_app_words(message: str) -> str:
    return worded(message, _word)
