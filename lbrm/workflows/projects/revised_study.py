"""The round that follows a revision: the same rows and the same goal, with the new classes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, quote_all
from lbrm._utils.notes import Note
from lbrm._utils.parallel import Workers
from lbrm.core.disputes import lowest_above
from lbrm.core.goal import Goal
from lbrm.core.hierarchy import ROOT
from lbrm.core.prices import PriceLine
from lbrm.dataset.split import SET_ASIDE, TRAIN, Split
from lbrm.io.cells import fold
from lbrm.io.columns.embedded import encode_names
from lbrm.io.labels.lookup import NodeLookup
from lbrm.project.classifications import Classification
from lbrm.studies.study import Study
from lbrm.studies.training import build_study
from lbrm.workflows.projects.correspondence import Correspondence
from lbrm.workflows.review.learned import SUMMARY
from lbrm.workflows.review.learning import earlier_rounds, present_goal, scored_round
from lbrm.workflows.review.renewal import unmet
from lbrm.workflows.screening.comparison import with_leaves_at


def revised_study(
    earlier: Study,
    found: Correspondence,
    classes: Classification,
    words: str,
    workers: Workers,
    notes: list[str],
) -> Study:
    """Every row keeps its part. One whose class was split judges by what is still known of it."""
    tree, data = found.new, earlier.dataset
    if not earlier.has_rows:
        raise InputError("the study was saved without its rows, so it cannot learn other classes.")
    nodes = np.array([lowest_above(tree, own) if own else ROOT for own in found.places])
    is_open = np.array([len(own) != 1 for own in found.places])[data.truth] | (data.truth < 0)
    labels, truth = nodes[data.labels], nodes[data.truth] - len(tree) * is_open
    has_no_label = (earlier.split.parts == TRAIN) & (labels == ROOT)
    parts = np.where(has_no_label, SET_ASIDE, earlier.split.parts).astype(np.int8)
    aliases = {**classes.lookup.aliases, **_names_in_output(earlier, classes.lookup, nodes)}
    spec = replace(earlier.spec, labels=replace(earlier.spec.labels, aliases=aliases))
    data = replace(
        data.on_hierarchy(tree, nodes),
        labels=labels,
        original_labels=None if np.array_equal(labels, truth) else truth,
        parts=parts,
        spec=spec,
        name_vectors=encode_names(tree, spec.embedded, workers),
        notes=(Note(f"The classes were revised: {words}.", kind=SUMMARY),),
    )
    if data.imported and not data.log:
        study = _with_merged_scores(earlier, replace(earlier, dataset=data), found)
    else:
        study = build_study(data, earlier.recipe, earlier.seed, workers, Split(parts))
    goal = _revised_goal(present_goal(earlier), found, notes)
    policy = unmet(goal, study.validation, "", 0).policy if goal.promise else study.tune(goal)
    rounds = earlier_rounds(earlier, has_changed=True)
    counts = replace(rounds[-1], revisions=classes.number, awaits_audit=bool(goal.promise))
    return replace(study, policy=policy, rounds=(*rounds, scored_round(study, policy, counts)))


def _names_in_output(earlier: Study, new: NodeLookup, nodes: Ints) -> dict[str, str]:
    """Top-k scores and a log go on naming the old classes. ``nodes`` says what those have become.

    A name that the revision gives to another class could mean either, and so is refused.
    """
    spec, tree, aliases, clashes = earlier.spec, new.hierarchy, {}, []
    if not (spec.ranked or spec.log):
        return {}
    old = NodeLookup(earlier.hierarchy, spec.labels.aliases)
    logged = " ".join(map(fold, pd.unique(earlier.dataset.features.words.to_numpy().ravel())))
    names = (*old.hierarchy.ids, *old.hierarchy.names, *old.hierarchy.paths, *old.aliases)
    for name in dict.fromkeys(filter(None, names)):
        if len(meant := old.candidates(name)) != 1 or (node := nodes[meant[0]]) == ROOT:
            continue
        now = new.candidates(name)
        if not any(tree.ancestors[node, other] or tree.ancestors[other, node] for other in now):
            aliases[name] = str(tree.paths[node])
            clashes += [name] if now and (spec.ranked or fold(name) in logged) else []
    if clashes:
        raise InputError(
            f"the project’s answers are imported, and may name {quote_all(clashes)}, which the "
            "revision gives to other classes. Start a project from the answers of the new model."
        )
    return {name: path for name, path in aliases.items() if not new.candidates(name)}


def _with_merged_scores(earlier: Study, study: Study, found: Correspondence) -> Study:
    old = earlier.hierarchy
    if unscored := [leaf for leaf in old.leaves if len(found.places[leaf]) != 1]:
        raise InputError(
            f"the project’s scores are imported, and cannot follow {quote_all(old.paths[unscored])}"
            ", which are split or gone. Start a project from the scores of the new model."
        )
    places = np.searchsorted(found.new.leaves, [found.places[leaf][0] for leaf in old.leaves])
    return with_leaves_at(replace(study, policy=None, tour=(), origin=None), places)


def _revised_goal(goal: Goal, found: Correspondence, notes: list[str]) -> Goal:
    promise, prices, places = goal.promise, goal.prices, found.places
    if promise and isinstance(promise.depth, int):
        promise = replace(promise, depth=min(promise.depth, found.new.depth))
    if prices:
        lines = tuple(
            PriceLine(answer, line.truth and truth, line.price)
            for line in prices.lines
            for answer in places[line.answer]
            for truth in places[line.truth or ROOT]
        )
        if any(not places[x.answer] or not places[x.truth or ROOT] for x in prices.lines):
            notes.append("The prices lose their lines on classes that are gone.")
        prices = replace(prices, lines=lines)
    return replace(goal, promise=promise, prices=prices)
