"""Finds the listed phrases in a message, in one pass over it."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

_PASTED = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*", re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[。！？\n]")
_REACH = 80


class Hit(NamedTuple):
    kind: str
    start: int
    end: int


@cache
def _matcher(role: str) -> tuple[AhoCorasick, list[str]]:
    lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))[role]
    kinds = {
        spelling: kind
        for kind, phrases in lists.items()
        for phrase in phrases
        for spelling in (phrase, phrase.replace("'", "’"), phrase.replace("'", ""))
    }
    matcher = AhoCorasick(list(kinds), MatchKind.LeftmostLongest, implementation=Implementation.DFA)
    return matcher, list(kinds.values())


def find_phrases(role: str, text: str) -> Iterator[Hit]:
    """The phrases for this role, leaving out any inside a word or a pasted block."""
    matcher, kinds = _matcher(role)
    lowered = text.replace("İ", "I").lower()  # The one letter that is longer in lower case.
    if matches := matcher.find_matches_as_indexes(lowered):
        lowered = _PASTED.sub(lambda pasted: "\0" * len(pasted[0]), lowered)
    for phrase, start, end in matches:
        if lowered[start] != "\0" and not (
            _splits_word(lowered, start) or _splits_word(lowered, end)
        ):
            yield Hit(kinds[phrase], start, end)


def _splits_word(text: str, position: int) -> bool:
    pair = text[max(0, position - 1) : position + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()


def sentence_around(text: str, hit: Hit) -> str:
    start = max(0, hit.start - _REACH)
    for earlier in _SENTENCE_END.finditer(text, start, hit.start):
        start = earlier.end()
    later = _SENTENCE_END.search(text, hit.end - 1, hit.end + _REACH)
    return text[start : later.end() if later else hit.end + _REACH].strip()
