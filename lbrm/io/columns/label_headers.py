"""Headers that say that a column holds labels, or one level of them."""

import re

LABEL_NAME = re.compile(
    r"(.*[ _])?(labels?|class|category|target|lineage|taxonomy|taxon|path|kind|type|truth)|y", re.I
)
NUMBERED_LEVEL = re.compile(r"(.*[ _.])?(level|lvl|l|tier|rank)[ _]?\d+([ _].*)?", re.I)
LEVEL_NAME = re.compile(
    rf"{NUMBERED_LEVEL.pattern}|.*(categor|department|group|segment|section|division).*"
    r"|cat[ _]?\d+|(sub|super)?[ _-]?(domain|kingdom|phylum|class|order|family|genus|species|type)",
    re.I,
)


def says_label(name: str) -> bool:
    return bool(LABEL_NAME.fullmatch(name) or LEVEL_NAME.fullmatch(name))
