"""Adapters that call nothing: `recorded`, and the stored replies of a run that is judged again."""

from collections.abc import Callable
from dataclasses import dataclass

from evaluator.config import NO_MODULE, Divergence, RecordedTarget, Spec
from evaluator.protocols import Services
from evaluator.results import Invocation, Trial, TrialKey
from evaluator.run_folder import Run

_RECORDED = Spec(
    production_module=NO_MODULE,
    production_factory="observed",
    divergences=[
        Divergence(
            what="No agent runs: each case's production reply is judged as it was logged",
            reason="This tests the cases and the judges",
            affects="The pass rate, which says nothing of today's agent and is no baseline for it",
        )
    ],
)


@dataclass(frozen=True)
class ReplayAdapter:
    spec: Spec
    look_up: Callable[[Trial], Invocation]

    async def start(self) -> None:
        """There is nothing to start."""

    async def close(self) -> None:
        """Nor anything to close."""

    async def invoke(self, trial: Trial, services: Services) -> Invocation:
        async with services.limit:
            return self.look_up(trial)


def recorded(target: RecordedTarget) -> ReplayAdapter:
    return ReplayAdapter(target.spec or _RECORDED, lambda trial: Invocation(trial.case.observed))


def stored_in(run: Run) -> ReplayAdapter:
    stored: dict[TrialKey, Invocation] = {}
    for result in run.results:
        key = (result.variant, result.case, result.trial)
        if result.outcome == "agent_error" or result.outcome == "provider_error":
            stored[key] = Invocation(failure=result.outcome, error=result.error)
        else:
            stored[key] = Invocation(result.reply, latency_ms=result.latency_ms)
    absent = Invocation(
        failure="provider_error", error=f"{run.folder} holds no reply for this trial."
    )
    return ReplayAdapter(run.manifest.spec, lambda trial: stored.get(trial.key, absent))
