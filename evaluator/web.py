"""Posting JSON to a service that may misbehave."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import aiohttp

from evaluator import jsontext
from evaluator.reply import MAX_REPLY_BYTES

# Under the idle limit of common servers: a call on a connection that they are closing is lost.
_KEEP_ALIVE_S = 1


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    text: str


class WebClient:
    """Keeps no cookies, so calls stay apart, and follows no redirects, so keys stay put."""

    def __init__(self, headers: Mapping[str, str]) -> None:
        self._session = aiohttp.ClientSession(
            headers={"Content-Type": "application/json", **headers},
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE_S),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            trust_env=True,
        )

    async def close(self) -> None:
        await self._session.close()

    async def post(self, url: str, body: Any) -> Response:
        data = jsontext.dumps(body)
        async with self._session.post(url, data=data, allow_redirects=False) as response:
            received = bytearray()
            async for chunk in response.content.iter_any():
                received += chunk
                if len(received) > MAX_REPLY_BYTES:
                    limit = MAX_REPLY_BYTES // 2**20
                    raise aiohttp.ClientPayloadError(f"the answer is over the limit of {limit} MB")
            try:
                text = received.decode(response.charset or "utf-8-sig", errors="replace")
            except LookupError:
                text = received.decode("utf-8-sig", errors="replace")
            return Response(response.status, response.headers, jsontext.storable(text))
