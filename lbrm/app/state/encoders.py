"""The encoders that the app may load. Its host decides, since a name can mean a download."""

import os

from lbrm._utils.errors import InputError, quote
from lbrm.encoders.weights import PICTURE_ENCODER, TEXT_ENCODER
from lbrm.studies.predictor import Predictor


def added() -> list[str]:
    return [name.strip() for name in os.environ.get("LBRM_ENCODERS", "").split(",") if name.strip()]


def offered() -> list[str]:
    return list(dict.fromkeys([PICTURE_ENCODER, TEXT_ENCODER, *added()]))


def permitted(predictor: Predictor) -> Predictor:
    """An uploaded study must not make the server fetch a model, or look into a folder."""
    known = {*offered(), *map(os.path.realpath, added())}
    for column in predictor.spec.embedded:
        if column.encoder.name not in known:
            raise InputError(
                f"this study needs the encoder {quote(column.encoder.name)}, which this app does "
                "not offer. Start the app with that name in LBRM_ENCODERS."
            )
    return predictor
