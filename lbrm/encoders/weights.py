"""Finding an encoder's files, in a local folder or on Hugging Face."""

from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from lbrm._utils.errors import InputError, option, quote
from lbrm._utils.parallel import Workers
from lbrm.dataset.spec import Pretrained
from lbrm.encoders.model_folder import WEIGHTS, ModelFolder

PICTURE_ENCODER = "facebook/dinov2-small"
TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

_FILES = [WEIGHTS, "*.json", "*.txt", "*.model"]  # no pickles, and no code
_OTHER_FOLDERS = "[!0-9]*/*"  # those of sentence-transformers' modules are numbered


def identify(name: str, workers: Workers, notes: list[str] | None = None) -> Pretrained:
    folder = _folder(name, None, workers)
    if folder.lacks_pooling_file and notes is not None:
        notes.append(
            f"The encoder {quote(name)} lacks {folder.pooling_file}, so a text’s vector is the "
            "mean of its tokens, whatever its makers meant."
        )
    is_local = Path(name).is_dir()
    return Pretrained(
        name=str(folder.path) if is_local else name,
        revision="" if is_local else folder.path.name,
        digest=folder.weights_digest,
        kind=folder.kind,
        settings=folder.settings_digest,
        pooling=folder.pooling,
        prompt=folder.prompt,
        pools_prompt=folder.pools_prompt,
        most_tokens=folder.most_tokens,
        lower_case=folder.lower_case,
    )


def folder_of(encoder: Pretrained, workers: Workers) -> Path:
    """Refuses any files but the recorded ones, since a model trained on those fits no others."""
    _require_extra()
    revision = encoder.revision or None
    folder = _at_hand(encoder.name, revision)
    if not folder or folder.fault or _difference(encoder, folder):
        folder = _folder(encoder.name, revision, workers)
    if difference := _difference(encoder, folder):
        raise InputError(
            f"the encoder {quote(encoder.name)} has {difference} than this study was trained "
            "with. Give a folder with the right ones by " + option("encoder") + ", or train again."
        )
    return folder.path


def _difference(encoder: Pretrained, folder: ModelFolder) -> str:
    if folder.weights_digest != encoder.digest:
        return "other weights"
    if encoder.settings and folder.settings_digest != encoder.settings:
        return "other configuration or tokenizer files"
    return ""


def _require_extra() -> None:
    if not all(map(find_spec, ("torch", "transformers"))):
        raise InputError(
            "pictures and text encoders need the extra lbrm[encoders]. Install it from the "
            'project’s folder with: pip install ".[encoders]"'
        )


def _folder(name: str, revision: str | None, workers: Workers) -> ModelFolder:
    _require_extra()
    is_local = Path(name).is_dir()
    folder = ModelFolder(Path(name).resolve()) if is_local else _from_hub(name, revision, workers)
    if folder.fault:
        raise InputError(f"{quote(name)} is no encoder that can be used: {folder.fault}.")
    return folder


def _at_hand(name: str, revision: str | None) -> ModelFolder | None:
    """The local folder, or as much of the model as was downloaded before."""
    from huggingface_hub import try_to_load_from_cache

    if Path(name).is_dir():
        return ModelFolder(Path(name).resolve())
    with suppress(ValueError):  # not the name of any model
        if isinstance(found := try_to_load_from_cache(name, "config.json", revision=revision), str):
            return ModelFolder(Path(found).parent)
    return None


def _from_hub(name: str, revision: str | None, workers: Workers) -> ModelFolder:
    from huggingface_hub import snapshot_download

    def fetch(offline: bool) -> ModelFolder:
        path = snapshot_download(
            name,
            revision=revision,
            allow_patterns=_FILES,
            ignore_patterns=_OTHER_FOLDERS,
            local_files_only=offline,
        )
        return ModelFolder(Path(path))

    with suppress(OSError, ValueError):
        folder = fetch(offline=True)
        if not (folder.fault or folder.lacks_pooling_file):
            return folder
    workers.report(0, f"Downloading {name}")
    try:
        return fetch(offline=False)
    except Exception as error:  # the hub, its HTTP client and the disk each have their own
        partial = _at_hand(name, revision)
        if partial and not partial.fault and partial.lacks_pooling_file:
            return partial  # as earlier releases left it
        advice = "Only a part has come so far: try again." if partial else "Check its name."
        raise InputError(
            f"the encoder {quote(name)} is not a folder, and could not be downloaded "
            f"({_cause(error)}). {advice} With no network, copy the model’s files into a local "
            "folder, and give that folder by " + option("encoder") + "."
        ) from None


def _cause(error: BaseException) -> str:
    for each in (error, error.__cause__):
        if status := getattr(getattr(each, "response", None), "status_code", None):
            return f"the server refused, with status {status}"
    return type(error).__name__
