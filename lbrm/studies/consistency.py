"""Whether the parts of a study that was read from a file fit each other."""

import numpy as np
import pandas as pd

from lbrm.core.policy import Policy
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import Features
from lbrm.dataset.spec import PICTURES, TEXTS, LogColumns, NumberColumn, TableSpec
from lbrm.dataset.split import HELD_OUT, OPEN, PARTS, SET_ASIDE
from lbrm.encoders.model_folder import POOLINGS
from lbrm.models.model import LostModel
from lbrm.studies.study import Study


def check_consistency(study: Study) -> None:
    """Raises a ValueError, or whatever else arrays of the wrong shape give rise to."""
    checks = {
        "rows": lambda: _rows_fit(study.dataset) and _split_fits(study),
        "policy": lambda: study.policy and _policy_fits(study, study.policy),
        "columns": lambda: _spec_fits(study.spec),
        "probabilities": lambda: _outputs_fit(study),
        "model": lambda: _model_fits(study),
    }
    for what, fits in checks.items():
        if not fits():
            raise ValueError(f"its parts do not fit together: see its {what}")


def _rows_fit(data: Dataset) -> bool:
    features, rows, nodes = data.features, len(data), len(data.hierarchy)
    optional = (data.parts, data.weights, data.groups, data.copies, data.original_labels)
    return (
        features.numbers.shape == (rows, len(features.schema.numbers))
        and len(features.words) == rows
        and {*features.schema.categories, *features.schema.texts} <= set(features.words)
        and all(each.shape == (rows,) for each in (data.labels, *optional) if each is not None)
        and {len(data.thumbnails), len(data.extras)} <= {0, rows}
        and data.id_column in (None, *data.extras)
        and 0 <= data.labels.min() <= data.labels.max() < nodes
        and -nodes <= data.truth.min() <= data.truth.max() < nodes
        and (not data.log or _answers_fit(data, data.log))
        and (data.parts is None or OPEN <= data.parts.min() <= data.parts.max() < len(PARTS))
        and all(each is None or each.min() >= 0 for each in (data.groups, data.copies))
        and (data.weights is None or 0 <= data.weights.min() <= data.weights.max() < np.inf)
    )


def _answers_fit(data: Dataset, log: LogColumns) -> bool:
    return bool(np.isin(data.features.numbers[:, : log.slots], range(len(data.hierarchy))).all())


def _split_fits(study: Study) -> bool:
    parts, pitfalls = study.split.parts, study.saved_pitfalls
    return (
        parts.shape == (len(study.dataset),)
        and SET_ASIDE <= parts.min() <= parts.max() < len(PARTS)
        and all(len(study.split.rows(part)) for part in HELD_OUT)
        and (pitfalls is None or pitfalls.twins.shape == parts.shape)
    )


def _policy_fits(study: Study, policy: Policy) -> bool:
    lines = policy.prices.lines if policy.prices else ()
    nodes = [node for line in lines for node in (line.answer, line.truth or 0)]
    prints = policy.basis.fingerprints if policy.basis else None
    is_hashes = prints is None or (prints.shape[1] == 3 and prints.dtype == np.uint64)
    return is_hashes and all(0 <= node < len(study.hierarchy) for node in nodes)


def _spec_fits(spec: TableSpec) -> bool:
    numbers = (*spec.numbers, *(spec.ranked.scores if spec.ranked else ()))
    marks = {column.decimal for column in numbers if isinstance(column, NumberColumn)}
    return marks <= {".", ",", None} and all(
        each.encoder.kind in (PICTURES, TEXTS) and set(each.encoder.pooling) <= set(POOLINGS)
        for each in spec.embedded
    )


def _outputs_fit(study: Study) -> bool:
    if not study.has_rows and set(study.outputs) != set(HELD_OUT):
        return False
    return all(
        outputs.shape == (len(study.part(part)), _width(study)) and np.isfinite(outputs.sum())
        for part, outputs in study.outputs.items()
    )


def _model_fits(study: Study) -> bool:
    """By trying it on a made-up row."""
    if isinstance(study.model, LostModel):
        return True
    schema = study.spec.schema
    words = pd.DataFrame({name: ["a"] for name in (*schema.categories, *schema.texts)}, [0])
    row = Features(schema, np.ones((1, len(schema.numbers))), words)
    if study.model.evidence:
        study.model.evidence.far_outside(row)
    with np.errstate(all="ignore"):
        return study.model.outputs(study.hierarchy, row).shape == (1, _width(study))


def _width(study: Study) -> int:
    tree = study.hierarchy
    return int(tree.first_edge[-1]) if study.model.per_edge else len(tree.leaves)
