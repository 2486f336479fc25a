"""Folders and zips of pictures, as datasets are published. No picture is encoded here."""

import io
import unicodedata
import zipfile

import numpy as np
import pytest
from PIL import Image

import lbrm
from lbrm._utils.notes import as_note
from lbrm.io import pictures
from lbrm.io.files import File
from lbrm.io.folders import DiskFolder
from lbrm.io.tables.formats import read_table
from tests.synthetic import encoded, zipped

RAMP = np.tile(np.linspace(0, 1, 256), (64, 1))


def listed(*folders):
    return read_table(File("p.zip", zipped({f"{folder}/0.png": b"" for folder in folders})))


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        ("training_set/a training_set/b test_set/a", "test:a train:a train:b"),
        ("train/a train/b eval/a", "test:a train:a train:b"),
        ("train/a eval/a test/b", "validation:a test:b train:a"),
        ("seg_train/seg_train/a seg_test/seg_test/a", "test:a train:a"),
        ("train2017/a val2017/a val2017/b", "train:a validation:a validation:b"),
        ("a/train a/test b/train b/test", "test:a train:a test:b train:b"),
        ("train/a/images train/b/images val/images", "train:a train:b val:"),
        ("train/masks train/bare test/masks", "test:masks train:bare train:masks"),
    ],
)
def test_folders_that_name_a_split_are_no_classes(folders, expected):
    frame = listed(*folders.split()).frame
    assert (frame["split"] + ":" + frame["folder"]).tolist() == expected.split()


def test_classes_that_only_have_such_words_stay_classes():
    folders = ["Freight train/Old", "Freight train/New", "Test tube/Glass"]
    assert sorted(listed(*folders).frame["folder"]) == sorted(folders)


def test_pictures_beside_masks_in_each_class_raise_a_doubt():
    notes = listed("a/images", "a/masks", "b/images", "b/masks").notes
    assert [note for note in notes if as_note(note).level == "warning" and "“images”" in note]


@pytest.mark.parametrize(
    "greys",
    [
        RAMP.astype("float32"),
        (RAMP * 255).astype("float32"),
        (RAMP * 3).astype("float32"),
        (RAMP * 4000 - 1000).astype("float32"),
        (RAMP * 65535).astype("int32"),
        (RAMP * 2e9).astype("int32"),
        (RAMP * 4095).astype("uint16"),
        (RAMP * 255).round().astype("uint16"),
    ],
)
def test_deep_greys_keep_their_range(greys):
    seen = np.asarray(pictures.decode(encoded(Image.fromarray(greys), "TIFF")))[0, :, 0]
    np.testing.assert_allclose(seen, np.arange(256), atol=1)


def test_avif_is_read():
    seen = pictures.decode(encoded(Image.new("RGB", (16, 16), (200, 40, 40)), "AVIF"))
    assert seen.getpixel((8, 8)) == pytest.approx((200, 40, 40), abs=6)


@pytest.mark.parametrize(("page", "name"), [("cp932", "表示"), ("cp866", "Жуки"), ("gbk", "甲虫")])
def test_names_in_a_code_page_are_noted_until_it_is_named(page, name):
    stand_in = "x" * len(name.encode(page))
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr(f"{stand_in}/0.png", b"first")
        archive.writestr("moss/0.png", b"second")
    file = File("p.zip", stream.getvalue().replace(stand_in.encode(), name.encode(page)))
    unnamed, named = read_table(file), read_table(file, page)
    assert "encoding=" in unnamed.notes[0]
    assert not unnamed.frame["folder"].str.contains("/").any()
    assert (named.frame["folder"].tolist(), named.notes) == (["moss", name], ())
    for table in (unnamed, named):
        with table.folder.reader() as read:
            assert set(map(read, table.frame["picture"])) == {b"first", b"second"}


def test_names_as_macos_writes_them_are_found_on_disk(tmp_path):
    (folder := tmp_path / unicodedata.normalize("NFD", "Käfer")).mkdir()
    (folder / "grün.png").write_bytes(b"found")
    assert list(DiskFolder(tmp_path).names([])) == ["Käfer/grün.png"]
    with DiskFolder(tmp_path).reader() as read:
        assert read("Käfer/grün.png") == b"found"
    data = lbrm.read([[1], [2]], [folder.name, "Reh"])
    assert (data.hierarchy.names[1], data.notes) == ("Käfer", ())


def test_links_are_followed_but_not_in_a_loop(tmp_path):
    for name in ("set/fern", "set/moss", "elsewhere"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "0.png").touch()
    for link, target in {"fern/all": "set", "fern/up": ".", "reed": "elsewhere"}.items():
        (tmp_path / "set" / link).symlink_to(tmp_path / target)
    table = read_table(tmp_path / "set")
    assert table.frame["folder"].tolist() == ["fern", "moss", "reed"]
    assert "2 links" in table.notes[0]


@pytest.mark.parametrize("expected", [(), ("picture",), ("kind",)])
@pytest.mark.parametrize("cell", ["all/{}.png", "{}.png", "{}"])
def test_a_table_in_a_zip_names_its_pictures_by_their_values(cell, expected):
    text = "kind,picture\n" + "".join(f"k{n % 2},{cell.format(f'p{n}')}\n" for n in range(4))
    files = {f"x/all/p{n}.png": bytes([n]) for n in range(4)} | {"x/t.csv": text.encode()}
    table = read_table(File("p.zip", zipped(files)), expected=expected)
    assert (table.columns, table.picture) == (["kind", "picture"], "picture")
    with table.folder.reader() as read:
        assert b"".join(map(read, table.frame["picture"])) == bytes(range(4))


def test_folders_of_classes_beside_a_table_stay_the_classes_with_a_hint():
    files = {"a/0.png": b"", "b/1.png": b"", "t.csv": b"file,kind\na/0.png,x\nb/1.png,y\n"}
    table = read_table(File("p.zip", zipped(files)))
    assert table.frame["folder"].tolist() == ["a", "b"]
    assert "“file” names the pictures" in table.notes[-1]


def test_tables_in_split_folders_are_joined_and_others_refused():
    def read(*folders):
        files = {f"{folder}/t.csv": b"file,kind\n0.png,x\n" for folder in folders}
        files |= {f"{folder}/0.png": b"" for folder in folders}
        return read_table(File("p.zip", zipped(files)), expected=["kind"])

    rows = read("train", "eval").frame[["file", "split"]].to_numpy().tolist()
    assert rows == [["eval/0.png", "test"], ["train/0.png", "train"]]
    with pytest.raises(lbrm.InputError, match="several tables"):
        read("May", "June")
