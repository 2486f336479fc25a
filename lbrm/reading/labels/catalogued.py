"""An identifier, the ranks and a common name, as camera-trap classifiers write a species."""

import re

from lbrm.reading.labels.evidence import Labels, Paths

_GUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12};", re.I)


def read(labels: Labels) -> Paths:
    texts = labels.texts()
    labels.require(any(texts) and all(_GUID.match(text) for text in texts if text))
    fields = [[name.strip() for name in text.split(";")] for text in texts]
    # What has no ranks, such as an empty frame or a vehicle, is known by its common name.
    return Paths([each[1:-1] if any(each[1:-1]) else each[-1:] for each in fields], ";")
