"""``make pictures``: the README's animation and the manual's screenshots, from the real app.

With ``animation`` or ``screenshots`` as its argument, it makes only those.
"""

import io
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.measure import PROJECT
from tests.browser.driver import LBRM, Tab, chromium, serve

_MOVES = (("λ", 0.13, 0.75, 12), ("λ", 0.75, 0.0, 12), ("α", 0.5, 0.9, 8), ("α", 0.9, 0.5, 5))
_SMALL = (1080, 675)
_LABELLED_ROWS = 1200  # as in the tutorial


def _picture(tab: Tab) -> Image.Image:
    return Image.open(io.BytesIO(tab.page.screenshot())).convert("RGB")


def animation(tab: Tab) -> None:
    first, rest = _picture(tab.open()), []
    for symbol, start, end, steps in _MOVES:
        if symbol == "α":
            options = tab.page.get_by_role("button", name="Options")
            options.click()
            tab.page.get_by_label("Keep λ at its best").check()
            options.click()
        for share in np.linspace(start, end, steps + 1)[1:]:
            tab.drag(symbol, share)
            rest.append(_picture(tab))
            tab.page.mouse.up()
    palette = first.quantize(128, Image.Quantize.FASTOCTREE)
    others = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in rest]
    durations = [1800] + [170] * len(others)
    palette.save(
        PROJECT / "docs/explore.gif",
        save_all=True,
        append_images=others,
        duration=durations,
        loop=0,
        optimize=True,
    )


def _save(tab: Tab, name: str) -> None:
    tab.page.mouse.move(0, 0)
    small = _picture(tab.idle()).resize(_SMALL, Image.Resampling.LANCZOS)
    small.save(PROJECT / f"docs/screenshots/{name}.webp", quality=75, method=6)


def screenshots(tab: Tab) -> None:
    """The tutorial's way through the app, with its files, and then the other pages."""
    foods = pd.read_csv(PROJECT / "sample_data/foods/foods.csv").sample(frac=1, random_state=0)
    with tempfile.TemporaryDirectory() as folder:
        labelled, new = Path(folder, "foods.xlsx"), Path(folder, "new-foods.xlsx")
        foods[:_LABELLED_ROWS].to_excel(labelled, index=False)
        foods[_LABELLED_ROWS:].drop(columns="category").to_excel(new, index=False)

        tab.open("Data").upload(labelled).pick("name", "id")
        tab.page.locator("h1").scroll_into_view_if_needed()
        _save(tab.sees("Animal foods"), "data")
        _save(tab.click("Train").arrive("Explore").sees("Of 100"), "explore")
        tab.go("Decide").tick("Promise an accuracy").type("Not wrong, at least (%)", 90)
        _save(tab.sees("promised 90%"), "decide")
        _save(tab.go("Review").upload(new).sees("Download"), "answers")
        _save(tab.click("2. Decide the queue", "tab").sees("An audit row"), "review")
    _save(tab.go("Compare").sees("DARTS"), "compare")
    _save(tab.go("What if").sees("Never stop"), "what-if")
    _save(tab.go("Discover").sees("of mistakes stay"), "discover")
    _save(tab.go("Lesson"), "learn")


def main(names: list[str]) -> None:
    with chromium() as browser, serve(*LBRM) as server:
        for make in (screenshots, animation):
            if make.__name__ in names or not names:
                tab = Tab(browser, server.url)
                make(tab)
                tab.context.close()


if __name__ == "__main__":
    main(sys.argv[1:])
