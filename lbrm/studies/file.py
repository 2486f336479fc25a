"""The ``.lbrm`` file: a zip of versioned JSON and plain arrays."""

import json
import zipfile
from dataclasses import replace
from typing import IO, Any

import numpy as np
from scipy import sparse

from lbrm._utils import limits
from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, count, within
from lbrm._utils.notes import note
from lbrm._utils.parallel import Workers
from lbrm.core.policy import Policy
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import Features
from lbrm.dataset.split import HELD_OUT, TRAIN, Split
from lbrm.io.files import File, FileLike, check_unpacked, damaged_as
from lbrm.models.model import LostModel, Model
from lbrm.studies.archive import Archive
from lbrm.studies.consistency import check_consistency
from lbrm.studies.format import FORMAT, VERSION, from_manifest, to_manifest
from lbrm.studies.migrations import migrate
from lbrm.studies.origin import Origin, data_hash
from lbrm.studies.redaction import redacted
from lbrm.studies.scoring import model_outputs
from lbrm.studies.study import Study
from lbrm.studies.tour import TourStep

_MANIFEST_NAME = "study.json"
_MOST_BYTES = 2 * limits.UNPACKED_BYTES


def write_study(study: Study, policy: Policy, stream: IO[bytes], rows: bool) -> Study:
    """Returns the study as the file holds it."""
    known = study.origin.data_hash if study.origin else ""
    origin = Origin.now(data_hash(study.dataset) if study.has_rows else known)
    notes: list[str] = []
    if not rows:
        study, policy, notes = redacted(study, policy)
    study = replace(_storable(study, rows, notes), policy=policy, origin=origin)
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        manifest = json.dumps(to_manifest(study, Archive(archive)), allow_nan=False)
        archive.writestr(_MANIFEST_NAME, manifest)
        if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
            raise InputError(
                f"the study would take more than {limits.size(_MOST_BYTES)}, the most that can be "
                "opened again. Save it without its rows, or use a smaller model."
            )
    return study


