"""Runs that are killed, interrupted or out of disk, and then resumed."""

import fcntl
import resource
import signal
import subprocess
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from evaluator import open_run
from evaluator.journal import count_outcomes
from tests.support.commands import CASEWRIGHT, casewright
from tests.support.evaluations import agent_calls, cases, wait_until, write_eval
from tests.support.in_process import command

RUN = ("run", "eval.yaml", "--out", "run")
STALLS_AFTER_THREE = """
import fcntl, os, time

alive = open("alive", "w")
fcntl.flock(alive, fcntl.LOCK_SH)

def invoke(request):
    with open("calls.log", "a") as log:
        log.write(request["case"] + "\\n")
    while request["case"] > "c3" and not os.path.exists("go"):
        time.sleep(0.01)
    return "The LX-320."
"""


def agent_has_ended():
    with Path("alive").open() as alive, suppress(BlockingIOError):
        fcntl.flock(alive, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


@pytest.mark.parametrize(
    ("sent", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 3), (signal.SIGTERM, 3)]
)
def test_after_a_kill_or_ctrl_c_resuming_repeats_only_what_was_in_flight(sent, status):
    write_eval(cases(8), agent=STALLS_AFTER_THREE, concurrency=2)
    with subprocess.Popen([CASEWRIGHT, *RUN], stdout=subprocess.DEVNULL) as running:
        try:
            wait_until(lambda: len(agent_calls()) == 5)
            assert count_outcomes(Path("run/journal.jsonl")) == {"pass": 3}
        finally:
            running.send_signal(sent)

    assert (running.returncode, open_run("run").manifest.status) == (status, "interrupted")
    wait_until(agent_has_ended)
    assert "Add --resume" in command(*RUN, expect=2).err
    Path("go").touch()
    command(*RUN, "--resume")
    assert Counter(agent_calls()) == {f"c{n}": 2 if n in (4, 5) else 1 for n in range(1, 9)}
    assert len(open_run("run").results) == 8


@pytest.mark.parametrize(
    ("characters", "most_calls"), [(5000, 21), (1200, 20)], ids=["journal", "reports"]
)
def test_a_full_disk_is_a_clear_stop_and_the_run_resumes_later(characters, most_calls):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    agent = f"""
    def invoke(request):
        open("calls.log", "a").write(request["case"] + "\\n")
        return "LX-320".ljust({characters}, ".")
    """
    write_eval(cases(20), agent=agent, concurrency=1)

    stopped = casewright(*RUN, expect=3, preexec_fn=fill_disk)

    assert "cannot be written (File too large)" in stopped.out
    assert "Gate passed" not in stopped.out
    assert open_run("run").manifest.status == "interrupted"
    command(*RUN, "--resume")
    assert (len(open_run("run").results), len(agent_calls())) == (20, most_calls)
