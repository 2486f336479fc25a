"""What the Data page proposes for a table."""

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm.dataset.pitfalls import pitfalls
from lbrm.io.columns.proposal import Proposal, propose
from lbrm.io.columns.roles import propose_role
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.samples import SAMPLES, sample_source
from lbrm.io.tables.formats import read_table
from lbrm.workflows.review.beginning import has_labels
from tests.synthetic import PRODUCTS, known_probabilities, products
from tests.workflows.review.team import job_titles, true_class

TREE = lbrm.Hierarchy.from_paths(PRODUCTS)


def proposal(frame):
    return propose(read_table(frame.astype(str)))


def outputs():
    probabilities, truth = known_probabilities(TREE, 200, 0)
    frame = pd.DataFrame(probabilities.round(4), columns=TREE.paths[TREE.leaves])
    return frame, frame.idxmax(axis=1), TREE.paths[truth]


def levels(*names):
    table = products(120)
    split = table.pop("category").str.split(" > ", expand=True).fillna("")
    return table.join(split.set_axis(names, axis=1))


@pytest.mark.parametrize("names", [("predicted_label", "true_label"), ("label", "checked")])
def test_the_truth_is_told_from_the_prediction(names):
    frame, predicted, truth = outputs()
    table = frame.assign(
        **dict(zip(names, (predicted, truth), strict=True)), confidence=frame.max(axis=1)
    )
    assert proposal(table) == Proposal(names[1:], None, "probabilities", ("confidence",))


def test_a_label_that_is_always_the_likeliest_class_gets_a_warning():
    frame, predicted, truth = outputs()
    for label, warned in ((predicted, True), (truth, False)):
        data = lbrm.read(frame.assign(y=label, other=predicted), label="y", probabilities=True)
        assert (
            any(
                "likeliest class in every row" in each
                for each in pitfalls(data, data.split(0)).warnings
            )
            == warned
        )


def test_top_k_columns_are_a_models_output():
    _, predicted, truth = outputs()
    ranked = {
        "label_1": predicted,
        "score_1": 0.6,
        "label_2": predicted[::-1].array,
        "score_2": 0.2,
    }
    table = pd.DataFrame(ranked | {"checked": truth})
    assert proposal(table) == Proposal(("checked",), None, "probabilities")


def test_logits_and_unnormalised_scores_are_recognised():
    frame, _, truth = outputs()
    assert proposal(np.log(frame + 1e-4).assign(y=truth)).output == "logits"
    assert proposal((frame**0.3).assign(y=truth)).output == "normalise"


def test_shares_that_name_no_class_are_features():
    frame, _, truth = outputs()
    assert proposal(frame.set_axis(list("abcdef"), axis=1).assign(soil=truth)) == Proposal(
        ("soil",)
    )


@pytest.mark.parametrize(
    "names",
    [
        ("Category L1", "Category L2", "Category L3"),
        ("Department", "Category", "Subcategory"),
        ("Bereich", "Gruppe", "Ware"),
    ],
)
def test_levels_are_ordered_by_which_nests_in_which(names):
    table = levels(*names).assign(Order=np.arange(120) % 7).iloc[:, ::-1]
    assert proposal(table).label == names


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_samples_label_is_proposed(sample):
    path, options = sample_source(sample)
    assert propose(read_table(path)) == Proposal(tuple(options.label) or ("folder",))


def test_an_id_or_a_buyer_that_repeats_a_level_is_no_level():
    table = levels("Department", "Category", "Subcategory")
    table["Category ID"] = pd.factorize(table["Department"] + table["Category"])[0] + 100
    table["Buyer"] = "Ms " + table["Department"].str[::-1]
    assert proposal(table).label == ("Department", "Category", "Subcategory")
    assert proposal(table.iloc[:, ::-1]).label == ("Department", "Category", "Subcategory")


def test_many_classes_are_preferred_to_a_status():
    rows = np.arange(140)
    faults = [f"Fault {chr(65 + row % 14)}" for row in rows]
    status = np.where(rows % 3, "open", "closed")
    table = pd.DataFrame({"hours": rows * 1.5, "Finding": faults, "Status": status})
    assert proposal(table).label == ("Finding",)


def shop(paths, header, **more):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        [paths[at] for at in random.integers(len(paths), size=300)], columns=header
    )
    return table.assign(price=random.random(300), **more)


@pytest.mark.parametrize("order", [1, -1])
def test_an_id_is_no_level_though_it_tells_namesakes_apart(order):
    kinds = {"Meat": ["Beef", "Lamb"], "Fish": ["Cod", "Eel"], "Nuts": ["Pecan", "Almond"]}
    paths = [(top, leaf) for top, leaves in kinds.items() for leaf in (*leaves, "Other")]
    rows = [(100 + at, *path) for at, path in enumerate(paths)]
    table = shop(rows, ["Category ID", "Department", "Category"])
    assert proposal(table.iloc[:, ::order]).label == ("Department", "Category")


@pytest.mark.parametrize(
    "header",
    [
        ("Department", "Category", "Subcategory"),
        ("Division", "Group", "Product type"),
        ("Level 1", "Level 2", "Level 3"),
    ],
)
def test_branches_may_share_their_leaves(header):
    tree = {"Wear": (["Men", "Women", "Boys"], ["Shoes", "Shirts"])}
    tree["Pets"] = (["Cats", "Dogs", "Birds"], ["Food", "Toys"])
    paths = [(top, a, b) for top, (mids, ends) in tree.items() for a in mids for b in ends]
    table = shop(paths, header, **{"Age group": np.resize(["young", "old", "any"], 300)})
    assert proposal(table).label == header


@pytest.mark.parametrize(("name", "at"), [("kind", 0), ("digit", 300), ("label", 150)])
def test_a_label_is_found_among_many_numbers(name, at):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(256, size=(60, 300))).add_prefix("pixel")
    table.insert(at, name, np.arange(60) % 3)
    assert propose(read_table(table)).label == (name,)


def test_titles_are_texts_while_new_ones_keep_coming():
    titles = job_titles(3_000, 0)["title"].str.lower().str.replace("  ", " ")
    common = titles[titles.isin(titles.value_counts().index[:100])]
    roles = [propose_role(read_table(x.to_frame()), "title")[0] for x in (common[:300], common)]
    assert roles == ["text", "category"]


def test_labels_may_start_far_down():
    table = pd.DataFrame({"x": range(303), "kind": ["", "NA"] * 150 + [PRODUCTS[0]] * 3})
    assert has_labels(read_table(table), NodeLookup(TREE))
    assert not has_labels(read_table(table[:300]), NodeLookup(TREE))


@pytest.mark.parametrize("has_pay", [False, True])
def test_the_texts_that_were_coded_are_no_level(has_pay):
    """Typed in several ways; or clean, and all that there is to learn from."""
    table = job_titles(1_500, 0)
    table[["Major group", "Unit group"]] = true_class(table["title"]).str.split(" > ", expand=True)
    if has_pay:
        table["pay"] = np.random.default_rng(0).gamma(2, 900, len(table))
    else:
        table["title"] = table["title"].str.lower().str.replace("  ", " ")
    table["Region"] = np.resize(["North", "South", "East"], len(table))
    assert propose(read_table(table)).label == ("Major group", "Unit group")
