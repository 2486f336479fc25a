"""The ways in which labels are written."""

import numpy as np
import pandas as pd
import pytest

import lbrm


def paths(labels, **options):
    table = pd.DataFrame({"x": range(len(labels)), "y": labels})
    found = lbrm.read(table, label="y", **options)
    tree = found.hierarchy
    return [
        " > ".join(tree.names[n] for n in tree.lineage(node) if tree.names[n] != "All")
        for node in found.labels
    ]


@pytest.mark.parametrize(
    "labels",
    [
        [["A", "B"], ["A"], ["C", "D"]],
        [np.array(["A", "B"]), np.array(["A"]), np.array(["C", "D"])],
        ["['A', 'B']", "['A']", "['C' 'D']"],
        [["A", "A > B"], ["A"], ["C > D"]],
        [{"taxonomy": [["A", "B"]]}, {"taxonomy": [["A"]]}, {"taxonomy": [["C", "D"]]}],
        ['{"choices": ["A > B"]}', "A", '{"choices": ["C > D"]}'],
        ["d:A(1.00),p:B(0.93)", "d:A(1.00)", "d:C(0.81),p:D(0.5)"],
        ["tax=d:A,p:B;", "tax=d:A;", "tax=d:C,p:D;"],
        ["s1;tax=d:A,p:B;", "s2;tax=d:A;", "s3;tax=d:C,p:D;"],
        [
            {"taxonomy": [["A"], ["A", "B"]]},
            {"taxonomy": [["A"], ["A"]]},
            {"taxonomy": [["C", "D"]]},
        ],
        ["A(100);B(97);", "A(100);A_unclassified(100);", "C(88);D(80);"],
        ["k__A|p__B", "k__A|p__unclassified_A", "k__C|p__D"],
        ["d__A; p__B", "d__A;__", "d__C; p__D"],
    ],
)
def test_these_are_the_same_labels(labels):
    assert paths(labels) == ["A > B", "A", "C > D"]


@pytest.mark.parametrize(
    "labels",
    [
        ["Files > Unclassified", "Files > Secret", "Mail > Unknown"],
        ["Shoes > Size (10)", "Shoes > Size (11)", "Hats > Felt"],
        ["Shoes (2) > Size (10)", "Shoes (2) > Size (11)", "Hats (1) > Size (7)"],
        ["Indoor/outdoor", "Garden", "Kitchen", "Bath"],
        ["[draft] a", "na", "Unknown"],
    ],
)
def test_these_are_taken_as_they_stand(labels):
    assert paths(labels) == labels


@pytest.mark.parametrize(
    "labels",
    [
        [["chess", "wine"], ["film", "wine"], ["wine"], ["chess", "film"], ["film"]],
        ['[{"taxonomy": [["A", "B"], ["C", "D"]]}]', '[{"taxonomy": [["A", "B"]]}]'],
        [["A > B", "C > D"], ["A > B"]],
        ['{"choices": ["A", "B"]}', "A", "C"],
    ],
)
def test_several_labels_are_refused(labels):
    with pytest.raises(lbrm.InputError, match="more than one label"):
        paths(labels)


def test_labels_with_a_gap_can_be_cut_there():
    labels = ["k__A;p__B;g__C", "k__A;p__;g__C", "k__D;p__E;g__"]
    with pytest.raises(lbrm.InputError, match=r"row 2.*1 row with a gap.*cut_gaps=True"):
        paths(labels)
    assert paths(labels, cut_gaps=True) == ["A > B > C", "A", "D > E"]


def test_a_common_name_in_every_rank_is_one_class():
    guid = "00000000-0000-0000-0000-000000000000;"
    assert paths([guid + "aves;owls;owl", guid + "no result;no result;no result"]) == [
        "aves > owls",
        "no result",
    ]


def test_the_layout_can_be_overruled():
    assert paths(["a/b", "a/c", "d/e"], layout="flat") == ["a/b", "a/c", "d/e"]
    with pytest.raises(lbrm.InputError, match=r"no layout “flatt”\. Did you mean “flat”"):
        paths(["a", "b"], layout="flatt")


def test_lists_and_lineages_are_looked_up_in_a_given_hierarchy():
    tree = {"A": ["B", "Z"], "C": ["D"]}
    assert paths([["A", "B"], ["C"]], hierarchy=tree) == ["A > B", "C"]
    assert paths(["A(99);B(90);", "C(99);C_unclassified(99);"], hierarchy=tree) == ["A > B", "C"]


def test_codes_that_a_spreadsheet_has_stripped_of_zeros_still_match():
    assert paths([101, 201], hierarchy={"01": ["0101"], "02": ["0201"]}) == [
        "01 > 0101",
        "02 > 0201",
    ]


def test_a_rare_class_that_is_spelt_like_a_common_sibling_gets_a_note():
    def slips(*rare):
        labels = ["Kitchen > Cookware", "Kitchen > Size 10", "Toys > Games"] * 10 + list(rare)
        table = pd.DataFrame({"x": range(len(labels)), "y": labels})
        return [each for each in lbrm.read(table, label="y").notes if "slips" in each]

    assert "1 class, “Cookwear” for “Cookware”" in slips("Kitchen > Cookwear")[0]
    assert "“Kitchn” for “Kitchen”" in slips("Kitchn > Cookware")[0]
    assert not slips("Kitchen > Knives", "Kitchen > Size 11", "Toys > Cookwear")
