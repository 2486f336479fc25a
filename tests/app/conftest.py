import pytest
from streamlit.components.v2.component_manager import BidiComponentManager

from lbrm.app.shared import connections
from lbrm.app.state import workspace
from tests.app.app import Tab


@pytest.fixture
def visit(monkeypatch):
    """Opens a tab of a new visitor, as on a Streamlit whose private runtime is gone."""

    def gone():
        raise ImportError

    monkeypatch.setattr(connections, "_runtime", gone)
    # For each tab it would look through every installed package, for a second.
    monkeypatch.setattr(
        BidiComponentManager, "discover_and_register_components", lambda *_, **__: 0
    )
    return Tab


@pytest.fixture
def folder(monkeypatch, tmp_path):
    """The workspace."""
    (tmp_path / "kept").mkdir()
    monkeypatch.setattr(workspace, "folder", tmp_path / "kept")
    yield tmp_path / "kept"
    workspace.flush()
