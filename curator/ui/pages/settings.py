"""Settings: a tab for each group of them, and the history of edits."""

import streamlit as st

from curator.history import recent_edits, undo
from curator.ui import (
    agent_settings,
    live_settings,
    masking_settings,
    taxonomy_settings,
    triage_settings,
)
from curator.ui.session import here
from curator.ui.widgets import notice, refusals_shown, show
from evaluator.language import t


def draw() -> None:
    st.title(t("Settings"), anchor=False)
    sections = {
        t("Taxonomy"): taxonomy_settings.draw,
        t("Agents and models"): agent_settings.draw,
        t("Signals"): triage_settings.draw,
        t("Masking"): masking_settings.draw,
        t("Live endpoint"): live_settings.draw,
        t("History"): _history,
    }
    tabs = st.tabs(list(sections), key="section", on_change="rerun")
    for tab, section in zip(tabs, sections.values(), strict=True):
        if tab.open:
            with tab, refusals_shown():
                section()


def _history() -> None:
    edits = recent_edits(*here())
    if not edits:
        notice(
            "info", t("Nothing has been edited yet. Each edit is listed here, and can be undone.")
        )
    for edit in edits:
        with st.container(horizontal=True, wrap=False, key=f"row-{edit.id}"):
            when = f"{edit.author} · {edit.made_at:%Y-%m-%d %H:%M:%S} UTC"
            show(
                "app.named_row",
                f"{t(edit.action)}: {edit.subject}",
                when,
                t("undone") if edit.undone else "",
            )
            if not edit.undone and st.button(t("Undo"), key=f"undo {edit.id}"):
                undo(*here(), edit.id)
                st.rerun()
