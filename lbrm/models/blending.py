"""Training a blend: the classifiers at the nodes, and whichever other members pay."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lbrm._utils.arrays import Floats, Ints
from lbrm._utils.parallel import Workers
from lbrm.dataset.dataset import Dataset
from lbrm.models import logistic
from lbrm.models.blend import BlendModel, Member, branches_of
from lbrm.models.blocks import SAMPLED_ROWS, Blocks, FoldedRows, Plan, Planner, most_held
from lbrm.models.names import name_members
from lbrm.models.per_node import NodeModel, Routers, fit_routers
from lbrm.models.preprocessing import Preprocessor
from lbrm.models.weighing import HeldOut, Weighing, terms_of, weigh

#: Shares of the held-out log loss. A member must save the first. A blend must save the second,
#: since it answers several times slower than the classifiers at the nodes alone.
_MEMBER_PAYS, _BLEND_PAYS = 0.002, 0.02
_LARGE_TABLE = 5_000_000  # rows × columns


def fit_blend(
    data: Dataset,
    preprocessor: Preprocessor,
    by_class_up_to: float,
    planner: Planner,
    seed: int,
    workers: Workers,
    *,
    scout: Planner | None,
) -> BlendModel | NodeModel:
    """From training rows. Where nothing else pays, the classifiers at the nodes stand alone.

    :param preprocessor: for those classifiers, as is ``by_class_up_to``; see `fit_routers`.
    :param scout: on a large table, its members must first pay when trained on a sample.
    """
    rows = FoldedRows.of(data, seed)
    blocks = Blocks(data, rows, [preprocessor], [preprocessor.encode(data.features)])
    routers, by_fold = _fit_nodes(blocks, by_class_up_to, seed, workers.stage(0, 0.5))
    named = _name_members(blocks)
    by_name = _fit_by_name(blocks, named, seed)
    if not (helds := rows.held(len(by_fold), seed)):
        return by_name or NodeModel(preprocessor, routers)

    at_nodes, held_out = Member((0,), routers, rows.classes), rows.held_out(helds)
    node_scores = np.concatenate(
        [
            blocks.scores(replace(at_nodes, classifier=by_fold[rows.fold[held[0]]]), held)
            for held in helds
        ]
    )
    if scout and _is_large_table(data):
        _, tried = _try_plans(*blocks.sample(helds, seed), scout, seed, workers.stage(0.5, 0.55))
        terms = _terms(rows, helds, [node_scores, *tried])
        weighing = Weighing.of(terms, list(range(1 + len(tried))), held_out)
        if not weighing.beats(Weighing.of(terms, [0], held_out), _BLEND_PAYS / 2):
            return NodeModel(preprocessor, routers)
    plans, tried = _try_plans(blocks, helds, planner, seed, workers.stage(0.55, 0.75))
    by_names = (blocks.scores(member, np.concatenate(helds)) for member in named)
    terms = _terms(rows, helds, [node_scores, *by_names, *tried])
    # Names that have proved themselves on all rows need not do so again on the few held out.
    weighing = weigh(terms, held_out, _MEMBER_PAYS, kept=1 + len(named) if by_name else 1)
    if not (by_name or weighing.beats(Weighing.of(terms, [0], held_out), _BLEND_PAYS)):
        return NodeModel(preprocessor, routers)

    offered: list[Member | Plan] = [at_nodes, *named, *plans]
    kept = [offered[at] for at in weighing.members]
    members = [each for each in kept if isinstance(each, Member)]
    tasks = [partial(blocks.fit, each, seed) for each in kept if isinstance(each, Plan)]
    members += workers.stage(0.75, 1).run(tasks, len(tasks), "Training the blend’s members")
    bias = weighing.size_weight * np.log(rows.sizes)
    return replace(_assemble(blocks, members, weighing, rows.classes, bias), by_name=by_name)


def _is_large_table(data: Dataset) -> bool:
    rows, columns = data.features.numbers.shape
    is_large = rows > 4 * SAMPLED_ROWS and rows * columns > _LARGE_TABLE
    return is_large and not data.features.schema.texts


def _terms(rows: FoldedRows, helds: list[Ints], scores: Sequence[Floats]) -> Floats:
    branches = branches_of(rows.hierarchy, rows.classes)
    return terms_of(scores, branches, rows.log_sizes_outside(helds))


def _fit_nodes(
    blocks: Blocks, by_class_up_to: float, seed: int, workers: Workers
) -> tuple[Routers, list[Routers]]:
    """The routers; and for some folds, those that were tuned without the fold's rows."""
    data = blocks.data
    tuned = fit_routers(
        data.hierarchy,
        blocks.matrices[0],
        data.labels,
        logistic.fit_in_folds,
        seed,
        workers,
        by_class_up_to,
        data.weights,
        blocks.rows.fold,
    )
    found = [router.classifier for router in tuned.by_node if router]
    folds = min(
        (len(each.by_fold) for each in found if isinstance(each, logistic.Tuned)),
        default=logistic.FOLDS,
    )

    def routers(fold: int | None) -> Routers:
        by_node = list(tuned.by_node)
        for node, router in enumerate(by_node):
            if router and isinstance(fits := router.classifier, logistic.Tuned):
                chosen = fits.on_all_rows if fold is None else fits.by_fold[fold]
                by_node[node] = replace(router, classifier=chosen)
        return Routers(tuple(by_node))

    return routers(None), [routers(fold) for fold in range(folds)]


