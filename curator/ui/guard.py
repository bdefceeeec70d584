"""Keeps the app to this machine, and its pages to the app.

Streamlit's own settings do not get there: its list of hosts does not guard ordinary routes, its
origin check accepts any port of localhost, and an unknown origin makes it call out for this
machine's public address.
"""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_POLICY = (
    "default-src 'self' blob: data:; style-src 'self' 'unsafe-inline'; "
    "script-src 'self' blob: 'unsafe-inline' 'unsafe-eval'; "
    "connect-src 'self' blob: data: ws://{host}; frame-ancestors 'self'; form-action 'self'"
)


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class LoopbackOnly:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        if not _is_own(scope, headers):
            refuse = PlainTextResponse("casewright answers only on this machine.", 403)
            await (refuse if scope["type"] == "http" else WebSocketClose())(scope, receive, send)
            return

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                sent = MutableHeaders(scope=message)
                sent["Content-Security-Policy"] = _POLICY.format(host=headers["host"])
                sent["X-Content-Type-Options"] = "nosniff"
            await send(message)

        await self._app(scope, receive, send_with_policy)


def _is_own(scope: Scope, headers: Headers) -> bool:
    host = headers.get("host", "")
    try:
        named = urlsplit(f"//{host}")
        return (
            is_loopback(scope["client"][0])
            and is_loopback(named.hostname or "")
            and named.netloc == host
            and headers.get("origin") in (None, f"http://{host}", f"https://{host}")
        )
    except (ValueError, TypeError):
        return False
