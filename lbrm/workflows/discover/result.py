"""A study on a learned hierarchy, with the evidence for and against it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, quote
from lbrm.core.hierarchy import Hierarchy
from lbrm.display import export
from lbrm.display.results import Facts, Result, Section
from lbrm.studies.study import Study
from lbrm.workflows.discover.growth import Grown


@dataclass(frozen=True, eq=False, repr=False)
class Discovery(Result):
    """What `lbrm.discover` returns. Errors are shares of the test rows."""

    #: The ensemble, on the learned hierarchy.
    study: Study
    root_error: float
    ensemble_error: float
    #: For random subproblems: classes, estimated, naive, and true (on held-out rows).
    subproblems: pd.DataFrame
    notes: tuple[str, ...]
    _grown: Grown
    _source: Hierarchy
    _classes: Ints  # the source's node for each class that was grown

    def __repr__(self) -> str:
        return (
            f"Discovery({self.hierarchy!r}, error {self.root_error:.3f} → "
            f"{self.ensemble_error:.3f})"
        )

    @property
    def hierarchy(self) -> Hierarchy:
        return self.study.hierarchy

    @property
    def risk_correlation(self) -> float | None:
        """Of estimated with true subproblem risk; None if either never varies."""
        return self.correlation("estimated")

    def figures(self) -> dict[str, Any]:
        return {
            "root_error": self.root_error,
            "ensemble_error": self.ensemble_error,
            "risk_correlation": self.risk_correlation,
            "naive_correlation": self.correlation("naive"),
            "estimated_risk": self.estimated_risk,
            "nodes": len(self.hierarchy),
            "depth": self.hierarchy.depth,
        }

    def sections(self) -> Iterator[Section]:
        facts = {
            name.replace("_", " "): "undefined" if value is None else f"{value:.4g}"
            for name, value in self.figures().items()
        }
        yield Facts(facts)

    # What follows serves the rest of the package, and is not public.

    def edge_list(self) -> pd.DataFrame:
        return export.edge_list(self.hierarchy)

    def correlation(self, estimate: str) -> float | None:
        pair = self.subproblems[[estimate, "true"]]
        return float(pair.corr().iloc[0, 1]) if (pair.nunique() > 1).all() else None

    @property
    def estimated_risk(self) -> float:
        """Of the root with one level of children."""
        out_of_fold, clusters = self._grown.out_of_fold, self._grown.clusters
        return out_of_fold.ensemble_risk(clusters) if len(clusters) else out_of_fold.error

    def membership(self) -> pd.DataFrame:
        """F, as the root's clusters × classes, with the classes in order of cluster."""
        grown = self._grown
        clusters = grown.clusters if len(grown.clusters) else np.ones((1, len(self._classes)), bool)
        pull = clusters * (1e-9 + clusters @ grown.out_of_fold.misclassification.T)
        order = np.argsort(pull.argmax(axis=0), kind="stable")
        return pd.DataFrame(clusters, columns=self._class_names()).iloc[:, order]

    def misclassification(self) -> pd.DataFrame:
        names, order = self._class_names(), self.membership().columns
        return pd.DataFrame(self._grown.out_of_fold.misclassification, names, names).loc[
            order, order
        ]

    def renamed(self, names: Mapping[int, str]) -> "Discovery":
        """With new names for some groups."""
        tree = self.hierarchy
        titles = tuple(
            " ".join(names.get(node, name).split()) for node, name in enumerate(tree.names)
        )
        folded = [title.casefold() for title in titles] + [
            tree.ids[leaf].casefold() for leaf in tree.leaves
        ]
        for node in names:
            if not titles[node] or " > " in titles[node] or folded.count(folded[node]) > 1:
                raise InputError(
                    f"a group needs a name of its own, without “ > ”; {quote(titles[node])} is "
                    "not one."
                )
        ids = tuple(
            key if tree.is_leaf[node] else titles[node] for node, key in enumerate(tree.ids)
        )
        dataset = replace(self.study.dataset, hierarchy=replace(tree, names=titles, ids=ids))
        return replace(self, study=replace(self.study, dataset=dataset))

    def _class_names(self) -> list[str]:
        return class_names(self._source, self._classes)


def class_names(tree: Hierarchy, nodes: Ints) -> list[str]:
    """Bare names, or paths where those would clash."""
    names = pd.Series([tree.names[node] for node in nodes])
    paths = pd.Series(tree.paths[nodes]).str.replace(" > ", " / ")
    return list(names.mask(names.str.casefold().duplicated(keep=False), paths))
