"""What the screening of a study's labels and of its hierarchy has found."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, count
from lbrm._utils.notes import as_note, note
from lbrm._utils.parallel import Progress, Workers
from lbrm.core.intervals import Weighting
from lbrm.core.policy import Policy
from lbrm.display.numbers import percent, share_in_words
from lbrm.display.results import Bullets, Heading, Lines, Paragraph, Result, Section, Table
from lbrm.studies.study import Study
from lbrm.workflows.review.queue import Queue
from lbrm.workflows.screening import exchanges, words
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
#: How many of each kind of finding are printed.
LISTED = 10
_NOT_TRAINED_ON = "Each row was judged by a model that did not train on it."


@dataclass(frozen=True, eq=False, repr=False)
class Screening(Result):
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
        return f"Screening({suspects} in {count(self.judged_rows, 'row')})"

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

    def sections(self, rows: int = LISTED) -> Iterator[Section]:
        """With the first so many suspects."""
        yield Paragraph(self.headline(), is_lead=True)
        yield Paragraph(self.on_fit())
        if self.levels:
            yield Table(self.readable_fit(), "Mistakes in the right branch, at each level")
        yield Heading("Suspect labels")
        yield Paragraph(" ".join(self.on_suspects(rows)))
        if len(self.doubted):
            yield Table(self.readable_suspects(rows), "Suspect labels")
        yield Heading(words.MISPLACED)
        yield Paragraph(words.QUESTIONS if self.misplaced_leaves else words.NO_MISPLACED)
        for case in self.misplaced_leaves[:LISTED]:
            yield from self._case(words.on_misplaced(self.study, case), case.examples)
        yield from map(Paragraph, words.on_the_rest(len(self.misplaced_leaves), LISTED))
        yield Heading(words.PAIRS)
        if not self.alike:
            yield Paragraph(words.NO_PAIRS)
        for pair in self.alike[:LISTED]:
            yield from self._case(words.on_pair(self.study, pair), pair.examples)
        yield from map(Paragraph, words.on_the_rest(len(self.alike), LISTED))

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

    def headline(self) -> str:
        if self.levels:
            top = self.levels[0]
            return (
                f"{percent(top.within.value)} of mistakes stay in the right branch; by chance "
                f"{percent(top.chance)} would."
            )
        if not self.fitting_rows:
            return (
                "No row that could be judged is labelled with a leaf, so the tree cannot be tried."
            )
        if not self.mistakes:
            return "The model makes no mistake, so there is none to try the tree by."
        return "The classes are not grouped in branches, so there is no tree to try."

    def on_fit(self) -> str:
        """What the headline rests on, and means."""
        basis = (
            f"A mistake is a wrong first guess, which {self.mistakes:,} of "
            f"{count(self.fitting_rows, 'row')} get from a model that has not seen them. None is a "
            "test row."
        )
        if not self.levels:
            return basis
        top = self.levels[0]
        if top.within.low > top.chance:
            return (
                f"So the tree helps: a broader answer is often right where a guess is not. {basis}"
            )
        return f"That is not clearly more, so stopping early at a branch gains little. {basis}"

    def readable_fit(self) -> pd.DataFrame:
        lines = [
            (each.level, share_in_words(each.within), percent(each.chance, 1))
            for each in self.levels
        ]
        return pd.DataFrame(lines, columns=["Level", "Mistakes in the right branch", "By chance"])

    def on_suspects(self, shown: int) -> tuple[str, str]:
        """The finding, and how to read the list."""
        rows = count(self.judged_rows, "row")
        if not len(self.doubted):
            return f"The model agrees with the labels of all {rows}.", _NOT_TRAINED_ON
        first = f"Here are the first {shown:,}" if shown < len(self.doubted) else "Here they are"
        return (
            f"The model disagrees with the labels of {len(self.doubted):,} of {rows}.",
            f"{_NOT_TRAINED_ON} {first}, with the likeliest mistakes at the top. Further down, it "
            "is more and more often the model that is wrong.",
        )

    def readable_suspects(self, rows: int) -> pd.DataFrame:
        found, paths = self.first(rows), self.study.hierarchy.answer_paths
        return pd.DataFrame(
            {
                "Row": words.row_words(self.study, found.rows.tolist()),
                "Label": words.with_shares(paths[found.labels], found.label_probability.tolist()),
                "In doubt from": [f"level {level}" for level in found.doubt_level],
                "The model says": words.with_shares(
                    paths[found.instead], found.instead_probability.tolist()
                ),
            }
        )

    def _case(self, finding: str, rows: Sequence[int]) -> Iterator[Section]:
        yield Bullets([finding])
        if examples := words.examples(self.study, rows):
            yield Lines([f"    {example}" for example in examples])

    def _examples(self, rows: Sequence[int]) -> list[dict[str, Any]]:
        data, paths = self.study.dataset, self.study.hierarchy.answer_paths
        titles = data.titles(np.array(rows, int))
        return [
            {"row": row, "title": title, "label": paths[data.labels[row]]}
            for row, title in zip(rows, titles, strict=True)
        ]


def screen_study(study: Study, workers: Workers) -> Screening:
    training = 0.9 if can_retrain(study) else 0.0  # of the work
    folds = out_of_fold(study, workers.stage(0, training))
    return screen_folds(study, folds, workers.stage(training, 1))


def screen_folds(study: Study, folds: list[Fold], workers: Workers) -> Screening:
    tree, data = study.hierarchy, study.dataset
    found, unknown = predict_rows(study, folds, workers)
    fitting = found.take(np.isin(found.rows, suggesting_rows(study)) & tree.is_leaf[found.labels])
    weighting = Weighting.of(len(data), data.weights, data.units)
    fitting = fitting.take(weighting.weights[fitting.rows] > 0)
    weighting = weighting.take(fitting.rows)
    return Screening(
        study,
        tuple(map(as_note, _notes(study, len(found), unknown))),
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
