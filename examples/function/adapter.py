"""Connects the router to casewright."""

from typing import Any

from router import build_router

route = build_router()


def invoke(request: dict[str, Any]) -> dict[str, Any]:
    said = [message["content"] for message in request["messages"] if message["role"] == "user"]
    routing = route(said)
    return {"text": routing.answer, "fields": {"team": routing.team}}
