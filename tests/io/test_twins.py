"""Random trees in the shapes that publishers use, with columns and rows in any order."""

import csv
import io
import json
import os
import random
import re

import networkx as nx
import numpy as np
import openpyxl
import pytest
import rdflib

import lbrm
from lbrm.io.files import File
from tests.io.test_random_trees import Node, word

SEEDS = range(int(os.environ.get("LBRM_TWINS", 3)))
ISO = "http://purl.org/iso25964/skos-thes#"


def grown(r, depth, widths=(1, 4)):
    """Depth first. A node's code is the tuple of its places among its siblings."""
    nodes = []

    def grow(parent, level):
        for number in range(1, r.randint(*(widths if parent else (3, 4))) + 1):
            code = (*(parent.code if parent else ()), number)
            nodes.append(node := Node(f"{word(r)} {word(r).lower()}", word(r), code, parent))
            if parent:
                parent.children.append(node)
            if level < depth:
                grow(node, level + 1)

    grow(None, 1)
    return nodes


def leaves(nodes):
    return [node for node in nodes if not node.children]


def digits(node, mark=""):
    return mark.join(map(str, node.code))


def prose(r):
    return r.choice(["", f"Covers {word(r)}.", f"Counted here:\n- {word(r)}; oak, elm;\n- ash,"])


def saved(r, rows, formats=None):
    """As a workbook, or as text with any separator."""
    if r.random() < 0.3 or formats:
        book = openpyxl.Workbook()
        for at, row in enumerate(rows, 1):
            book.active.append([cell if cell != "" else None for cell in row])
            book.active.cell(at, 1).number_format = formats[at - 1] if formats else "General"
        book.save(stream := io.BytesIO())
        return File("tree.xlsx", stream.getvalue())
    quoting = r.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text := io.StringIO(), delimiter=r.choice(",;\t"), quoting=quoting).writerows(rows)
    return File("tree.csv", text.getvalue().encode(r.choice(["utf-8", "utf-8-sig"])))


def table(r, header, rows, in_any_order=True):
    if in_any_order and r.random() < 0.5:
        rows = r.sample(rows, len(rows))
    order = r.sample(range(len(header)), len(header)) if r.random() < 0.5 else range(len(header))
    return saved(r, [[row[at] for at in order] for row in (header, *rows)])


def by(label, nodes):
    return {label(node): node for node in leaves(nodes)}


def staircase(r):
    nodes = grown(r, depth := r.randint(3, 5), (1, 3))
    rows = [["Office of counting"], ["Edition 3, of 2031"], []][: r.randint(0, 3)]
    rows += [[""] * at + [r.choice(["Group", "Stufe"]) + " " + "ABCDE"[at]] for at in range(depth)]
    rows[-1] += ["", "Grade"]
    for node in nodes:
        grade = [] if node.children else [r.randint(1, 5)]
        rows.append([""] * (len(node.code) - 1) + [int(digits(node)), node.name, *grade])
    rows += [[], ["© Office of counting"]]
    file = saved(r, [row + [""] * (depth + 2 - len(row)) for row in rows])
    return file, nodes, by(r.choice([digits, lambda node: node.name]), nodes)


def attributes(r):
    nodes = grown(r, depth := r.randint(3, 4), (2, 3))
    ranks = r.choice([["Segment", "Family", "Class", "Brick"], ["Zone", "Aisle", "Bay", "Item"]])
    ranks = [*ranks[-depth:], *r.choice([["Attribute", "AttributeValue"], ["Trait", "Option"]])]
    header = [rank + part for rank in ranks for part in ("Code", "Title")]
    values = [(30_000 + at, word(r)) for at in range(r.randint(4, 30))]
    traits, rows = [(20_000 + at, word(r)) for at in range(r.randint(5, 200))], []
    for leaf in leaves(nodes):
        path = [cell for n in leaf.lineage for cell in (digits(n).ljust(8, "0"), n.name)]
        own = [(*t, *v) for t in r.sample(traits, r.randint(0, 2)) for v in r.sample(values, 3)]
        rows += [[*path, *rest, f"Of {leaf.name}."] for rest in own or [[""] * 4]]
    label = r.choice([lambda node: digits(node).ljust(8, "0"), lambda node: node.name])
    return table(r, [*header, ranks[-3] + "Definition"], rows), nodes, by(label, nodes)


