"""Data: from a table, a model's output or a saved study to Explore."""

import streamlit as st

from lbrm.reading.samples import SAMPLES
from lbrm.ui import data, frame, show, source_form

with frame.page("Data", "Your files stay in this session, on the machine that runs the app."):
    st.header("1. Choose a file", anchor=False)
    left, right = st.columns([3, 1])
    with left:
        file = show.upload(
            "A table (CSV, Excel, Parquet, JSON Lines, .npz, .mat, .arff) or a saved .lbrm study",
            "table file",
        )
    sample = None
    if not file:
        sample = right.selectbox(
            "Or a sample", SAMPLES, None, key="sample", persist_state="session"
        )
    if file and file.suffix == ".lbrm":
        data.open_study(file)
        st.stop()
    if sample:
        table, options = source_form.sample_table(sample)
    else:
        options = source_form.more_files_and_options()
        if not file:
            data.examples()
            st.stop()
        table = source_form.uploaded_table(file, options)
    data.preview_table(table)

    st.header("2. Say what the columns are", anchor=False)
    options = source_form.choose_roles(table, options)
    dataset = source_form.dataset_of(table, options, sample)

    left, right = st.columns(2, gap="large")
    with left:
        st.header("3. Check the hierarchy", anchor=False)
        data.preview_hierarchy(dataset)
        show.notes(dataset.notes)
    with right, show.guarded():
        st.header("4. Train", anchor=False)
        data.train(dataset)
