"""The signs that a conversation is worth a test. Each names a message and quotes its evidence."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from curator.conversation import Conversation, rated_message
from curator.triage.phrases import sentence_around
from curator.triage.settings import TriageSettings
from curator.triage.turns import Turn
from evaluator.messages import Message

FLAGGED_BY_SOURCE = "Flagged as escalated by the source"

_LONGEST_EVIDENCE = 200
_HAND_OVER = re.compile(
    r"(?<!de)(?<!de.)escalat|^hand.?(?:off|over)$|转接?人工"
    r"|(?:transfer|hand.?off|hand.?over|connect|route|request)"
    r".*(?:human|person(?!al)|operator|staff|representative|live.?(?:agent|chat|support))"
    r"|human.?(?:hand.?off|hand.?over|transfer)",
    re.IGNORECASE,
)
_ERROR_TEXT = re.compile(
    r"\s*(?:(?:[\w.]{0,60}error|[\w.]{0,60}exception)\b(?!s|\W*(?:none|null|0|code|rate)\b)"
    r"|traceback|failed\b|timed out|(?:http )?[45]\d\d (?:bad|not f|internal|service|unauth|forbid)"
    r"|错误[:：]|异常[:：]|(?:调用|请求|查询|执行|操作)(?:失败|超时))",
    re.IGNORECASE,
)
_MAY_REPORT_FAILURE = re.compile(r'"(?:error|success"|ok")')
_TURNS_TO_DROP_A_REQUEST = 3
_RECENT_QUESTIONS = 3
_SHORTEST_QUESTION_BYTES = 18  # Three or four words, or six Chinese characters.
_LONGEST_COMPARED = 500
_START_COMPARED = 64  # One machine word of the comparison.
_START_SLACK = 30
_COURTESIES = frozenset({"thanks", "farewell", "assent"})
_NUMBERS = re.compile(r"\d+")


class Signal(NamedTuple):
    name: str
    message: int
    evidence: str


def find_signals(
    conversation: Conversation, user: list[Turn], agent: list[Turn], settings: TriageSettings
) -> list[Signal]:
    messages = conversation["messages"]
    last = len(messages) - 1
    found = [
        *_feedback(conversation),
        *_in_phrases(user, agent),
        *_in_actions(messages, settings.hand_over_tools),
        *_repeated_question(user, settings.repeat_likeness),
    ]
    found.sort(key=attrgetter("message"))
    if conversation["escalated"] and not any(signal.name == "escalation" for signal in found):
        found.append(Signal("escalation", last, FLAGGED_BY_SOURCE))
    if conversation.get("bug_report"):
        report = user[-1][0] if user else last
        found.append(Signal("bug_report", report, messages[report]["content"]))
    if len(user) >= settings.long_thread_turns:
        found.append(Signal("long_thread", last, f"{len(user)} messages from the user"))
    return [Signal(name, at, evidence[:_LONGEST_EVIDENCE]) for name, at, evidence in found]


def _feedback(conversation: Conversation) -> Iterator[Signal]:
    for feedback in conversation["feedback"]:
        if rating := feedback.get("rating"):
            message = rated_message(feedback, conversation["messages"])
            yield Signal(
                f"feedback_{rating}", message, feedback.get("comment") or f"Thumbs {rating}"
            )


def _in_phrases(user: list[Turn], agent: list[Turn]) -> Iterator[Signal]:
    for index, text, found in user:
        if place := found.get("pushback") or found.get("anger"):
            yield Signal("frustration", index, sentence_around(text, place))
        if "wants_person" in found and not _was_dropped(index, user, agent):
            yield Signal("escalation", index, sentence_around(text, found["wants_person"]))
    for index, text, found in agent:
        if "refusal" in found:
            yield Signal("refusal", index, sentence_around(text, found["refusal"]))


def _was_dropped(request: int, user: list[Turn], agent: list[Turn]) -> bool:
    """Many open by asking for a person, out of habit, and then settle in with the agent."""
    if not agent or agent[0][0] < request:
        return False
    return sum(index > agent[0][0] for index, _, _ in user) >= _TURNS_TO_DROP_A_REQUEST


def _in_actions(messages: list[Message], own_tools: tuple[str, ...]) -> Iterator[Signal]:
    for index, message in enumerate(messages):
        role = message["role"]
        if "tool_calls" in message:
            for call in message["tool_calls"]:
                if _hands_over(call["name"], own_tools):
                    yield Signal("escalation", index, call["name"])
        elif role == "tool":
            if message.get("is_error") or _reports_error(message["content"]):
                yield Signal("tool_error", index, message["content"] or "The call failed")
        elif role == "human_agent":
            yield Signal("escalation", index, message["content"] or "A human agent joined")


@lru_cache(1024)
def _hands_over(tool: str, own_tools: tuple[str, ...]) -> bool:
    return tool.lower() in map(str.lower, own_tools) or bool(_HAND_OVER.search(tool[:200]))


def _reports_error(result: str) -> bool:
    if not result.lstrip().startswith("{"):
        return bool(_ERROR_TEXT.match(result))
    try:
        parsed = json.loads(result) if _MAY_REPORT_FAILURE.search(result) else {}
    except (ValueError, RecursionError):
        return False
    return bool(
        parsed.get("error")
        or parsed.get("errors")
        or parsed.get("status") == "error"
        or parsed.get("success", parsed.get("ok")) is False
    )


def _repeated_question(user: list[Turn], likeness: int) -> Iterator[Signal]:
    recent: list[tuple[str, str]] = []
    for index, text, found in user:
        # Comparing the starts first is several times as fast.
        start = text[:_START_COMPARED].lower()
        if len(start.encode()) < _SHORTEST_QUESTION_BYTES:
            continue
        for earlier_start, earlier in recent[-_RECENT_QUESTIONS:]:
            if ratio(start, earlier_start) >= likeness - _START_SLACK:
                is_question = _COURTESIES.isdisjoint(found) or "?" in text or "？" in text
                if is_question and _asks_the_same(text, earlier, likeness):
                    yield Signal("repeated_question", index, text)
                    return
        recent.append((start, text))


def _asks_the_same(later: str, earlier: str, likeness: int) -> bool:
    """The same words about another part or order are a new question."""
    later, earlier = later[:_LONGEST_COMPARED].lower(), earlier[:_LONGEST_COMPARED].lower()
    is_alike = ratio(later, earlier) >= likeness
    return is_alike and _NUMBERS.findall(later) == _NUMBERS.findall(earlier)
