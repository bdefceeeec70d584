"""Inbox: the conversations by score, with their reasons, and the way to the upload."""

import streamlit as st

from curator.triage.inbox import (
    InboxEntry,
    InboxFilter,
    State,
    count_signals,
    is_empty,
    list_inbox,
    mark,
)
from curator.triage.ranking import SIGNALS
from curator.ui import erasing, upload
from curator.ui.pages import review
from curator.ui.session import here
from curator.ui.signal_names import signal_name
from curator.ui.widgets import PAGE_SIZE, dialog, finish, notice, page, page_offset, show
from evaluator.language import t


def draw() -> None:
    st.html(upload.STYLE)
    with st.container(key="outcome"):  # Always there, so that what follows keeps its state.
        upload.show_rejections()
        erasing.show_copies()
    if upload.is_open():
        upload.draw_page()
        return
    if is_empty(*here()):
        st.title(t("Inbox"), anchor=False)
        notice("info", t("There are no conversations yet. Upload a log of your agent's to begin."))
        upload.draw()
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(t("Inbox"), anchor=False)
        st.button(t("Import"), icon=":material/upload:", on_click=upload.open_page)
        start = st.button(t("Start reviewing"), type="primary")

    wanted, total = _filters()
    if start:
        _review(wanted)
    if not total:
        is_filtered = wanted != InboxFilter()
        nothing = t("Nothing matches. Try another search, or clear the filter.")
        notice(
            "info",
            nothing if is_filtered else t("All reviewed. Publish a dataset, or import more."),
        )
        return
    actions, rows = (
        st.container(horizontal=True, vertical_alignment="center"),
        st.container(gap="xsmall"),
    )
    entries = list(list_inbox(*here(), wanted, PAGE_SIZE, page_offset(total, f"page {wanted}")))
    with rows:
        selected = [entry.id for entry in entries if _row(entry, wanted)]
    if selected:
        with actions:
            _decide(selected, wanted.state)


def _filters() -> tuple[InboxFilter, int]:
    states: dict[State, str] = {"new": t("To review"), "kept": t("Kept"), "skipped": t("Skipped")}
    orders = {False: t("Highest score"), True: t("Newest")}
    with st.container(horizontal=True, vertical_alignment="center"):
        search = st.text_input(
            t("Search"),
            type="search",
            placeholder=t("Search what was said"),
            label_visibility="collapsed",
        )
        state = st.segmented_control(
            t("State"),
            states,
            default="new",
            required=True,
            format_func=states.__getitem__,
            label_visibility="collapsed",
        )
        newest_first = st.selectbox(
            t("Order"),
            orders,
            format_func=orders.__getitem__,
            label_visibility="collapsed",
            width=160,
        )
    counts = count_signals(*here(), InboxFilter(search, None, state or "new"))
    signal = st.pills(
        t("Signal"),
        SIGNALS,
        format_func=lambda name: f"{signal_name(name)} {counts[name]:,}",
        key="signal",
        label_visibility="collapsed",
    )
    return InboxFilter(search, signal, state or "new", newest_first), counts[signal]


def _row(entry: InboxEntry, wanted: InboxFilter) -> bool:
    """Draw one conversation, and say whether it is selected."""
    with st.container(horizontal=True, wrap=False, key=f"row-{entry.id}"):
        is_selected = st.checkbox(
            t("Select"), key=f"select {entry.id} {entry.state}", label_visibility="collapsed"
        )
        show("app.inbox_row", entry)
        if st.button(t("Review"), key=f"open {entry.id}"):
            _review(wanted, entry.id)
    return is_selected


def _decide(ids: list[str], state: State) -> None:
    labels: dict[State, str] = {
        "kept": t("Keep {n} selected", n=len(ids)),
        "skipped": t("Skip {n} selected", n=len(ids)),
        "new": t("Return {n} to the inbox", n=len(ids)),
    }
    for decision, label in labels.items():
        if decision != state and st.button(label, key=decision):
            mark(*here(), ids, decision)
            finish(t("Done. Settings has the history, where this can be undone."))
    if st.button(t("Forget {n} selected", n=len(ids)), key="forget"):
        dialog(t("Forget for good?"), erasing.confirm_forgetting, ids)


def _review(wanted: InboxFilter, conversation: str | None = None) -> None:
    asked = {"conversation": conversation, "search": wanted.search, "signal": wanted.signal}
    st.switch_page(page(review.draw), query_params={key: it for key, it in asked.items() if it})
