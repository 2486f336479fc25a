"""Encoding pictures, against a bare transformers loop. Each run has a process of its own."""

import io
import json
import os
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import lbrm
from benchmarks.measure import PROJECT, Line, watched
from lbrm.encoders.weights import PICTURE_ENCODER

_PICTURES = 320


def _bare(source: str) -> None:
    import torch
    from PIL import Image
    from transformers import AutoImageProcessor, AutoModel

    from lbrm.encoders.network import DINOV2_SIZES

    prepare = AutoImageProcessor.from_pretrained(PICTURE_ENCODER, **DINOV2_SIZES)
    model = AutoModel.from_pretrained(PICTURE_ENCODER)
    with zipfile.ZipFile(source) as archive, torch.inference_mode():
        names = archive.namelist()
        for start in range(0, len(names), 32):
            files = (io.BytesIO(archive.read(name)) for name in names[start : start + 32])
            model(**prepare([Image.open(f).convert("RGB") for f in files], return_tensors="pt"))


def _some_drawings(folder: str, number: int) -> Path:
    path = Path(folder, f"{number}.zip")
    with (
        zipfile.ZipFile(PROJECT / "sample_data/drawings/drawings.zip") as whole,
        zipfile.ZipFile(path, "w") as part,
    ):
        for name in whole.namelist()[::3][:number]:
            part.writestr(name, whole.read(name))
    return path


def pictures() -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as folder:
        many, few = (_some_drawings(folder, number) for number in (_PICTURES, _PICTURES // 4))
        bare, _ = watched("-m", "benchmarks.encoding", "bare", many, folder)
        first, peak = watched("-m", "benchmarks.encoding", "lbrm", many, folder)
        second, _ = watched("-m", "benchmarks.encoding", "lbrm", many, folder)
        _, small_peak = watched("-m", "benchmarks.encoding", "lbrm", few, Path(folder, "other"))
    work = f"Reading and encoding {_PICTURES} pictures"
    yield Line(work, "A bare transformers loop, at the same size", first, bare, "s")
    yield Line("Reading them again", "The first time", second, first, "s")
    yield Line("Its peak memory", "A quarter of the pictures", peak, small_peak, "MB")


if __name__ == "__main__":
    who, source, os.environ["LBRM_CACHE"] = sys.argv[1:]
    start = time.perf_counter()
    (_bare if who == "bare" else lbrm.read)(source)
    print(json.dumps(time.perf_counter() - start))
