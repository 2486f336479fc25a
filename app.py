"""Explore: what happens when λ, α and β move. This is the app's home page, and its server."""

import streamlit as st

from lbrm.app import server

if __name__ == "__main__":  # Streamlit runs the page
    from lbrm.app.pages.explore import explorer
    from lbrm.app.shared import frame, naming, show

    with frame.page("Explore"):
        shown = frame.study()
        explorer.draw(shown)
        study = shown.study
        naming.boxes(shown.source)
        show.hint(study.dataset.card.credit)
        show.remarks(study.notes, study.warnings)
else:  # “streamlit run” imports the file once, and serves this
    app = st.App(__file__, middleware=server.restrict(), lifespan=server.opening_browser)
