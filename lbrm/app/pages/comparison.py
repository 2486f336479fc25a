"""The Compare page's parts."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from lbrm._utils.errors import count, quote
from lbrm._utils.parallel import Workers
from lbrm._utils.plain_numbers import plain
from lbrm.app.shared import downloads, number_box, show, waiting, widgets
from lbrm.app.shared.session import tab
from lbrm.app.shared.widgets import entry, field
from lbrm.app.state.shown import ShownStudy
from lbrm.core.rules import RULES
from lbrm.display.markup import join, tag
from lbrm.display.rule_names import OTHER_READINGS, full_name, plain_name
from lbrm.explorer.thumbnails import images, picture_url
from lbrm.models import MODELS
from lbrm.studies.genetic import genetic_search, paper_bounds
from lbrm.studies.study import Study
from lbrm.workflows.compare import charts as figures
from lbrm.workflows.compare import result as experiments
from lbrm.workflows.compare.experiment import (
    BEST,
    BETTER,
    MOST_RUNS,
    UNCLEAR,
    Experiment,
    repeat,
)
from lbrm.workflows.compare.reliability import reliability
from lbrm.workflows.compare.result import Ranking, with_validation
from lbrm.workflows.report import failure_tables as failures

ALPHAS = (0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 1.75)


def _repeat(
    study: Study, model: str, alphas: Sequence[float], runs: int, workers: Workers
) -> Experiment:
    first = study if model == study.model_name else None
    return repeat(study.dataset, model, runs, study.seed, alphas, workers, first=first)


def ranking_of(shown: ShownStudy) -> Ranking:
    """The study's own split at once, and more of them when they are asked for."""
    study, form, present = shown.study, tab().compare_form, shown.policy.alpha
    alphas = sorted({*ALPHAS, present})
    work = partial(_repeat, study, study.model_name, alphas)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        costs = {alpha: f"wrong α = {alpha:g}, vague β = {2 - alpha:g}" for alpha in alphas}
        # A choice on this page lasts until the present policy gets another α.
        chosen: dict[str, float] = tab().memo("compared α", present, dict)
        alpha = widgets.select("Costs", costs, entry(chosen, "α", present, "compare"), width=290)
        number_box.draw("Splits", field(form, "runs"), 2, MOST_RUNS, width=130)
        words = f"Repeat over {form.runs} splits"
        if st.button(words, "repeat", type="primary", disabled=not study.has_rows):
            shown.opened.tasks["repeated"].start(partial(work, form.runs))
    if not study.has_rows:
        show.hint("This study was saved without its rows, so they cannot be split anew.")
    experiment = waiting.watch(shown.opened.tasks["repeated"], "repeated")
    if not experiment or alpha not in experiment.alphas:
        experiment = waiting.needed(shown.tasks["once"], "once", partial(work, 1), alphas)
    ranking = partial(Ranking, experiment, alpha, study.dataset.card.name)
    return tab().memo("compared", (experiment, alpha), ranking)


def _results(ranking: Ranking) -> pd.DataFrame:
    """The winner first, and the others as they did on the validation rows."""
    ranked = ranking.table.sort_values("validation_wtie", kind="stable")
    return ranked.sort_values("verdict", key=lambda verdicts: verdicts != BEST, kind="stable")


def _is_extra(results: pd.DataFrame) -> pd.Series:
    """The paper's other readings, unless one of them has won, or beaten the winner."""
    return results.index.isin(OTHER_READINGS) & ~results["verdict"].isin([BEST, BETTER])


def _show_rules(results: pd.DataFrame, label: str) -> None:
    plain_table, lines = with_validation(results), []
    for rule, line in zip(results.index, plain_table.to_numpy(), strict=True):
        name = tag("span", full_name(RULES[rule]), title=RULES[rule].summary)
        if results["verdict"][rule] == BEST:
            lines.append(
                [tag("b", cell, class_="winner") for cell in (join("★ ", name), *line[1:])]
            )
        else:
            lines.append([name, *line[1:]])
    with st.container(key=f"rules-{label}"):
        show.table(pd.DataFrame(lines, columns=plain_table.columns, dtype=object), label)


def table(ranking: Ranking) -> None:
    results = _results(ranking)
    main = results[~_is_extra(results)]
    titles = {
        verdict: [quote(plain_name(RULES[rule])) for rule in own.index]
        for verdict, own in main.groupby("verdict")
    }
    rest = (
        [f"On test rows, {', '.join(titles[BETTER])} did clearly better."]
        if BETTER in titles
        else []
    )
    if UNCLEAR in titles:
        others = count(len(titles[UNCLEAR]), "other rule")
        rest.append(f"Test rows show no clear difference from {others}.")
    sentences = (
        f"{titles[BEST][0]} has the least error on the validation rows.",
        " ".join(rest) or "On test rows, every other rule below is clearly worse.",
        experiments.setbacks_of_best(main),
    )
    lead = " ".join(filter(None, sentences))
    gloss = "The overlap is with the true path, and gaps are paired row by row."
    show.html(
        tag("p", lead, class_="lead"),
        tag("p", f"{ranking.caption} {gloss}", class_="quiet"),
    )
    _show_rules(main, "The rules")
    downloads.of_table(with_validation(results), "rules", ranking.caption, results.reset_index())


