"""Data: from a table, a model's output or a saved study to Explore."""

from dataclasses import replace

import streamlit as st

from lbrm.reading.samples import SAMPLES
from lbrm.ui import data, frame, show, source_form, widgets
from lbrm.ui.session import session

with frame.page("Data", "Your files stay with you, on the machine that runs the app."):
    st.header("1. Choose a file", anchor=False)
    left, middle, right = st.columns([3, 3, 1])
    with left:
        file = show.upload(
            "A table (CSV, Excel, Parquet, JSON Lines, .npz, .mat, .arff) or a saved .lbrm study",
            "table file",
        )
    with middle:
        hierarchy = show.upload(
            "Hierarchy file, if the labels do not give it (a table, JSON, an outline, Newick, OBO)",
            "hierarchy file",
        )
    sample = None
    if not file:
        with right:
            sample = widgets.select(
                "Or a sample", SAMPLES, widgets.field(session().data_form, "sample")
            )
    if file and file.suffix == ".lbrm":
        data.open_study(file)
        st.stop()
    if sample:
        table, options = source_form.sample_table(sample)
    else:
        options = source_form.file_options()
        if not file:
            data.examples()
            st.stop()
        table = source_form.uploaded_table(file, options)
    data.preview_table(table)

    st.header("2. Say what the columns are", anchor=False)
    options = source_form.choose_roles(table, options)

    left, right = st.columns(2, gap="large")
    with left, show.guarded():
        st.header("3. Check the hierarchy", anchor=False)
        options = replace(options, hierarchy=hierarchy or options.hierarchy)
        options = source_form.layout_options(options, file)
        dataset = source_form.dataset_of(table, options, sample)
        data.preview_hierarchy(dataset)
        show.notes(dataset.notes)
        with right, show.guarded():
            st.header("4. Train", anchor=False)
            data.train(dataset)
