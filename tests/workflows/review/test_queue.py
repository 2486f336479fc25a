"""What a queue holds, and how it is read back."""

from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

import lbrm
from tests.synthetic import PRODUCTS, products
from tests.workflows.review.team import decide, unlabelled

NEW = products(900, 1)
CANDIDATES = ["candidate_1", "candidate_2", "candidate_3"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    made = lbrm.study(lbrm.read(products(), label="category"), model="linear")
    lbrm.save(made, path := tmp_path_factory.mktemp("study") / "s.lbrm", made.promise(0.85))
    return lbrm.load(path)


@pytest.fixture(scope="module")
def queue(study):
    return lbrm.review(study, unlabelled(NEW))


def test_a_blind_audit_and_then_every_row_that_needs_review(study, queue):
    added = ["answer", *CANDIDATES, "audit", "decision", "rows", "queue_key"]
    assert list(queue) == [*unlabelled(NEW), *added]
    answers = lbrm.predict(study, NEW).set_index("sku")
    audit, rest = queue[:200], queue[200:].set_index("sku")
    assert (audit["audit"].all(), rest["audit"].any(), set(queue["decision"])) == (
        True,
        False,
        {""},
    )
    assert set(audit["answer"]) == {""}
    assert all(list(row) == sorted(row) for row in audit[CANDIDATES].to_numpy())
    waiting = answers[answers["needs_review"]].drop(audit["sku"], errors="ignore")
    assert sorted(rest.index) == sorted(waiting.index)
    shown = ["answer", *CANDIDATES]
    assert rest[shown].to_dict("index") == waiting[shown].to_dict("index")
    assert list(queue["queue_key"]) == sorted(queue["queue_key"])


def test_the_audit_does_not_depend_on_the_answers(study, queue):
    other = lbrm.review(study, unlabelled(NEW), study.choose("std"), limit=150)
    assert list(other["sku"]) == list(queue["sku"][:150])
    assert list(lbrm.review(study, unlabelled(NEW), seed=1)["sku"][:150]) != list(other["sku"])


def test_the_order_is_by_price_or_else_by_what_a_row_teaches(study):
    policy = study.choose("climbing", parameter=0.8, price_wrong=10, price_review=2)
    answers = lbrm.review(study, NEW, policy, audit=0)["answer"]
    heights = answers.map(dict(zip(study.hierarchy.paths, study.hierarchy.heights, strict=True)))
    assert heights.is_monotonic_decreasing
    assert heights.nunique() == 3
    silent = study.choose("rej-rt")
    order = lbrm.review(study, NEW, silent, audit=0)["sku"]
    answers = lbrm.predict(study, NEW, silent).set_index("sku").loc[order]
    leads = answers["candidate_1_probability"] - answers["candidate_2_probability"]
    assert leads.is_monotonic_increasing


def test_rows_that_the_study_has_are_left_out(study):
    found = lbrm.review(study, pd.concat([products(), NEW[:50]]))
    assert set(found["sku"]) == set(NEW["sku"][:50])
    assert "600 rows" in " ".join(found.attrs["notes"])


def test_a_workbook_is_ready_to_work_in(study, tmp_path):
    rows = unlabelled(NEW).assign(blurb="=1+1 " + NEW["blurb"])
    rows.to_csv(tmp_path / "rows.csv", index=False)
    lbrm.review(study, tmp_path / "rows.csv", out=tmp_path / "q.xlsx", limit=250)
    sheet, classes = openpyxl.load_workbook(tmp_path / "q.xlsx")
    assert (sheet["A1"].value, sheet["B1"].value, sheet.freeze_panes) == ("blurb", "decision", "C2")
    assert sheet["B2"].number_format == "@"
    assert (sheet["D2"].data_type, sheet["A2"].data_type) == ("n", "s")
    assert sheet.column_dimensions["H"].width > max(map(len, PRODUCTS))
    (choices,) = sheet.data_validations.dataValidation
    assert (str(choices.sqref), choices.formula1) == ("B2:B251", "$H2:$J2")
    assert not choices.showErrorMessage
    assert [row[0] for row in classes.values][1:] == list(study.hierarchy.paths[1:])


def test_a_workbook_hides_an_imported_models_answers_and_is_still_read_back(tmp_path):
    log = NEW[["category"]].assign(item=range(len(NEW)), Answer=NEW["category"], sure="high")
    data = lbrm.read(log[:600], label="category", id="item", answer="Answer", sureness="sure")
    study, path = lbrm.study(data), tmp_path / "q.xlsx"
    study = replace(study, policy=study.choose())
    lbrm.review(study, unlabelled(log[600:]), out=path, audit=50, limit=50)
    sheet = (workbook := openpyxl.load_workbook(path))["Queue"]
    letters = {cell.value: cell.column_letter for cell in sheet[1]}
    hidden = [name for name, letter in letters.items() if sheet.column_dimensions[letter].hidden]
    assert hidden == ["input Answer", "sure"]
    for cell in sheet[letters["decision"]][1:]:
        cell.value = NEW["category"][0]
    workbook.save(path)
    assert len(lbrm.learn(study, path).dataset) == 650


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "parquet"])
def test_a_sorted_half_done_queue_teaches_what_was_decided(study, queue, suffix, tmp_path):
    done = decide(queue, NEW)
    done.loc[260:, "decision"] = ""
    expected = lbrm.learn(study, done)
    mixed, path = done.sort_values("price").drop(index=range(300, 320)), tmp_path / f"q.{suffix}"
    if suffix == "csv":  # as a German Excel saves it
        mixed["audit"] = mixed["audit"].map({True: "WAHR", False: "FALSCH"})
        mixed.to_csv(path, sep=";", decimal=",", index=False, encoding="cp1252")
    else:
        (mixed.to_excel if suffix == "xlsx" else mixed.to_parquet)(path, index=False)

    def rows(learned):
        data = learned.dataset
        columns = data.extras["sku"], data.labels, learned.split.parts, data.features.numbers[:, 0]
        return sorted(zip(*columns, strict=True))

    assert rows(lbrm.learn(study, path)) == rows(expected)
    assert len(expected.dataset) == 860


