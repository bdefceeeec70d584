"""The routes that the desk's component calls. Each parses, calls a service and answers in JSON."""

from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from curator.review import leases
from curator.review.decisions import AnyDecision, decide
from curator.review.desk import Draft, inspect_draft, open_case, open_conversation
from curator.review.drafting import suggest_case
from curator.review.proving import prove
from curator.review.trying import try_case
from curator.triage.inbox import InboxFilter
from curator.ui.desk import STATIC, views
from curator.ui.language import speak_to
from curator.ui.markup import render, told
from curator.ui.session import here, refresh_in_background
from curator.workspace import REFUSALS
from evaluator import jsontext
from evaluator.faults import InputError

Asked = TypeVar("Asked", bound=BaseModel)

_DECISION: TypeAdapter[AnyDecision] = TypeAdapter(AnyDecision)


class Outbox(BaseModel):
    decisions: list[dict[str, Any]]


class Desk(Outbox):
    desk: str


class Sync(Desk):
    wanted: InboxFilter
    opened: str | None
    have: list[str]


class StoredCase(BaseModel):
    dataset: str
    case: str


class OneReply(BaseModel):
    conversation: str
    at: int


class Attempt(Draft):
    agent: str


def _deliver(asked: Outbox) -> dict[str, Any]:
    """For each decision, why it was refused. An empty list acknowledges it."""
    refusals: dict[str, list[str]] = {}
    for decision in asked.decisions:
        try:
            decide(*here(), _DECISION.validate_python(decision))
            refusals[decision["id"]] = []
        except (InputError, ValidationError) as error:
            refusals[str(decision.get("id"))] = told(error)
    if refusals:
        refresh_in_background()
    return {"refusals": refusals}


def _sync(asked: Sync) -> dict[str, Any]:
    delivered = _deliver(asked)
    hand = leases.deal(*here(), asked.desk, asked.wanted, asked.opened)
    missing = (open_conversation(*here(), key) for key in hand.ids if key not in asked.have)
    return delivered | {"hand": hand, "items": [views.conversation_view(each) for each in missing]}


def _leave(asked: Desk) -> None:
    _deliver(asked)
    leases.release(*here(), asked.desk)


def _case(asked: StoredCase) -> dict[str, Any]:
    return views.case_view(asked.dataset, open_case(*here(), asked.dataset, asked.case))


def _inspect(asked: Draft) -> dict[str, Any]:
    return views.inspection_view(inspect_draft(*here(), asked))


def _preview(asked: Draft) -> dict[str, str]:
    return {"html": render("desk.as_published", inspect_draft(*here(), asked).case)}


def _suggest(asked: OneReply) -> object:
    return suggest_case(*here(), asked.conversation, asked.at)


def _prove(asked: Draft) -> dict[str, str]:
    case = inspect_draft(*here(), asked).case
    return {"html": render("desk.proof", prove(*here(), [case])[0], case)}


def _try(asked: Attempt) -> dict[str, str]:
    case = inspect_draft(*here(), asked).case
    trial = try_case(*here(), case, asked.dataset, asked.agent)
    return {"html": render("desk.tried", asked.agent, trial, case)}


def _route(name: str, shape: type[Asked], handle: Callable[[Asked], object]) -> Route:
    async def answer(request: Request) -> Response:
        speak_to(request.cookies, request.headers)
        try:
            asked = shape.model_validate(jsontext.loads((await request.body()).decode()))
        except (ValueError, RecursionError) as error:
            return _json({"faults": told(error)}, 400)
        try:
            return _json(await run_in_threadpool(handle, asked), 200)
        except REFUSALS as error:
            return _json({"faults": told(error)}, 422 if isinstance(error, InputError) else 503)

    return Route(f"/desk/{name}", answer, methods=["POST"])


def _json(value: object, status: int) -> Response:
    return Response(jsontext.dumps(value), status, media_type="application/json")


class _Scripts(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "no-cache"  # Or an upgrade would meet the old scripts.
        return response


ROUTES: list[BaseRoute] = [
    _route("sync", Sync, _sync),
    _route("deliver", Outbox, _deliver),
    _route("leave", Desk, _leave),
    _route("case", StoredCase, _case),
    _route("inspect", Draft, _inspect),
    _route("preview", Draft, _preview),
    _route("suggest", OneReply, _suggest),
    _route("prove", Draft, _prove),
    _route("try", Attempt, _try),
    Mount("/desk/static", _Scripts(directory=STATIC)),
]