def dotted_under_a_group(r):
    nodes = grown(r, 3, r.choice([(1, 4), (1, 12)]))
    for top in (node for node in nodes if not node.parent):
        top.name = str(r.randrange(1000, 2000) + 1000 * top.code[0])
    code = {n: ".".join([n.lineage[0].name, *map(str, n.code[1:])]) for n in nodes if n.parent}
    header = r.choice([["uri", "iscoGroup", "label", "notes", "code"], list("uvwxy")])
    rows = [
        [f"http://a.example/{n.id}7", n.lineage[0].name, n.name, prose(r), code[n]] for n in code
    ]
    return table(r, header, rows), nodes, by(lambda node: node.name, nodes)


def codes_beside_addresses(r):
    nodes = grown(r, r.randint(3, 4))
    code = {node: str(node.code[0] - 1) + digits(node)[1:] for node in nodes}
    address = r.choice([lambda node: f"C{code[node]}", lambda node: f"{node.id}-1"])
    header = r.choice(["conceptUri code preferredLabel", "Adresse Schlüssel Bezeichnung"]).split()
    label = r.choice([code.get, lambda n: n.name, lambda n: f"http://a.example/{address(n)}"])
    rows = [[f"http://a.example/{address(n)}", code[n], n.name, "live", prose(r)] for n in nodes]
    return table(r, [*header, "status", "description"], rows), nodes, by(label, nodes)


def parents_by_key(r):
    nodes = grown(r, r.randint(2, 4), (2, 3))
    key = dict(zip(nodes, r.sample(range(100_000, 101_000), len(nodes)), strict=True))
    code = {node: "".join(f"{10 + at}" for at in node.code).ljust(8, "0") for node in nodes}
    rows = [[key[n], key.get(n.parent, ""), code[n], n.name, prose(r), prose(r)] for n in nodes]
    header = ["Key", "Parent key", "Code", "Title", "This item includes", "This item excludes"]
    return table(r, header, rows), nodes, by(code.get, nodes)


def padded_codes_after_a_legend(r):
    nodes = grown(r, 4, (1, 3))
    code = {n: "".join(f"{at + 9 * (d < 3):02}" for d, at in enumerate(n.code)) for n in nodes}
    rows = [[code[n].ljust(8, "0"), n.name, len(n.code)] for n in r.sample(nodes, len(nodes))]
    rows = [["Code", "Description", "Level"], *([each, word(r), 0] for each in "ABCD"), *rows]
    return saved(r, rows), nodes, by(lambda node: code[node], nodes)


def a_code_and_a_title_for_each_level(r):
    """Some leaves end in a zero, as padded codes do, and one title is spelt in two ways."""
    nodes = grown(r, 4, (3, 4))
    code = {n: "".join(str(9 + at) for at in n.code).ljust(8, "0") for n in nodes}
    rows = [[cell for n in leaf.lineage for cell in (code[n], n.name)] for leaf in leaves(nodes)]
    rows[1][3] = r.choice(["", rows[1][3] + " and the like"])
    ranks = ["Segment", "Family", "Class", "Commodity"]
    header = [rank + part for rank in ranks for part in ("", " Name")]
    return saved(r, [header, ["-", ""] * 4, *rows]), nodes, by(code.get, nodes)


def codes_padded_with_letters(r):
    nodes = grown(r, 3)
    forms = ("{0:02}-XX", "{0:02}{1}xx", "{0:02}{1}{2:02}")
    code = {
        n: forms[len(n.code) - 1].format(n.code[0], "-ABCDE"[(*n.code, 0)[1]], 5 * n.code[-1])
        for n in nodes
    }
    r.choice(leaves(nodes)).name += " in dimension > 2"
    rows = [[code[n], n.name, r.choice([n.name, f"{word(r)} [See also 01A05]"])] for n in nodes]
    rows = [[*row[:2], row[2].replace(" > ", " ")] for row in rows]
    return table(r, ["code", "text", "description"], rows), nodes, by(code.get, nodes)


