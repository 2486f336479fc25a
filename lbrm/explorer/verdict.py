"""Whether a rule really beats a baseline: on rows that tuned neither, and beyond the margin."""

from collections.abc import Sequence

from lbrm._utils.errors import count
from lbrm.core.judged import Judged
from lbrm.core.metrics import Outcome, judge
from lbrm.core.policy import Policy
from lbrm.core.prices import Prices
from lbrm.core.rules import Rule
from lbrm.display.numbers import figure, percent
from lbrm.display.setbacks import setback_clause
from lbrm.studies.study import Study

_NEVER_STOP = ("std", "likeliest-leaf")
_EXTREMES = dict.fromkeys(_NEVER_STOP, "never stopping") | {"rej-rt": "saying nothing"}


def verdicts(
    study: Study, rule: Rule, baseline: Rule, alphas: Sequence[float], prices: Prices | None = None
) -> list[str]:
    """A sentence for each of the rising ``alphas``, with both rules tuned on validation rows."""
    alone = _model_alone(study)
    if rule == baseline:
        return [alone] * len(alphas) if alone else []
    test, loss = study.test, "cost" if prices else "error"
    own = f"{rule.title} at its best" if rule.tunable else rule.title
    other = f"{baseline.title} at its best" if baseline.tunable else baseline.title
    other = _EXTREMES.get(baseline.id, other)

    def judged(each: Rule, alpha: float) -> Judged:
        best = study.curve(each, prices=prices).tuned(alpha, prices)
        return test.judged(Policy(each, best, alpha, None, prices))

    sentences, last_without_lead = [], None
    for alpha in alphas:
        ours, theirs = judged(rule, alpha), judged(baseline, alpha)
        difference = ours.gap(theirs)
        gap, margin = difference.value, difference.margin
        setback = setback_clause(ours.got_worse(theirs), gap > margin)
        size = f"{figure(abs(gap))} ± {figure(margin)} {'less' if gap < 0 else 'more'} {loss}"
        if abs(gap) <= margin:
            outcome = f"shows no clear difference from {other} ({size}){setback}."
        else:
            outcome = f"is {'better' if gap < 0 else 'worse'} than {other}: {size}{setback}."
        if gap >= -margin:
            last_without_lead = alpha
        elif baseline.id in _NEVER_STOP and last_without_lead:
            outcome += f" At α\u00a0=\u00a0{last_without_lead:g} it has no clear lead."
        sentences.append(f"{alone} On {count(len(test), 'test row')}, {own} {outcome}".strip())
    return sentences


def _model_alone(study: Study) -> str:
    """The accuracy by which users know their own model, so that they can check the reading."""
    data, test = study.dataset, study.test
    if not data.imported or (data.log and not study.has_rows):
        return ""
    if data.log:
        votes = data.log.votes(study.hierarchy, data.features.take(test.rows))
        is_right = judge(study.hierarchy, votes, test.truth).outcomes == Outcome.RIGHT
        own = "vote" if data.log.slots > 1 and not data.log.by_level else "answer"
        accuracy = test.weighting.average(is_right)
        return f"The log’s own {own} is right on {percent(accuracy)} of the test rows."
    never_stops = study.rule(study.baseline)
    accuracy = study.test.judged(Policy(never_stops, never_stops.low)).ha.value
    return f"Your model alone is right on {percent(accuracy)} of the test rows."
