import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from lbrm.app.shared.frame import PAGES
from tests.browser.driver import serve
from tests.conftest import PROJECT, require
from tests.effort import effort

AXE = PROJECT / "node_modules/axe-core/axe.min.js"
#: A theme changes only the colours, so those alone are checked in any other.
WHOLLY_CHECKED = effort(usual=["light"], full=["light", "dark"])
COLOUR_RULES = ["color-contrast", "link-in-text-block"]
FITS = """() => {
    const main = document.querySelector("[data-testid=stMain]");
    return main.scrollWidth <= main.clientWidth;
}"""


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_each_page_fits_a_tablet_and_axe_finds_no_serious_violation(visit, theme, shop_csv):
    require(AXE.exists(), "axe-core is missing: run npm install")
    tab, found = visit(theme=theme), []
    tab.page.add_script_tag(path=AXE)
    options = {"resultTypes": ["violations"]}
    if theme not in WHOLLY_CHECKED:
        options["runOnly"] = COLOUR_RULES
    for name in PAGES:
        tab.go(name)
        if name == "Data":
            tab.upload(shop_csv)
        if theme in WHOLLY_CHECKED:
            tab.page.set_viewport_size({"width": 768, "height": 1024})
            tab.page.wait_for_function(FITS)
            tab.page.set_viewport_size({"width": 1440, "height": 900})
        found += [
            (name, violation["id"], node["html"][:160], node["failureSummary"][:200])
            for violation in tab.page.evaluate("options => axe.run(options)", options)["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
    assert found == []


def install(package, folder):
    options = ["--no-deps", "--no-build-isolation", "--no-compile", "--target", folder]
    subprocess.run([sys.executable, "-m", "pip", "-q", "install", *options, package], check=True)


def test_an_install_from_git_has_the_pages_the_theme_and_the_samples(tmp_path):
    if not (PROJECT / ".git").exists():
        pytest.skip("this copy is not a git repository")
    install(f"git+{PROJECT.as_uri()}", tmp_path)
    needed = [file for file, _ in PAGES.values()]
    needed += [".streamlit/config.toml", "sample_data/foods/foods.csv", "../app/shared/browser.js"]
    assert [name for name in needed if not (tmp_path / "lbrm/_home" / name).exists()] == []


def test_it_works_when_installed_outside_the_checkout(visit, tmp_path):
    install(PROJECT, tmp_path / "site")
    # A changed card shows that the installed copy is the one that answers.
    card = tmp_path / "site/lbrm/_home/sample_data/foods/card.toml"
    card.write_text(card.read_text().replace('noun = "foods"', 'noun = "installed foods"'))
    with serve(
        tmp_path / "site/bin/lbrm",
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
    ) as server:
        tab = visit("Lesson", server.url, theme="dark").go("Explore").sees("Of 100 installed foods")
        expect(tab.page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(19, 21, 28)")
        with tab.page.expect_popup() as glossary:
            tab.page.get_by_role("link", name="Glossary").click()
        expect(glossary.value.locator("body")).to_contain_text("weighted tree-induced error")
        tab.context.close()