def concept_set(r):
    nodes = grown(r, r.randint(2, 4))
    rows = r.sample(nodes, len(nodes))
    if r.random() < 0.5:
        records = [
            {"uri": f"http://a.example/{n.id}", "qcode": f"top:{digits(n)}"}
            | {"prefLabel": {"de": word(r), "en-US": n.name}, "definition": {"en": prose(r)}}
            | ({"broader": [f"http://a.example/{n.parent.id}"]} if n.parent else {})
            | {"narrower": [f"top:{digits(child)}" for child in n.children]}
            for n in rows
        ]
        content = {"uri": "http://a.example/", "hasTopConcept": ["top:1"], "conceptSet": records}
        file = File("tree.json", json.dumps(content).encode())
    else:
        concepts = "".join(
            f'<concept id="c{n.id}"><conceptId created="2031-01-0{n.code[0]}" '
            f'qcode="top:{digits(n)}"/><type qcode="kind:abstract"/><name xml:lang="de">{word(r)}'
            f'</name><name xml:lang="en">{n.name}</name>'
            + (
                f'<broader type="kind:abstract" qcode="top:{digits(n.parent)}"/>'
                if n.parent
                else ""
            )
            + "".join(f'<related qcode="top:{digits(e)}"/>' for e in r.sample(nodes, 2))
            + "</concept>"
            for n in rows
        )
        text = f"<item><meta><title>Topics</title></meta><set>{concepts}</set></item>"
        file = File("tree.xml", text.encode())
    return file, nodes, by(lambda node: f"top:{digits(node)}", nodes)


def wrapped_list(r):
    """Flat records under a title, linked in any way, with names in any languages."""
    nodes = grown(r, r.randint(2, 3), (2, 3))
    refer = r.choice(["top:{0.id}1".format, lambda node: {"@id": f"http://a.example/{node.id}"}])
    links = r.choice(
        [
            lambda n: {"parent": n.parent and refer(n.parent)},
            lambda n: {"narrower": list(map(refer, n.children))},
            lambda n: {"Ober": n.parent and f"top:{n.parent.id}1"},
            lambda n: {"Nummer": digits(n, ".")},
        ]
    )
    name = r.choice(
        [
            lambda n: n.name,
            lambda n: {"de": n.name, "fr": word(r)},
            lambda n: [{"lang": "fi", "text": word(r)}, {"lang": "en", "text": n.name}],
        ]
    )
    records = [
        {"uri": f"http://a.example/{n.id}", "qcode": f"top:{n.id}1", "label": name(n)} | links(n)
        for n in r.sample(nodes, len(nodes))
    ]
    content = {"name": "Goods", "about": {"version": 2}, r.choice(["items", "Klassen"]): records}
    label = r.choice([lambda node: node.name, "top:{0.id}1".format])
    return File("tree.json", json.dumps(content).encode()), nodes, by(label, nodes)


def claml(r):
    nodes, up = grown(r, 3), r.choice(["SuperClass code", "oberbegriff ref"])
    rubric = '<Rubric kind="{}"><Label xml:lang="en">{}</Label></Rubric>'.format
    classes = "".join(
        f'<Class code="{n.id}1" kind="{"category" if n.parent else "chapter"}">'
        + (f'<{up}="{n.parent.id}1"/>' if n.parent else "")
        + "".join(f'<SubClass code="{child.id}1"/>' for child in n.children)
        + "".join(rubric("inclusion", word(r)) for _ in range(r.randint(0, 2)))
        + f"{rubric('preferred', n.name)}</Class>"
        for n in nodes
    )
    label = r.choice([lambda node: node.name, "{0.id}1".format])
    return File("tree.xml", f"<ClaML>{classes}</ClaML>".encode()), nodes, by(label, nodes)


def checklist(r, header=None):
    nodes = grown(r, 3, (2, 5))
    for top in r.sample([node for node in nodes if not node.parent], 2):
        nodes.append(Node(f"{word(r)} sp.", word(r), (*top.code, 9), top))
    nodes.sort(key=lambda node: node.code)
    rows = []
    for at, node in enumerate(leaves(nodes)):
        order, family = node.lineage[0].name, node.parent.name * (len(node.code) > 2)
        kind = "species" if node.code[-1] == 1 else r.choice(["species", "issf", "slash", "spuh"])
        caption = word(r) if node.code[2:] == (1,) else ""
        report_as = node.parent.children[0].id.lower() + "1" if kind == "issf" else ""
        code, latin = node.id.lower() + "1", f"{word(r)} {word(r)}"
        rows.append([3 * at + 2, kind, code, node.name, latin, order, family, caption, report_as])
    if header:
        rows, order = r.sample(rows, len(rows)), r.sample(range(len(header)), len(header))
        file = saved(r, [[row[at] for at in order] for row in (header, *rows)])
        return file, nodes, by(lambda node: node.name, nodes)
    header = ["TAXON_ORDER", "CATEGORY", "SPECIES_CODE", "PRIMARY_COM_NAME", "SCI_NAME"]
    header += [r.choice(["ORDER", "ORDER1"]), "FAMILY", "SPECIES_GROUP", "REPORT_AS"]
    if r.random() < 0.3:  # the name is then the one beside the code
        return saved(r, [header, *rows]), nodes, by(lambda node: node.id.lower() + "1", nodes)
    return table(r, header, rows), nodes, by(lambda node: node.name, nodes)


