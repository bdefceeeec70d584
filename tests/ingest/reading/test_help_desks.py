import json

import pytest

from tests.ingest.reading.helpers import conversations, faults, only, read, read_files, transcript
from tests.ingest.reading.samples import COMMENTS, INTERCOM, ISSUE, TICKET

HANDED_OVER = [
    "user: It burnt out",
    "assistant: Try again.",
    "note: Refund this",
    "human_agent: Refunded.",
]


def test_intercom_tells_customer_bot_staff_and_notes_apart():
    conversation = only(read(INTERCOM))
    assert transcript(conversation) == [
        "user: Is 5 < 24?\n\nAsking for the LX-310",
        "assistant: No.",
        "note: Fin is wrong",
        "human_agent: Yes, it is.",
    ]
    assert conversation["escalated"]
    assert conversation["feedback"] == [{"rating": "down", "comment": "Slow"}]
    assert conversation["metadata"]["people"] == ["Mei Chen", "Sam Ortiz"]


def test_an_intercom_webhook_is_a_fragment():
    (found,) = read({"type": "notification_event", "data": {"item": INTERCOM}})
    assert (found.conversation["id"], found.whole) == ("77", False)


def test_intercoms_list_says_that_it_has_no_replies():
    (fault,) = faults(read({"conversations": [INTERCOM | {"conversation_parts": None}]}))
    assert "GET /conversations/77" in fault


@pytest.mark.parametrize(
    "files",
    [
        {"all.json": [TICKET | {"comments": COMMENTS}]},
        {"all.json": [{"ticket": TICKET}, {"comments": COMMENTS}]},
        {"b.json": {"comments": COMMENTS}, "a.json": {"ticket": TICKET}},
        {
            "tickets.json": {"tickets": [TICKET]},
            "9-comments.json": {"comments": COMMENTS[:2]},
            "9-comments-page2.json": {"comments": COMMENTS[1:]},
        },
    ],
    ids=["inside", "next line", "by opening", "by file name"],
)
def test_a_ticket_finds_its_comments(files):
    conversation = only(read_files(files, assistant="50"))
    assert (conversation["id"], transcript(conversation)) == ("9", HANDED_OVER)
    assert conversation["escalated"]
    assert conversation["feedback"] == [{"rating": "down", "comment": "Too late"}]
    assert "192.0.2.7" not in json.dumps(conversation)


def test_each_ticket_in_a_folder_gets_its_own_comments():
    files = {}
    for number in (1, 2):
        files[f"comments_{number}.json"] = {"comments": [COMMENTS[0] | {"body": f"Text {number}"}]}
        files[f"ticket_{number}.json"] = {"ticket": TICKET | {"id": number}}
    assert {it["id"]: transcript(it) for it in conversations(read_files(files))} == {
        "1": ["user: Text 1"],
        "2": ["user: Text 2"],
    }


def test_an_offered_survey_is_not_a_rating():
    assert only(read(TICKET | {"satisfaction_rating": {"score": "offered"}}))["feedback"] == []


def test_the_conversation_log_names_the_bot():
    def event(kind, name, text, **fields):
        return {
            "id": text,
            "author": {"type": kind, "display_name": name},
            "content": {"text": text},
        } | fields

    events = [
        event("user", "Mei Chen", "It burnt out"),
        event("bot", "Volt", "Try again."),
        event("agent", "Sam", "Refund this", metadata={"public": False}),
        event("agent", "Sam", "Refunded."),
    ]
    conversation = only(read([{"ticket": TICKET}, {"events": events}]))
    assert transcript(conversation) == HANDED_OVER
    assert conversation["metadata"]["people"] == ["Mei Chen", "Sam"]


def test_a_chat_in_one_comment_is_split_by_speaker():
    body = (
        "(09:14:00) Shop Bot: Hello\n(09:14:05) Mei: It burnt\nout\n"
        "(09:14:09) *** Sam joined ***\n(09:15:00) Sam: Sorry"
    )
    ticket = TICKET | {"comments": [{"author_id": -1, "public": True, "body": body}]}
    assert transcript(only(read(ticket))) == [
        "assistant: Hello",
        "user: It burnt\nout",
        "human_agent: Sorry",
    ]


def test_a_github_issue_is_a_bug_report():
    conversation = only(read(json.dumps([ISSUE])))
    assert transcript(conversation) == [
        "user: Wrong voltage\n\nIt said 18 V.",
        "note: Triaged",
        "user: Still wrong",
    ]
    assert (conversation["id"], conversation["bug_report"]) == ("12", True)
    assert conversation["metadata"]["people"] == ["Mei Chen", "mchen"]


def test_jiras_repeated_columns_are_all_read():
    table = (
        "Summary,Issue key,Reporter,Reporter Id,Created,Labels,Labels,Description,Comment,Comment\n"
        "Wrong voltage,BOT-7,Mei Chen,u1,02/Nov/26 3:42 PM,bot,specs,It said 18 V.,"
        "03/Nov/26 9:00 AM;u2;Seen; will fix,03/Nov/26 9:05 AM;u1;Thanks\n"
    )
    conversation = only(read(table))
    assert transcript(conversation) == [
        "user: Wrong voltage\n\nIt said 18 V.",
        "note: Seen; will fix",
        "user: Thanks",
    ]
    assert (conversation["id"], conversation["bug_report"]) == ("BOT-7", True)
    assert conversation["created_at"] == "2026-11-02T15:42:00Z"
    assert conversation["metadata"] == {"labels": ["bot", "specs"], "people": ["Mei Chen"]}
