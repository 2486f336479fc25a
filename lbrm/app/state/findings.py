"""The hierarchies that Discover has learned from one source, and the names given to groups."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from lbrm._utils.errors import InputError
from lbrm._utils.parallel import Workers
from lbrm.app.state.jobs import Task
from lbrm.core.hierarchy import Hierarchy
from lbrm.studies.study import Study
from lbrm.workflows.discover import discover
from lbrm.workflows.discover.result import Discovery

if TYPE_CHECKING:
    from lbrm.app.state.source import Source

#: The ids of its classes. So a group is the same in every hierarchy that has it.
Group: TypeAlias = frozenset[str]
#: A learner and a clustering. From one source they always give the same hierarchy.
Method: TypeAlias = tuple[str, str]


@dataclass(eq=False)
class Findings:
    #: The study that they are learned from, once learning has been asked for.
    study: Study | None = None
    task: Task[dict[Method, Discovery]] = field(default_factory=Task)
    found: dict[Method, Discovery] = field(default_factory=dict)
    names: dict[Group, str] = field(default_factory=dict)
    #: Those that have been opened as a study.
    opened: dict[Method, "Source"] = field(default_factory=dict)

    def learn(self, study: Study, learner: str) -> None:
        self.study = self.study or study
        self.task.start(partial(_learn, self.study, learner))

    def collect(self) -> None:
        """Take what the task has found, with the names that its groups have been given."""
        results, self.task.result = self.task.result or {}, None
        self.found |= {method: self._named(found) for method, found in results.items()}

    def rename(self, method: Method, group: Group, name: str) -> None:
        """In every hierarchy and study that has the group. The ``method``'s may refuse the name."""
        shown = self.found[method]
        shown.renamed({group_nodes(shown.hierarchy)[group]: name})
        self.names[group] = name
        self.found = {each: self._named(found) for each, found in self.found.items()}
        for each, source in self.opened.items():
            source.rename_nodes(self.found[each].hierarchy)

    def _named(self, found: Discovery) -> Discovery:
        for group, node in group_nodes(found.hierarchy).items():
            if group in self.names:
                with suppress(InputError):  # here another group has that name
                    found = found.renamed({node: self.names[group]})
        return found


def group_nodes(tree: Hierarchy) -> dict[Group, int]:
    """Each group's node."""
    inner = (node for node in range(1, len(tree)) if not tree.is_leaf[node])
    return {
        frozenset(tree.ids[leaf] for leaf in tree.leaves[tree.leaf_sets[[node]].indices]): node
        for node in inner
    }


def _learn(study: Study, learner: str, workers: Workers) -> dict[Method, Discovery]:
    stages = {
        "bayes": workers.stage(0, 0.3, "Bayes clustering: "),
        "genetic": workers.stage(0.3, 1, "Genetic search: "),
    }
    return {
        (learner, name): discover(
            study.dataset,
            learner=learner,
            clustering=name,
            seed=study.seed,
            progress=stage.progress,
        )
        for name, stage in stages.items()
    }