def shuffled_german_checklist(r):
    header = "Nr,Kategorie,Artcode,Deutscher Name,Latein,Ordnung,Familie,Artengruppe,Melden als"
    return checklist(r, header.split(","))


def zeros_in_a_format(r):
    nodes = grown(r, 3, (2, 3))
    code = {node: str(node.code[0] - 1) + digits(node)[1:] for node in nodes}
    rows = [["Code", "Title"], *([int(code[node]), node.name] for node in nodes)]
    file = saved(r, rows, ["General", *("0" * len(code[node]) for node in nodes)])
    return file, nodes, by(lambda node: str(int(code[node])), nodes)


def trailing_zeros(r):
    nodes = grown(r, 3, (1, 3))
    code = {n: f"{n.code[0] * 3:02}.{digits(n)[1:]}".rstrip(".") for n in nodes}
    code |= {n: code[n][:-1] + "0" for n in leaves(nodes) if len(n.parent.children) == 1}
    rows = [[code[node], node.name] for node in nodes]
    return table(r, ["code", "title"], rows), nodes, by(lambda node: str(float(code[node])), nodes)


def as_rdf(r, lines):
    text = "".join(
        f"@prefix {p}: <{getattr(rdflib, p.upper())}> .\n" for p in ("skos", "owl", "rdfs")
    )
    text += "@prefix : <http://a.example/id/> .\n" + "\n".join(r.sample(lines, len(lines)))
    syntax = r.choice(["ttl", "xml", "nt", "json-ld", "json-ld"])
    content = (
        rdflib.Graph().parse(data=text).serialize(format=syntax, auto_compact=r.random() < 0.5)
    )
    return File(f"tree.{syntax.replace('-', '')}", content.encode())


def skos(r):
    nodes, others, lines = grown(r, r.randint(2, 4), (1, 3)), grown(r, 2), []
    for scheme, members in (("goods", nodes), ("places", others)):
        for n in members:
            lines.append(f':{n.id} a skos:Concept; skos:prefLabel "{n.name}"@en, "{word(r)}"@fi .')
            lines.append(f':{n.id} skos:altLabel "{n.id} too"@en; skos:broader :{n.id} .')
            lines.append(
                f':{n.id} skos:notation "{n.code[-1]}"^^:at, "{scheme}{digits(n)}"^^:key .'
            )
            if not n.parent:
                lines.append(f":{scheme} skos:hasTopConcept :{n.id} .")
                continue
            every = " ".join(f":{n.id} skos:broaderTransitive :{e.id} ." for e in n.lineage[:-1])
            direct = f":{n.id} skos:broader :{n.parent.id} ."
            down = r.choice(["skos:narrower", f"<{ISO}narrowerPartitive>"])
            generic = direct.replace("skos:broader", f"<{ISO}broaderGeneric>")
            lines.append(r.choice([every, direct, generic, f":{n.parent.id} {down} :{n.id} ."]))
    lines.append(
        f':old skos:prefLabel "{nodes[-1].name}"@en; a skos:Concept; owl:deprecated true .'
    )
    lines.append(f":older skos:broader :{r.choice(nodes).id}; owl:deprecated true .")
    ways = ["{0.name}", "{0.id} too", "http://a.example/id/{0.id}", "{0.id}", "goods{1}"]
    ways = r.choice([ways, *([way] for way in ways)])
    return as_rdf(r, lines), nodes, by(lambda n: r.choice(ways).format(n, digits(n)), nodes)


def owl(r):
    nodes, lines = [*grown(r, r.randint(2, 3)), Node(word(r), word(r), (9,), None)], []
    for n in nodes:
        near = f"[ a owl:Restriction; owl:onProperty :near; owl:someValuesFrom :{nodes[0].id} ]"
        up = f":{n.parent.id}" if n.parent else r.choice(["owl:Thing", near])
        defined = f"owl:equivalentClass [ owl:intersectionOf ({up} {near}) ]"
        link = r.choice([f"rdfs:subClassOf {up}, {near}", defined, f"rdfs:subClassOf {up}"])
        lines.append(f':{n.id} a owl:Class; rdfs:label "{n.name}"; {link} .')
    lines.append(f":twin owl:equivalentClass :{nodes[1].id} .")
    return as_rdf(r, lines), nodes, by(lambda node: node.name, nodes)


