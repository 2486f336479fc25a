"""Taking out of a model the words and category values that only one of its training rows had."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm._utils.arrays import Bools, Ints, Matrix
from lbrm.dataset.copies import equal_rows
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import Features
from lbrm.dataset.spec import TableSpec
from lbrm.models.blend import BlendModel, Block
from lbrm.models.classifiers import Forest, FourierLinear, Linear, Network, RadialLinear
from lbrm.models.model import Model
from lbrm.models.per_node import NodeModel, Router, Routers
from lbrm.models.preprocessing import Categories, Columns, Preprocessor, Vocabulary

#: Where most rows of a table have this many copies, they repeat by nature.
_COPIES_BY_NATURE = 10
_LONG_RUN = 8  # values that are in alphabetical order by chance once in 40,000


@dataclass(frozen=True, eq=False)
class Sharing:
    """Tells which terms and values several rows have. Copies of a row are one, as is a group."""

    #: The training rows; None if the study was saved without them.
    features: Features | None
    #: Each is a number for every row. A term is shared if it has two of each.
    owners: tuple[Ints, ...]
    #: The study spells out the names of its classes in any case.
    class_names: "pd.Series[str]"
    number_columns: int

    @classmethod
    def of(cls, data: Dataset, spec: TableSpec, rows: Ints | None) -> Self:
        names, numbers = pd.Series(data.hierarchy.names), len(spec.schema.numbers)
        if rows is None:
            return cls(None, (), names, numbers)
        data = data.take(rows)
        distinct = equal_rows(data)
        if np.median(np.bincount(distinct)) >= _COPIES_BY_NATURE:
            distinct = np.arange(len(data))
        owners = (distinct,) if data.groups is None else (distinct, data.groups)
        return cls(data.features, owners, names, numbers)

    def terms(self, vocabulary: Vocabulary) -> Bools:
        if self.features is None:
            is_shared = ~_in_one_row_by_idf(vocabulary)
        else:
            is_shared = self._has_two_owners(vocabulary.encode(self.features))
        is_shared[vocabulary.encode_texts(self.class_names).indices] = True
        return is_shared

    def values(self, categories: Categories) -> Bools:
        if self.features is None:
            return ~_rarest_by_order(categories)
        return self._has_two_owners(categories.encode(self.features))

    def _has_two_owners(self, cells: Matrix) -> Bools:
        """For each column of sparse rows × terms."""
        is_shared = np.ones(cells.shape[1], bool)
        for owner in self.owners:
            rows_of = sparse.csr_array((np.ones(len(owner)), (owner, np.arange(len(owner)))))
            is_shared &= np.bincount((rows_of @ cells).indices, minlength=len(is_shared)) > 1
        return is_shared


def _in_one_row_by_idf(vocabulary: Vocabulary) -> Bools:
    """With no rows to count. These are the rarest terms, if at most a tenth of the rows had each.

    That holds also where every row was there several times.
    """
    return vocabulary.idf >= max(vocabulary.idf.max(initial=0), 1 + np.log(10)) - 1e-9


def _rarest_by_order(categories: Categories) -> Bools:
    """With no rows to count. The rarest values come last, and in alphabetical order."""
    values = categories.values
    start = max((at for at in range(1, len(values)) if values[at] < values[at - 1]), default=0)
    return (np.arange(len(values)) >= start) & (len(values) - start >= _LONG_RUN)


def without_rare_terms(model: Model, sharing: Sharing) -> tuple[Model, bool]:
    """The model without those terms and their weights; and whether it had any."""
    if not isinstance(model, NodeModel | BlendModel):
        return model, False
    pruned = _node_model(model, sharing) if isinstance(model, NodeModel) else _blend(model, sharing)
    return pruned, _size(pruned) < _size(model)


def _size(model: NodeModel | BlendModel) -> int:
    values = sum(len(each.values) for each in model.categories)
    return values + sum(len(each.terms) for each in model.vocabularies)


def _node_model(model: NodeModel, sharing: Sharing) -> NodeModel:
    preprocessor, kept = _preprocessor(model.preprocessor, sharing)
    return NodeModel(preprocessor, _classifier(model.routers, kept), model.evidence, False)


def _blend(model: BlendModel, sharing: Sharing) -> BlendModel:
    blocks, kept = zip(*(_block(block, sharing) for block in model.blocks), strict=True)
    members = []
    for member in model.members:
        own = np.concatenate([kept[block] for block in member.blocks])
        members.append(replace(member, classifier=_classifier(member.classifier, own)))
    by_name = model.by_name and _blend(model.by_name, sharing)
    return replace(
        model, blocks=blocks, members=tuple(members), by_name=by_name, has_rare_terms=False
    )


def _block(block: Block | Categories, sharing: Sharing) -> tuple[Any, Bools]:
    """What is left of it, and which of its columns those are."""
    match block:
        case Columns():
            return block, np.ones(block.stop - block.start, bool)
        case Categories():
            kept = sharing.values(block)
            return replace(block, values=tuple(compress(block.values, kept))), kept
        case Vocabulary():
            kept = sharing.terms(block)
            terms = tuple(compress(block.terms, kept))
            return replace(block, terms=terms, idf=block.idf[kept]), kept
    return _preprocessor(block, sharing)


def _preprocessor(preprocessor: Preprocessor, sharing: Sharing) -> tuple[Preprocessor, Bools]:
    categories = [_block(each, sharing) for each in preprocessor.categories]
    texts = [_block(each, sharing) for each in preprocessor.texts]
    numbers = preprocessor.numbers.encode(np.zeros((1, sharing.number_columns))).shape[1]
    kept = np.concatenate([np.ones(numbers, bool), *(own for _, own in categories + texts)])
    left = replace(
        preprocessor,
        categories=tuple(each for each, _ in categories),
        texts=tuple(each for each, _ in texts),
    )
    return left, kept


def _classifier(classifier: Any, kept: Bools) -> Any:
    """For inputs that have only the ``kept`` columns. It acts as if the others were 0."""
    if kept.all():
        return classifier
    match classifier:
        case Linear():
            return replace(classifier, weights=classifier.weights[np.flatnonzero(kept)])
        case Network():
            return replace(classifier, hidden=_classifier(classifier.hidden, kept))
        case FourierLinear():
            return replace(classifier, angles=_classifier(classifier.angles, kept))
        case RadialLinear():
            centres = _classifier(classifier.centres, kept)
            return RadialLinear(classifier.relevance[kept], centres, classifier.output)
        case Forest():
            return _forest(classifier, kept)
        case Routers():
            return Routers(tuple(_classifier(router, kept) for router in classifier.by_node))
        case Router(columns=None):
            return replace(classifier, classifier=_classifier(classifier.classifier, kept))
        case Router():
            own = kept[classifier.columns]
            columns = (kept.cumsum() - 1)[classifier.columns][own]
            return Router(_classifier(classifier.classifier, own), classifier.shares, columns)
    return classifier  # it reads no column


def _forest(forest: Forest, kept: Bools) -> Forest | Linear:
    """A split on a column that is gone sends every row where a 0 went."""
    if not kept.any():
        scores = forest.scores(np.zeros((1, len(kept))))[0]
        return Linear(np.empty((0, len(scores))), scores)
    is_gone = ~kept[forest.feature]
    with_zero = np.where(forest.threshold >= 0, forest.left, forest.right)
    return replace(
        forest,
        feature=np.where(is_gone, 0, (kept.cumsum() - 1)[forest.feature]),
        left=np.where(is_gone, with_zero, forest.left),
        right=np.where(is_gone, with_zero, forest.right),
    )
