"""Whether a rule really beats a baseline: on rows that tuned neither, and beyond the margin."""

from collections.abc import Sequence
from functools import cache

from lbrm.analysis.experiment import margin_of
from lbrm.base.errors import count
from lbrm.core.metrics import Totals, judge
from lbrm.core.rules import Rule
from lbrm.studies.study import Study


def verdicts(study: Study, rule: Rule, baseline: Rule, alphas: Sequence[float]) -> list[str]:
    """A sentence for each α, with both rules at their best on the validation rows."""
    test = study.test

    @cache
    def judged(each: Rule, parameter: float) -> Totals:
        return judge(study.hierarchy, test.staircase(each).at(parameter), test.truth)

    def verdict(alpha: float) -> str:
        own, other = (judged(r, study.curve(r).best(alpha)).wtie(alpha) for r in (rule, baseline))
        gap, margin = float((own - other).mean()), margin_of(own - other)
        size = f"{abs(gap):.2f} ± {margin:.2f} {'less' if gap < 0 else 'more'} error"
        if abs(gap) <= margin:
            outcome = f"shows no clear difference from {baseline.title} ({size})"
        else:
            outcome = f"is {'better' if gap < 0 else 'worse'} than {baseline.title}: {size}"
        tuned = f"{rule.title} at its best" if rule.tunable else rule.title
        caveat = " Stopping does not always win: try a lower α." if gap < -margin else ""
        caveat *= baseline.id == study.baseline
        return f"On {count(len(test), 'test row')}, {tuned} {outcome}.{caveat}"

    return [] if rule == baseline else list(map(verdict, alphas))
