"""Are the labels and the hierarchy any good? See docs/screening.md."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lbrm._utils.errors import InputError, count, option
from lbrm._utils.parallel import Progress, Workers
from lbrm.dataset.dataset import Dataset
from lbrm.display.results import Bullets, Heading, Result, Section
from lbrm.models import DEFAULT_MODEL
from lbrm.studies import targets
from lbrm.studies.study import Study
from lbrm.studies.training import build_study
from lbrm.workflows.read import as_dataset, input_files
from lbrm.workflows.saving import save
from lbrm.workflows.screening.comparison import Edited, require_editing
from lbrm.workflows.screening.edits import named_edits
from lbrm.workflows.screening.result import LISTED, QUEUE_ROWS, Screening, screen_study
from lbrm.workflows.screening.suspects import require_rows
from lbrm.workflows.sources import as_study, is_saved

_FIRST_TRAINING = 0.25  # of a screening's work


def audit(
    source: Any,
    *,
    model: Any = None,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Screening:
    """Screen the labels: find those to look at again, and classes that may belong elsewhere.

    Every row is judged by a model that did not train on it: the held-out rows by the study's own,
    and the training rows in four folds. No test row has a part in what is said of the hierarchy.

    :param source: a `Study` or its file; or a `Dataset` or a sample's name, which is trained first.
    :param model: as for `study`. A study has settled it.
    :param seed: as for `study`. A study has settled it.
    :param jobs: as for `study`.
    :param progress: as for `study`.
    :return: a result with the DataFrames ``suspects``, ``fit``, ``misplaced`` and ``pairs``, and
        with ``study`` and ``notes``. Its ``review(rows, out)`` makes a queue of the suspects, and
        ``edit(policy, *, move, merge, drop_level, progress)`` tries another hierarchy.

    >>> import lbrm
    >>> labels = ["Meat > Beef", "Meat > Lamb", "Fish"] * 20
    >>> labels[0] = "Fish"
    >>> rows = lbrm.read([[1, 0, 0], [0, 1, 0], [0, 0, 1]] * 20, labels)
    >>> lbrm.audit(rows, model="linear").suspects.loc[0, ["label", "instead"]].tolist()
    ['Fish', 'Meat > Beef']
    """
    source = _opened(source, model, seed, progress)
    if isinstance(source, Study):
        return screen_study(source, Workers(source.jobs if jobs is None else jobs, progress))
    workers = Workers(-1 if jobs is None else jobs, progress)
    recipe = DEFAULT_MODEL if model is None else model
    study = build_study(source, recipe, seed or 0, workers.stage(0, _FIRST_TRAINING))
    return screen_study(study, workers.stage(_FIRST_TRAINING, 1))


def _opened(
    source: Any, model: Any, seed: int | None, progress: Progress | None
) -> Study | Dataset:
    if not (isinstance(source, Study) or is_saved(source)):
        return as_dataset(source, progress)
    for name, value in (("model", model), ("seed", seed)):
        if value is not None:
            raise InputError(option(name) + " is for a table. A study has settled it.")
    return as_study(source)


@dataclass(frozen=True, eq=False)
class ScreeningAndEdits(Result):
    screening: Screening
    edited: Edited | None
    #: How many suspects the figures have, and the sections.
    rows: int
    listed: int
    files: Sequence[str]

    @property
    def notes(self) -> tuple[str, ...]:
        found = self.screening
        return (*found.study.notes, *found.notes, *(self.edited.notes if self.edited else ()))

    def figures(self) -> dict[str, Any]:
        return self.screening.figures(self.rows) | {"edited": self.edited and self.edited.figures()}

    def sections(self) -> Iterator[Section]:
        yield from self.screening.sections(self.listed)
        if self.edited:
            yield Heading("What if the tree were different?")
            yield Bullets([f"{edit}." for edit in self.edited.draft.edits])
            yield from self.edited.sections()

    def written(self) -> Sequence[str]:
        return self.files


def screen_and_edit(
    source: Any,
    workers: Workers,
    *,
    model: Any,
    seed: int | None,
    rows: int | None,
    move: Sequence[Sequence[str]],
    merge: Sequence[Sequence[str]],
    drop_level: Sequence[int],
    out: str | None,
    out_hierarchy: str | None,
    out_study: str | None,
) -> ScreeningAndEdits:
    """`audit`, `Screening.edit` and their files. What cannot work is refused before training."""
    taken, queue = input_files(source), targets.queue(has_pictures=False)
    for path, kind in (out, queue), (out_hierarchy, targets.HIERARCHY), (out_study, targets.STUDY):
        if path is not None:
            targets.check_target(path, kind, *taken)
            taken.append(path)
    if out_hierarchy and not (move or merge or drop_level):
        edits = option("move") + ", " + option("merge") + " or " + option("drop_level")
        raise InputError(option("out_hierarchy") + " needs an edit: " + edits + ".")
    source = _opened(source, model, seed, workers.progress)
    dataset = source.dataset if isinstance(source, Study) else source
    draft = named_edits(dataset, move, merge, drop_level)
    if isinstance(source, Study):
        source = replace(source, jobs=workers.jobs)
        if out:
            require_rows(source)
        if draft.edits:
            require_editing(source)

    first = workers.stage(0, 0.8 if draft.edits else 1)
    found = audit(source, model=model, seed=seed, jobs=workers.jobs, progress=first.progress)
    last = workers.stage(0.8, 1, "With the edits: ")
    edited = found.try_out(draft, None, last) if draft.edits else None

    files = []
    if out:
        has_study = isinstance(source, Study) or bool(out_study)
        files += _write_queue(found, rows or QUEUE_ROWS, out, has_study)
    if out_hierarchy and edited:
        files += edited.save_hierarchy(out_hierarchy)
        files.append(f"Wrote the edited hierarchy to {out_hierarchy}.")
    if out_study:
        study = edited.study if edited else found.study
        save(study, out_study, study.policy or study.choose())
        files.append(f"Wrote {out_study}.")
    listed = rows if rows and not out else min(rows or LISTED, LISTED)
    return ScreeningAndEdits(found, edited, rows or QUEUE_ROWS, listed, files)


def _write_queue(found: Screening, rows: int, out: str, has_study: bool) -> list[str]:
    """Gives the sentences that say so."""
    if not len(found.doubted):
        return [f"No label is suspect, so {out} was not written."]
    queue = found.queue(rows)
    start = "the study" if has_study else "a study of this table, from “lbrm fit” or --out-study"
    return [
        *queue.save(out),
        f"Wrote {count(len(queue), 'suspect label')} to {out}. Fill in the column “decision”. "
        f"Then give “lbrm learn” {start}, and that file.",
    ]
