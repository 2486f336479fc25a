"""A promise and a verdict on it, in words. Pages, the report and the terminal share them."""

from math import isclose

from lbrm._utils.errors import quote
from lbrm.core.judged import BROKEN, HELD, UNDECIDED, Judged, Verdict
from lbrm.core.metrics import Outcome, Scores, is_partial
from lbrm.core.policy import Policy
from lbrm.core.promise import LEAF, Promise
from lbrm.display.numbers import exact_percent, percent
from lbrm.display.outcomes import percents
from lbrm.studies.study import Study

PAST = {HELD: "held", BROKEN: "was broken", UNDECIDED: "is undecided"}
FUTURE = {HELD: "survives", BROKEN: "is broken", UNDECIDED: "is too close to call"}


def statement(study: Study, policy: Policy) -> str:
    """What is promised, what that rests on, and what the test rows make of it."""
    if not (promise := policy.promise):
        return "It makes no promise of accuracy."
    judged, confidence = study.test.judged(policy), exact_percent(promise.confidence)
    scope = "in every top-level branch"
    if not promise.each_branch:
        scope = "taken together, not for each branch"
    like = f"the {policy.basis} that chose the setting" if policy.basis else "these"
    sentences = [
        f"It promises, with {confidence} confidence, that {claim(study, promise)}.",
        f"That holds for {'new groups' if _has_groups(study) else 'rows'} like {like}, {scope}.",
        naming(judged.scores(), "the test rows"),
        _on_test_rows(study, promise, judged),
    ]
    return " ".join(filter(None, sentences))


def naming(scores: Scores, rows: str) -> str:
    """“Not wrong” counts broad answers, and so flatters a policy that says little."""
    if not scores.named:
        return f"None of {rows} is named exactly: every answer is a broader class, or none."
    words = f"It gives an exact name to {percent(scores.named)} of {rows}"
    if scores.named_accuracy is None:
        return f"{words}, whose labels do not go deep enough to say how many are right."
    words += f", and {percent(scores.named_accuracy, 1)} of those are right"
    # Weights and partial labels can make the outcomes' counts say something else.
    if isclose(scores.named * scores.named_accuracy, scores.right / scores.rows):
        words += f", so {percents(scores.outcome_counts)[Outcome.RIGHT]} are named exactly"
    return f"{words}."


def verdict_in_words(
    study: Study, promise: Promise, verdict: Verdict, verbs: dict[str, str]
) -> str:
    start = f"The promise of {exact_percent(promise.accuracy)} {verbs[verdict.word]}"
    where = f" in {quote(verdict.branch)}" if verdict.branch else ""
    if not verdict.accuracy:
        return f"{start}: it counts none of these rows{where}."
    among = "the rows answered that deep" if promise.depth else "the rows"
    worst = ", the worst branch," if verdict.branch else ""
    share, low, high = (percent(each, 1) for each in verdict.accuracy)
    return (
        f"{start}: {share} of {among}{where}{worst} are not wrong{_unit(study)} ({low} to {high}, "
        "at the promise’s confidence)."
    )


def assumption(study: Study, judged: Judged) -> str:
    """What a verdict on these rows takes for granted."""
    drawn = "groups" if _has_groups(study) else "rows"
    words = f"This assumes that the labelled {drawn} are a random draw of new {drawn}"
    if is_partial(judged.hierarchy, judged.truth).any():
        words += ", and that rows with a full label are no easier than the others"
    return f"{words}."


def _has_groups(study: Study) -> bool:
    return study.dataset.groups is not None


def _unit(study: Study) -> str:
    if not _has_groups(study):
        return ""
    group = quote(study.spec.group) if study.spec.group else "group"
    return f", on average over the groups, with each {group} counted once"


def claim(study: Study, promise: Promise) -> str:
    share, unit = exact_percent(promise.accuracy), _unit(study)
    if promise.depth is None:
        answers = "a group’s answers" if unit else "answers"
        return f"at least {share} of {answers} are not wrong{unit}"
    if promise.depth == LEAF:
        return f"of the rows that get an exact name, at least {share} are right{unit}"
    return (
        f"of the rows answered down to level {promise.depth}, at least {share} are right at that "
        f"level{unit}"
    )


def _on_test_rows(study: Study, promise: Promise, judged: Judged) -> str:
    found, sentences = judged.accuracy(promise), []
    if isinstance(promise.depth, int):
        answered = percent(judged.scores().answered or 0)
        right = "" if found is None else f", and {percent(found, 1)} of those are right"
        sentences.append(f"It answers {answered} of the test rows down to that level{right}.")
    if found is not None and found < promise.accuracy:
        sentences.append(
            f"The test rows came out lower than promised, at {percent(found, 1)}: a sample can, by "
            "chance, and so can rows unlike those that chose the setting."
        )
    elif found is not None and _has_groups(study):
        sentences.append(f"Counted in that way, the test rows reach {percent(found, 1)}.")
    return " ".join(sentences)
