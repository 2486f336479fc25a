"""Reading a language model's log: its answers, its sureness, its shape and its columns."""

import json
from itertools import chain

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm.dataset.spec import NOT_STATED
from lbrm.io.columns.log_proposal import LogProposal, propose_log
from lbrm.io.columns.proposal import propose
from lbrm.io.tables.formats import read_table
from tests.conftest import PROJECT
from tests.synthetic import products

NAMES = {
    "M": "Meat",
    "M1": "Red meat",
    "0110": "Beef",
    "0120": "Lamb",
    "M19": "Other",
    "M2": "Poultry",
    "1.10": "Hen",
    "M29": "Other",
    "G": "Garden",
    "G1": "Garden",
    "G2": "Rose",
    "G3": "Indoor/outdoor pots",
    "G4": "Unknown",
    "W": "Wine",
    "1.1": "ROSE",
    "W2": "Port, aged",
}
LINKS = "M:M1 M:M2 M1:0110 M1:0120 M1:M19 M2:1.10 M2:M29 G:G1 G:G2 G:G3 G:G4 W:1.1 W:W2"
TREE = lbrm.Hierarchy.from_edges([link.split(":") for link in LINKS.split()], NAMES)


def read(columns, answer="answer", **options):
    table = pd.DataFrame(columns)
    table["truth"] = np.resize(["Beef", "Lamb"], len(table))
    return lbrm.read(table, label="truth", hierarchy=TREE, answer=answer, **options)


def ids(dataset):
    return np.array(TREE.ids)[dataset.log.nodes(dataset.features)].tolist()


MEANT = {
    "0110": [
        *("Beef", "beef", " BEEF\n", "Beef.", '"Beef"', "“Beef”.", "'Beef.'", "**Beef**", "`Beef`"),
        *("Ｂｅｅｆ", "- Beef", "Answer: Beef", "The answer is Beef.", "**Category:** Beef"),
        *("<answer>Beef</answer>", "[Beef]", '["Beef"]', '{"category": "Beef", "confidence": 1}'),
        *('```json\n{"answer": "Beef", "why": "Lamb is fatter"}\n```', "Meat > Red meat > Beef"),
        *("meat/red meat/beef.", "Meat -> Beef", "Meat: Beef", "Meat | Red meat | Beef", "0110"),
        *(
            110,
            '{"code": "0110", "label": "Beef", "confidence": 0.9}',
            '{"subcategory": "Beef", "category": "Meat", "model_name": "x", "true_label": "Hen"}',
            '{"label": "Lamb", "prediction": "Beef"}',
            "0110.",
            "0110 - Beef",
            "Beef (0110)",
            "M > M1 > 0110",
            '["Meat", "Red meat", "Beef"]',
        ),
    ],
    "M1": ["Red meat", "red_meat", "Meat > Red meat", "Beef, Lamb", '["Beef", "Lamb"]'],
    "M29": ["Poultry > Other", '{"category": "Poultry", "subcategory": "Other"}'],
    "M": ["Other", "Meat > Other"],  # it fits two classes, which share this
    "G": ["Garden"],
    "G3": ["indoor/outdoor pots"],
    "G4": ["Unknown"],
    "W2": ["Port, aged."],
    "1.10": ["1.10"],
    "": [
        *("", None, "[]", "N/A", "All", "Beefs", "Beef jerky", "not Beef", "Beef or Lamb", "Beef?"),
        *("Beef/Lamb", "Wine > Beef", "Meat > Red meat > Bison", "0120 - Beef", "Lamb (0110)"),
        *("Beef, not Lamb", "Port", "I think that Beef is unlikely", "Rose", 1.1, "Beef" * 999),
        *('{"a": "Beef", "b": "Lamb"}', '"Beef" or "Lamb"', "*" * 999, "Beef, Lamb, Tofu"),
        *(
            '{"Beef": 110}',
            '{"code": "0120", "label": "Beef"}',
            '{"category": "Wine", "subcategory": "Beef"}',
        ),
    ],
}


def test_an_answer_lands_in_its_class_or_in_none():
    cases = [(answer, meant) for meant, answers in MEANT.items() for answer in answers]
    dataset = read({"answer": pd.Series([answer for answer, _ in cases], dtype=object)})
    found = [(answer, own) for (answer, _), (own,) in zip(cases, ids(dataset), strict=True)]
    assert found == cases


def test_answers_without_evidence_are_counted_and_their_rows_kept():
    dataset = read({"answer": ["Beef"] * 5 + ["Tofu", "Tofu", "Egg", "", "Other"]})
    notes = " ".join(dataset.notes)
    assert len(dataset) == 10
    assert "no class are no evidence, and their rows are kept: 3 answers, such as “Tofu”" in notes
    assert "Empty answers are no evidence, and their rows are kept: 1 answer, “row 9”" in notes
    assert "what those share: 1 answer, “Other”" in notes
    assert "In most rows, no answer" in read({"answer": ["Beef", "a", "b"]}).doubts[0]


