"""The Decide page's trials of a policy: against another setting, and on an edited row."""

from dataclasses import replace

import numpy as np
import streamlit as st

from lbrm._utils.errors import InputError, count, quote
from lbrm.app.shared import downloads, number_box, show, widgets
from lbrm.app.shared.session import tab, visitor
from lbrm.app.shared.widgets import Binding, entry, field
from lbrm.app.state import encoders
from lbrm.app.state.shown import ShownStudy
from lbrm.app.state.visitor import Pin
from lbrm.core.explanation import explain
from lbrm.dataset.dataset import Dataset
from lbrm.display.markup import tag, tile
from lbrm.explorer import own_row
from lbrm.explorer.thumbnails import images, picture_url
from lbrm.io.typed import AmbiguousNumberError, spelt
from lbrm.workflows.diff.diffing import diff
from lbrm.workflows.diff.result import CHANGES, Diff
from lbrm.workflows.report.risk_path import risk_path

_LISTED = 200
_EDITED = 12


def against_pinned(shown: ShownStudy) -> None:
    guest, study, policy = visitor(), shown.study, shown.policy
    if st.button("Pin this policy"):
        guest.pin = Pin(study, policy)
    inputs = (guest.pin, study, shown.entry)
    found, which, obstacle = tab().memo("diff", inputs, lambda: _against(guest.pin, shown))
    if obstacle:
        st.info(show.plain(obstacle))
    show.sections(found.summary(which, "This policy"))
    show.hint("Pin a policy, then choose another above, in Explore or with another model.")
    show.notes(found.notes)
    moved, counts = found.changes_table(), found.counts()
    tiles = (tile(kind, f"{counts[kind]:,}", gloss) for kind, gloss in CHANGES.items())
    show.html(tag("div", *tiles, class_="figures"))
    if len(moved):
        kinds = [kind for kind in CHANGES if counts[kind]]
        kind = widgets.select(
            "Which rows?", kinds, field(shown.forms.decide_tabs, "change"), width=240
        )
        show.if_cut(_LISTED, counts[kind], "The download has them all.")
        show.table(
            moved[moved["Change"] == kind].head(_LISTED).drop(columns="Change"), f"Rows: {kind}"
        )
        downloads.rows(f"All {count(len(moved), 'changed row')}", "changes", moved)


def _against(pin: Pin | None, shown: ShownStudy) -> tuple[Diff, str, str]:
    """The difference; what it is from; and why that is not the pin, if there is one."""
    study, policy, obstacle = shown.study, shown.policy, ""
    if pin:
        name, which = pin.study.dataset.card.name, f"the pinned {pin.policy}"
        if pin.study is not study:
            which += f" of {name} ({pin.study.model_name})"
        try:
            return diff(pin.study, study, pin.policy, policy), which, ""
        except InputError:
            obstacle = (
                f"The pinned {pin.policy} is for {name}, which has other test rows or other "
                "classes. It is kept for when you return there."
            )
    never = study.choose(study.baseline, alpha=policy.alpha, prices=policy.prices)
    return diff(study, study, never, policy), "never stopping", obstacle


def one_row(shown: ShownStudy) -> None:
    """It starts from the row that Explore shows, or from blanks in a study without rows."""
    study, policy, form = shown.study, shown.policy, shown.forms.decide_tabs
    schema = study.spec.schema
    row = int(study.validation.rows[0]) if shown.view.row is None else shown.view.row
    cells = own_row.cells_of(study, row)
    if study.has_rows:
        title = study.dataset.titles(np.array([row]))[0]
        rest = _how_edits_are_read(study.dataset)
        show.hint(f"Edit “{title}”, or pick another row in Explore. {rest}")
        show.html(images([picture_url(study.dataset, row)]))
    names = own_row.editable(study, cells)
    if not names:
        show.hint("A picture has no values to edit. Drop another on the Review page.")
        return
    if len(names) > 2 * _EDITED:
        bound = field(form, "edited_columns")
        names = widgets.several(
            "Columns to edit", names, replace(bound, value=bound.value or names[:_EDITED])
        )
    boxes, long = {}, study.spec.log.lists if study.spec.log else schema.texts
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name in names:
            given = own_row.as_typed(cells[name])
            bound = entry(form.edits, (row, name), given, "edit")
            width = 600 if name in long else 160
            if widgets.text(show.plain(name), bound, width=width) != given:
                cells[name], boxes[name] = bound.value, bound
    typed = {name: _plainly(name, boxes[name]) for name in boxes if name in schema.numbers}
    if None in typed.values():
        return
    predictor = encoders.permitted(study.predictor(policy))
    beliefs, warning = own_row.edited_beliefs(predictor, cells | typed)
    show.sections(risk_path(policy, explain(policy, beliefs)))
    show.notes(filter(None, [warning]))


def _plainly(name: str, box: Binding) -> str | None:
    """A typed number with a decimal point and no groups; None if it must be asked about."""
    try:
        return own_row.with_decimal_point(box.value)
    except AmbiguousNumberError as error:
        unit = error.unit
        number_box.ask(error, box.key, lambda value: box.change(f"{spelt(value)} {unit}".strip()))
        return None
    except InputError as error:
        raise InputError(f"{quote(name)}: {error.message}") from None


def _how_edits_are_read(dataset: Dataset) -> str:
    if dataset.log:
        return "An answer that is no class is no evidence."
    if not (imported := dataset.imported):
        return "A blank is a missing value."
    if imported.top_k:
        return "What they lack of 1 is shared evenly among the classes at 0."
    return "They are logits." if imported.logits else "They are scaled to sum to 1."
