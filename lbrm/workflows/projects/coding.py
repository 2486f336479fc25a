"""The coded file: every row of a batch with its final class, and where that comes from."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Bools, Ints
from lbrm._utils.errors import count, quote
from lbrm._utils.parallel import Progress, Workers
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.intervals import Estimate, Weighting
from lbrm.core.metrics import judge
from lbrm.core.prices import needs_review
from lbrm.dataset.split import TRAIN
from lbrm.display import palette
from lbrm.display.markup import split_bar
from lbrm.display.numbers import exact_percent, percent, share_in_words
from lbrm.display.results import Drawing, Facts, Paragraph, Result, Section
from lbrm.io.labels.lookup import NodeLookup
from lbrm.models.index import NO_MATCH
from lbrm.project.batches import Batch
from lbrm.project.decisions import State
from lbrm.project.project import Project
from lbrm.studies import promise_words, targets
from lbrm.studies.handout import Handout
from lbrm.studies.queue_keys import learned_keys
from lbrm.workflows.projects.batch_lines import BatchLines
from lbrm.workflows.review.coding_index import predictor_for
from lbrm.workflows.sources import as_project

PERSON, REMEMBERED, INDEX, MODEL, NEEDS_REVIEW, DISPUTED, UNCODABLE = SOURCES = (
    "person",
    "remembered",
    "index",
    "model",
    "needs review",
    str(State.DISPUTED),
    str(State.UNCODABLE),
)
_IN_A_KEY = (
    "by people",
    "remembered",
    "by the index",
    "by the model",
    "to review",
    *SOURCES[-2:],
)
#: The sources of the rows that no person saw.
_JUDGED = {MODEL: "the model finished", INDEX: "the index finished", REMEMBERED: "were remembered"}
#: The other states of a batch's own lines are sources by the same name.
_OF_OWN_LINE: dict[str, str] = {State.DECIDED: PERSON, State.SPLIT: NEEDS_REVIEW}
_LAST_COLUMNS = ("source", "decided_by", "decided_at", "round")
OUTPUT = targets.table_ending_in("a coded file", _LAST_COLUMNS)


class Answered(NamedTuple):
    """What the present round makes of each line of a batch. No decision changes it."""

    nodes: Ints
    #: `INDEX`, `MODEL` or `NEEDS_REVIEW`.
    sources: Any
    #: Whether the line trained the model.
    is_trained: Bools

    @classmethod
    def of(cls, project: Project, batch: Batch, shown: Ints, workers: Workers) -> Self:
        table, sources = project.batches.table(batch, shown), np.full(len(shown), NEEDS_REVIEW)
        if not (len(shown) and (predictor := predictor_for(project, table, workers))):
            return cls(np.full(len(shown), ROOT), sources, np.zeros(len(shown), bool))
        rows, policy = predictor.read(table, batch.decimal, workers=workers), predictor.policy
        nodes = np.concatenate(list(predictor.each(rows, policy.answers, workers)))
        index = predictor.model.evidence and predictor.model.evidence.index
        sources = np.where(needs_review(predictor.hierarchy, policy.prices)[nodes], sources, MODEL)
        sources[nodes == (index.match(rows.features) if index else NO_MATCH)] = INDEX
        positions = project.batches.identities(batch)["position"][shown]
        return cls(nodes, sources, np.isin(positions, _trained_positions(project, batch)))


def _trained_positions(project: Project, batch: Batch) -> list[int]:
    if not (study := project.study()):
        return []
    keys, parts = learned_keys(study.dataset).items(), study.split.parts
    return [key.position for row, key in keys if key.source == batch.hash and parts[row] == TRAIN]


@dataclass(frozen=True, eq=False, repr=False)
class Coded(Result):
    """What `lbrm.code` returns."""

    project: Project
    hierarchy: Hierarchy
    round: int | None
    lines: BatchLines
    answered: Answered
    #: The id of the last decision that it is sure to have seen.
    last_decision: int
    levels: bool = False
    path: str = ""
    on_writing: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, project: Project, batch: Batch, workers: Workers, answered: Answered | None = None
    ) -> Self:
        """With what was ``answered`` before, if the round is still the same."""
        last, lines = project.decisions.last, BatchLines.of(project, batch)
        answered = answered or Answered.of(project, batch, lines.shown, workers)
        return cls(project, project.classes.hierarchy, project.round, lines, answered, last)

    def __repr__(self) -> str:
        return f"Coded({self.lines.batch.name!r}, {count(self.lines.batch.rows, 'row')})"

    @cached_property
    def nodes(self) -> Ints:
        """Each line's final class."""
        return np.where(self.lines.is_resolved, self.lines.resolved["node"], self.answered.nodes)

    @cached_property
    def _line_sources(self) -> Any:
        resolved = self.lines.resolved
        by_people = np.where(resolved["batch"] == self.lines.batch.id, PERSON, REMEMBERED)
        others = resolved["state"].replace(State.SPLIT, NEEDS_REVIEW).to_numpy(object)
        by_people = np.where(resolved["state"] == State.DECIDED, by_people, others)
        return np.where(self.lines.is_resolved, by_people, self.answered.sources)

    @cached_property
    def sources(self) -> dict[str, int]:
        return {each: int(self.lines.sizes[self._line_sources == each].sum()) for each in SOURCES}

    @cached_property
    def _lines_with_value(self) -> dict[int, int]:
        return Counter(
            self.project.batches.identities(self.lines.batch)["value"][self.lines.shown].tolist()
        )

    def sources_now(self) -> dict[str, int] | None:
        """With the decisions made since, in a time that does not grow with the batch.

        None if only a new count can tell: one of them codes other lines than its own, or has undone
        an earlier one.
        """
        lines, sources = self.lines, dict(self.sources)
        for batch, row, value, state in self.project.decisions.changed_since(self.last_decision):
            is_own = batch == lines.batch.id
            if self._lines_with_value.get(value, 0) != is_own:
                return None
            if not is_own:
                continue
            at = lines.of_row[row]
            if state:
                sources[self._line_sources[at]] -= int(lines.sizes[at])
                sources[_OF_OWN_LINE.get(state, state)] += int(lines.sizes[at])
            elif lines.resolved["batch"].iloc[at] == batch:
                return None
        return sources

    def accuracy(self, source: str) -> tuple[Estimate | None, int]:
        """Of the rows from one of `_JUDGED`; and the audit rows that tell it.

        Those are the ones that would have had that source if the audit had not drawn them.
        """
        lines, answered = self.lines, self.answered
        nodes, is_like = answered.nodes, lines.draws == 1
        if source == REMEMBERED:
            nodes = lines.remembered["node"].to_numpy()
            is_like &= (lines.remembered["state"] == State.DECIDED).to_numpy()
        else:
            is_like &= ~lines.is_remembered & ~answered.is_trained & (answered.sources == source)
        if not is_like.any():
            return None, 0
        resolved = lines.resolved[is_like]
        truth = resolved["node"] - len(self.hierarchy) * (resolved["state"] != State.DECIDED)
        wrong = judge(self.hierarchy, nodes[is_like], truth.to_numpy(int)).wrong
        return Weighting.of(len(wrong)).proportion(wrong == 0), len(wrong)

    @cached_property
    def table(self) -> pd.DataFrame:
        tree, lines, resolved = self.hierarchy, self.lines, self.lines.resolved
        has_class, named = self.nodes != ROOT, tree.answer_nodes[self.nodes]
        names, codes = np.array(tree.names, object), np.array(NodeLookup(tree).codes, object)
        added = {
            "class": np.where(has_class, tree.answer_paths[self.nodes], ""),
            "class_id": np.where(has_class, codes[named], ""),
        }
        for level in range(1, tree.depth + 1) if self.levels else ():
            above = tree.cut(named, level)
            added[f"level_{level}"] = np.where(tree.levels[above] == level, names[above], "")
        added["source"] = self._line_sources
        added |= {name: resolved[name].fillna("") for name in ("decided_by", "decided_at")}
        frame = pd.DataFrame(added, dtype="str")
        frame["round"] = pd.Series(self.round, frame.index, "Int64").mask(lines.is_resolved)
        own = self.project.batches.table(lines.batch, as_it_came=True)
        return beside(Handout.with_pictures(own, None).frame, frame.iloc[lines.of_row])

    @property
    def notes(self) -> tuple[str, ...]:
        if not self.lines.skipped:
            return self.on_writing
        return (
            *self.on_writing,
            f"Skipped in the midst of the audit: {count(self.lines.skipped, 'row')}. If those are "
            "hard ones, the share that is right is lower than it says.",
        )

    def figures(self) -> dict[str, Any]:
        found: dict[str, Any] = {"batch": self.lines.batch.name, "rows": self.lines.batch.rows}
        found |= {"round": self.round, "sources": self.sources}
        for source in _JUDGED:
            share, rows = self.accuracy(source)
            found[f"{source}_accuracy"] = share and share._asdict() | {"audit_rows": rows}
        return found

    def sections(self) -> Iterator[Section]:
        yield from self.state()
        yield from self.quality()

    def quality(self) -> Iterator[Section]:
        """How often the rows that no person saw are right."""
        study = self.project.study()
        if study and study.policy and (promise := study.policy.promise):
            yield Paragraph(
                f"The promise is that {promise_words.claim(study, promise)}."
                + (
                    " That counts broad answers too, so finished rows may be right less often "
                    f"than {exact_percent(promise.accuracy)}."
                    if promise.depth is None
                    else ""
                )
            )
        for source, which in _JUDGED.items():
            share, rows = self.accuracy(source)
            if share:
                yield Paragraph(
                    f"Of the rows that {which}, {share_in_words(share)} are right, by "
                    f"{count(rows, 'such row')} in this batch’s audit."
                )
            elif self.sources[source]:
                yield Paragraph(
                    f"No decided row of the audit tells how often the rows that {which} are right."
                )

    def state(self, sources: dict[str, int] | None = None) -> Iterator[Section]:
        """How much is done, and by what; or by these ``sources``, if they are newer."""
        sources, batch = sources or self.sources, self.lines.batch
        left = sources[NEEDS_REVIEW] + sources[DISPUTED]
        done = f"{count(batch.rows - left, 'is', 'are')} done"
        yield Paragraph(
            f"Of the {count(batch.rows, 'row')} of {quote(batch.name)}, {done} "
            f"({percent(1 - left / max(batch.rows, 1))}), and {count(left, 'needs', 'need')} a "
            "person.",
            is_lead=True,
        )
        parts = zip(sources.values(), palette.SOURCES, _IN_A_KEY, strict=True)
        listed = {source: f"{rows:,}" for source, rows in sources.items() if rows}
        yield Drawing(
            split_bar([each for each in parts if each[0]]), Facts(listed) if listed else None
        )

    def written(self) -> Iterator[str]:
        if self.path:
            yield f"Wrote {count(self.lines.batch.rows, 'row')} to {self.path}."


