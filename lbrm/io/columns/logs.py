"""A language model's log: each row's answers, and how sure the model said that it was."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from lbrm._utils import limits
from lbrm._utils.arrays import Floats, Ints
from lbrm._utils.errors import InputError, count, option, quote, quote_all
from lbrm._utils.notes import Note, as_warning, note
from lbrm.core.hierarchy import ROOT
from lbrm.dataset.features import Features
from lbrm.dataset.spec import NOT_STATED, LogColumns, TableSpec
from lbrm.io.cells import BLANKS, cell_text
from lbrm.io.columns.log_cells import LogCells, columns_with_sureness
from lbrm.io.columns.sureness import fit_scale, fit_words, read_sureness
from lbrm.io.labels.answers import AnswerLookup, Fits, bare
from lbrm.io.tables.table import Table

_MOST_ITEMS, _EXAMPLES = 100, 3


def fit_log(
    table: Table, answers: Sequence[str], sureness: Sequence[str], lookup: AnswerLookup
) -> LogColumns:
    """Which of the shapes of log it is. The labels have no say."""
    names = [tuple(dict.fromkeys(map(table.find, each))) for each in (answers, sureness)]
    log = LogColumns(names[0], names[1] or columns_with_sureness(table, names[0], lookup), slots=0)
    cells = LogCells(table, log, lookup)
    slots, width = (max(map(len, rows)) for rows in (cells.answers, cells.sureness))
    limits.at_most(max(slots, width), _MOST_ITEMS, "answers in a row", "Keep the first ones.")
    given = [item for row in cells.answers for item in row if item != ""]
    if not any(map(cells.fits, given)):
        example = f"one is {quote(cell_text(given[0]))}" if given else "all are empty"
        raise InputError(
            f"no answer in {quote_all(log.answers)} is a class; {example}. Name the right "
            "column with "
            + option("answer")
            + ", or give the classes with "
            + option("hierarchy")
            + "."
        )
    is_paired = width == slots > 1
    scales = [
        fit_scale(text for row in cells.sureness for text in row[span])
        for span in ([slice(None)] if is_paired else [slice(at, at + 1) for at in range(width)])
    ]
    return replace(
        log,
        slots=slots,
        lists=tuple(dict.fromkeys(cells.lists)),
        by_level=_are_levels(cells, lookup),
        is_paired=is_paired,
        scales=tuple(scales * width if is_paired else scales),
        words=fit_words(cells.sureness),
    )


def _are_levels(cells: LogCells, lookup: AnswerLookup) -> bool:
    """Whether a row's answers mostly step one way in depth. Samples go up as often as down."""
    depth = cache(lambda fits: lookup.hierarchy.levels[list(fits)].mean())
    rows = (map(depth, filter(None, map(cells.fits, row))) for row in cells.answers)
    steps = np.sign([after - before for row in rows for before, after in pairwise(row)])
    return bool(2 * abs(steps.sum()) > len(steps))


def describe_log(log: LogColumns) -> Note:
    answers = "one answer a row"
    if log.slots > 1:
        answers = f"{log.slots} sampled answers a row, which vote"
    if log.by_level:
        answers = "an answer at each level"
    stated = ""
    if log.sureness:
        stated = ", each with its sureness" if log.is_paired else ", and a sureness"
    return Note(f"Read as a language model’s log, with {answers}{stated}.", kind="log")


def read_log(table: Table, spec: TableSpec, lookup: AnswerLookup, notes: list[str]) -> Features:
    """The cells as they were written, and as the numbers of `LogColumns`."""
    assert spec.log
    cells = LogCells(table, spec.log, lookup)
    nodes = _read_answers(cells, spec.log, lookup)
    sureness = _read_sureness(cells, spec.log)
    _note_answers(table, cells, spec.log, lookup, nodes, notes)
    _note_sureness(table, cells, spec.log, sureness, nodes, notes)
    return Features(spec.schema, np.hstack([nodes, sureness]), cells.texts())


