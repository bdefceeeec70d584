import pytest

from tests.support.curating import calls, inbox, load, result, talk

HUMAN = {"role": "human_agent", "content": "It is the LX-320."}


def signals(workspace, conversation):
    load(workspace, conversation)
    return [tuple(signal) for signal in inbox(workspace)[0].signals]


@pytest.mark.parametrize(
    ("conversation", "expected"),
    [
        (talk("Q", "A", feedback={"rating": "down", "comment": "No"}), ("feedback_down", 1, "No")),
        (
            talk("Q", "A", "R", "B", feedback={"rating": "up", "message": 1}),
            ("feedback_up", 1, "Thumbs up"),
        ),
        (talk("Q", "A", escalated=True), ("escalation", 1, "Flagged as escalated by the source")),
        (talk("Q", "A", HUMAN), ("escalation", 2, "It is the LX-320.")),
        (
            talk("Q", calls("transfer_to_human_agents")),
            ("escalation", 1, "transfer_to_human_agents"),
        ),
        (talk("Hi. Let me talk to a human. Now."), ("escalation", 0, "Let me talk to a human.")),
        (talk("你好", "您好", "转人工"), ("escalation", 2, "转人工")),
        (talk("Q", "A", "Hm. That’s WRONG! Again"), ("frustration", 2, "That’s WRONG!")),
        (talk("问", "答", "好的。你说的不对。"), ("frustration", 2, "你说的不对。")),
        (
            talk("Where is my order 12?", "A", "where is my order 12"),
            ("repeated_question", 2, "where is my order 12"),
        ),
        (
            talk("Q", calls("find"), result('{"error": "down"}')),
            ("tool_error", 2, '{"error": "down"}'),
        ),
        (
            talk("Q", calls("find"), result("Error: no such order")),
            ("tool_error", 2, "Error: no such order"),
        ),
        (talk("Q", "Sorry. I can't help with that."), ("refusal", 1, "I can't help with that.")),
        (talk("It adds wrongly", bug_report=True), ("bug_report", 0, "It adds wrongly")),
        (talk(*map(str, range(16))), ("long_thread", 15, "8 messages from the user")),
    ],
)
def test_a_signal_names_its_message_and_quotes_its_evidence(workspace, conversation, expected):
    assert signals(workspace, conversation) == [expected]


@pytest.mark.parametrize(
    "conversation",
    [
        talk("Q", "A", "Thanks, that was great"),
        talk({"role": "system", "content": "If they say ridiculous, talk to a human"}, "Q", "A"),
        talk("Q", calls("find"), result('{"error": null, "review": "useless"}'), "A"),
        talk("Q", "That's wrong of me, and terrible."),
        talk("Q", "A", "The log says:\n```\nuseless value\n```"),
        talk("I said hello to my neighbour", "A"),
        talk("Q", "A", "It is enough, though the worst case is 3 A"),
        talk("问", "答", "这样接对不对？"),
        talk("Is the LX-310 in stock?", "A", "Is the LX-320 in stock?"),
        talk("Q", calls("transfer_funds"), result("Errors: 0"), "A"),
    ],
)
def test_what_only_looks_like_a_signal_is_not_one(workspace, conversation):
    assert signals(workspace, conversation) == []


def test_explicit_signals_rank_above_anything_in_the_text(workspace):
    angry = ["Where is my order?", "I can't help.", *["Useless. Where is my order?", "Sorry."] * 9]
    ids = load(
        workspace,
        talk("Q", "A", id="plain"),
        talk(*map(str, range(16)), id="long"),
        talk(*angry, id="angry"),
        talk("Q", "A", id="up", feedback="up"),
        talk("Q", "A", id="escalated", escalated=True),
        talk("Q", "A", id="down", feedback="down"),
    )
    assert list(ids) == ["down", "escalated", "up", "angry", "long", "plain"]
