"""What the component is sent: HTML that is already escaped, and the facts that its form needs."""

from dataclasses import dataclass, field
from typing import Any

from curator.conversation import Conversation, Feedback, ReplySpan, rated_message, replies
from curator.review.cutting import input_positions, observed_reply, starting_context
from curator.review.desk import Inspection, OpenCase, OpenConversation
from curator.review.forms import CaseForm
from curator.triage.ranking import flagged_reply
from curator.triage.signals import Signal
from curator.ui.markup import render
from evaluator.assertions import alternatives, is_bonus, is_prohibition
from evaluator.messages import Message


@dataclass
class Turn:
    message: Message
    reply: int | None = None
    signals: list[Signal] = field(default_factory=list)
    feedback: list[Feedback] = field(default_factory=list)

    @property
    def quotes(self) -> list[str]:
        is_said = self.message["role"] in ("user", "assistant")
        return [signal.evidence for signal in self.signals if is_said]


def conversation_view(opened: OpenConversation) -> dict[str, Any]:
    conversation, signals = opened.conversation, opened.entry.signals
    messages = conversation["messages"]
    spans, turns = replies(messages), _turns(conversation, signals)
    for span in spans:
        for part in span.parts:
            turns[part].reply = span.at
    found = opened.entry.finding
    by_model = [Signal("finding", found.message, found.quote)] if found else []
    flagged = flagged_reply(spans, [*signals, *by_model])
    by_people = (n for n, message in enumerate(messages) if message["role"] == "human_agent")
    return {
        "id": opened.entry.id,
        "html": render("desk.conversation", opened, turns, next(by_people, None)),
        "replies": [_reply_view(span, turns) for span in spans],
        "input": [_editable(n, messages[n]) for n in input_positions(messages)],
        "context": starting_context(conversation),
        "form": CaseForm(at=flagged.at if flagged else None),
    }


def case_view(dataset: str, opened: OpenCase) -> dict[str, Any]:
    case, at = opened.case, len(opened.case.input)
    calls = case.observed.tool_calls if case.observed else []
    return {
        "id": f"{dataset}/{case.id}",
        "revision": opened.revision,
        "html": render("desk.stored_case", dataset, case),
        "replies": [{"at": at, "question": at - 1, "calls": calls, "isAbsent": not case.observed}],
        "input": [_editable(n, message) for n, message in enumerate(case.input)],
        "context": case.context,
        "form": CaseForm.of(case).model_copy(update={"at": at}),
    }


def inspection_view(inspection: Inspection) -> dict[str, Any]:
    case, remarks = inspection.case, inspection.remarks
    return {
        "assertions": [
            {
                "alternatives": alternatives(assertion),
                "isBonus": is_bonus(assertion),
                "isProhibition": is_prohibition(assertion),
                "remarks": [remark.text for remark in remarks if remark.assertion == index],
            }
            for index, assertion in enumerate(case.assertions)
        ],
        "remarks": [remark.text for remark in remarks if remark.assertion is None],
        "maskedArguments": inspection.masked_arguments,
        "proof": render("desk.proof", inspection.proof, case) if inspection.proof else "",
    }


def _turns(conversation: Conversation, signals: list[Signal]) -> list[Turn]:
    turns = [Turn(message) for message in conversation["messages"]]
    for signal in signals:
        if not signal.name.startswith("feedback"):
            turns[signal.message].signals.append(signal)
    for feedback in conversation["feedback"]:
        turns[rated_message(feedback, conversation["messages"])].feedback.append(feedback)
    return turns


def _reply_view(span: ReplySpan, turns: list[Turn]) -> dict[str, Any]:
    ratings = [feedback.get("rating") for part in span.parts for feedback in turns[part].feedback]
    calls = observed_reply([turns[part].message for part in span.parts])["tool_calls"]
    rating = next(filter(None, reversed(ratings)), None)
    return {"at": span.at, "question": span.question, "calls": calls, "rating": rating}


def _editable(index: int, message: Message) -> dict[str, Any]:
    return {"index": index, "role": message["role"], "content": message["content"]}
