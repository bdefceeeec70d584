"""Contradictions, fabrications and refusals, counted apart: a wrong number is worse than none."""

from collections.abc import Sequence
from typing import Any, get_args

from evaluator.aggregators.tally import rate
from evaluator.results import CaseResult, Flag, mean


def faults(cases: Sequence[CaseResult]) -> dict[str, Any]:
    judged = [(result.case, flags) for result in cases if (flags := _flags_by_trial(result))]
    counts = {}
    for flag in get_args(Flag) if judged else ():
        share, interval = rate((case, mean(flag in f for f in flags)) for case, flags in judged)
        counts[flag] = {
            "cases": [case.id for case, flags in judged if any(flag in f for f in flags)],
            "judged_cases": len(judged),
            "rate": share,
            "interval": interval,
        }
    return counts


def _flags_by_trial(result: CaseResult) -> list[tuple[Flag, ...]]:
    scores = (trial.details.get("correctness") for trial in result.trials)
    return [score.flags for score in scores if score and score.passed is not None]
