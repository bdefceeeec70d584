"""Serves the app, with our own routes beside Streamlit's."""

import tomllib
import webbrowser
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import Path
from threading import Thread
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from curator.ui import downloads, language, live_api
from curator.ui.desk import api
from curator.ui.guard import LoopbackOnly, is_loopback
from curator.ui.main import main
from curator.ui.session import workspace
from evaluator.faults import refusal

ROUTES = [*api.ROUTES, *downloads.ROUTES, *language.ROUTES, *live_api.ROUTES]
MIDDLEWARE = [Middleware(LoopbackOnly)]


def serve(host: str, port: int | None, *, open_browser: bool) -> None:
    if not is_loopback(host):
        problem = f"'{host}' is not a loopback address, and the app has no sign-in"
        raise refusal("--host", problem, "Leave it out, and reach the app through an SSH tunnel.")
    _ = workspace().store  # One that cannot be opened is reported here, and not on every page.

    @asynccontextmanager
    async def started(_: st.App) -> AsyncIterator[None]:
        url = f"http://{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}"
        print(f"casewright is at {url}", flush=True)
        if open_browser:
            Thread(target=webbrowser.open, args=[url], daemon=True).start()
        yield

    settings = tomllib.loads(Path(__file__).with_name("streamlit.toml").read_text(encoding="utf-8"))
    config = dict(_flattened(settings)) | {
        "server.address": host,
        "logger.hideWelcomeMessage": True,
    }
    app = st.App(main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=started)
    app.run(config=config | ({} if port is None else {"server.port": port}))


def _flattened(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
