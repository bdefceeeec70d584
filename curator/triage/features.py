"""Conversations as numbers to learn from: their cues and shape, and their hashed wording."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from curator.conversation import Conversation
from curator.triage.cues import WEIGHTS, Cues, log_odds

Numbers = NDArray[np.float64]

WORDING_BITS = 20

_MESSAGE_START = "\x02"
_PARTS = 3
_LONGEST_MESSAGE = 1000
_LONGEST_PART = 8000
_FIRST_SYMBOL = 0x2000  # Alphabets come before it. From here on, each character is a word.
_SPACE, _SYMBOL, _LETTER = range(3)
_CLASSES = np.array(
    [
        _LETTER if it.isalnum() else _SPACE if it.isspace() else _SYMBOL
        for it in map(chr, range(_FIRST_SYMBOL))
    ]
    + [_SYMBOL],
    np.uint8,
)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_BY_POSITION = np.cumprod(np.full(16, _MIXER))


class Features(NamedTuple):
    """A row for each conversation."""

    log_odds: Numbers
    measures: Numbers
    wording: csr_array


def features_of(conversations: Sequence[Conversation], cues: Sequence[Cues]) -> Features:
    parts = [_parts(conversation) for conversation in conversations]
    counts = [
        [each.get(cue, 0) for cue in WEIGHTS] + _shape(conversation, said)
        for conversation, each, said in zip(conversations, cues, parts, strict=True)
    ]
    texts = [_joined(part) for said in parts for part in said]
    return Features(np.array([*map(log_odds, cues)]), np.log1p(counts), _wording(texts))


def _parts(conversation: Conversation) -> list[list[str]]:
    """What the user said, what the agent said and called, and how it ended."""
    user: list[str] = []
    agent: list[str] = []
    for message in conversation["messages"]:
        if message["role"] == "user":
            user.append(message["content"])
        elif message["role"] == "assistant":
            if "tool_calls" in message:
                agent += (call["name"] for call in message["tool_calls"])
            if message["content"]:
                agent.append(message["content"])
    return [user, agent, user[-1:] + agent[-1:]]


def _shape(conversation: Conversation, said: list[list[str]]) -> list[float]:
    """These say nothing in general, but often do within one team's conversations."""
    shape: list[float] = [conversation["messages"][-1]["role"] == "user"]
    for texts in said[:2]:
        whole = "".join(texts)
        questions = whole.count("?") + whole.count("？")
        exclamations = whole.count("!") + whole.count("！")
        shape += [len(texts) ** 2, len(whole) / (len(texts) or math.inf), questions, exclamations]
    return shape


def _joined(texts: list[str]) -> str:
    cut = _MESSAGE_START.join([text[:_LONGEST_MESSAGE] for text in texts])
    return _MESSAGE_START + cut[-_LONGEST_PART:].lower()


def _wording(texts: list[str]) -> csr_array:
    """Which words and pairs of words each conversation has, told apart by the part they are in."""
    words, starts = _hashed_words("".join(texts))
    text_starts = np.cumsum([0, *map(len, texts)])
    words_in_each = np.diff(np.searchsorted(starts, text_starts))
    rows, parts = (np.repeat(it, words_in_each) for it in np.divmod(np.arange(len(texts)), _PARTS))
    words = (words + parts.astype(np.uint64)) * _MIXER
    pairs = ((words[:-1] >> np.uint64(7)) ^ words[1:]) * _MIXER
    is_pair = parts[:-1] == parts[1:]

    columns = np.concatenate([words, pairs[is_pair]]) >> np.uint64(64 - WORDING_BITS)
    cells = np.concatenate([rows, rows[1:][is_pair]]) << WORDING_BITS | columns.astype(np.int64)
    cells.sort()
    cells = cells[np.diff(cells, prepend=-1) != 0]
    count, width = len(texts) // _PARTS, 1 << WORDING_BITS
    row_starts = np.searchsorted(cells, np.arange(count + 1) * width)
    return csr_array((np.ones(len(cells)), cells & (width - 1), row_starts), (count, width))


def _hashed_words(text: str) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """A hash of each word, and where it starts. In arrays this takes a fifth of a regex's time."""
    characters = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    classes = _CLASSES.take(characters, mode="clip")
    is_letter = classes == _LETTER
    is_start = classes != _SPACE
    is_start[1:] &= ~(is_letter[1:] & is_letter[:-1])
    starts = np.flatnonzero(is_start)
    positions = np.arange(len(text)) - np.repeat(starts, np.diff(starts, append=len(text)))
    terms = characters * (classes != _SPACE) * _BY_POSITION[positions & (len(_BY_POSITION) - 1)]
    return np.add.reduceat(terms, starts), starts
