"""A request to a model and its answer, in no provider's shape."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from evaluator.messages import Tool, ToolCall

_BYTES_PER_TOKEN = 3.5
_TYPICAL_OUTPUT_TOKENS = 300


class Tokens(NamedTuple):
    """`input` leaves out the tokens that were read from or written to the prompt cache."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


@dataclass(frozen=True, slots=True)
class Turn:
    """One side's message. The assistant's comes with its tool calls and their results."""

    from_user: bool
    text: str
    calls: Sequence[tuple[ToolCall, str]] = ()
    # The provider's own form of the message, which it wants back with its thinking intact.
    native: Any = None


@dataclass(frozen=True, slots=True)
class Prompt:
    system: str
    turns: Sequence[Turn]
    tools: Sequence[Tool] = ()
    schema: dict[str, Any] | None = None

    def expected_tokens(self) -> Tokens:
        calls = [turn.calls for turn in self.turns]
        structure = json.dumps([self.tools, self.schema, calls], ensure_ascii=False)
        text = "".join([self.system, structure, *(turn.text for turn in self.turns)])
        return Tokens(round(len(text.encode()) / _BYTES_PER_TOKEN), _TYPICAL_OUTPUT_TOKENS)


@dataclass(slots=True)
class Completion:
    """`stop_reason` is in Anthropic's words: end_turn, tool_use, max_tokens, refusal and so on."""

    text: str
    calls: list[ToolCall]
    stop_reason: str
    tokens: Tokens
    native: Any = None
    latency_ms: float = 0
