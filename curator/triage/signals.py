"""The signs that a conversation is worth a test. Each names a message and quotes its evidence."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz import fuzz

from curator.conversation import Conversation, rated_message
from curator.triage.phrases import find_phrases, sentence_around
from evaluator.messages import Message

LONG_THREAD_TURNS = 8
FLAGGED_BY_SOURCE = "Flagged as escalated by the source"

_LONGEST_EVIDENCE = 200
_HAND_OVER = re.compile(
    r"escalat|(?:transfer|hand.?off|hand.?over).*(?:human|person|operator|staff|live)|^hand.?(?:off|over)$|转人工",
    re.I,
)
_ERROR_TEXT = re.compile(
    r"\s*(?:\w*error\b(?!s)|\w*exception\b|traceback|failed\b|错误)", re.IGNORECASE
)
_SIGNAL_OF_PHRASE = {
    "anger": "frustration",
    "pushback": "frustration",
    "wants_person": "escalation",
    "refusal": "refusal",
}
_RECENT_QUESTIONS = 3
_SHORTEST_QUESTION_BYTES = 18  # Three or four words, or six Chinese characters.
_NEARLY_THE_SAME = 85
_NUMBERS = re.compile(r"\d+")


class Signal(NamedTuple):
    name: str
    message: int
    evidence: str


def find_signals(conversation: Conversation) -> list[Signal]:
    messages = conversation["messages"]
    found = [*_feedback(conversation), *_in_messages(messages), *_repeated_questions(messages)]
    turns = [index for index, message in enumerate(messages) if message["role"] == "user"]
    last = len(messages) - 1
    if conversation["escalated"] and not any(signal.name == "escalation" for signal in found):
        found.append(Signal("escalation", last, FLAGGED_BY_SOURCE))
    if conversation.get("bug_report"):
        report = turns[-1] if turns else last
        found.append(Signal("bug_report", report, messages[report]["content"]))
    if len(turns) >= LONG_THREAD_TURNS:
        found.append(Signal("long_thread", last, f"{len(turns)} messages from the user"))
    return [Signal(name, at, evidence[:_LONGEST_EVIDENCE]) for name, at, evidence in found]


def _feedback(conversation: Conversation) -> Iterator[Signal]:
    for feedback in conversation["feedback"]:
        if rating := feedback.get("rating"):
            message = rated_message(feedback, conversation["messages"])
            yield Signal(
                f"feedback_{rating}", message, feedback.get("comment") or f"Thumbs {rating}"
            )


def _in_messages(messages: list[Message]) -> Iterator[Signal]:
    agent_has_spoken = False
    for index, message in enumerate(messages):
        role, text = message["role"], message["content"]
        if role == "user" or role == "assistant":
            for hit in find_phrases(role, text):
                if hit.kind in _SIGNAL_OF_PHRASE and (agent_has_spoken or hit.kind != "pushback"):
                    yield Signal(_SIGNAL_OF_PHRASE[hit.kind], index, sentence_around(text, hit))
            agent_has_spoken |= role == "assistant"
            for call in message.get("tool_calls", ()):
                if _HAND_OVER.search(call["name"]):
                    yield Signal("escalation", index, call["name"])
        elif role == "human_agent":
            yield Signal("escalation", index, text or "A human agent joined")
        elif role == "tool" and (message.get("is_error") or _reports_error(text)):
            yield Signal("tool_error", index, text or "The call failed")


def _reports_error(result: str) -> bool:
    if _ERROR_TEXT.match(result):
        return True
    try:
        parsed = json.loads(result) if '"error' in result else None
    except (ValueError, RecursionError):
        return False
    return isinstance(parsed, dict) and bool(
        parsed.get("error") or parsed.get("errors") or parsed.get("status") == "error"
    )


def _repeated_questions(messages: list[Message]) -> Iterator[Signal]:
    recent: list[str] = []
    for index, message in enumerate(messages):
        if message["role"] != "user":
            continue
        text = message["content"][:500].lower()
        if len(text.encode()) < _SHORTEST_QUESTION_BYTES:
            continue
        for earlier in recent[-_RECENT_QUESTIONS:]:
            is_alike = fuzz.ratio(text, earlier, score_cutoff=_NEARLY_THE_SAME)
            # The same words about another part or order are a new question.
            if is_alike and _NUMBERS.findall(text) == _NUMBERS.findall(earlier):
                yield Signal("repeated_question", index, message["content"])
                return
        recent.append(text)
