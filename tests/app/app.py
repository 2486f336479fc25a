"""The pages without a browser or a server. It has the words of `tests.browser.driver.Tab`.

No component's JavaScript runs, and nothing races: the browser tests are for those.
"""

import html
import json
import re
import secrets
from dataclasses import replace
from unittest import mock
from urllib.parse import parse_qsl, urlencode

from streamlit.testing.v1 import AppTest

from lbrm.app.pages.discover.screening import panels_key
from lbrm.app.pages.review.deciding import take_step
from lbrm.app.shared import connections
from lbrm.app.shared.frame import ALL_PAGES, PAGES
from lbrm.app.shared.session import Session
from tests.conftest import PROJECT

_WORDED = ("error", "warning", "info", "success", "text", "header")


class Tab:
    def __init__(self, address="", visitor=None):
        self.visitor = visitor or secrets.token_hex(24)
        self.app = None
        self.open(address)

    def open(self, address=""):
        """As by typing it, or by a reload."""
        self.close()
        page, _, query = address.partition("?")
        self.app = AppTest.from_file(PROJECT / "app.py", default_timeout=120)
        self.session = self.app.session_state["session"] = Session(
            self.visitor, secrets.token_hex(8)
        )
        return self._arrive(page.replace("_", " ") or "Explore", query)

    def close(self):
        if self.app:
            connections._connected.discard(self.session.connection)

    def another(self, address=""):
        """A second tab of the same browser."""
        return Tab(address, self.visitor)

    def reload(self):
        return self.open(self.url)

    def go(self, name):
        return self._arrive(name, urlencode(self.state.address()))

    def back_to(self, url):
        page, _, query = url.partition("?")
        return self._arrive(page, query)

    def follow(self, label):
        link = next(each for each in self.app.get("page_link") if label in each.label)
        page = link.proto.page.replace("_", " ")
        return self._arrive(page if page in PAGES else "Explore", link.proto.query_string)

    def _arrive(self, page, query):
        self.app.query_params = dict(parse_qsl(query, keep_blank_values=True))
        self.app.switch_page(ALL_PAGES[page][0])
        return self.run()

    def run(self, widget=None):
        (widget or self.app).run()
        assert not self.app.exception  # the captured output has the traceback
        return self

    def finish(self):
        """Wait for the jobs whose bars are shown."""
        while self.app.get("progress"):
            self.run()
        return self

    @property
    def state(self):
        return self.session.tab

    @property
    def policy(self):
        return self.state.shown.policy

    def address(self):
        scripts = "".join(each.proto.body for each in self.app.get("html"))
        return dict(
            parse_qsl(json.loads(re.findall(r"setAddress\(\.\.\.(.*?)\);", scripts)[-1])[0])
        )

    @property
    def url(self):
        return f"{self.state.page}?{urlencode(self.address())}"

    @property
    def text(self):
        bodies = (each.proto.body for each in self.app.get("html"))
        prose = [re.sub(r"<[^>]*>", "", b) for b in bodies if not b.startswith(("<scr", "<sty"))]
        plain = [each.value.replace("\\", "") for kind in _WORDED for each in self.app.get(kind)]
        labels = [each.label for each in (*self.app.button, *self.app.text_input)]
        return "\n".join([html.unescape("\n".join(prose)), *plain, *labels])

    @property
    def component(self):
        """What it was sent."""
        return json.loads(self.app.get("bidi_component")[0].proto.json)

    def sees(self, words):
        assert words in self.text
        return self

    def lacks(self, words):
        assert words not in self.text
        return self

    def _find(self, label, *kinds):
        found = [each for kind in kinds for each in self.app.get(kind)]
        found = [each for each in found if label in each.label.replace("\\", "")]
        assert found, f"there is no {label!r} in:\n{self.text}"
        return min(found, key=lambda each: each.label != label)

    def button(self, label):
        return self._find(label, "button")

    def box(self, label):
        return self._find(label, "text_input", "text_area", "selectbox", "multiselect")

    def click(self, label):
        return self.run(self.button(label).click())

    def panel(self, name):
        key = {
            "Decide": "decide",
            "What if": "questions",
            "Compare": "evidence",
            "Review": "review",
        }
        self.state.panels[key.get(self.state.page, "findings")] = name
        return self.run()

    def answer(self, name):
        """Open one of Discover's own panels, within which `panel` then chooses."""
        self.state.panels[panels_key(self.state.shown)] = name
        return self.run()

    def tick(self, words):
        for radio in self.app.radio:
            if words in radio.options:
                return self.run(radio.set_value(words))
        switch = self._find(words, "toggle")
        return self.run(switch.set_value(not switch.value))

    def type(self, label, text):
        return self.run(self.box(label).set_value(str(text)))

    def pick(self, label, words):
        box = self.box(label)
        option = next(each for each in box.options if words in each)
        return self.run(box.select(option))

    def upload(self, path, label=""):
        """One file, or a list of them."""
        paths, box = path if isinstance(path, list) else [path], self._find(label, "file_uploader")
        files = [(each.name, each.read_bytes(), "application/octet-stream") for each in paths]
        return self.run(box.set_value(files if paths is path else files[0]))

    def step(self, step):
        """As the Review page's component reports it."""
        with mock.patch("lbrm.app.shared.session.session", return_value=self.session):
            take_step(self.state.desk, step)
        return self.run()

    def train(self, path):
        return self.go("Data").upload(path).click("Train").finish()

    def download(self, label, folder):
        file = self.click(label).session.delivery
        content = file.content.encode() if isinstance(file.content, str) else file.content
        (folder / file.name).write_bytes(content)
        return folder / file.name

    def move(self, **change):
        """As Explore reports it when a control is let go."""
        shown = self.state.shown
        shown.move(replace(shown.view, **{"follow": "parameter" not in change} | change))
        return self.run()
