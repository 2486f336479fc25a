"""The lesson's steps: a few sentences, something to move, and a picture for each position."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from lbrm.core.explanation import risks_by_node, route
from lbrm.core.metrics import Outcome, judge, score
from lbrm.core.prices import Prices
from lbrm.core.rules import RULES
from lbrm.display.markup import Markup, join, table, tag
from lbrm.display.palette import PAPER_RULES
from lbrm.display.rule_names import full_name
from lbrm.models import DEFAULT_MODEL
from lbrm.workflows.lesson import drawing
from lbrm.workflows.lesson.drawing import ACCENT, CAUTIOUS, OUTCOME_COLOURS, RIGHT, WRONG
from lbrm.workflows.lesson.patient import (
    CHANCE,
    NODE,
    TREE,
    expected_steps,
    outbreak,
    patients,
    population,
    population_curve,
)


@dataclass(frozen=True)
class Control:
    """A slider or, without a label, a choice that is made by clicking in the picture."""

    label: str
    values: tuple[float, ...]
    first: float
    format: str = "{:g}"


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    title: str
    paragraphs: tuple[str, ...]
    controls: tuple[Control, ...]
    #: From each control's value to the pictures, and a sentence on them.
    draw: Callable[..., Markup]
    #: A link's words, and the parameters with which it opens the ``page``.
    link: tuple[str, Mapping[str, str]]
    #: What the URL calls it. The first seven steps are known by their number.
    key: str = ""
    page: str = "Explore"
    #: It is reached from the step before it, by "more".
    is_extra: bool = False


@cache
def flipbook(step: Step) -> dict[str, Any]:
    """Every frame, for ``flipbook.js``; the last control changes fastest."""
    return {
        "id": step.name,
        "controls": [
            {
                "label": each.label,
                "values": list(map(each.format.format, each.values)),
                "first": each.values.index(each.first),
            }
            for each in step.controls
        ],
        "frames": [
            step.draw(*values) for values in product(*(each.values for each in step.controls))
        ],
    }


def _frame(sentence: str, *pictures: Markup) -> Markup:
    return join(tag("div", *pictures, class_="pictures"), tag("p", sentence, class_="moral"))


def _guess(chance: float) -> Markup:
    beliefs = patients(chance)
    walk = beliefs.descent.nodes[0].tolist()[::-1]
    costs = {node: expected_steps(beliefs, node) for node in walk}
    rows = {
        f"Answer “{TREE.names[node]}”": [(wrong, WRONG), (vague, CAUTIOUS)]
        for node, (wrong, vague) in costs.items()
    }
    best = min(costs, key=lambda node: sum(costs[node]))
    moral = (
        "Too unsure to say anything",
        "Sure of the organ, but not of the disease",
        "Sure enough to name the disease",
    )[TREE.levels[best]]
    legend = {"cost of guessing": WRONG, "cost of saying too little": CAUTIOUS}
    return _frame(
        f"{moral}: “{TREE.names[best]}” costs least.",
        drawing.tree(beliefs, TREE.lineage(best)),
        drawing.bars("Expected steps from the truth", rows, 3, legend),
    )


def _entropy(chance: float) -> Markup:
    beliefs = patients(chance)
    walk, rows = beliefs.descent, {}
    names = [TREE.names[node] for node in walk.nodes[0]]
    for step in range(TREE.depth):
        rows[f"Entropy H at {names[step]}"] = [(walk.entropy[0, step], WRONG)]
        rows[f"Gain G from {names[step]} to {names[step + 1]}"] = [(walk.gain[0, step], RIGHT)]
    return _frame(
        f"At {names[1]} the doubt is {walk.entropy[0, 1]:.2f}, and a step down would gain "
        f"{walk.gain[0, 1]:.2f}.",
        drawing.tree(beliefs, walk.nodes[0].tolist()),
        drawing.bars("Doubt, and what a step would tell", rows, 1.15),
    )


def _balance(weight: float) -> Markup:
    beliefs, rule = patients(CHANCE), RULES["lbrm"]
    answer = int(rule.staircase(beliefs).at(weight)[0])
    passed, walk = route(beliefs, answer), beliefs.descent
    scales = (
        drawing.balance(
            150 * at,
            f"{TREE.names[node]}, p = {walk.probability[0, at]:.2f}",
            weight * going_on,
            stopping,
            "stop" if node == answer else "go on" if node in passed else "not reached",
        )
        for at, (node, (going_on, stopping)) in enumerate(risks_by_node(rule, beliefs).items())
    )
    return _frame(
        f"With λ = {weight:g}, the answer is “{TREE.names[answer]}”.",
        drawing.picture("The two risks at each node", *scales),
        drawing.tree(beliefs, passed),
    )


def _scoring(answer: int, alpha: float) -> Markup:
    truth = NODE["Infarction"]
    pair = np.array([answer]), np.array([truth])
    scores, judged = score(TREE, *pair, alpha), judge(TREE, *pair)
    outcome = Outcome(judged.outcomes[0])
    steps = int(judged.wrong_distance[0] + judged.cautious_distance[0])
    weight = f"α = {alpha:g}" if outcome == Outcome.WRONG else f"β = {2 - alpha:g}"
    cost = (
        f"{steps} step{'s' if steps > 1 else ''} from the truth, at {weight} each"
        if steps
        else "no step from the truth"
    )
    rows = {
        "Error (WTIE), from 0 to 8": [(scores.wtie, OUTCOME_COLOURS[outcome])],
        "Not wrong (HA), 0 or 1": [(scores.ha, ACCENT)],
        "Overlap of the two paths (HF), 0 to 1": [(scores.hf, ACCENT)],
    }
    return _frame(
        f"“{TREE.names[answer]}” is {outcome.words}: {cost}.",
        drawing.tree(None, TREE.lineage(answer), {answer: OUTCOME_COLOURS[outcome]}, truth),
        drawing.bars(f"The scores of “{TREE.names[answer]}”", rows, (8, 1, 1)),
    )


def _population(weight: float) -> Markup:
    (beliefs, truth), curve = population(), population_curve("lbrm")
    totals = curve.at(np.array(_WEIGHTS.values))
    wtie, at = totals.wtie(1.0), _WEIGHTS.values.index(weight)
    best = int(wtie.argmin())
    verdict = (
        "the least on this slider" if at == best else f"too {'bold' if at < best else 'cautious'}"
    )
    return _frame(
        f"With λ = {weight:g}, {totals.ha[at]:.0%} are not wrong and the error is {wtie[at]:.2f}: "
        f"{verdict}.",
        drawing.crowd(judge(TREE, curve.rule.staircase(beliefs).at(weight), truth).outcomes),
        drawing.curve(totals.ha, wtie, at, best),
    )


def _baselines(chance: float) -> Markup:
    beliefs, lines = patients(chance), []
    for curve in map(population_curve, PAPER_RULES):
        answer = curve.rule.staircase(beliefs).at(curve.best(1.0))[0]
        lines.append((full_name(curve.rule), TREE.names[answer]))
    answers = pd.DataFrame(lines, columns=["Rule", "Answer"])
    return _frame(
        f"The six rules give {answers['Answer'].nunique()} different answers.",
        drawing.tree(beliefs),
        table(answers, "Each rule’s answer"),
    )


def _readings(weight: float) -> Markup:
    chances = np.linspace(0.21, 0.99, 157)
    beliefs = patients(*chances)
    names = ("The prose (our default)", "The equations", "Section IV-C")
    rules = [RULES[each] for each in ("lbrm", "lbrm-printed", "lbrm-reversed")]
    answers = {
        name: rule.staircase(beliefs).at(weight) for name, rule in zip(names, rules, strict=True)
    }
    own = [TREE.names[rule.staircase(patients(CHANCE)).at(weight)[0]] for rule in rules]
    return _frame(
        f"For our patient, at {CHANCE:.0%}, they answer {own[0]}, {own[1]} and {own[2]}.",
        drawing.strips(chances, answers),
    )


def _priced(wrong: float) -> Markup:
    beliefs, prices = patients(CHANCE), Prices(wrong, _REVIEW)
    walk, stops = beliefs.descent.nodes[0].tolist()[::-1], prices.stop_prices(TREE)
    mass = beliefs.mass[0]
    costs = {node: (wrong * (1 - mass[node]), stops[node] * mass[node]) for node in walk}
    rows = {
        f"Answer “{TREE.names[node]}”": [(mistake, WRONG), (review, CAUTIOUS)]
        for node, (mistake, review) in costs.items()
    }
    best = min(costs, key=lambda node: sum(costs[node]))
    legend = {"price of mistakes": WRONG, "price of a doctor’s time": CAUTIOUS}
    return _frame(
        f"At {wrong:g} for a wrong answer, “{TREE.names[best]}” is cheapest.",
        drawing.tree(beliefs, TREE.lineage(best)),
        drawing.bars("Expected price", rows, 7, legend),
    )


def _new_disease(share: float) -> Markup:
    (beliefs, truth), rule = outbreak(share), RULES["lbrm"]
    never = judge(TREE, RULES["std"].staircase(beliefs).at(0), truth)
    early = judge(TREE, rule.staircase(beliefs).at(population_curve("lbrm").best(1.0)), truth)
    kinds = {"with a known disease": (truth >= 0, WRONG), "with the new one": (truth < 0, ACCENT)}
    rows = {
        name: [(float((judged.wrong * among).mean()), colour) for among, colour in kinds.values()]
        for name, judged in (("Never stop", never), ("Stop early", early))
    }
    legend = {words: colour for words, (_, colour) in kinds.items()}
    return _frame(
        f"Never stopping is wrong on {never.wrong.mean():.0%} of the patients, and stopping early "
        f"on {early.wrong.mean():.0%}.",
        drawing.crowd(early.outcomes),
        drawing.bars("Share of patients with a wrong answer", rows, 1, legend),
    )


_NEW_SHARES = Control(
    "Patients with the new disease", tuple(n / 100 for n in range(0, 51, 2)), 0.2, "{:.0%}"
)
_REVIEW = 2.0
_WRONG_PRICES = Control("Price of a wrong answer", tuple(n / 2 for n in range(1, 25)), 4.0)
_CHANCES = Control("Chance of angina", tuple(n / 100 for n in range(22, 99, 2)), CHANCE, "{:.0%}")
_WEIGHTS = Control(
    "λ: how cautious", (0, *(float(f"{x:.2g}") for x in 2 ** np.arange(-3, 8.1, 0.25))), 0.5
)
_ALPHAS = Control("α: cost of a wrong step", tuple(n / 10 for n in range(21)), 1.0)
_FOODS = {"sample": "foods", "model": DEFAULT_MODEL, "rule": "lbrm"}

STEPS = (
    Step(
        "Guess?",
        "Heart or stomach?",
        (
            "A patient has chest pain. A classifier gives each disease a probability. Angina "
            "leads, but infarction is close behind.",
            "It could guess “Angina”, and often be wrong. It could say “All”, which is always "
            "true and useless. Or it could stop halfway, at “Heart”.",
            "Count the steps in the tree from an answer to the truth. Make the classifier surer, "
            "and see which answer costs least.",
        ),
        (_CHANCES,),
        _guess,
        ("See a classifier that never stops", _FOODS | {"lambda": "0"}),
    ),
    Step(
        "Doubt",
        "Entropy and information gain",
        (
            "Two numbers describe each step down. Entropy, H, is the doubt between a node’s "
            "children: 0 if one is certain, and greatest if they are even.",
            "Information gain, G, is how much the step narrows things. From five diseases to two, "
            "it is log(5/2) = 0.92, with the natural logarithm.",
            "Move the slider. The doubt follows the probabilities; the gain depends only on which "
            "step is taken.",
        ),
        (_CHANCES,),
        _entropy,
        ("See the doubt in a real food", _FOODS),
    ),
    Step(
        "Balance",
        "Two risks on a balance",
        (
            "Let p be the chance that the likeliest child is right. Going on risks a mistake: H × "
            "(1 − p). Stopping gives up information: G × p.",
            "λ (“lambda”) multiplies the first risk. It says how much you fear mistakes.",
            "The walk starts at the top, and stops at the first node where going on is the "
            "heavier risk. That is LBRM: local Bayes risk minimisation.",
        ),
        (_WEIGHTS,),
        _balance,
        ("See a cautious λ on foods", _FOODS | {"lambda": "10"}),
    ),
    Step(
        "Score",
        "Scoring an answer",
        (
            "It was an infarction. Click any node to give it as your answer.",
            "The error (WTIE) counts the steps to the truth. Each costs α if the answer is wrong, "
            "and β\u00a0=\u00a02\u00a0−\u00a0α if it is true but too cautious.",
            "“Not wrong” (HA) asks only whether the answer is true. The overlap (HF) asks how much "
            "its path shares with the true one. α moves neither.",
        ),
        (Control("", tuple(range(len(TREE))), NODE["Angina"]), _ALPHAS),
        _scoring,
        ("See foods when mistakes cost more", _FOODS | {"alpha": "1.5"}),
    ),
    Step(
        "Crowd",
        "From one patient to many",
        (
            "Here is a waiting room of made-up patients, each with probabilities of their own. "
            "One λ must serve them all.",
            "As λ grows, wrong answers turn into cautious ones. Then right ones do too.",
            "Each λ is one point on the curve. The best λ is at its lowest point, and is chosen "
            "on patients whose diagnosis is known.",
        ),
        (_WEIGHTS,),
        _population,
        ("See the curves for foods", _FOODS),
    ),
    Step(
        "Rivals",
        "Other ways to stop",
        (
            "LBRM is one rule among several. Each of these was tuned on the waiting room, and now "
            "meets our patient.",
            "Never stopping and saying nothing are the two extremes. The others agree when the "
            "classifier is very sure or very unsure, and differ in between.",
            "None wins everywhere, so they have to be measured on your data.",
        ),
        (_CHANCES,),
        _baselines,
        ("See LBRM against DARTS", _FOODS | {"baseline": "darts"}),
    ),
    Step(
        "Readings",
        "Three readings of the paper",
        (
            "The paper that proposed LBRM contradicts itself. Its prose says that a larger λ "
            "stops higher, and we follow that.",
            "Its equations, taken to the letter, are sound too, but there a larger λ goes deeper.",
            "Its section IV-C turns the test round, so that the surest patients stop first. Move "
            "λ, and watch the three strips.",
        ),
        (replace(_WEIGHTS, first=1.4),),
        _readings,
        (
            "See the reversed reading fail",
            _FOODS | {"rule": "lbrm-reversed", "lambda": "1", "baseline": "lbrm"},
        ),
        is_extra=True,
    ),
    Step(
        "Prices",
        "Put a price on it",
        (
            "Nobody pays in steps. A wrong answer has a price, and so has the doctor who must "
            "finish a broad one.",
            f"Say that a diagnosis from scratch costs {_REVIEW:g}, and half of that once the organ "
            "is known.",
            "Raise the price of a wrong answer. The cheapest answer moves up the tree, and more "
            "patients go to the doctor.",
        ),
        (_WRONG_PRICES,),
        _priced,
        ("See foods in money", _FOODS | {"wrong": "10", "review": "2", "rule": "priced"}),
        "prices",
    ),
    Step(
        "New",
        "A disease that it has never seen",
        (
            "Pericarditis comes to the waiting room. It is a disease of the heart, and the "
            "classifier was never taught it.",
            "For these patients, every disease that it can name is wrong. The best answer is "
            "“Heart”, and only a classifier that stops early can give it.",
            "Let more such patients in. The dots show how they all fare under the λ that was best "
            "before the first one came.",
        ),
        (_NEW_SHARES,),
        _new_disease,
        ("See new classes among foods", _FOODS | {"question": "new-classes"}),
        "new-classes",
        "What if",
    ),
)