def curves(experiment: Experiment) -> None:
    show.hint(
        "Each line is one rule at all its settings, on test rows. Further right, fewer answers "
        "are wrong. Lower is better for the error, and higher for the overlap, which α does not "
        "change. Click a name to show or hide it."
    )
    panels = (("wtie", 1.0), ("hf", 1.0), ("wtie", 0.5), ("wtie", 1.5))
    for cell, (metric, alpha) in zip([*st.columns(2), *st.columns(2)], panels, strict=True):
        with cell:
            show.chart(
                figures.trade_off(experiment, metric, alpha),
                f"{metric}-{alpha:g}",
                f"{metric.upper()} against HA at α = {alpha:g}",
            )


def winners(experiment: Experiment) -> None:
    show.hint("Each rule is tuned anew at each α. The table’s winner is chosen on validation rows.")
    left, right = st.columns(2)
    with left:
        show.chart(
            figures.gaps_by_alpha(experiment), "gaps", "Each rule’s error above the best, by α"
        )
    with right:
        winning = tab().memo("winners", experiment, lambda: experiments.winners(experiment))
        downloads.table(winning, "winners", "The rule with the least validation WTIE at each α.")


def models(shown: ShownStudy, ranking: Ranking) -> None:
    study, experiment, alpha = shown.study, ranking.experiment, ranking.alpha
    runs, found = len(experiment.runs), {study.model_name: experiment}
    show.hint(
        "Better probabilities usually cut the error by more than a better rule does. The test "
        f"error at α = {alpha:g}:"
    )
    if study.can_retrain:
        others = [model for model in MODELS if model != study.model_name]
        with st.container(horizontal=True):
            for model in others:
                if st.button(
                    f"Add {model}, on {count(runs, 'split')}", f"add {model}", help=MODELS[model]
                ):
                    work = partial(_repeat, study, model, experiment.alphas, runs)
                    shown.opened.tasks[model].start(work)
        found |= {
            model: other
            for model in others
            if (other := waiting.watch(shown.opened.tasks[model], model)) and alpha in other.alphas
        }
    else:
        show.hint("Other models need features to train on, which this study does not have.")
    lines = [
        (
            model,
            len(own.runs),
            *(
                "{:.3f} ± {:.3f}".format(*own.error_of(rule, alpha))
                for rule in ("std", "likeliest-leaf", "lbrm", "best")
            ),
        )
        for model, own in found.items()
    ]
    columns = [
        "Model",
        "Splits",
        "Never stopping (STD)",
        "The likeliest leaf",
        "LBRM",
        "The rule that wins on validation",
    ]
    downloads.table(
        pd.DataFrame(lines, columns=columns), "models", f"Test WTIE by model, at α = {alpha:g}."
    )


def calibration(study: Study) -> None:
    show.hint(
        "Of the times that the model says 70%, it should be right 70%. Points under the dotted "
        "line are overconfident. Larger points hold more test rows; those with fewer than five "
        "are left out."
    )
    bins = tab().memo("reliability", study, lambda: reliability(study))
    show.chart(
        figures.reliability(bins), "reliability", "Stated against observed probability, by level"
    )


def confusions(shown: ShownStudy, alpha: float) -> None:
    study = shown.study
    policy = study.choose(shown.view.rule, alpha=alpha, prices=shown.policy.prices)
    show.hint(
        f"The wrong answers that add most to the error of {policy}, on this study’s test rows."
    )
    found, paths = failures.confusions(study, policy), study.hierarchy.paths
    truths, answers = paths[study.test.truth], paths[study.test.answers(policy)]
    examples = (
        study.test.rows[(truths == truth) & (answers == answer)][:3]
        for truth, answer in zip(found["Truth"], found["Answer"], strict=True)
    )
    downloads.table(
        found,
        "confusions",
        "The confusions that cost most.",
        "No test row gets a wrong answer.",
        pictures=[images(picture_url(study.dataset, row) for row in rows) for rows in examples],
    )


def more(study: Study, ranking: Ranking) -> None:
    results = _results(ranking)
    if len(extra := results[_is_extra(results)]):
        show.html(tag("h2", "Other readings of the paper"))
        show.notes(f"{RULES[rule].title}. {RULES[rule].summary}" for rule in extra.index)
        _show_rules(extra, "The other readings")
    show.html(tag("h2", "The paper’s genetic search"))
    _genetic(study, ranking.alpha)


def _genetic(study: Study, alpha: float) -> None:
    search = tab().memo("genetic", (study, alpha), lambda: genetic_search(study, "lbrm", alpha))
    lower, upper = tab().memo("bounds", study, lambda: paper_bounds(study))
    show.hint(
        "The paper finds λ by a genetic search; this app finds the exact minimum by one sort. "
        f"The search ends at λ = {plain(search.parameter, 4)} "
        f"with a validation error of {search.history[-1]:.4f}, against {search.exact_wtie:.4f}. It "
        "tries 0 and the range from "
        f"{plain(search.searched[0])} to {plain(search.searched[1])}, in which answers change. The "
        f"paper’s own bounds would be {plain(lower)} and {plain(upper)}."
    )
    show.chart(
        figures.convergence(search), "genetic", "The genetic search against the exact minimum"
    )
