"""Whether the rows of a file that comes in are earlier ones. Nowhere else is that asked."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lbrm._utils.arrays import Bools, Ints
from lbrm._utils.errors import InputError, count, option, quote
from lbrm._utils.notes import as_warning
from lbrm.dataset.fingerprints import ID, VALUES, fingerprints
from lbrm.dataset.matching import (
    BY_CHANCE,
    NEW,
    find_earlier,
    holds_nearly_all,
    may_recur_by_chance,
    pair_off,
)
from lbrm.io.columns.periods import are_of_other_periods, names_a_period
from lbrm.io.tables.table import Table
from lbrm.project.batches import Batch
from lbrm.project.project import Project
from lbrm.studies.queue_keys import learned_keys
from lbrm.studies.study import Study
from lbrm.studies.used_rows import rows_to_match
from lbrm.workflows.review import values

IF_NEW = "If they are new rows, use " + option("cumulative", False) + "."
_BY_CHANCE = (
    "Equal rows are common here, so all are taken to be new. If the file also holds earlier rows, "
    "use " + option("cumulative", True) + "."
)
#: So many rows do not come again in the same order by chance.
_TELLING_ROWS = 20


class UnclearRowsError(InputError):
    """Only the user knows whether rows that equal earlier ones are those very rows."""


@dataclass(frozen=True, eq=False)
class Incoming:
    table: Table
    cells_hash: str
    #: An array of `IDENTITY`.
    identities: Any
    #: None without a study.
    fingerprints: Ints | None


def earlier_rows(
    project: Project, file: Incoming, cumulative: bool | None, notes: list[str]
) -> Bools:
    """``cumulative`` says whether rows that equal an earlier batch's are those very rows."""
    is_earlier = np.zeros(len(file.table), bool)
    if cumulative is False:
        return is_earlier
    if study := project.study():
        is_earlier[_learned_before(study, file.cells_hash, notes)] = True
    for batch, old, new in _earlier_tables(project, file):
        rest = np.flatnonzero(~is_earlier)
        found, by_id = find_earlier(old, new[rest])
        if batch and cumulative and not by_id:
            by_cells = _paired_by_cells(project, batch, file, rest)
            found = by_cells if (found != NEW).any() or holds_nearly_all(old, by_cells) else found
        is_same = (found != NEW) & (old[found, VALUES] == new[rest, VALUES])
        if not (is_same.any() and (cumulative or _may_share_rows(project, batch, file))):
            continue
        is_clear = False
        if by_id:  # a new id is a new row, whatever its values
            has_id = (found != NEW) & (old[found, ID] == new[rest, ID])
            is_same &= has_id
            # Where many have changed, as in a panel's next wave, the others may be new rows too.
            is_clear = np.sum(has_id & ~is_same) <= BY_CHANCE * np.sum(has_id)
        if not (by_id or np.sum(is_same) > BY_CHANCE * min(len(rest), len(old))):
            continue
        if not (by_id or cumulative) and may_recur_by_chance(old, new[rest]):
            if _BY_CHANCE not in notes:
                notes.append(_BY_CHANCE)
            continue
        # A plain study has no earlier batch to ask about, only rows whose labels it has.
        if not (is_clear or cumulative) and project.keeps_cells:
            what = f"the batch {quote(batch.name)}" if batch else "the first study"
            raise UnclearRowsError(
                f"{file.table.name}: {count(int(is_same.sum()), 'row has', 'rows have')} the same "
                f"values as rows of {what}, and nothing tells whether they are those very rows. "
                "If they are, as in an export that grows each month, leave them out with "
                + option("cumulative", True)
                + ". "
                + IF_NEW
            )
        is_earlier[rest[is_same]] = True
    if left_out := int(is_earlier.sum()):
        why = "they came in before" if project.folder else "the study has their labels"
        words = f"Left out, as {why}: {count(left_out, 'row')}. "
        notes.append(words.rstrip() if cumulative else words + IF_NEW)
    elif cumulative and any(batch.is_whole for batch in project.batches):
        words = "No row is left out, as this file does not hold the rows of any earlier batch."
        notes.append(as_warning(words))
    return is_earlier


def is_correction(project: Project, batch: Batch, file: Incoming) -> bool:
    """Whether the file ends in the batch's rows, with their places, ids, values and columns."""
    if not batch.is_whole or (batch.rows < _TELLING_ROWS and batch.hash != file.cells_hash):
        return False
    old = project.batches.identities(batch)
    if old["position"][-1] != len(file.table) - 1:
        return False
    new = file.identities[old["position"]]
    if not all(np.array_equal(old[each], new[each]) for each in ("id", "value")):
        return False
    has_columns = all(file.table.match(project.batches.table(batch, np.arange(1)).columns))
    return has_columns and _may_share_rows(project, batch, file)


def _may_share_rows(project: Project, batch: Batch | None, file: Incoming) -> bool:
    """Next month's roster has this month's people, and is other rows all the same."""
    if not any(map(names_a_period, file.table.frame)):
        return True
    if batch:
        earlier = project.batches.table(batch, as_it_came=True)
    else:
        study = project.study()
        assert study
        earlier = Table("", study.dataset.extras[: project.setting("start_rows")])
    return not are_of_other_periods(earlier, file.table)


def _earlier_tables(project: Project, file: Incoming) -> Iterator[tuple[Batch | None, Ints, Ints]]:
    """The first study and each batch: its rows' fingerprints, and the new rows' of that kind."""

    def as_fingerprints(rows: Any) -> Ints:
        found = np.zeros((len(rows), 3), np.uint64)
        found[:, VALUES], found[:, ID] = rows["value"].astype(np.uint64), rows["id"]
        return found

    study, start_rows = project.study(), project.setting("start_rows")
    if study and study.has_rows and start_rows and file.fingerprints is not None:
        first = study.dataset.take(np.arange(start_rows))
        own = fingerprints(first)
        yield None, own[rows_to_match(own)], file.fingerprints
    for batch in project.batches:
        if batch.is_whole and batch.rows:
            old = project.batches.identities(batch)
            yield batch, as_fingerprints(old), as_fingerprints(file.identities)


def _paired_by_cells(project: Project, batch: Batch, file: Incoming, rows: Ints) -> Ints:
    """Among equal values, the other columns tell which of these ``rows`` are the batch's."""
    table = project.batches.table(batch, as_it_came=True)
    shared = set(table.frame) & set(file.table.frame)
    columns: values.Columns = dict.fromkeys(shared, "words")
    old, new = project.batches.identities(batch)["value"], file.identities["value"][rows]
    cells = values.row_values(table, columns), values.row_values(file.table, columns)[rows]
    return pair_off((old + 2 * cells[0], new + 2 * cells[1]), (old, new))


def _learned_before(study: Study, cells_hash: str, notes: list[str]) -> list[int]:
    """The positions of rows that the study has from this very file, through an earlier queue."""
    learned = [key for key in learned_keys(study.dataset).values() if key.source == cells_hash]
    if picked := sum(not key.is_audit for key in learned):
        notes.append(
            as_warning(
                f"An earlier queue took {count(picked, 'row')} of this file for review. If those "
                "were its hard rows, an audit of the rest is no random draw of new rows. A project "
                "goes on with the same audit instead."
            )
        )
    return [key.position for key in learned]
