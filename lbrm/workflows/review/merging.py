"""Adding a queue's decided rows to a study's own, each in its right part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Bools, Ints
from lbrm._utils.errors import InputError, count, quote
from lbrm._utils.notes import note
from lbrm._utils.parallel import Workers
from lbrm.core.hierarchy import Hierarchy
from lbrm.dataset.copies import with_copies
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import join_features
from lbrm.dataset.fingerprints import GROUP, ID, fingerprints
from lbrm.dataset.matching import NEW
from lbrm.dataset.split import SET_ASIDE, TEST, TRAIN, VALIDATION
from lbrm.io.cells import as_text
from lbrm.studies.new_data import as_dataset
from lbrm.studies.queue_file import Decisions
from lbrm.studies.queue_keys import KEY, learned_keys, own_source
from lbrm.studies.study import Study
from lbrm.studies.used_rows import find_rows

#: One audit row in so many becomes a test row, so that the figures keep up with the world.
TEST_ONE_IN = 4


@dataclass(frozen=True, eq=False)
class Merged:
    #: The study's rows in their places, and then the new ones.
    dataset: Dataset
    #: Of the study's rows, those with another label now.
    relabelled: Ints


def without_repeats(queues: Sequence[Decisions], tree: Hierarchy) -> list[Decisions]:
    """Only the decided rows, and each once, though several people's copies of a queue list it."""
    first: dict[tuple[str, int], tuple[Decisions, int]] = {}
    for is_audit in (True, False):
        for queue in queues:
            for at in np.flatnonzero(queue.is_decided & (queue.is_audit == is_audit)).tolist():
                other, there = first.setdefault(queue.keys[at].row, (queue, at))
                if other.nodes[there] != queue.nodes[at]:
                    raise InputError(
                        f"one row has two decisions: {quote(tree.paths[other.nodes[there]])} in "
                        f"{other.table.name}, {other.table.place(there)}, and "
                        f"{quote(tree.paths[queue.nodes[at]])} in {queue.table.name}, "
                        f"{queue.table.place(at)}. Clear one of them."
                    )
    if not first:
        raise InputError("no row has a decision yet. Fill in the column “decision”.")
    kept = [[at for own, at in first.values() if own is queue] for queue in queues]
    pairs = zip(queues, kept, strict=True)
    return [queue.take(np.isin(np.arange(len(queue.keys)), rows)) for queue, rows in pairs if rows]


def merge(
    study: Study,
    queues: Sequence[Decisions],
    decimal: str | None,
    workers: Workers,
    notes: list[str],
) -> Merged:
    """A row that the study already has gets its decision as its label, and is not added again.

    If the model chose to ask about that row, the row still judges by the label that it had.
    Otherwise the model's mistakes would be mended away, and those that it shares would stay.
    """
    dataset, prints = with_copies(study.dataset), fingerprints(study.dataset)
    labels, truth, added = dataset.labels.copy(), dataset.truth.copy(), []
    for queue in queues:
        found = _by_key(dataset, prints, queue)
        is_known = found != NEW
        labels[found[is_known]] = queue.nodes[is_known]
        truth[found[is_known & queue.is_audit]] = queue.nodes[is_known & queue.is_audit]
        if not is_known.all():
            new = _read(study, queue.take(~is_known), decimal, workers, notes)
            found = _by_id_or_values(prints, fingerprints(new))
            labels[found[found != NEW]] = new.labels[found != NEW]
            added.append(new.take(np.flatnonzero(found == NEW)))
    original = None if np.array_equal(labels, truth) else truth
    own = replace(dataset, labels=labels, original_labels=original, spec=study.spec)
    return Merged(_joined([own, *added]), np.flatnonzero(labels != dataset.labels))


def _by_id_or_values(old: Ints, new: Ints) -> Ints:
    """A row with an id that no earlier row has is a new row, whatever its values."""
    has_new_id = old[:, ID].any() & (new[:, ID] != 0) & ~np.isin(new[:, ID], old[:, ID])
    return np.where(has_new_id, NEW, find_rows(old, new))


