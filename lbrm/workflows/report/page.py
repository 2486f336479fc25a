"""One HTML file that explains a policy, and needs no server or network."""

from collections.abc import Iterator

import pandas as pd

from lbrm._utils.errors import Message, count, parts_of, worded
from lbrm.core.policy import Policy
from lbrm.dataset.dataset import Dataset
from lbrm.display.markup import Markup, join, tag, warnings
from lbrm.display.numbers import percent
from lbrm.display.page import offline_page
from lbrm.display.results import Bullets, Drawing, Heading, Paragraph, Section, Table, as_markup
from lbrm.explorer import rows
from lbrm.explorer.offline import offline_explorer
from lbrm.explorer.privacy import shown_rows, without_cells
from lbrm.explorer.ready_tour import ready_tour
from lbrm.explorer.thumbnails import images, picture_url
from lbrm.studies.study import Study
from lbrm.workflows.report import cost_words as costs
from lbrm.workflows.report import decision, failures

_EXAMPLES = {
    "rescued": "Rescued from a wrong guess",
    "right": "Named exactly",
    "cautious": "True, but broader",
    "silent": "No answer",
    "wrong": "Wrong",
}
_MOST_LEVELS = 5
_EXAMPLES_OF_A_KIND = 2


def render_report(study: Study, policy: Policy, with_rows: bool = False) -> str:
    """The headline and the tour come first. Any warnings follow, and then the findings."""
    card, shown = study.dataset.card, shown_rows(study, with_rows)
    title = f"{card.name}: how specific to be"
    purpose = f"{card.task} An unsure model says less, rather than guess."
    cautions = [_in_plain_words(study, shown, each) for each in study.warnings]
    header = tag(
        "header",
        tag("h1", title),
        tag("p", purpose, class_="quiet"),
        *([tag("a", count(len(cautions), "warning"), href="#warnings")] if cautions else []),
        tag("p", _headline(study, policy), class_="lead"),
        class_="lbrm prose",
    )
    sections = map(as_markup, _findings(study, policy, shown))
    findings = tag(
        "div",
        tag("div", warnings(cautions), id="warnings"),
        *sections,
        class_="lbrm prose findings",
    )
    body = join(header, tag("main", tag("div", id="explorer"), findings))
    data = offline_explorer(study, policy, "test", study.tour or ready_tour(study, policy), shown)
    return offline_page(
        title, body, data, "workflows/report/in-report.js", "workflows/report/report.css"
    )


def _headline(study: Study, policy: Policy) -> str:
    if policy.prices:
        return costs.headline(study, policy, policy.prices)
    own, never = study.score(policy), study.score(study.choose(study.baseline))
    return (
        f"Wrong for {percent(1 - own.ha)} of {study.dataset.card.noun}, against "
        f"{percent(1 - never.ha)} if it never stops. "
        f"It names {percent(own.right / own.rows)} exactly."
    )


def _findings(study: Study, policy: Policy, shown: Dataset) -> Iterator[Section]:
    if policy.prices:
        yield Heading("What it costs")
        yield from costs.comparison(study, policy)
    yield Heading("The decision")
    yield from decision.summary(study, policy)
    yield Heading("The trade-off")
    yield Paragraph(
        "Fewer wrong answers cost some exact ones. These are the same test rows under other "
        "settings."
    )
    yield decision.trade_off(study, policy)
    yield Heading("Where it fails")
    target = decision.default_target(study, policy)
    for level in _levels(study):
        yield Drawing(_branches(study, policy, target, level))
    yield from decision.worst_nodes(study, policy)
    yield Heading("Examples")
    yield Table(_example_table(study, policy, shown), "Examples")
    yield Heading("Method and data")
    yield Bullets([*_method(study, policy), *_notes(study, shown)])


def _in_plain_words(study: Study, shown: Dataset, message: str) -> str:
    """The report's reader has neither flags nor controls, and sees only the cells of ``shown``."""
    if shown is not study.dataset:
        parts = parts_of(message)
        message = Message(*(without_cells(study, x) if isinstance(x, str) else x for x in parts))
    return worded(message, lambda option: f"the option “{option.name.replace('_', ' ')}”")


def _notes(study: Study, shown: Dataset) -> list[str]:
    notes = [each for each in study.notes if each not in study.warnings]
    if shown is not study.dataset:
        notes = [each for each in notes if each not in study.dataset.notes]
        notes.append(
            "Rows go by their number. Their ids, values and pictures are left out, and so are any "
            "notes on how they were read."
        )
    return [_in_plain_words(study, shown, each) for each in notes]


def _levels(study: Study) -> list[int]:
    """The first few, and that of the leaves."""
    depth = study.hierarchy.depth
    return sorted({*range(1, min(depth, _MOST_LEVELS) + 1), depth})


def _branches(study: Study, policy: Policy, target: float, level: int) -> Markup:
    found = decision.groups(failures.by_branch(study, policy, target, level), "Branch", target)
    if level == 1:
        return found
    words = "Every class" if level == study.hierarchy.depth else f"The branches at level {level}"
    return tag("details", tag("summary", words), found)


def _example_table(study: Study, policy: Policy, shown: Dataset) -> pd.DataFrame:
    """Test rows of each kind, evenly spread."""
    data, lines = study.dataset, []
    for kind, words in _EXAMPLES.items():
        found = study.test.rows[rows.matching(study, policy, "test", kind)]
        spread = found[:: max(1, len(found) // _EXAMPLES_OF_A_KIND)][:_EXAMPLES_OF_A_KIND]
        for row, heading in zip(spread.tolist(), rows.headings(shown, spread), strict=True):
            about = join(images([picture_url(shown, row)]), heading[:200])
            truth = data.hierarchy.paths[data.truth[row]]
            lines.append((words, about, study.explain(policy, row).answer, truth))
    columns = ["Outcome", "Row", "Answer", "Truth"]
    return pd.DataFrame(lines, columns=columns, dtype=object).drop_duplicates("Row")


def _method(study: Study, policy: Policy) -> list[str]:
    tree, data = study.hierarchy, study.dataset
    trained = len(study.split.rows("train"))
    model = (
        "The probabilities were imported from another model, and "
        + ("calibrated by one temperature." if data.imported.calibrate else "are used as given.")
        if data.imported
        else f"The {study.model_name} model was trained on "
        f"{count(trained, 'row') if trained else 'rows that are not in this study'}, from "
        f"{count(len(study.spec.given_columns), 'column')}."
        + "".join(
            f" {each.encoder.name} encoded the {each.encoder.kind}." for each in study.spec.embedded
        )
    )
    if data.log:
        model = "The probabilities come from a language model’s log. " + " ".join(
            study.model.notes(tree, data.labels)
        )
    chosen = f"Other settings are tuned on {study.validation.basis}"
    if policy.basis:
        chosen = f"The setting was chosen on {policy.basis}"
    return [
        f"The hierarchy has {count(len(tree.leaves), 'class', 'classes')} on "
        f"{count(tree.depth, 'level')}. {data.card.credit}",
        model,
        f"{chosen}, and all figures here come from "
        f"{count(len(study.test), 'test row')} (seed {study.seed}). They hold for rows "
        "like these.",
        f"The rule is {policy.rule.title}. {policy.rule.summary}",
        "The error (WTIE) is the mean number of steps in the hierarchy from answer to truth. A "
        f"step of a wrong answer counts α = {policy.alpha:.3g}, "
        f"and one of a true but broad answer β = {2 - policy.alpha:.3g}.",
    ]