def test_a_decision_is_a_path_an_id_or_a_name_also_of_an_inner_class():
    classes = pd.DataFrame(
        [
            ("01", "", "Meat"),
            ("011", "01", "Beef"),
            ("012", "01", "Other"),
            ("02", "", "Fish"),
            ("021", "02", "Cod"),
            ("022", "02", "Other"),
        ],
        columns=["code", "parent", "name"],
    )
    queue = lbrm.review(
        classes, pd.DataFrame({"answer": [f"dish {n} of the day" for n in range(30)]})
    )
    assert "input answer" in queue
    written = ["Meat > Other", "022", 11, " cod ", "Fish"]
    study = lbrm.learn(classes, queue.assign(decision=written * 6))
    paths = ["Meat > Other", "Fish > Other", "Meat > Beef", "Fish > Cod", "Fish"]
    assert list(study.hierarchy.paths[study.dataset.labels]) == paths * 6
    assert (study.spec.columns, study.hierarchy.ids[1]) == (("answer",), "01")
    with pytest.raises(lbrm.InputError, match="fits several classes"):
        lbrm.learn(classes, queue.assign(decision="Other"))


def test_unknown_decisions_are_listed_and_nothing_is_written(run, study, queue, tmp_path):
    done = decide(queue, NEW)
    done.loc[[3, 40, 50], "decision"] = ["Bikez", "Rakes", "Rakes"]
    done.to_excel(path := tmp_path / "q.xlsx", index=False)
    lbrm.save(study, tmp_path / "s.lbrm")
    error = run("learn", tmp_path / "s.lbrm", path, "--out", tmp_path / "next.lbrm").error
    assert "Row 5: there is no class “Bikez” in the hierarchy. Did you mean “Bikes”?" in error
    assert "Row 42, row 52: there is no class “Rakes”" in error
    assert not (tmp_path / "next.lbrm").exists()


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_a_new_queue_does_not_wipe_the_decisions_in_an_old_one(study, tmp_path, suffix):
    path = tmp_path / f"q.{suffix}"
    for _ in range(2):
        queue = lbrm.review(study, unlabelled(NEW), limit=20, out=path)
    assert list(tmp_path.iterdir()) == [path]
    for number in (1, 2):
        done = decide(queue, NEW)
        (done.to_csv if suffix == "csv" else done.to_excel)(path, index=False)
        work, copy = path.read_bytes(), f"q-decided-{number}.{suffix}"
        notes = lbrm.review(study, unlabelled(NEW), limit=20, out=path).attrs["notes"]
        assert notes[-1] == f"{path.name} held 20 decisions, so it is kept as {copy}."
        assert (tmp_path / copy).read_bytes() == work != path.read_bytes()


