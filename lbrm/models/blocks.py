"""The training rows as a blend's members share them: in the same folds, and encoded once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np

from lbrm._utils.arrays import Bools, Floats, Ints, Matrix
from lbrm.core.hierarchy import Hierarchy
from lbrm.dataset.dataset import Dataset
from lbrm.models import logistic
from lbrm.models.blend import Block, Member
from lbrm.models.members import Examples, MemberLearner
from lbrm.models.preprocessing import Preprocessor, Scaling, Vocabulary, side_by_side
from lbrm.models.weighing import HeldOut

SAMPLED_ROWS = 2_500
_ENOUGH_HELD = 1_000  # rows on which to weigh the members; no more folds are used
_MOST_HELD, _MOST_HELD_CELLS = 2_000, 1_000_000  # rows, and rows × classes
_WIDEST_TABLE, _MOST_TABLE_CELLS = 5_000, 200_000_000  # beyond these, linear members only


@dataclass(frozen=True)
class Plan:
    """A member that is yet to be fitted."""

    blocks: tuple[int, ...]
    learner: MemberLearner
    #: A cheaper form of it, which is enough to weigh it by.
    in_folds: MemberLearner | None = None


@dataclass(frozen=True, eq=False)
class FoldedRows:
    """The training rows' labels. All members hold out the same folds of them."""

    hierarchy: Hierarchy
    classes: Ints  # the nodes that have rows
    class_of_row: Ints
    weights: Floats
    fold: Ints

    @classmethod
    def of(cls, data: Dataset, seed: int) -> Self:
        classes, of_row = np.unique(data.labels, return_inverse=True)
        weights = np.ones(len(data)) if data.weights is None else data.weights
        fold = logistic.folds_of(of_row, logistic.FOLDS, seed, data.groups)
        return cls(data.hierarchy, classes, of_row, weights, fold)

    @cached_property
    def sizes(self) -> Floats:
        return np.bincount(self.class_of_row, self.weights).astype(float)

    def known_outside(self, fold: int) -> Bools:
        """For each class, whether the other folds have a row of it."""
        return np.bincount(self.class_of_row[self.fold != fold], minlength=len(self.classes)) > 0

    def log_sizes_outside(self, helds: list[Ints]) -> Floats:
        """Held rows × classes. Sizes that counted a held row would give its class away."""
        by_fold = []
        for held in helds:
            outside = self.weights * (self.fold != self.fold[held[0]])
            sizes = np.bincount(self.class_of_row, outside)
            by_fold.append(np.log(sizes.clip(sizes[sizes > 0].min())))
        return np.repeat(by_fold, list(map(len, helds)), axis=0)

    def held(self, folds: int, seed: int) -> list[Ints]:
        """For each of at most so many folds, its rows on which the members are weighed."""
        folds = min(folds, math.ceil(logistic.FOLDS * _ENOUGH_HELD / len(self.fold)))
        random, most = np.random.default_rng(seed), most_held(len(self.classes)) // folds
        helds = []
        for fold in range(folds):
            known = self.known_outside(fold)
            usable = np.flatnonzero((self.fold == fold) & known[self.class_of_row])
            if len(usable) and known.sum() > 1:
                helds.append(random.permutation(usable)[:most])
        return helds

    def held_out(self, helds: list[Ints]) -> HeldOut:
        """A row is weighed among the classes that its fold's members have seen."""
        offsets = [np.where(self.known_outside(self.fold[held[0]]), 0, -np.inf) for held in helds]
        offset = np.repeat(np.array(offsets, np.float32), list(map(len, helds)), axis=0)
        rows = np.concatenate(helds)
        return HeldOut(self.class_of_row[rows], self.weights[rows], offset)


def most_held(classes: int) -> int:
    return int(np.clip(_MOST_HELD_CELLS // classes, 30, _MOST_HELD))


@dataclass(frozen=True, eq=False)
class Blocks:
    """The training rows, encoded in each way that a member has asked for."""

    data: Dataset
    rows: FoldedRows
    preprocessors: list[Block]
    matrices: list[Matrix]

    def add(self, *preprocessors: Block) -> tuple[int, ...]:
        """The positions of those that give any column."""
        start = len(self.preprocessors)
        for preprocessor in preprocessors:
            if (matrix := preprocessor.encode(self.data.features)).shape[1]:
                self.preprocessors.append(preprocessor)
                self.matrices.append(matrix)
        return tuple(range(start, len(self.preprocessors)))

    def table(self, scaling: Scaling) -> tuple[int, ...]:
        """The numbers and the categories."""
        first = self.preprocessors[0]
        assert isinstance(first, Preprocessor)
        if not first.texts and (scaling == "ranks") == bool(first.numbers.quantiles.size):
            return (0,)
        return self.add(Preprocessor.fit(self.data.features, scaling, lambda _: {}))

    def texts(self, analyser: str) -> tuple[int, ...]:
        features = self.data.features
        return self.add(
            *(
                Vocabulary.fit(name, features.words[name], analyser)
                for name in features.schema.texts
            )
        )

    def inputs(self, blocks: Sequence[int]) -> Matrix:
        return side_by_side([self.matrices[block] for block in blocks])

    def fit(self, plan: Plan, seed: int, without_fold: int | None = None) -> Member:
        rows, inputs, groups = self.rows, self.inputs(plan.blocks), self.data.groups
        learner = plan.learner
        some: slice | Ints = slice(None)
        if without_fold is not None:
            learner, some = plan.in_folds or learner, np.flatnonzero(rows.fold != without_fold)
        known, classes = np.unique(rows.class_of_row[some], return_inverse=True)
        groups = None if groups is None else groups[some]
        examples = Examples(inputs[some], classes, rows.weights[some], groups)
        return Member(plan.blocks, learner(examples, seed), rows.classes[known])

    def width(self, blocks: Sequence[int]) -> int:
        return sum(self.matrices[block].shape[1] for block in blocks)

    def is_narrow(self, blocks: Sequence[int]) -> bool:
        return 0 < self.width(blocks) <= min(_WIDEST_TABLE, _MOST_TABLE_CELLS / len(self.data))

    def scores(self, member: Member, rows: Ints, classes: Ints | None = None) -> Floats:
        """For some rows, and by default for the classes that have rows."""
        classes = self.rows.classes if classes is None else classes
        inputs = side_by_side([self.matrices[block][rows] for block in member.blocks])
        return member.scores(self.rows.hierarchy, inputs, classes)

    def sample(self, helds: list[Ints], seed: int) -> tuple[Self, list[Ints]]:
        """Of some rows, among them the held ones and one of each class; and where the held are."""
        rows = self.rows
        others = np.flatnonzero(rows.fold != rows.fold[helds[0][0]])
        drawn = np.random.default_rng(seed).permutation(others)[:SAMPLED_ROWS]
        # Each class keeps a row in each fold in which it has one.
        _, firsts = np.unique(rows.class_of_row * logistic.FOLDS + rows.fold, return_index=True)
        kept = np.unique(np.concatenate([drawn, firsts, *helds]))
        fewer = replace(
            rows,
            class_of_row=rows.class_of_row[kept],
            weights=rows.weights[kept],
            fold=rows.fold[kept],
        )
        blocks = type(self)(
            self.data.take(kept), fewer, self.preprocessors[:1], [self.matrices[0][kept]]
        )
        return blocks, [np.searchsorted(kept, held) for held in helds]


#: What gives a blend's members, but for the classifiers at the nodes and the class names.
Planner: TypeAlias = Callable[[Blocks], list[Plan]]