def _try_plans(
    blocks: Blocks, helds: list[Ints], planner: Planner, seed: int, workers: Workers
) -> tuple[list[Plan], list[Floats]]:
    """The plans; and each one's scores for the held rows, from fits without their folds."""
    workers.report(0, "Preparing the columns")
    plans = [plan for plan in planner(blocks) if plan.blocks]
    tasks = [partial(_scores_in_fold, blocks, plan, held, seed) for plan in plans for held in helds]
    scores = list(workers.run(tasks, len(tasks), "Trying the blend’s members"))
    starts = range(0, len(scores), len(helds))
    return plans, [np.concatenate(scores[start : start + len(helds)]) for start in starts]


def _scores_in_fold(blocks: Blocks, plan: Plan, held: Ints, seed: int) -> Floats:
    return blocks.scores(blocks.fit(plan, seed, without_fold=blocks.rows.fold[held[0]]), held)


def _name_members(blocks: Blocks) -> list[Member]:
    """For the classes that have rows, and for every leaf."""
    data = blocks.data
    classes = np.union1d(blocks.rows.classes, data.hierarchy.leaves)
    found = name_members(data.hierarchy, data.features, classes, data.name_vectors)
    members = [Member(blocks.add(*each.blocks), each.cosines, classes) for each in found]
    return [member for member in members if member.blocks]


def _fit_by_name(blocks: Blocks, named: list[Member], seed: int) -> BlendModel | None:
    """A blend of the names alone, if some leaves have no rows and the names tell of the classes."""
    rows = blocks.rows
    if not named or len(classes := named[0].classes) == len(rows.classes):
        return None
    # After Good and Turing: classes that were never seen are about as common as those seen once.
    seen_once = np.count_nonzero(np.bincount(rows.class_of_row) == 1)
    sizes = np.full(
        len(classes), min(1, (seen_once + 1) / (len(classes) - len(rows.classes))), float
    )
    sizes[positions := np.searchsorted(classes, rows.classes)] = rows.sizes
    held = np.random.default_rng(seed).permutation(len(rows.fold))[: most_held(len(classes))]
    offset = np.tile(np.log(sizes, dtype=np.float32), (len(held), 1))
    held_out = HeldOut(positions[rows.class_of_row[held]], rows.weights[held], offset)
    scores = [blocks.scores(member, held, classes) for member in named]
    terms = terms_of(scores, branches_of(rows.hierarchy, classes), np.zeros(len(classes)))
    weighing = weigh(terms, held_out, _BLEND_PAYS)
    kept = [named[at] for at in weighing.members]
    return _assemble(blocks, kept, weighing, classes, np.log(sizes)) if kept else None


def _assemble(
    blocks: Blocks, kept: Sequence[Member], weighing: Weighing, classes: Ints, bias: Floats
) -> BlendModel:
    """Of the members that the weighing kept, with only the blocks that they read."""
    used = sorted({block for member in kept for block in member.blocks})
    return BlendModel(
        tuple(blocks.preprocessors[block] for block in used),
        tuple(replace(each, blocks=tuple(map(used.index, each.blocks))) for each in kept),
        classes,
        branches_of(blocks.rows.hierarchy, classes),
        weighing.weights,
        bias,
    )
