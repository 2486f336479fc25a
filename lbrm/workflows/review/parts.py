"""Which of a round's new rows train the model, and which judge it."""

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Bools, Ints
from lbrm.core.hierarchy import ROOT
from lbrm.dataset.split import SET_ASIDE, TEST, TRAIN, VALIDATION
from lbrm.studies.queue_keys import INDEX, learned_keys
from lbrm.workflows.review.labelled import Labelled

#: One audit row in so many becomes a test row, so that the figures keep up with the world.
TEST_ONE_IN = 4


def place_rows(found: Labelled, audit_rows_needed: int) -> Ints:
    """Each row's part. The earlier rows keep theirs, and a group stays in one part.

    Audit rows are held out. The others were picked, and so may train a model but never judge it.
    """
    dataset, earlier = found.dataset, found.parts
    keys, units = learned_keys(dataset), dataset.units
    units = np.arange(len(dataset)) if units is None else units
    new = np.arange(len(earlier), len(dataset))
    is_audit: Bools = np.array([keys[row].is_audit for row in new.tolist()], np.bool_)
    of_unit = np.full(units.max() + 1, SET_ASIDE, np.int8)
    np.maximum.at(of_unit, units[: len(earlier)], earlier.astype(np.int8))

    # In the order of the draw, which is random. Of the chosen lines the last come first, since the
    # first are the commonest, and no fair sample.
    def turn(row: int) -> tuple[int, int, str]:
        key = keys[row]
        return (0, key.place, key.queue) if key.is_audit else (1, -key.place, key.queue)

    drawn = np.array(sorted(new.tolist(), key=turn), int)
    audited = pd.unique(units[drawn[is_audit[drawn - len(earlier)]]])
    audited = audited[of_unit[audited] == SET_ASIDE]
    has_model = len(earlier) > 0 or any(key.queue == INDEX for key in keys.values())
    if not has_model:
        # No model has picked any line of the first queue. Some train, and some judge.
        every = pd.unique(units[drawn])
        audited = every[: np.clip(len(audited), max(len(every) // 10, 2), len(every) // 2)]
    tests = _test_rows(len(audited), audit_rows_needed, len(earlier) > 0)
    of_unit[audited] = VALIDATION
    of_unit[audited[len(audited) - tests :]] = TEST

    parts, is_random = of_unit[units], np.zeros(len(dataset), bool)
    parts[parts == SET_ASIDE] = SET_ASIDE if dataset.imported else TRAIN
    is_random[new] = is_audit if has_model else True
    parts[~is_random & (parts > TRAIN)] = SET_ASIDE
    kept = np.setdiff1d(np.arange(len(earlier)), found.settled)
    parts[kept] = earlier[kept]
    parts[(parts == TRAIN) & (dataset.labels == ROOT)] = SET_ASIDE
    return dataset.without_twins(parts)


def _test_rows(audited: int, needed: int, has_test_rows: bool) -> int:
    """Fewer than their share, where that leaves enough audit rows for a promise."""
    share = audited // TEST_ONE_IN
    if not has_test_rows:
        return max(share, 1)
    return min(share, audited - needed) if audited >= needed else share
