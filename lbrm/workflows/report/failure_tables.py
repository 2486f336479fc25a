"""Where a policy fails, as tables for the pages and the report."""

import pandas as pd

from lbrm.core.policy import Policy
from lbrm.display.numbers import figure, percent
from lbrm.studies.study import Study
from lbrm.workflows.report import failures


def readable_groups(table: pd.DataFrame, heading: str) -> pd.DataFrame:
    rows = list(table.itertuples())
    accuracies = [f"{percent(r.ha, 1)} ({percent(r.ha_low)} to {percent(r.ha_high)})" for r in rows]
    return pd.DataFrame(
        {
            heading: table["group"],
            "Rows": table["rows"],
            "Not wrong (HA)": accuracies,
            "Depth": [f"{r.depth:.2f} ± {r.depth_margin:.2f}" for r in rows],
            "Error (WTIE)": [f"{figure(r.wtie)} ± {figure(r.wtie_margin)}" for r in rows],
            "Target": table["flag"].replace("", "met"),
        }
    )


def culprits(study: Study, policy: Policy) -> pd.DataFrame:
    worst = failures.culprits(study, policy)
    return pd.DataFrame(
        {
            "Node": study.hierarchy.paths[worst["node"].to_numpy(int)],
            "Wrong turns": worst["wrong"].to_numpy(),
            "Early stops": worst["cautious"].to_numpy(),
            "Share of all error": [percent(share, 1) for share in worst["share"]],
        }
    )


def confusions(study: Study, policy: Policy) -> pd.DataFrame:
    worst, paths = failures.confusions(study, policy), study.hierarchy.paths
    return pd.DataFrame(
        {
            "Truth": paths[worst["truth"]],
            "Answer": paths[worst["answer"]],
            "Rows": worst["wrong"].to_numpy(),
            "Share of all error": [percent(share, 1) for share in worst["share"]],
        }
    )
