"""The Discover page's screening and edits."""

import pandas as pd
import pytest

import lbrm
from lbrm.app.pages.discover import screening
from lbrm.app.state.editing import DROP, MERGE, Editing
from lbrm.workflows.screening.exchanges import Misplaced
from tests.workflows.screening.blobs import TREE, blobs


def opened(tab, tmp_path, frame):
    frame.to_csv(tmp_path / "rows.csv", index=False)
    tab.upload(tmp_path / "rows.csv").tick("linear").click("Train").finish()
    return tab.go("Discover")


def test_from_a_suggestion_to_a_further_study_and_back(visit, tmp_path):
    frame = blobs(360).replace({"label": {"A > A1": "B > A1"}})
    tab = opened(visit("Data"), tmp_path, frame).sees("of mistakes stay in the right branch")
    tab.sees("“B > A1” behaves like a class of “A”").click("Try moving it").finish()
    tab.sees("1. Moved “A1” under “A”.").sees("Named exactly").lacks("Move “A1” under")
    tab.tick(MERGE).click("Try it").sees("Choose both first")
    tab.pick("Class", "C0").pick("Merge it into", "C1").click("Try it").finish().sees(
        "a merged class"
    )
    tab.reload().sees("2. Merged “C0” and “C1”.").click("Undo").sees("1. Merged").lacks("Moved")

    file = tab.download("Download the edited hierarchy", tmp_path)
    data = lbrm.read(frame, label="label", hierarchy=file)
    assert {"C > C1 + C0", "B > A1"} <= set(data.hierarchy.paths[data.labels])

    tab.answer(screening.SUSPECTS).sees("disagrees with the labels").type("Rows to look at", 5)
    assert len(pd.read_excel(tab.download("review queue", tmp_path), engine="openpyxl")) == 5
    present = tab.state.shown.study
    tab.answer(screening.EDITS).finish().click("Explore the edited hierarchy")
    further = tab.state.shown.study
    assert (further.dataset.card.name, len(further.hierarchy.leaves)) == ("rows.csv, edited", 11)
    assert (further.split.parts == present.split.parts).all()


def test_flat_labels_open_on_learning_a_hierarchy(visit, tmp_path):
    tab = opened(
        visit("Data"), tmp_path, blobs(120).assign(label=lambda rows: rows["label"].str[-2:])
    )
    tab.sees("A weak classifier is trained")
    assert not tab.state.shown.opened.tasks["screening"].result
    tab.answer(screening.FIT).sees("not grouped in branches")


@pytest.mark.parametrize("clicks", [1, 2])
def test_an_edit_is_undone_once_and_not_from_under_a_later_one(clicks):
    editing = Editing().of(lbrm.Hierarchy.from_paths(["A > x", "A > y", "B > z", "C"]))
    for _ in range(clicks):
        editing.move(Misplaced(2, 4, 2.0, ()))
    assert editing.draft.edits == ("Moved “x” under “B”",)
    editing.node, editing.parent = editing.draft.hierarchy.names.index("x"), 1
    editing.apply_chosen()
    first, second = editing.steps
    editing.undo(first)
    assert "undo the later edits first" in editing.refusal
    for _ in range(clicks):
        editing.undo(second)
    assert (editing.steps, editing.refusal) == ([first], "")


def test_a_dropped_level_stays_the_same_level_when_an_earlier_drop_is_undone():
    editing = Editing().of(
        lbrm.Hierarchy.from_paths(f"{path} > x{path[-2:]}" for path in TREE.paths[TREE.leaves])
    )
    for _ in range(2):
        editing.kind, editing.level = DROP, 1
        editing.apply_chosen()
    editing.undo(editing.steps[0])
    assert editing.draft.hierarchy.paths[2] == "A > xA0"


def test_the_review_page_takes_the_queue_of_suspects_back(visit, tmp_path):
    frame = blobs(240)
    frame.loc[0, "label"] = "C > C3"
    tab = opened(visit("Data"), tmp_path, frame).answer(screening.SUSPECTS)
    file = tab.type("Rows to look at", 1).download("review queue", tmp_path)
    queue = pd.read_excel(file, engine="openpyxl")
    queue.assign(decision="A0").to_excel(file, index=False)
    tab.go("Review").upload(file).panel("4. Learn").click("Learn from the decisions").finish()
    study = tab.state.shown.study
    assert (len(study.dataset), study.hierarchy.paths[study.dataset.labels[0]]) == (240, "A > A0")
