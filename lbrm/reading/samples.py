"""The bundled samples, which go through the same readers as users' files."""

import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from lbrm.base.errors import InputError, quote, suggest
from lbrm.data.dataset import Card, Dataset
from lbrm.reading.options import Options
from lbrm.reading.source import read_dataset

SAMPLES = ("foods", "diagnoses", "things", "bacteria", "clothes")

_PACKAGE = Path(__file__).parent.parent
#: Where app.py, pages/ and sample_data/ are: inside an installed package, or beside a checkout's.
HOME = _PACKAGE / "_home" if (_PACKAGE / "_home").is_dir() else _PACKAGE.parent


@cache
def _description(name: str) -> dict[str, Any]:
    if name not in SAMPLES:
        raise InputError(
            f"there is no sample {quote(name)}.{suggest(name, SAMPLES)} "
            f"The samples are {', '.join(SAMPLES)}."
        )
    return tomllib.loads((HOME / "sample_data" / name / "card.toml").read_text(encoding="utf-8"))


def sample_card(name: str) -> Card:
    card = _description(name)
    return Card(name, card["noun"], card["task"], card["credit"], tuple(card.get("picture", ())))


def sample_source(name: str) -> tuple[Path, Options]:
    source, folder = dict(_description(name)["source"]), HOME / "sample_data" / name
    if "hierarchy" in source:
        source["hierarchy"] = folder / source["hierarchy"]
    return folder / source.pop("file"), Options(**source)


def read_sample(name: str, given: Options | None = None) -> Dataset:
    """With the card's options, except where others are ``given``."""
    path, options = sample_source(name)
    changes = {
        key: value
        for key, value in vars(given or Options()).items()
        if value is not None and (key in ("hierarchy", "test") or value != getattr(Options(), key))
    }
    return replace(read_dataset(path, replace(options, **changes)), card=sample_card(name))
