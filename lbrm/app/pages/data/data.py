"""The Data page's other parts: examples, previews, training, and opening a study."""

import re
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from lbrm._utils.errors import InputError, count
from lbrm._utils.parallel import Workers
from lbrm.app.pages.data import source_form, unlabelled
from lbrm.app.pages.data.examples import EXAMPLES
from lbrm.app.shared import downloads, frame, naming, number_box, show, widgets
from lbrm.app.shared.session import tab, visitor, visitors
from lbrm.app.shared.widgets import entry, field
from lbrm.app.shared.wording import CONTROLS, in_app_words
from lbrm.app.state import sample_cache, workspace
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.matching import split_like
from lbrm.dataset.split import PARTS, Split, parse_shares
from lbrm.display.markup import tag
from lbrm.io.cells import cell_text
from lbrm.io.files import File
from lbrm.io.hierarchies import describe_layout
from lbrm.io.tables.table import Table
from lbrm.io.writing import to_csv
from lbrm.models import MODELS
from lbrm.studies.file import contents
from lbrm.studies.study import Study
from lbrm.workflows.inspection import inspect
from lbrm.workflows.sources import as_study

_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_NODES = 5, 30, 300


def examples() -> None:
    show.hint(
        "A table has a row for each thing, a label, and columns to learn from. If you have no "
        "labels yet, give your rows and a hierarchy file. These files show the layouts that work:"
    )
    with st.container(horizontal=True):
        for name, (words, make) in EXAMPLES.items():
            downloads.button(words, name, partial(lambda make: to_csv(make()), make))


def own_studies() -> None:
    guest = visitor()

    def restore(key: str) -> None:
        with show.guarded():
            guest.restore(key)

    with st.container(gap="xsmall") if guest.removed else st.empty():
        for key, source in reversed(list(guest.removed.items())):
            assert source.own
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"Removed {source.own.dataset.card.name}.")
                st.button("Undo", f"restore {key}", on_click=restore, args=(key,))
    if not guest.own_studies:
        return
    with st.expander(f"Your studies ({len(guest.own_studies)})", key="own studies"):
        for key, study in guest.own_studies.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"{study.dataset.card.name}: {count(len(study.dataset), 'row')}")
                if st.button("Open", f"open {key}"):
                    frame.go_to("Explore", key)
                st.button("Remove", f"remove {key}", on_click=guest.remove, args=(key,))
            naming.boxes(guest.sources[key])


def prepare(file: File | None, hierarchy: File | None, sample: str | None) -> None:
    """From a table to its training."""
    if file:
        options = source_form.file_options()
        table = source_form.uploaded_table(file, options)
    else:
        table, options = source_form.sample_table(str(sample))
    preview_table(table)
    if file and hierarchy and unlabelled.draw(table, replace(options, hierarchy=hierarchy), file):
        return
    st.header("2. Say what the columns are", anchor=False)
    options = source_form.choose_roles(table, options)
    left, right = st.columns(2, gap="large")
    with left, show.guarded():
        st.header("3. Check the hierarchy", anchor=False)
        options = replace(options, hierarchy=hierarchy or options.hierarchy)
        dataset = source_form.dataset_of(table, source_form.layout_options(options, file), sample)
        source_form.show_left_out(dataset, options)
        preview_hierarchy(dataset)
        show.notes(dataset.notes)
        with right, show.guarded():
            st.header("4. Train", anchor=False)
            train(dataset)


def preview_table(table: Table) -> None:
    top = (
        table.frame.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
        .astype(object)
        .map(lambda cell: re.sub(r"(?s)(?<=^.{60}).+", "…", cell_text(cell)))
    )
    if table.block is not None:
        numbers = table.block.take(slice(_PREVIEW_ROWS)).frame().iloc[:, :_PREVIEW_COLUMNS]
        top = top.join(numbers.map("{:.4g}".format).set_axis(top.index))
    show.hint(
        f"{table.name} has {count(len(table), 'row')} and {count(len(table.columns), 'column')}. "
        "It starts like this:"
    )
    with st.container(key="preview"):
        show.table(top, "The table’s first rows")


