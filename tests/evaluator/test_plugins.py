"""A user's own scorer, aggregator and reporter, each named in the config and nowhere else."""

import sys
from pathlib import Path

import pytest

from evaluator.scorers import own
from tests.support.evaluations import (
    BAD,
    case,
    cases,
    faults_of,
    only_trial,
    only_variant,
    run_eval,
)


def plugin(source):
    Path("own.py").write_text(source)


@pytest.mark.parametrize(
    ("returned", "scores", "outcome"),
    [
        ("0.7", {"brevity": 0.7}, "pass"),
        ("len(reply.text) < 5", {"brevity": 0.0}, "fail"),
        ("0.5, 'Too long \\ud83d'", {"brevity": 0.5}, "fail"),
        ("None", {}, "pass"),
        ("7", {"brevity": None}, "judge_error"),
        ("float('nan')", {"brevity": None}, "judge_error"),
        ("'good'", {"brevity": None}, "judge_error"),
    ],
)
@pytest.mark.parametrize("kind", ["def", "async def"])
def test_a_scorer_adds_a_dimension(kind, returned, scores, outcome):
    plugin(f"{kind} brevity(case, reply): return {returned}")

    result = only_trial(run_eval([case()], scorers=["own.py:brevity"]))

    assert (result.scores, result.outcome) == ({"checks": 1.0, **scores}, outcome)


def test_a_scorer_can_have_a_name_a_threshold_and_a_floor():
    plugin("def score(case, reply): return 0.4, f'Saw {case.id}'")
    scorers = [{"call": "own.py:score", "name": "tone", "threshold": 0.3}]

    run = run_eval([case()], scorers=scorers, gate={"floors": {"tone": 0.5}})

    assert (only_trial(run).outcome, run.manifest.status) == ("pass", "failed")
    assert only_trial(run).details["tone"].findings[0].explanation == "Saw c1"


def test_a_scorer_cannot_change_what_others_see():
    plugin("def meddle(case, reply):\n reply.text = ''\n case.checks.clear()\n return 1")

    run = run_eval([case(observed=BAD)], scorers=["own.py:meddle"], trials=2, concurrency=1)

    assert [(r.reply.text, r.scores["checks"]) for r in run.results] == [(BAD, 0.0)] * 2


def test_a_scorer_that_hangs_leaves_its_trial_undecided_and_the_run_ends(monkeypatch):
    monkeypatch.setattr(own, "_TIMEOUT_S", 0.05)
    plugin("import threading\ndef hang(case, reply): threading.Event().wait()")

    result = only_trial(run_eval([case()], scorers=["own.py:hang"]))

    assert result.outcome == "judge_error"
    assert "TimeoutError" in result.details["hang"].error


def test_an_aggregator_adds_a_figure_and_one_that_raises_costs_only_its_own():
    plugin(
        "def longest(cases): return {'characters': max(len(t.reply.text) for c in cases "
        "for t in c.trials)}\n"
        "def broken(cases): return 1 / 0"
    )

    run = run_eval(cases(2), aggregators=["own.py:broken", "own.py:longest"])

    aggregates = only_variant(run)["aggregates"]
    assert aggregates["longest"] == {"characters": 11}
    assert "ZeroDivisionError" in aggregates["broken"]["error"]
    assert "characters" in (run.folder / "report.html").read_text()
    assert run.manifest.status == "passed"


def test_each_reporter_gets_the_finished_run_even_if_another_raises(caplog):
    plugin("def write(run): (run.folder / 'own.txt').write_text(run.manifest.status)")
    Path("broken.py").write_text("def write(run): raise SystemExit('no')")

    run = run_eval([case()], reporters=["broken.py:write", "own.py:write"])

    assert (run.folder / "own.txt").read_text() == "passed"
    assert "'broken.py:write' raised SystemExit('no')" in caplog.text


def test_loading_a_plugin_leaves_our_import_path_alone():
    plugin("def score(case, reply): return 1")
    before = list(sys.path)

    run_eval([case()], scorers=["own.py:score"])

    assert (sys.path, "own" in sys.modules) == (before, False)


@pytest.mark.parametrize(
    ("source", "setup", "said"),
    [
        ("def score(c, r): pass", {"scorers": ["own.py:scor"]}, "Did you mean 'score'?"),
        ("import not_installed", {"scorers": ["own.py:score"]}, "cannot be loaded"),
        ("def clarity(c, r): pass", {"scorers": ["own.py:clarity"]}, "is taken"),
        ("def usage(c): pass", {"aggregators": ["own.py:usage"]}, "is there already"),
        ("def per_class(c): pass", {"aggregators": ["own.py:per_class"]}, "is there already"),
    ],
)
def test_a_plugin_that_cannot_be_used_is_refused(source, setup, said):
    plugin(source)

    [fault] = faults_of([case()], **setup)

    assert said in fault
