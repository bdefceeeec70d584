import pytest

from curator.triage.inbox import InboxFilter, count_signals, mark
from evaluator.faults import InputError
from tests.support.curating import inbox, load, talk


@pytest.fixture
def ids(workspace):
    return load(
        workspace,
        talk("A 5% discount on the STRASSE kit?", "No.", id="percent", feedback="down"),
        talk("我要退款", "好的", id="refund", escalated=True),
        talk({"role": "system", "content": "secret prompt"}, "Is a_b in stock?", "Yes", id="under"),
    )


@pytest.mark.parametrize(
    ("search", "found"),
    [("%", ["percent"]), ("_", ["under"]), ("straße", ["percent"]), ("退款", ["refund"]),
     ("refund", ["refund"]), ("secret prompt", [])],
)  # fmt: skip
def test_search_is_literal_case_blind_and_over_what_was_said(workspace, ids, search, found):
    assert [entry.source_id for entry in inbox(workspace, search=search)] == found


def test_a_signal_filters_and_is_counted(workspace, ada, ids):
    assert [entry.source_id for entry in inbox(workspace, signal="escalation")] == ["refund"]
    counts = count_signals(workspace, ada, InboxFilter())
    assert counts == {None: 3, "feedback_down": 1, "escalation": 1}
    with pytest.raises(InputError, match="Did you mean 'escalation'"):
        inbox(workspace, signal="escalated")


def test_marking_takes_all_of_them_out_or_none(workspace, ada, ids):
    with pytest.raises(InputError, match="nowhere: is not a conversation"):
        mark(workspace, ada, [ids["refund"], "nowhere"], "skipped")
    assert len(inbox(workspace)) == 3
    mark(workspace, ada, [ids["refund"], ids["under"]], "kept")
    assert [entry.source_id for entry in inbox(workspace)] == ["percent"]