def preview_hierarchy(dataset: Dataset) -> None:
    tree = dataset.hierarchy
    shape = (
        f"{count(len(tree.leaves), 'class', 'classes')} on {count(tree.depth, 'level')}, and "
        f"{count(len(dataset), 'labelled row')}."
    )
    layout = describe_layout(dataset.spec.labels) if dataset.spec else ""
    if layout:
        show.html(tag("p", "It was read as ", tag("b", layout), ". Its first paths are:"))
        show.notes(tree.paths[tree.leaves[:3]])
    if len(tree) > _PREVIEW_NODES:
        shape += f" These are the first {_PREVIEW_NODES} nodes."
    show.hint(shape)
    names = [
        tag("span", name, style=f"padding-left:{1.2 * level:.1f}em")
        for name, level in zip(tree.names[:_PREVIEW_NODES], tree.levels, strict=False)
    ]
    rows = [f"{rows:,}" for rows in dataset.rows_below[:_PREVIEW_NODES]]
    with st.container(key="classes"):
        show.table(pd.DataFrame({"Class": names, "Rows": rows}, dtype=object), "The hierarchy")


def train(dataset: Dataset) -> None:
    """Warn, train and go on. Until the training has ended well, the present study stays."""
    guest, own, form = visitor(), tab(), tab().data_form
    if not dataset.imported:
        widgets.radio("Model", list(MODELS), field(form, "model"), captions=list(MODELS.values()))
    seed = number_box.draw(
        "Seed, which decides the split", field(form, "seed"), 0, 2**31, width=240
    )
    dataset = _with_split_options(dataset)
    split = dataset.split(seed)
    sizes = [f"{len(split.rows(part)):,} {part}" for part in PARTS if len(split.rows(part))]
    show.hint(f"Rows: {', '.join(sizes)}.")
    if dataset.log:
        show.hint("The training rows show how often the log’s answers are right at each level.")
    if dataset.imported and dataset.imported.calibrate is not False:
        show.hint("If the scores are calibrated, some validation rows do that, and nothing else.")
    for warning in tab().memo(
        "pitfalls", (dataset, seed), lambda: inspect(dataset, seed=seed).warnings
    ):
        st.warning(show.plain(in_app_words(warning)))
    can_discover = dataset.hierarchy.depth == 1 and not dataset.imported
    if can_discover:
        st.info(
            "These labels are flat, so the only broader answer is “All”. Discover can learn "
            "groups for them."
        )
    with st.container(horizontal=True):
        words = "Use these probabilities" if dataset.imported else "Train"
        words = "Use this log" if dataset.log else words
        clicked = {
            "Explore": st.button(words, "train", type="primary"),
            "Discover": can_discover and st.button("Train, then discover a hierarchy"),
        }
    for page in filter(clicked.get, clicked):
        guest.require_room()
        visitors().require_room(4 * dataset.features.size)
        task = guest.trainings[own.key]
        task.start(partial(_trained, dataset, form.model, seed, split), dataset.card.name)
        own.after_training = page
        task.is_running(0.5)
        st.rerun()
    if training := guest.trainings.get(own.key):
        if training.job:
            show.hint("You may look at other pages while it trains.")
        elif isinstance(training.error, InputError):
            show.problem(training.error.message)


def _with_split_options(dataset: Dataset) -> Dataset:
    guest, options = visitor(), tab().data_form.options
    bound = entry(options, "shares", "", "read")
    usual = ", ".join(f"{100 * share / sum(dataset.shares):.0f}" for share in dataset.shares)
    shares = widgets.text(CONTROLS["shares"], bound, placeholder=usual, width=240)
    studies, like = guest.own_studies, ""
    if studies:
        titles = {"": "No earlier study"} | {k: s.dataset.card.name for k, s in studies.items()}
        words = "Split like: known rows keep their part, so that the two can be compared"
        like = widgets.select(words, titles, entry(options, "split_like", "", "read"))

    def arranged() -> Dataset:
        sized = replace(dataset, shares=parse_shares(shares)) if shares else dataset
        old = studies.get(like)
        return split_like(sized, old.dataset, old.split, old.seed) if old else sized

    return tab().memo("split", (dataset, shares, like), arranged)


def _trained(
    dataset: Dataset, model: str, seed: int, split: Split, workers: Workers
) -> tuple[str, Study]:
    study = sample_cache.trained(dataset, model, seed, split, workers)
    return workspace.register(study), study


def open_study(file: File) -> None:
    guest = visitor()
    with st.spinner("Reading the study…"):
        study = tab().memo("table", file, lambda: as_study(file))
    show.html(tag("p", "This study’s policy is ", tag("b", str(study.policy)), ". The file holds:"))
    show.notes(contents(study, study.predictor().policy))
    if st.button("Open the study", type="primary"):
        guest.require_room()
        frame.go_to("Explore", guest.add(workspace.register(study), study).key)
