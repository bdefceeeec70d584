"""Time and money: the agent's latency and stages, and its tokens apart from the judges'."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, get_args

from evaluator.results import CaseResult, Payer, Usage
from evaluator.statistics import percentile


def latency(cases: Sequence[CaseResult]) -> dict[str, Any]:
    trials = [trial for result in cases for trial in result.trials]
    stages = defaultdict(list)
    for trial in trials:
        for stage, ms in trial.reply.stage_ms.items() if trial.reply else ():
            stages[stage].append(ms)
    whole = [trial.latency_ms for trial in trials if trial.latency_ms is not None]
    return {
        "agent": _spread(whole) if whole else None,
        "stages": {stage: _spread(times) for stage, times in stages.items()},
    }


def _spread(times: list[float]) -> dict[str, float]:
    ordered = sorted(times)
    percentiles = {f"p{level}": percentile(ordered, level / 100) for level in (50, 90, 95, 99)}
    return {"calls": len(ordered), **percentiles, "max": ordered[-1]}


def usage(cases: Sequence[CaseResult]) -> dict[str, Any]:
    used = [trial.usage for result in cases for trial in result.trials]
    return {
        payer: asdict(sum((own[payer] for own in used if payer in own), Usage()))
        for payer in get_args(Payer)
    }
