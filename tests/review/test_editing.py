"""Leases, decisions, the history and the taxonomy."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from curator.datasets.drafts import remove_case
from curator.datasets.versions import export_version, publish
from curator.history import recent_edits, undo
from curator.people import Actor, Role
from curator.review import taxonomy
from curator.review.cases import add_case
from curator.review.decisions import Save, Skip, decide
from curator.review.forms import CaseForm
from curator.review.leases import deal
from curator.runs.agents import register_agent
from curator.triage.inbox import InboxFilter
from evaluator.faults import InputError
from tests.support.curating import draft, inbox, load, talk

TAGGED = CaseForm(assertions=["Answers"], traits=["spec_lookup", "disambiguation"])


@pytest.fixture
def ids(workspace):
    return list(load(workspace, *(talk(f"Q{n}", "A", id=f"c{n}") for n in range(8))).values())


def test_desks_that_ask_together_open_different_conversations_while_any_are_left(
    workspace, ada, ids
):
    with ThreadPoolExecutor(9) as threads:
        hands = list(
            threads.map(lambda n: deal(workspace, ada, f"desk {n}", InboxFilter(), None), range(9))
        )
    assert sorted(hand.ids[0] for hand in hands if hand.ids) == sorted(ids)
    assert sum(not hand.ids for hand in hands) == 1


def test_a_decision_that_is_sent_many_times_at_once_is_applied_once(workspace, ada, ids):
    save = Save(id="one-decision", kind="save", conversation=ids[0], dataset="main", form=TAGGED)
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda _: decide(workspace, ada, save), range(8)))
    assert len(draft(workspace)) == 1
    assert [(edit.author, edit.action) for edit in recent_edits(workspace, ada)] == [
        ("ada", "add case")
    ]


def test_moving_on_from_a_conversation_that_gave_a_case_leaves_it_kept(workspace, ada, ids):
    add_case(workspace, ada, ids[0], "main", TAGGED)
    decide(workspace, ada, Skip(id="moving-on", kind="skip", conversation=ids[0], reason="Done"))
    assert [entry.id for entry in inbox(workspace, state="kept")] == ids[:1]


def undo_last(workspace, actor):
    undo(workspace, actor, recent_edits(workspace, actor)[0].id)


def test_a_removal_is_undone_in_place_and_an_undo_can_be_undone(workspace, ada, ids):
    first, _ = (add_case(workspace, ada, key, "main", TAGGED) for key in ids[:2])
    before = draft(workspace)
    remove_case(workspace, ada, "main", first)
    undo_last(workspace, ada)
    assert draft(workspace) == before
    undo_last(workspace, ada)
    assert draft(workspace) == before[1:]


def test_an_undo_does_not_overwrite_a_later_edit(workspace, ada, ids):
    add_case(workspace, ada, ids[0], "main", TAGGED)
    [adding] = recent_edits(workspace, ada)
    taxonomy.merge_tag(workspace, ada, "trait", "spec_lookup", "disambiguation")
    with pytest.raises(InputError, match="was changed again since"):
        undo(workspace, ada, adding.id)
    assert (len(draft(workspace)), len(inbox(workspace))) == (1, 7)


def test_drafts_follow_a_rename_and_a_merge_and_published_versions_do_not(workspace, ada, ids):
    add_case(workspace, ada, ids[0], "main", TAGGED)
    publish(workspace, ada, "main")
    published = export_version(workspace, ada, "main@1")
    renamed = {"new_name": "Fact Lookup", "description": "", "retired": False}
    taxonomy.change_tag(workspace, ada, "trait", "spec_lookup", **renamed)
    assert draft(workspace)[0].traits == ["fact_lookup", "disambiguation"]
    taxonomy.merge_tag(workspace, ada, "trait", "disambiguation", "fact_lookup")
    assert draft(workspace)[0].traits == ["fact_lookup"]
    assert export_version(workspace, ada, "main@1") == published
    undo_last(workspace, ada)
    assert draft(workspace)[0].traits == ["fact_lookup", "disambiguation"]


def test_a_retired_tag_stays_on_its_cases_and_is_refused_on_new_ones(workspace, ada, ids):
    add_case(workspace, ada, ids[0], "main", TAGGED)
    retired = {"new_name": "spec_lookup", "description": "Old", "retired": True}
    taxonomy.change_tag(workspace, ada, "trait", "spec_lookup", **retired)
    assert "spec_lookup" in draft(workspace)[0].traits
    with pytest.raises(InputError, match="is not in the taxonomy"):
        add_case(workspace, ada, ids[1], "main", TAGGED)


def test_a_team_adds_its_own_tags_once(workspace, ada, ids):
    taxonomy.add_tag(workspace, ada, "distractor", "单位混淆", "Units that look alike")
    add_case(workspace, ada, ids[0], "main", CaseForm(distractors=["单位混淆"]))
    assert draft(workspace)[0].distractors == ["单位混淆"]
    with pytest.raises(InputError, match="is in the taxonomy already"):
        taxonomy.add_tag(workspace, ada, "distractor", "Numeric Trap")


def test_services_hold_the_acting_person_to_their_role(workspace, ids, tmp_path):
    with pytest.raises(InputError, match="needs the reviewer role"):
        add_case(workspace, Actor("vi", Role.VIEWER), ids[0], "main", TAGGED)
    with pytest.raises(InputError, match="needs the admin role"):
        register_agent(workspace, Actor("rev", Role.REVIEWER), "a", {}, tmp_path)
