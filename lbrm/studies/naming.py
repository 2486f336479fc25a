"""What a study and its rows are called."""

from dataclasses import replace

from lbrm.dataset.dataset import Card
from lbrm.studies.study import Study

MOST_NAME_LETTERS, MOST_NOUN_LETTERS = 80, 30


def card_called(card: Card, name: str | None = None, noun: str | None = None) -> Card:
    """A blank leaves it as it is."""
    name, noun = (" ".join((each or "").split()) for each in (name, noun))
    return replace(
        card, name=name[:MOST_NAME_LETTERS] or card.name, noun=noun[:MOST_NOUN_LETTERS] or card.noun
    )


def called(study: Study, name: str | None = None, noun: str | None = None) -> Study:
    card = card_called(study.dataset.card, name, noun)
    if card == study.dataset.card:  # a copy would lose the curves that the study has kept
        return study
    return replace(study, dataset=replace(study.dataset, card=card))
