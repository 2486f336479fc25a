"""An audit of a study's labels and of its hierarchy."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, count
from lbrm._utils.notes import note
from lbrm._utils.parallel import Progress, Workers
from lbrm.core.intervals import Weighting
from lbrm.core.policy import Policy
from lbrm.studies.study import Study
from lbrm.workflows.review.queue import Queue
from lbrm.workflows.screening import exchanges
from lbrm.workflows.screening.comparison import Edited, compare, edited_study
from lbrm.workflows.screening.edits import Draft, named_edits
from lbrm.workflows.screening.fit import Confusions, LevelFit, fit_by_level, is_mistake
from lbrm.workflows.screening.predictions import (
    Fold,
    Predictions,
    can_retrain,
    out_of_fold,
    predict_rows,
    suggesting_rows,
)
from lbrm.workflows.screening.suspects import ranked, suspects_queue, suspects_table

QUEUE_ROWS = 200


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """What `lbrm.audit` returns. A row is known by its position among the labelled rows."""

    study: Study
    #: The rows that could not be judged, and why.
    notes: tuple[str, ...]
    judged_rows: int
    #: The suspects, in their order.
    doubted: Predictions
    #: The training and validation rows that are labelled with a leaf; and their mistakes.
    fitting_rows: int
    mistakes: int
    levels: list[LevelFit]
    confusions: Confusions
    misplaced_leaves: list[exchanges.Misplaced]
    alike: list[exchanges.Pair]

    def __repr__(self) -> str:
        suspects = count(len(self.doubted), "suspect label")
        return f"Audit({suspects} in {count(self.judged_rows, 'row')})"

    @cached_property
    def suspects(self) -> pd.DataFrame:
        """Every row whose label the model disagrees with, the likeliest mistake first."""
        return suspects_table(self.study, self.doubted)

    @property
    def fit(self) -> pd.DataFrame:
        """For each level, the share of mistakes that stay in the right branch, against chance."""
        lines = [(each.level, *each.within, each.chance) for each in self.levels]
        return pd.DataFrame(lines, columns=["level", "within_branch", "low", "high", "chance"])

    @property
    def misplaced(self) -> pd.DataFrame:
        """The classes that behave like another branch's, the strongest case first."""
        paths = self.study.hierarchy.paths
        lines = [
            (paths[each.leaf], paths[each.branch], each.ratio, self._examples(each.examples))
            for each in self.misplaced_leaves
        ]
        return pd.DataFrame(lines, columns=["class", "branch", "ratio", "examples"])

    @property
    def pairs(self) -> pd.DataFrame:
        """The classes that cannot be told apart. A coin would have an ``error`` of 0.5."""
        paths = self.study.hierarchy.paths
        lines = [
            (*paths[list(each.leaves)], each.error, self._examples(each.examples))
            for each in self.alike
        ]
        return pd.DataFrame(lines, columns=["class", "other", "error", "examples"])

    def review(
        self, rows: int = QUEUE_ROWS, out: str | os.PathLike[str] | None = None
    ) -> pd.DataFrame:
        """The first suspects as a review queue, from which `lbrm.learn` mends their labels.

        :param out: a file to write it to as well. A workbook is ready to work in.
        """
        queue = self.queue(rows)
        frame = queue.rows.frame.copy()
        frame.attrs["notes"] = [] if out is None else queue.save(out)
        return frame

    def edit(
        self,
        policy: Policy | None = None,
        *,
        move: Mapping[str, str] | None = None,
        merge: Iterable[Sequence[str]] = (),
        drop_level: int | Sequence[int] = (),
        progress: Progress | None = None,
    ) -> Edited:
        """A further study on the same split with another hierarchy, judged on the test rows.

        Classes and levels are named as in the present hierarchy. Both studies are tuned for the
        policy's goal: by default that of the saved one, or else of ``study.choose()``.

        :param move: from a class to its new parent.
        :param merge: pairs of classes. Each takes the place and the id of its second.
        :param drop_level: one or several, counted from 1 at the top.
        """
        levels = np.atleast_1d(drop_level).tolist()
        draft = named_edits(self.study.dataset, (move or {}).items(), merge, levels)
        if not draft.edits:
            raise InputError("there is nothing to try. Give move, merge or drop_level.")
        return self.try_out(draft, policy, Workers(self.study.jobs, progress))

    def figures(self, rows: int = QUEUE_ROWS) -> dict[str, Any]:
        """As plain values, with the first so many suspects."""
        return {
            "judged_rows": self.judged_rows,
            "suspect_rows": len(self.doubted),
            "suspects": suspects_table(self.study, self.first(rows)).to_dict("records"),
            "fitting_rows": self.fitting_rows,
            "mistakes": self.mistakes,
            "fit": self.fit.to_dict("records"),
            "misplaced": self.misplaced.to_dict("records"),
            "pairs": self.pairs.to_dict("records"),
        }

    # What follows serves the rest of the package, and is not public.

    def first(self, rows: int) -> Predictions:
        if rows < 1:
            raise InputError(f"the number of rows is 1 or more, not {rows}.")
        return self.doubted.take(np.arange(min(rows, len(self.doubted))))

    def queue(self, rows: int) -> Queue:
        return suspects_queue(self.study, self.first(rows))

    def try_out(self, draft: Draft, policy: Policy | None, workers: Workers) -> Edited:
        study = self.study
        policy = policy or study.policy or study.choose()
        return compare(study, edited_study(study, draft, workers), draft, policy)

    def _examples(self, rows: Sequence[int]) -> list[dict[str, Any]]:
        data, paths = self.study.dataset, self.study.hierarchy.answer_paths
        titles = data.titles(np.array(rows, int))
        return [
            {"row": row, "title": title, "label": paths[data.labels[row]]}
            for row, title in zip(rows, titles, strict=True)
        ]


def audit_study(study: Study, workers: Workers) -> Audit:
    training = 0.9 if can_retrain(study) else 0.0  # of the work
    folds = out_of_fold(study, workers.stage(0, training))
    return audit_folds(study, folds, workers.stage(training, 1))


def audit_folds(study: Study, folds: list[Fold], workers: Workers) -> Audit:
    tree, data = study.hierarchy, study.dataset
    found, unknown = predict_rows(study, folds, workers)
    fitting = found.take(np.isin(found.rows, suggesting_rows(study)) & tree.is_leaf[found.labels])
    weighting = Weighting.of(len(data), data.weights, data.units)
    fitting = fitting.take(weighting.weights[fitting.rows] > 0)
    weighting = weighting.take(fitting.rows)
    return Audit(
        study,
        tuple(_notes(study, len(found), unknown)),
        len(found),
        ranked(found),
        len(fitting),
        int(is_mistake(fitting).sum()),
        fit_by_level(tree, fitting, weighting),
        Confusions.of(tree, fitting, weighting.weights),
        exchanges.misplaced(tree, fitting, weighting.weights),
        exchanges.alike(tree, fitting, weighting.weights),
    )


def _notes(study: Study, judged: int, unknown: Ints) -> list[str]:
    data, notes = study.dataset, []
    if not study.has_rows and not data.imported:
        notes.append("The study was saved without its rows, so only its held-out rows are judged.")
    elif trained := len(data) - judged - len(unknown):
        notes.append(
            f"Not judged, since the model cannot be trained again without them: "
            f"{count(trained, 'training row')}."
        )
    if len(unknown):
        why = "has no column for" if data.imported else "had no other row of"
        example = study.hierarchy.paths[data.labels[unknown[0]]]
        what = f"Not judged, since the model {why} their class"
        notes.append(note(what, len(unknown), "row", example))
    return notes
