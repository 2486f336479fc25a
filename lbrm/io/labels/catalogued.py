"""An identifier, the ranks and a common name, as camera-trap classifiers write a species."""

import re

from lbrm.io.labels.inputs import Labels, Paths

_GUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12};", re.I)


def read(labels: Labels) -> Paths:
    texts = labels.texts()
    labels.require(any(texts) and all(_GUID.match(text) for text in texts if text))
    fields = [[name.strip() for name in text.split(";")] for text in texts]
    return Paths([_names(each[1:-1], each[-1]) for each in fields], ";")


def _names(ranks: list[str], common_name: str) -> list[str]:
    """What has no ranks of its own, such as an empty frame, is known by its common name."""
    return [common_name] if not any(ranks) or set(ranks) == {common_name} else ranks
