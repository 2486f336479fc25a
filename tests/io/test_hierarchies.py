"""Hierarchy files, shaped as their publishers ship them."""

import json

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm._utils import limits

MEAT = ["Fish", "Fish > Cod", "Fish > Tuna", "Meat", "Meat > Beef", "Meat > Lamb"]
NAMES = ["Beef", "Lamb", "Cod", "Tuna"]


def read(path, labels=NAMES, **options):
    return lbrm.read(np.eye(len(labels)), labels, hierarchy=path, **options)


def written(folder, name, content):
    text = content if isinstance(content, str) else json.dumps(content)
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def coded(codes, line="{0},{1}\n"):
    """Meat, Beef, Lamb, Fish, Cod and Tuna, with these codes and their levels."""
    rows = zip(
        codes.split(), ["Meat", "Beef", "Lamb", "Fish", "Cod", "Tuna"], [1, 2, 2] * 2, strict=True
    )
    return "".join(line.format(*row) for row in rows)


def tree_of(make):
    return [
        make("Meat", 1, [make("Beef", 2, []), make("Lamb", 3, [])]),
        make("Fish", 4, [make("Cod", 5, []), make("Tuna", 6, [])]),
    ]


EDGES = "Meat,Beef\nMeat,Lamb\nFish,Cod\nFish,Tuna\n"
PATHS = "Meat > Beef\nMeat > Lamb\nFish > Cod\nFish > Tuna\n"
OUTLINE = "Meat\n  Beef\n  Lamb\nFish\n  Cod\n  Tuna\n"
FILES = {
    "a.md": ("outline", "# Meat\n- Beef\n- Lamb\n\n# Fish\n- Cod\n- Tuna\n"),
    "a.yaml": ("outline", "Meat:\n  - Beef\n  - Lamb\nFish:\n  - Cod\n  - Tuna\n"),
    "titled.txt": ("outline", "Our foods, 2026\n\n" + OUTLINE),
    "outline.csv": ("outline", OUTLINE),
    "drawn.txt": (
        "outline",
        "F\n├── Meat\n│   ├── Beef\n│   └── Lamb\n└── Fish\n    ├── Cod\n    └── Tuna\n",
    ),
    "tabs.txt": ("outline", OUTLINE.replace("  ", "\t")),
    "blanks.csv": ("levels", "Meat,Beef\n,Lamb\nFish,Cod\n,Tuna\n"),
    "bare.csv": ("levels", EDGES),
    "bare.txt": ("levels", EDGES.replace(",", " ")),
    "child-first.csv": ("levels", "Beef,Meat\nLamb,Meat\nCod,Fish\nTuna,Fish\n"),
    "weights.csv": ("levels", "Meat,Beef,1\nMeat,Lamb,0.5\nFish,Cod,1\nFish,Tuna,2\n"),
    "super.csv": (
        "levels",
        "supercategory,category,subcategory\n"
        + EDGES.replace("Meat", "F,Meat").replace("Fish", "F,Fish"),
    ),
    "header.csv": (
        "levels",
        "group,type,item\nF,Meat,Beef\nF,Meat,Lamb\nF,Fish,Cod\nF,Fish,Tuna\n",
    ),
    "german.csv": ("levels", "Gruppe;Ware\n" + EDGES.replace(",", ";")),
    "described.csv": (
        "levels",
        "Level 1,Level 2,Description\n"
        "Meat,Beef,Of cows\nMeat,Lamb,Of sheep\nFish,Cod,White\nFish,Tuna,Red\n",
    ),
    "ids-first.csv": (
        "levels",
        "1,Meat,\n12,Meat,Beef\n3237,Meat,Lamb\n166,Fish,\n2,Fish,Cod\n32,Fish,Tuna\n",
    ),
    "paired.csv": (
        "levels",
        "Family,Family Title,Class,Class Title\n"
        "70,Meat,11,Beef\n70,Meat,12,Lamb\n80,Fish,13,Cod\n80,Fish,14,Tuna\n",
    ),
    "title.csv": ("edges", "Our foods\nparent,child\n" + EDGES),
    "title-bare.csv": ("levels", "Our foods\n" + EDGES),
    "floats.csv": (
        "edges",
        "id,parent,name\n1,,Meat\n2,1.0,Beef\n3,1.0,Lamb\n4,,Fish\n5,4.0,Cod\n6,4.0,Tuna\n",
    ),
    "footnote.csv": ("edges", "parent,child\n" + EDGES + "Source: our shop\n"),
    "sep.csv": ("edges", "sep=,\nparent,child\n" + EDGES),
    "kinds.csv": ("edges", "parent,child,label\n" + EDGES.replace("\n", ",is_a\n")),
    "coco.csv": (
        "edges",
        "id,name,supercategory\n1,Beef,Meat\n2,Lamb,Meat\n3,Cod,Fish\n4,Tuna,Fish\n",
    ),
    "unnamed.csv": (
        "edges",
        "Nr,Ober,Titel\n1,,Meat\n2,1,Beef\n3,1,Lamb\n4,,Fish\n5,4,Cod\n6,4,Tuna\n",
    ),
    "customs.csv": (
        "edges",
        "section,hscode,description,parent,level\nI,02,Meat,TOTAL,2\nI,0201,Beef,02,4\nI,0204,Lamb,02,4\n"
        "I,03,Fish,TOTAL,2\nI,0302,Cod,03,4\nI,0303,Tuna,03,4\nTOTAL,TOTAL,All goods,TOTAL,5\n",
    ),
    "two-headers.tsv": (
        "edges",
        "Relational ID System\t\t\tTiered Categories\t\nUnique ID\tParent\tName\tTier 1\tTier 2\n"
        "1\t\tMeat\tMeat\t\n2\t1\tBeef\tMeat\tBeef\n3\t1\tLamb\tMeat\tLamb\n"
        "4\t\tFish\tFish\t\n5\t4\tCod\tFish\tCod\n6\t4\tTuna\tFish\tTuna\n",
    ),
    "paths.txt": ("paths", "Export of 3 March\n\n" + PATHS),
    "paths.csv": ("paths", "path\n" + PATHS),
    "slashes.txt": ("paths", "/" + PATHS.replace(" > ", "/").replace("\n", "\n/")[:-1]),
    "with-ids.csv": (
        "paths",
        "id,full name\n7,Meat > Beef\n8,Meat > Lamb\n9,Fish > Cod\n10,Fish > Tuna\n",
    ),
    "dotted.txt": ("codes", coded("1 1.1 1.2 2 2.1 2.2", "{0} {1}\n")),
    "diagnoses.txt": ("codes", coded("A00 A000 A001 B10 B100 B109", "{0:8}{1}\n")),
    "no-header.csv": ("codes", coded("A00 A00.0 A00.1 B10 B10.0 B10.9")),
    "lost-zeros.csv": ("codes", "code,title\n" + coded("1 101 102 10 1001 1002")),
    "ranges.csv": (
        "codes",
        "Seq. No.,2022 Code,2022 Title\n"
        "1,31-33,Meat\n2,311,Beef\n3,332,Lamb\n4,42,Fish\n5,421,Cod\n6,423,Tuna\n",
    ),
    "padded.csv": (
        "codes",
        "Code,Title\n" + coded("11-0000 11-1000 11-2000 13-0000 13-1000 13-2010"),
    ),
    "pairs.csv": ("codes", "Code,Title\n" + coded("100000 101001 101510 110000 111001 111011")),
    "defined.csv": (
        "codes",
        "Level,ISCO 08 Code,Title EN,Definition\n"
        + coded("1 11 12 2 21 22", "{2},{0},{1},All of {1}\n"),
    ),
    "sections.csv": (
        "codes",
        "Level,Code,Description\n" + coded("A 01 02 B 05 06", "{2},{0},{1}\n"),
    ),
    "spaced.csv": (
        "codes",
        "Code,Title\n" + coded("02 0201 0204 03 0302 0303").replace("04,", "04 10,"),
    ),
    "lettered.csv": ("codes", "Code,Title\n" + coded("A 01 02 B 05 06")),
    "chapters.csv": ("codes", "Code,Title\n" + coded("I A00 A01 IX I00 I01")),
    "tiers.csv": ("codes", "id,name\n" + coded("T1 T1-1 T1-2 T10 T10-1 T10-2")),
    "polish.csv": ("codes", "Kod;Nazwa;Poziom\n" + coded("1 11 12 2 21 22", "{0};{1};{2}\n")),
    "ebenen.csv": ("depths", "Ebene;Bezeichnung\n" + coded("a b c d e f", "{2};{1}\n")),
    "numbered.csv": ("levels", "Stufe1,Stufe2\n" + EDGES),
    "upwards.csv": ("levels", "subcategory,category\nBeef,Meat\nLamb,Meat\nCod,Fish\nTuna,Fish\n"),
    "taxa.csv": (
        "levels",
        "species,order,genus\nBeef,F,Meat\nLamb,F,Meat\nCod,F,Fish\nTuna,F,Fish\n",
    ),
    "common-names.csv": (
        "levels",
        "genus,species,common_name\nMeat,Beef,Cow\nMeat,Lamb,Sheep\nFish,Cod,Codling\nFish,Tuna,Tunny\n",
    ),
    "flags.csv": (
        "levels",
        "group,item,active\nMeat,Beef,yes\nMeat,Lamb,yes\nFish,Cod,no\nFish,Tuna,no\n",
    ),
    "ancestry.tsv": (
        "edges",
        "taxon_id\tancestry\tname\n9\t\tF\n1\t9\tMeat\n2\t9/1\tBeef\n3\t9/1\tLamb\n"
        "4\t9\tFish\n5\t9/4\tCod\n6\t9/4\tTuna\n",
    ),
    "features.tsv": (
        "paths",
        "Feature ID\tTaxon\tConfidence\nf1\tk__Meat; p__Beef\t0.8\nf2\tk__Meat; p__Beef\t0.85\n"
        "f3\tk__Meat; p__Lamb\t0.7\nf4\tk__Fish; p__Cod\t0.72\nf5\tk__Fish; p__Tuna\t0.9\n",
    ),
    "prose.md": (
        "outline",
        "# F\nWhat we sell.\n## Meat\n1. Beef\n2. Lamb\n## Fish\n1. Cod\n2. Tuna\n",
    ),
    "verticals.json": (
        "edges",
        {
            "verticals": [
                {
                    "name": top,
                    "categories": [
                        {
                            "id": f"{top}0",
                            "name": top,
                            "parent_id": None,
                            "children": [{"id": f"{top}1"}, {"id": f"{top}2"}],
                        },
                        {"id": f"{top}1", "name": one, "parent_id": f"{top}0", "children": []},
                        {"id": f"{top}2", "name": other, "parent_id": f"{top}0", "children": []},
                    ],
                }
                for top, one, other in (("Meat", *NAMES[:2]), ("Fish", *NAMES[2:]))
            ]
        },
    ),
    "depth.csv": ("depths", "depth,name\n" + coded("a b c d e f", "{2},{1}\n")),
    "occupations.csv": (
        "stairs",
        "Bureau of Foods,,\n2018 Structure,,\n,,\nMajor Group,Minor Group,\n"
        "11-0000,,Meat\n,11-1000,Beef\n,11-2000,Lamb\n"
        "13-0000,,Fish\n,13-1000,Cod\n,13-2000,Tuna\n",
    ),
    "steps.csv": ("stairs", "Meat,\n,Beef\n,Lamb\nFish,\n,Cod\n,Tuna\n"),
    "parents.json": (
        "edges",
        [{"id": "Meat", "parents": [], "children": ["Beef", "Lamb"]}]
        + [{"id": name, "parents": ["Meat"]} for name in ("Beef", "Lamb")]
        + [{"id": name, "parents": ["Fish"]} for name in ("Cod", "Tuna")],
    ),
    "by-id.json": (
        "edges",
        {
            f"n{at}": {"title": name, "parent": [None, "n0", "n0", None, "n3", "n3"][at]}
            for at, name in enumerate(["Meat", "Beef", "Lamb", "Fish", "Cod", "Tuna"])
        },
    ),
    "children-by-name.json": (
        "edges",
        [
            {"name": "F", "children": ["Meat", "Fish"]},
            {"name": "Meat", "children": ["Beef", "Lamb"]},
            {"name": "Fish", "children": ["Cod", "Tuna"]},
        ],
    ),
    "child-to-parent.json": (
        "levels",
        {"Beef": "Meat", "Lamb": "Meat", "Cod": "Fish", "Tuna": "Fish"},
    ),
    "code-to-title.json": (
        "codes",
        {"1": "Meat", "11": "Beef", "12": "Lamb", "2": "Fish", "21": "Cod", "22": "Tuna"},
    ),
    "pairs.json": ("levels", [line.split(",") for line in EDGES.split()]),
    "strings.json": ("paths", PATHS.splitlines()),
    "two-levels.json": ("nested", {"Meat": ["Beef", "Lamb"], "Fish": ["Cod", "Tuna"]}),
    "described.json": (
        "nested",
        {
            top: {"note": "x", "children": {name: {"note": "y"} for name in below}}
            for top, below in (("Meat", NAMES[:2]), ("Fish", NAMES[2:]))
        },
    ),
    "leaf-names.json": (
        "records",
        [{"name": "Meat", "children": NAMES[:2]}, {"name": "Fish", "children": NAMES[2:]}],
    ),
    "wrapped.json": (
        "records",
        {
            "version": "3",
            "tree": tree_of(lambda name, key, below: {"uid": key, "nom": name, "enfants": below}),
        },
    ),
    "parts.json": (
        "records",
        {
            "LabelName": "F",
            "Subcategory": tree_of(
                lambda name, _, below: {
                    "LabelName": name,
                    "Subcategory": below,
                    "Part": [{"LabelName": "Skin"}],
                }
            ),
        },
    ),
    "graph.json": (
        "graph",
        {
            "nodes": [{"id": at, "name": name} for at, name in enumerate(["Meat", "Fish", *NAMES])],
            "links": [{"source": at // 2 - 1, "target": at} for at in range(2, 6)],
        },
    ),
    "obographs.json": (
        "graph",
        {
            "graphs": [
                {
                    "nodes": [
                        {"id": f"X:{at}", "lbl": name}
                        for at, name in enumerate(["Meat", "Fish", *NAMES])
                    ],
                    "edges": [
                        {"sub": f"X:{at}", "pred": "is_a", "obj": f"X:{at // 2 - 1}"}
                        for at in range(2, 6)
                    ]
                    + [{"sub": "X:2", "pred": "part_of", "obj": "X:1"}],
                }
            ]
        },
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_layout_proves_itself(name, tmp_path):
    layout, content = FILES[name]
    found = read(written(tmp_path, name, content))
    assert sorted(found.hierarchy.paths[1:]) == MEAT
    assert found.spec.labels.hierarchy_layout == layout


TARIFF = [("0201", 0, "Meat"), ("", 1, "Fresh"), ("0201.10", 2, "Beef"), ("0201.90", 1, "Other")]
#: A file, its labels, and the paths of its leaves.
LEAVES = {
    "indents.csv": (
        "HTS Number,Indent,Description\n" + "".join("{},{},{}\n".format(*row) for row in TARIFF),
        ["0201.10", "0201.90"],
        ["Fresh > Beef", "Other"],
    ),
    "indents.json": (
        [
            {"htsno": code, "indent": depth, "description": name, "footnotes": [{"value": "See"}]}
            for code, depth, name in TARIFF
        ],
        ["0201.10", "0201.90"],
        ["Fresh > Beef", "Other"],
    ),
    "dots.csv": (
        "Code,Title\n02,Meat\n02.01,Beef\n0201.10,Halves\n0201.20,Cuts\n",
        ["0201.10", "0201.20"],
        ["Beef > Halves", "Beef > Cuts"],
    ),
    "many-others.csv": (
        "Code,Description\n1,Meat\n11,Other\n111,Other\n112,Beef\n12,Other\n121,Other\n",
        ["111", "112"],
        ["Other > Other", "Other > Beef", "Other > Other"],
    ),
    "serial.csv": (
        "id,name\n" + "".join(f"{100 + at},{name}\n" for at, name in enumerate(NAMES)),
        ["100", "101"],
        NAMES,
    ),
    "slashes.csv": (
        "category,subcategory\nMeat,Beef/Veal\nMeat,Beef/Ox\nFish,Cod/Ling\nFish,Cod/Hake\n",
        ["Beef/Ox", "Cod/Ling"],
        ["Meat > Beef/Veal", "Meat > Beef/Ox", "Fish > Cod/Ling", "Fish > Cod/Hake"],
    ),
    "other-loop.csv": (
        "Meat,Beef\nMeat,Other\nFish,Cod\nFish,Other\nOther,Other\n",
        ["Beef", "Cod"],
        ["Meat > Beef", "Meat > Other", "Fish > Cod", "Fish > Other", "Other > Other"],
    ),
    "other-top.csv": (
        "Meat,Beef\nMeat,Other\nFish,Cod\nFish,Other\nOther,Tea\n",
        ["Beef", "Cod"],
        ["Meat > Beef", "Meat > Other", "Fish > Cod", "Fish > Other", "Other > Tea"],
    ),
    "few-below.csv": (
        "Level 1,Level 2\nMen,Shoes\nWomen,Shoes\nKids,Toys\n",
        ["Men > Shoes", "Toys"],
        ["Men > Shoes", "Women > Shoes", "Kids > Toys"],
    ),
    "one-below.csv": (
        "Level 1,Level 2\nMen,Other\nWomen,Other\n",
        ["Men > Other", "Women > Other"],
        ["Men > Other", "Women > Other"],
    ),
    "family.csv": (
        "Family,Children\nFamily,Pets\nSchool,Books\n",
        ["Pets", "Books"],
        ["Family > Children", "Family > Pets", "School > Books"],
    ),
    "children.txt": (
        "Children\n  Toys\nParenting\n  Books\n",
        ["Toys", "Books"],
        ["Children > Toys", "Parenting > Books"],
    ),
    "children.json": (
        {"Books": {"children": ["Tales"], "adults": ["Crime"]}, "Films": {"children": ["Toons"]}},
        ["Tales", "Crime"],
        ["Books > children > Tales", "Books > adults > Crime", "Films > children > Toons"],
    ),
    "nulls.json": (
        {"Post": {"Text": None, "Film": None}, "Mail": {"Text": None}},
        ["Post > Text", "Film"],
        ["Post > Text", "Post > Film", "Mail > Text"],
    ),
}


@pytest.mark.parametrize("name", LEAVES)
def test_a_file_has_these_leaves(name, tmp_path):
    content, labels, leaves = LEAVES[name]
    tree = read(written(tmp_path, name, content), labels).hierarchy
    assert list(tree.paths[tree.leaves]) == leaves


def test_a_code_that_is_listed_twice_is_one_class_with_two_parents():
    def record(code, *below):
        return {"LabelName": f"/m/0{code}", "Subcategory": list(below)}

    source = record("a", record("b", record("x"), record("y")), record("c", record("x")))
    found = read(source, ["/m/0x", "/m/0y"])
    assert [len(found.hierarchy.parents[node]) for node in found.labels] == [2, 1]


def test_a_parent_whose_name_two_classes_have_is_refused(tmp_path):
    text = "id,name,parent\n1,Men,\n2,Shoes,Men\n3,Women,\n4,Shoes,Women\n5,Heels,Shoes\n"
    with pytest.raises(lbrm.InputError, match="“Shoes” is the name of 2 classes"):
        read(written(tmp_path, "a.csv", text), ["2", "5"])


@pytest.mark.parametrize(
    ("codes", "labels"),
    [
        ("A00 A00.0 A00.1 B10 B10.0 B10.9", ["A000", "B100"]),
        ("A00 A000 A001 B10 B100 B109", ["A00.0", "B10.0"]),
        (
            "03000000-1 03100000-2 03200000-3 09000000-3 09100000-0 09200000-1",
            ["03100000", "09100000"],
        ),
    ],
)
def test_codes_match_with_or_without_their_marks(codes, labels, tmp_path):
    found = read(written(tmp_path, "a.csv", coded(codes)), labels)
    assert list(found.hierarchy.paths[found.labels]) == ["Meat > Beef", "Fish > Cod"]


def test_numbers_that_count_do_not_nest_by_their_digits(tmp_path):
    codes = [
        f"T{top}{below}" for top in range(1, 13) for below in ["", *(f"-{n}" for n in range(1, 12))]
    ]
    tree = read(
        written(tmp_path, "a.csv", "".join(f"{c},Topic {c}\n" for c in codes)), ["T1-1", "T10-11"]
    ).hierarchy
    assert (len(tree.children[0]), len(tree.leaves), tree.depth) == (12, 132, 2)


def test_names_may_repeat_under_other_parents(tmp_path):
    path = written(tmp_path, "a.csv", "Men,Shoes\nMen,Shirts\nWomen,Shoes\nWomen,Shirts\n")
    assert len(read(path, ["Men > Shoes", "Women > Shoes"]).hierarchy.leaves) == 4


def test_a_file_that_fits_no_layout_is_refused_until_it_is_named(tmp_path):
    path = written(
        tmp_path, "a.csv", "code,owner,title\nk1,Ann,Beef\nk2,Bo,Lamb\nk3,Cy,Cod\nk4,Di,Tuna\n"
    )
    with pytest.raises(
        lbrm.InputError, match=r"a\.csv: it fits no layout.*layout=.*parent_column="
    ):
        read(path)
    tree = read(path, code_column="code", parent_column="owner", name_column="3").hierarchy
    assert sorted(tree.paths[tree.leaves]) == ["Ann > Beef", "Bo > Lamb", "Cy > Cod", "Di > Tuna"]


def test_two_layouts_that_disagree_are_refused_until_one_is_named(tmp_path):
    path = written(
        tmp_path,
        "a.csv",
        "level,code,title\n1,1,Meat\n2,11,Beef\n1,2,Fish\n2,12,Lamb\n2,21,Cod\n2,22,Tuna\n",
    )
    with pytest.raises(lbrm.InputError, match=r"disagree.*layout='codes' or layout='depths'"):
        read(path)
    assert sorted(read(path, layout="codes").hierarchy.paths[1:]) == MEAT
    assert "Fish > Lamb" in read(path, layout="depths").hierarchy.paths


def test_support_values_are_not_names_and_several_trees_are_counted(tmp_path):
    tree = read(
        written(tmp_path, "a.nwk", "((Beef:1,Lamb:1)95:2,(Cod,Tuna)95/100:1)100;")
    ).hierarchy
    assert [tree.names[node] for node in (0, *tree.children[0])] == [
        "All",
        "Beef + Lamb",
        "Cod + Tuna",
    ]
    assert (
        "9604"
        in read(
            written(tmp_path, "b.nwk", "((9606,9598)9604,10090)1;"), ["9606", "10090"]
        ).hierarchy.names
    )
    with pytest.raises(lbrm.InputError, match="it holds 2 trees"):
        read(written(tmp_path, "c.nwk", "(Beef,Lamb,Cod,Tuna);\n((Beef,Lamb),Cod,Tuna);"))


def test_obo_honours_former_ids_escapes_and_comments(tmp_path):
    text = r"""format-version: 1.4
! a comment
[Term]
id: X:1 ! the top
name: Food
[Term]
id: X:2
name: Beef\, raw\! ! a remark
alt_id: X:20
is_a: X:1 {source="a"} ! Food
! is_a: X:3
[Term]
id: X:3
name: Cod {fresh}
is_a: X:1
[Term]
id: X:4
is_obsolete: true
replaced_by: X:3
[Typedef]
id: part_of
"""
    found = read(written(tmp_path, "a.obo", text), ["X:20", "X:4", "X:3"])
    assert found.hierarchy.names == ("Food", "Beef, raw!", "Cod {fresh}")
    assert found.labels.tolist() == [1, 2, 2]


def test_a_large_ncbi_dump_is_cut_to_the_labels_and_named(tmp_path, monkeypatch):
    def dump(rows):
        return "".join("\t|\t".join(map(str, row)) + "\t|\n" for row in rows)

    monkeypatch.setattr(limits, "NODES", 10)
    written(
        tmp_path,
        "names.dmp",
        dump(
            (n, f"T{n}{x}", "", kind)
            for n in range(1, 40)
            for x, kind in (("", "scientific name"), ("b", "synonym"))
        ),
    )
    written(tmp_path, "merged.dmp", dump([(99, 9)]))
    path = written(tmp_path, "nodes.dmp", dump((n, max(n // 2, 1), "genus") for n in range(1, 40)))
    found = read(path, ["99", "6"])
    assert list(found.hierarchy.paths[found.labels]) == ["T2 > T4 > T9", "T3 > T6"]


@pytest.mark.parametrize("header", [["parent", "child"], ["level 1", "level 2"], None])
def test_a_dataframe_is_a_hierarchy(header):
    frame = pd.DataFrame([line.split(",") for line in EDGES.split()], columns=header)
    assert sorted(read(frame).hierarchy.paths[1:]) == MEAT


@pytest.mark.parametrize("options", [["--hierarchy", "a.xlsx"], ["--hierarchy-sheet", "Tree"]])
def test_a_workbooks_second_sheet_is_a_hierarchy(options, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pd.ExcelWriter("a.xlsx") as book:
        pd.DataFrame({"x": range(20), "y": NAMES * 5}).to_excel(
            book, sheet_name="Rows", index=False
        )
        pd.DataFrame({"parent": ["Meat", "Meat", "Fish", "Fish"], "child": NAMES}).to_excel(
            book, sheet_name="Tree", index=False
        )
    found = run("inspect", "a.xlsx", "--label", "y", *options, "--json").json
    assert (found["nodes"], found["layout"]) == (7, "edges")


def test_the_note_on_a_workbooks_other_sheets_has_a_kind(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"path": PATHS.splitlines()}).to_excel(book, sheet_name="Tree", index=False)
        pd.DataFrame({"by": ["Ann"]}).to_excel(book, sheet_name="About", index=False)
    notes = read(tmp_path / "a.xlsx").notes
    (note,) = (each for each in notes if each.kind == "other-sheets")
    assert note.endswith("Left out: 1 sheet, “About”.")
    assert [each.name for each in note.options] == ["hierarchy_sheet"]


def test_all_unknown_labels_are_listed_and_only_close_names_suggested():
    with pytest.raises(lbrm.InputError) as error:
        read({"Home": ["Hoses", "Pans"]}, ["Toasters", "Pans", "Hosess", "Toasters"])
    assert "“Toasters” (2 rows), “Hosess” (1 row; did you mean “Hoses”?)" in str(error.value)


def test_headerless_pairs_are_parents_with_one_child_each(tmp_path):
    (tmp_path / "h.csv").write_text("Meat,Beef\nFish,Cod\n")
    tree = lbrm.read([[1], [2]], ["Beef", "Cod"], hierarchy=tmp_path / "h.csv").hierarchy
    assert sorted(tree.paths[tree.leaves]) == ["Fish > Cod", "Meat > Beef"]


@pytest.mark.parametrize("labels", [["0", "1"], ["n0144", "n0145"], ["tench", "goldfish"]])
def test_a_class_index_is_a_flat_list(tmp_path, labels):
    index = {"0": ["n0144", "tench"], "1": ["n0145", "goldfish"], "2": ["n0148", "shark"]}
    data = read(written(tmp_path, "index.json", index), labels)
    assert data.hierarchy.paths[1:].tolist() == ["tench", "goldfish", "shark"]
    assert data.labels.tolist() == [1, 2]


def test_an_empty_object_is_an_empty_hierarchy(tmp_path):
    with pytest.raises(lbrm.InputError, match="the hierarchy is empty"):
        read(written(tmp_path, "empty.json", {}))


@pytest.mark.parametrize(("top", "is_doubted"), [("", True), ("9", False)])
def test_one_parent_without_a_row_is_a_slip_unless_it_is_the_root(tmp_path, top, is_doubted):
    lines = f"1,{top},Meat\n11,1,Beef\n12,1,Lamb\n2,{top},Fish\n21,2,Cod\n22,9,Tuna\n"
    data = read(written(tmp_path, "h.csv", "code,parent,title\n" + lines))
    assert any("1 id, “9”. Check" in each for each in data.doubts) == is_doubted
