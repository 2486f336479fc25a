"""A name, with no broader class."""

from lbrm._utils.errors import quote
from lbrm.io.cells import structured
from lbrm.io.labels.inputs import UNKNOWN, Labels, Paths
from lbrm.io.labels.paths import is_list_of_labels


def read(labels: Labels) -> Paths:
    texts = labels.texts()
    known = set(texts) - UNKNOWN - {""}
    for at, text in enumerate(texts):
        labels.require(structured(text) is None, f"{quote(text)} is a list or an object")
        if not labels.named and is_list_of_labels(text, known):
            raise labels.several(at, text)
    return Paths([[text] for text in texts], is_placeholder=UNKNOWN.__contains__)
