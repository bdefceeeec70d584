"""Takes each trial through the agent and the scorers, and journals every step."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from evaluator.jsontext import storable
from evaluator.limits import RunStopped
from evaluator.protocols import Adapter, Scorer, Services
from evaluator.reply import EXPECTED_REPLY, Reply
from evaluator.results import Score, Trial, TrialResult, outcome_of

_POLL_S = 0.1
_GRACE_S = 10  # How long a stopping run waits for calls that are already paid for.
_NOT_JUDGED = Score()


@dataclass(frozen=True)
class Runner:
    adapter: Adapter
    scorers: Sequence[Scorer]
    services: Services
    on_result: Callable[[TrialResult], None]

    async def run(
        self, trials: Sequence[Trial], open_trials: int, interrupted: Callable[[], bool]
    ) -> None:
        """Finish the trials, `open_trials` at a time, unless the run is stopped first."""
        queue = iter(trials)
        workers = [asyncio.create_task(self._work(queue)) for _ in trials[:open_trials]]
        try:
            await self._supervise(asyncio.gather(*workers), interrupted)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.wait(workers)

    def result_of(self, trial: Trial) -> TrialResult:
        """The trial as it stands, with each dimension that it never reached shown as unscored."""
        result = self.services.journal.result(trial.key)
        scores, reply = result.details, result.reply or EXPECTED_REPLY
        was_scored = result.reply is not None and result.outcome is not None
        result.details = {
            scorer.name: scores.get(scorer.name, _NOT_JUDGED)
            for scorer in self.scorers
            if scorer.name in scores or (not was_scored and scorer.applies(trial.case, reply))
        }
        return result

    async def _supervise(
        self, work: asyncio.Future[list[None]], interrupted: Callable[[], bool]
    ) -> None:
        limit, deadline = self.services.limit, None
        work.add_done_callback(lambda done: done.cancelled() or done.exception())
        while not work.done():
            await asyncio.wait([work], timeout=_POLL_S)
            if interrupted():
                limit.stop("Stopped on request.")
                return
            if limit.stop_reason:
                deadline = deadline or time.monotonic() + _GRACE_S
                if not limit.in_flight or time.monotonic() > deadline:
                    return
        work.result()

    async def _work(self, queue: Iterator[Trial]) -> None:
        try:
            for trial in queue:
                await self._finish(trial)
        except RunStopped as stop:
            self.services.limit.stop(str(stop))

    async def _finish(self, trial: Trial) -> None:
        journal = self.services.journal
        result = journal.result(trial.key)
        if result.is_settled:
            return
        if result.reply is None and result.outcome != "agent_error":
            journal.record_reply(trial, await self.adapter.invoke(trial, self.services))
        outcome = result.outcome
        if (reply := result.reply) is not None:
            scored = await asyncio.gather(
                *(
                    self._score(scorer, trial, reply)
                    for scorer in self.scorers
                    if result.details.get(scorer.name, _NOT_JUDGED).passed is None
                )
            )
            if not all(scored):
                raise RunStopped(self.services.limit.stop_reason)
            outcome = outcome_of(reply, result.details.values())
        assert outcome is not None
        journal.record_outcome(trial, outcome)
        self.on_result(result)

    async def _score(self, scorer: Scorer, trial: Trial, reply: Reply) -> bool:
        """Never raises: a scorer's crash is recorded. False if the run stopped first."""
        try:
            try:
                applies = scorer.applies(trial.case, reply)
                score = await scorer.score(trial, reply, self.services) if applies else None
            except RunStopped:
                raise
            except (Exception, SystemExit) as error:
                said = storable(f"The scorer raised {error!r}")
                score = Score(error=self.services.models.redact(said))
            if score is not None:
                self.services.journal.record_score(trial, scorer.name, score)
        except RunStopped as stop:
            self.services.limit.stop(str(stop))
            return False
        return True