@pytest.mark.parametrize(
    "cell",
    [
        ["Beef", "Tofu", "Lamb"],
        np.array(["Beef", "Tofu", "Lamb"]),
        '["Beef", null, "lamb."]',
        "['Beef', 'Tofu', 'Lamb']",
        "('Beef', 'Tofu', 'Lamb')",
        "[Beef, Tofu, Lamb]",
        "Beef; Tofu; Lamb",
        "Beef | Tofu | Lamb",
        '[["Meat", "Red meat", "Beef"], ["Tofu"], {"label": "Lamb"}]',
    ],
    ids=str,
)
def test_samples_are_the_same_in_any_list(cell):
    dataset = read({"answer": pd.Series([cell, cell], dtype=object)})
    assert ids(dataset)[0] == ["0110", "", "0120"]
    assert not dataset.log.by_level


def test_samples_that_name_inner_classes_still_vote():
    samples = np.random.default_rng(0).choice(["Meat", "Red meat", "Beef"], (40, 5))
    assert not read({"answer": samples.tolist()}).log.by_level
    assert not read({"answer": samples[:, :2].tolist()}).log.by_level
    assert read({"answer": [["Meat", "Poultry", "Beef"], ["Wine", "Red meat", "Hen"]]}).log.by_level


SURE = ["high", "low", "high", "low", "low", "high"]
SAID = ["Beef", "Port, aged", "Meat > Red meat", "0120", "Hen", "Salt, coarse"]


def same_as_apart(cells, answers, sureness):
    """Also as the study writes its cells back, as it does in a queue."""
    apart = read({"answer": answers, "sure": sureness}, sureness="sure")
    together = read({"answer": cells})
    again = read({"answer": together.features.words["answer"].tolist()})
    for dataset in (together, again, read({"answer": cells}, sureness="answer")):
        np.testing.assert_allclose(dataset.features.numbers, apart.features.numbers)
        assert dataset.log.by_level == apart.log.by_level
    return together


@pytest.mark.parametrize("sureness", [SURE, ["90", "0,5", "75%", "1.0", "9/10", "0.2"]])
@pytest.mark.parametrize(
    "form",
    [
        "{}, {}",
        "{};{}",
        "{} ({})",
        "{}: {}",
        "Answer: {}\nConfidence: {}",
        "{}, {}, I think",
        '["{}", "{}"]',
        '{{"label": "{}", "name": "x", "confidence": "{}"}}',
    ],
)
def test_an_answer_and_its_sureness_may_share_a_cell(form, sureness):
    rows = 5 if "think" in form else 6
    cells = list(map(form.format, SAID[:rows], sureness))
    dataset = same_as_apart(cells, SAID[:rows], sureness[:rows])
    assert ids(dataset) == [["0110"], ["W2"], ["M1"], ["0120"], ["1.10"], [""]][:rows]


@pytest.mark.parametrize("write", [lambda pairs: ", ".join(map(str, chain(*pairs))), json.dumps])
def test_levels_and_their_log_probabilities_may_share_a_cell(write):
    paths = [["Meat", "Red meat", "Beef"], ["Wine", "Port, aged"], ["Meat", "Game, wild", "Deer"]]
    logs = [[-0.01, -0.2, -0.9], [-0.5, -1.5], [0.0, -2.0, -3.0]]
    cells = [write(list(zip(*row, strict=True))) for row in zip(paths, logs, strict=True)]
    dataset = same_as_apart(cells, paths, logs)
    assert ids(dataset) == [["M", "M1", "0110"], ["W", "W2", ""], ["M", "", ""]]
    assert dataset.log.by_level


def test_one_answer_may_have_several_numbers_in_its_cell():
    form = '{{"label": "Beef", "confidence": {}, "logprob": {}}}'
    for write in (form.format, "Beef, {}, {}".format):
        same_as_apart([write(90, -0.1), write(50, -2)], ["Beef"] * 2, ["90, -0.1", "50, -2"])


@pytest.mark.parametrize("cell", ["0110, 0120, 0110", "Beef, Lamb", "Beef (0110)", "Port, aged"])
def test_a_class_is_not_taken_for_a_sureness(cell):
    assert not read({"answer": [cell] * 4}).log.sureness