def _storable(study: Study, rows: bool, notes: list[str]) -> Study:
    dataset, numbers = study.dataset, study.dataset.features.numbers
    cells = numbers.nnz if sparse.issparse(numbers) else numbers.shape[0] * numbers.shape[1]
    held_out = np.flatnonzero(study.split.parts > TRAIN)
    most = max(100, limits.KEPT_CELLS // len(study.hierarchy))
    model, parts, outputs = _storable_model(study), study.split.parts, dict(study.outputs)
    if (
        rows
        and study.has_rows
        and cells <= limits.KEPT_CELLS
        and (outputs or dataset.imported or len(held_out) <= most)
    ):
        dataset = replace(dataset, features=dataset.features.loaded())
        # Imported probabilities are the rows themselves.
        outputs = {} if dataset.imported else outputs
        return replace(study, dataset=dataset, model=model, outputs=outputs)
    if rows and study.has_rows:
        notes.append("The rows are too large for a study file, and were left out.")
    if not outputs:
        if len(held_out) > most:
            what = "Only evenly spread held-out rows are kept, so figures differ a little"
            held_out = held_out[np.linspace(0, len(held_out) - 1, most).astype(int)]
            notes.append(note(what, most, "row", f"row {held_out[1] + 1}"))
        for part in HELD_OUT:
            if len(kept := np.intersect1d(study.part(part).rows, held_out)):
                outputs[part] = model_outputs(study.model, dataset, kept, Workers(study.jobs))
    # Built anew, so that a field which is not named here cannot give a row away.
    truth = dataset.truth[held_out]
    bare = Dataset(
        dataset.hierarchy,
        truth % len(dataset.hierarchy),
        Features.from_numbers(np.empty((len(held_out), 0))),
        imported=dataset.imported,
        card=dataset.card,
        notes=tuple(notes),  # the readers' own quote cells
        spec=study.spec,
        weights=dataset.weights_of(held_out),
        groups=dataset.groups_of(held_out),
        shares=dataset.shares,
        name_vectors=dataset.name_vectors,
        copies=None if dataset.copies is None else dataset.copies[held_out],
        original_labels=truth if (truth < 0).any() else None,
    )
    found = replace(study.pitfalls, twins=study.pitfalls.twins[held_out])
    return Study(
        bare,
        Split(parts[held_out]),
        model,
        study.recipe,
        study.seed,
        outputs,
        saved_pitfalls=found,
        rounds=study.rounds,
        tour=tuple(_renumbered(step, held_out) for step in study.tour),
    )


def _renumbered(step: TourStep, kept: Ints) -> TourStep:
    """For a study that has only the ``kept`` rows. What was typed over a row may quote it."""
    view = {name: value for name, value in step.view.items() if name != "own"}
    for at in np.flatnonzero(kept.astype(str) == view.pop("row", "")):
        view["row"] = str(at)
    return replace(step, view=view)


def _storable_model(study: Study) -> Model:
    return study.model if study.model.is_storable else LostModel(study.model_name)


def read_study(source: FileLike) -> Study:
    file = File.of(source)
    with within(file.name):
        file.expect(b"PK\x03\x04", most=_MOST_BYTES)
        with damaged_as("study file"), file.open() as stream, zipfile.ZipFile(stream) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            check_unpacked(unpacked, _MOST_BYTES)
            limits.require_memory(
                2 * unpacked, "opening it", "Close other programs, or save it without its rows."
            )
            study = from_manifest(_manifest(archive), Archive(archive))
            check_consistency(study)
            return study


def _manifest(archive: zipfile.ZipFile) -> Any:
    manifest = (
        json.loads(archive.read(_MANIFEST_NAME)) if _MANIFEST_NAME in archive.namelist() else {}
    )
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise InputError(
            "it is not an LBRM study. Make one with “lbrm fit”, or on the Decide page."
        )
    if type(manifest.get("version")) is not int or manifest["version"] < 1:
        raise ValueError("its version must be a whole number from 1")
    if manifest["version"] > VERSION:
        raise InputError(
            f"it has format version {manifest['version']}, and this release reads up to {VERSION}. "
            "It comes from a newer release: upgrade lbrm to open it."
        )
    return migrate(manifest)


def contents(study: Study, policy: Policy, rows: bool = True) -> list[str]:
    """What a file of this study holds, in words."""
    tree, model = study.hierarchy, _storable_model(study)
    lines = [f"The hierarchy ({count(len(tree), 'node')}), the column names and the policy."]
    if isinstance(model, LostModel):
        lines.append(f"No model: {model.name} cannot be stored, so new rows cannot be answered.")
    elif not study.dataset.imported:
        which = "their words and category values"
        if not rows:
            which = "the words and category values that several of them share"
        lines.append(
            f"The {study.model_name} model. It is made from the training rows, and holds {which}, "
            "and summaries of their numbers."
        )
        if not rows and model.has_rare_terms and (model.vocabularies or model.categories):
            lines.append("If that changes its answers, a tuned setting is chosen again.")
    lines += [
        f"The name of the encoder {column.encoder.name} and a hash of its weights, but not the "
        "weights."
        for column in study.spec.embedded
    ]
    held_out = int(np.count_nonzero(study.split.parts > TRAIN))
    lines.append(f"The probabilities and true classes of {count(held_out, 'held-out row')}.")
    if policy.basis and policy.basis.fingerprints is not None:
        lines.append(f"Hashes of the {policy.basis} that chose the setting, to know them again.")
    if rows and study.has_rows:
        also = ", and a thumbnail of each" if study.dataset.thumbnails else ""
        lines.append(f"All {count(len(study.dataset), 'row')}, with their ids and values{also}.")
    else:
        lines.append("No row’s id or values.")
    return lines
