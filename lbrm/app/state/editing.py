"""The edits that a tab has made to one source's hierarchy."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field

from lbrm._utils.errors import InputError
from lbrm.core.hierarchy import Hierarchy
from lbrm.workflows.screening.edits import Draft
from lbrm.workflows.screening.exchanges import Misplaced, Pair

MOVE, MERGE, DROP = KINDS = "Move a class", "Merge two", "Drop a level"


@dataclass(frozen=True, eq=False)
class Step:
    """An edit in terms of the original hierarchy, so that it outlasts undoing an earlier one."""

    apply: Callable[[Draft], Draft]
    key: str = field(default_factory=lambda: secrets.token_hex(4))


@dataclass(eq=False)
class Editing:
    original: Hierarchy | None = None
    steps: list[Step] = field(default_factory=list)
    #: Before the first step, and after each.
    drafts: list[Draft] = field(default_factory=list)
    #: Why the last edit, or its undoing, was refused.
    refusal: str = ""
    #: What the boxes say, as nodes and a level of the present draft.
    kind: str = MOVE
    node: int | None = None
    parent: int | None = None
    into: int | None = None
    level: int | None = None
    #: By a draft and a model's name, the id under which its study has been opened.
    opened: dict[tuple[Draft, str], str] = field(default_factory=dict)

    def of(self, tree: Hierarchy) -> "Editing":
        """The steps still hold if only names have changed, but not after a project's revision."""
        if tree != self.original:
            if self.original and tree.parents != self.original.parents:
                self.steps = []
            self.original = tree
            self._replay(self.steps, [Draft.of(tree)])
        return self

    @property
    def draft(self) -> Draft:
        return self.drafts[-1]

    def can_move(self, case: Misplaced) -> bool:
        draft = self.draft
        leaf, branch = draft.numbers[[case.leaf, case.branch]]
        is_there = draft.is_kept[[case.leaf, case.branch]].all()
        return bool(is_there and not draft.hierarchy.is_under(branch)[leaf])

    def can_merge(self, pair: Pair) -> bool:
        return len(set(self.draft.numbers[list(pair.leaves)])) > 1

    def move(self, case: Misplaced) -> None:
        if self.can_move(case):
            self._add(_on_nodes(Draft.move, case.leaf, case.branch))

    def merge(self, pair: Pair) -> None:
        if self.can_merge(pair):
            self._add(_on_nodes(Draft.merge, *pair.leaves))

    def apply_chosen(self) -> None:
        draft, level = self.draft, self.level
        other = self.parent if self.kind == MOVE else self.into
        if self.kind == DROP and level is not None:
            self._add(_on_level(draft, level))
        elif self.kind != DROP and self.node is not None and other is not None:
            edit = Draft.move if self.kind == MOVE else Draft.merge
            self._add(_on_nodes(edit, draft.originals[self.node], draft.originals[other]))
        else:
            self.refusal = "choose a level first." if self.kind == DROP else "choose both first."

    def undo(self, step: Step) -> None:
        """The later edits stay. A repeated click undoes no other."""
        if step in self.steps:
            at = self.steps.index(step)
            self._replay(self.steps[:at] + self.steps[at + 1 :], self.drafts[: at + 1])
            if self.refusal:
                self.refusal = f"undo the later edits first: without this one, {self.refusal}"

    def _add(self, step: Step) -> None:
        self._replay([*self.steps, step], self.drafts)

    def _replay(self, steps: list[Step], known: list[Draft]) -> None:
        """Take these steps, unless one is refused. The first drafts are ``known``."""
        drafts = list(known)
        try:
            for step in steps[len(drafts) - 1 :]:
                drafts.append(step.apply(drafts[-1]))
        except InputError as error:
            self.refusal = error.message
            return
        self.steps, self.drafts, self.refusal = steps, drafts, ""
        self.node = self.parent = self.into = self.level = None


def _on_nodes(edit: Callable[[Draft, int, int], Draft], first: int, second: int) -> Step:
    return Step(lambda draft: edit(draft, int(draft.numbers[first]), int(draft.numbers[second])))


def _on_level(now: Draft, level: int) -> Step:
    """After an undo the same classes may lie at another level."""
    classes = now.originals[now.hierarchy.levels == level]
    return Step(lambda draft: draft.drop_level(draft.level_of(classes)))
