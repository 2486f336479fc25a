"""What the files of an encoder's folder say about it."""

import hashlib
import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from lbrm._utils.errors import InputError, quote
from lbrm.dataset.spec import PICTURES, TEXTS

WEIGHTS = "model*.safetensors"
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")
_PROCESSORS = ("preprocessor_config.json", "processor_config.json")
_TEXT_SETTINGS = "sentence_bert_config.json"
#: With the weights, these shape every vector.
_SETTINGS = ("config.json", "tokenizer_config.json", "merges.txt", *_VOCABULARIES, *_PROCESSORS)
#: Keys of config.json that only models of pictures have.
_OF_PICTURES = {"vision_config", "image_size", "num_channels", "pretrained_cfg"}
#: These read bytes or characters, and need no vocabulary.
_WITHOUT_VOCABULARY = ("ByT5Tokenizer", "CanineTokenizer")
#: The keys of sentence-transformers, in the order in which it joins several poolings.
_POOLING_FLAGS = {
    "cls": "pooling_mode_cls_token",
    "max": "pooling_mode_max_tokens",
    "mean": "pooling_mode_mean_tokens",
    "mean_sqrt_len_tokens": "pooling_mode_mean_sqrt_len_tokens",
    "weightedmean": "pooling_mode_weightedmean_tokens",
    "lasttoken": "pooling_mode_lasttoken",
}
POOLINGS = tuple(_POOLING_FLAGS)


@dataclass(frozen=True)
class ModelFolder:
    path: Path

    @property
    def kind(self) -> str:
        is_for_pictures = _OF_PICTURES & self._json("config.json").keys() or self._has(*_PROCESSORS)
        return PICTURES if is_for_pictures else TEXTS

    @property
    def fault(self) -> str:
        """Why it cannot be used; mostly ""."""
        if "pretrained_cfg" in self._json("config.json"):
            return (
                "it is a timm model, and only those of transformers are read. Use one such as "
                "microsoft/resnet-50"
            )
        if "sampling_rate" in self._json("preprocessor_config.json"):
            return "it is a model of sounds"
        if not (self._has("config.json") and self._has(WEIGHTS)):
            return (
                "it needs config.json and model.safetensors. Pickled weights (.bin, .pt) are "
                "never opened"
            )
        for shard in self._json("model.safetensors.index.json").get("weight_map", {}).values():
            if not (self.path / shard).is_file():
                return f"it lacks {shard}, a part of its weights"
        if self.kind == PICTURES and not self._has(*_PROCESSORS):
            return "it lacks preprocessor_config.json, which says how to prepare a picture"
        reads_bytes = (
            self._json("tokenizer_config.json").get("tokenizer_class") in _WITHOUT_VOCABULARY
        )
        if self.kind == TEXTS and not (reads_bytes or self._has(*_VOCABULARIES)):
            return "it lacks its tokenizer, such as tokenizer.json or vocab.txt"
        return ""

    @property
    def weights_digest(self) -> str:
        return self._digest(WEIGHTS)

    @property
    def settings_digest(self) -> str:
        return self._digest(*_SETTINGS)

    @property
    def pooling_file(self) -> str:
        """Where a sentence-transformers model says how its tokens become one vector."""
        modules = self._json("modules.json", list)
        paths = [each["path"] for each in modules if each.get("type", "").endswith("Pooling")]
        return f"{paths[0] if paths else '1_Pooling'}/config.json"

    @property
    def lacks_pooling_file(self) -> bool:
        return self._has("modules.json") and not (self.path / self.pooling_file).is_file()

    @property
    def pooling(self) -> tuple[str, ...]:
        declared = self._json(self.pooling_file)
        flagged = [name for name, flag in _POOLING_FLAGS.items() if declared.get(flag)]
        modes = declared.get("pooling_mode") or flagged or "mean"
        modes = (modes,) if isinstance(modes, str) else tuple(modes)
        for unknown in set(modes) - set(POOLINGS):
            raise InputError(f"{self.pooling_file} names the unknown pooling {quote(unknown)}.")
        return modes

    @property
    def pools_prompt(self) -> bool:
        return bool(self._json(self.pooling_file).get("include_prompt", True))

    @property
    def prompt(self) -> str:
        """What goes before every text."""
        declared = self._json("config_sentence_transformers.json")
        return str((declared.get("prompts") or {}).get(declared.get("default_prompt_name"), ""))

    @property
    def most_tokens(self) -> int | None:
        most = self._json(_TEXT_SETTINGS).get("max_seq_length")
        if most is None or (type(most) is int and most > 0):
            return most
        raise InputError(
            f"max_seq_length in {_TEXT_SETTINGS} must be a whole number from 1, not {quote(most)}."
        )

    @property
    def lower_case(self) -> bool:
        return bool(self._json(_TEXT_SETTINGS).get("do_lower_case"))

    def _has(self, *patterns: str) -> bool:
        return bool(self._files(*patterns))

    def _files(self, *patterns: str) -> list[Path]:
        found = (file for pattern in patterns for file in sorted(self.path.glob(pattern)))
        return [file for file in found if file.is_file()]

    def _json(self, name: str, shape: type = dict) -> Any:
        """Empty if there is no such file."""
        if not (file := self.path / name).is_file():
            return shape()
        try:
            if isinstance(content := json.loads(file.read_bytes()), shape):
                return content
        except ValueError:
            pass
        raise InputError(f"the encoder’s file {quote(file)} is damaged. Copy or fetch it again.")

    def _digest(self, *patterns: str) -> str:
        files = self._files(*patterns)
        return _digest_of(tuple((f, f.stat().st_mtime_ns, f.stat().st_size) for f in files))


@lru_cache
def _digest_of(files: tuple[tuple[Path, int, int], ...]) -> str:
    digest = hashlib.sha256()
    for file, *_ in files:
        with file.open("rb") as stream:
            hashlib.file_digest(stream, lambda: digest)
    return digest.hexdigest()
