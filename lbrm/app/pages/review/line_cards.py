"""What a person sees of a line, as ``deciding.js`` describes it."""

import base64
import io
from typing import Any

import pandas as pd

from lbrm._utils.errors import InputError
from lbrm.app.state.review import Desk
from lbrm.explorer.thumbnails import has_pictures, picture_url
from lbrm.io.cells import cell_text, fold
from lbrm.io.pictures import decode
from lbrm.project.classifications import Classification
from lbrm.project.decisions import State
from lbrm.studies.handout import Handout
from lbrm.workflows.review.open_lines import OpenLine, earlier_decisions
from lbrm.workflows.review.queue import leading_columns, rows_of
from lbrm.workflows.review.workbook import wordiest

#: The cells of so many lines are read at once, since they lie packed with thousands of others.
_AHEAD = 300
_FACTS, _LETTERS, _MOST_CANDIDATES = 16, 2_000, 9
_PICTURE_SIDE = 420


class LineCards:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._study = desk, desk.opened.project.study()
        self._rows = Handout(pd.DataFrame())
        #: By a line's id, its place among those rows.
        self._places: dict[int, int] = {}
        #: The columns to show large, and those to show small.
        self._texts, self._facts = list[str](), list[str]()

    def card(self, asked: OpenLine, classes: Classification) -> dict[str, Any]:
        if asked.line.id not in self._places:
            self._read([asked, *self._desk.upcoming(_AHEAD)])
        cells = self._rows.frame.iloc[self._places[asked.line.id]]
        picture = self._picture(asked, cells)
        facts = [] if picture and len(self._facts) > _FACTS else self._facts[:_FACTS]
        candidates = (classes.nodes[path] for path in asked.candidates if path in classes.nodes)
        return {
            "id": asked.line.id,
            "texts": [cell_text(cells[name])[:_LETTERS] for name in self._texts],
            "picture": picture,
            "facts": [[name, cell_text(cells[name])[:80]] for name in facts],
            "why": _why(asked),
            "rows": asked.line.rows,
            "earlier": earlier_decisions(self._desk.opened.project, asked),
            "candidates": list(candidates)[:_MOST_CANDIDATES],
        }

    def _read(self, lines: list[OpenLine]) -> None:
        desk, study = self._desk, self._study
        self._rows = rows_of(desk.opened.project, desk.batch, [each.line for each in lines])
        self._places = {each.line.id: at for at, each in enumerate(lines)}
        hidden = [*study.spec.labels.columns, *leading_columns(study)] if study else []
        if study and desk.opened.is_practice and has_pictures(study.dataset):
            hidden.append(study.dataset.id_column or "")  # file names give the class away
        names = [x for x in self._rows.frame if fold(x) not in map(fold, hidden)]
        wanted = [fold(name) for name in study.spec.texts] if study else []
        self._texts = [name for name in names if fold(name) in wanted] or self._wordiest(names)
        self._facts = [name for name in names if name not in self._texts]

    def _wordiest(self, names: list[str]) -> list[str]:
        return [] if self._rows.picture else wordiest(self._rows.frame[names[:_FACTS]])

    def _picture(self, asked: OpenLine, cells: "pd.Series[Any]") -> str:
        """Larger than a study's thumbnails where it can be, since a person must judge by it."""
        rows = self._rows
        if self._study and asked.line.key().is_own:
            return picture_url(self._study.dataset, asked.line.position)
        if not (rows.picture and rows.folder):
            return ""
        try:
            with rows.folder.reader() as read:
                picture = decode(read(cells[rows.picture]))
        except InputError:
            return ""
        picture.thumbnail((_PICTURE_SIDE, _PICTURE_SIDE))
        picture.info.clear()
        picture.save(stream := io.BytesIO(), "WEBP", method=0)
        return "data:image/webp;base64," + base64.b64encode(stream.getvalue()).decode()


def _why(asked: OpenLine) -> str:
    if asked.earlier:
        is_disputed = asked.earlier.state == State.DISPUTED
        return "People disagree. Please settle it." if is_disputed else "Its class has been split."
    if asked.is_audit:
        return "An audit row, drawn at random. Please decide every one."
    return f"The policy got no further than “{asked.answer}”." if asked.answer else ""
