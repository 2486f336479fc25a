"""Members that compare a row's text with the classes' own names and descriptions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special

from lbrm._utils.arrays import Floats, Ints, Matrix
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.dataset.dataset import NameVectors
from lbrm.dataset.features import Features
from lbrm.models.blend import Block
from lbrm.models.classifiers import Linear
from lbrm.models.preprocessing import Columns, Vocabulary, side_by_side

_ANCESTORS = 0.5  # what the names above a class count together, beside its own
_SAMPLED_TEXTS = 300  # which show, beside the names, what terms are too common to matter
_WORDS = 0.3  # what whole words count, beside letters
#: How much of its descriptions is read. A branch's terms are stored again for each of its leaves.
_LEAF_LETTERS, _BRANCH_LETTERS = 10_000, 200
#: What a cosine counts where no labelled row says so. The encoder's spread less than the letters'.
_UNFITTED_WEIGHTS = {Vocabulary: 6.0, Columns: 16.0}


@dataclass(frozen=True, eq=False)
class NameMember:
    """Scores each class by its name's cosine with a text. It is trained on no row."""

    blocks: tuple[Block, ...]
    cosines: Linear


def name_members(
    hierarchy: Hierarchy, features: Features, classes: Ints, vectors: NameVectors | None
) -> Iterator[NameMember]:
    """For each text column, one by letters and words, and one by the encoder if there is one."""
    lineages, no_bias = _lineages(hierarchy, classes), np.zeros(len(classes))
    said, shares = _said_of(hierarchy)
    for column in features.schema.texts:
        texts = features.words[column]
        corpus = pd.concat([said, texts.iloc[:: len(texts) // _SAMPLED_TEXTS + 1]])
        letters, words = (Vocabulary.fit(column, corpus, kind) for kind in ("letters", "words"))
        spelt = [letters.encode_texts(said), _WORDS * words.encode_texts(said)]
        weights = (lineages @ (shares @ sparse.hstack(spelt, "csr"))).T.tocsr().astype(np.float32)
        yield NameMember((letters, words), Linear(weights, no_bias))
    if vectors:
        weights = (lineages @ vectors.of(hierarchy.names)).T.astype(np.float32)
        for first in map(features.schema.numbers.index, vectors.first_features):
            yield NameMember((Columns(first, first + len(weights)),), Linear(weights, no_bias))


def _said_of(hierarchy: Hierarchy) -> tuple["pd.Series[str]", Matrix]:
    """The names, and each class's descriptions as one text; and nodes × texts, what each counts.

    A description counts as much as a name, and does not put its class ahead of those without one.
    """
    described = [node for node, texts in enumerate(hierarchy.descriptions) if texts]
    lengths = np.where(hierarchy.is_leaf, _LEAF_LETTERS, _BRANCH_LETTERS)
    texts = [" ".join(hierarchy.descriptions[node])[: lengths[node]] for node in described]
    nodes = np.array([*range(len(hierarchy)), *described])
    shares = sparse.csr_array((np.bincount(nodes)[nodes] ** -0.5, (nodes, np.arange(len(nodes)))))
    return pd.Series([*hierarchy.names, *texts]), shares


def _lineages(hierarchy: Hierarchy, classes: Ints) -> Matrix:
    """Classes × nodes: how much each node's name says of the class."""
    own = sparse.eye_array(len(hierarchy), format="csr")[classes]
    is_named = np.arange(len(hierarchy)) != ROOT
    above = (hierarchy.ancestors[classes] - own) @ sparse.diags_array(is_named, dtype=float)
    return own + sparse.diags_array(_ANCESTORS / above.sum(axis=1).clip(1)) @ above


def probabilities_by_name(
    hierarchy: Hierarchy, features: Features, vectors: NameVectors | None = None
) -> Floats:
    """Rows × leaves, from the hierarchy alone. They rank the leaves, but are not calibrated."""
    total = np.zeros((len(features), len(hierarchy.leaves)))
    for member in name_members(hierarchy, features, hierarchy.leaves, vectors):
        inputs = side_by_side([block.encode(features) for block in member.blocks])
        total += _UNFITTED_WEIGHTS[type(member.blocks[0])] * member.cosines.scores(inputs)
    return special.softmax(total, axis=1)
