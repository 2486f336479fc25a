"""The manual's glossary. Every page links to it, and it needs no network."""

import re

import streamlit as st

from lbrm.app.shared import frame
from lbrm.io.samples import HOME

text = (HOME / "docs/glossary.md").read_text(encoding="utf-8")
# The rest of the manual is not served, so links to it become plain words.
_, purpose, entries = re.sub(r"\[([^]]+)\]\([^)]+\)", r"\1", text).split("\n\n", 2)
with frame.page("Glossary", purpose), st.container(key="glossary", width=760):
    st.markdown(entries)
