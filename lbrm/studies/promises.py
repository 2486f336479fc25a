"""Finding the boldest setting of a rule that keeps a promise."""

from lbrm.base.errors import InputError
from lbrm.core.policy import Promise, boldest_keeping
from lbrm.core.rules import Rule
from lbrm.studies.part import Part


def keep(promise: Promise, rule: Rule, validation: Part, seed: int) -> tuple[Rule, float]:
    """The fitted rule, and its parameter."""
    if validation.weights is not None:
        raise InputError("a promise counts every row alike, so its rows cannot have weights.")
    needed = promise.rows_needed * (2 if rule.learns else 1)
    if len(validation) < needed:
        raise InputError(
            f"a promise of {100 * promise.accuracy:g}% accuracy at this confidence needs at least "
            f"{needed:,} validation rows with {rule.title}, and there are {len(validation):,}. "
            "Add rows, or ask for less."
        )
    curve = validation.curve_on_unseen_half(rule, seed) if rule.learns else validation.curve(rule)
    return curve.rule, boldest_keeping(promise, curve)
