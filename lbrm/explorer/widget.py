"""The explorer as an anywidget; ``in-notebook.js`` is its other half."""

from collections.abc import Mapping
from typing import Any

from lbrm._utils.errors import InputError
from lbrm.core.policy import Policy
from lbrm.display import assets
from lbrm.explorer.messages import Messenger
from lbrm.explorer.view import View
from lbrm.studies.study import Study

try:
    import anywidget
except ImportError:
    raise InputError(
        "the explorer in a notebook needs the extra lbrm[notebook]. Install it from the project’s "
        'folder with: pip install ".[notebook]"'
    ) from None


class Explorer(anywidget.AnyWidget):
    """Each view of it asks for a message, and then reports whenever a control is let go."""

    _esm = assets.script("explorer/in-notebook.js")
    _css = assets.styles(
        "explorer/explorer.css",
        "explorer/tree.css",
        "explorer/presenting.css",
        "explorer/notebook.css",
    )

    def __init__(self, study: Study, policy: Policy) -> None:
        super().__init__()
        self._messenger, self._decided = Messenger(study), policy
        self._view = View.of(study, policy)
        self.on_msg(lambda _, report, __: self._receive(report))

    @property
    def policy(self) -> Policy:
        """The setting at which a control was last let go."""
        return self._view.policy(self._messenger.study, self._decided)

    def _receive(self, report: Mapping[str, Any]) -> None:
        study = self._messenger.study
        if "view" in report:
            self._view = View.from_browser(report["view"]).after(self._view, study, self._decided)
        self._view, message = self._messenger.message(self.policy, self._view, report, study.tour)
        self.send(message | {"revision": "notebook"})
