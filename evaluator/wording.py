"""How figures are worded, the same in the terminal, the reports and the app."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

_NONE = "n/a"
_MARKDOWN = re.compile(r"[!-/:-@\[-`{-~]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")


def percent(share: float | None) -> str:
    return _NONE if share is None else f"{100 * share:.1f}".removesuffix(".0") + "%"


def points(change: float | None) -> str:
    if change is None:
        return _NONE
    signed = f"{100 * change:+.1f}".removesuffix(".0")
    return f"{'0' if signed[1:] == '0' else signed} points"


def score(value: float | None) -> str:
    return _NONE if value is None else f"{value:.2f}"


def interval(bounds: Sequence[float] | None) -> str:
    return _NONE if bounds is None else f"{100 * bounds[0]:.0f}% to {100 * bounds[1]:.0f}%"


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return f"${cost:.4f}" if 0 < cost < 0.1 else f"${cost:,.2f}"


def duration(ms: float | None) -> str:
    if ms is None:
        return _NONE
    return f"{ms / 1000:,.1f} s" if ms >= 1000 else f"{ms:.0f} ms" if ms >= 10 else f"{ms:.1f} ms"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def words(name: str) -> str:
    return name.replace("_", " ")


def title(name: str) -> str:
    return words(name).title()


def mean_score(dimension: Mapping[str, Any]) -> str:
    if not dimension["attempted"]:
        return "not judged"
    return f"{score(dimension['mean'])} ({dimension['scored']} of {dimension['attempted']} scored)"


def pass_rate(tally: Mapping[str, Any]) -> str:
    judged = f"{tally['decided']} of {tally['trials']} judged"
    if tally["pass_rate"] is None:
        return f"{_NONE} ({judged})"
    return f"{percent(tally['pass_rate'])} ({interval(tally['interval'])}; {judged})"


def printable(text: object) -> str:
    """Text with no control characters, which would drive a terminal or break XML."""
    return _CONTROL.sub("\ufffd", str(text))


def literal_markdown(text: object) -> str:
    """One line of Markdown that shows `text` exactly."""
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(printable(text).split()))
