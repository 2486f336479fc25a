import shutil
import subprocess

import pandas as pd

import lbrm
from lbrm.display import export
from lbrm.workflows.report import failures
from tests.conftest import require
from tests.synthetic import products


def test_a_latex_table_of_awkward_names_compiles(tmp_path):
    require(shutil.which("pdflatex"), "pdflatex is not on the PATH")
    names = [
        "[draft]",
        "*star",
        "Age ≥ 65",
        r"50% & a_b^c\{}#$~",
        "Crème, Mięso",
        "Мясо 肉 😀",
        "α < β",
    ]
    table = export.to_latex(pd.DataFrame({"[Name]": names, "λ": 0.5}), "At α = 1 [±]")
    document = r"\documentclass{article}\begin{document}" + table + r"\end{document}"
    (tmp_path / "a.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "a.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert result.returncode == 0, result.stdout[-600:]
    assert "Age $\\geq$ 65" in table


def test_groups_of_long_numbers_have_names_of_their_own():
    table = products().assign(store=[10_001 + row % 40 for row in range(600)])
    study = lbrm.study(lbrm.read(table, label="category", ignore="store"), model="linear")
    names = failures.by_column(study, study.choose(), 0.9, "store")["group"]
    assert (names.nunique(), names.str.fullmatch(r"100\d\d to 100\d\d").all()) == (4, True)


def test_answers_to_texts_alone_have_the_text():
    table = products(120)[["blurb", "category"]]
    study = lbrm.study(lbrm.read(table, label="category"), model="linear")
    assert lbrm.predict(study, table[["blurb"]], study.choose())["blurb"].equals(table["blurb"])


def test_the_report_has_every_level(shop, tmp_path):
    lbrm.report(shop, tmp_path / "r.html", shop.choose())
    _, branches = (tmp_path / "r.html").read_text("utf-8").split("Where it fails")
    assert "<td>Home &gt; Garden &gt; Hoses</td>" in branches.split("Examples")[0]
