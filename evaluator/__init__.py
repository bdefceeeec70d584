"""Runs an agent on a dataset and scores its replies. Needs no database and no Streamlit."""
