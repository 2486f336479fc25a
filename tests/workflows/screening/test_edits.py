"""Another hierarchy: the edits, their file, and the study that follows."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm._utils.parallel import Workers
from lbrm.dataset.dataset import NameVectors
from lbrm.io.writing import to_csv
from lbrm.workflows.screening.comparison import draft_table, edited_study
from lbrm.workflows.screening.edits import Draft, named_edits
from lbrm.workflows.screening.former_labels import former_labels, hierarchy_table
from tests.conftest import PROJECT
from tests.synthetic import PRODUCTS, imported, known_probabilities, products, random_hierarchy
from tests.workflows.screening.blobs import TREE, blobs, screening_of


def edited(paths, move=(), merge=(), drop=()):
    data = lbrm.read(np.zeros((len(paths), 1)), paths)
    draft = named_edits(data, move, merge, drop)
    return draft.hierarchy.paths[draft.numbers[data.labels]].tolist()


@pytest.mark.parametrize(
    ("paths", "edits", "expected"),
    [
        (["A > x", "A > y", "B > z"], {"move": [("x", "B")]}, ["B > x", "A > y", "B > z"]),
        (["A > x", "A > y", "B > z"], {"move": [("x", "All")]}, ["x", "A > y", "B > z"]),
        (["A > x", "A", "B > z", "C"], {"move": [("x", "B")]}, ["B > x", "B > x", "B > z", "C"]),
        (["A > x", "B > y", "C"], {"move": [("A", "B")]}, ["B > A > x", "B > y", "C"]),
        (["A > x", "A > y", "B"], {"merge": [("x", "B")]}, ["B + x", "A > y", "B + x"]),
        (["A > x", "B > y", "C"], {"merge": [("A", "B")]}, ["B + A > x", "B + A > y", "C"]),
        (["A > o", "B > o", "C", "A"], {"drop": [1]}, ["o (A)", "o (B)", "C", "All"]),
        (["A > B > x", "A > y", "C"], {"drop": [2]}, ["A > x", "A > y", "C"]),
        (["A > x", "A > y", "B"], {"drop": [2]}, ["A", "A", "B"]),
        (["A > B > x", "A > C > y", "D"], {"drop": [1, 3]}, ["B", "C", "D"]),
    ],
)
def test_each_row_follows_its_class(paths, edits, expected):
    assert edited(paths, **edits) == expected


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ({"move": [("Home", "Kitchen")]}, "lies within it"),
        ({"move": [("Pans", "Bikes")]}, "is a leaf"),
        ({"move": [("Pans", "Kitchen")]}, "already under"),
        ({"move": [("Panns", "Sport")]}, "Did you mean “Pans”"),
        ({"merge": [("Pans", "Home")]}, "lies within"),
        ({"merge": [("Pans", "Sport")]}, "only one is a leaf"),
        ({"merge": ["Pans", "Bikes"]}, "in pairs"),
        ({"drop": [4]}, "no level 4"),
        ({"drop": [1, 2, 3]}, "one level"),
        ({"merge": [("Home", "Sport")], "drop": [2, 3]}, "only one class"),
    ],
)
def test_edits_that_make_no_sense_are_refused(edits, words):
    with pytest.raises(lbrm.InputError, match=words):
        edited(PRODUCTS, **edits)


def at_random(tree, random, edits=4):
    draft = Draft.of(tree)
    for _ in range(20 * edits):
        one, other = random.integers(len(draft.hierarchy), size=2).tolist()
        with suppress(lbrm.InputError):
            match random.choice(3, p=[0.45, 0.45, 0.1]):
                case 0:
                    draft = draft.move(one, other)
                case 1:
                    draft = draft.merge(one, other)
                case _:
                    draft = draft.drop_level(one % draft.hierarchy.depth + 1)
        if len(draft.edits) == edits:
            break
    return draft


def links(tree):
    return sorted(
        (tree.names[up], tree.names[v]) for v, ups in enumerate(tree.parents) for up in ups
    )


def assert_read_back(back, data, draft):
    tree = draft.hierarchy
    assert links(back.hierarchy) == links(tree)
    assert set(tree.ids) - {""} <= set(back.hierarchy.ids)
    names = [np.array(each.names) for each in (back.hierarchy, tree)]
    assert (names[0][back.labels] == names[1][draft.numbers[data.labels]]).all()
    assert not [note for note in back.notes if "hierarchy’s column" in note]


@pytest.mark.parametrize("seed", range(10, 26))
def test_after_any_edits_the_file_reads_back_with_the_old_labels(seed, tmp_path):
    random = np.random.default_rng(seed)
    tree = random_hierarchy(random, dag=seed % 2)
    tree = replace(tree, names=tuple(f"class {chr(97 + node)}" for node in range(len(tree))))
    tree = replace(tree, ids=("",) * len(tree)) if seed % 3 == 0 else tree
    draft = at_random(tree, random)
    assert draft.hierarchy.is_leaf[draft.numbers[tree.leaves]].all()
    table = hierarchy_table(draft.hierarchy, former_labels(tree, {}, draft))
    (tmp_path / "edited.csv").write_bytes(to_csv(table))
    rows = np.zeros((len(tree) - 1, 1))
    for labels in (tree.paths[1:], tree.names[1:], tree.ids[1:] if seed % 3 else tree.paths[1:]):
        data = lbrm.read(rows, list(labels), hierarchy=tree)
        back = lbrm.read(rows, list(labels), hierarchy=tmp_path / "edited.csv")
        assert_read_back(back, data, draft)


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("diagnoses/diagnoses.csv", {"label": ["chapter", "block"]}),
        ("bacteria/bacteria.parquet", {"label": "lineage"}),
        (
            "things/things.csv",
            {"label": "kind", "hierarchy": PROJECT / "sample_data/things/hierarchy.csv"},
        ),
    ],
)
def test_a_real_table_reads_with_its_edited_hierarchy(file, options, tmp_path):
    path = PROJECT / "sample_data" / file
    frame = (pd.read_csv if file.endswith("csv") else pd.read_parquet)(path).iloc[::7]
    frame = frame[np.atleast_1d(options["label"])].assign(x=1.0)
    data = lbrm.read(frame, **options)
    draft = at_random(data.hierarchy, np.random.default_rng(1), 6)
    table = hierarchy_table(draft.hierarchy, former_labels(data.hierarchy, {}, draft))
    (tmp_path / "edited.csv").write_bytes(to_csv(table))
    assert_read_back(
        lbrm.read(frame, **options | {"hierarchy": tmp_path / "edited.csv"}), data, draft
    )


def test_a_leaf_for_the_others_stays_one_until_its_parent_goes(tmp_path):
    frame = products(140, classes=[*PRODUCTS, "Home > Garden"])
    found = lbrm.audit(lbrm.read(frame, label="category", inner_labels="other"), model="linear")
    for edits, answer in (
        ({"move": {"Garden": "Sport"}}, "Sport > Garden"),
        ({"drop_level": 2}, "Home > Garden (other)"),
    ):
        further = found.edit(**edits)
        further.save_hierarchy(file := tmp_path / "edited.xlsx")
        back = lbrm.read(frame, label="category", inner_labels="other", hierarchy=file)
        for data in (further.study.dataset, back):
            assert data.hierarchy.answer_paths[data.labels[6]] == answer
            assert data.hierarchy.is_leaf[data.labels[6]]


@pytest.fixture(scope="module")
def found():
    return screening_of(blobs(twins=(12, 13)).replace({"label": {"A > A1": "B > A1"}}))


def test_the_further_study_has_the_same_split_and_its_figures_are_the_test_rows(found, tmp_path):
    further, study = found.edit(move={"A1": "A"}), found.study
    assert (further.study.split.parts == study.split.parts).all()
    for column, each in (("present", study), ("edited", further.study)):
        scores = each.score(each.choose())
        assert further.table[column]["named_exactly"] == pytest.approx(scores.right / scores.rows)
        assert further.table[column]["wrong"] == pytest.approx(1 - scores.ha)
    assert further.verdict == "better"

    lbrm.save(further.study, tmp_path / "edited.lbrm")
    opened = lbrm.load(tmp_path / "edited.lbrm")
    new = blobs(60, 1).replace({"label": {"A > A1": "B > A1"}})
    assert lbrm.check(opened, new).figures()["labelled_rows"] > 0
    again = lbrm.audit(opened).edit(merge=[("A1", "A0")])
    table = draft_table(opened, again.draft).set_index("id")
    assert "B > A1" in table["formerly"]["A0 + A1"]


def test_a_merged_name_is_right_but_not_exact(found):
    table = found.edit(merge=[("C0", "C1")]).table
    assert table["change"]["named_or_merged"] > 0.04
    assert table["change"]["named_exactly"] < 0


def test_the_goal_is_kept_and_any_change_to_it_is_said(found):
    study = found.study
    prices = pd.DataFrame({"answer": ["A", "C0"], "truth": ["", "C1"], "price": [0, 50]})
    policy = study.choose("priced", price_wrong=10, price_review=2, prices=prices)
    further = found.edit(policy, drop_level=1)
    (line,) = further.study.policy.prices.lines
    assert [further.hierarchy.names[node] for node in (line.answer, line.truth)] == ["C0", "C1"]
    assert "lose 1 line" in further.notes[0]

    promised = found.edit(study.promise(0.8), move={"A1": "A"})
    assert (promised.study.policy.promise.accuracy, promised.notes) == (0.8, ())
    by_hand = found.edit(study.choose(parameter=0.123), move={"A1": "A"})
    assert "not for LBRM at λ = 0.123" in by_hand.notes[0]


@pytest.mark.parametrize("kind", ["columns", "logits", "top-k"])
@pytest.mark.parametrize("rows", [True, False])
def test_an_imported_models_probabilities_follow_the_edits(kind, rows, tmp_path):
    chances, truth = known_probabilities(TREE, 200, 0)
    names, options = TREE.paths[TREE.leaves], {"probabilities": True}
    frame = pd.DataFrame(chances, columns=names)
    if kind == "logits":
        frame, options = np.log(frame), {"logits": True}
    elif kind == "top-k":
        frame = pd.DataFrame({f"label_{at + 1}": names[at] for at in range(12)}, frame.index)
        frame[[f"score_{at + 1}" for at in range(12)]] = chances
    table = frame.assign(truth=TREE.paths[truth])
    study = lbrm.study(lbrm.read(table, label="truth", hierarchy=TREE, **options))
    lbrm.save(study, tmp_path / "model.lbrm", study.choose(), rows=rows)
    further = lbrm.audit(tmp_path / "model.lbrm").edit(move={"A0": "C"}, merge=[("A1", "B1")])

    lbrm.save(further.study, tmp_path / "edited.lbrm")
    further.save_hierarchy(tmp_path / "edited.csv")
    back = lbrm.study(lbrm.read(table, label="truth", hierarchy=tmp_path / "edited.csv", **options))
    for each in (lbrm.load(tmp_path / "edited.lbrm"), back):
        mass = each.predictor(each.choose()).beliefs_of(frame.iloc[0].to_dict())[0].mass[0]
        of = dict(zip(each.hierarchy.paths, mass, strict=True))
        assert of["B > B1 + A1"] == pytest.approx(chances[0, [1, 5]].sum(), rel=1e-4)
        assert of["C"] == pytest.approx(chances[0, [0, 8, 9, 10, 11]].sum(), rel=1e-4)
    test, merged = study.test.rows, chances.copy()
    merged[:, 5] += merged[:, 1]
    merged[:, 1] = 0
    right = TREE.leaves[merged.argmax(axis=1)] == np.where(
        truth == TREE.leaves[1], TREE.leaves[5], truth
    )
    assert further.table["edited"]["first_guess_right"] == pytest.approx(right[test].mean())


def test_weights_and_partial_labels_count_as_they_do_elsewhere():
    chances, truth = known_probabilities(TREE, 300, 1)
    truth[::5] = TREE.main_parents[truth[::5]]
    weights = np.resize([1.0, 3.0, 0.0], 300)
    further = lbrm.audit(replace(imported(TREE, chances, truth), weights=weights)).edit(
        drop_level=1
    )
    rows = [row for row in further.study.test.rows if row % 5 and weights[row]]
    right = TREE.leaves[chances.argmax(axis=1)] == truth
    assert further.test_rows == len(rows)
    expected = np.average(right[rows], weights=weights[rows])
    assert further.table.loc["first_guess_right"].tolist() == pytest.approx(
        [expected, expected, 0, 0]
    )


def test_edits_keep_the_descriptions(found):
    tree = TREE.described((node, [f"of {name}"]) for node, name in enumerate(TREE.names))
    assert tree == TREE
    data = replace(found.study.dataset, hierarchy=tree)
    edited = named_edits(data, [("A1", "B")], [("A0", "A2")], ()).hierarchy
    texts = dict(zip(edited.names, edited.descriptions, strict=True))
    assert (texts["A2 + A0"], texts["A1"]) == (("of A2", "of A0"), ("of A1",))
    grown, numbers = tree.with_other_leaves([1])
    assert [grown.descriptions[node] for node in numbers] == list(tree.descriptions)


def test_a_merged_name_keeps_the_meaning_of_both(found):
    vectors = NameVectors(TREE.names, np.eye(len(TREE))[:, :8], ())
    study = replace(found.study, dataset=replace(found.study.dataset, name_vectors=vectors))
    draft = named_edits(study.dataset, (), [("A0", "A2")], ())
    after = edited_study(study, draft, Workers(1)).dataset.name_vectors
    expected = [vectors.of(("A0", "A2")).mean(axis=0), vectors.of(("A3",))[0]]
    assert after.of(("A2 + A0", "A3")) == pytest.approx(np.array(expected))
