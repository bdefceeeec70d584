"""OpenAI's Chat Completions API, and the many servers that speak it."""

from collections.abc import Callable, Iterator
from typing import Any

import aiohttp

from evaluator import jsontext
from evaluator.messages import read_messages
from evaluator.models.endpoint import Endpoint, Settings
from evaluator.models.failures import CallFailed, failure_for
from evaluator.models.prompt import Completion, Prompt, Tokens, Turn
from evaluator.web import WebClient

_STOP_REASONS = {
    "stop": "end_turn",
    "tool_calls": "tool_use",
    "length": "max_tokens",
    "content_filter": "refusal",
}


class OpenAiApi:
    def __init__(self, endpoint: Endpoint, redact: Callable[[str], str]) -> None:
        base, mark, query = endpoint.base_url.partition("?")
        self._url = f"{base.rstrip('/')}/chat/completions{mark}{query}"
        self._redact = redact
        self._web = WebClient({"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {})

    async def close(self) -> None:
        await self._web.close()

    async def post(self, body: dict[str, Any]) -> str:
        try:
            response = await self._web.post(self._url, body)
        except aiohttp.ClientError as error:
            raise CallFailed(self._redact(f"No connection: {error}")) from None
        text = self._redact(response.text)
        if response.status != 200:
            raise failure_for(response.status, text, response.headers)
        return text

    @staticmethod
    def body(settings: Settings, prompt: Prompt) -> dict[str, Any]:
        system = [{"role": "system", "content": prompt.system}] if prompt.system else []
        body: dict[str, Any] = {
            "model": settings.model,
            "max_completion_tokens": settings.max_tokens,
            "messages": system + [message for turn in prompt.turns for message in _messages(turn)],
        }
        if settings.effort:
            body["reasoning_effort"] = settings.effort
        if prompt.schema:
            schema = {"name": "verdict", "strict": True, "schema": prompt.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if prompt.tools:
            body["tools"] = [{"type": "function", "function": tool} for tool in prompt.tools]
        return body | settings.extra_body

    @staticmethod
    def completion(response: dict[str, Any]) -> Completion:
        choice, usage = response["choices"][0], response.get("usage") or {}
        [message] = read_messages([{"content": None, **choice["message"], "role": "assistant"}])
        reason = choice.get("finish_reason") or "stop"
        cached = jsontext.dig(usage, "prompt_tokens_details.cached_tokens") or 0
        return Completion(
            text=message["content"],
            calls=message.get("tool_calls", []),
            stop_reason=_STOP_REASONS.get(reason, reason),
            tokens=Tokens(
                (usage.get("prompt_tokens") or 0) - cached,
                usage.get("completion_tokens") or 0,
                cached,
            ),
        )


def _messages(turn: Turn) -> Iterator[dict[str, Any]]:
    if not turn.calls:
        yield {"role": "user" if turn.from_user else "assistant", "content": turn.text}
        return
    calls = [
        {
            "id": call["id"],
            "type": "function",
            "function": {"name": call["name"], "arguments": jsontext.as_text(call["arguments"])},
        }
        for call, _ in turn.calls
    ]
    yield {"role": "assistant", "content": turn.text or None, "tool_calls": calls}
    for call, result in turn.calls:
        yield {"role": "tool", "tool_call_id": call["id"], "content": result}