def _read_answers(cells: LogCells, log: LogColumns, lookup: AnswerLookup) -> Ints:
    tree = lookup.hierarchy

    @cache
    def node(fits: Fits, is_last: bool) -> int:
        """A last answer means what that label would. An only child is as good as named."""
        found = lookup.shared(frozenset(tree.label_nodes[list(fits)].tolist()) if is_last else fits)
        while found != ROOT and len(tree.children[found]) == 1:
            found = int(tree.children[found][0])
        return found

    @cache
    def nodes(answers: tuple[Fits, ...]) -> list[int]:
        if not log.by_level:
            return [node(fits, True) for fits in answers]
        found, above = [], frozenset([ROOT])
        for given in answers:
            fits = lookup.below(above, given) or given
            found.append(node(fits, not any(lookup.below(fits, other) for other in answers)))
            above = fits or above
        return found

    found = np.full((len(cells.answers), log.slots), ROOT)
    for row, items in enumerate(cells.answers):
        own = nodes(tuple(map(cells.fits, items[: log.slots])))
        found[row, : len(own)] = own
    return found


def _read_sureness(cells: LogCells, log: LogColumns) -> Floats:
    read = cache(lambda text, scale: read_sureness(text, scale, log.words))
    values = np.full((len(cells.sureness), len(log.scales)), float(NOT_STATED))
    for row, texts in enumerate(cells.sureness):
        if not log.is_paired or len(texts) == len(cells.answers[row]):
            own = list(map(read, texts, log.scales))
            values[row, : len(own)] = own
    return values


def _note_answers(
    table: Table,
    cells: LogCells,
    log: LogColumns,
    lookup: AnswerLookup,
    nodes: Ints,
    notes: list[str],
) -> None:
    unknown, shared, empty = [], [], []
    for row, items in enumerate(cells.answers):
        for slot, item in enumerate(items[: log.slots]):
            if len(fits := cells.fits(item)) > 1 and nodes[row, slot] not in fits:
                shared.append(cell_text(item))
            elif not fits and bare(cell_text(item)):
                unknown.append(cell_text(item))
            elif not fits and not (log.by_level and nodes[row].any()):  # a path may end early
                empty.append(table.place(row))
    longer = [table.place(row) for row, items in enumerate(cells.answers) if len(items) > log.slots]
    for what, found, noun in (
        ("Answers that are no class are no evidence, and their rows are kept", unknown, "answer"),
        ("Empty answers are no evidence, and their rows are kept", empty, "answer"),
        ("Answers that fit several classes count only for what those share", shared, "answer"),
        (f"Answers past a row’s first {log.slots} are not used", longer, "row"),
    ):
        if found:
            notes.append(_counted(what, found, noun))
    if len(table) > 1 and 2 * np.count_nonzero(nodes.any(axis=1)) < len(table):
        notes.append(
            as_warning(
                f"In most rows, no answer in {quote_all(log.answers)} is a class. Check that these "
                "are the right columns, and that the hierarchy has the classes of the prompt."
            )
        )


def _note_sureness(
    table: Table, cells: LogCells, log: LogColumns, values: Floats, nodes: Ints, notes: list[str]
) -> None:
    answered = nodes != ROOT if log.is_paired else (nodes != ROOT).any(axis=1, keepdims=True)
    texts = [
        cells.sureness[row][at] if at < len(cells.sureness[row]) else ""
        for row, at in np.argwhere((values == NOT_STATED) & answered)
    ]
    if unread := [text for text in texts if text not in BLANKS]:
        what = "A sureness that is a rare word, off its scale or not its answer’s counts as blank"
        notes.append(_counted(what, unread, "cell"))
    is_blank = [BLANKS.issuperset(texts) for texts in cells.sureness]
    if log.sureness and len(silent := np.flatnonzero(answered.any(axis=1) & is_blank)):
        what = "Answers without a sureness are trusted as far as such answers were right"
        notes.append(note(what, len(silent), "row", table.place(silent[0])))


def _counted(what: str, found: list[str], noun: str) -> Note:
    """With the commonest as examples."""
    examples = ", ".join(quote(each) for each, _ in Counter(found).most_common(_EXAMPLES))
    such_as = "such as " if len(found) > 1 else ""
    return Note(f"{what}: {count(len(found), noun)}, {such_as}{examples}.", kind=what)
