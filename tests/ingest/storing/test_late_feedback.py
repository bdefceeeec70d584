import pytest

from curator.ingest import importing, native
from curator.ingest.importing import import_conversations
from curator.ingest.reading import Found, LateFeedback, ReadOptions
from tests.ingest.storing.helpers import counts, dumped, run_import, said
from tests.support.curating import inbox, talk

DOWN = {"rating": "down"}
CHAT = talk("Q1", said("assistant", "A1", "m1"), "Q2", said("assistant", "A2", "m2"), id="c")


def late(conversation_id, message_id=None, **fields):
    return LateFeedback("votes.json:1", conversation_id, message_id, DOWN | fields)


@pytest.fixture
def send(workspace, ada, monkeypatch):
    """Imports these as if a reader had yielded them."""

    def run(*items):
        with monkeypatch.context() as patch:
            patch.setattr(importing, "read_sources", lambda *_: iter(items))
            return import_conversations(workspace, ada, [], ReadOptions())

    return run


@pytest.mark.parametrize(
    ("vote", "message"),
    [(late("c"), 3), (late("c", message=1), 1), (late("c", "m1"), 1), (late(None, "m1"), 1)],
)
def test_late_feedback_joins_its_message_once(workspace, send, vote, message):
    run_import(workspace, CHAT, talk("Other", "A", id="other"))
    assert counts(send(vote, vote)) == {"updated": 1}
    assert counts(send(vote)) == {"unchanged": 1}
    assert run_import(workspace, CHAT) == {"unchanged": 1}
    assert [signal[:2] for signal in inbox(workspace)[0].signals] == [("feedback_down", message)]


def test_a_late_comment_completes_the_vote_that_came_with_the_conversation(workspace, send):
    run_import(workspace, CHAT | {"feedback": [DOWN | {"message": 1}]})
    send(late(None, "m1", comment="Wrong part"))
    assert dumped(workspace)[0]["feedback"] == [DOWN | {"message": 1, "comment": "Wrong part"}]


def test_a_retry_after_the_conversation_has_grown_adds_no_vote(workspace, send):
    run_import(workspace, talk("Q1", "A1", id="c"))
    send(late("c"))
    run_import(workspace, CHAT)
    assert counts(send(late("c"))) == {"unchanged": 1}
    assert dumped(workspace)[0]["feedback"] == [DOWN | {"message": 1}]


def test_a_conversation_and_its_feedback_in_one_import_count_as_one(workspace, send):
    found = Found(native.read(CHAT), "log:1", "log", "casewright")
    assert counts(send(found, late(None, "m1"))) == {"imported": 1}
    assert counts(send(found, late(None, "m1"))) == {"unchanged": 1}
    assert counts(send(found, late(None, "m2"))) == {"updated": 1}


@pytest.mark.parametrize(
    ("vote", "reason"),
    [
        (late("nobody"), "on 'nobody', which is not in this workspace. Import the conversation"),
        (late("c", "m9"), "on 'c' / 'm9', which is not in this workspace"),
        (late("twice"), "on 'twice', which more than one conversation matches"),
        (late("c", message=4), "on message 4, which 'c' does not have. Give a number from 0 to 3"),
        (late(None), "names no conversation"),
    ],
)
def test_feedback_that_has_no_one_place_is_rejected(workspace, send, vote, reason):
    run_import(workspace, CHAT, talk("Q", "A", id="twice"), talk("Q", "B", id="twice"))
    [fault] = send(vote).rejected
    assert fault.place == "votes.json:1"
    assert reason in fault.reason
    assert [each["feedback"] for each in dumped(workspace)] == [[], [], []]
