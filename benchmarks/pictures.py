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

#: From and to which share of λ's slider, and in how many frames.
_MOVES = ((0.0, 0.27, 26), (0.27, 0.0, 8))
_FRAME_MILLISECONDS, _FRAMES_TO_ARRIVE = 80, 13
_SLIDE = """(slider, share) => {
    slider.value = share * slider.max;
    slider.dispatchEvent(new Event("input"));
}"""
_SMALL = (1080, 675)
_LABELLED_ROWS = 1200  # as in the tutorial


def _picture(tab: Tab, clip: dict[str, float] | None = None) -> Image.Image:
    return Image.open(io.BytesIO(tab.page.screenshot(clip=clip))).convert("RGB")


def _palette(picture: Image.Image) -> Image.Image:
    """Its commonest colours exactly, so that flat areas keep theirs, and a spread of the rest."""
    colours, counts = np.unique(np.array(picture).reshape(-1, 3), axis=0, return_counts=True)
    palette = picture.quantize(192, Image.Quantize.MAXCOVERAGE)
    spread = bytes(palette.getpalette() or ())
    palette.putpalette(colours[np.argsort(-counts)[:64]].tobytes() + spread)
    return palette


def animation(tab: Tab) -> None:
    """The page's clock is stepped, so that the dots are caught on their way on any machine."""
    page = tab.page
    page.set_viewport_size({"width": 1280, "height": 720})
    box = tab.open().page.locator(".explorer").bounding_box()
    clip = {"x": 12, "y": box["y"] - 6, "width": 1256, "height": box["height"] + 12}
    page.clock.install(time=0)
    page.clock.pause_at(60)
    tab.slider("λ").evaluate(_SLIDE, 0)
    page.clock.run_for(2000)
    frames, durations = [], []
    for start, end, steps in _MOVES:
        for share in [*np.linspace(start, end, steps + 1)[1:], *[end] * _FRAMES_TO_ARRIVE]:
            tab.slider("λ").evaluate(_SLIDE, share)
            page.clock.run_for(_FRAME_MILLISECONDS)
            frames.append(_picture(tab, clip))
            durations.append(_FRAME_MILLISECONDS)
        durations[-1] = 1800
    # It starts where it ends, at the bold end. The cautious end has the most colours.
    frames.insert(0, frames.pop())
    durations.insert(0, durations.pop())
    palette = _palette(frames[len(frames) // 2])
    first, *others = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    first.save(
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
