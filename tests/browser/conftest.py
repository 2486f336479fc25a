import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.browser import driver
from tests.conftest import require


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def browser(playwright):
    require(driver.CHROMIUM, "Chromium is not on the PATH")
    with driver.launch_chromium(playwright) as browser:
        yield browser


@pytest.fixture(scope="session")
def firefox(playwright):
    """The system's own, over WebDriver BiDi."""
    path = require(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox is missing")
    with playwright.firefox.launch(channel="moz-firefox", executable_path=path) as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser):
    with driver.serve(*driver.LBRM) as process:
        yield process.url


@pytest.fixture
def visit(browser, server):
    """Opens a tab. The test fails if any has a console error or tries to leave the machine."""
    tabs = []

    def visit(path="", url=server, engine=browser, **options):
        tabs.append(driver.Tab(engine, url, **options))
        return tabs[-1] if path is None else tabs[-1].open(path)

    yield visit
    for tab in tabs:
        tab.context.close()
    assert [fault for tab in tabs for fault in tab.faults] == []
