"""How much each signal counts. What users said outright comes before what the text suggests."""

import math
from collections.abc import Sequence

from curator.conversation import ReplySpan
from curator.triage.signals import Signal

# Stored rows hold a bit for each of these, by position. Add new ones at the end.
SIGNALS = (
    "feedback_down",
    "feedback_up",
    "escalation",
    "frustration",
    "long_thread",
    "repeated_question",
    "tool_error",
    "refusal",
    "bug_report",
)
_EXPLICIT = {"feedback_down": 100, "bug_report": 70, "escalation": 60, "feedback_up": 30}
_FROM_TEXT = {
    "frustration": 14,
    "repeated_question": 8,
    "tool_error": 6,
    "refusal": 5,
    "long_thread": 3,
}
_WEIGHTS = _EXPLICIT | _FROM_TEXT
_MOST_FROM_TEXT = 29  # Under the least explicit signal, so that the text never outranks one.


def bit_of(signal_name: str) -> int:
    return 1 << SIGNALS.index(signal_name)


def strongest_first(signals: Sequence[Signal]) -> list[Signal]:
    """Every piece of feedback, and the first of each other kind."""
    kept: dict[object, Signal] = {}
    for signal in signals:
        kept.setdefault(signal if signal.name.startswith("feedback") else signal.name, signal)
    return sorted(kept.values(), key=lambda signal: -_WEIGHTS[signal.name])


def score(signals: Sequence[Signal], message_count: int) -> float:
    names = {signal.name for signal in signals}
    complaints = len({signal.message for signal in signals if signal.name == "frustration"})
    from_text: float = sum(_FROM_TEXT.get(name, 0) for name in names) + 4 * max(0, complaints - 1)
    from_text += math.log1p(message_count) / 10  # Only to order conversations that tie.
    explicit = sum(_EXPLICIT.get(name, 0) for name in names)
    return round(explicit + _MOST_FROM_TEXT * math.tanh(from_text / _MOST_FROM_TEXT), 3)


def flagged_reply(spans: Sequence[ReplySpan], signals: Sequence[Signal]) -> ReplySpan | None:
    """The reply at or before the strongest signal, or else the last."""
    earlier = [span for span in spans if signals and span.at <= signals[0].message]
    return (earlier or spans)[-1] if spans else None
