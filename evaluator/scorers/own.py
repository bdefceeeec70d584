"""A score component that is one function of the user's."""

import asyncio
import inspect
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from numbers import Real
from typing import Any

from evaluator.dataset import Case
from evaluator.jsontext import storable
from evaluator.models.prompt import Prompt
from evaluator.protocols import Services
from evaluator.reply import Reply
from evaluator.results import Finding, Score, Trial

_TIMEOUT_S = 120


@dataclass(frozen=True)
class OwnScorer:
    """`function(case, reply)` gives a score from 0 to 1, a (score, explanation) pair, or None."""

    name: str
    function: Callable[[Case, Reply], Any]
    threshold: float

    def applies(self, case: Case, reply: Reply) -> bool:
        return True

    def prompts(self, case: Case, reply: Reply) -> list[Prompt]:
        return []

    async def score(self, trial: Trial, reply: Reply, services: Services) -> Score | None:
        # Copies, so that the function cannot change what the other scorers see.
        arguments = trial.case.model_copy(deep=True), reply.model_copy(deep=True)
        async with services.limit, asyncio.timeout(_TIMEOUT_S):
            returned, error = await asyncio.wrap_future(_on_own_thread(self.function, *arguments))
            if error:
                return Score(error=services.models.redact(storable(f"The scorer raised {error!r}")))
            if inspect.isawaitable(returned):
                returned = await returned
        if returned is None:
            return None
        value, explanation = returned if isinstance(returned, tuple) else (returned, "")
        if not isinstance(value, Real) or not 0 <= float(value) <= 1:
            return Score(error=f"The scorer returned {value!r:.80}, not a number from 0 to 1.")
        passed = float(value) >= self.threshold
        said = services.models.redact(storable(str(explanation)))
        return Score(
            float(value), passed, (Finding("", "holds" if passed else "fails", passed, said),)
        )


def _on_own_thread(
    function: Callable[..., Any], *arguments: Any
) -> Future[tuple[Any, BaseException | None]]:
    """What it returns or raises. Not on a pool, whose threads the process waits for at exit."""
    outcome: Future[tuple[Any, BaseException | None]] = Future()
    outcome.set_running_or_notify_cancel()

    def call() -> None:
        try:
            outcome.set_result((function(*arguments), None))
        except BaseException as error:
            outcome.set_result((None, error))

    threading.Thread(target=call, daemon=True).start()
    return outcome
