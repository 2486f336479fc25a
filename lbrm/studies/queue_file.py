"""A review queue as a team hands it back: its columns, and what was decided."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain, combinations, islice
from operator import xor

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, count, quote, within
from lbrm.core.disputes import no_class
from lbrm.core.hierarchy import ROOT
from lbrm.io.cells import as_text, fold, tidy
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.labels.zeros import lost_zeros
from lbrm.io.tables.table import Table
from lbrm.studies.answers import CANDIDATES
from lbrm.studies.queue_keys import KEY, Key, digest, hash_columns

ANSWER, AUDIT, DECISION, ROWS = "answer", "audit", "decision", "rows"
#: People may add it. Without it, the file's name says who decided.
DECIDED_BY = "decided_by"
#: A queue has it only with lines that are asked again.
EARLIER = "earlier_decisions"
#: The decision on a line that fits no class.
CANNOT_BE_CODED = "?"
CANDIDATE_COLUMNS = tuple(f"candidate_{rank + 1}" for rank in range(CANDIDATES))
COLUMNS = (ANSWER, *CANDIDATE_COLUMNS, AUDIT, DECISION, ROWS, KEY)
_NAMES = (DECIDED_BY, "decided by")
_RESERVED = (*COLUMNS, EARLIER, *_NAMES)
#: Of a wider table's own columns, the rest come after the queue's, which must be in view.
COLUMNS_IN_FRONT = 14
#: The workbook's second sheet.
CLASSES_SHEET = "All classes"
_MOST_LISTED = 30
#: Few enough that no choice of columns has the right hash by chance.
_MOST_CHOICES = 20_000
#: Without a key, the column `AUDIT` is all there is. Spreadsheets translate "true".
_TRUE = frozenset({"true", "1", "yes", "x", "wahr", "vrai", "verdadero", "vero", "waar"})
_FALSE = frozenset({"false", "0", "no", "falsch", "faux", "falso", "onwaar", ""})


@dataclass(frozen=True, eq=False)
class FilledQueue:
    #: The rows' own columns, and those that people ``added``.
    table: Table
    added: tuple[str, ...]
    #: For each line, these. Its node is the root without a decision, and `no_class` for “?”.
    nodes: Ints
    keys: tuple[Key, ...]
    #: Empty where the file does not say.
    decided_by: tuple[str, ...]
    #: The answer and the candidates.
    offers: tuple[tuple[str, tuple[str, ...]], ...]
    #: False where the file has no key, and one was made from the cells.
    has_key: tuple[bool, ...]


def own_name(column: str) -> str:
    """What a row's own column is called in a queue, which may need that name itself."""
    return f"input {column}" if fold(column).removeprefix("input ") in _RESERVED else column


def is_queue(table: Table) -> bool:
    return all(table.match([AUDIT, DECISION]))


def count_decisions(table: Table) -> int:
    return int(as_text(table.column(table.find(DECISION))).map(tidy).ne("").sum())


def read_filled_queue(table: Table, lookup: NodeLookup) -> FilledQueue:
    with within(table.name):
        if not is_queue(table):
            raise InputError(
                f"it is no review queue, which has the columns {quote(AUDIT)} and "
                f"{quote(DECISION)}. Make one with “lbrm review”, or on the Review page."
            )
        own, notes = own_columns(table), list[str]()
        nodes = _nodes(table, lookup, notes)
        candidates = zip(*(_texts(table, name) for name in CANDIDATE_COLUMNS), strict=True)
        return FilledQueue(
            replace(own, notes=(*own.notes, *notes)),
            added_columns(table),
            nodes,
            _keys(table, own),
            tuple(_people(table).map(tidy)),
            tuple(zip(_texts(table, ANSWER), candidates, strict=True)),
            tuple(Key.parse(text) is not None for text in _texts(table, KEY)),
        )


def classification_of(table: Table) -> int | None:
    """The number of the one in which its decisions are written, if its keys say."""
    numbers = {key.classification for key in map(Key.parse, _texts(table, KEY)) if key}
    if len(numbers) > 1:
        raise InputError(
            f"{table.name}: it joins queues from before and after a revision of the classes, in "
            "which one code may mean two classes. Hand them back as separate files."
        )
    return next(iter(numbers), None)


def _texts(table: Table, name: str) -> "pd.Series[str]":
    (column,) = table.match([name])
    return as_text(table.column(column)) if column else pd.Series([""] * len(table), dtype="str")


def _people(table: Table) -> "pd.Series[str]":
    names = [name for name in table.match(_NAMES) if name in _queues_columns(table)]
    return _texts(table, names[0] if names else "")


def _first_key(table: Table) -> Key | None:
    return next(filter(None, map(Key.parse, _texts(table, KEY))), None)


