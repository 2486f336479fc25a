"""What every model provides, and the one that only passes imported probabilities on."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy import sparse, special

from lbrm._utils.arrays import Bools, Floats, Ints, Matrix
from lbrm._utils.errors import InputError, count, quote
from lbrm._utils.notes import note
from lbrm.core.beliefs import Beliefs, LeafBeliefs, NodeBeliefs
from lbrm.core.hierarchy import Hierarchy
from lbrm.dataset.dataset import Imported
from lbrm.dataset.features import Features, dense
from lbrm.models.evidence import Evidence
from lbrm.models.preprocessing import Categories, Vocabulary


class Model(ABC):
    """From features to probabilities. Trained models are dataclasses of plain arrays."""

    #: Whether `outputs` has a column for each edge, or one for each leaf.
    per_edge: ClassVar[bool] = False

    #: None for a model that was not trained here, or by a release that did not record it.
    evidence: Evidence | None = None
    #: Whether it may hold words or category values that only one training row had.
    has_rare_terms: bool = False

    @abstractmethod
    def _outputs(self, hierarchy: Hierarchy, features: Features) -> Floats: ...

    def outputs(self, hierarchy: Hierarchy, features: Features) -> Floats:
        """All that the model says of these rows, in the form that a study keeps.

        Of a row that is unlike the training rows it says nothing: its outputs are all 0. A
        model that names only some classes negates the others' probabilities.
        """
        outputs = self._outputs(hierarchy, features)
        if self.evidence:
            outputs[self.without_evidence(features)] = self.evidence.prior
            outputs[list(self.unlike(features))] = 0
            if self.evidence.index:
                self.evidence.index.overrule(outputs, hierarchy, features, self.per_edge)
        return outputs

    def unlike(self, features: Features) -> dict[int, str]:
        """For each row that is unlike the training rows, how."""
        novelty = self.evidence and self.evidence.novelty
        return novelty.reasons(features) if novelty else {}

    def without_evidence(self, features: Features) -> Ints:
        if not self.evidence:
            return np.empty(0, int)
        words = tuple(each for each in self.vocabularies if each.analyser == "words")
        return self.evidence.lacking(features, self.categories, words)

    @property
    def vocabularies(self) -> tuple[Vocabulary, ...]:
        """All by which it reads the text columns."""
        return ()

    @property
    def categories(self) -> tuple[Categories, ...]:
        """The category columns, with the values that training has seen."""
        return ()

    @property
    def knows_names(self) -> bool:
        """Whether it can answer a leaf that has no training row."""
        return False

    @property
    def is_storable(self) -> bool:
        """Whether it is plain arrays throughout."""
        return True

    def notes(self, hierarchy: Hierarchy, trained: Ints) -> list[str]:
        """What a user should know of it. ``trained`` are the training rows' labels."""
        untrained = np.setdiff1d(hierarchy.leaves, trained)
        if not (len(trained) and len(untrained)):
            return []
        fate = "are known by their names alone" if self.knows_names else "get probability 0"
        what, example = f"Leaves without training rows {fate}", hierarchy.paths[untrained[0]]
        return [note(what, len(untrained), "leaf", example, "leaves")]

    def read(self, hierarchy: Hierarchy, outputs: Floats) -> Beliefs:
        unlike = np.flatnonzero(~outputs.any(axis=1))
        if len(unlike):
            outputs = outputs.copy()
            outputs[unlike] = self.evidence.prior if self.evidence else 1
        if self.per_edge:
            return NodeBeliefs.from_edges(hierarchy, outputs, unlike)
        return LeafBeliefs(hierarchy, outputs, unlike)

    def beliefs(self, hierarchy: Hierarchy, features: Features) -> Beliefs:
        return self.read(hierarchy, self.outputs(hierarchy, features))


class _ListedBeliefs(LeafBeliefs):
    """From a probability for each leaf, which is negated where the model did not list it."""

    def __init__(self, hierarchy: Hierarchy, outputs: Floats) -> None:
        super().__init__(hierarchy, abs(outputs))
        self._outputs = outputs

    @cached_property
    def named(self) -> Bools:
        return (self.hierarchy.leaf_sets @ (self._outputs > 0).T).T > 0


@dataclass(frozen=True, eq=False)
class ImportedModel(Model):
    """The features are already leaf probabilities, or logits."""

    leaves: tuple[int, ...]  # each column's position among the leaves
    logits: bool
    top_k: bool = False
    #: The logits are divided by it. It was fitted on so many rows; with none, it is 1.
    temperature: float = 1.0
    calibration_rows: int = 0

    def __post_init__(self) -> None:
        if self.temperature <= 0:
            raise ValueError("a temperature must be above 0")

    @classmethod
    def of(cls, imported: Imported) -> Self:
        return cls(imported.leaves, imported.logits, imported.top_k)

    def notes(self, hierarchy: Hierarchy, trained: Ints) -> list[str]:
        if not self.calibration_rows:
            return []
        return [
            f"The scores are calibrated with a temperature of {self.temperature:.3g}, fitted on "
            f"{count(self.calibration_rows, 'row')} that tune nothing else."
        ]

    def logits_of(self, features: Features) -> Floats:
        """As given; or the logarithms of the probabilities."""
        given = np.array(self._given(features), dtype=np.float64, order="C")
        with np.errstate(divide="ignore"):
            return given if self.logits else np.log(given)

    def _given(self, features: Features) -> Floats:
        return _with_rest(features.numbers) if self.top_k else dense(features.numbers)

    def _outputs(self, hierarchy: Hierarchy, features: Features) -> Floats:
        if self.logits or self.temperature != 1:
            given = special.softmax(self.logits_of(features) / self.temperature, axis=1)
        else:
            given = self._given(features)
        if self.top_k:
            given = -given
            given[features.numbers.nonzero()] *= -1
        if self.leaves == tuple(range(len(hierarchy.leaves))):
            return given
        # Classes that were merged have one leaf for their columns, which add up.
        places = sparse.eye_array(len(hierarchy.leaves), dtype=given.dtype, format="csr")
        return given @ places[list(self.leaves)]

    def read(self, hierarchy: Hierarchy, outputs: Floats) -> Beliefs:
        return _ListedBeliefs(hierarchy, outputs)


def _with_rest(listed: Matrix) -> Floats:
    """The leaves that a row does not store share what it lacks of 1."""
    cells = sparse.coo_array(listed)
    unlisted = cells.shape[1] - np.bincount(cells.row, minlength=cells.shape[0])
    rest = (1 - cells.sum(axis=1)).clip(0) / unlisted.clip(1)
    filled = np.repeat(rest[:, None], cells.shape[1], axis=1)
    filled[cells.coords] = cells.data
    return filled


@dataclass(frozen=True, eq=False)
class LostModel(Model):
    """Stands in a reopened study for a node model that could not be stored."""

    name: str
    per_edge = True

    def _outputs(self, hierarchy: Hierarchy, features: Features) -> Floats:
        raise InputError(
            f"this study’s model, {quote(self.name)}, cannot be stored as plain arrays, so the "
            "file holds its probabilities only and cannot answer new rows. Fit the study with "
            "one of our models, or import your model’s probabilities."
        )
