"""The app's parts: the only code, besides the pages themselves, that imports Streamlit."""