WRITERS = [staircase, attributes, dotted_under_a_group, codes_beside_addresses, parents_by_key]
WRITERS += [padded_codes_after_a_legend, codes_padded_with_letters, concept_set, checklist]
WRITERS += [shuffled_german_checklist, wrapped_list, claml]
WRITERS += [a_code_and_a_title_for_each_level, zeros_in_a_format, trailing_zeros, skos, owl]


def read(labels, hierarchy, **options):
    return lbrm.read(np.arange(len(labels))[:, None], list(labels), hierarchy=hierarchy, **options)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("write", WRITERS)
def test_every_class_has_its_path_and_every_label_its_class(write, seed):
    file, nodes, meant = write(random.Random(f"{write.__name__} {seed}"))
    data = read(meant, file)
    paths = data.hierarchy.paths
    assert sorted(paths[1:]) == sorted(node.path for node in nodes)
    assert paths[data.labels].tolist() == [node.path for node in meant.values()]
    assert data.hierarchy.is_tree
    assert not data.doubts


@pytest.mark.parametrize("seed", SEEDS)
def test_a_name_at_several_places_is_one_class(seed):
    r = random.Random(seed)
    nodes = grown(r, r.randint(3, 4), (2, 3))
    first, second = leaves(nodes)[0], leaves(nodes)[-1]
    second.name = first.name
    if seed % 2:
        second.parent.name = first.parent.name
    key = {node.name: f"D{r.randrange(10**9):09}" for node in nodes}
    rows = [[node.name, "A0" + digits(node, ".00"), key[node.name]] for node in nodes]
    names = sorted({node.name for node in leaves(nodes)})
    file = table(r, ["Heading", "Tree number", r.choice(["Desc UI", "Kennung"])], rows)
    for labels in (names, [key[name] for name in names]):
        data = read(labels, file)
        tree = data.hierarchy
        links = {(tree.names[u], tree.names[v]) for v in range(len(tree)) for u in tree.parents[v]}
        assert links == {(node.parent.name if node.parent else "All", node.name) for node in nodes}
        assert len(tree) == len(nx.DiGraph(links))
        assert [tree.names[node] for node in data.labels] == names
    # To labels that are codes or paths, each place is a class.
    for label in (lambda node: "A0" + digits(node, ".00"), lambda node: node.path):
        assert len(read(by(label, nodes), file).hierarchy) == len(nodes) + 1


def test_names_that_stand_above_each_other_make_no_cycle():
    text = "Ethics;K1\nMorals;K1.1\nDuty;K1.1.1\nMind;F1\nMorals;F1.1\nEthics;F1.1.1\nDuty;F1.2\n"
    text += "Will;F1.3\n"
    tree = read(["Duty", "Will"], File("tree.txt", text.encode())).hierarchy
    assert sorted(tree.names) == ["All", "Duty", "Ethics", "Mind", "Morals", "Will"]


@pytest.mark.parametrize("mark", ["#", "~", " -> "])
def test_labels_joined_by_a_rare_mark_are_paths(mark):
    paths = [node.path for node in leaves(grown(random.Random(mark), 3))]
    data = read([path.replace(" > ", mark) for path in paths], None)
    assert data.hierarchy.paths[data.labels].tolist() == paths


@pytest.mark.parametrize("labels", [["C#", "F#", "Go"], ["Box #1", "Box #2", "Bay #1"]])
def test_a_rare_mark_may_be_part_of_a_name(labels):
    assert sorted(read(labels, None).hierarchy.names[1:]) == sorted(labels)


@pytest.mark.parametrize(
    "text",
    [
        "code,title\n1.0,Meat\n1.1,Red\n1.11,Beef\n1.12,Lamb\n2.0,Fish\n2.1,Cod\n",
        "code,title\nm1,Meat\nM1.1,Red\nM1.1.1,Beef\nM1.1.2,Lamb\nF2,Fish\nF2.1,Cod\n",
        "code,title,weight\n,,(kg)\n1,Meat,9\n11,Red,7\n111,Beef,7\n112,Lamb,5\n2,Fish,3\n21,Cod,2\n",
        'Order,Code,Parent,Description\n"1,001",a,,Meat\n"1,002",b,a,Red\n"1,003",c,b,Beef\n'
        '"1,004",d,b,Lamb\n"1,005",e,,Fish\n"1,006",f,e,Cod\n',
    ],
)
def test_what_a_spreadsheet_or_a_typist_does_to_a_list_changes_nothing(text):
    data = read(["Beef", "Cod"], File("tree.csv", text.encode()))
    assert data.hierarchy.paths[data.labels].tolist() == ["Meat > Red > Beef", "Fish > Cod"]
    assert len(data.hierarchy) == 7


