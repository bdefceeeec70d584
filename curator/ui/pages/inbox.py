"""Inbox: the conversations by score, with their reasons, and the upload."""

import streamlit as st

from curator.ingest.importing import import_conversations
from curator.ingest.reading import ReadOptions, read_mapping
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
from curator.ui.markup import told
from curator.ui.pages import review
from curator.ui.session import here
from curator.ui.signal_names import signal_name
from curator.ui.widgets import PAGE_SIZE, finish, notice, page, page_offset, refusals_shown, show
from evaluator.faults import InputError
from evaluator.language import t

_REJECTIONS_SHOWN = 20


def draw() -> None:
    if is_empty(*here()):
        st.title(t("Inbox"), anchor=False)
        notice("info", t("There are no conversations yet. Upload a log of your agent's to begin."))
        _upload()
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(t("Inbox"), anchor=False)
        with st.popover(t("Import"), icon=":material/upload:"), st.container(width=520):
            _upload()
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


def _review(wanted: InboxFilter, conversation: str | None = None) -> None:
    asked = {"conversation": conversation, "search": wanted.search, "signal": wanted.signal}
    st.switch_page(page(review.draw), query_params={key: it for key, it in asked.items() if it})


def _upload() -> None:
    with st.form("upload", border=False), refusals_shown():
        files = st.file_uploader(
            t("JSON or JSON Lines, in casewright's shape or OpenAI's chat shape"),
            accept_multiple_files=True,
        )
        st.caption(t("For a file over 200 MB, use `casewright import FILE`."))
        with st.container(horizontal=True):
            mapping = st.text_input(
                t("Where fields are, if elsewhere"), placeholder="messages=traj"
            )
            encoding = st.selectbox(
                t("Encoding"), ["utf-8", "gb18030", "utf-16", "cp1252"], width=140
            )
        if not st.form_submit_button(t("Import files"), type="primary"):
            return
        if not files:
            notice("problem", t("Choose a file first."))
            return
        options = ReadOptions(None, encoding, read_mapping(mapping.replace(",", " ").split()))
        for file in files:
            file.seek(0)
        with st.spinner(t("Importing…")):
            result = import_conversations(*here(), [(file.name, file) for file in files], options)
        summary = t(
            "{imported} imported, {updated} updated, {unchanged} unchanged, {rejected} rejected.",
            **vars(result) | {"rejected": len(result.rejected)},
        )
        rejections = told(InputError(*result.rejected[:_REJECTIONS_SHOWN]))
        finish(summary, *rejections, tone="problem" if rejections else "success")
