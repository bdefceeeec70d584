"""The five things that stay true however the evaluator grows."""

import inspect
import threading
from pathlib import Path

import pytest

from evaluator import protocols
from evaluator.aggregators import ALWAYS
from evaluator.catalogue import COMPONENTS
from evaluator.scorers.checks import ChecksScorer
from tests.support.evaluations import (
    CLAUDE,
    PYTHON,
    SPEC,
    case,
    cases,
    marked,
    only_variant,
    outcomes,
    run_eval,
)


def signatures(protocol):
    def written(name, member):
        if isinstance(member, property):
            return name
        prefix = "async " if inspect.iscoroutinefunction(member) else ""
        return f"{prefix}{name}({', '.join(list(inspect.signature(member).parameters)[1:])})"

    members = vars(protocol).items()
    return [written(n, m) for n, m in members if n == "__call__" or not n.startswith("_")]


def test_protocol_signatures_do_not_change():
    expected = {
        "Adapter": ["spec", "async start()", "async invoke(trial, services)", "async close()"],
        "Scorer": [
            "name",
            "applies(case, reply)",
            "prompts(case, reply)",
            "async score(trial, reply, services)",
        ],
        "Aggregator": ["__call__(cases)"],
        "Reporter": ["__call__(run)"],
        "Monitor": ["observe(result)", "close()"],
    }

    assert {name: signatures(getattr(protocols, name)) for name in expected} == expected


@pytest.mark.parametrize("kind", COMPONENTS["adapters"])
def test_every_adapter_declares_how_it_differs_from_production_above_the_results(
    kind, model, service
):
    spec = SPEC | {"divergences": [{"what": "Orders are a fixture", "reason": "Safety"}]}
    target = {
        "python": PYTHON | {"spec": spec},
        "http": {"type": "http", "url": service.url, "spec": spec},
        "anthropic": CLAUDE,
        "openai": {"type": "openai", "model": "m", "base_url": model.url},
        "recorded": {"type": "recorded"},
    }[kind]

    run = run_eval([case()], script={}, target=target)

    opening = " ".join(run.manifest.spec.divergences[0].what.split()[:2])
    for name in ("report.html", "summary.md"):
        text = (run.folder / name).read_text()
        assert text.index(opening) < text.index("Pass rate")


@pytest.mark.parametrize(
    "source",
    [
        "def score(case, reply): return 1 if case.id == 'c1' else 1 / 0",
        "def score(case, reply): return 1 if case.id == 'c1' else next(iter([]))",
        "import sys\ndef score(case, reply): return 1 if case.id == 'c1' else sys.exit()",
        "import sys\nasync def score(case, reply): return 1 if case.id == 'c1' else sys.exit()",
        "def score(case, reply): return 1 if case.id == 'c1' else (1, 2, 3)",
    ],
)
def test_scoring_one_case_never_raises(source):
    Path("own.py").write_text(source)

    run = run_eval(cases(2), scorers=["own.py:score"])

    assert outcomes(run) == {"c1": "pass", "c2": "judge_error"}
    assert run.results[1].details["score"].error.startswith("The scorer raised")
    assert run.results[1].scores == {"checks": 1.0, "score": None}


def test_nor_does_it_when_the_bug_is_in_a_scorer_of_ours(monkeypatch):
    monkeypatch.setattr(ChecksScorer, "score", lambda *_: {}["bug"])

    assert outcomes(run_eval([case()])) == {"c1": "judge_error"}


@pytest.mark.parametrize("name", [name for name in ALWAYS if name.startswith("by_")])
def test_an_aggregator_never_mixes_trials(name):
    tags = {"traits": ["t"], "distractors": ["d"]}

    [row] = ALWAYS[name]([marked("a", "p" * 9, **tags), marked("b", "f", **tags)]).values()
    [once] = ALWAYS[name]([marked("a", "p", **tags), marked("b", "f", **tags)]).values()

    assert (row["pass_rate"], row["interval"]) == (0.5, once["interval"])


def test_a_users_aggregator_gets_one_variants_trials_under_their_cases():
    Path("own.py").write_text(
        "def shape(cases): return [[f'{t.variant} {t.case} {t.trial}' for t in c.trials] "
        "for c in cases]"
    )

    run = run_eval(cases(2), trials=2, matrix={"k": [1, 2]}, aggregators=["own.py:shape"])

    assert run.manifest.variants[1]["aggregates"]["shape"] == [
        ["k=2 c1 1", "k=2 c1 2"],
        ["k=2 c2 1", "k=2 c2 2"],
    ]


class Watcher:
    def __init__(self, react):
        self.react, self.seen, self.is_closed = react, [], False

    def observe(self, result):
        self.react()
        self.seen.append(result.case)

    def close(self):
        self.is_closed = True


def test_a_slow_or_broken_monitor_never_delays_or_stops_a_run():
    released = threading.Event()
    stuck, broken, sound = Watcher(released.wait), Watcher(lambda: 1 / 0), Watcher(lambda: None)

    run = run_eval(cases(3), options={"monitors": [stuck, broken, sound]})

    assert only_variant(run)["outcomes"]["pass"] == 3
    assert (stuck.seen, broken.seen) == ([], [])
    assert (sorted(sound.seen), sound.is_closed) == (["c1", "c2", "c3"], True)
    released.set()
