"""The bundled samples, which go through the same readers as users' files."""

import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from lbrm._utils.errors import InputError, quote, suggest
from lbrm._utils.parallel import Workers
from lbrm.dataset.dataset import Card, Dataset
from lbrm.dataset.spec import Pretrained
from lbrm.io.columns.embedded import Shipped
from lbrm.io.options import Options
from lbrm.io.source import read_dataset

SAMPLES = ("foods", "diagnoses", "things", "bacteria", "clothes", "drawings")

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
    if "encoder" in source:
        source["encoder"] = Shipped(Pretrained(**source["encoder"]), folder / "embeddings.sqlite")
    return folder / source.pop("file"), Options(**source)


def read_sample(name: str, given: Options | None = None, workers: Workers | None = None) -> Dataset:
    """With the card's options, except where others are ``given``."""
    path, options = sample_source(name)
    options = (given or Options()).with_defaults(vars(options))
    return replace(read_dataset(path, options, workers), card=sample_card(name))
