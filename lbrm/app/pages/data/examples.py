"""Small files, cut from the foods sample, that show the layouts which can be read."""

from collections.abc import Callable

import pandas as pd

from lbrm._utils.parallel import Workers
from lbrm.core.hierarchy import SEPARATOR
from lbrm.display import export
from lbrm.io.samples import read_sample
from lbrm.studies.training import build_study


def _foods() -> pd.DataFrame:
    data = read_sample("foods")
    table = pd.concat([data.extras, data.features.frame()], axis=1).rename(columns={"name": "id"})
    return table.assign(category=data.hierarchy.paths[data.labels])


def _levels() -> pd.DataFrame:
    table = _foods()
    levels = table.pop("category").str.split(SEPARATOR, expand=True)
    return table.join(levels.rename(columns=lambda at: f"level {at + 1}"))


def _leaf_names() -> pd.DataFrame:
    table = _foods()
    return table.assign(category=table["category"].str.split(SEPARATOR).str[-1])


def _probabilities() -> pd.DataFrame:
    study = build_study(read_sample("foods"), "linear", 0, Workers())
    tree = study.hierarchy
    columns = tree.paths[tree.leaves]
    table = pd.concat(
        pd.DataFrame(each.leaves.round(5), columns=columns) for each in study.test.beliefs()
    )
    return table.assign(label=tree.paths[study.test.truth])


#: Each file's name, what it shows, and how it is made.
EXAMPLES: dict[str, tuple[str, Callable[[], pd.DataFrame]]] = {
    "foods-paths.csv": ("Labels as paths", _foods),
    "foods-levels.csv": ("A column for each level", _levels),
    "foods-names.csv": ("Plain class names", _leaf_names),
    "foods-hierarchy.csv": (
        "A hierarchy file for those",
        lambda: export.edge_list(read_sample("foods").hierarchy),
    ),
    "foods-probabilities.csv": ("A model’s probabilities", _probabilities),
}
