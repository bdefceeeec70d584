"""Offers to have a model read the top of the queue, with the cost shown first."""

from dataclasses import replace

import streamlit as st

from curator.review.model import missing_key
from curator.triage.inbox import InboxFilter
from curator.triage.screening import plan_screening, screen, screening_model
from curator.ui.inbox.holding import let_go
from curator.ui.session import here
from curator.ui.widgets import finish, notice, show
from evaluator.language import t

_SIZES = (20, 100, 500)
_OFFERED = "offered for screening"


def draw(wanted: InboxFilter) -> None:
    show("inbox.about_screening")
    if variable := missing_key(screening_model()):
        notice("info", t("This needs a model. Set {key}, and restart the app.", key=variable))
        return
    size = st.segmented_control(t("How many to read"), _SIZES, default=100, required=True)
    # A click pays for what was priced on screen, though the queue may have moved since.
    priced = st.session_state.get(_OFFERED, [])
    plan = plan_screening(*here(), replace(wanted, state="new"), size)
    st.session_state[_OFFERED] = plan.ids
    show("inbox.screening_plan", plan)
    if st.button(t("Read them"), disabled=not plan.ids):
        _screen(priced)


def _screen(ids: list[str]) -> None:
    with st.spinner(t("Reading…")):
        done = screen(*here(), ids)
    let_go()
    lines = [t("Read: {n}. Found unhelpful: {m}.", n=done.read, m=done.unhelpful)]
    if done.failures:
        lines += [t("Not read, and offered again: {n}.", n=len(done.failures)), done.failures[0]]
    finish(*lines, tone="problem" if done.failures else "success")
