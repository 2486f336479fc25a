"""From a dataset to a study."""

from dataclasses import replace
from typing import Any

from lbrm import models
from lbrm._utils import limits
from lbrm._utils.parallel import Workers
from lbrm.dataset.copies import with_copies
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.split import HELD_OUT, Split
from lbrm.models.index import Index
from lbrm.models.logged import LogModel
from lbrm.models.model import ImportedModel, Model
from lbrm.models.temperature import calibrate
from lbrm.studies.queue_keys import INDEX, learned_keys
from lbrm.studies.scoring import model_outputs
from lbrm.studies.study import Study

IMPORTED, LOG = "imported", "log"


def build_study(
    dataset: Dataset, recipe: Any, seed: int, workers: Workers, split: Split | None = None
) -> Study:
    """Split the rows and train, unless the dataset already holds probabilities."""
    if split is None:
        dataset = with_copies(dataset)  # an earlier release has not looked for any
        split = dataset.split(seed)
    if dataset.log:
        learned = LogModel.fit(dataset.take(split.rows("train")))
        return _assemble(dataset, split, learned, LOG, seed, workers)
    if given := dataset.imported:
        imported = ImportedModel.of(given)
        if given.calibrate is not False:
            imported, split = calibrate(imported, dataset, split, seed, bool(given.calibrate))
        if given.calibrate is None:
            settled = replace(given, calibrate=imported.calibration_rows > 0)
            dataset = replace(dataset, imported=settled)
        return _assemble(dataset, split, imported, IMPORTED, seed, workers)
    training = dataset.take(split.rows("train"))
    model = with_index(models.train(recipe, training, seed, workers.stage(0, 0.9)), training)
    return _assemble(dataset, split, model, recipe, seed, workers.stage(0.9, 1))


def with_index(model: Model, training: Dataset) -> Model:
    """Of the training rows that are a coding index's entries, if there are any."""
    rows = [row for row, key in learned_keys(training).items() if key.queue == INDEX]
    if not (rows and model.evidence):
        return model
    words = training.features.words.iloc[rows]
    column = words.ne("").sum().idxmax()  # an entry is blank in the others
    index = Index.of(training.hierarchy, column, words[column], training.labels[rows])
    return replace(model, evidence=replace(model.evidence, index=index))  # type: ignore[type-var]


def _assemble(
    dataset: Dataset, split: Split, model: Model, recipe: Any, seed: int, workers: Workers
) -> Study:
    """Bundle a trained model, keeping its held-out outputs if they are small enough."""
    outputs = {}
    parts = {part: rows for part in HELD_OUT if len(rows := split.rows(part))}
    is_top_k = dataset.imported and dataset.imported.top_k  # whose rows are smaller than outputs
    if not is_top_k and sum(map(len, parts.values())) * len(dataset.hierarchy) <= limits.KEPT_CELLS:
        for at, (part, rows) in enumerate(parts.items()):
            outputs[part] = model_outputs(model, dataset, rows, workers.stage(at / 2, (at + 1) / 2))
    return Study(dataset, split, model, recipe, seed, outputs, jobs=workers.jobs)
