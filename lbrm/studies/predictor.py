"""Answering rows that a study has not seen."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import pandas as pd

from lbrm.base.errors import note, quote, within
from lbrm.base.parallel import Workers
from lbrm.core.beliefs import Beliefs
from lbrm.core.explanation import reasons
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.policy import Policy
from lbrm.data.features import Features
from lbrm.models.model import Model
from lbrm.reading.columns import check_finite, read_features
from lbrm.reading.probabilities import check_probabilities
from lbrm.reading.tables.formats import read_table
from lbrm.reading.tables.table import Table, as_text
from lbrm.studies.scoring import chunk_rows
from lbrm.studies.study import Study

T = TypeVar("T")

ANSWER_COLUMNS = ("answer", "depth", "probability", "reason")


class NewRows:
    """A table, matched to the columns that a study's model reads."""

    def __init__(
        self,
        study: Study,
        source: Any,
        decimal: str | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
    ) -> None:
        self.study = study
        self.table: Table = read_table(source, encoding, sheet, study.schema.names, every_row=True)
        self.notes = list(self.table.notes)
        with within(self.table.name):
            self.features = read_features(self.table, study.schema, decimal, self.notes)
        for known in study.model.categories:
            values = self.features.words[known.column]
            if len(unseen := values[(known.codes(self.features) < 0) & (values != "")]):
                what = (
                    f"Values of {quote(known.column)} that the model has not seen tell it nothing"
                )
                self.notes.append(note(what, len(unseen), "row", unseen.iloc[0]))

    def each(self, work: Callable[[Beliefs], T], workers: Workers) -> Iterator[T]:
        """The result of some work on the model's beliefs, for each chunk of rows in order."""
        model, tree = self.study.model, self.study.hierarchy
        tasks = (partial(_on_beliefs, work, model, tree, chunk) for chunk in self._chunks())
        total = math.ceil(len(self.table) / chunk_rows(tree, self.features))
        return workers.run(tasks, total, "Answering rows")

    def _chunks(self) -> Iterator[Features]:
        """Checked as they are read, so that a file on disk is read once."""
        start, imported = 0, self.study.dataset.imported
        for chunk in self.features.chunks(chunk_rows(self.study.hierarchy, self.features)):
            with within(self.table.name):
                if imported:
                    check_probabilities(self.table, chunk, imported.logits, start)
                else:
                    check_finite(self.table, chunk, start)
            start += len(chunk)
            yield chunk

    def answers(self, policy: Policy, workers: Workers) -> Iterator[pd.DataFrame]:
        """Every row in order, a chunk at a time: its other columns, then the answer."""
        carried, start = self._carried(), 0
        if not len(self.table):
            yield carried.reindex(columns=[*carried.columns, *ANSWER_COLUMNS])
        for answers in self.each(partial(_answer, policy), workers):
            own = carried.iloc[start : start + len(answers)]
            start += len(answers)
            yield pd.concat([own, answers.set_axis(own.index)], axis=1)

    def _carried(self) -> pd.DataFrame:
        frame = self.table.frame
        features = set(self.table.match(self.study.schema.names))
        kept = {
            f"input {name}" if name in ANSWER_COLUMNS else name: as_text(frame[name])
            for name in frame.columns
            if name not in features
        }
        return pd.DataFrame(kept or {"row": range(1, len(frame) + 1)}, frame.index).reset_index(
            drop=True
        )


def _on_beliefs(
    work: Callable[[Beliefs], T], model: Model, tree: Hierarchy, features: Features
) -> T:
    return work(model.beliefs(tree, features))


def _answer(policy: Policy, beliefs: Beliefs) -> pd.DataFrame:
    tree, nodes = beliefs.hierarchy, policy.answers(beliefs)
    why = reasons(policy.rule, beliefs, nodes)
    columns = tree.paths[nodes], tree.levels[nodes], beliefs.probability(nodes), why
    return pd.DataFrame(dict(zip(ANSWER_COLUMNS, columns, strict=True)))
