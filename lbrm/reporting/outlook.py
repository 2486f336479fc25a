"""What-ifs and checks of new rows, in words. The app and the command line share them."""

import pandas as pd

from lbrm.analysis.assessment import BROKEN, HELD, UNDECIDED, Assessment, Estimate, Verdict
from lbrm.analysis.checking import Check
from lbrm.analysis.drift import GREW
from lbrm.analysis.label_sample import sample_margin
from lbrm.analysis.what_if.learning_curve import LearningCurve
from lbrm.analysis.what_if.world import NEVER_STOP, PRESENT, RETUNED, Comparison
from lbrm.base.errors import count, quote, quote_all
from lbrm.core.policy import Policy
from lbrm.core.promise import Promise

POLICY_NAMES = {PRESENT: "Present policy", NEVER_STOP: "Never stop", RETUNED: "Retuned"}
_SURVIVES = {HELD: "survives", BROKEN: "is broken", UNDECIDED: "is too close to call"}
_HELD = {HELD: "held", BROKEN: "was broken", UNDECIDED: "is undecided"}


def loss_name(policy: Policy) -> str:
    if not policy.prices:
        return "Error (WTIE)"
    return "Cost of a row" + f" ({policy.prices.currency})" * bool(policy.prices.currency)


def template(found: Comparison) -> str:
    """The answer, with a gap for the present policy's share wrong and for each policy's loss."""
    loss = "costs" if found.policies[PRESENT].cost else "has an error of"
    retuned = " and {retuned} once retuned" * bool(found.retuned)
    return (
        f"The present policy is wrong on {{wrong}} of rows and {loss} {{present}}, against "
        f"{{never_stop}} for never stopping{retuned}."
    )


def sentence(found: Comparison) -> str:
    losses = {name: f"{each.loss.value:.2f}" for name, each in found.policies.items()}
    return template(found).format(wrong=f"{1 - found.policies[PRESENT].ha.value:.0%}", **losses)


def promise_outlook(found: Comparison) -> str:
    """Whether the present promise survives; "" if there is none."""
    present = found.policies[PRESENT]
    if not (present.policy.promise and present.verdict):
        return ""
    words = _on_promise(present.policy.promise, present.verdict, _SURVIVES)
    if (retuned := found.policies.get(RETUNED)) and retuned.verdict:
        return f"{words} Retuned for it, the promise {_SURVIVES[retuned.verdict.word]}."
    return f"{words} On these validation rows, no setting of the rule can promise it."


def _on_promise(promise: Promise, verdict: Verdict, verbs: dict[str, str]) -> str:
    start = f"The promise of {100 * promise.accuracy:g}% {verbs[verdict.word]}"
    if not verdict.accuracy:
        return f"{start}: it counts none of these rows."
    among = "the rows answered that deep" if promise.depth else "the rows"
    where = f" in {quote(verdict.branch)}, the worst branch," * bool(verdict.branch)
    share, low, high = verdict.accuracy
    bounds = f"{low:.1%} to {high:.1%}, at the promise’s confidence"
    return f"{start}: {share:.1%} of {among}{where} are not wrong ({bounds})."


def _percent(share: Estimate) -> str:
    return f"{share.value:.1%} ({share.low:.1%} to {share.high:.1%})"


def _mean(mean: Estimate) -> str:
    return f"{mean.value:.2f} ({mean.low:.2f} to {mean.high:.2f})"


def _figures(found: Assessment) -> dict[str, str]:
    figures = {
        "Setting": str(found.policy),
        "Not wrong (HA)": _percent(found.ha),
        loss_name(found.policy): _mean(found.loss),
    }
    return figures | ({"Promise": found.verdict.word} if found.verdict else {})


def comparison_table(found: Comparison) -> pd.DataFrame:
    return pd.DataFrame(
        {"Policy": POLICY_NAMES[name]} | _figures(each) for name, each in found.policies.items()
    )


def learning_table(curve: LearningCurve) -> pd.DataFrame:
    tables = {f"{rows:,}": comparison_table(each) for rows, each in curve.sizes.items()}
    return pd.concat(tables, names=["Training rows"]).reset_index(0)


def more_labels(curve: LearningCurve) -> str:
    """What the last doubling bought. The curve is not extrapolated."""
    gain, (rows, last) = curve.last_gain, list(curve.sizes.items())[-1]
    loss = "cost" if last.policies[PRESENT].cost else "error"
    if gain.low > 0:
        effect, moral = f"lowered the {loss} by {_mean(gain)}", "More labels may well help"
    else:
        effect, moral = f"did not clearly lower the {loss}", "More labels may not help"
    return f"The last doubling, to {rows:,} rows, {effect}. {moral}, but the curve ends here."


def alarm(check: Check) -> str:
    rows = count(len(check.table), "new row")
    if check.drift:
        return f"Drift: to the model, the {rows} and the validation rows do not look alike."
    return f"No drift was found between the {rows} and the validation rows."


def findings(check: Check) -> list[str]:
    """What follows the `alarm`."""
    lines, branches, scored = [], check.shift.branches, check.assessment
    if not check.drift:
        lines.append("That is no proof: a small share of new classes often goes unnoticed.")
    if len(grown := branches["branch"][branches["change"] == GREW]):
        lines.append(f"More rows than before look like {quote_all(grown)}.")
    if not scored:
        return [*lines, "Accuracy cannot be told without labels. Draw a sample, and label it."]
    loss = "a row costs" if scored.cost else "the error (WTIE) is"
    lines.append(
        f"Of {count(len(check.labelled or ()), 'labelled row')}, {_percent(scored.ha)} are not "
        f"wrong, and {loss} {_mean(scored.loss)}."
    )
    if check.policy.promise and scored.verdict:
        lines.append(_on_promise(check.policy.promise, scored.verdict, _HELD))
    return lines


def sample_buys(size: int) -> str:
    points = 100 * sample_margin(size)
    return f"Labels for {count(size, 'row')} give the accuracy to within {points:.1f} points."


def stops_table(check: Check) -> pd.DataFrame:
    stops = check.shift.stops
    names = [f"Level {depth}" if depth else "No answer" for depth in stops["depth"]]
    return pd.DataFrame({"Answers stop at": names} | _shares(stops))


def branches_table(check: Check) -> pd.DataFrame:
    branches = check.shift.branches
    change = {"Change": branches["change"].replace("", "within noise")}
    return pd.DataFrame({"Likeliest branch": branches["branch"]} | _shares(branches) | change)


def _shares(table: pd.DataFrame) -> dict[str, list[str]]:
    columns = {"Validation rows": table["validation"], "New rows": table["new"]}
    return {name: [f"{share:.1%}" for share in shares] for name, shares in columns.items()}
