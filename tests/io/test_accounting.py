"""What a layout leaves unused is held against the tree, and further layouts of publishers."""

import pytest

import lbrm
from lbrm.io.files import File
from tests.io.test_cases import PUBLISHED
from tests.io.test_hierarchies import MEAT, NAMES, coded, read


def given(text, name="a.csv", labels=NAMES, **options):
    return read(File(name, text.encode()), labels, **options)


def beside(text, header, cells):
    first, *lines = text.splitlines()
    rows = (f"{line},{cell}" for line, cell in zip(lines, cells.split(), strict=True))
    return "\n".join([f"{first},{header}", *rows])


CODES = "code,title\n" + coded("1 11 12 2 21 22")
THREE_TOPS = CODES + "3,Fruit\n31,Fig\n"
SERIAL = [number for number in range(1, 60) if number % 9]
DOUBTS = {
    "“Ober” gives other parents: by it, “Lamb” lies under “Fish”": (
        "id,parent,name,Ober\nk1,,Meat,\nk2,k1,Beef,k1\nk3,k1,Lamb,k4\nk4,,Fish,\nk5,k4,Cod,k4\n"
        "k6,k4,Tuna,k4"
    ),
    "“Teil” was not used, but may be another level: it puts “Meat” and “Fish” together": beside(
        THREE_TOPS, "Teil", "Animal Animal Animal Animal Animal Animal Plant Plant"
    ),
    "“depth” gives other levels": beside(
        "parent,child\n,Meat\nMeat,Beef\nMeat,Lamb\n,Fish\nFish,Cod\nFish,Tuna",
        "depth",
        "1 2 1 1 2 1",
    ),
    "An id with several names is one class: 1 id, “2”": CODES + "2,Seafood\n",
    "“Lager” was read as a level, but may be none": (
        "Lager,Gruppe,Ware\nx,Meat,Beef\ny,Fish,Cod\ny,Meat,Lamb\nx,Fish,Tuna"
    ),
    "first line, “Ware”, was read as a class": (
        "Nr,Gruppe,Ware\n,Meat,Beef\n,Meat,Lamb\n,Fish,Cod\n,Fish,Tuna"
    ),
    "the codes in “Nummer” may nest": "Titel,Nummer,Stand\n"
    + "".join(
        f"{name},{code},new\n"
        for name, code in zip(
            [*NAMES, "Meat", "Fish", "Fig"], [11, 12, 21, 22, 1, 2, 31], strict=True
        )
    ),
    "may do so by chance": "".join(
        f"{code},{name}\n"
        for code, name in zip(
            sorted(map(str, SERIAL)), [*NAMES, *(f"Kind {n}" for n in SERIAL)], strict=False
        )
    ),
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_a_doubt_is_named(doubt):
    assert doubt in " ".join(given(DOUBTS[doubt]).doubts)


def test_a_doubt_is_a_warning_also_of_a_study_saved_without_rows(tmp_path):
    data = given(CODES + "12,Veal\n", labels=["11", "12", "21", "22"] * 10)
    study = lbrm.study(data, model="linear")
    lbrm.save(study, tmp_path / "s.lbrm", study.choose("std"), rows=False)
    assert data.doubts[0] == study.warnings[0] == lbrm.load(tmp_path / "s.lbrm").warnings[0]


def test_an_inferred_tree_says_so_and_unused_columns_are_counted():
    data = given(beside(CODES, "stock", "7 3 9 1 5 3"))
    assert data.doubts == ()
    assert data.notes == (
        "The hierarchy’s links were inferred from the beginnings of its codes: “Beef” lies under "
        "“Meat”.",
        "Not used for the hierarchy: 1 column, “stock”.",
    )


@pytest.mark.parametrize(
    ("header", "options"), [("Chapter", {}), ("Teil", {"layout": "codes", "parent_column": "Teil"})]
)
def test_chapters_stand_above_the_codes(header, options):
    data = given(beside(THREE_TOPS, header, "Animal " * 6 + "Plant " * 2), **options)
    assert (data.hierarchy.paths[data.labels[0]], data.doubts) == ("Animal > Meat > Beef", ())


def test_a_slip_in_one_cell_does_not_turn_the_ranks_over():
    text = (PUBLISHED / "checklist.csv").read_text().replace("Carts", "Cart", 1)
    tree = given(text, labels=["Ketch", "Gig"]).hierarchy
    assert "Boats > Sailing > Ketch" in tree.paths


def test_two_ids_with_one_path_are_two_classes():
    text = "1 - Meat > Other\n2 - Meat > Other\n3 - Fish > Cod\n"
    assert len(set(given(text, "a.txt", ["1", "2", "3"]).labels)) == 3


def test_a_file_without_a_header_says_so_when_a_column_is_named():
    with pytest.raises(lbrm.InputError, match="has no header, so give a number from 1 to 2"):
        given(coded("1 11 12 2 21 22"), parent_column="parent")


def each(form):
    rows = [("Meat", "Beef"), ("Meat", "Lamb"), ("Fish", "Cod"), ("Fish", "Tuna")]
    return "".join(form.format(*row, at // 2 + 1, at + 1) for at, row in enumerate(rows))


def linked(form):
    """From each class's id, its name and its parent's id."""
    names, parents = ["Meat", "Beef", "Lamb", "Fish", "Cod", "Tuna"], ["", 0, 0, "", 3, 3]
    return "".join(
        form.format(f"k{at}", name, "" if up == "" else f"k{up}")
        for at, (name, up) in enumerate(zip(names, parents, strict=True))
    )


FILES = {
    "codes-then-titles.csv": "Group code,Item code,Group,Item\n" + each("{2}0,{2}0{3},{0},{1}\n"),
    "two-languages.csv": "level1_en,level1_fr,level2_en,level2_fr\n"
    + each("{0},Le {0},{1},Le {1}\n"),
    "group-numbers.csv": "Name,Id,Coarse,Coarse id,Icon\n"
    + each("{1},{3},{0},{2},a/{0}/{1}.jpg\n"),
    "sorted.csv": "order,Abteilung,Ware\n1,Meat,Beef\n2,Meat,Lamb\n1,Fish,Cod\n2,Fish,Tuna",
    "buyers.csv": "Department,Einkauf,Item\n" + each("{0},Ms {0},{1}\n"),
    "parents-paths.csv": "name,within\n" + each("{1},Food > {0}\n"),
    "stepping-titles.csv": "A,Meat,\n,01,Beef\n,02,Lamb\nB,Fish,\n,03,Cod\n,04,Tuna\n",
    "indented.csv": 'id,name\n7,Meat\n9,"  Beef"\n3,"  Lamb"\n5,Fish\n8,"  Cod"\n2,"  Tuna"\n',
    "dashes.txt": "Meat\n--Beef\n--Lamb\nFish\n--Cod\n--Tuna\n",
    "ranks.csv": "rank,name\n" + coded("family genus genus family genus genus"),
    "padded-with-x.csv": "code,text\n" + coded("01-XX 01Axx 01Bxx 03-XX 03Axx 03Bxx"),
    "colons.txt": "Meat: Beef, Lamb\nFish: Cod, Tuna\n",
    "flat.xml": "<r>" + linked('<c id="{}" name="{}" parent="{}"/>') + "</r>",
    "claml.xml": '<!DOCTYPE ClaML SYSTEM "ClaML.dtd"><ClaML>'
    + linked('<Class code="{0}"><SuperClass code="{2}"/><Label>{1}</Label></Class>')
    + "</ClaML>",
    "texts.xml": '<a><g name="Meat"><p>Beef</p><p>Lamb</p></g>'
    '<g name="Fish"><p>Cod</p><p>Tuna</p></g></a>',
    "tags.xml": "<a><Meat><Beef/><Lamb/></Meat><Fish><Cod/><Tuna/></Fish></a>",
    "classes.owl": '<!DOCTYPE r:RDF [<!ENTITY e "urn:food#">]>'
    '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
    'xmlns:s="http://www.w3.org/2000/01/rdf-schema#">'
    + each('<s:Class r:about="&e;{1}"><s:subClassOf r:resource="&e;{0}"/></s:Class>')
    + "</r:RDF>",
    "concepts.jsonld": '{"@context": {"@vocab": "urn:"}, "@graph": ['
    + linked('{{"@id": "{}", "prefLabel": {{"en": "{}"}}, "broader": ["{}"]}},').rstrip(",")
    + "]}",
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_read_without_a_doubt(name):
    data = given(FILES[name], name)
    assert (sorted(data.hierarchy.paths[1:]), data.doubts) == (MEAT, ())


def test_skos_labels_may_be_notations_or_in_another_language():
    text = "@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n" + each(
        '<urn:{1}> s:broader <urn:{0}>; s:notation "0{3}"; s:prefLabel "{1}"@en, "Le {1}"@fr .\n'
    )
    for labels, names in ((["01", "04"], ["Beef", "Tuna"]), (["Le Cod", "Le Beef"],) * 2):
        data = given(text, "a.ttl", labels)
        assert [data.hierarchy.names[node] for node in data.labels] == names


def test_xml_opens_no_other_file_and_stops_at_entities_that_multiply(tmp_path):
    (other := tmp_path / "other.txt").write_text("Beef")
    doubling = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    for entities in (f'<!ENTITY e9 SYSTEM "{other.as_uri()}">', '<!ENTITY e0 "Beef">' + doubling):
        with pytest.raises(lbrm.InputError, match="not a valid XML file"):
            given(f"<!DOCTYPE a [{entities}]><a><b>&e9;</b><b>Cod</b></a>", "a.xml")