def beside(own: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """A row's own column gives way, if its name is needed."""
    names = {}
    for name in filter(own.__contains__, added):
        names[name] = f"input {name}"
        while names[name] in own:
            names[name] = f"input {names[name]}"
    own = own.rename(columns=names)
    return pd.concat([own, added.set_axis(own.index)], axis=1)


def code(
    project: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    batch: str | None = None,
    levels: bool = False,
    progress: Progress | None = None,
) -> Coded:
    """Give every row of a batch its final class. A person's decision always wins.

    :param project: its folder.
    :param out: a file to write the rows to.
    :param batch: its name; by default the latest.
    :param levels: add a column for each level of the class.
    :param progress: as for `lbrm.study`.

    The result has:

    - ``table``, a DataFrame with the rows' own columns as they came, and then ``class``,
      ``class_id``, ``source``, ``decided_by``, ``decided_at`` and ``round``.
    - ``sources``, the number of rows from each: "person", "remembered", "index", "model", "needs
      review", "disputed" and "cannot be coded".
    - ``figures()``, which gives what ``lbrm code --json`` prints.

    >>> import lbrm
    >>> import pandas as pd
    >>> _ = lbrm.new("dishes", ["Meat > Beef", "Meat > Lamb", "Fish"])
    >>> texts = pd.DataFrame({"text": [f"beef dish {number}" for number in range(12)] * 2})
    >>> queue = lbrm.review("dishes", texts)
    >>> _ = lbrm.learn("dishes", queue.assign(decision=["Beef", "Fish"] * 6))
    >>> lbrm.code("dishes").sources["person"]
    24
    """
    if out is not None:
        targets.check_target(out, OUTPUT)
    opened = as_project(project)
    found = Coded.of(opened, opened.batches.named(batch), Workers(progress=progress))
    found = replace(found, levels=levels, path=os.fspath(out or ""))
    if out is None:
        return found
    notes = targets.write_table(out, OUTPUT, [found.table], len(found.table))
    return replace(found, on_writing=notes)
