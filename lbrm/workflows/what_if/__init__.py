"""Will a policy hold when the world changes?"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lbrm._utils.errors import InputError, option
from lbrm._utils.parallel import Progress, Workers
from lbrm.core.goal import Goal
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.policy import Policy
from lbrm.io.labels.lookup import NodeLookup
from lbrm.studies.goals import changed_goal
from lbrm.studies.study import Study
from lbrm.studies.training import build_study
from lbrm.workflows.fit import read_for_goal
from lbrm.workflows.sources import as_study, is_saved
from lbrm.workflows.what_if.comparison import Comparison
from lbrm.workflows.what_if.learning_curve import LearningCurve, learning_curve, smaller_studies
from lbrm.workflows.what_if.new_classes import hide_classes, random_leaves
from lbrm.workflows.what_if.world import mixed_world


def what_if(
    study: Study | str | os.PathLike[str],
    policy: Policy | None = None,
    *,
    mix: Mapping[str, float] | None = None,
    unseen: float | None = None,
    hide: str | Sequence[str] = (),
    row_share: float | None = None,
    labels: bool = False,
    seed: int | None = None,
    progress: Progress | None = None,
) -> Comparison | LearningCurve:
    """Try a policy after one change: another mix of branches, new classes, or fewer labels.

    It is compared on test rows with never stopping, and with its own rule retuned for the change. A
    promise is made for rows like today's, so a retuned policy carries none.

    :param study: a `Study`, or its file.
    :param policy: by default the study's saved one, or else its `Study.choose`.
    :param mix: a dict from a branch to how many times each of its rows counts.
    :param unseen: this share of the leaves is hidden from training, and makes up this share of the
        rows.
    :param hide: the classes to hide, in place of random ones.
    :param row_share: the hidden classes' share of the rows, if it is not ``unseen``.
    :param labels: train on an eighth, a quarter and a half of the training rows.
    :param seed: decides the hidden leaves and the rows left out; by default, the study's.
    :param progress: as for `lbrm.study`.

    The result has:

    - Always a ``table``, with each policy's figures.
    - For a mix or new classes, ``retuned``, which is a `Policy` or None, and ``effective_rows``.
    - For new classes, also ``hidden``, ``row_share``, ``rules`` and ``landings``.
    - For ``labels``, the ``last_gain``, and ``sizes``, from each number of training rows to a
      result as for a mix.

    >>> import lbrm
    >>> changed = lbrm.what_if(lbrm.study("foods"), mix={"Plant foods": 4})
    >>> changed.table.index.tolist()
    ['present', 'never_stop', 'retuned']
    """
    hide = [hide] if isinstance(hide, str) else hide
    _check_question(mix, unseen, hide, row_share, labels)
    study = as_study(study)
    policy, seed = policy or study.policy or study.choose(), study.seed if seed is None else seed
    tree, workers = study.hierarchy, Workers(study.jobs, progress)
    found: Comparison | LearningCurve
    if mix:
        factors = dict(zip(_nodes(tree, list(mix)), mix.values(), strict=True))
        found = mixed_world(study, policy, factors).compare()
    elif labels:
        found = learning_curve(study, smaller_studies(study, seed, workers), policy)
    else:
        nodes = _nodes(tree, hide) or random_leaves(study, unseen or 0.0, seed).tolist()
        new = hide_classes(study, nodes, workers)
        share = next(each for each in (row_share, unseen, new.own_share) if each is not None)
        found = new.compare(policy, share)
    return replace(found, notes=study.notes)


def what_if_for_goal(
    source: Any,
    terms: Mapping[str, Any],
    workers: Workers,
    *,
    model: Any,
    seed: int | None,
    **question: Any,
) -> Comparison | LearningCurve:
    """`what_if` for a table, which is trained first, or for a saved study.

    Of a saved policy's goal, only the given ``terms`` are changed.
    """
    _check_question(**question)
    if is_saved(source):
        study = replace(as_study(source), jobs=workers.jobs)
        goal = changed_goal(study.policy.goal if study.policy else Goal(), study.hierarchy, **terms)
    else:
        dataset, goal = read_for_goal(source, terms, seed or 0, workers.progress)
        study = build_study(dataset, model, seed or 0, workers)
    policy = study.revise(study.policy, **vars(goal)) if study.policy else study.tune(goal)
    return what_if(study, policy, **question, seed=seed, progress=workers.progress)


def _check_question(
    mix: Mapping[str, float] | None,
    unseen: float | None,
    hide: Sequence[str],
    row_share: float | None,
    labels: bool,
) -> None:
    hides = unseen is not None or len(hide) > 0
    if bool(mix) + hides + labels != 1:
        raise InputError(
            "ask one question: "
            + option("mix")
            + ", "
            + option("unseen")
            + " or "
            + option("labels", True)
            + "."
        )
    if row_share is not None and not hides:
        raise InputError(
            option("row_share") + " belongs to new classes. Give " + option("unseen") + " too."
        )


def _nodes(tree: Hierarchy, names: Sequence[str]) -> list[int]:
    lookup = NodeLookup(tree)
    branches = {tree.names[node]: int(node) for node in tree.children[ROOT]}
    return [branches.get(name) or lookup.named(name) for name in map(str, names)]
