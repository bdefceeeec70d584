"""The language that text is shown in: English, unless whoever shows it supplies a translation."""

from collections.abc import Callable
from contextvars import ContextVar

translation: ContextVar[Callable[[str], str]] = ContextVar("translation", default=str)


def t(text: str, /, **values: object) -> str:
    translated = translation.get()(text)
    return translated.format(**values) if values else translated
