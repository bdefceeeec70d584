"""A reply: everything that an agent said and did between two user messages."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator

from evaluator.jsontext import is_null
from evaluator.messages import read_call, read_sources

MAX_REPLY_BYTES = 10 * 2**20


class MadeCall(BaseModel):
    name: str
    arguments: Any = {}
    result: Any = None

    @model_validator(mode="before")
    @classmethod
    def _read(cls, raw: Any) -> Any:
        if isinstance(raw, cls):
            return raw
        name, arguments = read_call(raw)
        result = None if is_null(raw.get("result")) else raw["result"]
        return {"name": name, "arguments": arguments, "result": result}


def _measured(stages: dict[str, float]) -> dict[str, float]:
    return {stage: ms for stage, ms in stages.items() if not is_null(ms)}


class Reply(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: str = ""
    fields: dict[str, Any] = {}
    tool_calls: list[MadeCall] = []
    sources: Annotated[list[dict[str, Any]], BeforeValidator(read_sources)] = []
    steps: list[Any] = []
    stage_ms: Annotated[dict[str, float], AfterValidator(_measured)] = {}

    @model_validator(mode="before")
    @classmethod
    def _read(cls, raw: Any) -> Any:
        if isinstance(raw, dict):
            return {key: value for key, value in raw.items() if value is not None}
        return {"text": raw} if isinstance(raw, str) else raw

    @property
    def has_text(self) -> bool:
        return bool(self.text.strip())

    @property
    def is_empty(self) -> bool:
        return not (self.has_text or self.fields or self.tool_calls)


# Stands for a reply that has not come, when asking which dimensions would score it.
EXPECTED_REPLY = Reply(text="word " * 120)
# The same, when asking which dimensions could: an agent may call a tool that nobody declared.
FULLEST_REPLY = Reply(text=EXPECTED_REPLY.text, tool_calls=[MadeCall(name="any")])
