"""Signals over time, for the conversations that the filter matches."""

import streamlit as st

from curator.triage.counts import signals_over_time
from curator.triage.inbox import InboxFilter
from curator.triage.ranking import SIGNALS
from curator.ui.session import here
from curator.ui.signal_names import signal_name
from curator.ui.widgets import notice
from evaluator.language import t

# In the hues of the signals' badges.
_COLOURS = {
    "feedback_down": "#c8453f",
    "feedback_up": "#3f9a63",
    "escalation": "#8a5cd6",
    "frustration": "#d08f1e",
    "long_thread": "#b3bac2",
    "repeated_question": "#e8c66a",
    "tool_error": "#2f8b9c",
    "refusal": "#66717d",
    "bug_report": "#e69a96",
}


def draw(wanted: InboxFilter) -> None:
    timeline = signals_over_time(*here(), wanted)
    counts = timeline.counts
    asked = [wanted.signal] if wanted.signal else SIGNALS
    shown = [name for name in asked if any(each[name] for each in counts.values())]
    if not shown:
        notice("info", t("None of these conversations has both a date and a signal."))
        return
    period = {"day": t("Day"), "week": t("Week beginning"), "month": t("Month beginning")}
    series = {signal_name(name): [each[name] for each in counts.values()] for name in shown}
    axis = period[timeline.period]
    st.bar_chart(
        {axis: [start.isoformat() for start in counts], **series},
        x=axis,
        y=list(series),
        color=[_COLOURS[name] for name in shown],
        y_label=t("Signals, reviewed or not"),
        height=320,
    )
