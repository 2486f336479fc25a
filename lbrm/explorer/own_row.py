"""A row that the user types or drops: a held-out row with some cells changed, or a picture."""

import base64
import binascii
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from PIL import ImageOps

from lbrm._utils.errors import InputError, quote, within
from lbrm._utils.parallel import Workers
from lbrm.core.beliefs import Beliefs
from lbrm.core.policy import Policy
from lbrm.core.rules import Rule
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.spec import NumberColumn
from lbrm.encoders.weights import PICTURE_ENCODER, TEXT_ENCODER
from lbrm.explorer.risk_paths import risk_paths
from lbrm.explorer.thumbnails import has_pictures
from lbrm.explorer.view import View
from lbrm.io.cells import is_blank
from lbrm.io.embedding import embed
from lbrm.io.pictures import decode
from lbrm.io.typed import read_typed
from lbrm.studies.predictor import Predictor
from lbrm.studies.study import Study

_MOST_BOXES = 24


def cells_of(study: Study, row: int) -> dict[str, Any]:
    """By feature. They are blank in a study without rows."""
    cells: dict[str, Any] = dict.fromkeys(study.spec.schema.names, "")
    if study.has_rows:
        cells |= study.dataset.features.take(np.array([row])).frame().iloc[0].to_dict()
    return cells


def editable(study: Study, cells: Mapping[str, Any]) -> list[str]:
    """The features that mean something to a person. A model's own scores come largest first."""
    schema = study.spec.schema
    numbers = [name for name in schema.numbers if name not in study.spec.embeddings]
    if study.dataset.imported and study.has_rows:
        numbers.sort(key=cells.__getitem__, reverse=True)
    return [*schema.texts, *schema.categories, *numbers]


def as_typed(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    return "" if np.isnan(cell) else np.format_float_positional(cell, 6, True, False, "-")


def form(study: Study, row: int) -> dict[str, Any]:
    """What the explorer offers to change."""
    cells, texts = cells_of(study, row), study.spec.schema.texts
    names = [] if _is_pixels(study) else editable(study, cells)
    return {
        "boxes": [
            {"name": name, "value": as_typed(cells[name]), "isText": name in texts}
            for name in names[:_MOST_BOXES]
        ],
        "more": max(0, len(names) - _MOST_BOXES),
        "takesPicture": bool(study.spec.picture) or _is_pixels(study),
    }


def example(
    study: Study, predictor: Predictor, rules: Sequence[Rule], row: int, own: Mapping[str, Any]
) -> dict[str, Any]:
    """``own`` has the ``cells`` that were typed over the row, and a ``picture`` as a data URL."""
    cells = cells_of(study, row)
    for name, text in own["cells"].items():
        with within(quote(name)):
            cells[name] = with_decimal_point(text) if name in study.spec.schema.numbers else text
    if own["picture"]:
        cells |= _picture_cells(study, predictor, own["picture"])
    beliefs, warning = edited_beliefs(predictor, cells)
    texts = (own["cells"].get(name) for name in study.spec.schema.texts)
    title = next(filter(None, texts), "Your picture" if own["picture"] else "Your own values")
    about: dict[str, Any] = {"title": title, "id": "", "facts": [], "problem": warning}
    if own["picture"]:
        about["picture"] = own["picture"]
    return about | risk_paths(beliefs, rules)[0]


def for_file(
    study: Study, policy: Policy, rules: Sequence[Rule], view: View, shown: Dataset
) -> dict[str, Any]:
    """For a tour's step in an offline file: what differs from the row that it started from.

    What was typed over a row may quote it, so a file without rows shows only the risk path.
    Writing a file loads no encoder but the two usual ones, since a name can mean a download.
    """
    encoders = {column.encoder.name for column in study.spec.embedded}
    if not view.own or view.row is None or encoders - {PICTURE_ENCODER, TEXT_ENCODER}:
        return {}
    try:
        found = example(study, study.predictor(policy), rules, view.row, view.own)
    except InputError:
        return {}  # the app, too, then shows the row that it started from
    if shown is not study.dataset:
        found |= {"title": "A row of one’s own", "picture": ""}
    return found | {"problem": ""}


def edited_beliefs(predictor: Predictor, cells: Mapping[str, Any]) -> tuple[Beliefs, str]:
    """Numbers have a decimal point. Probabilities need not sum to 1, and texts are encoded anew."""
    spec, imported = predictor.spec, predictor.imported
    if spec.log:
        return predictor.beliefs_of(pd.DataFrame([cells]))
    units = {each.name: each.unit for each in spec.numbers if isinstance(each, NumberColumn)}
    numbers = tuple(NumberColumn(name, ".", units.get(name, "")) for name in spec.schema.numbers)
    texts = tuple(column for column in spec.embedded if column is not spec.picture)
    encoded = {name for column in texts for name in column.features}
    cells = {name: cell for name, cell in cells.items() if name not in encoded}
    if imported and not imported.logits:
        cells = {name: cell or 0.0 for name, cell in cells.items()}
    lenient = replace(
        predictor,
        spec=replace(spec, numbers=numbers, embedded=texts, ranked=None),
        imported=replace(imported, normalise=True, top_k=False) if imported else None,
    )
    return lenient.beliefs_of(pd.DataFrame([cells]))


def with_decimal_point(text: str) -> str:
    """A typed number, with no groups. Or a blank: all else is refused."""
    try:
        value, unit = read_typed(text, measured=True, units=None)
    except InputError:
        if is_blank(pd.Series([text.strip()], dtype="str")).item():
            return text
        raise
    return f"{value!r} {unit}".strip()


def _is_pixels(study: Study) -> bool:
    return has_pictures(study.dataset) and not study.dataset.thumbnails


def _picture_cells(study: Study, predictor: Predictor, url: str) -> dict[str, float]:
    try:
        data = base64.b64decode(url.partition(",")[2])
    except binascii.Error:
        raise InputError("the picture did not arrive whole.") from None
    if column := predictor.spec.picture:
        found = embed(column.encoder, ["own"], lambda _: data, Workers(1))["own"]
        if found.vector is None:
            raise InputError(f"the picture cannot be read: {found.fault}.")
        return dict(zip(column.features, found.vector.tolist(), strict=True))
    height, width = study.dataset.card.picture
    greys = ImageOps.pad(decode(data).convert("L"), (width, height), color=255)
    ink = 255.0 - np.asarray(greys).ravel()
    return dict(zip(study.spec.schema.numbers, ink.tolist(), strict=True))
