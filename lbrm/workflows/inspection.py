"""What was read and repaired; or, of a study, what it is."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, count, quote_all
from lbrm._utils.notes import as_warning
from lbrm._utils.parallel import Progress
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.pitfalls import pitfalls
from lbrm.dataset.spec import TableSpec
from lbrm.display.results import Facts, Heading, Lines, Result, Section
from lbrm.io.hierarchies import describe_layout
from lbrm.project.project import Project, is_project
from lbrm.studies import promise_words as promises
from lbrm.studies.study import Study
from lbrm.workflows.projects.overview import Overview
from lbrm.workflows.read import as_dataset
from lbrm.workflows.sources import as_study, is_saved

#: How many children of a class are shown, on each of the first levels.
_SHOWN = (8, 3)


def inspect(source: Any, *, seed: int = 0, progress: Progress | None = None) -> Result:
    """Say what was read and repaired; or, of a study, what it is. Nothing is trained.

    :param source: a `Dataset` or a sample's name; a `Study` or its file; or a project's folder.
    :param seed: decides the split that a dataset's warnings are about. A study has settled it.
    :param progress: as for `read`.
    :return: a result with ``warnings``; ``notes``, which include the warnings; and ``figures()``,
        which gives the other keys of ``lbrm inspect --json``.

    >>> import lbrm
    >>> found = lbrm.inspect(lbrm.read([[0.1], [0.9]], ["Meat > Beef", "Fish"]))
    >>> found.figures()["leaf_names"]
    ['Beef', 'Fish']
    """
    if is_project(source):
        return Overview.of(Project.open(source))
    if isinstance(source, Study) or is_saved(source):
        return StudyInspection(as_study(source))
    dataset = as_dataset(source, progress)
    try:
        warnings = pitfalls(dataset, dataset.split(seed)).warnings
    except InputError as too_few:
        warnings = (*dataset.doubts, "It cannot be evaluated: " + too_few.message)
    notes = [each for each in dataset.notes if each not in warnings]
    return DatasetInspection(dataset, (*notes, *map(as_warning, warnings)))


@dataclass(frozen=True, eq=False)
class DatasetInspection(Result):
    dataset: Dataset
    notes: tuple[str, ...]

    def figures(self) -> dict[str, Any]:
        tree, rows, labels = self.dataset.hierarchy, self.dataset.rows_below, self._spec.labels
        top = [{"name": tree.names[node], "rows": int(rows[node])} for node in tree.children[ROOT]]
        return {
            **self._sizes(),
            "is_tree": tree.is_tree,
            "leaf_names": self._leaf_names(),
            "top_classes": top,
            "layout": labels.hierarchy_layout or labels.layout or None,
            **{kind: len(names) for kind, names in self._columns().items()},
        }

    def sections(self) -> Iterator[Section]:
        tree = self.dataset.hierarchy
        facts = {name: f"{size:,}" for name, size in self._sizes().items()} | {
            "shape": "a tree" if tree.is_tree else "a DAG",
            "layout": describe_layout(self._spec.labels) or "the file’s own",
            "first paths": quote_all(tree.paths[tree.leaves], 3),
            "leaf names": quote_all(self._leaf_names()),
        }
        for kind, names in self._columns().items():
            facts[f"{kind} columns"] = f"{len(names)}  {quote_all(names, 4)}"
        yield Facts(facts)
        yield Heading("The top of the hierarchy, with the rows at or below each class:")
        width = len(f"{len(self.dataset):,}")
        top = _top_of_tree(tree, self.dataset.rows_below, ROOT, 0)
        yield Lines([f"{rows:>{width},}  {line}" for rows, line in top])

    @property
    def _spec(self) -> TableSpec:
        return self.dataset.spec or TableSpec()

    def _sizes(self) -> dict[str, int]:
        tree, rows = self.dataset.hierarchy, len(self.dataset)
        return {"rows": rows, "nodes": len(tree), "leaves": len(tree.leaves), "depth": tree.depth}

    def _leaf_names(self) -> list[str]:
        tree = self.dataset.hierarchy
        return sorted(tree.names[leaf] for leaf in tree.leaves)

    def _columns(self) -> dict[str, Sequence[str]]:
        schema = self.dataset.features.schema
        return {
            "numeric": [name for name in schema.numbers if name not in self._spec.embeddings],
            "categorical": schema.categories,
            "text": schema.texts,
            "encoded": [column.name for column in self._spec.embedded],
        }


def _top_of_tree(tree: Hierarchy, rows: Ints, node: int, level: int) -> Iterator[tuple[int, str]]:
    """A number of rows and a line for the class, and for its children that have most rows."""
    below = sorted(tree.children[node], key=lambda child: -rows[child])
    line = "  " * level + tree.names[node]
    if level == len(_SHOWN):
        leaves = count(tree.leaf_counts[node], "leaf", "leaves")
        yield rows[node], f"{line} ({leaves})" if below else line
        return
    yield rows[node], line
    shown = _SHOWN[level] if len(below) > _SHOWN[level] + 1 else len(below)
    for child in below[:shown]:
        yield from _top_of_tree(tree, rows, child, level + 1)
    if others := below[shown:]:
        yield rows[others].sum(), "  " * (level + 1) + f"… and {len(others):,} more"


@dataclass(frozen=True, eq=False)
class StudyInspection(Result):
    study: Study

    @property
    def notes(self) -> tuple[str, ...]:
        return self.study.notes

    def figures(self) -> dict[str, Any]:
        encoders = [asdict(column.encoder) for column in self.study.spec.embedded]
        figures = self._facts() | {"encoders": encoders, "policy": None, "promise": None}
        if policy := self.study.policy:
            prices = policy.prices and {
                "wrong": policy.prices.wrong,
                "review": policy.prices.review,
            }
            setting = {"rule": policy.rule.id, "parameter": policy.parameter, "alpha": policy.alpha}
            figures["policy"] = setting | {"prices": prices}
            figures["promise"] = policy.promise and asdict(policy.promise)
        return figures

    def sections(self) -> Iterator[Section]:
        study, facts = self.study, self._facts()
        for encoder in (column.encoder for column in study.spec.embedded):
            facts[f"encoder of {encoder.kind}"] = f"{encoder.name} {encoder.revision}"
        if policy := study.policy:
            facts["policy"] = f"{policy}, α = {policy.alpha:g}"
            facts["promise"] = promises.statement(study, policy) if policy.promise else "none"
        yield Facts({name.replace("_", " "): x or "not recorded" for name, x in facts.items()})

    def _facts(self) -> dict[str, Any]:
        study, origin = self.study, self.study.origin
        return {
            "release": origin and origin.release,
            "date": origin and origin.date,
            "data": study.dataset.card.name,
            "data_hash": (origin and origin.data_hash) or None,
            "rows": len(study.dataset),
            "leaves": len(study.hierarchy.leaves),
            "model": study.model_name,
        }
