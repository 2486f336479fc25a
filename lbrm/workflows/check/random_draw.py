"""Signs that the labelled rows of a file are no random draw, and so cannot speak for the rest."""

import numpy as np

from lbrm._utils.arrays import Bools, Ints
from lbrm.core.intervals import one_of_each
from lbrm.core.policy import Policy
from lbrm.core.prices import needs_review
from lbrm.studies.study import Study
from lbrm.workflows.check.drift import clear_changes

#: How often each sign shows in a draw that is random after all.
_LEVEL = 0.001
#: A few skipped rows among many labelled ones change no figure.
_NEGLIGIBLE_SHARE = 0.01


def sign_of_selection(
    study: Study, policy: Policy, answers: Ints, is_labelled: Bools, groups: Ints | None
) -> str:
    """The first that shows, in words; or ""."""
    tree = study.hierarchy
    is_automated = ~needs_review(tree, policy.prices)
    automates = is_automated[study.validation.answers(policy)].any()
    if automates and not is_automated[answers[is_labelled]].any():
        return "none of them is automated"
    if np.mean(~is_labelled) < _NEGLIGIBLE_SHARE:
        return ""
    # Prices can make some stops at a level automated, and others not.
    stops = 2 * tree.levels[answers] + is_automated[answers]
    if groups is None:
        groups = np.arange(len(answers))
    elif _favours_large_groups(groups, is_labelled):
        return "large groups are likelier than small ones to be among them"
    labelled, others = (
        stops[rows][one_of_each(groups[rows], 0)] for rows in (is_labelled, ~is_labelled)
    )
    if (clear_changes(others, labelled, np.unique(stops), _LEVEL) != "").any():
        return "they stop elsewhere than the file’s other rows"
    return ""


def _favours_large_groups(groups: Ints, is_labelled: Bools) -> bool:
    """As a draw of rows does, where the promise counts groups."""
    from scipy.stats import mannwhitneyu  # slow to import

    of_row = np.unique(groups, return_inverse=True)[1]
    sizes, has_label = np.bincount(of_row), np.bincount(of_row, is_labelled) > 0
    if has_label.all() or not np.ptp(sizes):
        return False
    return bool(
        mannwhitneyu(sizes[has_label], sizes[~has_label], alternative="greater")[1] < _LEVEL
    )
