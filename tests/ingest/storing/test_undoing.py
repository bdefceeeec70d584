from itertools import permutations

import pytest

from curator.ingest.undoing import Undone, undo_import
from curator.people import Actor, Role
from curator.review import leases
from curator.review.cases import add_case
from curator.review.forms import CaseForm
from curator.triage.inbox import InboxFilter, mark
from tests.ingest.storing.helpers import dumped, fragment, run_import, texts
from tests.support.curating import draft, inbox, load, talk
from tests.support.in_process import command

SHORT, LONG = talk("Q1", "A1", id="c"), talk("Q1", "A1", "Q2", "A2", id="c")
RATED = LONG | {"feedback": [{"rating": "down"}]}


def test_undoing_removes_what_was_added_and_puts_back_what_was_changed(workspace, ada):
    run_import(workspace, SHORT)
    before = dumped(workspace), inbox(workspace)
    many = [talk(f"New {n}", "A") for n in range(600)]
    run_import(workspace, LONG, *many, RATED)
    assert undo_import(workspace, ada, 2) == Undone(removed=600, restored=1)
    assert (dumped(workspace), inbox(workspace)) == before
    assert run_import(workspace, *many) == {"imported": 600}


def test_review_work_outlives_its_import(workspace, ada):
    names = ("cut", "skipped", "open", "untouched", "returned")
    ids = load(workspace, *(talk(name, "A", id=name) for name in names))
    add_case(workspace, ada, ids["cut"], "main", CaseForm(assertions=["Says A"]))
    mark(workspace, ada, [ids["skipped"], ids["returned"]], "skipped")
    mark(workspace, ada, [ids["returned"]], "new")
    leases.deal(workspace, Actor("bo", Role.REVIEWER), "desk", InboxFilter(), ids["open"])
    assert undo_import(workspace, ada, 1) == Undone(removed=2, reviewed=3)
    assert [messages[0] for messages in texts(workspace)] == ["cut", "open", "skipped"]
    assert len(draft(workspace)) == 1


def test_messages_that_a_case_was_cut_from_are_not_taken_back(workspace, ada):
    key = load(workspace, SHORT)["c"]
    mark(workspace, ada, [key], "kept")
    run_import(workspace, LONG)
    add_case(workspace, ada, key, "main", CaseForm(at=3, assertions=["Says A2"]))
    assert undo_import(workspace, ada, 2) == Undone(reviewed=1)
    assert texts(workspace) == [["Q1", "A1", "Q2", "A2"]]


@pytest.mark.parametrize("later", [SHORT, RATED])
def test_what_a_later_import_holds_too_stays(workspace, ada, later):
    run_import(workspace, SHORT)
    run_import(workspace, later)
    before = dumped(workspace)
    assert undo_import(workspace, ada, 1) == Undone(imported_again=1)
    assert dumped(workspace) == before


def test_what_arrived_live_since_stays(workspace, ada):
    run_import(workspace, SHORT)
    fragment(workspace, talk("Q2", "A2", id="c"))
    assert undo_import(workspace, ada, 1) == Undone(imported_again=1)
    assert texts(workspace) == [["Q1", "A1", "Q2", "A2"]]


@pytest.mark.parametrize("order", list(permutations([2, 3, 4])))
def test_undoing_several_in_any_order_goes_all_the_way_back(workspace, ada, order):
    run_import(workspace, SHORT)
    before = dumped(workspace)
    for record in (LONG, LONG, RATED):
        run_import(workspace, record, record | {"id": "new"})
    for number in order:
        undo_import(workspace, ada, number)
    assert dumped(workspace) == before


def test_the_commands_list_an_import_and_undo_it_once(workspace):
    run_import(workspace, SHORT, {"messages": []})
    assert "log.jsonl  1 imported, 0 updated, 0 unchanged, 1 rej" in command("imports", "list").out
    assert command("imports", "undo", 1, "--json").json["removed"] == 1
    assert command("imports", "list", "--json").json[0]["undone"] is True
    assert "was undone already" in command("imports", "undo", 1, expect=2).err
    assert "is not an import" in command("imports", "undo", 2, expect=2).err
