"""What the headers of hierarchy tables, and the keys of their records, usually mean."""

import re
from functools import lru_cache


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


PARENT = _words(
    r"parents?(id|code|name)?|broader|super(class|category|type)?|father|hypernyms?|is a|isa"
    r"|sub ?class of|ancestry"
)
CHILD = _words(r"child(ren)?(ids?)?|narrower|sub ?(class|categor|type|topic|group)\w*|hyponyms?")
#: Parents that are given as a path of ids, such as 1/4/9.
ANCESTRY = _words("ancestry")
#: The ids or paths that a class had before its hierarchy was edited.
FORMER = _words("formerly")
#: The two ends of a link in a graph's file.
SOURCE, TARGET = _words("source|src|from"), _words("target|dst|to")
ID = _words(
    r"\w*code|(tax|cat|node|term|class|category)?ids?|[ug]?uid|ui|key|notation|uri|iri|curie|mid"
)
NAME = _words(r"\w*name|\w*label|lbl|title|heading|text|term|node|class|category|path")
DESCRIPTION = _words(
    r"desc(r|ription)?|definition|(foot)?notes?|comments?|remarks?|examples?|synonyms?"
)
SYNONYM = _words(
    r"synonyms?|synonyme|alias(es)?|also known as|(alt\w*|other|hidden) ?(label|name|title|term)s?"
)
#: The header of names, one a cell, that labels may use but that teach nothing.
ANY_NAME = "related synonyms"
#: Of these, a class may have one on each of several rows.
SEVERAL = _words(rf"{SYNONYM.pattern}|examples?|inclusions?|(index|entry) terms?|keywords?")
DESCRIBING = _words(
    rf"{SEVERAL.pattern}|desc(r|riptions?)?|def(initions?)?|notes?|scope|intro(duction)?|gloss"
    r"|include[sd]?|covers|explana\w+|beschreibung|descripción"
)
EXCLUSION = _words(r"ex[ck]l\w*|except\w*|not|non|elsewhere|counter ?examples?|negative")
#: Links to other classes than the parent, and notes on a class's past.
RELATED = _words("related|see|same as|match|replaced|change|history|editorial")
_LEVEL_WORDS = "level|lvl|tier|ebene|niveau|nivel|nível|livello"
DEPTH = _words(f"{_LEVEL_WORDS}|depth|indent")
MEASURE = _words(
    r"counts?|weights?|orde[rnm]|ordre|ordnung|seq|sequence|no|number|index|position|sort"
)
_RANK_WORDS = (
    "kingdom|phylum|order|family|genus|ordnung|familie|gattung|ordre|famille|orden|ordem|fam[ií]lia"
)
LEVEL = re.compile(
    rf"(.* )?({_LEVEL_WORDS}|l|rank|category|cat|class) \d+( .*)?|domain|class|{_RANK_WORDS}"
    r"|species|order 1|department|(sub |super |sub|super|main |top )*category"
)
RANK = _words(_RANK_WORDS)
NUMBERED_LEVEL = _words(rf"({_LEVEL_WORDS}|l) \d+")
#: Other words for a level, which may also stand in a longer header.
GROUP = _words(
    "(sub|super)?(chapter|section|division|sector|segment|group|block|family|tribe|order|phylum)"
)
#: What is said of a class, and is no class above it.
ATTRIBUTE = _words("(status|active|units|colou?r|buyer|date|updated|created|version|url)$")
LANGUAGE = _words("^(xml )?(lang(uage|ue)?|locale|sprache|idioma)( code| tag)?$")
PROPERTY = _words("attributes?")
FIRST_LEVEL = _words(f"({_LEVEL_WORDS}|l) [01]")
_ANY = (PARENT, CHILD, SOURCE, TARGET, ID, NAME, DESCRIPTION, DEPTH, _words("taxonomy|lineage"))


def spaced(header: str) -> str:
    """
    >>> spaced("parentId"), spaced("level_1"), spaced("L2")
    ('parent id', 'level 1', 'l 2')
    """
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)", " ", header)
    return " ".join(re.findall(r"[^\W_]+", apart.lower()))


@lru_cache(4096)
def means(meaning: re.Pattern[str], header: str) -> bool:
    words = spaced(header)
    return bool(meaning.fullmatch(words) if meaning is LEVEL else meaning.search(words))


def describes(header: str) -> bool:
    """Whether its texts say what belongs in a class."""
    others = (means(other, header) for other in (EXCLUSION, RELATED, PARENT))
    return means(DESCRIBING, header) and not (any(others) or ends_as_id(header))


def ends_as_id(header: str) -> bool:
    """As "Desc UI" does, and "Code description" does not."""
    return means(ID, spaced(header).rpartition(" ")[2])


def is_header_word(cell: str) -> bool:
    return len(spaced(cell).split()) <= 6 and any(means(each, cell) for each in (*_ANY, LEVEL))
