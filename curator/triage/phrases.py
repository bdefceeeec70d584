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
    """The phrases for one role. A team's `own` and `ignored` ones are taken literally."""

    def __init__(self, role: str, own: Mapping[str, Sequence[str]], ignored: Sequence[str]) -> None:
        lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))[role]
        listed = {
            it: kind for kind in lists for pattern in lists[kind] for it in _expanded(pattern)
        }
        teams = {it: kind for kind in own for phrase in own[kind] for it in _cased(phrase)}
        harmless = {it: "harmless" for phrase in ignored for it in _cased(phrase)}
        harmless |= {_START + phrase: "harmless" for phrase in harmless}
        # The team's have a pass of their own, where no listed phrase can overlap and hide them.
        self._passes = [_compiled(kinds | harmless) for kinds in (listed, teams) if kinds]

    def find(self, text: str) -> dict[str, Place]:
        """The first phrase of each kind, leaving out any inside a word or a pasted block."""
        searched = f"{_START}{text}{_END}".encode().lower()
        if "\n" in text or "`" in text:
            searched = _PASTED.sub(lambda pasted: bytes(len(pasted[0])), searched)
        found: dict[str, Place] = {}
        for matcher, entries in self._passes:
            for entry, start, end in matcher.find_matches_as_indexes(searched):
                kind, opens_a_word, closes_a_word = entries[entry]
                if not (
                    kind in found
                    or (closes_a_word and searched[end] in _IN_A_WORD)
                    or (opens_a_word and searched[start - 1] in _IN_A_WORD)
                ):
                    found[kind] = start, end
        return found


def sentence_around(text: str, place: Place) -> str:
    searched = f"{_START}{text}".encode()
    first, last = (len(searched[1:edge].decode()) for edge in place)
    start = max(0, first - _REACH)
    for earlier in _SENTENCE_END.finditer(text, start, first):
        start = earlier.end()
    later = _SENTENCE_END.search(text, last - 1, last + _REACH)
    return text[start : later.end() if later else last + _REACH].strip()


def _compiled(kinds: dict[str, str]) -> tuple[BytesAhoCorasick, list[tuple[str, bool, bool]]]:
    # A match at the very start comes first, and "^no" would hide "no help".
    openers = tuple(phrase[1:] for phrase in kinds if phrase[0] == _START)
    kinds = {_START + it: kind for it, kind in kinds.items() if it.startswith(openers)} | kinds
    spelled = {
        spelling.encode().lower(): kind
        for phrase, kind in kinds.items()
        for mark in ("'", "’", "")
        if (spelling := phrase.replace("'", mark))
    }
    matcher = BytesAhoCorasick(list(spelled), MatchKind.LeftmostLongest, Implementation.DFA)
    return matcher, [
        (kind, it[0] in _IN_A_WORD, it[-1] in _IN_A_WORD) for it, kind in spelled.items()
    ]


def _cased(phrase: str) -> list[str]:
    """Messages are lowered as bytes, for speed, which leaves letters outside ASCII alone."""
    phrase = phrase.replace("’", "'")
    return [phrase, phrase.lower(), phrase.upper(), phrase.capitalize(), phrase.title()]


def _expanded(pattern: str) -> Iterator[str]:
    choices = (part.split("|") for part in _CHOICES.split(pattern.replace("^", _START)))
    return map("".join, itertools.product(*choices))
