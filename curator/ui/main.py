"""The frame around every page."""

from pathlib import Path

import streamlit as st

from curator.ui.markup import STYLE
from curator.ui.pages import datasets, inbox, review, runs, settings
from curator.ui.widgets import page, refusals_shown, show, show_last_notice, use_readers_language
from evaluator.language import t

_LOGO = Path(__file__).with_name("logo.svg")
_ICON = Path(__file__).with_name("icon.svg")


def main() -> None:
    language = use_readers_language()
    pages = [
        page(inbox.draw, t("Inbox")),
        page(review.draw, t("Review")),
        page(datasets.draw, t("Datasets")),
        page(runs.draw, t("Runs")),
        page(settings.draw, t("Settings")),
    ]
    current = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{current.title} · casewright", page_icon=_ICON, layout="wide")
    st.logo(_LOGO)
    st.html(f"<style>{STYLE}</style>")
    with st.container(key="language"):
        show("app.language_link", language, current.url_path)
    show_last_notice()
    with refusals_shown():
        current.run()
