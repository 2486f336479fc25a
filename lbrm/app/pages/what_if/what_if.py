"""The What if page's three questions."""

from collections.abc import Hashable
from functools import partial

import numpy as np
import streamlit as st

from lbrm._utils.errors import InputError, count, quote_all
from lbrm.app.pages.what_if import landings, reweighting
from lbrm.app.pages.what_if.reweighting import Control
from lbrm.app.shared import downloads, number_box, show, waiting, widgets
from lbrm.app.shared.session import tab
from lbrm.app.shared.widgets import Binding, field
from lbrm.app.shared.wording import in_app_words
from lbrm.app.state.history import promised
from lbrm.app.state.shown import ShownStudy
from lbrm.core.hierarchy import ROOT
from lbrm.display.markup import tag
from lbrm.workflows.what_if import charts as figures
from lbrm.workflows.what_if.comparison import PRESENT, RETUNED, Comparison
from lbrm.workflows.what_if.learning_curve import learning_curve, smaller_studies
from lbrm.workflows.what_if.lookup import StratumTotals
from lbrm.workflows.what_if.new_classes import NewClasses, hide_classes, random_leaves
from lbrm.workflows.what_if.world import branch_strata, mixed_world, require_retraining

MIX, NEW_CLASSES, LABELS = "The mix changes", "New classes turn up", "Fewer or more labels"
_LINKED = {"mix": MIX, "new-classes": NEW_CLASSES, "labels": LABELS}
_FACTORS = (0, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 7, 10)
_MOST_SLIDERS = 24
_ROW_SHARES = range(51)


def follow_link() -> None:
    if question := _LINKED.get(tab().link.pop("question", "")):
        tab().panels["questions"] = question


def mix(shown: ShownStudy) -> None:
    study, policy, form = shown.study, shown.aim, shown.forms.what_if
    tree = study.hierarchy
    tops = tree.children[ROOT].tolist()
    sizes = {top: tree.is_under(top)[study.test.truth].sum() for top in tops}
    present = [top for top in tops if sizes[top]]
    branches = sorted(sorted(present, key=lambda node: -sizes[node])[:_MOST_SLIDERS])
    members, strata = branch_strata(study, branches)
    totals = tab().memo(
        "mix",
        (study, shown.entry),
        lambda: StratumTotals(mixed_world(study, policy, {}), strata, members.shape[1]),
    )
    controls = [
        Control(
            tree.names[node],
            [f"× {factor:g}" for factor in _FACTORS],
            [np.where(is_member, factor, 1).tolist() for factor in _FACTORS],
            _FACTORS.index(form.mix.get(node, 1)),
            np.flatnonzero(is_member).tolist(),
        )
        for node, is_member in zip(branches, members, strict=True)
    ]

    def move(positions: list[int]) -> None:
        form.mix = {node: _FACTORS[at] for node, at in zip(branches, positions, strict=False)}

    def reset() -> None:
        form.mix, form.resets = {}, form.resets + 1

    try:
        found = mixed_world(study, policy, form.mix).compare()
    except InputError:
        st.button("Back to today’s mix", "reset", on_click=reset)
        raise
    identity, promise = f"{id(form)} {form.resets}", _promise_outlook(shown, found)
    reweighting.draw("mix", identity, controls, totals, found, promise, move)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Back to today’s mix", "reset", on_click=reset)
        factors = frozenset(each for each in form.mix.items() if each[1] != 1)
        _adopt(shown, found, (MIX, factors))
    if len(present) > len(branches):
        show.hint(f"The {len(branches)} largest of {len(present):,} branches have a slider.")
    _details(found)


def new_classes(shown: ShownStudy) -> None:
    if not _can_retrain(shown):
        return
    study, form = shown.study, shown.forms.what_if
    answer = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        paths = {leaf: study.hierarchy.paths[leaf] for leaf in study.hierarchy.leaves.tolist()}
        chosen = widgets.several(
            "Leaves to hide", paths, field(form, "chosen"), placeholder="Random ones"
        )
        share = number_box.draw(
            "Or a random share (%)",
            field(form, "hidden_share"),
            1,
            90,
            units=["%"],
            disabled=bool(chosen),
            width=200,
        )
        again = (form, "draws", form.draws + 1)
        st.button("Draw others", "draw", on_click=setattr, args=again, disabled=bool(chosen))
    hidden = chosen or random_leaves(study, share / 100, study.seed + form.draws).tolist()
    with answer:
        work = partial(hide_classes, study, hidden)
        new = waiting.needed(shown.tasks["new classes"], "new classes", work, (study, hidden))
        found = _share_of_rows(shown, new)
        _landings(shown, new)
    _details(found)


