"""Whether two conversations say the same thing, and the keys that find likely pairs quickly."""

import re
from array import array
from hashlib import blake2b
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel
from rapidfuzz.utils import default_process
from rensa import RMinHash

from evaluator import jsontext
from evaluator.messages import Message

_LEAST_LIKENESS = 88
# In a long thread, a whole new complaint is a small share of the text.
_MOST_EDITS_BY_USER = 30

_BANDS, _HASHES_IN_BAND, _HASH_BYTES, _SEED = 8, 3, 4, 1
_SKETCHED_BYTES_AT_EACH_END = 120
_ALL_BUT_DIGITS = bytes(byte for byte in range(256) if byte not in b"0123456789")

_TOKEN = re.compile(r"[a-z0-9]+|\S")
_CODE = re.compile(r"-?[a-z0-9]+(?:[-_./][a-z0-9]+)*|[$€£¥%]|\w")
_DECISIVE = re.compile(
    r".*[\d$€£¥%].*|.+[-_].+|[零〇一二两三四五六七八九十百千万亿半不没无未别]|no|not|never|cannot|t"
    r"|zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|half"
    r"|(?:thir|four|for|fif|six|seven|eigh|nine)(?:teen|ty)|hundred|thousand|million"
    r"|first|second|third"
)
_BESIDE_A_NUMBER = re.compile(r"(?<![a-z])[a-z]{1,2}(?= \d)|(?<=\d )[a-z]{1,3}(?![a-z])")
_NOT_COUNTING = re.compile("一[下些点直样起定般]")


class Wording(NamedTuple):
    """What the user wrote, and what the agent said and called. Prompts and results are left out."""

    asked: str
    answered: str

    @classmethod
    def of(cls, messages: list[Message]) -> "Wording":
        asked, answered = [], []
        for message in messages:
            if message["role"] == "user":
                asked.append(message["content"])
            elif message["role"] in ("assistant", "human_agent"):
                answered.append(message["content"])
                for call in message.get("tool_calls", ()):
                    answered += [call["name"], jsontext.as_text(call["arguments"])]
        return cls("\n".join(asked).lower(), "\n".join(answered).lower())


class Sketch(NamedTuple):
    """Near-duplicates have the same `digits`, and very probably share a band of `hashes`."""

    digits: str
    hashes: bytes

    def bands(self) -> list[bytes]:
        digits, width = self.digits.encode(), _HASHES_IN_BAND * _HASH_BYTES
        return [digits + self.hashes[at : at + width] for at in range(0, len(self.hashes), width)]


def fingerprint(wording: Wording) -> tuple[str, Sketch]:
    """A digest that only identical wordings share, and a sketch that similar ones do."""
    sides = [side.encode() for side in wording]
    whole, minhash = b"\0".join(sides), RMinHash(_BANDS * _HASHES_IN_BAND, _SEED)
    for side in sides:
        tokens = _TOKEN.findall(default_process(_ends(side)))
        minhash.update(list(map(" ".join, pairwise(["", *tokens, ""]))))
    digits = whole.translate(None, _ALL_BUT_DIGITS)
    return _digest(whole), Sketch(_digest(digits), array("I", minhash.digest()).tobytes())


def are_alike(one: Wording, other: Wording) -> bool:
    """Each side is held to it apart, or one long stock reply would join different questions."""
    asked = _plain(one.asked), _plain(other.asked)
    return (
        Indel.distance(*asked, score_cutoff=_MOST_EDITS_BY_USER) <= _MOST_EDITS_BY_USER
        and fuzz.ratio(*asked) >= _LEAST_LIKENESS
        and fuzz.ratio(one.answered, other.answered, processor=_plain) >= _LEAST_LIKENESS
        and all(a == b or _decisive(a) == _decisive(b) for a, b in zip(one, other, strict=True))
    )


def _plain(text: str) -> str:
    """Without punctuation and spacing, unless there is nothing else, as in a lone emoji."""
    return default_process(text).replace(" ", "") or text


def _decisive(text: str) -> list[str]:
    """Numbers, part numbers, units and negations: a letter or two that changes what is meant."""
    words = filter(_DECISIVE.fullmatch, _CODE.findall(_NOT_COUNTING.sub("", text)))
    return [*words, *_BESIDE_A_NUMBER.findall(text)]


def _ends(text: bytes) -> str:
    size = _SKETCHED_BYTES_AT_EACH_END
    return (text[:size] + text[size:][-size:]).decode(errors="ignore")


def _digest(text: bytes) -> str:
    return blake2b(text, digest_size=8).hexdigest()
