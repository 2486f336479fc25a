"""The boxes for what a study and its rows are called, on the pages and in the report."""

import streamlit as st

from lbrm._utils.errors import quote
from lbrm.app.shared import widgets
from lbrm.app.shared.session import tab, visitor
from lbrm.app.shared.widgets import Binding
from lbrm.app.state.source import Source
from lbrm.studies.naming import MOST_NAME_LETTERS, MOST_NOUN_LETTERS, card_called


def boxes(source: Source) -> None:
    """A sample keeps its name."""
    if not source.own:
        return
    card, key = source.own.dataset.card, source.key

    def rename(text: str) -> None:
        name = card_called(card, text).name
        others = (own for other, own in visitor().own_studies.items() if other != key)
        if any(own.dataset.card.name == name for own in others):
            tab().notices.append(f"Another of your studies is called {quote(name)}.")
        else:
            source.call(name=name)

    name = Binding(f"name {key}", card.name, rename)
    noun = Binding(f"noun {key}", card.noun, lambda text: source.call(noun=text))
    with st.container(horizontal=True):
        widgets.text("The study’s name", name, max_chars=MOST_NAME_LETTERS, width=260)
        words = "Its rows, as in “Of 100 job titles”"
        widgets.text(words, noun, max_chars=MOST_NOUN_LETTERS, width=260)
