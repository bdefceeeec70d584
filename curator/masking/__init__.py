"""The one masking function. The workspace keeps originals, and what leaves it passes through."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from curator.masking.masker import Masker
from curator.masking.rules import Rules
from evaluator import jsontext

_MOST_PASSES = 4


class Masked(NamedTuple):
    """`originals` gives, for each placeholder, what it replaced."""

    value: Any
    originals: dict[str, str]


def mask(
    value: Any, rules: Rules, within: Any = None, replacements: Mapping[str, str] | None = None
) -> Masked:
    """A copy of a JSON value with personal data replaced, under one map of placeholders.

    Values that are masked `within` the same conversation share their map. `replacements` are
    further texts to mask, each with the value to put in its place, or "" for a placeholder.
    """
    replacements = replacements or {}
    source = jsontext.as_text(value if within is None else within)
    masker = Masker(rules.allowing(replacements.values()), source, replacements)
    if within is not None:
        _until_settled(masker, within)
    return Masked(_until_settled(masker, value), masker.originals)


def _until_settled(masker: Masker, value: Any) -> Any:
    """A name may come before the field that gives it away, so what is learnt is applied again."""
    masked = masker.walk(value)
    for _ in range(_MOST_PASSES if masker.has_found_any else 0):
        value, masked = masked, masker.walk(masked)
        if masked == value:
            break
    return masked
