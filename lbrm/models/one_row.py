"""A blend, rearranged to score one row at a time.

For one row the arithmetic is nothing, and the time goes into calls, above all to pandas and SciPy.
So a row's words become no table and no sparse matrix, and the classifiers of all nodes become one.
"""

from collections import Counter
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm._utils.arrays import Floats, Ints, Matrix
from lbrm.core.beliefs import Beliefs, LeafBeliefs, NodeBeliefs
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.dataset.features import Features, Schema, dense
from lbrm.models.blend import BlendModel, Block, Member
from lbrm.models.classifiers import Constant, Linear
from lbrm.models.model import Model
from lbrm.models.per_node import Router, Routers
from lbrm.models.preprocessing import Categories, Columns, Numbers, Preprocessor, Vocabulary
from lbrm.models.terms import terms_of

_Part: TypeAlias = Numbers | Categories | Vocabulary | Columns

_MOST_STACKED = 25_000_000  # weights, of 32 bits


class Row(Features):
    """The features of one row. Its words become a table only for whoever asks for one."""

    def __init__(self, schema: Schema, numbers: Floats, cells: dict[str, str]) -> None:
        self._cells = cells
        self._terms: dict[tuple[str, str, bool], tuple[list[str], Floats]] = {}
        self._encoded: dict[_Part, _Inputs] = {}
        vars(self).update(schema=schema, numbers=numbers)

    @cached_property
    def words(self) -> pd.DataFrame:
        return pd.DataFrame(self._cells, range(1), dtype="str")

    def cells(self, column: str) -> list[str]:
        return [self._cells[column]]

    def terms(self, vocabulary: Vocabulary) -> tuple[list[str], Floats]:
        """The distinct ones, and how often each occurs."""
        key = self._cells[vocabulary.column], vocabulary.analyser, vocabulary.every_script
        if key not in self._terms:
            counts = Counter(terms_of(*key))
            self._terms[key] = list(counts), np.fromiter(counts.values(), float, len(counts))
        return self._terms[key]

    def encoded(self, part: _Part) -> "_Inputs":
        """Once, however many members read it."""
        if part not in self._encoded:
            self._encoded[part] = _encode(part, self)
        return self._encoded[part]


def for_one_row(model: Model, hierarchy: Hierarchy) -> Model:
    """It scores a `Row` as ``model`` does, if that finds nothing to warn of in the row."""
    if not isinstance(model, BlendModel):
        return model
    blocks: dict[Any, int] = {}  # each with its position
    members, distinct = [], _distinct(model.vocabularies)
    for member in model.members:
        own: Any = tuple(model.blocks[at] for at in member.blocks)
        if rearranged := _rearranged(member.classifier, hierarchy):
            parts = (part for block in own for part in _parts(block))
            own = (_Encoder(tuple(distinct.get(part, part) for part in parts)),)
        at = tuple(blocks.setdefault(block, len(blocks)) for block in own)
        is_whole = np.array_equal(member.classes, model.classes)
        classes = model.classes if is_whole else member.classes  # which spares comparing them
        members.append(Member(at, rearranged or member.classifier, classes))
    values = {each.name: getattr(model, each.name) for each in fields(model)}
    return replace(_TrustingBlend(**values), blocks=tuple(blocks), members=tuple(members))


class _TrustingBlend(BlendModel):
    """The row has been looked at already."""

    def beliefs(self, hierarchy: Hierarchy, features: Features) -> Beliefs:
        if self.evidence and self.evidence.index:
            return super().beliefs(hierarchy, features)
        return LeafBeliefs(hierarchy, self._outputs(hierarchy, features))


def _rearranged(classifier: object, hierarchy: Hierarchy) -> Any:
    """One that reads `_Inputs`, if this one is linear."""
    if isinstance(classifier, Routers):
        return _StackedRouters.of(classifier, hierarchy)
    if not isinstance(classifier, Linear):
        return None
    if sparse.issparse(classifier.weights):
        return _SparseLinear(sparse.csr_array(classifier.weights), classifier.bias)
    return _DenseLinear(np.ascontiguousarray(classifier.weights), classifier.bias)


class _Inputs(NamedTuple):
    """One row of a matrix. The columns that it does not list hold 0."""

    columns: Ints
    values: Floats
    width: int

    @classmethod
    def of(cls, matrix: Matrix) -> Self:
        (values,) = dense(matrix)
        (columns,) = values.nonzero()
        return cls(columns, values[columns], len(values))


_NO_INPUTS = _Inputs(np.empty(0, int), np.empty(0), 0)


@dataclass(frozen=True)
class _Encoder:
    """Several parts, side by side."""

    parts: tuple[_Part, ...]

    def encode(self, row: Row) -> _Inputs:
        parts, columns, width = list(map(row.encoded, self.parts)), [], 0
        for part in parts:
            columns.append(part.columns + width)
            width += part.width
        return _Inputs(np.concatenate(columns), np.concatenate([p.values for p in parts]), width)


def _parts(block: Block) -> tuple[_Part, ...]:
    if isinstance(block, Preprocessor):
        return block.numbers, *block.categories, *block.texts
    return (block,)


def _distinct(vocabularies: tuple[Vocabulary, ...]) -> dict[_Part, _Part]:
    """For each, the first that is the same."""
    first: dict[object, Vocabulary] = {}
    return {
        v: first.setdefault((v.column, v.analyser, v.length, v.terms, v.idf.tobytes()), v)
        for v in vocabularies
    }


