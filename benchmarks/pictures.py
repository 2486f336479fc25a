"""``make pictures``: the README's animation and the manual's screenshots, from the real app.

With some of ``tutorial``, ``other_pages`` and ``animation`` as its arguments, it makes only those.
"""

import io
import os
import sys
import tempfile

import numpy as np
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
_GLIDE_MILLISECONDS = 4000
_SMALL = (1080, 675)
_KEPT = "Every decision is kept"
_EXAMPLES = PROJECT / "examples"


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
    """From the page's top, and without the line that names the temporary folder."""
    page = tab.idle().page
    page.mouse.move(0, 0)
    page.locator("h1").evaluate_all("all => all.forEach((x) => x.scrollIntoView(false))")
    page.get_by_text(_KEPT).evaluate_all("all => all.forEach((x) => (x.hidden = true))")
    small = _picture(tab.idle()).resize(_SMALL, Image.Resampling.LANCZOS)
    small.save(PROJECT / f"docs/screenshots/{name}.webp", quality=75, method=6)


def _promise(tab: Tab) -> Tab:
    tab.go("Decide").tick("Promise an accuracy").type("Not wrong, at least (%)", 90)
    return tab.sees("promised 90%")


def tutorial(tab: Tab) -> None:
    """Its way through the app, with its files."""
    _save(tab.open("Data").upload(_EXAMPLES / "january.csv").pick("name", "id"), "data")
    _save(tab.click("Train").arrive("Explore").sees("Of 100"), "explore")
    _save(_promise(tab), "decide")
    _save(tab.go("Review").upload(_EXAMPLES / "february.csv").sees("Download"), "answers")
    tab.click("2. Decide the queue", "tab").type("Your name", "Ann")
    tab.sees("An audit row").tick("Work in spreadsheets, or make the audit larger")
    tab.page.locator("input[type=file]").last.set_input_files(_EXAMPLES / "filled-queue.csv")
    _save(tab.sees(_KEPT).idle().reload().sees("no further than"), "review")
    _save(tab.click("3. Check new rows", "tab").sees("The promise of 90%"), "check")
    tab.click("4. Learn", "tab").click("Learn from the decisions").sees("Round 2").idle()
    tab.click("5. Hand in", "tab").sees("Download the totals").tick("Animal foods")
    _save(tab, "totals")
    tab.click("Classes", "tab").tick("Move one").pick("Class", "> Eggs")
    _save(tab.pick("Under", "Animal foods").sees("Revise the project’s classes"), "revising")


def other_pages(tab: Tab) -> None:
    _save(tab.open("Lesson"), "lesson")
    _save(tab.go("Compare").sees("DARTS"), "compare")
    _save(tab.go("Discover").sees("of mistakes stay"), "discover")
    _promise(tab).go("What if").sees("Never stop")
    for _ in range(7):
        tab.page.get_by_role("slider", name="Plant foods").press("ArrowRight")
    _save(tab.idle(), "what-if")
    tab.go("Explore").click("Present the tour")
    for _ in range(3):
        tab.page.keyboard.press("ArrowRight")
    tab.sees("it can promise").page.wait_for_timeout(_GLIDE_MILLISECONDS)
    _save(tab, "tour")
    tab.open("?sample=drawings").page.locator("[data-part=tree] canvas").first.press("Enter")
    _save(tab.idle(), "gallery")
    _save(tab.go("Data").upload(_EXAMPLES / "simulated-log.csv").sees("Use this log"), "log")


def main(names: list[str]) -> None:
    """The tutorial's project goes to a folder of its own, and not among the user's."""
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        serve(*LBRM, env=os.environ | {"LBRM_DATA": folder}) as server,
    ):
        for make in (tutorial, other_pages, animation):
            if make.__name__ in names or not names:
                tab = Tab(browser, server.url)
                make(tab)
                tab.context.close()


if __name__ == "__main__":
    main(sys.argv[1:])
