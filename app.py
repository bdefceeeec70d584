"""The entry point for `streamlit run app.py`. `casewright app` serves the same app."""

import streamlit as st

from curator.ui.main import main
from curator.ui.server import MIDDLEWARE, ROUTES

app = st.App(main, routes=ROUTES, middleware=MIDDLEWARE)
