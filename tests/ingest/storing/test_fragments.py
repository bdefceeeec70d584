from itertools import permutations

import pytest

from curator.conversation import rated_message
from tests.ingest.storing.helpers import dumped, fragment, run_import, said, texts
from tests.support.curating import calls, result, talk

PROMPT = {"role": "system", "content": "Be brief."}


def turns(*numbers, **fields):
    spoken = (text for n in numbers for text in (f"Q{n}", f"A{n}"))
    return talk(*spoken, id="t", created_at=f"2026-11-02T09:0{numbers[0]}:00Z", **fields)


def in_order(count):
    return [[text for n in range(1, count + 1) for text in (f"Q{n}", f"A{n}")]]


@pytest.mark.parametrize("order", list(permutations([1, 2, 3])))
def test_turns_end_in_order_with_their_feedback_however_they_arrive(workspace, order):
    parts = [turns(n, feedback=[{"rating": "down", "comment": f"on A{n}"}]) for n in order]
    outcomes = [fragment(workspace, part) for part in parts + parts]
    assert outcomes == [{"imported": 1}] + [{"updated": 1}] * 2 + [{"unchanged": 1}] * 3
    [thread] = dumped(workspace)
    assert texts(workspace) == in_order(3)
    assert thread["created_at"] == "2026-11-02T09:01:00Z"
    rated = sorted(
        (rated_message(it, thread["messages"]), it["comment"]) for it in thread["feedback"]
    )
    assert rated == [(1, "on A1"), (3, "on A2"), (5, "on A3")]


@pytest.mark.parametrize(
    ("first", "second"),
    [((1, 2), (2, 3)), ((2, 3), (1, 2)), ((2,), (1, 2, 3)), ((1, 3), (1, 2, 3)), ((1, 2, 3), (2,))],
)
def test_turns_that_two_fragments_share_are_stored_once(workspace, first, second):
    fragment(workspace, turns(*first))
    fragment(workspace, turns(*second))
    assert texts(workspace) == in_order(3)


def test_a_fragments_message_numbers_are_shifted(workspace):
    run_import(workspace, turns(1))
    fragment(workspace, turns(2, 3, feedback=[{"rating": "up", "message": 1}]))
    assert dumped(workspace)[0]["feedback"] == [{"rating": "up", "message": 3}]


def test_the_same_words_at_a_later_time_are_a_new_turn(workspace):
    again = turns(1) | {"created_at": "2026-11-02T10:00:00Z"}
    for part in (turns(1), again, again, turns(1)):
        fragment(workspace, part)
    assert texts(workspace) == [["Q1", "A1", "Q1", "A1"]]


def test_the_same_words_under_another_message_id_are_a_new_turn(workspace):
    for message_id in ("m1", "m2", "m2"):
        fragment(workspace, talk("Hello?", said("assistant", "Hi", message_id), id="t"))
    assert texts(workspace) == [["Hello?", "Hi", "Hello?", "Hi"]]


def test_a_resent_history_without_its_calls_doubles_nothing(workspace):
    fragment(workspace, talk(PROMPT, "Q1", calls("search"), result("Found"), "A1", id="t"))
    fragment(workspace, talk(PROMPT, "Q1", "A1", "Q2", "A2", id="t"))
    assert texts(workspace) == [["Be brief.", "Q1", "", "Found", "A1", "Q2", "A2"]]


def test_an_answer_that_comes_apart_from_its_question_is_added_once(workspace):
    fragment(workspace, talk("Q1", id="t"))
    for _ in range(2):
        fragment(workspace, talk({"role": "assistant", "content": "A1"}, id="t"))
    assert texts(workspace) == in_order(1)