def _encode(part: _Part, row: Row) -> _Inputs:
    match part:
        case Vocabulary():
            return _Inputs(*part.encode_terms(*row.terms(part)), len(part.terms))
        case Categories():
            codes = part.codes(row)
            return _Inputs(seen := codes[codes >= 0], np.ones(len(seen)), len(part.values))
        case Numbers():
            return _Inputs.of(part.encode(row.numbers)) if row.numbers.size else _NO_INPUTS
    return _Inputs.of(part.encode(row))


@dataclass(frozen=True, eq=False)
class _DenseLinear:
    weights: Floats
    bias: Floats

    def scores(self, inputs: _Inputs) -> Floats:
        weights = self.weights.take(inputs.columns, axis=0, mode="clip").astype(np.float64)
        return (inputs.values @ weights + self.bias)[None]


@dataclass(frozen=True, eq=False)
class _SparseLinear:
    weights: Matrix
    bias: Floats

    def scores(self, inputs: _Inputs) -> Floats:
        weights = self.weights
        ends = weights.indptr[inputs.columns + 1]
        sizes = ends - weights.indptr[inputs.columns]
        cells = (ends - sizes.cumsum()).repeat(sizes) + np.arange(sizes.sum())
        products = weights.data[cells] * inputs.values.repeat(sizes)
        return (np.bincount(weights.indices[cells], products, len(self.bias)) + self.bias)[None]


@dataclass(frozen=True, eq=False)
class _StackedRouters(Routers):
    """The classes of each inner node's classifier lie end to end, as the edges do."""

    linear: _DenseLinear
    classes: "_Runs"
    edges: "_Runs"
    shares: Matrix  # sparse, edges × classes
    #: Leaves × depth: the edges on the way to each, with -1 for none.
    routes: Ints

    @classmethod
    def of(cls, routers: Routers, tree: Hierarchy) -> Self | None:
        """None, unless all are logistic and the weights are few enough to hold again."""
        only_child = Router(Constant(np.ones(1)), sparse.eye_array(1))
        inner = [routers.by_node[node] or only_child for node in np.flatnonzero(~tree.is_leaf)]
        parts = [part for part in map(_logistic, inner) if part]
        if len(parts) < len(inner):
            return None
        classes = _Runs.of([len(linear.bias) for _, linear in parts])
        # The last row stays 0. It stands for all the columns that no classifier reads.
        height = 2 + max(int(columns.max(initial=0)) for columns, _ in parts)
        if height * len(classes.of_each) > _MOST_STACKED:
            return None
        dtype = np.result_type(*{linear.weights.dtype for _, linear in parts})
        weights = np.zeros((height, len(classes.of_each)), dtype)
        for start, (columns, linear) in zip(classes.starts, parts, strict=True):
            weights[columns, start : start + len(linear.bias)] = dense(linear.weights)
        return cls(
            routers.by_node,
            _DenseLinear(weights, np.concatenate([linear.bias for _, linear in parts])),
            classes,
            _Runs.of([router.shares.shape[1] for router in inner]),
            sparse.block_diag([router.shares.T for router in inner], "csr"),
            _routes(tree),
        )

    def beliefs(self, hierarchy: Hierarchy, inputs: _Inputs) -> Beliefs:
        (scores,) = self.linear.scores(inputs)
        odds = np.exp(scores - self.classes.reduced(np.maximum, scores))
        chances = self.shares @ (odds / self.classes.reduced(np.add, odds))
        edges = chances.astype(np.float32).astype(np.float64)  # see `Routers.weights`
        if not hierarchy.is_tree:
            return NodeBeliefs.from_edges(hierarchy, edges[None])
        edges /= self.edges.reduced(np.add, edges)
        return LeafBeliefs(
            hierarchy, np.concatenate([edges, [1.0]])[self.routes].prod(axis=1)[None]
        )


def _logistic(router: Router) -> tuple[Ints, Linear] | None:
    """The columns that it reads, and the weights whose softmax it gives."""
    match router.classifier:
        case Constant(shares):
            with np.errstate(divide="ignore"):
                return np.empty(0, int), Linear(np.empty((0, len(shares)), "f"), np.log(shares))
        case Linear(weights, one_vs_rest=False) as linear:
            return np.arange(weights.shape[0]) if router.columns is None else router.columns, linear
    return None


def _routes(tree: Hierarchy) -> Ints:
    edge_to = np.full(len(tree), -1)
    edge_to[np.concatenate(tree.children)] = np.arange(tree.first_edge[-1])
    nodes = [tree.leaves]
    for _ in range(tree.depth - 1):
        nodes.append(tree.main_parents[nodes[-1]].clip(ROOT))
    return edge_to[np.column_stack(nodes)]


class _Runs(NamedTuple):
    """Positions that lie in runs, end to end."""

    starts: Ints
    of_each: Ints

    @classmethod
    def of(cls, lengths: list[int]) -> Self:
        return cls(np.cumsum([0, *lengths[:-1]]), np.repeat(np.arange(len(lengths)), lengths))

    def reduced(self, by: np.ufunc, values: Floats) -> Floats:
        """For each position, the sum or the greatest of its run."""
        return by.reduceat(values, self.starts)[self.of_each]
