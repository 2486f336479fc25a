"""The manual's glossary. Every page links to it, and it needs no network."""

import re

import streamlit as st

from lbrm.io.samples import HOME

st.set_page_config("Glossary · LBRM Explorer")
text = (HOME / "docs/glossary.md").read_text(encoding="utf-8")
# The rest of the manual is not served, so links to it become plain words.
st.markdown(re.sub(r"\[([^]]+)\]\([^)]+\)", r"\1", text))
