from playwright.sync_api import expect


def shown(images):
    return images.evaluate_all("all => all.filter((image) => image.naturalWidth).length")


def test_a_gallery_follows_the_slider_and_the_other_pages_show_pictures(visit, tmp_path):
    tab = visit("?sample=drawings")
    tab.page.locator("[data-part=tree] canvas").first.press("Enter")
    tiles = tab.idle().page.locator(".gallery img")
    tab.drag("λ", 0.3)
    few = tiles.count()
    tab.release().drag("λ", 0.6)
    during = tiles.count()
    assert few < during
    expect(tab.release().page.locator(".gallery h3:visible").first).to_contain_text(str(during))
    tiles.last.click()
    expect(tab.idle().page.locator(".photo")).to_have_attribute(
        "src", tiles.last.get_attribute("src")
    )
    assert shown(tab.go("Review").page.locator(".thumbnail")) > 5
    picture = tab.click("2. Decide the queue", "tab").page.locator(".deciding img")
    expect(picture).to_be_visible()
    assert shown(picture) == 1
    tab.go("Decide")
    report = tab.click("Report and study file", "tab").download("Download the report", tmp_path)
    tab.page.set_content(report.read_text())
    assert shown(tab.page.locator(".thumbnail")) > 3
