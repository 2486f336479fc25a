import pytest

from tests.browser import driver
from tests.conftest import require


@pytest.fixture(scope="session")
def browser():
    require(driver.CHROMIUM, "Chromium is not on the PATH")
    with driver.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser):
    with driver.serve(*driver.LBRM) as process:
        yield process.url


@pytest.fixture
def visit(browser, server):
    """Opens a tab. The test fails if any has a console error or tries to leave the machine."""
    tabs = []

    def visit(path="", url=server, **options):
        tabs.append(driver.Tab(browser, url, **options))
        return tabs[-1] if path is None else tabs[-1].open(path)

    yield visit
    for tab in tabs:
        tab.context.close()
    assert [fault for tab in tabs for fault in tab.faults] == []
