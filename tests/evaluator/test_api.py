import asyncio
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import evaluator
from evaluator import InputError, Run, compare, evaluate, open_run
from tests.support.evaluations import CLAUDE, case, cases, run_eval, script_of, write_eval


def test_every_public_name_can_be_imported_and_no_other():
    assert [getattr(evaluator, name).__name__ for name in evaluator.__all__] == evaluator.__all__
    assert not hasattr(evaluator, "load_plan")


def test_two_runs_can_be_made_and_compared_by_object_or_by_folder():
    before = run_eval(cases(6), out="a", script={})
    after = run_eval(cases(6), out="b", script=script_of("ffffff"))

    assert isinstance(before, Run)
    assert [result.pass_share() for result in after.cases["default"]] == [0] * 6
    assert compare(before, after)[0].to_json() == compare("a", "b")[0].to_json()
    assert compare(before, after)[0].verdict == "worse"


def test_it_works_inside_a_running_event_loop_as_in_a_notebook():
    async def cell():
        return run_eval([case()], script={})

    assert asyncio.run(cell()).manifest.status == "passed"


def test_an_unknown_option_is_refused_with_the_nearest_name():
    write_eval([case()])

    with pytest.raises(InputError, match="Did you mean 'limit'"):
        evaluate("eval.yaml", "run", limt=1)


def test_ctrl_c_stops_the_run_resumably_and_reaches_the_caller(model):
    released = threading.Event()

    def interrupt(call):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        released.wait(60)

    model.script = interrupt
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run_eval([case()], target=CLAUDE)
    finally:
        signal.signal(signal.SIGINT, earlier)
        released.set()

    assert open_run("run").manifest.stop_reason == "Stopped on request."


def test_a_run_of_checks_loads_no_store_app_or_sdk_and_makes_no_workspace():
    write_eval([case()])
    heavy = ["anthropic", "curator", "db", "sqlalchemy", "streamlit"]
    program = (
        "import sys, evaluator; evaluator.evaluate('eval.yaml', 'run');"
        f"print([name for name in {heavy} if name in sys.modules])"
    )

    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
    assert sorted(path.name for path in Path().iterdir()) == ["dataset.json", "eval.yaml", "run"]