def place_rows(dataset: Dataset, earlier: Ints, audit_rows_needed: int) -> Ints:
    """Each row's part. The first rows keep the ``earlier`` ones, and a group stays in one part.

    Audit rows are held out. The others were picked, and so may train a model but never judge it.
    """
    keys, units = learned_keys(dataset), dataset.units
    units = np.arange(len(dataset)) if units is None else units
    new = np.arange(len(earlier), len(dataset))
    is_audit: Bools = np.array([keys[row].is_audit for row in new.tolist()], np.bool_)
    of_unit = np.full(units.max() + 1, SET_ASIDE, np.int8)
    np.maximum.at(of_unit, units[: len(earlier)], earlier.astype(np.int8))

    # In the order of the draw, which is random, whatever order the file is in now.
    drawn = np.array(sorted(new.tolist(), key=lambda row: (keys[row].place, keys[row].queue)), int)
    audited = pd.unique(units[drawn[is_audit[drawn - len(earlier)]]])
    audited = audited[of_unit[audited] == SET_ASIDE]
    has_model = len(earlier) > 0
    if not has_model:
        # The first queue is random throughout. It must give rows both to train and to hold out.
        every = pd.unique(units[drawn])
        audited = every[: np.clip(len(audited), max(len(every) // 10, 2), len(every) // 2)]
    tests = _test_rows(len(audited), audit_rows_needed, has_model)
    of_unit[audited] = VALIDATION
    of_unit[audited[len(audited) - tests :]] = TEST

    parts = of_unit[units[new]]
    parts[parts == SET_ASIDE] = SET_ASIDE if dataset.imported else TRAIN
    is_random = is_audit if has_model else np.ones(len(new), bool)
    parts[~is_random & (parts > TRAIN)] = SET_ASIDE
    return dataset.without_twins(np.append(earlier, parts))


def _test_rows(audited: int, needed: int, has_test_rows: bool) -> int:
    """Fewer than their share, where that leaves enough audit rows for a promise."""
    share = audited // TEST_ONE_IN
    if not has_test_rows:
        return max(share, 1)
    return min(share, audited - needed) if audited >= needed else share


def _by_key(dataset: Dataset, prints: Ints, queue: Decisions) -> Ints:
    """For each of the queue's rows, its position in the dataset, or `NEW`."""
    learned = {key.row: row for row, key in learned_keys(dataset).items()}
    found = np.array([learned.get(key.row, NEW) for key in queue.keys])
    for at, key in enumerate(queue.keys):
        if key.is_own:
            if key.position >= len(dataset) or own_source(prints[key.position]) != key.source:
                raise InputError(
                    f"{queue.table.name}: {queue.table.place(at)} is a suspect label of another "
                    "study. Learn from the study whose labels were audited."
                )
            found[at] = key.position
    return found


def _read(
    study: Study, queue: Decisions, decimal: str | None, workers: Workers, notes: list[str]
) -> Dataset:
    predictor = study.predictor(study.policy or study.choose())
    rows = predictor.read(queue.table, decimal, workers=workers)
    predictor.check(rows)
    notes += queue.table.notes
    dataset, table = as_dataset(predictor, rows), rows.table
    if study.spec.group and dataset.groups is None:
        raise InputError(f"{table.name}: the study needs the column {quote(study.spec.group)}.")
    names = list(study.dataset.extras.columns)
    columns = zip(names, table.match(names), strict=True)
    extras = {name: as_text(table.column(column)).to_numpy() for name, column in columns if column}
    extras[KEY] = list(map(str, queue.keys))
    dataset = replace(dataset, labels=queue.nodes, extras=pd.DataFrame(extras, dtype="str"))
    if table.pictures is None:
        return dataset
    dataset = replace(dataset, thumbnails=tuple(table.pictures["thumbnail"]))
    return dataset.take(np.flatnonzero(_readable(table.pictures["fault"], queue, notes)))


def _readable(faults: "pd.Series[str]", queue: Decisions, notes: list[str]) -> Bools:
    table, faulty = queue.table, np.flatnonzero(faults != "")
    if len(faulty):
        example = f"{table.place(faulty[0])}: {faults.iloc[faulty[0]]}"
        if len(faulty) == len(table):
            raise InputError(
                f"{table.name}: none of its {count(len(table), 'picture')} can be read "
                f"({example}). Keep the queue in the folder to which it was written."
            )
        notes.append(note("Not learned, for want of a picture", len(faulty), "row", example))
    return (faults == "").to_numpy()


def _joined(datasets: list[Dataset]) -> Dataset:
    """With what the first one says of them all.

    New rows have a weight of 1. None is a copy: where a new batch repeats values, so will the next.
    """
    first, rows = datasets[0], sum(map(len, datasets))
    extras = [each.extras.reset_index(drop=True).reindex(range(len(each))) for each in datasets]
    joined = replace(
        first,
        labels=np.concatenate([each.labels for each in datasets]),
        features=join_features([each.features for each in datasets]),
        extras=pd.concat(extras, ignore_index=True).fillna("").astype("str"),
        thumbnails=tuple(picture for each in datasets for picture in each.thumbnails),
    )
    new = np.arange(len(first), rows)
    if first.copies is not None:
        joined = replace(joined, copies=np.append(first.copies, first.copies.max() + 1 + new))
    if first.original_labels is not None:
        original = np.append(first.original_labels, joined.labels[new])
        joined = replace(joined, original_labels=original)
    if first.weights is not None:
        joined = replace(joined, weights=np.append(first.weights, np.ones(rows - len(first))))
    if first.groups is not None:
        names = fingerprints(joined, ())[:, GROUP]
        groups = pd.factorize(names)[0]
        groups[names == 0] = len(groups) + np.arange(np.count_nonzero(names == 0))
        joined = replace(joined, groups=pd.factorize(groups)[0])
    return joined
