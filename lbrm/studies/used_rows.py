"""Which of some rows a study has used before. They would flatter any check of its policy."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from lbrm._utils.arrays import Bools, Ints
from lbrm._utils.errors import count, option
from lbrm.core.policy import Policy
from lbrm.dataset.fingerprints import GROUP, ID, VALUES, fingerprints
from lbrm.dataset.matching import NEW, has_stable_ids, match_by_id, pair_off
from lbrm.dataset.split import TEST, TRAIN, VALIDATION
from lbrm.studies.study import Study

#: Where at most this share of rows has an equal, a row's values are as good as an id.
_RARE_EQUALS = 0.05
_BEYOND_CHANCE = 0.001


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


def used_rows(study: Study, policy: Policy, prints: Ints, labelled: Ints) -> UsedRows:
    """Of the rows with these fingerprints, of which some are ``labelled``."""
    parts, used_groups = np.full(len(prints), NEW), np.zeros(0, np.uint64)
    warnings: list[str] = []
    if study.has_rows:
        own = fingerprints(study.dataset)
        found = _find(own, prints, warnings)
        parts[found != NEW] = study.split.parts[found[found != NEW]]
        used_groups = own[study.split.parts != TEST, GROUP]
    else:
        warnings.append(
            "The study was saved without its rows, so it cannot tell whether some of these trained "
            "the model or chose the setting. Such rows would flatter the figures."
        )
    trained, chose = parts == TRAIN, parts == VALIDATION
    if policy.basis and (retuned_on := policy.basis.fingerprints) is not None and len(labelled):
        chose[labelled] |= _find(retuned_on, prints[labelled], warnings) != NEW
        used_groups = np.append(used_groups, retuned_on[:, GROUP])
    related = np.isin(prints[:, GROUP], used_groups[used_groups != 0]) & ~trained & ~chose
    return UsedRows(trained, chose & ~trained, related, parts == TEST, tuple(warnings[:1]))


def find_rows(old: Ints, new: Ints) -> Ints:
    """For each new row, the old one that it surely is, or `NEW`. Both are fingerprints."""
    found = _find(old, new, [], rare_equals=0)
    has_new_ids = (
        old[:, ID].any() and new[:, ID].all() and not np.isin(new[:, ID], old[:, ID]).any()
    )
    # A few equal values under new ids are chance. Many are old rows that were numbered anew.
    if has_new_ids and np.mean(found != NEW) <= _RARE_EQUALS:
        return np.full(len(new), NEW)
    return found


def _find(old: Ints, new: Ints, warnings: list[str], rare_equals: float = _RARE_EQUALS) -> Ints:
    """For each new row, the old one that it is, or `NEW`.

    Short texts and coarse numbers recur in truly new rows too. Those are the easy ones, and to
    leave them out would make a policy look worse than it is.
    """
    if has_stable_ids(old, new):
        return match_by_id(old, new)
    values, first, times = np.unique(old[:, VALUES], return_index=True, return_counts=True)
    has_equal = np.isin(new[:, VALUES], values)
    by_chance = times[times > 1].sum() / len(old)  # Good and Turing's estimate
    paired = pair_off((old[:, VALUES], new[:, VALUES]))
    if by_chance <= rare_equals:
        copies = has_equal & (paired == NEW)
        paired[copies] = first[np.searchsorted(values, new[copies, VALUES])]
        return paired
    have_ids = old[:, ID].any() and new[:, ID].any()
    holds_all = not have_ids and np.count_nonzero(paired != NEW) == len(old)
    if holds_all or _are_more_than_chance(int(has_equal.sum()), len(new), by_chance, len(old)):
        return paired
    if not have_ids and has_equal.any():
        warnings.append(
            f"The study has rows with the same values as {count(int(has_equal.sum()), 'row')} "
            "here. Equal rows are common in its data, so it cannot tell whether these are new, and "
            "takes them to be. A column of ids (" + option("id") + ") would settle that."
        )
    return np.full(len(new), NEW)


def _are_more_than_chance(equals: int, rows: int, share: float, known_from: int) -> bool:
    """``share`` is itself an estimate, from so many rows, whose errors come in pairs."""
    spread = np.sqrt(share * (1 - share) * (1 / rows + 2 / known_from))
    return bool(equals / rows - share > special.ndtri(1 - _BEYOND_CHANCE) * spread)
