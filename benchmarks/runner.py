"""Times `casewright run` beside its peers, as whole processes against a mock of the API.

Each case is one agent call and four judge calls, 64 in flight, with a cold cache and every report
written. The contestants take turns, so that a noisy machine slows them alike.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CASEWRIGHT = Path(sys.executable).with_name("casewright")
CONCURRENCY = 64
CALLS_PER_CASE = 5


@contextmanager
def mock_api(kit: Path, *flags: str) -> Iterator[str]:
    command = [sys.executable, str(kit / "mock_anthropic.py"), "--strict", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def write_workload(folder: Path, cases: int) -> Path:
    """The peers' questions, each with an assertion and a tool so that all four judges run."""
    background = "The customer ordered two items last week and one has not arrived. " * 6
    dataset = [
        {
            "id": f"order-{number}",
            "input": f"{background}What is the status of order {number}?",
            "assertions": [f"Order {number} ships tomorrow."],
            "tools": [{"name": "look_up_order"}],
        }
        for number in range(cases)
    ]
    config = {
        "dataset": "dataset.json",
        "target": {"type": "anthropic", "model": "claude-haiku-4-5"},
        "judge": {"model": "claude-sonnet-4-6"},
        "concurrency": CONCURRENCY,
    }
    (folder / "dataset.json").write_text(json.dumps({"cases": dataset}))
    (folder / "eval.yaml").write_text(json.dumps(config))
    return folder / "eval.yaml"


def time_ours(kit: Path, cases: int, latency_ms: float) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    with (
        mock_api(kit, f"--latency-ms={latency_ms}") as url,
        tempfile.TemporaryDirectory() as folder,
    ):
        config = write_workload(Path(folder), cases)
        environment = {
            "HOME": folder,
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "benchmark-key",
        }
        started = time.perf_counter()
        quiet = subprocess.DEVNULL
        run = subprocess.Popen(
            [CASEWRIGHT, "run", config], cwd=folder, env=environment, stdout=quiet, stderr=quiet
        )
        _, status, used = os.wait4(run.pid, 0)
        seconds = time.perf_counter() - started
        with urllib.request.urlopen(f"{url}/stats") as stats:
            answers = json.load(stats)["status"]
    if status or answers != {"200": CALLS_PER_CASE * cases}:
        sys.exit(f"casewright did not do the whole job: status {status}, answers {answers}")
    return seconds, used.ru_maxrss / 1024


def time_peer(kit: Path, installed: Path, peer: str, cases: int, latency_ms: float) -> float:
    driver = [sys.executable, str(kit / "peers" / "time_runner"), str(installed), peer, str(cases)]
    return float(
        json.loads(subprocess.check_output([*driver, f"--latency-ms={latency_ms}"]))["wall_s"]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kit", type=Path, help="the folder with the mock and the peers' drivers")
    parser.add_argument("installed", type=Path, help="the folder that the peers are installed in")
    parser.add_argument("--peers", nargs="*", default=["deepeval", "floor"])
    parser.add_argument("--cases", type=int, default=500)
    parser.add_argument("--latency-ms", type=float, default=0)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    times: dict[str, list[float]] = {name: [] for name in ["casewright", *args.peers]}
    for _ in range(args.rounds):
        seconds, megabytes = time_ours(args.kit, args.cases, args.latency_ms)
        times["casewright"].append(seconds)
        for peer in args.peers:
            times[peer].append(
                time_peer(args.kit, args.installed, peer, args.cases, args.latency_ms)
            )

    ours = statistics.median(times["casewright"])
    print(f"{args.cases} cases at {args.latency_ms:g} ms a call, median of {args.rounds}")
    for name, laps in times.items():
        median = statistics.median(laps)
        spread = f"{min(laps):.2f} to {max(laps):.2f}"
        print(f"{name:12} {median:6.2f} s  {median / ours:4.2f}x ours  ({spread})")
    print(f"casewright's peak memory: {megabytes:.0f} MB")
    if ideal := CALLS_PER_CASE * args.cases * args.latency_ms / 1000 / CONCURRENCY:
        print(f"casewright took {ours / ideal:.2f} times the ideal of {ideal:.2f} s")


if __name__ == "__main__":
    main()
