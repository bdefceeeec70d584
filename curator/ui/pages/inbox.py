"""Inbox: the conversations by score, with their reasons, and the way to the upload."""

from dataclasses import replace

import streamlit as st

from curator.triage.counts import share_kept
from curator.triage.groups import Row, count_rows, similar_ids
from curator.triage.inbox import InboxEntry, InboxFilter, State, is_empty, mark
from curator.ui import erasing, upload
from curator.ui.inbox import chart, filters, holding, screening
from curator.ui.inbox.address import to_query
from curator.ui.pages import review
from curator.ui.session import here, refresh_in_background, upkeep
from curator.ui.widgets import dialog, finish, notice, page, page_offset, show
from evaluator.language import t

# Long enough for a small inbox to be folded and ranked before it is shown, and for the top of a
# large one.
_PATIENCE_S = 2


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

    if not filters.is_on_screen():
        holding.let_go()
    if not holding.is_held():
        refresh_in_background()
        upkeep().wait(_PATIENCE_S)
    wanted = filters.draw()
    if start:
        _review(wanted)
    with st.container(key="list"):
        _list(wanted)
    for key, title, draw_part in (
        ("chart", t("Signals over time"), chart.draw),
        ("screening", t("Find unhelpful replies with a model"), screening.draw),
    ):
        with st.expander(title, key=key, on_change="rerun") as part:
            if part.open:
                draw_part(wanted)


def _list(wanted: InboxFilter) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        actions = st.container(horizontal=True, vertical_alignment="center")
        with st.container(width="content"):
            show("inbox.share_kept", share_kept(*here()))
        st.button(
            t("Update the order"),
            type="tertiary",
            icon=":material/refresh:",
            on_click=holding.let_go,
        )
    if not (total := count_rows(*here(), wanted)):
        is_filtered = replace(wanted, newest_first=False) != InboxFilter()
        nothing = t("Nothing matches. Try another search, or clear the filter.")
        notice(
            "info",
            nothing if is_filtered else t("All reviewed. Publish a dataset, or import more."),
        )
        return
    listed = st.container(gap="xsmall")
    rows = holding.held_page(wanted, page_offset(total, f"page {wanted}"))
    selected: list[str] = []
    folded: list[str] = []
    with listed:
        for row in rows:
            is_selected, is_opened = _row(row.entry, wanted, row.similar)
            if is_selected:
                selected.append(row.entry.id)
            if is_opened:
                selected += _similar(row, wanted)
            elif is_selected and row.similar:
                folded += similar_ids(*here(), wanted, row.entry.id)
    if selected:
        with actions:
            _decide(selected, folded, wanted.state)


def _row(entry: InboxEntry, wanted: InboxFilter, similar: int = 0) -> tuple[bool, bool]:
    """Draw one conversation. Says whether it is selected, and whether it is opened out."""
    with st.container(horizontal=True, wrap=False, key=f"row-{entry.id}"):
        is_selected = st.checkbox(
            t("Select"), key=f"select {entry.id} {entry.state}", label_visibility="collapsed"
        )
        show("app.inbox_row", entry)
        label = t("{n} similar", n=f"{similar:,}")
        is_opened = bool(similar) and st.toggle(label, key=f"unfold {entry.id}")
        if st.button(t("Review"), key=f"open {entry.id}"):
            _review(wanted, entry.id)
    return is_selected, is_opened


def _similar(row: Row, wanted: InboxFilter) -> list[str]:
    """Draw the rest of a group, and give those that are selected."""
    ids = similar_ids(*here(), wanted, row.entry.id)
    shown = [it.entry for it in holding.held_members(wanted, row.entry.id, ids)]
    with st.container(gap="xsmall", key=f"similar-{row.entry.id}"):
        selected = [entry.id for entry in shown if _row(entry, wanted)[0]]
        if len(ids) > len(shown):
            show("inbox.more_similar", len(ids) - len(shown))
    return selected


def _decide(ids: list[str], folded: list[str], state: State) -> None:
    """Forgetting cannot be undone, so it never reaches the conversations that are folded away."""
    label = t("And their {n} similar", n=f"{len(folded):,}")
    decided = [*ids, *folded] if folded and st.checkbox(label, True, key="together") else ids
    labels: dict[State, str] = {
        "kept": t("Keep {n} selected", n=len(decided)),
        "skipped": t("Skip {n} selected", n=len(decided)),
        "new": t("Return {n} to the inbox", n=len(decided)),
    }
    for decision, label in labels.items():
        if decision != state and st.button(label, key=decision):
            mark(*here(), decided, decision)
            refresh_in_background()
            finish(t("Done. Settings has the history, where this can be undone."))
    if st.button(t("Forget {n} selected", n=len(ids)), key="forget"):
        dialog(t("Forget for good?"), erasing.confirm_forgetting, ids)


def _review(wanted: InboxFilter, conversation: str | None = None) -> None:
    opened = {"conversation": conversation} if conversation else {}
    st.switch_page(page(review.draw), query_params=opened | to_query(wanted))
