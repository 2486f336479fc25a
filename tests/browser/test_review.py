import pandas as pd
from playwright.sync_api import expect

import lbrm
from lbrm.project.project import Project
from tests.browser import driver
from tests.synthetic import products
from tests.workflows.review.team import JOBS, job_titles


def begin(tab, name):
    tab.page.get_by_label("Your name").fill(name)
    tab.page.keyboard.press("Enter")
    return tab


def press(tab, *keys):
    """Each when the line before has been stored."""
    for key in keys:
        if len(key) > 1 and key.islower():
            tab.page.keyboard.type(key)
            key = "Enter"
        tab.page.keyboard.press(key)
        expect(tab.page.locator(".deciding")).not_to_have_attribute("aria-busy", "true")


def line(tab):
    return tab.page.locator("[data-part=row] .text")


def test_lines_are_decided_by_keys_and_outlast_a_reload(visit, shop_csv, tmp_path):
    products(300, 1).drop(columns="category").to_csv(tmp_path / "may.csv", index=False)
    tab = visit("Data").upload(shop_csv).click("Train").arrive("Explore").go("Review")
    tab.upload(tmp_path / "may.csv").click("2. Decide the queue", "tab")
    tab.page.get_by_text("Work in spreadsheets").click()
    queue = pd.read_excel(tab.idle().download("Download the queue", tmp_path), engine="openpyxl")
    progress = tab.page.locator("[data-part=progress]")
    begin(tab, "Ann").page.keyboard.press("1")
    tab.sees("Every decision is kept in the project").idle()
    at_once = "keys => keys.forEach(key => dispatchEvent(new KeyboardEvent('keydown', {key})))"
    press(tab, "2", "3", "ArrowRight")
    tab.page.evaluate(at_once, ["1", "ArrowLeft"])
    expect(tab.page.locator(".deciding")).not_to_have_attribute("aria-busy", "true")
    press(tab, "sport bal", "?")
    tab.page.evaluate(at_once, ["1", "1", "1"])
    expect(progress).to_contain_text("6 of")
    tab.reload().sees("Return to 1 skipped")
    expect(progress).to_contain_text("6 of")
    labels = pd.read_csv(tab.click("5. Hand in", "tab").download("all decided rows", tmp_path))
    offered = [queue[f"candidate_{rank + 1}"][rank] for rank in range(3)]
    decided = queue["sku"][:8].map(labels.set_index("sku")["class"]).fillna("").tolist()
    assert decided == [*offered, "", "Sport > Balls", "?", queue["candidate_1"][6], ""]
    assert set(labels["decided_by"]) == {"Ann"}


def test_a_code_typed_at_once_is_a_search_and_decides_one_line(visit, tmp_path):
    classes = [
        "1 Health > 122 Doctors",
        "2 School > 22 Support > 221 Aides",
        "2 School > 21 Support staff",
    ]
    (tmp_path / "classes.txt").write_text("\n".join(classes))
    titles = ["doctors", "aides", "support", "staff", "school"] * 2
    pd.DataFrame({"title": [f"{x} {at}" for at, x in enumerate(titles)]}).to_csv(
        tmp_path / "jobs.csv", index=False
    )
    tab = visit("Data").upload(tmp_path / "jobs.csv", "A table")
    tab.upload(tmp_path / "classes.txt", "Hierarchy file").click("Label rows").arrive("Review")
    expected = {}
    # The first decision makes the project, and with it the page is drawn anew.
    for code, name in (("221", "221 Aides"), ("22", "22 Support"), ("122", "122 Doctors")):
        expected[line(tab if expected else begin(tab, "Ann")).inner_text()] = name
        tab.page.keyboard.type(f"{code}\n", delay=130 if len(expected) < 3 else 0)
        tab.sees(f"Last: {name}").idle().sees(f"{len(expected)} of 10 lines")
        tab.sees(f"{len(expected)} by people").sees(f"and {10 - len(expected)} need a person")
    last = line(tab).inner_text()
    expected[last] = tab.page.locator(".deciding .choices button b").first.inner_text()
    press(tab, "1")
    tab.sees("4 of 10 lines")
    expected[line(tab).inner_text()] = "22 Support"
    tab.page.keyboard.type("support\n")
    tab.sees("5 of 10 lines")
    labels = pd.read_csv(tab.click("5. Hand in", "tab").download("all decided rows", tmp_path))
    assert (
        dict(zip(labels["title"], labels["class"].str.split(" > ").str[-1], strict=True))
        == expected
    )


def test_two_people_share_a_queue_and_a_third_settles_their_dispute(visit, tmp_path):
    tree = lbrm.Hierarchy.from_paths(JOBS).described([(2, ["They tend the sick"])])
    lbrm.new(jobs := tmp_path / "jobs", tree)
    queue = lbrm.review(jobs, job_titles(300, 0))
    queue[:1].assign(decision="Doctors").to_csv(tmp_path / "bo.csv", index=False)
    with driver.serve(*driver.LBRM, jobs, "--user-header", "X-User") as server:
        ann = begin(visit("", server.url).arrive("Review"), "Ann")
        bo = begin(visit("Review", server.url, theme="dark"), "Bo")
        expect(line(ann)).to_have_text(queue["title"][0])
        expect(line(bo)).to_have_text(queue["title"][1])
        press(bo, "clerks")
        press(ann, "sick")
        expect(line(ann)).to_have_text(queue["title"][3])
        ann.sees("2 of").sees("2 people are at work")
        bo.page.get_by_text("Work in spreadsheets").click()
        bo.idle().page.locator("input[type=file]").set_input_files(tmp_path / "bo.csv")
        bo.sees("Next, settle the 1 disputed line")

        cy = visit(None, server.url)
        cy.context.set_extra_http_headers({"X-User": "Cy"})  # as a proxy would
        cy.open("Review").sees("Ann: Health > Nurses").sees("bo: Health > Doctors")
        press(cy, "2")
        cy.reload().sees("Two people agree on 0.0%")
    assert len(Project.open(jobs).decisions) == 4
    settled = lbrm.labels(jobs).set_index("title").loc[queue["title"][:1]].iloc[0]
    assert (settled["class"], settled["decided_by"]) == ("Health > Doctors", "Cy")
