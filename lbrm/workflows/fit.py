"""Training a study, and choosing its policy."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from lbrm._utils.errors import InputError, option
from lbrm._utils.parallel import Progress, Workers
from lbrm.core.goal import BEST_RULE, Goal
from lbrm.core.policy import Policy
from lbrm.core.rules.local_risk import Lbrm
from lbrm.dataset.dataset import Dataset
from lbrm.display.numbers import figure
from lbrm.display.outcomes import PLAIN_WORDS
from lbrm.display.results import Facts, Paragraph, Result, Section
from lbrm.models import DEFAULT_MODEL
from lbrm.studies import promise_words as promises
from lbrm.studies import targets
from lbrm.studies.genetic import genetic_search
from lbrm.studies.goals import changed_goal, check_promise
from lbrm.studies.study import Study
from lbrm.studies.training import build_study
from lbrm.workflows.read import Source, as_dataset, input_files
from lbrm.workflows.saving import write
from lbrm.workflows.sources import as_study, is_saved

_FIGURES = {
    "cost": "cost of a row",
    "automated": "automated",
    "answered": "answered that deep",
    "answered_accuracy": "of those, right",
    "named": "given an exact name",
    "named_accuracy": "of the named, right",
    "wtie": "WTIE",
    "ha": "HA",
    "ha_without_twins": "HA without duplicates",
    "hf": "HF",
}


def study(
    source: Any,
    *,
    model: Any = DEFAULT_MODEL,
    seed: int = 0,
    jobs: int = -1,
    progress: Progress | None = None,
) -> Study:
    """Split the rows into training, validation and test rows, and train a model on the first.

    :param source: a `Dataset`, or a sample's name.
    :param model: "quick", "linear", "paper", "auto", or a scikit-learn classifier for each node.
    :param seed: decides the split, and all that is random in training.
    :param jobs: how many cores to use, or -1 for all. Results do not depend on it.
    :param progress: a function that is called with the share done and a few words. Raise in it to
        cancel.
    :return: a `Study`, which has no policy yet. `Study.choose` and `Study.promise` make one.

    >>> import lbrm
    >>> study = lbrm.study("foods")
    >>> len(study.dataset), study.hierarchy.is_tree
    (3313, True)
    """
    return build_study(as_dataset(source, progress), model, seed, Workers(jobs, progress))


def loaded_or_trained(source: Any, model: Any, seed: int, workers: Workers) -> Study:
    """The study that ``source`` is or names, or else one that is trained on its rows."""
    if isinstance(source, Study) or is_saved(source):
        return as_study(source)
    return build_study(as_dataset(source, workers.progress), model, seed, workers)


def read_for_goal(
    source: Any, terms: Mapping[str, Any], seed: int, progress: Progress | None = None
) -> tuple[Dataset, Goal]:
    """A promise that the labels cannot support is refused before any encoding or training."""
    check_before_encoding(source, terms, seed)
    dataset = as_dataset(source, progress)
    goal = changed_goal(Goal(), dataset.hierarchy, **terms)
    check_promise(goal, dataset, seed)
    return dataset, goal


def check_before_encoding(source: Any, terms: Mapping[str, Any], seed: int) -> None:
    if isinstance(source, Source) and source.is_encoded and terms.get("accuracy") is not None:
        labels = source.labels_alone()
        goal = changed_goal(Goal(), labels.hierarchy, **terms)
        if not source.split_like:  # which matches rows by their features
            check_promise(goal, labels, seed)


@dataclass(frozen=True, eq=False)
class Fit(Result):
    """A saved study, and how its policy does on the test rows."""

    study: Study
    policy: Policy
    out: str
    notes: tuple[str, ...]

    def figures(self) -> dict[str, Any]:
        policy = self.policy
        parameter = policy.parameter if policy.rule.tunable else None
        setting = {"rule": policy.rule.id, "parameter": parameter, "alpha": policy.alpha}
        return setting | asdict(self.study.score(policy))

    def sections(self) -> Iterator[Section]:
        scores = self.study.score(self.policy)
        facts = {"policy": self.policy, "test rows": f"{scores.rows:,}"}
        for name, words in _FIGURES.items():
            if (value := getattr(scores, name)) is not None:
                facts[words] = figure(value, 4)
        for words, rows in zip(PLAIN_WORDS, scores.outcome_counts, strict=True):
            facts[words] = f"{rows:,}"
        yield Facts(facts | {"saved as": self.out})
        if self.policy.promise:
            yield Paragraph(promises.statement(self.study, self.policy))


def fit(
    source: Any,
    out: str,
    workers: Workers,
    *,
    without_rows: bool = False,
    **terms: Any,
) -> Fit:
    """Train, choose a policy for the ``terms`` of a goal, and save both."""
    targets.check_target(out, targets.STUDY, *input_files(source), terms.get("prices"))
    trained = tuned_study(source, workers, **terms)
    policy = trained.predictor().policy
    saved = write(trained, out, policy, not without_rows)
    notes = tuple(dict.fromkeys(trained.notes + saved.dataset.notes))
    if without_rows:  # the saved study may then have another model and setting
        return Fit(saved, saved.predictor().policy, out, notes)
    return Fit(trained, policy, out, notes)


def tuned_study(
    source: Any,
    workers: Workers,
    *,
    model: Any = DEFAULT_MODEL,
    seed: int = 0,
    search: str = "exact",
    parameter: float | None = None,
    **terms: Any,
) -> Study:
    """With its policy."""
    if sum([parameter is not None, terms.get("accuracy") is not None, search == "genetic"]) > 1:
        others = option("accuracy") + " and " + option("search", "genetic")
        raise InputError("give only one of " + option("parameter") + ", " + others + ".")
    dataset, goal = read_for_goal(source, terms, seed, workers.progress)
    _check_choice(goal, parameter, search)
    trained = build_study(dataset, model, seed, workers)
    if search == "genetic":
        parameter = genetic_search(trained, goal.rule, goal.alpha).parameter
    if parameter is None:
        policy = trained.tune(goal)
    else:
        policy = trained.choose(
            goal.rule, alpha=goal.alpha, parameter=parameter, prices=goal.prices
        )
    return replace(trained, policy=policy)


def _check_choice(goal: Goal, parameter: float | None, search: str) -> None:
    """Refuse what cannot work before any time goes into training."""
    found = None if goal.rule == BEST_RULE else goal.rules[0]
    if search == "genetic" and goal.prices:
        raise InputError("the genetic search is for the paper’s error, not for prices.")
    if found and parameter is not None:
        found.check(parameter)
    if search == "genetic" and not isinstance(found, Lbrm):
        raise InputError("the genetic search is for LBRM’s λ. Choose one of its readings.")
