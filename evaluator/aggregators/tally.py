"""The pass rate and mean scores of some cases. Each case counts once, whatever its trials."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from evaluator.dataset import Case
from evaluator.results import CaseResult, mean
from evaluator.statistics import wilson


def rate(shares: Iterable[tuple[Case, float | None]]) -> tuple[float | None, list[float] | None]:
    """The mean of the cases' known shares, and its interval."""
    known = [(case, share) for case, share in shares if share is not None]
    value = mean(share for _, share in known)
    clusters = len({case.cluster for case, _ in known})
    return value, None if value is None else list(wilson(value, clusters))


def tally(cases: Sequence[CaseResult]) -> dict[str, Any]:
    trials = [trial for result in cases for trial in result.trials]
    pass_rate, interval = rate((result.case, result.pass_share()) for result in cases)
    attempted = Counter(name for trial in trials for name in trial.details)
    scored = Counter(n for t in trials for n, score in t.details.items() if score.value is not None)
    return {
        "cases": len(cases),
        "trials": len(trials),
        "decided": sum(trial.passed is not None for trial in trials),
        "pass_rate": pass_rate,
        "interval": interval,
        "dimensions": {
            name: {
                "mean": mean(result.mean_score(name) for result in cases),
                "scored": scored[name],
                "attempted": count,
            }
            for name, count in attempted.items()
        },
    }
