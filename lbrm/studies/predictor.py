"""Answering new rows. The command line, the app, `lbrm.predict` and the estimator all come here."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Bools, Floats
from lbrm._utils.errors import InputError, quote, within
from lbrm._utils.notes import note
from lbrm._utils.parallel import Workers
from lbrm.core.beliefs import Beliefs, LeafBeliefs
from lbrm.core.explanation import reasons
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.policy import Policy
from lbrm.core.prices import needs_review
from lbrm.dataset.dataset import Imported
from lbrm.dataset.features import Features
from lbrm.dataset.spec import TableSpec
from lbrm.encoders.weights import identify
from lbrm.io.cells import as_text, cell_text
from lbrm.io.columns.embedded import add_embeddings
from lbrm.io.columns.features import check_finite, read_features
from lbrm.io.columns.logs import read_log
from lbrm.io.columns.probabilities import check_probabilities
from lbrm.io.columns.ranked import add_ranked
from lbrm.io.labels.answers import AnswerLookup
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.python_rows import as_table
from lbrm.io.tables.formats import read_table
from lbrm.io.tables.table import Table
from lbrm.models.logged import LogModel
from lbrm.models.model import Model
from lbrm.models.one_row import for_one_row
from lbrm.studies.answers import answer_table, likeliest_below
from lbrm.studies.plain_row import plain_row
from lbrm.studies.scoring import chunk_rows

T = TypeVar("T")

_NO_EVIDENCE = "no evidence: the model knows none of this row’s values or words"
_NO_ANSWER = "no evidence: none of this row’s answers is a class"


class Candidate(NamedTuple):
    path: str
    id: str
    probability: float


@dataclass(frozen=True)
class Answer:
    """It unpacks into its first five fields, which `_asdict` gives by name."""

    path: str
    #: The class's id or code; empty if the hierarchy has none.
    id: str
    probability: float
    needs_review: bool
    #: Why it is to be doubted; mostly empty.
    warning: str
    #: The likeliest leaves below the answer. A leaf has none.
    candidates: tuple[Candidate, ...]
    #: Why it stopped there.
    reason: str

    def _asdict(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)[:5]}

    def __getitem__(self, at: int | slice) -> Any:
        return tuple(self._asdict().values())[at]


@dataclass(frozen=True, eq=False)
class NewRows:
    table: Table
    features: Features
    notes: list[str]
    #: For each row, why its answer is to be doubted; mostly "".
    warnings: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """A model and a policy, ready to answer one row at a time. `Study.predictor` makes one.

    It reads a row as the training table was read. Loading a study and answering with it import
    neither Streamlit, Plotly, scikit-learn nor pygad.

    >>> import lbrm
    >>> study = lbrm.study("foods")
    >>> predictor = study.predictor(study.promise(0.9))
    >>> predictor.policy.promise.accuracy
    0.9
    """

    hierarchy: Hierarchy
    spec: TableSpec
    model: Model
    policy: Policy
    imported: Imported | None = None

    def answer(self, row: Any) -> Answer:
        """Answer one row, as `lbrm.predict` would.

        :param row: a dict. If all features are of one kind, it may also be a vector in the order of
            the training table's columns.
        :return: an answer that unpacks into its ``path``, ``id``, ``probability``, ``needs_review``
            and ``warning``; ``_asdict()`` gives those by name. It also has the ``reason``, and the
            ``candidates``, each with its ``path``, ``id`` and ``probability``.

        >>> import lbrm
        >>> rows = lbrm.read([[0], [5], [9]] * 20, ["Meat > Beef", "Meat > Lamb", "Fish"] * 20)
        >>> study = lbrm.study(rows, model="linear")
        >>> answer = study.predictor(study.choose()).answer([5])
        >>> answer.path, answer.needs_review
        ('Meat > Lamb', False)
        """
        beliefs, warning = self.beliefs_of(row)
        tree, nodes = self.hierarchy, self.policy.answers(beliefs)
        node, candidates = nodes.item(), []
        if not tree.is_leaf[node]:
            leaves, chances = likeliest_below(beliefs, node, np.arange(1))
            candidates = [
                Candidate(tree.answer_paths[leaf], tree.answer_ids[leaf], chance)
                for leaf, chance in zip(leaves[0].tolist(), chances[0].tolist(), strict=True)
                if chance >= 0
            ]
        return Answer(
            tree.answer_paths[node],
            tree.answer_ids[node],
            beliefs.probability(nodes).item(),
            bool(self._needs_review[node]),
            warning,
            tuple(candidates),
            reasons(self.policy.rule, beliefs, nodes)[0],
        )

    # What follows serves the rest of the package, and is not public.

    def beliefs_of(self, row: Any) -> tuple[Beliefs, str]:
        """With the row's warning. A plain row that needs none takes a shorter way."""
        if (plain := plain_row(row, self.spec)) is None:
            rows = self.read(row)
            if len(rows.table) != 1:
                raise InputError(f"this takes one row, not {len(rows.table):,}. See lbrm.predict.")
            (checked,) = self._chunks(rows, 1)
            return self.model.beliefs(self.hierarchy, checked), rows.warnings[0]
        if plain.numbers.size and not (self.imported and _is_distribution(plain.numbers[0])):
            self._check(self._one_row, plain)
        warning = _doubts(self.model, plain).get(0, "")
        model = self.model if warning else self._one_row_model
        return model.beliefs(self.hierarchy, plain), warning

    @cached_property
    def _one_row_model(self) -> Model:
        return for_one_row(self.model, self.hierarchy)

    @cached_property
    def _one_row(self) -> Table:
        return Table("the row", pd.DataFrame(index=[1]))

    @cached_property
    def _needs_review(self) -> Bools:
        return needs_review(self.hierarchy, self.policy.prices)

    @cached_property
    def lookup(self) -> NodeLookup:
        return NodeLookup(self.hierarchy, self.spec.labels.aliases)

    @cached_property
    def _answer_lookup(self) -> AnswerLookup:
        return AnswerLookup(self.lookup)

    def with_encoder(self, name: str | os.PathLike[str] | None) -> "Predictor":
        """With an encoder's weights found elsewhere, such as in a local folder."""
        if name is None:
            return self
        found = identify(str(name), Workers())
        # The study's own pooling and prompt stay, whatever the folder declares.
        embedded = tuple(
            replace(
                column, encoder=replace(column.encoder, name=found.name, revision=found.revision)
            )
            if column.encoder.digest == found.digest
            else column
            for column in self.spec.embedded
        )
        if not any(column.encoder.digest == found.digest for column in embedded):
            raise InputError(
                f"the encoder {quote(name)} has other weights than this study was trained with."
            )
        return replace(self, spec=replace(self.spec, embedded=embedded))

    def table(self, source: Any, encoding: str | None = None, sheet: str | None = None) -> Table:
        given = as_table(source, self.spec)
        return read_table(given, encoding, sheet, self.spec.given_columns, every_row=True)

    def read(
        self,
        source: Any,
        decimal: str | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        workers: Workers | None = None,
    ) -> NewRows:
        table = _with_own_names(self.table(source, encoding, sheet), self.spec.given_columns)
        notes = list(table.notes)
        with within(table.name):
            table = add_embeddings(table, self.spec.embedded, workers or Workers())
            if self.spec.ranked and self.imported:
                ranked, normalise = self.spec.ranked, self.imported.normalise
                table = add_ranked(table, ranked, self.lookup, normalise, decimal, notes)
            if self.spec.log:
                features = read_log(table, self.spec, self._answer_lookup, notes)
            else:
                features = read_features(table, self.spec, decimal, notes)
        for known in self.model.categories:
            values = features.words[known.column]
            if len(unseen := np.flatnonzero((known.codes(features) < 0) & (values != ""))):
                typed = table.column(table.match([known.column])[0] or "").iloc[unseen[0]]
                what = (
                    f"Values of {quote(known.column)} that the model has not seen tell it nothing"
                )
                notes.append(note(what, len(unseen), "row", cell_text(typed)))
        return NewRows(table, features, notes, _row_warnings(self.model, table, features, notes))

    def check(self, rows: NewRows) -> None:
        """Refuse the values that answering would refuse."""
        for _ in self._chunks(rows, rows.features.block_rows):
            pass

    def each(self, rows: NewRows, work: Callable[[Beliefs], T], workers: Workers) -> Iterator[T]:
        """The result of some work on the model's beliefs, for each chunk of rows in order."""
        size = chunk_rows(self.hierarchy, rows.features)
        tasks = (partial(self._on_beliefs, work, chunk) for chunk in self._chunks(rows, size))
        return workers.run(tasks, math.ceil(len(rows.table) / size), "Answering rows")

    def answers(
        self, rows: NewRows, workers: Workers, levels: bool = False
    ) -> Iterator[pd.DataFrame]:
        """Every row in order, a chunk at a time: its other columns, then the answer."""
        answer = partial(answer_table, self.policy, levels=levels)
        # With no rows, an even guess shows which columns there are.
        even = LeafBeliefs(self.hierarchy, np.ones((1, len(self.hierarchy.leaves))))
        carried, start = self._carried(rows.table), 0
        for answers in self.each(rows, answer, workers) if len(rows.table) else [answer(even)[:0]]:
            span = slice(start, start := start + len(answers))
            answers["warning"] = pd.array(rows.warnings[span], "str")
            own = carried.iloc[span].rename(columns={n: f"input {n}" for n in answers.columns})
            yield pd.concat([own, answers.set_axis(own.index)], axis=1)

    def _on_beliefs(self, work: Callable[[Beliefs], T], features: Features) -> T:
        return work(self.model.beliefs(self.hierarchy, features))

    def _chunks(self, rows: NewRows, size: int) -> Iterator[Features]:
        """Checked as they are read, so that a file on disk is read once."""
        start = 0
        for chunk in rows.features.chunks(size):
            self._check(rows.table, chunk, start)
            start += len(chunk)
            yield chunk

    def _check(self, table: Table, chunk: Features, start: int = 0) -> None:
        with within(table.name):
            if self.imported and not self.spec.log:
                check_probabilities(table, chunk, self.imported, start)
            else:
                check_finite(table, chunk, start)

    def _carried(self, table: Table) -> pd.DataFrame:
        frame, features = table.frame, set(table.match(self.spec.given_columns))
        if self.spec.picture:
            features.discard(self.spec.picture.name)
        if self.spec.log:  # what it said belongs beside what it should have said
            features.clear()
        kept: dict[str, Any] = {
            name: as_text(frame[name]) for name in frame.columns if name not in features
        }
        kept = kept or {"row": range(1, len(frame) + 1)}
        if not (self.spec.id and table.match([self.spec.id])[0]):
            # With no id, a row's own text says which row it is.
            texts = filter(None, table.match(self.spec.texts))
            kept |= {name: as_text(table.column(name)) for name in texts}
        carried = pd.DataFrame(kept, frame.index)
        return carried.reset_index(drop=True)


