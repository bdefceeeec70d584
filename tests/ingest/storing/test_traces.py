import random
from datetime import timedelta

import pytest

from curator.erasure.forgetting import forget
from curator.ingest.live import staging
from curator.ingest.live.otlp import spans_of_protobuf
from curator.ingest.live.records import receive_feedback
from curator.ingest.live.traces import receive_spans
from curator.review.cases import add_case
from curator.review.forms import CaseForm
from tests.ingest.storing.helpers import dumped, files_holding, lines, run_import, texts
from tests.ingest.storing.spans import as_protobuf, turn
from tests.support.curating import ADMIN, draft, inbox, talk


def send(workspace, *spans):
    receive_spans(workspace, ADMIN, spans_of_protobuf(as_protobuf(spans)))


def spoken(*numbers):
    return [text for n in numbers for text in (f"Q{n}", "", f"R{n}", f"A{n}")]


@pytest.mark.parametrize("resends", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_spans_in_any_order_and_sent_twice_end_as_one_conversation(workspace, resends, seed):
    spans = [span for n in (1, 2, 3) for span in turn("t", n, resends=resends)] * 2
    dice = random.Random(seed)
    dice.shuffle(spans)
    while spans:
        size = dice.randint(1, 4)
        send(workspace, *spans[:size])
        del spans[:size]
    assert texts(workspace) == [spoken(1, 2, 3)]
    assert [entry.source_id for entry in inbox(workspace)] == ["t"]


def test_threads_in_one_request_stay_apart(workspace):
    send(workspace, *turn("a", 1), *turn("b", 1), *turn("b", 2))
    assert texts(workspace) == [spoken(1), spoken(1, 2)]


def test_feedback_stays_on_its_reply_as_other_turns_arrive(workspace):
    first, second, third = (turn("t", n, resends=False) for n in (1, 2, 3))
    send(workspace, *second)
    receive_feedback(workspace, ADMIN, lines({"conversation_id": "t", "rating": "down"}))
    send(workspace, *third)
    send(workspace, *first)
    [thread] = dumped(workspace)
    assert [thread["messages"][it["message"]]["content"] for it in thread["feedback"]] == ["A2"]


def test_a_case_cut_before_the_thread_was_named_follows_it(workspace, ada):
    *children, root = turn("t", 1)
    send(workspace, *children)
    add_case(workspace, ada, inbox(workspace)[0].id, "main", CaseForm(assertions=["Says A1"]))
    send(workspace, root)
    [entry] = inbox(workspace, state="kept")
    assert (entry.source_id, draft(workspace)[0].group, inbox(workspace)) == ("t", entry.id, [])
    forget(workspace, ada, [entry.id])
    assert files_holding(workspace, "Says A1") == []


def test_live_turns_go_on_from_those_that_a_file_brought(workspace):
    run_import(workspace, talk("Earlier", "Answered", id="t"))
    for span in turn("t", 1) + turn("t", 2):
        send(workspace, span)
    assert texts(workspace) == [["Earlier", "Answered", *spoken(1, 2)]]


def test_a_thread_goes_on_after_its_spans_were_dropped(workspace, monkeypatch):
    first = turn("t", 1)
    send(workspace, *first)
    monkeypatch.setattr(staging, "KEPT_FOR", timedelta(0))
    send(workspace, *turn("t", 2, resends=False))
    send(workspace, *first)
    assert texts(workspace) == [spoken(1, 2)]


def test_a_forgotten_thread_leaves_no_spans_and_takes_no_more(workspace, ada):
    spans = turn("t", 1, question="I live in zanzibar")
    send(workspace, *spans)
    forget(workspace, ada, [inbox(workspace)[0].id])
    send(workspace, spans[0])
    send(workspace, *turn("t", 2, question="Still in zanzibar"))
    assert (dumped(workspace), files_holding(workspace, "zanzibar")) == ([], [])


def test_traces_without_text_are_counted_for_the_admin(workspace, ada):
    send(workspace, turn("t", 1)[-1])
    assert (dumped(workspace), staging.count_textless_traces(workspace, ada)) == ([], 1)
