"""Holds a page of the inbox still while the ranking changes behind it."""

from dataclasses import dataclass, field

import streamlit as st

from curator.triage.groups import Row, list_folded, rows_in_order
from curator.triage.inbox import InboxFilter
from curator.ui.session import here
from curator.ui.widgets import PAGE_SIZE

_HELD = "held page"


@dataclass
class _Held:
    wanted: InboxFilter
    offset: int
    ids: list[str] = field(default_factory=list)
    members: dict[str, list[str]] = field(default_factory=dict)


def let_go() -> None:
    st.session_state.pop(_HELD, None)


def is_held() -> bool:
    return _HELD in st.session_state


def held_page(wanted: InboxFilter, offset: int) -> list[Row]:
    """Rows that were decided leave it, and the best of the rest fill it from below."""
    held = st.session_state.get(_HELD)
    if not held or (held.wanted, held.offset) != (wanted, offset):
        held = st.session_state[_HELD] = _Held(wanted, offset)
    by_group: dict[str, Row] = {}
    for row in rows_in_order(*here(), wanted, held.ids):
        by_group.setdefault(row.group, row)
    if len(by_group) < PAGE_SIZE:
        for row in list_folded(*here(), wanted, PAGE_SIZE, offset):
            by_group.setdefault(row.group, row)
    rows = list(by_group.values())[:PAGE_SIZE]
    held.ids = [row.entry.id for row in rows]
    return rows


def held_members(wanted: InboxFilter, first: str, others: list[str]) -> list[Row]:
    """The same, for a group that is opened out."""
    members, standing = st.session_state[_HELD].members, set(others)
    shown = [key for key in members.get(first, []) if key in standing]
    members[first] = list(dict.fromkeys([*shown, *others]))[:PAGE_SIZE]
    return rows_in_order(*here(), wanted, members[first])
