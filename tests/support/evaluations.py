"""Builds the three files of an evaluation in the test's folder, and runs them in this process."""

import json
import time
from pathlib import Path
from textwrap import dedent

import pytest

from evaluator import Case, CaseResult, InputError, evaluate
from evaluator.results import TrialResult

SPEC = {"production_module": "shop.agent", "production_factory": "build", "divergences": []}
PYTHON = {"type": "python", "call": "adapter.py:invoke", "spec": SPEC}
CLAUDE = {"type": "anthropic", "model": "claude-haiku-5-5"}
GOOD, BAD = "The LX-320.", "The LX-310."
NAMES_THE_PART = {"type": "contains", "value": "LX-320"}

# Each call that the fake provider answers is 1,000 tokens in and 100 out.
SONNET_CALL, HAIKU_CALL = 0.003, 0.00015

# Follows the marks in script.json, one for each trial: `p` passes, `f` fails and `x` raises.
SCRIPTED_AGENT = f"""
import json

SCRIPT = json.load(open("script.json"))

def invoke(request):
    with open("calls.log", "a") as log:
        log.write(request["case"] + "\\n")
    script = SCRIPT.get(request["params"].get("version"), SCRIPT)
    marks = script.get(request["case"], "p")
    return {{"p": {GOOD!r}, "f": {BAD!r}}}[marks[(request["trial"] - 1) % len(marks)]]
"""

_OUTCOME_OF_MARK = {"p": "pass", "f": "fail", "x": "agent_error", "?": "judge_error"}


def case(id="c1", **fields):
    """A case with one check, which its recorded reply passes."""
    plain = {"input": f"Which regulator for {id}?", "checks": [NAMES_THE_PART], "observed": GOOD}
    return {"id": id, **plain, **fields}


def cases(count, **fields):
    return [case(f"c{number}", **fields) for number in range(1, count + 1)]


def write_eval(cases, *, evaluators=(), agent=None, script=None, **config):
    """The target is `recorded`, or Python if there is an `agent`'s source or a `script` for one.

    `evaluators=None` leaves the four judges in.
    """
    judges = {} if evaluators is None else {"evaluators": list(evaluators)}
    Path("dataset.json").write_text(json.dumps({"cases": cases, **judges}))
    if script is not None:
        Path("script.json").write_text(json.dumps(script))
        agent = SCRIPTED_AGENT
    if agent:
        Path("adapter.py").write_text(dedent(agent))
    target = PYTHON if agent else {"type": "recorded"}
    settings = {"dataset": "dataset.json", "target": target, **config}
    Path("eval.yaml").write_text(json.dumps(settings))


def run_eval(cases, *, out="run", options=None, **setup):
    write_eval(cases, **setup)
    return evaluate("eval.yaml", out, **(options or {}))


def resume(out="run", **options):
    return evaluate("eval.yaml", out, resume=True, **options)


def faults_of(cases, **setup):
    """The faults for which the run is refused, one line each."""
    with pytest.raises(InputError) as refused:
        run_eval(cases, **setup)
    return [str(fault) for fault in refused.value.faults]


def only_trial(run):
    [result] = run.results
    return result


def only_variant(run):
    [variant] = run.manifest.variants
    return variant


def outcomes(run):
    return {result.case: result.outcome for result in run.results}


def agent_calls():
    log = Path("calls.log")
    return log.read_text().split() if log.exists() else []


def all_text_in(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return "\n".join(path.read_text(errors="replace") for path in files)


def marked(id, marks, **fields):
    """A case's results, one trial for each mark: pass, fail, `x` a crash, `?` undecided."""
    trials = [
        TrialResult("default", id, number, _OUTCOME_OF_MARK[mark])
        for number, mark in enumerate(marks, 1)
    ]
    return CaseResult(Case.model_validate(case(id, **fields)), trials)


def one_trial_each(marks, **fields):
    return [marked(f"c{number}", mark, **fields) for number, mark in enumerate(marks, 1)]


def script_of(marks):
    return {f"c{number}": mark for number, mark in enumerate(marks, 1)}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "what the test waits for never happened"
        time.sleep(0.01)