def own_columns(table: Table) -> Table:
    frame = table.frame.drop(columns=_queues_columns(table))
    renamed = {name: name[len("input ") :] for name in frame if _was_renamed(name)}
    notes = tuple(each for each in table.notes if not each.endswith(f"{quote(CLASSES_SHEET)}."))
    return replace(table, frame=frame.rename(columns=renamed), notes=notes)


def _queues_columns(table: Table) -> list[str]:
    """In a queue of a release up to 1.1, the names that came since may be the rows' own."""
    key, header, own = _first_key(table), table.columns, list[str | None]()
    rows, earlier, answer, decision, *names = table.match(
        [ROWS, EARLIER, ANSWER, DECISION, *_NAMES]
    )
    if key and key.columns is None:
        in_front = header[: header.index(answer)] if answer else []
        own = [rows, earlier, *(name for name in names if name in in_front)]
    elif not key and rows and decision and header.index(rows) < header.index(decision):
        own = [rows]
    return [name for name in table.match(_RESERVED) if name and name not in own]


def _was_renamed(column: str) -> bool:
    return fold(column).startswith("input ") and own_name(column) != column


def added_columns(table: Table) -> tuple[str, ...]:
    """Those that the queue did not have when it was drawn, such as initials or a comment."""
    names = own_columns(table).columns
    if (key := _first_key(table)) and key.columns is not None:
        hashes = {name: hash_columns([name]) for name in reversed(names)}
        wanted = key.columns ^ hash_columns(names)
        choices = chain.from_iterable(combinations(hashes, size) for size in range(len(names)))
        for added in islice(choices, _MOST_CHOICES):
            if reduce(xor, map(hashes.__getitem__, added), 0) == wanted:
                return added
    return _after_own_columns(table)


def _after_own_columns(table: Table) -> tuple[str, ...]:
    """The columns that stand where a queue as it is drawn has none of the rows' own."""
    first, key = table.match([CANDIDATE_COLUMNS[0], KEY])
    if not first:
        return ()
    header, of_queue = list(table.columns), _queues_columns(table)
    start = header.index(first)
    is_wide = sum(name not in of_queue for name in header[:start]) >= COLUMNS_IN_FRONT
    end = header.index(key or table.find(DECISION)) if is_wide else len(header)
    return tuple(name for name in header[start:end] if name not in of_queue)


def _nodes(table: Table, lookup: NodeLookup, notes: list[str]) -> Ints:
    tree, cells = lookup.hierarchy, lookup.texts(table, table.find(DECISION))
    # What the queue itself offers always means that class, whatever else it could be read as.
    known = {tidy(path): node for node, path in enumerate(tree.answer_paths)}
    known |= {"": ROOT, CANNOT_BE_CODED: no_class(tree), "？": no_class(tree)}
    typed, faults = [cell for cell in cells.unique() if cell not in known], {}
    restored = lost_zeros(typed, lookup, notes)
    for cell in typed:
        try:
            known[cell] = lookup.named(restored.get(cell, cell))
        except InputError as fault:
            faults[cell] = fault.message
    if faults:
        raise InputError(_list_faults(table, cells, faults))
    nodes = cells.map(known).to_numpy(int)
    return np.where(nodes <= ROOT, nodes, tree.label_nodes[nodes])


def _list_faults(table: Table, cells: "pd.Series[str]", faults: dict[str, str]) -> str:
    """Each faulty decision once, with all the rows that have it."""

    def places(decisions: list[str]) -> str:
        return ", ".join(map(table.place, np.flatnonzero(cells.isin(decisions)).tolist()))

    decisions = list(faults)
    listed = [f"{places([each])}: {faults[each]}" for each in decisions[:_MOST_LISTED]]
    if rest := decisions[_MOST_LISTED:]:
        listed.append(f"Likewise: {places(rest)}.")
    return (
        f"{count(int(cells.isin(faults).sum()), 'decision')} cannot be read, so nothing was done. "
        "Correct or clear them; for a class that the hierarchy lacks, give the nearest class above "
        f"it, or {quote(CANNOT_BE_CODED)} if there is none. "
        + " ".join(each[0].upper() + each[1:] for each in listed)
    )


def _keys(table: Table, own: Table) -> tuple[Key, ...]:
    """A row that has lost its key, or never had one, is known by its cells."""
    written, flags = _texts(table, KEY), _texts(table, AUDIT).map(fold)
    hashes = pd.util.hash_pandas_object(own.frame.apply(as_text), index=False).to_numpy()
    keys, queue, places, copies = [], digest(hashes), Counter[bool](), Counter[int]()
    for text, flag, cells in zip(written, flags, hashes.tolist(), strict=True):
        if key := Key.parse(text):
            keys.append(key._replace(is_audit=key.is_audit and flag not in _FALSE))
            continue
        is_audit = flag in _TRUE
        places[is_audit] += 1
        copies[cells] += 1
        keys.append(Key(queue, is_audit, places[is_audit], f"{cells:x}", copies[cells]))
    return tuple(keys)
