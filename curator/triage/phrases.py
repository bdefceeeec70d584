"""Finds the listed phrases in a message, in one pass over it."""

import itertools
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from string import ascii_lowercase, digits

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

# Where a phrase starts and ends, in the bytes that were searched.
Place = tuple[int, int]

_START, _END = "\x02", "\x03"
_IN_A_WORD = frozenset((ascii_lowercase + digits + "_").encode())
_CHOICES = re.compile(r"\{(.*?)\}")
_PASTED = re.compile(
    rb"```.*?(?:```|\Z)|(?<=[\n\x02])"
    rb"(?:>|\[?\d{4}-\d\d-\d\d[ t]\d\d:\d\d:\d\d|\[(?:error|warn|info|debug)\w*\])[^\n]*",
    re.DOTALL,
)
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[。！？\n]")
_REACH = 80


class Phrasebook:
    """The phrases for one role. A team's `own` are literal, and win over the listed ones."""

    def __init__(self, role: str, own: Mapping[str, Sequence[str]]) -> None:
        listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
        kinds = {
            phrase: kind
            for kind, patterns in listed[role].items()
            for pattern in patterns
            for phrase in _expanded(pattern)
        }
        teams = {phrase.lower(): kind for kind, phrases in own.items() for phrase in phrases}
        kinds |= teams | {_START + it: kind for it, kind in teams.items() if _START + it in kinds}
        # A match at the very start comes first, and "^no" would hide "no help".
        openers = tuple(phrase[1:] for phrase in kinds if phrase[0] == _START)
        kinds = {_START + it: kind for it, kind in kinds.items() if it.startswith(openers)} | kinds
        spelled = {
            phrase.replace("'", mark).encode(): kind
            for phrase, kind in kinds.items()
            for mark in ("'", "’", "")
            if phrase != "'"
        }
        self._entries = [
            (kind, phrase[0] in _IN_A_WORD, phrase[-1] in _IN_A_WORD)
            for phrase, kind in spelled.items()
        ]
        self._matches = BytesAhoCorasick(
            list(spelled), MatchKind.LeftmostLongest, implementation=Implementation.DFA
        ).find_matches_as_indexes

    def find(self, text: str) -> dict[str, Place]:
        """The first phrase of each kind, leaving out any inside a word or a pasted block."""
        searched = _searchable(text)
        if "\n" in text or "`" in text:
            searched = _PASTED.sub(lambda pasted: bytes(len(pasted[0])), searched) + b"\0"
        found: dict[str, Place] = {}
        for entry, start, end in self._matches(searched):
            kind, opens_a_word, closes_a_word = self._entries[entry]
            if not (
                kind in found
                or (closes_a_word and searched[end] in _IN_A_WORD)
                or (opens_a_word and searched[start - 1] in _IN_A_WORD)
            ):
                found[kind] = start, end
        return found


def sentence_around(text: str, place: Place) -> str:
    searched = _searchable(text)
    first, last = (len(searched[1:edge].decode()) for edge in place)
    start = max(0, first - _REACH)
    for earlier in _SENTENCE_END.finditer(text, start, first):
        start = earlier.end()
    later = _SENTENCE_END.search(text, last - 1, last + _REACH)
    return text[start : later.end() if later else last + _REACH].strip()


def _searchable(text: str) -> bytes:
    # İ is the one letter that is longer in lower case, which would shift every place after it.
    return f"{_START}{text}{_END}".replace("İ", "I").lower().encode()


def _expanded(pattern: str) -> Iterator[str]:
    choices = (part.split("|") for part in _CHOICES.split(pattern.replace("^", _START)))
    return map("".join, itertools.product(*choices))
