"""The one place where runs and conversations become HTML or Markdown. All text is escaped."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from evaluator import jsontext, wording
from evaluator.aggregators import ALWAYS
from evaluator.reporters import explaining, views
from evaluator.selection import describe_left_out

TEMPLATES = Path(__file__).with_name("templates")


@cache
def environment() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=lambda name: name is None or name.endswith(".html"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "percent": wording.percent,
        "points": wording.points,
        "score": wording.score,
        "interval": wording.interval,
        "dollars": wording.dollars,
        "duration": wording.duration,
        "counted": wording.count,
        "words": wording.words,
        "heading": wording.title,
        "mean_score": wording.mean_score,
        "pass_rate": wording.pass_rate,
        "md": wording.literal_markdown,
        "text": jsontext.as_text,
        "explained": explaining.explained,
        "verdict": explaining.verdict_words,
        "failures_first": views.failures_first,
        "marked": views.marked,
        "outcomes": views.outcomes,
        "pretty": views.pretty,
        "quotes": views.quotes,
        "scored_dimensions": views.scored_dimensions,
        "shown_dimensions": views.shown_dimensions,
        "tags": views.tags,
        "telling_trial": views.telling_trial,
        "left_out": describe_left_out,
    }
    templates.globals["built_in_aggregates"] = list(ALWAYS)
    return templates


def stream(template: str, **values: Any) -> Iterator[bytes]:
    pieces = environment().get_template(template).stream(values)
    pieces.enable_buffering(200)
    return (piece.encode() for piece in pieces)
