"""The review desk: one browser component that draws and handles keys. The rules stay in Python.

Native widgets do not send text until their box loses focus, so a save by key would lose it. The
component keeps drafts and an outbox in the browser, and talks to the routes in `api`. Going through
reruns instead would let one slow model call hold up every save.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

STATIC = Path(__file__).with_name("static")

_LOADER = """
const { mount } = await import(new URL("/desk/static/desk.js", location.href));
export default mount;
"""


@cache
def component() -> Callable[..., Any]:
    css = (STATIC / "desk.css").read_text(encoding="utf-8")
    return st.components.v2.component("review_desk", js=_LOADER, css=css, isolate_styles=False)
