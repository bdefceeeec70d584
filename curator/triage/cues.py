"""Weak signs of how a conversation went. None is shown, but together they order the inbox."""

import math
from collections.abc import Sequence

from rapidfuzz.fuzz import ratio

from curator.triage.signals import Signal
from curator.triage.turns import Turn

# How often each cue occurs: for a kind of phrase, in how many messages.
Cues = dict[str, float]

# Log-odds for each unit of log(1 + count). docs/ranking.md says where they come from.
WEIGHTS = {
    # The user's phrases
    "anger": 1.2,
    "pushback": 0.9,
    "denial": 0.5,
    "confusion": 0.35,
    "displeasure": 0.4,
    "outburst": 0.5,
    "correction": 0.3,
    "impatience": 0.35,
    "challenge": 0.35,
    "trouble": 0.15,
    "negation": 0.2,
    "wants_person": 0.2,
    "farewell": -0.05,
    "assent": -0.25,
    "thanks": -0.55,
    "praise": -0.6,
    # The agent's phrases
    "refusal": 0.6,
    "misunderstanding": 0.6,
    "admission": 0.55,
    "apology": 0.45,
    "failure": 0.4,
    "deflection": 0.25,
    "warmth": -0.1,
    "success": -0.35,
    # The conversation's shape
    "user_rephrases": 0.6,
    "agent_rephrases": 0.45,
    "agent_repeats": 0.4,
    "ends_displeased": 0.4,
    "ends_in_failure": 0.4,
    "ends_unanswered": 0.2,
    "ends_pleased": -0.4,
    # Signals
    "has_tool_error": 1.0,
    "has_frustration": 0.5,
    "has_repeated_question": 0.5,
    "has_refusal": 0.3,
    "has_long_thread": 0.05,
}

# Cues come together, so their sum overstates. Too sure an order would be slow to correct.
_DISCOUNT = 0.55
_PLEASED = frozenset({"thanks", "praise"})
_CLOSING = _PLEASED | {"farewell", "assent"}
_DISPLEASED = frozenset(
    {"anger", "pushback", "displeasure", "impatience", "challenge", "confusion"}
)
_FAILING = frozenset({"refusal", "apology", "failure", "misunderstanding"})
_SHORTEST_COMPARED = 6
_LONGEST_COMPARED = 64  # One machine word of the comparison, which makes it several times as fast.
_UNRELATED_LIKENESS = 50


def find_cues(user: list[Turn], agent: list[Turn], signals: Sequence[Signal]) -> Cues:
    cues: Cues = {f"has_{signal.name}": 1 for signal in signals}
    for _, _, found in user + agent:
        for kind in found:
            cues[kind] = cues.get(kind, 0) + 1

    asked = [text[:_LONGEST_COMPARED] for _, text, _ in user if len(text) >= _SHORTEST_COMPARED]
    replies = [text for _, text, _ in agent if len(text) >= _SHORTEST_COMPARED]
    cues["user_rephrases"] = _rephrasing(asked)
    cues["agent_rephrases"] = _rephrasing([text[:_LONGEST_COMPARED] for text in replies])
    cues["agent_repeats"] = len(replies) - len(set(replies))

    for _, _, found in user[-2:]:
        if not _PLEASED.isdisjoint(found):
            cues["ends_pleased"] = 1
        if not _DISPLEASED.isdisjoint(found):
            cues["ends_displeased"] = 1
    for _, _, found in agent[-2:]:
        if not _FAILING.isdisjoint(found):
            cues["ends_in_failure"] = 1
    if user and agent and user[-1][0] > agent[-1][0] and _CLOSING.isdisjoint(user[-1][2]):
        cues["ends_unanswered"] = 1
    return cues


def log_odds(cues: Cues) -> float:
    terms = [WEIGHTS[cue] * math.log1p(n) for cue, n in cues.items() if n and cue in WEIGHTS]
    return _DISCOUNT * sum(terms)


def _rephrasing(texts: list[str]) -> float:
    """Each message adds up to 1, by how much it is like the one before."""
    excess = 0.0
    for likeness in map(ratio, texts, texts[1:]):
        if likeness > _UNRELATED_LIKENESS:
            excess += likeness - _UNRELATED_LIKENESS
    return excess / (100 - _UNRELATED_LIKENESS)
