"""The Data page's other parts: examples, previews, training, and opening a study."""

import re
from functools import partial

import pandas as pd
import streamlit as st

from lbrm.base.errors import count
from lbrm.data.dataset import Dataset
from lbrm.data.pitfalls import pitfalls
from lbrm.data.split import PARTS
from lbrm.display import export
from lbrm.display.markup import tag
from lbrm.models import MODELS
from lbrm.reading.cells import cell_text
from lbrm.reading.files import File
from lbrm.reading.source import describe_layout
from lbrm.reading.tables.table import Table
from lbrm.studies.file import contents, read_study
from lbrm.ui import frame, sample_cache, show, waiting
from lbrm.ui.examples import EXAMPLES
from lbrm.ui.session import session
from lbrm.ui.wording import in_app_words

_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_NODES = 5, 30, 300


def examples() -> None:
    show.hint(
        "A table has a row for each thing, a label, and columns to learn from. These files show "
        "the layouts that work:"
    )
    with st.container(horizontal=True):
        for name, (words, make) in EXAMPLES.items():
            show.download(
                words, name, partial(lambda make: export.to_csv(make()), make), mime="text/csv"
            )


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
    show.hint(
        shape + f" These are the first {_PREVIEW_NODES} nodes." * (len(tree) > _PREVIEW_NODES)
    )
    names = [
        tag("span", name, style=f"padding-left:{1.2 * level:.1f}em")
        for name, level in zip(tree.names[:_PREVIEW_NODES], tree.levels, strict=False)
    ]
    rows = [f"{rows:,}" for rows in dataset.rows_below[:_PREVIEW_NODES]]
    with st.container(key="classes"):
        show.table(pd.DataFrame({"Class": names, "Rows": rows}, dtype=object), "The hierarchy")


def train(dataset: Dataset) -> None:
    """Warn, train and go on. Until the training has ended well, the present study stays."""
    model = (
        st.radio(
            "Model",
            MODELS,
            captions=list(MODELS.values()),
            key="new model",
            persist_state="session",
        )
        if not dataset.imported
        else ""
    )
    seed = st.number_input(
        "Seed, which decides the split", 0, 2**31, key="seed", persist_state="session", width=240
    )
    split = dataset.split(seed)
    sizes = [f"{len(split.rows(part)):,} {part}" for part in PARTS if len(split.rows(part))]
    show.hint(f"Rows: {', '.join(sizes)}.")
    for warning in session().memo(
        "pitfalls", (dataset, seed), lambda: pitfalls(dataset, split).warnings
    ):
        st.warning(show.plain(in_app_words(warning)))
    can_discover = dataset.hierarchy.depth == 1 and not dataset.imported
    if can_discover:
        st.info(
            "These labels are flat, so the only broader answer is “All”. Discover can learn "
            "groups for them."
        )
    with st.container(horizontal=True):
        buttons = {
            "Explore": st.button(
                "Use these probabilities" if dataset.imported else "Train", type="primary"
            )
        }
        buttons["Discover"] = can_discover and st.button("Train, then discover a hierarchy")
    for page in filter(buttons.get, buttons):
        waiting.start("train", partial(sample_cache.trained, dataset, model, seed, split))
        session().results["training"] = (dataset, model, seed), page
    inputs, page = session().results.get("training", (None, ""))
    if inputs != (dataset, model, seed):  # the form has changed since
        session().drop("train")
    if study := waiting.outcome("train"):
        session().adopt(study)
        frame.go_to(page)


def open_study(file: File) -> None:
    with st.spinner("Reading the study…"):
        study = session().memo("table", file, lambda: read_study(file))
    show.html(tag("p", "This study’s policy is ", tag("b", str(study.policy)), ". The file holds:"))
    show.notes(contents(study))
    if st.button("Open the study", type="primary"):
        session().adopt(study)
        frame.go_to("Explore")
