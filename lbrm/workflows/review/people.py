"""Who decided, where only a file's name says so, and two people's files may have one name."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import TypeAlias

from lbrm.project.decisions import Decision
from lbrm.project.project import Project
from lbrm.studies.queue_file import FilledQueue

#: From a line's id to a class.
Said: TypeAlias = dict[int, str]


class People:
    """Of the files that are handed back together. The second “queue” is “queue (2)”."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._named: dict[str, list[Decision]] = {}

    def signed(self, queue: FilledQueue, decisions: Sequence[Decision]) -> list[Decision]:
        """With a name on those of a file's decisions that have none."""
        name = self._name(queue, [each for each in decisions if not each.decided_by])
        return [each._replace(decided_by=each.decided_by or name) for each in decisions]

    def _name(self, queue: FilledQueue, unsigned: list[Decision]) -> str:
        """Of all who have used the file's name, the one whom it contradicts least."""
        stem = re.sub(r"-decided-\d+$", "", PurePath(queue.table.name).stem)  # our own copy of it
        lines = [line for key in queue.keys if (line := self._project.lines.find(key))]
        listed, batches = {line.id for line in lines}, {line.batch for line in lines}
        said = {each.line: each.path for each in unsigned if not each.settles}
        distances = {}
        for name in (_numbered(stem, others) for others in itertools.count()):
            if name in self._named:
                if self._named[name] == unsigned:  # a mere copy
                    return name
                continue
            before: Said = {}
            for batch in batches:
                before |= self._project.decisions.classes_by(name, batch)
            if not before:
                break
            if not _is_another_share(before, said, listed):
                shared = before.keys() & said.keys()
                distances[name] = sum(before[x] != said[x] for x in shared), -len(shared)
        name = min(distances, key=distances.__getitem__, default=name)
        self._named[name] = unsigned
        return name


def _is_another_share(before: Said, said: Said, listed: set[int]) -> bool:
    """Two shares of a queue have an overlap, and each has lines that the other lacks."""
    return bool(before.keys() & said.keys() and before.keys() - listed and listed - before.keys())


def told_apart(decisions: Sequence[Decision]) -> Iterator[Decision]:
    """Where copies were pasted into one file, one name may stand for people who disagree."""
    said = defaultdict[tuple[int, str, int], list[str]](list)
    for each in decisions:
        paths = said[each.line, each.person, each.settles]
        if each.path not in paths:
            yield each._replace(decided_by=_numbered(each.decided_by, len(paths)))
            paths.append(each.path)


def _numbered(name: str, others: int) -> str:
    return f"{name} ({others + 1})" if others else name
