import threading

import pytest

from curator.erasure.forgetting import forget
from curator.people import Actor, Role
from curator.triage.inbox import InboxFilter, mark
from curator.triage.screening import plan_screening, screen
from curator.triage.upkeep import refresh_inbox
from evaluator.faults import InputError
from tests.ingest.storing.helpers import files_holding
from tests.support.curating import inbox, load, talk
from tests.support.model_server import Refuse

POLITE = ("I am kim@example.com. Which fuse fits?", "See our R&D website.", "OK, thank you.")
UNHELPFUL = {"verdict": "unhelpful", "message": 1, "quote": "R&amp;D website", "reason": "No fuse."}


@pytest.fixture
def ids(workspace, ada):
    ids = load(
        workspace,
        talk("Where is it?", "Soon.", id="rated", feedback="down"),
        talk("Is it in stock?", "Yes.", id="escalated", escalated=True),
        talk("Which cable?", "The red.", "That's wrong.", "The blue.", id="pushback"),
        talk(*POLITE, id="polite"),
        talk("Do you ship to Oslo?", "We do.", id="fine"),
        talk("Do you ship to Oslo?", "We do.", id="fine again"),
        talk("Anyone there?", id="unanswered"),
    )
    refresh_inbox(workspace, ada)
    return ids


@pytest.fixture
def reader(model):
    model.script = lambda call: (
        UNHELPFUL if "fuse" in call.text else UNHELPFUL | {"verdict": "helpful"}
    )
    return model


def planned(workspace, ada, limit=50):
    return plan_screening(workspace, ada, InboxFilter(), limit)


def top(workspace, ada):
    refresh_inbox(workspace, ada)
    return [entry.source_id for entry in inbox(workspace)[:3]]


def test_the_plan_is_priced_before_anything_is_sent(workspace, ada, ids, reader, monkeypatch):
    plan = planned(workspace, ada)
    assert (len(plan.ids), plan.model, reader.calls) == (3, "claude-haiku-5-5", [])
    assert {ids["pushback"], ids["polite"]} < set(plan.ids)
    assert planned(workspace, ada, 1).ids == [ids["pushback"]]
    assert planned(workspace, ada, 1).cost == pytest.approx(plan.cost / 3, rel=0.05)
    assert 0 < plan.cost < 0.02
    monkeypatch.setenv("CASEWRIGHT_MODEL", "home-made")
    assert (planned(workspace, ada).model, planned(workspace, ada).cost) == ("home-made", None)


def test_it_needs_a_key_and_a_reviewer(workspace, ada, ids):
    with pytest.raises(InputError, match="ANTHROPIC_API_KEY: is not set"):
        screen(workspace, ada, [ids["polite"]])
    with pytest.raises(InputError, match="needs the reviewer role"):
        screen(workspace, Actor("vi", Role.VIEWER), [ids["polite"]])


def test_each_is_read_masked_together_with_the_others_and_once(workspace, ada, ids, reader):
    together, answer = threading.Barrier(3, timeout=30), reader.script
    reader.script = lambda call: (together.wait(), answer(call))[1]
    plan = planned(workspace, ada)
    done = screen(workspace, ada, plan.ids)
    assert (done.read, done.unhelpful, done.failures) == (3, 1, [])
    assert (screen(workspace, ada, plan.ids).read, planned(workspace, ada).ids) == (0, [])
    assert [call.body["model"] for call in reader.calls] == ["claude-haiku-5-5"] * 3
    assert [call for call in reader.calls if "kim@example.com" in call.text] == []


def test_a_finding_lifts_below_what_users_said_and_lasts(workspace, ada, ids, reader):
    assert top(workspace, ada) == ["rated", "escalated", "pushback"]
    screen(workspace, ada, planned(workspace, ada).ids)
    assert top(workspace, ada) == ["rated", "escalated", "polite"]
    assert inbox(workspace)[2].finding == (1, "R&D website", "No fuse.", "claude-haiku-5-5")
    assert sum(bool(entry.finding) for entry in inbox(workspace)) == 1

    load(workspace, talk(*POLITE, "Goodbye.", id="polite"))
    assert top(workspace, ada) == ["rated", "escalated", "polite"]
    mark(workspace, ada, [ids["unanswered"]], "kept")
    mark(workspace, ada, [ids["fine"]], "skipped")
    assert top(workspace, ada) == ["rated", "escalated", "polite"]


def test_an_invented_quote_gives_way_to_the_agents_own_words(workspace, ada, ids, model):
    model.script = lambda _: UNHELPFUL | {"quote": "Go away", "message": 99}
    screen(workspace, ada, [ids["polite"]])
    [entry] = inbox(workspace, search="fuse")
    assert entry.finding[:2] == (1, "See our R&D website.")


def test_one_that_could_not_be_read_is_offered_again(workspace, ada, ids, reader):
    answer = reader.script
    reader.script = lambda call: Refuse(400, "too odd") if "fuse" in call.text else answer(call)
    done = screen(workspace, ada, planned(workspace, ada).ids)
    assert (done.read, ["too odd" in it for it in done.failures]) == (2, [True])
    assert planned(workspace, ada).ids == [ids["polite"]]


def test_forgetting_erases_a_finding_even_one_still_on_its_way(workspace, ada, ids, reader):
    screen(workspace, ada, [ids["polite"]])
    forget(workspace, ada, [ids["polite"]])
    reader.script = lambda _: (forget(workspace, ada, [ids["pushback"]]), UNHELPFUL)[1]
    screen(workspace, ada, [ids["pushback"]])
    assert files_holding(workspace, "No fuse.") == files_holding(workspace, "D website") == []
