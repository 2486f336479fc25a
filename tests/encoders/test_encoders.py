"""Encoders' folders, downloads and cache, with tiny networks of random weights."""

import hashlib
import json
import shutil
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from huggingface_hub import _snapshot_download, constants
from PIL import Image
from safetensors.torch import load_file, save_file

import lbrm
from lbrm._utils.parallel import Workers
from lbrm.encoders import cache, network, weights
from lbrm.io.embedding import embed

TINY = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
SEES = TINY | {"image_size": 16, "patch_size": 4}
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "red", "green", "apple", "pear", "query"]
TEXTS = ["red apple", "green green pear apple"]
TABLE = pd.DataFrame({"text": TEXTS * 10, "kind": ["apple", "pear"] * 10})


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    torch.manual_seed(0)
    model = transformers.BertModel(transformers.BertConfig(vocab_size=len(WORDS), **TINY))
    model.eval().save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(WORDS))
    return folder, model


@pytest.fixture
def folder(bert, tmp_path):
    return shutil.copytree(bert[0], tmp_path / "model")


def declare(folder, pooling, prompt=None):
    (folder / "1_Pooling").mkdir(exist_ok=True)
    (folder / "1_Pooling/config.json").write_text(json.dumps(pooling))
    prompts = {"prompts": {"query": prompt}, "default_prompt_name": prompt and "query"}
    (folder / "config_sentence_transformers.json").write_text(json.dumps(prompts))


def read(encoder):
    return lbrm.read(TABLE, label="kind", roles={"text": "text"}, encoder=encoder)


@pytest.mark.parametrize(
    ("pooling", "prompt", "pool"),
    [
        ({"pooling_mode_mean_tokens": True}, None, lambda states: states.mean(0)),
        ({"pooling_mode_cls_token": True}, None, lambda states: states[0]),
        ({"pooling_mode": "lasttoken"}, None, lambda states: states[-1]),
        ({"pooling_mode": ["max", "cls"]}, None, lambda states: np.r_[states.max(0), states[0]]),
        ({"pooling_mode": "weightedmean"}, None, lambda s: np.arange(1, len(s) + 1) @ s),
        ({}, "query ", lambda states: states.mean(0)),
        ({"include_prompt": False}, "query ", lambda states: states[2:].mean(0)),
    ],
)
def test_the_declared_pooling_and_prompt_are_honoured(bert, folder, pooling, prompt, pool):
    declare(folder, pooling, prompt)
    for text, found in zip(TEXTS, read(folder).features.numbers, strict=False):
        tokens = [WORDS.index(word) for word in f"[CLS] {prompt or ''}{text} [SEP]".split()]
        expected = pool(bert[1](torch.tensor([tokens])).last_hidden_state[0].detach().numpy())
        assert found == pytest.approx(expected / np.linalg.norm(expected), abs=2e-3)


def test_a_saved_study_keeps_its_vectors_when_its_folder_declares_others(folder, tmp_path):
    study = lbrm.study(read(folder))
    lbrm.save(study, tmp_path / "s.lbrm", study.choose())
    new = pd.DataFrame({"text": ["pear red"]})
    before = study.predictor(study.choose()).read(new).features.numbers
    declare(folder, {"pooling_mode_cls_token": True}, "query ")
    cache.cache_file(study.spec.embedded[0].encoder).unlink()
    opened = lbrm.load(tmp_path / "s.lbrm")
    for predictor in (opened.predictor(), opened.predictor().with_encoder(folder)):
        np.testing.assert_array_equal(predictor.read(new).features.numbers, before)
    np.testing.assert_array_equal(
        opened.dataset.name_vectors.of(("apple",)), study.dataset.name_vectors.of(("apple",))
    )


def test_a_missing_pooling_file_is_noted(folder):
    modules = [{"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"}]
    (folder / "modules.json").write_text(json.dumps(modules))
    assert any("lacks 1_Pooling/config.json" in note for note in read(folder).notes)


def test_the_tokenizer_is_required_and_shapes_the_cache(folder):
    study = lbrm.study(first := read(folder))
    (folder / "vocab.txt").unlink()
    with pytest.raises(lbrm.InputError, match="lacks its tokenizer"):
        read(folder)
    (folder / "vocab.txt").write_text("\n".join(WORDS[:5] + WORDS[:4:-1]))
    assert not np.allclose(read(folder).features.numbers, first.features.numbers, atol=0.01)
    with pytest.raises(lbrm.InputError, match="other configuration or tokenizer"):
        lbrm.predict(study, pd.DataFrame({"text": ["green"]}), study.choose())


def clip(folder):
    config = transformers.CLIPConfig(
        text_config={**TINY, "vocab_size": 9, "bos_token_id": 0, "eos_token_id": 1},
        vision_config=SEES,
    )
    transformers.CLIPModel(config).save_pretrained(folder)
    sizes = {"size": {"shortest_edge": 16}, "crop_size": {"height": 16, "width": 16}}
    processor = {"image_processor": {"image_processor_type": "CLIPImageProcessor", **sizes}}
    (folder / "processor_config.json").write_text(json.dumps(processor))


def masked_autoencoder(folder):
    transformers.ViTMAEModel(transformers.ViTMAEConfig(**SEES)).save_pretrained(folder)
    processor = {"image_processor_type": "ViTImageProcessor", "size": {"height": 16, "width": 16}}
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))


