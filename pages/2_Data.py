"""Data: from a table, a model's output or a saved study to Explore."""

import streamlit as st

from lbrm.app.pages.data import data, source_form
from lbrm.app.shared import address, frame
from lbrm.workflows.sources import is_saved

with frame.page("Data", "Your files stay with you, on the machine that runs the app."):
    address.write_study()
    data.own_studies()
    st.header("1. Choose a file", anchor=False)
    file, hierarchy, sample = source_form.files()
    if file and is_saved(file.name):
        data.open_study(file)
    elif file or sample:
        data.prepare(file, hierarchy, sample)
    else:
        data.examples()
