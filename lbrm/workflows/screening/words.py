"""An audit of labels and hierarchy, in words. The app and the command line share them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lbrm._utils.errors import count, quote, quote_all
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.intervals import Estimate
from lbrm.core.setbacks import NAMED, WRONG
from lbrm.display.numbers import figure, percent, share_in_words
from lbrm.display.setbacks import setback_clause
from lbrm.studies.study import Study
from lbrm.workflows.screening import comparison
from lbrm.workflows.screening.comparison import Edited
from lbrm.workflows.screening.exchanges import Misplaced, Pair
from lbrm.workflows.screening.result import Audit
from lbrm.workflows.screening.suspects import row_texts

NO_MISPLACED = "No class behaves more like another branch’s than like its own."
NO_PAIRS = "No two classes are clearly hard to tell apart."
QUESTIONS = "Real trees have honest oddities, so take these as questions, and not as faults."
ON_COMPARING = (
    "The error (WTIE) counts steps in a tree, so it cannot compare two trees. These shares can. "
    "Each change is paired row by row, and has its 95% margin."
)
_NOT_TRAINED_ON = "Each row was judged by a model that did not train on it."
_LONGEST_TEXT = 110

_SHARES = {
    NAMED: "Named exactly",
    comparison.MERGED: "Named exactly, or as a merged class",
    comparison.CAUTIOUS: "Too cautious, or no answer",
    WRONG: "Wrong",
    comparison.FIRST_GUESS: "Right, if it never stopped",
}
_VERDICTS = {
    comparison.BETTER: "The edited hierarchy does better",
    comparison.WORSE: "The edited hierarchy does worse",
    comparison.MIXED: "The edited hierarchy is a trade-off",
    comparison.UNCLEAR: "The edited hierarchy makes no clear difference",
}


def headline(audit: Audit) -> str:
    if audit.levels:
        top = audit.levels[0]
        return (
            f"{percent(top.within.value)} of mistakes stay in the right branch; by chance "
            f"{percent(top.chance)} would."
        )
    if not audit.fitting_rows:
        return "No row that could be judged is labelled with a leaf, so the tree cannot be tried."
    if not audit.mistakes:
        return "The model makes no mistake, so there is none to try the tree by."
    return "The classes are not grouped in branches, so there is no tree to try."


def on_fit(audit: Audit) -> str:
    """What the headline rests on, and means."""
    basis = (
        f"A mistake is a wrong first guess, which {audit.mistakes:,} of "
        f"{count(audit.fitting_rows, 'row')} get from a model that has not seen them. None is a "
        "test row."
    )
    if not audit.levels:
        return basis
    top = audit.levels[0]
    if top.within.low > top.chance:
        return f"So the tree helps: a broader answer is often right where a guess is not. {basis}"
    return f"That is not clearly more, so stopping early at a branch gains little. {basis}"


def fit_table(audit: Audit) -> pd.DataFrame:
    lines = [
        (each.level, share_in_words(each.within), percent(each.chance, 1)) for each in audit.levels
    ]
    return pd.DataFrame(lines, columns=["Level", "Mistakes in the right branch", "By chance"])


def on_suspects(audit: Audit, shown: int) -> tuple[str, str]:
    """The finding, and how to read the list."""
    rows = count(audit.judged_rows, "row")
    if not len(audit.doubted):
        return f"The model agrees with the labels of all {rows}.", _NOT_TRAINED_ON
    first = f"Here are the first {shown:,}" if shown < len(audit.doubted) else "Here they are"
    return (
        f"The model disagrees with the labels of {len(audit.doubted):,} of {rows}.",
        f"{_NOT_TRAINED_ON} {first}, with the likeliest mistakes at the top. Further down, it is "
        "more and more often the model that is wrong.",
    )


def suspects_table(audit: Audit, rows: int) -> pd.DataFrame:
    found, paths = audit.first(rows), audit.study.hierarchy.answer_paths
    return pd.DataFrame(
        {
            "Row": row_words(audit.study, found.rows.tolist()),
            "Label": _with_shares(paths[found.labels], found.label_probability.tolist()),
            "In doubt from": [f"level {level}" for level in found.doubt_level],
            "The model says": _with_shares(
                paths[found.instead], found.instead_probability.tolist()
            ),
        }
    )


def _with_shares(paths: Sequence[str], shares: Sequence[float]) -> list[str]:
    return [f"{path} ({percent(share)})" for path, share in zip(paths, shares, strict=True)]


def row_words(study: Study, rows: Sequence[int]) -> list[str]:
    """Each row's id and the start of its text, as far as it has those."""
    data, positions = study.dataset, np.array(rows, int)
    words = []
    for title, text in zip(data.titles(positions), row_texts(study, positions), strict=True):
        whole = f"{title}: {text}" if data.id_column and text else text or title
        words.append(whole if len(whole) <= _LONGEST_TEXT else whole[:_LONGEST_TEXT] + "…")
    return words


def examples(study: Study, rows: Sequence[int]) -> list[str]:
    names, labels = study.hierarchy.names, study.dataset.labels
    pairs = zip(row_words(study, rows), rows, strict=True)
    return [f"{words} (labelled {names[labels[row]]})" for words, row in pairs]


def on_misplaced(study: Study, case: Misplaced) -> str:
    paths = study.hierarchy.paths
    times = figure(case.ratio, 0)
    return (
        f"{quote(paths[case.leaf])} behaves like a class of {quote(paths[case.branch])}: it is "
        f"mixed up with those {times} times as much as with its own neighbours."
    )


def on_pair(study: Study, pair: Pair) -> str:
    one, other = (quote(study.hierarchy.paths[leaf]) for leaf in pair.leaves)
    return (
        f"Between {one} and {other}, the model chooses wrongly for {percent(pair.error)} of "
        "their rows; a coin would for 50%."
    )


def levels_in_words(tree: Hierarchy) -> dict[int, str]:
    """Each with the first classes that dropping it would take away."""
    words = {}
    for level in range(1, tree.depth + 1):
        nodes = np.flatnonzero((tree.levels == level) & ((level == tree.depth) | ~tree.is_leaf))
        words[level] = f"Level {level}: {quote_all((tree.names[node] for node in nodes), 2)}"
    return words


def verdict(edited: Edited) -> tuple[str, str]:
    """In a few words, and in figures."""
    named, wrong = edited.shares[NAMED], edited.shares[WRONG]
    words = (
        f"Of {count(edited.test_rows, 'test row')}, {percent(named.new, 1)} are named exactly "
        f"and {percent(wrong.new, 1)} are wrong, against {percent(named.old, 1)} and "
        f"{percent(wrong.old, 1)} now."
    )
    if merged := edited.shares.get(comparison.MERGED):
        words += (
            f" Another {percent(merged.new - named.new, 1)} get the name of a merged class, "
            "which is easier to get right and says less."
        )
    is_worse = edited.verdict in (comparison.WORSE, comparison.MIXED)
    return f"{_VERDICTS[edited.verdict]}{setback_clause(edited.got_worse, is_worse)}.", words


def comparison_table(edited: Edited) -> pd.DataFrame:
    lines = [
        (_SHARES[name], percent(each.old, 1), percent(each.new, 1), _points(each.change))
        for name, each in edited.shares.items()
    ]
    return pd.DataFrame(lines, columns=["Test rows", "Present", "Edited", "Change, in points"])


def _points(change: Estimate) -> str:
    return f"{100 * change.value:+.1f} ± {100 * change.margin:.1f}".replace("-", "−")
