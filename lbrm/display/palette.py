"""One colour for each outcome and each rule, everywhere.

They are mid-tones, to suit both themes. Outcomes differ in lightness as well as hue, and rules
in their dashes too, for colour-blind readers.
"""

ACCENT = "#7457e8"
NEUTRAL = "#858b98"
#: In the order of `lbrm.core.metrics.Outcome`: right, too cautious, no answer, wrong.
OUTCOMES = ("#3d9be0", "#f0bb3c", "#a3a8b4", "#d9482b")
#: For things that have no colour of their own, such as levels and models.
SERIES = (ACCENT, "#00a07a", "#d98e04", "#cc6fa5", "#3d9be0", "#a5763a", NEUTRAL)
#: Of a coded file's rows: person, remembered, index, model, needs review, disputed and no class.
SOURCES = (ACCENT, "#b3a3f5", "#00a07a", *OUTCOMES[:2], OUTCOMES[3], OUTCOMES[2])

_RULES = {
    "lbrm": (ACCENT, ""),
    "lbrm-printed": ("#a58ff5", "6,3"),
    "lbrm-reversed": ("#8f7bb8", "2,3"),
    "darts": ("#00a07a", "7,3"),
    "th-tie": ("#d98e04", ""),
    "th-rej": ("#cc6fa5", "2,2"),
    "climbing": ("#4fb3d9", "9,3,2,3"),
    "expected-cost": ("#a5763a", "4,2"),
    "priced": ("#e0529c", ""),
    "std": (NEUTRAL, ""),
    "likeliest-leaf": (NEUTRAL, ""),
    "rej-rt": (NEUTRAL, ""),
}
#: The rules of the paper's figures, which charts show at first.
PAPER_RULES = ("lbrm", "darts", "th-tie", "th-rej", "std", "rej-rt")


def rule_style(rule_id: str) -> tuple[str, str]:
    """A colour, and the lengths of its dashes and gaps."""
    return _RULES.get(rule_id, ("#b5651d", "12,4"))