@pytest.mark.parametrize("save", [clip, masked_autoencoder])
def test_a_picture_model_gives_one_vector_for_one_picture(save, tmp_path):
    save(tmp_path)
    encoder = weights.identify(str(tmp_path), Workers())
    noise = np.random.default_rng(0).integers(256, size=(2, 16, 16, 3), dtype=np.uint8)
    one, other, again = network.load(encoder, tmp_path)(
        [Image.fromarray(noise[k]) for k in (0, 1, 0)]
    )
    assert encoder.kind == "pictures"
    assert one == pytest.approx(again, abs=1e-5)
    assert one != pytest.approx(other, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("config.json", '{"architecture": "resnet18", "pretrained_cfg": {}}', "a timm model"),
        ("config.json", '{"model_type": "dinov2", "image_size": 518}', "lacks preprocessor_config"),
        ("config.json", '{"model_type": "be', "config.json” is damaged"),
        ("preprocessor_config.json", '{"sampling_rate": 16000}', "model of sounds"),
        ("model.safetensors.index.json", '{"weight_map": {"a": "model-2.safetensors"}}', "model-2"),
    ],
)
def test_a_folder_is_refused_for_its_true_reason(folder, name, content, words):
    (folder / name).write_text(content)
    with pytest.raises(lbrm.InputError, match=words):
        read(folder)


class Hub(BaseHTTPRequestHandler):
    """Serves the files of ``server.folder`` as one model, but for the ``server.fault``."""

    def do_GET(self):
        files = {
            path.relative_to(self.server.folder).as_posix(): path.read_bytes()
            for path in self.server.folder.rglob("*.*")
        }
        name = self.path.partition("/resolve/")[2].partition("/")[2]
        listed = [{"type": "file", "path": n, "size": len(c), "oid": n} for n, c in files.items()]
        about = listed if "/tree/" in self.path else {"id": "a/b", "sha": "c" * 40}
        content = files[name] if name else json.dumps(about).encode()
        self.send_response(403 if self.server.fault == "refused" else 200)
        self.send_header("X-Repo-Commit", "c" * 40)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(b"" if self.server.fault == f"cut {name}" else content)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(folder, tmp_path, monkeypatch):
    declare(folder, {"pooling_mode_cls_token": True})
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, url = folder, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        download = _snapshot_download.snapshot_download
        monkeypatch.setattr(
            "huggingface_hub.snapshot_download",
            lambda *given, **options: download(*given, **options, endpoint=url, token=False),
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr("time.sleep", lambda _: None)  # between the client's own tries
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("refused", "refused, with status 403"),
        ("cut vocab.txt", "could not be downloaded"),
        ("cut model.safetensors", "could not be downloaded"),
    ],
)
def test_a_failed_download_is_reported_and_later_finished(hub, folder, fault, words):
    hub.fault = fault
    with pytest.raises(lbrm.InputError, match=words):
        read("a/b")
    hub.fault = ""
    fetched, local = (read(each).spec.embedded[0].encoder for each in ("a/b", folder))
    assert fetched == replace(local, name="a/b", revision="c" * 40)
    hub.fault = "refused"
    assert read("a/b").spec.embedded[0].encoder == fetched


def test_the_cache_stays_within_its_limit(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("LBRM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("LBRM_CACHE_MB", "1")
    encoder = weights.identify(str(folder), Workers())
    unused, in_use = cache.cache_file(replace(encoder, prompt="a")), cache.cache_file(encoder)
    for path in (unused, in_use):
        with cache.opened(path) as stored:
            stored.add({bytes([key]): cache.Entry(b"", bytes(10_000)) for key in range(150)})
    embed(encoder, ["red"], str.encode, Workers())
    assert not unused.exists()
    assert 500_000 < in_use.stat().st_size <= 1_000_000
    with cache.opened(in_use) as stored:
        assert (stored.get(bytes([0])), bool(stored.get(bytes([149])))) == (None, True)


def remove_weights(folder, part):
    found = load_file(folder / "model.safetensors")
    kept = {name: tensor.clone() for name, tensor in found.items() if part not in name}
    assert len(kept) < len(found)
    (folder / "model.safetensors").unlink()
    save_file(kept, folder / "model.safetensors", {"format": "pt"})


@pytest.mark.parametrize("part", ["layer.0.output.dense.weight", "embeddings.LayerNorm.bias"])
def test_an_encoder_that_lacks_weights_is_refused(folder, part):
    remove_weights(folder, part)
    with pytest.raises(lbrm.InputError, match=f"lacks some of its weights.*{part}"):
        read(folder)


def test_weights_that_no_vector_uses_may_be_absent(bert, folder):
    remove_weights(folder, "pooler")
    np.testing.assert_array_equal(read(folder).features.numbers, read(bert[0]).features.numbers)


def test_the_declared_length_and_lower_casing_are_honoured_by_new_studies_only(folder):
    def vectors(encoder):
        texts = ["red apple", "RED Apple", "red apple pear"]
        found = embed(encoder, texts, str.encode, Workers())
        return [found[text].vector.tolist() for text in texts]

    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    stored = weights.identify(str(folder), Workers())
    plain, capitals, longer = before = vectors(stored)
    assert capitals != plain != longer
    settings = folder / "sentence_bert_config.json"
    settings.write_text('{"max_seq_length": 4, "do_lower_case": true}')
    assert np.allclose(vectors(weights.identify(str(folder), Workers())), plain, atol=2e-3)
    cache.cache_file(stored).unlink()
    assert vectors(stored) == before
    settings.write_text('{"max_seq_length": "many"}')
    with pytest.raises(lbrm.InputError, match="max_seq_length"):
        read(folder)


def test_a_declared_length_may_pass_the_usual_one(folder):
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 9999}')
    encode = network.load(weights.identify(str(folder), Workers()), folder)
    one, other = encode(["red " * 300 + word * 300 for word in ("apple ", "pear ")])
    assert one != pytest.approx(other, abs=1e-3)
