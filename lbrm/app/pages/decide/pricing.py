"""The Decide page's prices: the two that everyone has, and those of particular branches."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from lbrm.app.shared import number_box, show, widgets
from lbrm.app.shared.widgets import Binding, field
from lbrm.app.shared.wording import CONTROLS
from lbrm.app.state import price_lines
from lbrm.app.state.forms import MOST_CURRENCY_LETTERS, MOST_MONTHLY_ROWS
from lbrm.app.state.shown import ShownStudy
from lbrm.core.goal import BEST_RULE
from lbrm.core.prices import PriceLine, Prices
from lbrm.display import numbers
from lbrm.io.prices import read_price_lines

_MOST_LISTED = 20


def draw(shown: ShownStudy) -> None:
    form = shown.decision

    def term(name: str) -> Binding:
        def change(value: Any) -> None:
            _set(shown, replace(form.prices, **{name: value}))

        return Binding(f"prices.{name}", getattr(form.prices, name), change)

    with st.container(horizontal=True):
        _price_box(shown, CONTROLS["price_wrong"], term("wrong"))
        _price_box(shown, CONTROLS["price_review"], term("review"))
    with st.container(horizontal=True):
        hint, most = "€, $ or CHF", MOST_CURRENCY_LETTERS
        widgets.text("Currency", term("currency"), placeholder=hint, max_chars=most)
        number_box.draw("Rows a month", term("monthly_rows"), 1, MOST_MONTHLY_ROWS)
    titles = {rule.id: rule.title for rule in shown.study.rules(form.prices) if rule.tunable}
    titles[BEST_RULE] = "Whichever is cheapest"
    widgets.select(CONTROLS["rule"], titles, field(form, "priced_rule").then(shown.decide))
    with st.expander(CONTROLS["prices"]):
        _fine_to_stop(shown)
        _never_confuse(shown)
        _from_file(shown)
        _listed(shown)


def _price_box(shown: ShownStudy, label: str, bound: Binding) -> None:
    currency = shown.decision.prices.currency
    number_box.draw(label, bound, 0.0, 1e9, units=[currency] if currency else list("€$£¥₹"))


def _set(shown: ShownStudy, prices: Prices) -> None:
    shown.decision.prices = prices
    shown.decide()


def _fine_to_stop(shown: ShownStudy) -> None:
    tree, form = shown.study.hierarchy, shown.decision

    def mark(nodes: list[int]) -> None:
        _set(shown, price_lines.with_free_stops(form.prices, tree, nodes))

    inner = {int(node): tree.paths[node] for node in np.flatnonzero(~tree.is_leaf)[1:]}
    bound = Binding("prices.free", price_lines.free_stops(form.prices), mark)
    widgets.several("Fine to stop here", inner, bound)


def _never_confuse(shown: ShownStudy) -> None:
    form, names = shown.decision, dict(enumerate(shown.study.hierarchy.paths[1:], 1))
    widgets.select("Never confuse", names, field(form, "confused"))
    widgets.select("With", names, field(form, "confused_with"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _price_box(shown, "Price of that mistake", field(form, "confusion_price"))
        is_clicked = st.button("Add", "add confusion")
    one, other = form.confused, form.confused_with
    if is_clicked and (one is None or other is None):
        show.problem("pick the two branches first.")
    # A price that is still in question must not be replaced by the one before it.
    elif is_clicked and one and other and not number_box.is_unread(field(form, "confusion_price")):
        pair = (PriceLine(a, b, form.confusion_price) for a, b in ((one, other), (other, one)))
        _set(shown, price_lines.with_lines(form.prices, pair))
        st.rerun()


def _from_file(shown: ShownStudy) -> None:
    file = show.upload("Or a table with the columns answer, truth and price", "price file")
    if file and st.button("Add its lines"):
        with show.guarded():
            lines = read_price_lines(shown.study.hierarchy, file)
            _set(shown, price_lines.with_lines(shown.decision.prices, lines))
            st.rerun()


def _listed(shown: ShownStudy) -> None:
    names, prices = shown.study.hierarchy.names, shown.decision.prices
    lines = [line for line in prices.lines if not price_lines.is_free_stop(line)]

    def words(line: PriceLine) -> str:
        what = "Stopping at" if line.truth is None else f"{names[line.truth]} taken for"
        return f"{what} {names[line.answer]}: {numbers.price(line.price, prices.currency)}"

    def remove(*removed: PriceLine) -> None:
        _set(shown, price_lines.without_lines(shown.decision.prices, set(removed)))

    for at, line in enumerate(lines[:_MOST_LISTED]):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(words(line), width="stretch")
            st.button("Remove", f"remove price {at}", on_click=remove, args=(line,))
    show.if_cut(_MOST_LISTED, len(lines), "The table beside the costs has them all.")
    if len(lines) > _MOST_LISTED:
        st.button(f"Remove all {len(lines):,}", "remove prices", on_click=remove, args=tuple(lines))