def _share_of_rows(shown: ShownStudy, new: NewClasses) -> Comparison:
    policy, form = shown.aim, shown.forms.what_if
    totals = tab().memo(
        "new classes",
        (new, shown.entry),
        lambda: StratumTotals(new.world(policy, 0.5), new.is_new.astype(int), 2),
    )
    control = Control(
        "Rows of new classes",
        [f"{share}%" for share in _ROW_SHARES],
        [[100 - share, share] for share in _ROW_SHARES],
        form.row_share,
    )

    def move(positions: list[int]) -> None:
        form.row_share = _ROW_SHARES[positions[0]]

    found = new.world(policy, form.row_share / 100).compare()
    promise = _promise_outlook(shown, found)
    reweighting.draw("new-classes", str(id(form)), [control], totals, found, promise, move)
    with st.container(horizontal=True, vertical_alignment="center"):
        world = (NEW_CLASSES, tuple(new.hidden), form.row_share)
        _adopt(shown, found, world)
    return found


def _landings(shown: ShownStudy, new: NewClasses) -> None:
    answers, _ = new.answers(shown.policy)
    names = quote_all((path.rpartition(" > ")[2] for path in new.hidden), 12)
    st.header("Where the new classes’ rows land", anchor=False)
    show.hint(
        f"The model was trained again without {count(len(new.hidden), 'leaf', 'leaves')}: {names}. "
        f"For their {count(len(answers), 'test row')}, stopping at the nearest known class is "
        "right, and going deeper is wrong."
    )
    landings.draw(new, shown.policy)
    with st.expander("Class by class"):
        table = new.landings(shown.policy)
        table.columns = ["New class", "Nearest known class", "Answer", "Outcome", "Rows"]
        downloads.table(table, "new-classes", "Where the rows of new classes land")


def labels(shown: ShownStudy) -> None:
    if not _can_retrain(shown):
        return
    study, policy, form = shown.study, shown.aim, shown.forms.what_if
    work = partial(smaller_studies, study, study.seed)
    smaller = waiting.needed(shown.opened.tasks["fewer labels"], "fewer labels", work)
    curve = tab().memo(
        "labels", (study, shown.entry), lambda: learning_curve(study, smaller, policy)
    )
    sizes = list(curve.sizes)
    rows = sizes[max(form.size, -len(sizes))]
    found = curve.sizes[rows]
    lines = filter(None, (_promise_outlook(shown, found), curve.sentence()))
    show.html(tag("p", found.sentence(), class_="lead"), tag("p", " ".join(lines)))

    def move(size: int) -> None:
        form.size = sizes.index(size) - len(sizes)

    left, right = st.columns([1, 3], gap="large", vertical_alignment="center")
    with left:
        bound = Binding(f"training rows {sizes}", rows, move)
        st.select_slider("Training rows", sizes, rows, "{:,}".format, **bound.arguments())
        _adopt(shown, found, (LABELS, rows))
    with right:
        chart = figures.learning(curve, rows)
        show.chart(chart, "learning-curve", "Each policy’s loss against the training rows")
    with st.expander("The figures, with 95% intervals"):
        downloads.table(curve.readable(), "learning-curve", "The learning curve")


def _can_retrain(shown: ShownStudy) -> bool:
    try:
        require_retraining(shown.study)
    except InputError as reason:
        words = in_app_words(reason.message)
        st.info(show.plain(words[0].upper() + words[1:]))
        return False
    return True


def _promise_outlook(shown: ShownStudy, found: Comparison) -> str:
    if (promise := shown.aim.promise) and not shown.policy.promise:
        return f"This policy makes no promise, but retuning still aims at {promised(promise)}."
    return found.promise_outlook()


def _adopt(shown: ShownStudy, found: Comparison, world: Hashable) -> None:
    """``world`` tells the question and its settings from any other."""
    present, retuned = found.present, found.retuned
    is_new = retuned is not None and shown.can_adopt(retuned, world)
    # Not a callback, which would hold the policy from before the last release of a slider.
    if st.button("Adopt the retuned policy", "adopt", disabled=not is_new) and retuned and is_new:
        shown.adopt(retuned, world)
        st.rerun()
    if is_new and shown.policy.promise:
        show.hint("Adopting drops the promise, which was made for rows like today’s.")
    before, after = found.policies[PRESENT], found.policies.get(RETUNED)
    if after and not present.promise and after.judged.loss.value > before.judged.loss.value:
        show.hint("Retuning gains on the validation rows, but not on the test rows.")


def _details(found: Comparison) -> None:
    with st.expander("The figures, with 95% intervals"):
        downloads.table(
            found.readable(),
            "what-if",
            "Three policies in a changed world",
            numbers=found.table.reset_index(names="policy"),
        )
