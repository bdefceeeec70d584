"""How alike a case's trials come out."""

from collections.abc import Sequence
from typing import Any

from evaluator.results import CaseResult, mean
from evaluator.statistics import pass_hat_k


def stability(cases: Sequence[CaseResult]) -> dict[str, Any]:
    """pass^k over the cases that have k decided trials, and the cases that both pass and fail."""
    counts = {
        result.case.id: (
            sum(trial.passed is True for trial in result.trials),
            sum(trial.passed is not None for trial in result.trials),
        )
        for result in cases
    }
    levels = range(1, 1 + max(len(result.trials) for result in cases))
    return {
        "pass_hat_k": {
            str(k): mean(pass_hat_k(c, n, k) for c, n in counts.values() if n >= k) for k in levels
        },
        "cases_at_k": {str(k): sum(n >= k for _, n in counts.values()) for k in levels},
        "unstable": [
            {"case": case, "passes": passes, "decided": decided}
            for case, (passes, decided) in counts.items()
            if 0 < passes < decided
        ],
    }
