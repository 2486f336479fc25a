"""What the app remembers: visitors, their studies and their jobs. No Streamlit is in here."""
