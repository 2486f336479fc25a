"""Which of some rows a study has used before. They would flatter any check of its policy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lbrm._utils.arrays import Bools, Ints
from lbrm._utils.errors import count, option
from lbrm.core.policy import Policy
from lbrm.dataset.copies import is_repeated_whole
from lbrm.dataset.fingerprints import GROUP, ID, VALUES, fingerprints
from lbrm.dataset.matching import NEW, find_earlier, may_recur_by_chance
from lbrm.dataset.split import TEST, TRAIN, VALIDATION
from lbrm.studies.queue_keys import Key, learned_keys
from lbrm.studies.study import Study


@dataclass(frozen=True, eq=False)
class UsedRows:
    trained: Bools
    #: They chose the setting.
    chose: Bools
    #: Other rows of the groups of those two kinds.
    related: Bools
    #: The study's test rows, which it has only been scored on.
    tested: Bools
    #: What could not be told.
    warnings: tuple[str, ...]

    @property
    def left_out(self) -> Bools:
        return self.trained | self.chose | self.related

    @property
    def reasons(self) -> str:
        """
        >>> none, two = np.zeros(2, bool), np.ones(2, bool)
        >>> UsedRows(none, two, none, none, ()).reasons
        '2 that chose the setting'
        """
        kinds = {
            "that trained the model": self.trained,
            "that chose the setting": self.chose,
            "of a group that trained the model or chose the setting": self.related,
        }
        return ", ".join(f"{rows.sum():,} {what}" for what, rows in kinds.items() if rows.any())


def used_rows(
    study: Study, policy: Policy, prints: Ints, labelled: Ints, keys: Sequence[Key] = ()
) -> UsedRows:
    """Of the rows with these fingerprints, of which some are ``labelled``.

    An audit's rows are looked up by their ``keys``, since equal values belong in a random sample.
    """
    parts, used_groups = np.full(len(prints), NEW), np.zeros(0, np.uint64)
    warnings: list[str] = []
    if study.has_rows:
        own = fingerprints(study.dataset)
        found = _by_key(study, keys) if keys else _by_fingerprint(own, prints, warnings)
        parts[found != NEW] = study.split.parts[found[found != NEW]]
        used_groups = own[study.split.parts != TEST, GROUP]
    else:
        warnings.append(
            "The study was saved without its rows, so it cannot tell whether some of these trained "
            "the model or chose the setting. Such rows would flatter the figures."
        )
    trained, chose = parts == TRAIN, parts == VALIDATION
    if policy.basis and (retuned_on := policy.basis.fingerprints) is not None and len(labelled):
        chose[labelled] |= find_earlier(retuned_on, prints[labelled])[0] != NEW
        used_groups = np.append(used_groups, retuned_on[:, GROUP])
    related = np.isin(prints[:, GROUP], used_groups[used_groups != 0]) & ~trained & ~chose
    return UsedRows(trained, chose & ~trained, related, parts == TEST, tuple(warnings))


def rows_to_match(prints: Ints) -> Ints:
    """All, since it tells how often a value comes; but a table that is repeated whole, once."""
    _, first, sizes = np.unique(prints[:, VALUES], return_index=True, return_counts=True)
    return (
        np.sort(first)
        if is_repeated_whole(sizes) and not prints[:, ID].any()
        else np.arange(len(prints))
    )


def _by_key(study: Study, keys: Sequence[Key]) -> Ints:
    rows = {(key.queue, key.draws): row for row, key in learned_keys(study.dataset).items()}
    return np.array([rows.get((key.queue, key.draws), NEW) if key.draws else NEW for key in keys])


def _by_fingerprint(own: Ints, new: Ints, warnings: list[str]) -> Ints:
    distinct = rows_to_match(own)
    found, by_id = find_earlier(own[distinct], new)
    if not by_id and may_recur_by_chance(own[distinct], new):
        found[:] = NEW
    equals = int(np.isin(new[:, VALUES], own[:, VALUES]).sum())
    if equals and (found == NEW).all() and not (own[:, ID].any() and new[:, ID].any()):
        warnings.append(
            f"The study has rows with the same values as {count(equals, 'row')} here. Equal rows "
            "are common in its data, so it cannot tell whether these are new, and takes them to "
            "be. A column of ids (" + option("id") + ") would settle that."
        )
    return np.where(found == NEW, NEW, distinct[found])
