"""What a study that is saved without its rows must not spell out: anything of one row alone."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from lbrm._utils.errors import InputError, quote
from lbrm._utils.notes import Note, as_note
from lbrm._utils.parallel import Workers
from lbrm.core.policy import Policy
from lbrm.dataset.features import folded
from lbrm.dataset.pitfalls import Pitfalls
from lbrm.models.rare_terms import Sharing, without_rare_terms
from lbrm.studies.scoring import model_outputs
from lbrm.studies.study import Study
from lbrm.studies.tour import TourStep
from lbrm.studies.tuning import retune

_WORD, _QUOTED = re.compile(r"\w+"), re.compile("“(.*?)”(?!\\w)")
_LEFT_OUT = "Words and values that only one row had were left out of the model"


def redacted(study: Study, policy: Policy) -> tuple[Study, Policy, list[str]]:
    """The study and its policy, with notes on what changed. The rows themselves are still there."""
    rows = study.split.rows("train") if study.has_rows else None
    model, had_any = study.model, False
    if model.has_rare_terms and model.is_storable:
        model, had_any = without_rare_terms(model, Sharing.of(study.dataset, study.spec, rows))
    clean = replace(study, model=model, saved_pitfalls=_pitfalls(study), tour=_tour(study))
    if not had_any:
        return clean, policy, []
    notes = [f"{_LEFT_OUT}, so some answers differ."]
    if study.has_rows:
        outputs = {
            part: model_outputs(model, study.dataset, study.split.rows(part), Workers(study.jobs))
            for part in study.outputs
        }
        clean = replace(clean, outputs=outputs)
        if policy.basis and study.tunes_to(policy):
            return clean, _retuned(policy, clean), notes
    else:
        notes.append(
            "An earlier release saved this study without its rows. Its held-out figures are those "
            "of the whole model, and rare words and values could only be told by their rank. Fit "
            "it again to be sure of both."
        )
    if policy.promise:
        notes.append("The promise was dropped: the rows that it rested on cannot be asked again.")
    return clean, replace(policy, promise=None), notes


def _retuned(policy: Policy, study: Study) -> Policy:
    """A promise must rest on the model that is handed out."""
    try:
        return replace(retune(policy, study.validation), basis=policy.basis)
    except InputError as error:
        raise InputError(
            "without the words and values that only one row had, the model cannot keep this "
            "promise. Promise less, or save the study with its rows. " + error.message
        ) from None


def _pitfalls(study: Study) -> Pitfalls:
    """Its warnings quote only classes, columns and the numbers of rows."""
    tree, spec = study.hierarchy, study.spec
    names = {*tree.names, *tree.paths, *tree.ids, *spec.columns, *spec.labels.columns}
    public = set(map(quote, names))

    def shown(found: re.Match[str]) -> str:
        return found[0] if found[0] in public or re.fullmatch(r"row [\d,]+", found[1]) else "“…”"

    def blank(text: str) -> str:
        return _QUOTED.sub(shown, text)

    def blanked(warning: str) -> Note:
        note = as_note(warning)
        parts = (blank(part) if isinstance(part, str) else part for part in note.parts)
        return Note(*parts, kind=blank(note.kind), level="warning")

    return replace(study.pitfalls, warnings=tuple(map(blanked, study.pitfalls.warnings)))


def _tour(study: Study) -> tuple[TourStep, ...]:
    """Its captions lose the words that only one row has, in its id or in any other cell."""
    if not study.tour:
        return ()
    wanted = {word for step in study.tour for word in _words(step.caption)}
    wanted -= _words(" ".join(study.hierarchy.names))
    data = study.dataset
    owners = np.stack(Sharing.of(data, study.spec, np.arange(len(data))).owners, axis=1)
    found = [
        (word, *owners[row])
        for frame in (data.features.words, data.extras)
        for _, cells in frame.items()
        for row, cell in enumerate(cells)
        for word in _words(str(cell)) & wanted
    ]
    counts = pd.DataFrame(found).groupby(0).nunique().min(axis=1) if found else pd.Series()
    rare = set(counts.index[counts == 1])

    def shown(word: re.Match[str]) -> str:
        return "…" if folded(word[0]) in rare else word[0]

    return tuple(replace(step, caption=_WORD.sub(shown, step.caption)) for step in study.tour)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(folded(text)))
