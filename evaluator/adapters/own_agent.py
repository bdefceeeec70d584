"""What the adapters for the user's own agent share: limits, retries, and reading its reply."""

import asyncio
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from evaluator import jsontext
from evaluator.config import OwnAgent
from evaluator.credentials import Redactor
from evaluator.models.client import back_off
from evaluator.models.prices import usage_of
from evaluator.models.prompt import Tokens
from evaluator.protocols import Services
from evaluator.reply import Reply
from evaluator.results import Invocation, Trial, Usage

_LONGEST_ERROR = 4000


class AgentFailed(Exception):
    """The agent raised, timed out, crashed or returned something that is not a reply."""


class Returned(NamedTuple):
    value: Any
    latency_ms: float


class ReportedUsage(BaseModel):
    """What an agent may say about its own model calls."""

    model: str = ""
    input_tokens: NonNegativeInt = 0
    output_tokens: NonNegativeInt = 0
    cost: float | None = Field(default=None, ge=0, allow_inf_nan=False)

    def priced(self) -> Usage:
        if self.cost is None and self.model:
            return usage_of(self.model, Tokens(self.input_tokens, self.output_tokens))
        return Usage(1, self.input_tokens, self.output_tokens, self.cost)


class AgentsReply(Reply):
    usage: ReportedUsage | None = None


class OwnAgentAdapter(ABC):
    def __init__(self, target: OwnAgent, redactor: Redactor) -> None:
        self.spec = target.spec
        self.timeout_s = target.timeout_s
        self.redactor = redactor
        self._retries = target.retries

    @abstractmethod
    async def call(self, request: dict[str, Any]) -> Returned:
        """What the agent returned, or AgentFailed."""

    async def invoke(self, trial: Trial, services: Services) -> Invocation:
        for failures in range(self._retries + 1):
            if failures:
                await asyncio.sleep(back_off(failures))
            try:
                async with services.budget.reserve(lambda: 0), services.limit:
                    returned = await self.call(trial.request())
                reply, usage = _read(returned.value, self.redactor)
            except AgentFailed as failure:
                error = self.redactor.text(str(failure))[:_LONGEST_ERROR]
                continue
            if usage:
                services.journal.record_usage(trial, "agent", usage.priced())
            return Invocation(reply, latency_ms=returned.latency_ms)
        return Invocation(failure="agent_error", error=error)


def is_reply(value: dict[str, Any]) -> bool:
    return not value or bool(value.keys() & Reply.model_fields.keys())


def _read(value: Any, redactor: Redactor) -> tuple[Reply, ReportedUsage | None]:
    if isinstance(value, dict | list) and jsontext.is_too_deep(value):
        raise AgentFailed(f"The agent's reply {'. '.join(jsontext.TOO_DEEP)}")
    value = redactor.value(value)
    expected = "Return a string, or a dict with 'text', 'fields' or 'tool_calls'."
    if not isinstance(value, str | dict):
        raise AgentFailed(f"The agent returned {value!r:.200}. {expected}")
    if isinstance(value, dict) and not is_reply(value):
        raise AgentFailed(f"The agent returned only the keys {', '.join(value)}. {expected}")
    try:
        read = AgentsReply.model_validate(value)
    except ValidationError as invalid:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in invalid.errors())
        raise AgentFailed(f"The agent's reply cannot be read. {'; '.join(problems)}") from None
    fields = {name: getattr(read, name) for name in Reply.model_fields}
    return Reply.model_construct(**fields), read.usage
