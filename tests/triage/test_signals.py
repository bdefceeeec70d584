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
        (talk("问", "很抱歉。我无法回答这个问题。"), ("refusal", 1, "我无法回答这个问题。")),
        (talk("你们的服务太差了"), ("frustration", 0, "你们的服务太差了")),
        (talk("问", "答", "怎么还是不行"), ("frustration", 2, "怎么还是不行")),
        (talk("Q", "A", "No help at all"), ("frustration", 2, "No help at all")),
        (talk("Q", "A", "İİ ß. No, I meant 24 V."), ("frustration", 2, "No, I meant 24 V.")),
        (talk("Q", "A", "I just need a human"), ("escalation", 2, "I just need a human")),
        (
            talk("我的订单什么时候发货", "答", "我的订单什么时候发货？"),
            ("repeated_question", 2, "我的订单什么时候发货？"),
        ),
        (
            talk("Q", calls("find"), result('{"success": false}')),
            ("tool_error", 2, '{"success": false}'),
        ),
        (talk("问", calls("find"), result("查询失败")), ("tool_error", 2, "查询失败")),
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
        talk("Q", "A", "It printed\n2026-01-05 10:00:00 useless cast\n> that's wrong"),
        talk("Q", "A", "The weather was terrible"),
        talk("Q", "A", "Are you a real person?"),
        talk("问", "答", "垃圾袋有货吗？我说错了，不用转人工"),
        talk("Q", "A", "Thank you very much indeed", "B", "Thank you very much indeed"),
        talk("Q", "I can't help but agree."),
        talk("Q", calls("request_personal_details"), result("Error rate: 2%"), "A"),
        talk("Q", calls("transfer_funds"), result("Errors: 0"), "A"),
    ],
)
def test_what_only_looks_like_a_signal_is_not_one(workspace, conversation):
    assert signals(workspace, conversation) == []


def test_an_opening_request_for_a_person_that_the_user_drops_is_no_escalation(workspace):
    settled = ["A", "Q", "B", "R", "C", "S", "D"]
    load(
        workspace,
        talk("转人工", *settled, id="dropped"),
        talk("转人工", *settled, "转人工", id="repeated"),
        talk("P", "E", "转人工", *settled, id="after a reply"),
    )
    found = {it.source_id: [signal[:2] for signal in it.signals] for it in inbox(workspace)}
    assert found == {
        "dropped": [],
        "repeated": [("escalation", 8)],
        "after a reply": [("escalation", 2)],
    }