def _with_own_names(table: Table, columns: Sequence[str]) -> Table:
    """In a file that we wrote, a row's own “answer” is “input answer”, and the other is ours."""
    renamed: dict[str, str] = {}
    for name in columns:
        if (own := f"input {name}") in table.frame and own not in columns:
            renamed |= {own: name, name: f"earlier {name}"}
    return replace(table, frame=table.frame.rename(columns=renamed)) if renamed else table


def _is_distribution(values: Floats) -> bool:
    """Two calls settle most rows of imported scores."""
    return bool(values.min() >= 0 and abs(values.sum() - 1) < 1e-3)


def _doubts(model: Model, features: Features) -> dict[int, str]:
    """Why some rows' answers are to be doubted. The most telling cause is given."""
    if not model.evidence:
        return {}
    found = {row: f"unlike the training rows: {how}" for row, how in model.unlike(features).items()}
    for row, column in model.evidence.far_outside(features).items():
        found[row] = f"far outside the training range: {column}"
    return found | dict.fromkeys(model.without_evidence(features).tolist(), _NO_EVIDENCE)


def _row_warnings(model: Model, table: Table, features: Features, notes: list[str]) -> list[str]:
    """One for each row; mostly ""."""
    warnings, start = np.full(len(table), "", dtype=object), 0
    for chunk in features.chunks(features.block_rows) if model.evidence else ():
        for row, why in _doubts(model, chunk).items():
            warnings[start + row] = why
        start += len(chunk)
    if isinstance(model, LogModel):
        warnings[model.without_evidence(features)] = _NO_ANSWER
    if table.pictures is not None:
        faults = table.pictures["fault"].to_numpy()
        for row in np.flatnonzero(faults != "").tolist():
            warnings[row] = f"no picture: {faults[row]}"
    if len(warned := np.flatnonzero(warnings != "")):
        example = f"{table.place(warned[0])}, {warnings[warned[0]]}"
        notes.append(note("Doubtful answers have a warning", len(warned), "row", example))
    return warnings.tolist()
