"""Finding an encoder's files, in a local folder or on Hugging Face."""

import hashlib
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from lbrm.base.errors import InputError, option, quote
from lbrm.base.parallel import Workers
from lbrm.data.spec import PICTURES, TEXTS, Pretrained

PICTURE_ENCODER = "facebook/dinov2-small"
TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

_WEIGHTS = "model*.safetensors"
_FILES = [_WEIGHTS, "*.json", "*.txt", "*.model"]  # no pickles, and no code


def identify(name: str, workers: Workers) -> Pretrained:
    folder = _folder(name, None, workers)
    kind = PICTURES if (folder / "preprocessor_config.json").is_file() else TEXTS
    if Path(name).is_dir():
        return Pretrained(str(folder), "", _digest(folder), kind)
    return Pretrained(name, folder.name, _digest(folder), kind)


def folder_of(encoder: Pretrained, workers: Workers) -> Path:
    """Refuses any weights but the recorded ones, since a model trained on those fits no others."""
    folder = _folder(encoder.name, encoder.revision or None, workers)
    if _digest(folder) != encoder.digest:
        raise InputError(
            f"the encoder {quote(encoder.name)} has other weights than this study was trained "
            "with. Give a folder with the right ones by " + option("encoder") + ", or train again."
        )
    return folder


def _folder(name: str, revision: str | None, workers: Workers) -> Path:
    if not all(map(find_spec, ("torch", "transformers"))):
        raise InputError(
            "pictures and text encoders need the extra lbrm[encoders]. Install it from the "
            'project’s folder with: pip install ".[encoders]"'
        )
    folder = Path(name).resolve() if Path(name).is_dir() else _from_hub(name, revision, workers)
    if not _is_model(folder):
        raise InputError(
            f"{quote(name)} is no encoder that can be used: it needs config.json and "
            "model.safetensors. Pickled weights (.bin, .pt) are never opened."
        )
    return folder


def _is_model(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob(_WEIGHTS))


def _from_hub(name: str, revision: str | None, workers: Workers) -> Path:
    from huggingface_hub import snapshot_download

    def fetch(offline: bool) -> Path:
        return Path(
            snapshot_download(
                name,
                revision=revision,
                allow_patterns=_FILES,
                ignore_patterns="*/*",
                local_files_only=offline,
            )
        )

    with suppress(OSError, ValueError):
        if _is_model(folder := fetch(offline=True)):
            return folder
    workers.report(0, f"Downloading {name}")
    try:
        return fetch(offline=False)
    except Exception as error:  # the hub, its HTTP client and the disk each have their own
        raise InputError(
            f"the encoder {quote(name)} is not a folder, and could not be downloaded "
            f"({type(error).__name__}). Check its name. With no network, copy the model’s files "
            "into a local folder, and give that folder by " + option("encoder") + "."
        ) from None


def _digest(folder: Path) -> str:
    files = sorted(folder.glob(_WEIGHTS))
    return _digest_of(tuple((file, file.stat().st_mtime_ns) for file in files))


@lru_cache
def _digest_of(files: tuple[tuple[Path, int], ...]) -> str:
    digest = hashlib.sha256()
    for file, _ in files:
        with file.open("rb") as stream:
            hashlib.file_digest(stream, lambda: digest)
    return digest.hexdigest()
