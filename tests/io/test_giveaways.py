"""Columns that must not become features: copies of the label, and reference numbers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm.io.samples import SAMPLES, read_sample
from tests.synthetic import PRODUCTS, products
from tests.workflows.review.team import decide, unlabelled

ROWS = 600
TABLE = products(ROWS)
KIND = pd.Series(np.arange(ROWS) % len(PRODUCTS))
PATHS = TABLE["category"].str.split(" > ")
RANDOM = np.random.default_rng(0)
CHANCE, OTHER = RANDOM.random(ROWS), pd.Series(RANDOM.integers(6, size=ROWS))

TITLES = OTHER.map(dict(enumerate(["", "head ", "old ", "new ", "top ", "big "]))) + PATHS.str[-1]

COPIES = {
    "number": 110 + 7 * KIND,
    "prefixed": "C-" + KIND.astype(str),
    "padded": KIND.map("{:04}".format),
    "name": PATHS.str[-1],
    "name in either case": PATHS.str[-1].where(CHANCE < 0.5, PATHS.str[-1].str.upper()),
    "top level": PATHS.str[0],
    "top level's number": KIND // 4,
    "parent": PATHS.str[-2],
    "level that few reach": PATHS.str[2].where(KIND < 2),
    "mostly blank": KIND.where(CHANCE < 0.2),
    "half 0": (KIND + 1).where(CHANCE < 0.5, 0),
    "with slips": KIND.where(CHANCE > 0.01, OTHER),
    "sentence": "This one was filed under the code " + KIND.astype(str),
    "finer code": "C" + KIND.astype(str) + "." + OTHER.astype(str),
}
HONEST = {
    "measurement": 100 * KIND + RANDOM.normal(size=ROWS),
    "rounded measurement": 100 * KIND + OTHER,
    "mostly right": "C-" + KIND.where(CHANCE > 0.08, OTHER).astype(str),
    "trait of several branches": (KIND % 2).map({0: "metal", 1: "plastic"}),
    "rare trait": KIND.map({0: "dented", 1: "blunt"}).where(CHANCE < 0.4),
    "titles": TITLES,
    "texts that repeat": "one of the things that we call " + (6 * OTHER + KIND).astype(str),
}


def features(table, **options):
    return lbrm.read(table, label="category", **options).features.schema.names


@pytest.mark.parametrize("labels", ["whole", "partial"])
@pytest.mark.parametrize("kind", COPIES)
def test_a_copy_of_the_label_is_left_out(kind, labels):
    table = TABLE.assign(code=COPIES[kind])
    if labels == "partial":
        table["category"] = table["category"].where(np.arange(ROWS) % 5 > 0, PATHS.str[0])
    data = lbrm.read(table, label="category")
    assert data.features.schema.names == features(TABLE)
    assert any("“code” gives the label away" in note for note in data.notes)


@pytest.mark.parametrize("kind", HONEST)
def test_a_strong_honest_feature_stays(kind):
    assert "trait" in features(TABLE.assign(trait=HONEST[kind]))


def test_words_are_a_finer_level_if_their_header_says_so():
    assert features(TABLE.assign(subcategory=TITLES)) == features(TABLE)


@pytest.mark.parametrize("kind", ["titles", "mostly right", "rounded measurement"])
def test_a_row_that_lacks_a_telling_column_goes_to_review(kind):
    table = TABLE.assign(trait=HONEST[kind])
    study = lbrm.study(lbrm.read(table, label="category"), model="linear")
    answers = lbrm.predict(study, table.assign(trait=""), study.choose("std"))
    assert answers["needs_review"].all()
    assert answers["warning"].str.endswith("blank in trait").all()
    assert not lbrm.predict(study, table.assign(shop=""), study.choose("std"))["warning"].any()


@pytest.mark.parametrize("name", [each for each in SAMPLES if each != "drawings"])
def test_the_samples_lose_nothing(name):
    data = read_sample(name)
    assert not any("label away" in note for note in data.notes)


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx"])
def test_the_command_leaves_it_out_unless_it_is_named(ending, run, tmp_path):
    path, table = tmp_path / f"rows.{ending}", TABLE.assign(code=COPIES["number"])
    {"csv": table.to_csv, "parquet": table.to_parquet, "xlsx": table.to_excel}[ending](
        path, index=False
    )
    found = run("inspect", path, "--label", "category")
    assert ("“code”" in found.out, "name it with --number" in found.err) == (False, True)
    named = run("inspect", path, "--label", "category", "--number", "code")
    assert ("“code”" in named.out, "label away" in named.err) == (True, False)


def test_a_level_of_a_dag_may_name_either_parent():
    links = [("All", "A"), ("All", "B"), ("A", "a"), ("A", "both"), ("B", "both"), ("B", "b")]
    labels = np.array(["a", "both", "b"])[KIND % 3]
    level = np.where(labels == "both", np.where(CHANCE < 0.5, "A", "B"), np.char.upper(labels))
    table = TABLE.assign(category=labels, level=level)
    assert "level" not in features(table, hierarchy=lbrm.Hierarchy.from_edges(links))


def test_a_number_that_continues_the_labels_code_is_left_out():
    table = TABLE.assign(category=11 + KIND, item=100 * (11 + KIND) + OTHER)
    assert "item" not in features(table)


def test_what_a_group_repeats_is_no_evidence():
    patient = np.arange(ROWS) % 30
    table = TABLE.assign(patient=patient, town=[f"town {each}" for each in patient], code=KIND)
    assert set(features(table, group="patient")) == {*features(TABLE), "town"}


def test_given_test_rows_have_no_say():
    table = TABLE.assign(code=KIND.where(CHANCE < 0.7, OTHER))
    table["part"] = np.where(CHANCE < 0.7, "train", "test")
    assert "code" not in features(table, split="part")


def test_the_only_column_stays_with_a_warning():
    data = lbrm.read(TABLE[["category"]].assign(code=KIND), label="category")
    assert data.features.schema.names == ("code",)
    assert "nothing to learn from but “code”" in data.doubts[0]


def test_the_promise_holds_where_the_code_is_blank():
    table = products(1800).assign(code=lambda rows: rows["category"].factorize()[0])
    study = lbrm.study(lbrm.read(table, label="category"), model="linear")
    fresh = products(3000, seed=1).assign(code=np.nan)
    answers = lbrm.predict(study, fresh, study.promise(0.9))
    paths = answers["answer"].replace("All", "")
    assert np.mean(list(map(str.startswith, fresh["category"], paths))) >= 0.9
    assert (paths != "").mean() > 0.5


@pytest.mark.parametrize("copies", [1, 1.1])
def test_a_padded_reference_number_is_no_feature(copies, tmp_path):
    references = [f"{123 + int(row / copies):06}" for row in range(ROWS)]
    TABLE.assign(reference=references).to_csv(tmp_path / "rows.csv", index=False)
    data = lbrm.read(tmp_path / "rows.csv", label="category")
    assert data.features.schema.names == features(TABLE)
    assert data.extras["reference"].tolist() == references
    assert "reference" in features(tmp_path / "rows.csv", roles={"reference": "number"})


def test_padded_codes_that_repeat_are_categories():
    table = TABLE.assign(depot=(250 * OTHER).map("{:04}".format), share=CHANCE.round(2).astype(str))
    schema = lbrm.read(table, label="category").features.schema
    assert ("depot" in schema.categories, "share" in schema.numbers) == (True, True)


def test_a_new_rows_code_that_lost_its_zeros_is_the_same_category(tmp_path):
    table = TABLE.assign(depot=(110 * KIND.where(CHANCE < 0.7, OTHER)).map("{:04}".format))
    study = lbrm.study(lbrm.read(table, label="category"), model="linear")
    lbrm.save(study, tmp_path / "s.lbrm", study.choose())
    study = lbrm.load(tmp_path / "s.lbrm")
    as_text, as_numbers = (lbrm.predict(study, t) for t in (table, table.astype({"depot": int})))
    assert as_text["probability"].tolist() == as_numbers["probability"].tolist()


def test_rows_with_a_telling_column_renew_no_promise_for_rows_without():
    table = products(900).assign(code=lambda rows: rows["category"].factorize()[0])
    study = lbrm.study(lbrm.read(table, label="category", roles={"code": "number"}), model="linear")
    new = products(60, 1).assign(code=np.nan)
    queue = decide(lbrm.review(study, unlabelled(new), study.choose(), audit=5), new)
    learned = lbrm.learn(study, queue, accuracy=0.9)
    assert not learned.policy.promise
    assert any("“code”, which new rows lack" in each for each in learned.notes)


def test_a_study_of_an_earlier_release_still_warns_of_one():
    data = lbrm.read(TABLE.assign(code=KIND), label="category", roles={"code": "number"})
    study = lbrm.study(data, model="linear")
    model = replace(study.model, evidence=replace(study.model.evidence, novelty=None))
    assert not study.warnings
    assert "“code” may give the label away" in replace(study, model=model).warnings[0]