SKOS = "@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://a.example/> .\n"
TWO_READINGS = {
    "“Drink” is another name of several classes: “Tea”, “Milk”": (
        SKOS + ':a a s:Concept; s:prefLabel "Tea"; s:altLabel "Drink" .'
        ':b a s:Concept; s:prefLabel "Milk"; s:altLabel "Drink" .',
        ["Drink", "Tea"],
    ),
    "concept schemes: “http://a.example/goods”, “http://a.example/places”": (
        SKOS
        + "".join(
            f':{scheme}{name} a s:Concept; s:prefLabel "{name}"; s:inScheme :{scheme} .'
            for scheme in ("goods", "places")
            for name in ("China", "Turkey")
        ),
        ["China", "Turkey"],
    ),
    "“11” is “Meat > Beef”, but by “code” it is “Meat > Lamb”": (
        "id,parent,code,name\n1,,5,Meat\n11,1,12,Beef\n12,1,11,Lamb\n2,,6,Fish\n",
        ["11", "12"],
    ),
    "“1.1” may be “A > B” (1.1) or “A > D” (1.10)": (
        "id,parent,name\n1,,A\n1.1,1,B\n1.2,1,C\n1.10,1,D\n1.20,1,E\n1.30,1,F\n2,,G\n",
        ["1.1", "1.3"],
    ),
    "“1” stands for both “Officers” and “Managers”. If a spreadsheet": (
        "code,title\n0,Forces\n1,Officers\n11,Ranks\n1,Managers\n11,Chiefs\n111,Heads\n2,Clerks\n"
        "21,Typists\n",
        ["111", "21"],
    ),
    "fits several classes: “Meat > Other”, “Fish > Other”": (
        "code,title\n1,Meat\n1.1,Beef\n1.2,Other\n2,Fish\n2.1,Cod\n2.2,Other\n",
        ["Beef", "Other"],
    ),
}


@pytest.mark.parametrize("message", TWO_READINGS)
def test_two_readings_are_refused_and_both_are_named(message):
    text, labels = TWO_READINGS[message]
    with pytest.raises(lbrm.InputError, match=re.escape(message)):
        read(labels, File("tree.ttl" if text.startswith("@") else "tree.csv", text.encode()))


def test_the_user_says_which_of_two_codes_is_meant():
    text, labels = TWO_READINGS["“11” is “Meat > Beef”, but by “code” it is “Meat > Lamb”"]
    for column, names in (("id", ["Beef", "Lamb"]), ("code", ["Lamb", "Beef"])):
        data = read(labels, File("tree.csv", text.encode()), code_column=column)
        assert [data.hierarchy.names[node] for node in data.labels] == names


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["10.4", "10.11"], ["Oils", "Meat"]),
        (["10.4", "10.1"], ["Fats", "Flesh"]),
        (["10.4", "10.50", "10.11"], ["Fats", "Milk", "Meat"]),
    ],
)
def test_the_other_labels_show_whether_a_zero_was_lost(labels, names):
    text = "10,Food\n10.1,Flesh\n10.11,Meat\n10.4,Fats\n10.40,Oils\n10.5,Dairy\n10.50,Milk\n"
    data = read(labels, File("tree.csv", text.encode()))
    assert [data.hierarchy.names[node] for node in data.labels] == names


def test_a_label_does_not_leave_its_branch_for_a_zero_that_nothing_shows():
    leaves = "".join(f"1.{at},1,Kind {at}\n" for at in range(2, 13))
    text = f"id,parent,name\n1,,Food\n1.1,1,Meat\n1.1.1,1.1,Beef\n{leaves}"
    data = read(["1.1", "1.2", "1.3"], File("tree.csv", text.encode()))
    assert data.hierarchy.names[data.labels[0]] == "Meat"
    assert "“Meat” (1.1) or “Kind 10” (1.10)" in data.doubts[0]
