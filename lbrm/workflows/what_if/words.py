"""What-ifs in words. The app and the command line share them."""

import pandas as pd

from lbrm.core.policy import Policy
from lbrm.display.numbers import figure, mean_in_words, percent, share_in_words
from lbrm.studies import promise_words as promises
from lbrm.studies.assessment import Assessment
from lbrm.workflows.what_if.learning_curve import LearningCurve
from lbrm.workflows.what_if.world import NEVER_STOP, PRESENT, RETUNED, Comparison

POLICY_NAMES = {PRESENT: "Present policy", NEVER_STOP: "Never stop", RETUNED: "Retuned"}


def loss_name(policy: Policy) -> str:
    if not policy.prices:
        return "Error (WTIE)"
    currency = policy.prices.currency
    return f"Cost of a row ({currency})" if currency else "Cost of a row"


def template(found: Comparison) -> str:
    """The answer, with a gap for the present policy's share wrong and for each policy's loss."""
    loss = "costs" if found.policies[PRESENT].policy.prices else "has an error of"
    retuned = " and {retuned} once retuned" if found.retuned else ""
    return (
        f"The present policy is wrong on {{wrong}} of rows and {loss} {{present}}, against "
        f"{{never_stop}} for never stopping{retuned}."
    )


def sentence(found: Comparison) -> str:
    losses = {name: figure(each.judged.loss.value) for name, each in found.policies.items()}
    wrong = percent(1 - found.policies[PRESENT].judged.ha.value)
    return template(found).format(wrong=wrong, **losses)


def promise_outlook(found: Comparison) -> str:
    """Whether the present promise survives; "" if there is none."""
    present, verbs = found.policies[PRESENT], promises.FUTURE
    if not (present.policy.promise and present.verdict):
        return ""
    sentences = [
        promises.verdict_in_words(found.study, present.policy.promise, present.verdict, verbs),
        promises.naming(present.judged.scores(), "the rows"),
    ]
    if (retuned := found.policies.get(RETUNED)) and retuned.verdict:
        sentences.append(f"Retuned for it, the promise {verbs[retuned.verdict.word]}.")
    else:
        sentences.append("On these validation rows, no setting of the rule can promise it.")
    return " ".join([*sentences, "This assumes that nothing else changes."])


def _figures(found: Assessment) -> dict[str, str]:
    figures = {
        "Setting": str(found.policy),
        "Not wrong (HA)": share_in_words(found.judged.ha),
        loss_name(found.policy): mean_in_words(found.judged.loss),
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
    loss = "cost" if last.policies[PRESENT].policy.prices else "error"
    if gain.low > 0:
        effect, moral = f"lowered the {loss} by {mean_in_words(gain)}", "More labels may well help"
    else:
        effect, moral = f"did not clearly lower the {loss}", "More labels may not help"
    return f"The last doubling, to {rows:,} rows, {effect}. {moral}, but the curve ends here."
