import io
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import lbrm
from lbrm._utils import limits
from lbrm._utils.parallel import Workers
from lbrm.encoders import weights
from lbrm.io import pictures
from lbrm.io.files import File
from lbrm.io.tables.formats import read_table
from tests.synthetic import COLOURS, encoded, swatches, zipped


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("photos")
    for name, content in swatches().items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


@pytest.fixture(scope="module")
def study(folder):
    return lbrm.study(lbrm.read(folder))


def listed(names):
    return read_table(File("p.zip", zipped(dict.fromkeys(names, b"")))).frame


def test_a_picture_is_seen_as_a_person_sees_it():
    upright = Image.new("RGB", (40, 20), "red")
    upright.paste("blue", (20, 0, 40, 20))
    exif = Image.Exif()
    exif[0x0112] = 6
    clear = Image.new("RGBA", (40, 20), (0, 0, 0, 0))
    cases = [
        (encoded(upright.rotate(90, expand=True), "JPEG", exif=exif), (255, 0, 0)),
        (encoded(upright.convert("CMYK"), "JPEG"), (255, 0, 0)),
        (encoded(upright.convert("P"), "PNG"), (255, 0, 0)),
        (encoded(upright, "WEBP"), (255, 0, 0)),
        (encoded(clear, "PNG"), (255, 255, 255)),
        (encoded(clear.convert("LA"), "PNG"), (255, 255, 255)),
        (encoded(Image.new("L", (40, 20), 90), "JPEG"), (90, 90, 90)),
        (encoded(Image.new("I;16", (40, 20), 90 << 8), "PNG"), (90, 90, 90)),
    ]
    for data, colour in cases:
        seen = pictures.decode(data)
        assert seen.size == (40, 20)
        assert seen.getpixel((5, 10)) == pytest.approx(colour, abs=6)


def test_too_many_pixels_or_files_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "PICTURE_PIXELS", 99)
    monkeypatch.setattr(limits, "PICTURES", 2)
    with pytest.raises(lbrm.InputError, match="more than 99 pixels"):
        pictures.decode(encoded(Image.new("L", (10, 10)), "PNG"))
    with pytest.raises(lbrm.InputError, match="more than 2 files"):
        listed(["a/1.png", "a/2.png", "b/3.png"])


def test_folders_give_labels_and_parts():
    strays = ["x/.DS_Store", "__MACOSX/x/train/A/._1.jpg", "x/Thumbs.db", "../x/test/up.jpg"]
    frame = listed(["x/Train/A/B/1.JPG", "x/val/A/2.png", "x\\test\\C\\3.webp", *strays])
    assert frame[["split", "folder"]].to_numpy().tolist() == [
        ["Train", "A/B"],
        ["test", "C"],
        ["val", "A"],
    ]
    assert listed(["Bus/1.jpg", "Train/2.jpg"])["folder"].tolist() == ["Bus", "Train"]
    with pytest.raises(lbrm.InputError, match="“Bus” lies beside them"):
        listed(["Bus/1.jpg", "train/A/2.jpg", "test/A/3.jpg"])


def test_a_zip_reads_as_its_folder_does_and_sets_damaged_pictures_aside(study):
    files = {f"all/{name}": content for name, content in swatches().items()}
    files |= {"all/Warm/Red/cut.png": files["all/Warm/Red/0.png"][:60], "all/notes.txt": b"hi"}
    data = lbrm.read(File("p.zip", zipped(files)))
    assert sorted(data.hierarchy.paths[data.hierarchy.leaves]) == sorted(
        name.replace("/", " > ") for name in COLOURS
    )
    np.testing.assert_array_equal(data.features.numbers, study.dataset.features.numbers)
    assert "all/Warm/Red/cut.png" in next(note for note in data.notes if "damaged" in note)
    assert Image.open(io.BytesIO(data.thumbnails[0])).format == "WEBP"


def test_predict_takes_a_folder_a_zip_or_one_picture(run, study, folder, tmp_path):
    lbrm.save(study, saved := tmp_path / "s.lbrm", study.choose("std"))
    assert lbrm.load(saved).dataset.thumbnails == study.dataset.thumbnails
    red = (folder / "Warm/Red/0.png").read_bytes()
    (tmp_path / "new.zip").write_bytes(zipped({"a.png": b"broken", "b.png": red}))
    found = {}
    for rows in (folder, tmp_path / "new.zip", folder / "Warm/Red/0.png"):
        assert not run("predict", saved, rows, "--out", tmp_path / "a.csv").error
        found[rows.suffix] = pd.read_csv(tmp_path / "a.csv", keep_default_na=False)
    assert (found[""]["answer"] == found[""]["folder"].str.replace("/", " > ")).mean() > 0.9
    assert found[".png"]["answer"].tolist() == ["Warm > Red"]
    broken, whole = found[".zip"].itertuples()
    assert (broken.picture, whole.answer, whole.warning) == ("a.png", "Warm > Red", "")
    assert "damaged" in broken.warning
    assert (broken.answer, broken.depth) == ("All", 0)
    assert "unlike the training" in broken.reason
    assert float(broken.candidate_1_probability) < 0.5


