"""The Compare page's table."""


def test_it_opens_at_the_present_alpha_and_its_latex_has_the_screens_columns(
    visit, shop_csv, tmp_path
):
    tab = visit("Data").train(shop_csv).move(alpha=1.3)
    tab.go("Compare").finish().sees("1 split, α = 1.3 and β = 0.7")
    latex = tab.download("LaTeX", tmp_path).read_text("utf-8")
    assert "Rule & Setting & Validation error & Test error (WTIE) & Not wrong (HA)" in latex

    tab.type("Splits", 2).click("Repeat over").finish().sees("2 splits, α = 1.3")
    tab.go("Explore").move(alpha=1.5).go("Compare").finish().sees("2 splits, α = 1.5")
    tab.go("Explore").move(alpha=0.9).go("Compare").finish().sees("1 split, α = 0.9")
