"""Signals, in a reviewer's words."""

from curator.triage.signals import FLAGGED_BY_SOURCE, Signal
from evaluator.language import t


def signal_name(name: str) -> str:
    return {
        "feedback_down": t("Thumbs down"),
        "feedback_up": t("Thumbs up"),
        "escalation": t("Escalation"),
        "frustration": t("Frustration"),
        "long_thread": t("Long thread"),
        "repeated_question": t("Repeated question"),
        "tool_error": t("Tool error"),
        "refusal": t("Refusal"),
        "bug_report": t("Bug report"),
    }[name]


def evidence(signal: Signal) -> str:
    """Evidence is quoted as it is. Only the few remarks of our own are translated."""
    if signal.evidence in ("Thumbs up", "Thumbs down"):
        return ""  # The signal's name has said it.
    is_ours = signal.name == "long_thread" or signal.evidence == FLAGGED_BY_SOURCE
    return t(signal.evidence) if is_ours else signal.evidence
