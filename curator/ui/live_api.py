"""The live endpoint's routes. Each answers only once what it was sent is in the store."""

import gzip
import io
import zlib
from collections.abc import Callable
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from curator.ingest.importing import ImportResult
from curator.ingest.live.otlp import spans_of_json, spans_of_protobuf
from curator.ingest.live.records import receive_conversations, receive_feedback
from curator.ingest.live.tokens import bearer_of
from curator.ingest.live.traces import receive_spans
from curator.people import Actor
from curator.ui.session import workspace
from curator.workspace import REFUSALS, Workspace
from evaluator.faults import InputError

LARGEST_REQUEST_MB = 32

_LARGEST_REQUEST = LARGEST_REQUEST_MB * 2**20
_PROTOBUF = "application/x-protobuf"
_GZIP_MAGIC = b"\x1f\x8b"


class _Refused(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def _records(
    receive: Callable[[Workspace, Actor, bytes], ImportResult], actor: Actor, _: str, body: bytes
) -> Response:
    result = receive(workspace(), actor, body)
    return JSONResponse(result.written(), 422 if result.rejected else 200)


def _traces(actor: Actor, media_type: str, body: bytes) -> Response:
    if media_type == _PROTOBUF:
        receive_spans(workspace(), actor, spans_of_protobuf(body))
        return Response(b"", media_type=_PROTOBUF)
    if media_type == "application/json":
        receive_spans(workspace(), actor, spans_of_json(body))
        return JSONResponse({})
    raise _Refused(415, f"Send traces with a Content-Type of {_PROTOBUF} or application/json.")


def _route(path: str, handle: Callable[[Actor, str, bytes], Response]) -> Route:
    async def answer(request: Request) -> Response:
        media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        try:
            actor = await run_in_threadpool(_sender, request)
            encoding = request.headers.get("content-encoding", "identity").strip().lower()
            body = await run_in_threadpool(_unpacked, await _body(request), encoding)
            return await run_in_threadpool(handle, actor, media_type, body)
        except ClientDisconnect:
            return Response(status_code=400)
        except _Refused as refused:
            return _error(refused.status, refused)
        except REFUSALS as error:
            # Exporters retry a 503, and the store may be usable again by then.
            return _error(400 if isinstance(error, InputError) else 503, error)

    return Route(path, answer, methods=["POST"])


def _sender(request: Request) -> Actor:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    try:
        return bearer_of(workspace(), token.strip() if scheme.lower() == "bearer" else "")
    except InputError as error:
        raise _Refused(401, str(error)) from None


async def _body(request: Request) -> bytes:
    _check_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        _check_size(len(body))
    return bytes(body)


def _unpacked(body: bytes, encoding: str) -> bytes:
    if encoding not in ("identity", "gzip"):
        raise _Refused(415, f"The encoding '{encoding:.40}' is not read. Use gzip, or none.")
    # Unpacked here even if it was not declared, or an import would do so with no limit.
    if encoding == "gzip" or body.startswith(_GZIP_MAGIC):
        try:
            with gzip.open(io.BytesIO(body)) as packed:
                body = packed.read(_LARGEST_REQUEST + 1)
        except (OSError, EOFError, zlib.error):
            raise _Refused(400, "The body is not whole gzip data. Send it again.") from None
        _check_size(len(body))
        if body.startswith(_GZIP_MAGIC):
            raise _Refused(400, "The body is gzipped twice. Compress it once.")
    return body


def _check_size(size: int) -> None:
    if size > _LARGEST_REQUEST:
        problem = f"The request is over the limit of {LARGEST_REQUEST_MB} MB, packed or unpacked."
        raise _Refused(413, f"{problem} Send smaller batches, or use `casewright import`.")


def _error(status: int, error: Exception) -> Response:
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"message": str(error)}, status, challenge)


ROUTES = [
    _route("/v1/conversations", partial(_records, receive_conversations)),
    _route("/v1/feedback", partial(_records, receive_feedback)),
    _route("/v1/traces", _traces),
]