def test_a_level_is_read_below_the_one_before():
    rows = [
        ("Meat", "Poultry", "Other"),
        ("Meat", "Red meat", "Bison"),
        ("Garden", "Rose", ""),
        ("Wine", "Rose", ""),
        ("Garden", "Garden", ""),
    ]
    dataset = read(pd.DataFrame(rows, columns=list("abc")), list("abc"))
    assert dataset.log.by_level
    assert [" ".join(row).strip() for row in ids(dataset)] == [
        *("M M2 M29", "M M1", "G G2", "W 1.1", "G G1")
    ]
    assert not any("Empty" in note for note in dataset.notes)


@pytest.mark.parametrize(
    "cells",
    [
        ["90", "50", "100"],
        ["90%", "50 %", "100%"],
        [0.9, 0.5, 1.0],
        ["0,9", "0,5", "1"],
        ["0.9", "50", "1.0"],
        ["9", "5", "10"],
        ["9/10", "2 out of 4", '"100%".'],
        [np.log(0.9), np.log(0.5), 0.0],
        ["−0,1053605", "-6.931472e-1", "1e-7"],
        ["(0.1053605)", "0.6931472-", "0"],
    ],
    ids=str,
)
def test_a_stated_number_is_the_same_on_any_scale(cells):
    dataset = read({"answer": ["Beef"] * 3, "sure": cells}, sureness="sure")
    assert dataset.log.stated(dataset.features)[:, 0] == pytest.approx([0.9, 0.5, 1], abs=1e-6)


def test_stated_words_are_one_in_any_spelling_and_the_rest_is_counted():
    cells = ["High", "high.", "HIGH confidence", "very_low", "Very low", "sort of", "-1", "", "70"]
    dataset = read({"answer": ["Beef"] * 9, "sure": cells}, sureness="sure")
    assert dataset.log.words == ("high", "very low")
    values = dataset.log.stated(dataset.features)[:, 0].tolist()
    assert values[:8] == [-2, -2, -2, -3, -3, *[NOT_STATED] * 3]
    notes = " ".join(dataset.notes)
    assert "counts as blank: 2 cells, such as “sort of”, “-1”" in notes
    assert "as such answers were right: 1 row, “row 8”" in notes


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"answer": (), "sureness": "text"}, "needs the column of answers"),
        ({"answer": "text"}, "no answer in “text” is a class"),
        ({"answer": "truth"}, "cannot be both label and answer"),
        ({"answer": "anwser"}, "Did you mean “answer”"),
        ({"probabilities": True}, "Leave out"),
    ],
)
def test_a_log_that_cannot_be_read_is_refused(options, words):
    with pytest.raises(lbrm.InputError, match=words):
        read({"answer": ["Beef", "Lamb"], "text": ["a", "b"]}, **options)


def proposed(frame):
    table = read_table(frame)
    return propose_log(table, propose(table))


def test_the_columns_of_a_log_are_proposed():
    log = pd.read_csv(PROJECT / "examples/simulated-log.csv").head(200)
    assert proposed(log) == LogProposal(("truth",), ("answer", "samples"), ("confidence",))

    paths = log["truth"].str.split(" > ")
    said = paths.where(log.index % 5 > 0, paths[::-1].to_numpy())
    levels = {"category": paths.str[-1], "top_p": 1}
    for level in range(3):
        levels |= {f"level{level}": said.str[level], f"logprob{level}": -log.index / 200}
    assert proposed(pd.DataFrame(levels)) == LogProposal(
        ("category",), ("level0", "level1", "level2"), ("logprob0", "logprob1", "logprob2")
    )
    labels = pd.DataFrame({"department": paths.str[0], "category": paths.str[-1]})
    assert proposed(labels.assign(reply=log["answer"])).label == ("department", "category")

    for form in ("{}, {}", '{{"category": "{}", "code": "x", "confidence": "{}"}}'):
        cells = list(map(form.format, log["answer"], log["confidence"]))
        assert proposed(log[["truth"]].assign(reply=cells)).answer == ("reply",)

    samples = pd.DataFrame(log["samples"].map(json.loads).tolist()).add_prefix("run ")
    assert proposed(samples.assign(label=log["truth"])).answer == tuple(samples)


def test_other_tables_are_not_taken_for_logs():
    table = products(200)
    names = table["category"].str.split(" > ").str[-1]
    assert proposed(table.assign(response=np.resize(["yes", "no", "Pans"], 200))) is None
    assert proposed(table.assign(name=names, confidence=np.resize(["a", "b"], 200))) is None
    said = names.where(names.index % 5 > 0, "Pans")
    scores = pd.get_dummies(said, dtype=float).assign(label=names, answer=said)
    assert proposed(scores) is None
    best = pd.DataFrame({"label": names, "prediction": said, "score": np.linspace(0.4, 1, 200)})
    assert proposed(best) is None
