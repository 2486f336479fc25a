"""What a hierarchy's file says belongs in a class is kept, and what it excludes is not."""

import json

import pandas as pd
import pytest

import lbrm
from lbrm.io.descriptions import without_exclusions
from lbrm.io.files import File
from lbrm.models.names import probabilities_by_name
from lbrm.workflows.screening.former_labels import hierarchy_table
from tests.io.test_twins import SKOS, read

NOTES = {
    "Beef and veal. Excludes: pork, ham": ["Beef and veal."],
    "Includes: beef; veal; Excludes: pork; ham": ["Includes: beef; veal"],
    "Includes:\n- beef\n- veal\n\nThis class excludes:\n- pork, see 10.2\n- ham": ["beef", "veal"],
    "Excludes1:\npork\nham\nThis class also includes:\n* veal": ["veal"],
    "Beef. This group does not include pork. Veal too.": ["Beef. Veal too."],
    "Beef. It excludes the following.\n- pork\n- ham": ["Beef."],
    "Beef (excl. pork), veal [See also ham]": ["Beef, veal"],
    "Meat of any species other than S. pork and S. ham": ["Meat of any species"],
    "Meat, except pork (and ham). Veal.": ["Meat. Veal."],
    "Beef.\nSome related goods classified elsewhere:\nPork - 12\nHam - 13": ["Beef."],
    "Rind. Exkl.: pork": ["Rind."],
    "Beef; pork is not included": ["Beef"],
    "Meat, except:\n- pork\n- ham": ["Meat"],
    "Excludes pork. Ham too.": [],
    "Beef used exclusively in stews": ["Beef used exclusively in stews"],
}


@pytest.mark.parametrize("note", NOTES)
def test_exclusions_are_left_out(note):
    assert list(without_exclusions(note)) == NOTES[note]


BEEF = {"name": "Beef", "definition": "Of cattle. Excludes: pork", "synonyms": ["Ox", "Veal"]}
FILES = {
    "codes.csv": "code,title,intro,altLabels,excludes\n1,Meat,Flesh,,fish\n"
    '11,Beef,Of cattle.,"Ox\nVeal",pork\n12,Lamb,,,\n2,Fish,,,\n',
    "edges.csv": "id,parent,name,Definition,Synonyms,Not included\n1,,Meat,Flesh,,fish\n"
    "2,1,Beef,Of cattle.,Ox|Veal,pork\n3,1,Lamb,,,\n",
    "levels.csv": "Level 1,Level 1 description,Level 2,Examples,Exclusion notes\n"
    'Meat,Flesh,Beef,"Of cattle.\nOx\nVeal",pork\nMeat,Flesh,Lamb,,\nFish,,Cod,,\nFish,,Eel,,\n',
    "records.json": json.dumps(
        {"name": "Meat", "description": "Flesh", "children": [BEEF, {"name": "Lamb"}]}
    ),
    "flat.json": json.dumps(
        [
            {"name": "Meat", "parent": None, "definition": {"en": "Flesh"}},
            BEEF | {"parent": "Meat", "excludes": ["pork"]},
            {"name": "Lamb", "parent": "Meat"},
        ]
    ),
    "notes.xml": '<all><class name="Meat"><note>Flesh</note><class name="Beef">'
    '<excludes1><note>pork</note></excludes1><note type="exclusion">ham</note>'
    "<inclusionTerm><note>Of cattle.</note><note>Ox</note><note>Veal</note></inclusionTerm>"
    '</class><class name="Lamb"/></class></all>',
    "scheme.ttl": SKOS + ':m s:prefLabel "Meat"@en; s:definition "Flesh"@en, "Fleisch"@de .'
    ':b s:prefLabel "Beef"@en; s:broader :m; s:altLabel "Ox"@en, "Rind"@de; s:example "Veal"; '
    's:scopeNote "Of cattle. Do not use for pork."@en; s:hiddenLabel "Beeef"@en .'
    ':l s:prefLabel "Lamb"@en; s:broader :m .',
    "terms.obo": '[Term]\nid: M:1\nname: Meat\ndef: "Flesh" [PMID:1]\n[Term]\nid: M:2\nname: Beef\n'
    'def: "Of cattle." []\nsynonym: "Ox" EXACT []\nsynonym: "Veal" NARROW [A:1 "seen"]\nis_a: M:1\n'
    "[Term]\nid: M:3\nname: Lamb\nis_a: M:1\n",
}


@pytest.mark.parametrize("name", FILES)
def test_each_class_keeps_its_own_descriptions(name):
    tree = read(["Beef", "Lamb"], File(name, FILES[name].encode())).hierarchy
    found = {n: sorted(texts) for n, texts in zip(tree.names, tree.descriptions, strict=True)}
    expected = {"Meat": ["Flesh"], "Beef": ["Of cattle.", "Ox", "Veal"]}
    assert {name: texts for name, texts in found.items() if texts} == expected


@pytest.mark.parametrize("name", ["codes.csv", "edges.csv", "flat.json", "scheme.ttl", "terms.obo"])
def test_a_label_may_be_a_synonym(name):
    data = read(["Ox", "Lamb"], File(name, FILES[name].encode()))
    assert [data.hierarchy.names[node] for node in data.labels] == ["Beef", "Lamb"]


KINDS = pd.DataFrame(
    {
        "code": ["1", "11", "12", "2", "21", "22"],
        "title": ["A", "A one", "A two", "B", "B one", "B two"],
        "includes": ["", "oak elm", "rye oats. Excludes: salmon", "", "cod salmon", "iron zinc"],
        "excludes": ["", "zinc zinc", "", "", "", ""],
    }
)


def described_rows():
    words = {"11": ["oak", "elm"], "12": ["rye", "oats"], "21": ["cod", "salmon"]}
    words["22"] = ["iron", "zinc"]
    rows = [
        (f"{word} lot {at}", code) for code in words for word in words[code] for at in range(15)
    ]
    table = pd.DataFrame(rows, columns=["text", "code"])
    return lbrm.read(table, label="code", hierarchy=KINDS, roles={"text": "text"})


def test_descriptions_give_the_first_candidates_and_exclusions_do_not():
    data = described_rows()
    chances = probabilities_by_name(data.hierarchy, data.features)
    assert data.hierarchy.leaves[chances.argmax(axis=1)].tolist() == data.labels.tolist()


def test_a_saved_study_keeps_them(tmp_path):
    data = described_rows()
    study = lbrm.study(data, jobs=1)
    lbrm.save(study, tmp_path / "s.lbrm", study.choose("likeliest-leaf"))
    loaded = lbrm.load(tmp_path / "s.lbrm")
    assert loaded.hierarchy.descriptions == data.hierarchy.descriptions
    answers = [loaded.predictor().answer({"text": word}) for word in ("zinc", "oak")]
    assert [answer.path for answer in answers] == ["B > B two", "A > A one"]


def test_a_hierarchy_that_is_written_out_keeps_them():
    tree = described_rows().hierarchy
    again = read(["11", "12"], File("t.csv", hierarchy_table(tree, {}).to_csv().encode())).hierarchy
    assert (again.names, again.descriptions) == (tree.names, tree.descriptions)
