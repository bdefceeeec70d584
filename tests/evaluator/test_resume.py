"""A run that was stopped loses nothing, and repeats only what was in flight or undecided."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from evaluator import InputError, evaluate, open_run
from evaluator.run_folder import request_stop
from tests.support.evaluations import (
    BAD,
    CLAUDE,
    SONNET_CALL,
    agent_calls,
    case,
    cases,
    faults_of,
    only_variant,
    outcomes,
    resume,
    run_eval,
    wait_until,
    write_eval,
)
from tests.support.model_server import Refuse, Say, agreeable


def failing_for(*ids):
    return lambda call: Refuse(500) if any(f"{id}?" in call.text for id in ids) else None


def test_two_judge_calls_in_ten_failed_and_resuming_makes_two_new_calls(model):
    model.script = failing_for("c3", "c7")
    first = run_eval(cases(10), evaluators=["clarity"], script={})
    model.calls.clear()
    model.script = agreeable

    second = resume()

    assert (first.manifest.status, second.manifest.status) == ("inconclusive", "passed")
    assert (len(model.calls), len(agent_calls())) == (2, 10)
    assert second.manifest.id == first.manifest.id
    used = only_variant(second)["aggregates"]["usage"]["judges"]
    assert (used["calls"], used["input_tokens"], used["output_tokens"]) == (10, 10_000, 1000)
    assert used["cost"] == pytest.approx(10 * SONNET_CALL)


def test_two_provider_calls_in_ten_failed_and_resuming_makes_two_new_calls(model):
    model.script = lambda call: Say(BAD) if "c1?" in call.text else failing_for("c3", "c7")(call)
    run_eval(cases(10), target=CLAUDE)
    model.calls.clear()
    model.script = agreeable

    counted = only_variant(resume())["outcomes"]

    assert (len(model.calls), counted["pass"], counted["fail"]) == (2, 9, 1)


def test_only_the_dimension_that_was_undecided_is_asked_again(model):
    model.script = lambda call: Refuse(500) if call.judge == "Clarity" else None
    run_eval([case(assertions=["[[missing]]"])], evaluators=None)
    model.calls.clear()
    model.script = agreeable

    [result] = resume().results

    assert [call.judge for call in model.calls] == ["Clarity"]
    assert result.scores == {"correctness": 0.0, "clarity": 1.0, "relevance": 1.0, "checks": 1.0}


def test_resuming_a_finished_run_calls_nothing_and_gives_the_same_results():
    Path("own.py").write_text("def skip(case, reply): open('calls.log', 'a').write('scorer ')")
    run_eval(cases(3), script={"c2": "f", "c3": "x"}, scorers=["own.py:skip"])
    results, calls = Path("run/results.jsonl").read_bytes(), agent_calls()

    resume()

    assert (Path("run/results.jsonl").read_bytes(), agent_calls()) == (results, calls)


def test_a_resumed_run_that_is_stopped_again_says_why(model):
    model.script = lambda call: Refuse(500)
    run_eval([case()], evaluators=["clarity"])
    model.script = lambda call: Refuse(401)

    manifest = resume().manifest

    assert manifest.status == "interrupted"
    assert "key was refused" in manifest.stop_reason


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("dataset.json", "Which", "What", "dataset"),
        ("eval.yaml", '"trials": 2', '"trials": 3', "config"),
        ("adapter.py", "import json", "import json, os", "adapter file"),
        ("own.py", "1", "0", "judges"),
    ],
)
def test_resuming_is_refused_if_what_shapes_the_run_changed(file, old, new, changed):
    Path("own.py").write_text("def always(case, reply): return 1")
    run_eval([case()], script={}, trials=2, scorers=["own.py:always"])
    Path(file).write_text(Path(file).read_text().replace(old, new))

    with pytest.raises(InputError, match=f"because the {changed} changed"):
        resume()


def test_a_resumed_run_keeps_its_selection_and_refuses_another():
    run_eval(cases(5), options={"limit": 2})

    assert list(outcomes(resume())) == ["c1", "c2"]
    with pytest.raises(InputError, match="choice of cases changed"):
        resume(limit=3)


def test_a_last_line_that_a_crash_cut_short_is_dropped():
    run_eval(cases(2), script={}, concurrency=1)
    journal = Path("run/journal.jsonl")
    lines = journal.read_text().splitlines(keepends=True)
    journal.write_text("".join(lines[:3]) + lines[3][:20])

    assert outcomes(resume()) == {"c1": "pass", "c2": "pass"}
    assert agent_calls() == ["c1", "c2", "c2"]
    assert len([json.loads(line) for line in journal.read_text().splitlines()]) == len(lines)


def test_a_journal_that_is_damaged_elsewhere_is_refused_by_line():
    run_eval(cases(2))
    journal = Path("run/journal.jsonl")
    journal.write_text(journal.read_text().replace("\n", "\n\0\0", 1))

    with pytest.raises(InputError, match=r"journal\.jsonl:2: is damaged"):
        resume()


def test_a_live_run_locks_its_folder_and_stops_on_request(model):
    released = threading.Event()
    model.script = lambda call: None if "c1?" in call.text else released.wait(60) and None
    write_eval(cases(3), target=CLAUDE, concurrency=1)

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(evaluate, "eval.yaml", "run")
        try:
            wait_until(lambda: len(model.calls) == 2)
            assert open_run("run").manifest.status == "running"
            with pytest.raises(InputError, match="in use by a run"):
                resume()
        finally:
            request_stop(Path("run"))
    released.set()

    assert running.result().manifest.status == "interrupted"
    assert outcomes(open_run("run")) == {"c1": "pass"}
    assert (resume().manifest.status, len(model.calls)) == ("passed", 4)


SONNET = {"type": "anthropic", "model": "claude-sonnet-5-6"}


@pytest.mark.parametrize("concurrency", [1, 16])
def test_the_spending_cap_stops_a_run_and_covers_both_parts_of_a_resumed_one(model, concurrency):
    run = run_eval(cases(10), target=SONNET, concurrency=concurrency, max_cost=3.5 * SONNET_CALL)
    assert (run.manifest.status, len(run.results), len(model.calls)) == ("interrupted", 3, 3)
    assert "spending cap" in run.manifest.stop_reason

    assert (resume().manifest.status, len(model.calls)) == ("interrupted", 3)
    assert (len(resume(max_cost=6.5 * SONNET_CALL).results), len(model.calls)) == (6, 6)
    assert (resume(max_cost=1).manifest.status, len(model.calls)) == ("passed", 10)


def test_a_cap_given_as_an_option_still_holds_on_resume(model):
    run_eval(cases(10), target=SONNET, options={"max_cost": 3.5 * SONNET_CALL})

    assert (resume().manifest.status, len(model.calls)) == ("interrupted", 3)


def test_the_cap_counts_what_the_users_agent_says_that_it_spent():
    agent = "def invoke(request): return {'text': 'LX-320', 'usage': {'cost': 0.4}}"

    run = run_eval(cases(10), agent=agent, concurrency=1, max_cost=1)

    assert (run.manifest.status, len(run.results)) == ("interrupted", 3)


def test_a_cap_is_refused_for_a_model_with_no_known_price(model):
    [fault] = faults_of([case()], target=SONNET | {"model": "in-house"}, max_cost=1)

    assert "has no known price" in fault
