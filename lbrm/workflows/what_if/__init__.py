"""Will a policy hold when the world changes?"""

from collections.abc import Mapping, Sequence

from lbrm._utils.errors import InputError, option
from lbrm._utils.parallel import Progress, Workers
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.policy import Policy
from lbrm.io.labels.lookup import NodeLookup
from lbrm.studies.study import Study
from lbrm.workflows.what_if.learning_curve import LearningCurve, learning_curve, smaller_studies
from lbrm.workflows.what_if.mix import mixed_world
from lbrm.workflows.what_if.new_classes import hide_classes, random_leaves
from lbrm.workflows.what_if.world import Comparison


def what_if(
    study: Study,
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

    :param study: a `Study`.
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
    check_question(mix, unseen, hide, row_share, labels)
    policy, seed = policy or study.policy or study.choose(), study.seed if seed is None else seed
    tree, workers = study.hierarchy, Workers(study.jobs, progress)
    if mix:
        factors = dict(zip(_nodes(tree, list(mix)), mix.values(), strict=True))
        return mixed_world(study, policy, factors).compare()
    if labels:
        return learning_curve(study, smaller_studies(study, seed, workers), policy)
    nodes = _nodes(tree, hide) or random_leaves(study, unseen or 0.0, seed).tolist()
    new = hide_classes(study, nodes, workers)
    share = next(each for each in (row_share, unseen, new.own_share) if each is not None)
    return new.compare(policy, share)


def check_question(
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
