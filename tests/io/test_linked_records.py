"""JSON and RDF that state their links in less usual ways."""

import json

import pytest

from tests.io.test_accounting import given
from tests.io.test_hierarchies import MEAT, NAMES

FAMILIES = {"Meat": NAMES[:2], "Fish": NAMES[2:]}
PARENT = {"Meat": None, "Fish": None} | {n: top for top in FAMILIES for n in FAMILIES[top]}
PREFIXES = """
@prefix : <http://a.example/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""


def paths(content, labels=NAMES):
    is_text = isinstance(content, str)
    data = given(
        content if is_text else json.dumps(content), "a.ttl" if is_text else "a.json", labels
    )
    assert not data.doubts
    return sorted(data.hierarchy.paths[1:])


def families(name=str, each=lambda top: {}):
    return [
        {"name": name(top), "children": [{"name": name(n)} | each(top) for n in FAMILIES[top]]}
        for top in FAMILIES
    ]


@pytest.mark.parametrize("key", ["categories", "items", "children"])
def test_stated_parents_count_for_more_than_a_wrapper(key):
    rows = [{"id": f"k{n}", "name": n, "parent": up and f"k{up}"} for n, up in PARENT.items()]
    assert paths({"name": "Foods", key: rows}) == MEAT
    assert paths([{"name": "Foods", key: rows}]) == MEAT


def test_nested_records_may_name_their_holders():
    rows = families(each=lambda top: {"parent": top})
    for top in rows:
        for record in (top, *top["children"]):
            record["id"] = f"k{record['name']}"
    del rows[0]["children"][0]["parent"]
    assert paths(rows) == MEAT


@pytest.mark.parametrize("field", ["qcode", "Kennung"])
def test_children_may_be_listed_by_any_id(field):
    rows = [
        {"uri": f"urn:{n}", field: f"t:{n}1", "title": n}
        | {"narrower": [f"t:{child}1" for child in FAMILIES.get(n, ())]}
        for n in PARENT
    ]
    assert paths({"conceptSet": rows}) == paths({"name": "Foods", "children": rows}) == MEAT


def test_labels_may_be_in_any_of_the_names_languages():
    def name(text):
        return {"de": text, "fr": f"Le {text}"}

    flat = [{"id": f"k{n}", "name": name(n), "parent": p and f"k{p}"} for n, p in PARENT.items()]
    for content in (flat, families(name)):
        assert paths(content) == MEAT
        data = given(json.dumps(content), "a.json", ["Le Cod", "Le Lamb"])
        found = [path.replace("Le ", "") for path in data.hierarchy.paths[data.labels]]
        assert found == ["Fish > Cod", "Meat > Lamb"]


def concepts(context, link=lambda name: {"@id": f"t:{name}1"}):
    graph = [
        {"@id": f"t:{n}1", "skos:prefLabel": n} | ({"skos:broader": link(up)} if up else {})
        for n, up in PARENT.items()
    ]
    return {"@context": context, "@id": "urn:foods", "@graph": graph}


def test_json_ld_is_read_as_rdf_and_its_labels_may_be_prefixed_ids():
    content = concepts({"t": "http://a.example/"})
    old = {"@id": "t:old", "skos:broader": {"@id": "t:Meat1"}, "owl:deprecated": True}
    content["@graph"].append(old)
    content["@graph"][0]["skos:prefLabel"] = {"@value": "Meat", "@language": " en_GB"}
    assert paths(content) == paths(content, [f"t:{name}1" for name in NAMES]) == MEAT


def test_json_ld_whose_context_makes_no_links_is_read_by_its_keys():
    assert paths(concepts({"t": "http://a.example/"}, "t:{}1".format)) == MEAT


def test_json_ld_opens_no_context_that_it_names(tmp_path, monkeypatch):
    (other := tmp_path / "context.json").write_text('{"@context": {}}')
    opened, address = [], other.as_uri()
    monkeypatch.setattr("rdflib.plugins.shared.jsonld.context.source_to_json", opened.append)
    scoped = {"skos:broader": {"@context": address}}
    for context in (address, [{}, address], [[address]], {"@import": address}, scoped):
        content = concepts(context)
        content["@graph"][-1]["@context"] = context
        assert paths(content) == MEAT
    assert not opened


@pytest.mark.parametrize(
    "meat",
    [
        ":Meat owl:disjointUnionOf (:Beef :Lamb) .",
        ":Meat owl:unionOf (:Beef [owl:unionOf (:Lamb [a owl:Restriction])]) .",
        ":Meat owl:equivalentClass [owl:unionOf (:Beef :Lamb)] .",
        "[owl:unionOf (:Beef :Lamb)] owl:equivalentClass :Meat .",
        "[owl:unionOf (:Beef :Lamb)] rdfs:subClassOf :Meat .",
        ":Meat owl:unionOf (:Beef :Lamb); rdfs:subClassOf [owl:unionOf (:Cod :Tuna)] .",
    ],
)
def test_the_members_of_a_union_lie_under_it(meat):
    fish = ":Cod rdfs:subClassOf :Fish . :Tuna rdfs:subClassOf :Fish ."
    assert paths(PREFIXES + meat + fish) == MEAT


def test_a_link_of_an_unknown_kind_is_noted():
    links = "".join(f":{n} skos:broader :{up} ." for n, up in PARENT.items() if up)
    data = given(PREFIXES + links + ":Cod :eats :Lamb; skos:related :Tuna .", "a.ttl")
    assert sorted(data.hierarchy.paths[1:]) == MEAT
    assert "a parent were left out: 1 link, “eats”" in " ".join(data.notes)