def test_a_table_names_its_pictures_and_an_upload_reaches_no_other_file(folder, tmp_path):
    names = list(swatches())
    table = pd.DataFrame({"photo": names, "kind": [name[:4] for name in names], "size": 1.5})
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    table.to_csv(tmp_path / "t.csv", index=False)
    data = lbrm.read(tmp_path / "t.csv", label="kind", picture="photo")
    assert (len(data), data.spec.given_columns) == (len(names), ("photo", "size"))
    table.loc[0, "photo"], table.loc[1, "photo"] = str(folder / names[0]), f"../{names[1]}"
    text = table.to_csv(index=False).encode()
    upload = File("p.zip", zipped(swatches() | {"t.csv": text}))
    assert len(lbrm.read(upload, label="kind", picture="photo")) == len(names) - 2
    with pytest.raises(lbrm.InputError, match="into one zip"):
        lbrm.read(File("t.csv", text), label="kind", picture="photo")


def test_cancelled_work_is_kept_and_a_second_reading_needs_no_network(
    folder, monkeypatch, tmp_path
):
    monkeypatch.setenv("LBRM_CACHE", str(tmp_path))
    from lbrm.encoders import network

    def cancel(done, _):
        if done:
            raise KeyboardInterrupt

    batches, load = [], network.load
    monkeypatch.setattr(network, "load", lambda *given: batches.append(1) or load(*given))
    with pytest.raises(KeyboardInterrupt):
        lbrm.read(folder, progress=cancel)
    assert len(batches) == 1
    lbrm.read(folder), lbrm.read(folder)
    assert len(batches) == 2


def test_a_study_takes_its_own_weights_from_any_folder_and_no_others(study, folder, tmp_path):
    encoder = study.spec.picture.encoder
    assert (encoder.name, len(encoder.revision)) == (weights.PICTURE_ENCODER, 40)
    shutil.copytree(weights.folder_of(encoder, Workers()), copy := tmp_path / "model")
    local = lbrm.study(lbrm.read(folder, encoder=copy))
    Image.new("RGB", (9, 9), "red").save(new := tmp_path / "new.png")
    assert len(lbrm.predict(study, new, study.choose(), encoder=copy)) == 1
    with (copy / "model.safetensors").open("r+b") as file:
        file.seek(-4, 2)
        file.write(b"\0\0\0\0")
    Image.new("RGB", (9, 9), "blue").save(new)
    for own, given in ((study, copy), (local, None)):
        with pytest.raises(lbrm.InputError, match="other weights"):
            lbrm.predict(own, new, own.choose(), encoder=given)


def test_missing_parts_are_named(folder, monkeypatch, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "pytorch_model.bin").write_bytes(b"")
    with pytest.raises(lbrm.InputError, match="never opened"):
        lbrm.read(folder, encoder=tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(lbrm.InputError, match="local folder"):
        lbrm.read(folder, encoder="someone/something")
    monkeypatch.setattr(weights, "find_spec", lambda _: None)
    with pytest.raises(lbrm.InputError, match="pip install"):
        lbrm.read(folder)


def test_a_text_encoder_knows_words_that_training_never_saw():
    kinds = {
        "Animal > Bird": "sparrow robin eagle hawk owl pigeon crow finch heron falcon",
        "Tool > Hand": "hammer wrench pliers chisel screwdriver saw drill spanner mallet axe",
    }
    rows = [(word, kind) for kind, words in kinds.items() for word in words.split()]
    table = pd.DataFrame(rows, columns=["name", "kind"])
    data = lbrm.read(table, label="kind", roles={"name": "text"}, encoder=weights.TEXT_ENCODER)
    study = lbrm.study(data)
    new = pd.DataFrame({"name": ["parrot", "crowbar and socket set", ""]})
    found = lbrm.predict(study, new, study.choose("std"))
    assert found["answer"].tolist()[:2] == list(kinds)
    assert found["warning"].map(bool).tolist() == [False, False, True]


def test_the_drawings_open_without_torch_and_their_embeddings_are_the_encoders(tmp_path):
    code = (
        "import sys, lbrm; sys.modules['transformers'] = None; s = lbrm.study('drawings');"
        "assert 'torch' not in sys.modules; print(s.score(s.choose('std')).ha)"
    )
    assert float(subprocess.check_output([sys.executable, "-c", code])) > 0.7
    shipped = lbrm.read("drawings")
    names = shipped.titles(rows := np.array([0, 600, 1200]))
    with zipfile.ZipFile(lbrm.io.samples.sample_source("drawings")[0]) as archive:
        fresh = lbrm.read(File("p.zip", zipped({name: archive.read(name) for name in names})))
    assert fresh.spec.picture.encoder.digest == shipped.spec.picture.encoder.digest
    np.testing.assert_allclose(fresh.features.numbers, shipped.features.numbers[rows], atol=0.02)


def test_new_pictures_in_other_folders_are_checked_without_labels(study):
    files = {f"day {n % 2}/{n}.png": content for n, content in enumerate(swatches().values())}
    found = lbrm.check(study, File("new.zip", zipped(files)), study.choose("std"))
    assert found.figures()["labelled_rows"] == 0
    assert any("not the study’s classes" in note for note in found.notes)


def test_new_pictures_take_their_labels_from_a_table_in_their_zip(study):
    red = {f"pictures/{n}.png": encoded(Image.new("RGB", (9 + n, 9), "red"), "PNG") for n in (0, 1)}
    text = "picture,folder\n" + "".join(f"{name},Warm/Red\n" for name in red)
    sample = File("sample.zip", zipped(red | {"t.csv": text.encode()}))
    assert lbrm.check(study, sample, study.choose("std")).figures()["labelled_rows"] == 2