def test_a_few_equal_rows_with_new_ids_are_new_but_a_renumbered_table_is_not():
    old = products()
    study = lbrm.study(lbrm.read(old, label="category", id="sku"), model="linear")
    renumbered = old.assign(sku="again " + old["sku"].astype(str))
    new = pd.concat([NEW.assign(sku="new " + NEW["sku"].astype(str)), renumbered[:3]])
    assert len(lbrm.review(study, unlabelled(new), study.choose(), audit=len(new))) == len(new)
    assert len(lbrm.review(study, unlabelled(renumbered), study.choose())) == 0


@pytest.mark.parametrize("has_keys", [True, False])
def test_the_same_queue_twice_adds_nothing(study, queue, has_keys):
    done = decide(queue, NEW).drop(columns=[] if has_keys else ["queue_key"])
    once = lbrm.learn(study, done)
    for twice in (lbrm.learn(study, done, done), lbrm.learn(once, done)):
        np.testing.assert_array_equal(twice.split.parts, once.split.parts)
        assert (twice.policy, twice.rounds) == (once.policy, once.rounds)
    assert "nothing was added" in " ".join(twice.notes)


def test_equal_rows_without_ids_train_once_and_judge_at_each_draw():
    kinds = np.resize([0, 0, 1, 2, 2, 3, 4, 4, 5], 900)
    table = pd.DataFrame({"shop": np.array(list("abc"))[kinds // 2]})
    table["category"] = np.array(PRODUCTS)[kinds]
    study = lbrm.study(lbrm.read(table[:300], label="category"), model="linear")
    queue = lbrm.review(study, unlabelled(table[300:500]), study.choose("rej-rt"), audit=100)
    done = queue.assign(decision=PRODUCTS[0])
    assert len(lbrm.learn(lbrm.learn(study, done), done).dataset) == 300 + 100 + len(queue) == 403


def test_a_teams_copies_of_one_queue_are_joined(study, queue):
    done = decide(queue, NEW)
    odd, even = (done.assign(decision=done["decision"].where(done.index % 2 == k)) for k in (1, 0))
    joined = lbrm.learn(study, odd, even)
    assert (len(joined.dataset), joined.rounds[-1].skipped) == (600 + len(done), 0)
    disputed = (~done["decision"].str.startswith("Sport")).sum()
    notes = lbrm.learn(study, done, done.assign(decision="Sport")).notes
    assert f"Disputed: {disputed} lines" in " ".join(notes)
    with pytest.raises(lbrm.InputError, match="no row has a decision"):
        lbrm.learn(study, queue)
    with pytest.raises(lbrm.InputError, match="no review queue"):
        lbrm.learn(study, NEW)


def test_a_check_judges_a_queue_by_its_audit_rows(study, queue):
    policy, done = study.promise(0.7), decide(queue, NEW)
    expected = lbrm.check(study, NEW[NEW["sku"].isin(queue["sku"][:200])], policy).figures()
    found = lbrm.check(study, done.sort_values("price"), policy).figures()
    assert found["labelled_rows"] == 200
    assert (found["ha"], found["promise"]) == (pytest.approx(expected["ha"]), expected["promise"])
    only_reviews = lbrm.check(study, done.assign(decision=done["decision"][200:]), policy)
    assert only_reviews.promise == "undecided"
    with pytest.raises(lbrm.InputError, match="audit rows"):
        only_reviews.retune()


def test_a_verdict_survives_skipped_rows_being_wrong(study, queue):
    done, silent = decide(queue, NEW), study.promise(0.9, rule="rej-rt")
    stopped_early = done.assign(decision=done["decision"][:100])
    skipping = done.assign(decision=done["decision"][:200:2])
    assert lbrm.check(study, stopped_early, silent).promise == "held"
    assert lbrm.check(study, skipping, silent).promise == "undecided"
    assert "99" in " ".join(lbrm.check(study, skipping, silent).notes)
