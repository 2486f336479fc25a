"""Where a policy fails, on test rows: by branch, by any column, by node and by confusion."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints, groups
from lbrm.core.hierarchy import ROOT
from lbrm.core.policy import Policy
from lbrm.io.cells import cell_text
from lbrm.studies.queue_keys import KEY
from lbrm.studies.study import Study

UNDER, MAYBE_UNDER = "clearly under", "under, within noise"
_MOST_GROUPS = 30


def by_branch(study: Study, policy: Policy, target: float, level: int = 1) -> pd.DataFrame:
    """Rows by the node at ``level`` above their true class; in a DAG, by each such node."""
    tree, truth = study.hierarchy, study.test.truth
    branch = (tree.levels == level) | (tree.is_leaf & (tree.levels < level))
    members = tree.ancestors[truth].T.tocsr()
    rows = np.split(members.indices, members.indptr[1:-1])
    found = [(tree.paths[node], rows[node]) for node in np.flatnonzero(branch) if len(rows[node])]
    if len(above := np.flatnonzero(tree.ancestors[truth] @ branch == 0)):
        found.append(("(labelled above this level)", above))
    return _by_group(study, policy, target, found)


def group_columns(study: Study) -> list[str]:
    schema, data = study.dataset.features.schema, study.dataset
    numbers = (name for name in schema.numbers if name not in study.spec.embeddings)
    extras = (name for name in data.extras if name != KEY)
    return [*extras, *schema.categories, *(() if data.imported else numbers)]


def by_column(study: Study, policy: Policy, target: float, name: str) -> pd.DataFrame:
    """Rows by a column's value; by quarter, if it holds many different numbers."""
    data = study.dataset
    if name in data.features.schema.numbers:
        values = pd.Series(data.features.number_column(name))
    else:
        values = (data.extras if name in data.extras else data.features.words)[name]
    values = values.iloc[study.test.rows].reset_index(drop=True)
    numbers = pd.to_numeric(values, errors="coerce")
    if numbers.nunique() > 8 and numbers.count() >= 0.9 * (values.notna() & (values != "")).sum():
        quarters = numbers.groupby(np.searchsorted(numbers.quantile([0.25, 0.5, 0.75]), numbers))
        low, high = (quarters.transform(end).round(6).map(cell_text) for end in ("min", "max"))
        values = (low + " to " + high).where(numbers.notna())
    names = values.astype("str").fillna("").replace("", "(blank)")
    names = names.where(names.isin(names.value_counts().index[:_MOST_GROUPS]), "(all others)")
    codes, labels = pd.factorize(names)
    return _by_group(study, policy, target, [(labels[code], rows) for code, rows in groups(codes)])


def _by_group(
    study: Study, policy: Policy, target: float, found: Iterable[tuple[str, Ints]]
) -> pd.DataFrame:
    """Least accurate first. HA has an exact 95% interval; the means have Student's margins."""
    everything, lines = study.test.judged(policy), []
    totals, depths = everything.rows, study.hierarchy.levels[everything.answers]
    errors = totals.wtie(policy.alpha)
    for name, rows in found:
        weighting = everything.weighting.take(rows)
        depth, error = weighting.mean(depths[rows].astype(float)), weighting.mean(errors[rows])
        ha = weighting.proportion(totals.wrong[rows] == 0)
        lines.append(
            {"group": name, "rows": len(rows), "wrong": totals.wrong[rows].sum()}
            | {"depth": depth.value, "depth_margin": depth.margin}
            | {"wtie": error.value, "wtie_margin": error.margin}
            | {"ha": ha.value, "ha_low": ha.low, "ha_high": ha.high}
        )
    table = pd.DataFrame(lines)
    under = [table["ha_high"] < target, table["ha"] < target - 1e-12]
    table["flag"] = np.select(under, [UNDER, MAYBE_UNDER], "")
    return table.sort_values(["ha", "rows"], ascending=[True, False], ignore_index=True)


def _errors(study: Study, policy: Policy) -> pd.DataFrame:
    judged = study.test.judged(policy)
    costs = judged.rows.wtie(policy.alpha) * judged.weighting.weights
    columns = {
        "truth": judged.truth,
        "answer": judged.answers,
        "wrong": judged.rows.wrong,
        "cautious": judged.rows.too_cautious,
    }
    return pd.DataFrame(columns | {"share": costs / (costs.sum() or 1)})[costs > 0]


def culprits(study: Study, policy: Policy, most: int = 8) -> pd.DataFrame:
    """The nodes that cause most error. A row's falls to the last node on its true path."""
    tree, errors = study.hierarchy, _errors(study, policy)
    shared = (
        tree.ancestors[errors["answer"].to_numpy()]
        .multiply(tree.ancestors[errors["truth"].to_numpy()])
        .tocsr()
    )
    errors["node"] = np.maximum.reduceat(np.append(shared.indices, ROOT), shared.indptr[:-1])
    sums = errors.groupby("node", as_index=False)[["wrong", "cautious", "share"]].sum()
    return sums.nlargest(most, "share")


def confusions(study: Study, policy: Policy, most: int = 12) -> pd.DataFrame:
    """The pairs of a true class and a wrong answer that cost most."""
    errors = _errors(study, policy)
    pairs = errors[errors["wrong"] > 0].groupby(["truth", "answer"], as_index=False)
    return pairs[["wrong", "share"]].sum().nlargest(most, "share")
