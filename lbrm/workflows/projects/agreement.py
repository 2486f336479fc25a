"""How often people agree, on the lines that several of them decided."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, compress
from typing import Any, Self

import numpy as np
import pandas as pd

from lbrm._utils.errors import count
from lbrm._utils.notes import as_warning
from lbrm.core.disputes import joint_truth
from lbrm.core.intervals import Estimate, Weighting
from lbrm.core.metrics import is_partial
from lbrm.core.promise import Promise
from lbrm.display.numbers import exact_percent, percent, share_in_words
from lbrm.display.results import Columns, Paragraph, Section, Table
from lbrm.project.decisions import State
from lbrm.project.project import Project

_MOST_CONFUSED = 5


@dataclass(frozen=True)
class Agreement:
    lines: int
    #: By level: the share of pairs of decisions that agree there, of those that reach it or differ.
    levels: dict[int, Estimate]
    #: Two classes, and on how many lines people chose both. The commonest come first.
    confused: list[tuple[str, str, int]]

    @classmethod
    def of(cls, project: Project) -> Self | None:
        present = project.classifications.present
        tree, pairs = present.hierarchy, []
        for line, made in enumerate(project.decisions.independent()):
            nodes = sorted(project.decisions.node_of(each, present) for each in made)
            pairs += [(line, *pair) for pair in combinations(nodes, 2)]
        if not pairs:
            return None
        lines, *both = np.array(pairs).T
        levels, is_dispute = {}, np.array([joint_truth(tree, each[1:]) < 0 for each in pairs])
        for level in range(1, tree.depth + 1):
            is_broader = [is_partial(tree, x) & (tree.levels[x] < level) for x in both]
            first, second = (tree.cut(nodes, level) for nodes in both)
            if (counts := is_dispute | ~np.logical_or(*is_broader)).any():
                weighting = Weighting.of(len(lines), groups=lines).take(counts).per_group()
                levels[level] = weighting.proportion((first == second)[counts])
        disputes = Counter(each[1:] for each in set(compress(pairs, is_dispute)))
        confused = [
            (*(str(State.UNCODABLE if x < 0 else tree.answer_paths[x]) for x in pair), times)
            for pair, times in sorted(disputes.items(), key=lambda each: (-each[1], each[0]))
            if pair[0] != pair[1]
        ]
        return cls(int(lines.max()) + 1, levels, confused[:_MOST_CONFUSED])  # type: ignore[arg-type]

    def warnings(self, promise: Promise | None) -> Iterator[str]:
        if not (promise and self.levels):
            return
        level = promise.depth if promise.depth in self.levels else max(self.levels)
        if promise.accuracy > (share := self.levels[int(level)].value):
            yield as_warning(
                f"The promise of {exact_percent(promise.accuracy)} is higher than the team’s own "
                f"agreement, which is {percent(share)} at level {level}. No model can be shown to "
                "be right more often than its judges agree."
            )

    def figures(self) -> dict[str, Any]:
        return {
            "lines": self.lines,
            "levels": [{"level": at} | each._asdict() for at, each in self.levels.items()],
            "confused": [{"classes": [x, y], "lines": lines} for x, y, lines in self.confused],
        }

    def sections(self) -> Iterator[Section]:
        yield Paragraph(f"Several people have decided {count(self.lines, 'line')}.")
        levels = [(level, share_in_words(each)) for level, each in self.levels.items()]
        agreeing = pd.DataFrame(levels, columns=["Level", "Two people agree (95% interval)"])
        confused = pd.DataFrame(self.confused, columns=["Confused most", "With", "Lines"])
        yield Columns(
            [Table(agreeing, "Agreement"), Table(confused, "Confusions", "They all agree.")]
        )
