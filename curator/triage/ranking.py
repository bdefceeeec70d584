"""Makes the score. What users said outright comes before what the text suggests."""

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
_FROM_TEXT = ("frustration", "repeated_question", "tool_error", "refusal", "long_thread")
_STRONGEST_FIRST = (*_EXPLICIT, *_FROM_TEXT)
_MOST_FROM_TEXT = 29  # Under the least explicit signal, so that the text never outranks one.
_MIDDLING_ODDS = 2


def bit_of(signal_name: str) -> int:
    return 1 << SIGNALS.index(signal_name)


def is_explicit(signals: Sequence[Signal]) -> bool:
    return any(signal.name in _EXPLICIT for signal in signals)


def strongest_first(signals: Sequence[Signal]) -> list[Signal]:
    """Every piece of feedback, and the first of each other kind."""
    kept: dict[object, Signal] = {}
    for signal in signals:
        kept.setdefault(signal if signal.name.startswith("feedback") else signal.name, signal)
    return sorted(kept.values(), key=lambda signal: _STRONGEST_FIRST.index(signal.name))


def score(signals: Sequence[Signal], log_odds: float) -> float:
    """`log_odds` is what the text suggests. Its curve flattens slowly, so that extremes differ."""
    explicit = sum(_EXPLICIT.get(name, 0) for name in {signal.name for signal in signals})
    share = 0.5 + math.atan(log_odds - _MIDDLING_ODDS) / math.pi
    return round(explicit + _MOST_FROM_TEXT * share, 5)


def flagged_reply(spans: Sequence[ReplySpan], signals: Sequence[Signal]) -> ReplySpan | None:
    """The reply at or before the strongest signal, or else the last."""
    earlier = [span for span in spans if signals and span.at <= signals[0].message]
    return (earlier or spans)[-1] if spans else None
