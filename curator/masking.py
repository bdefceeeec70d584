"""The one masking function: e-mail addresses, phone numbers and card numbers become placeholders.

Placeholders keep the shape of what they replace, so a case still makes sense to an agent, and come
from ranges that belong to nobody. Part numbers, dates, prices and measurements are left alone: they
are what the cases test.
"""

import itertools
import re
import unicodedata
from collections.abc import Callable
from typing import Any, TypeVar

from stdnum import luhn

from evaluator import jsontext

Value = TypeVar("Value")

# Tool results are often JSON text, where \n or \u4e2d may come just before what is sought.
_AFTER_ESCAPE = r"(?<=\\[nrt])|(?<=\\u[0-9a-fA-F]{4})"
_EMAIL = re.compile(
    rf"(?:{_AFTER_ESCAPE}|(?<![A-Za-z0-9_%+\\-]))(?:[A-Za-z0-9_À-ɏ][A-Za-z0-9_À-ɏ.%+'-]{{0,63}})"
    r"@(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}(?![A-Za-z])"
)
_LONG_NUMBER = re.compile(r"\d(?:[ \u00a0().\-–]{0,3}\d){6}")
_START = rf"(?:{_AFTER_ESCAPE}|(?<![A-Za-z\d_$€£¥#])(?<![A-Za-z\d][-.]))"
_END = r"(?![A-Za-z\d]|[-.]\d)"
_GAP = r"[ \u00a0.\-–]"
_CARD = re.compile(
    rf"{_START}(?:\d{{13,19}}|\d{{4}}({_GAP})(?:\d{{4}}\1\d{{4}}\1\d{{4}}(?:\1\d{{3}})?"
    rf"|\d{{6}}\1\d{{4,5}})){_END}"
)
_PHONE = re.compile(
    rf"{_START}(?:(?P<international>\+\d(?:[ \u00a0().\-–]{{0,3}}\d){{6,16}})"
    rf"|(?P<chinese>(?:(?:00)?86{_GAP}?)?1[3-9]\d{_GAP}?\d{{4}}{_GAP}?\d{{4}}|0\d{{2,3}}-\d{{7,8}})"
    rf"|(?P<american>(?:1{_GAP}?)?(?:\(\d{{3}}\){_GAP}?\d{{3}}{_GAP}?|\d{{3}}{_GAP}\d{{3}}{_GAP})\d{{4}})"
    rf"|(?P<other>\(?\d(?:[ ()\-]{{0,2}}\d){{6,12}}))(?:{_END}|(?=x\d))"
)
_PHONE_WORDS = re.compile(
    r"(?:phone|\btel\b|mobile|\bcell\b|\bfax\b|whatsapp|\b(?:call|text|reach|ring) (?:me|us)"
    r"|my number|电话|手机|联系方式|座机)(?:(?!order|part|订单)[^\d.!?。,，]){0,25}$",
    re.IGNORECASE,
)
_PART_WORDS = re.compile(
    r"(?:order|part|sku|mpn|serial|tracking|invoice|订单|单号|型号|料号)"
    r"(?:[ _]?(?:no\.?|number|id|号))?(?: is)?[\s\"':：#是为]{0,5}$",
    re.IGNORECASE,
)
_DATE = re.compile(r"(?:19|20)\d\d-\d\d-\d\d|\d\d-\d\d-(?:19|20)\d\d")
_PLACEHOLDER = re.compile(
    r"user\d+@example\.com|\+1-\d{3}-555-01\d\d|1(?:20255501|00000)\d{2,5}|40000000000\d{5}"
)
_FIRST_AREA_CODE = 202


def mask(value: Value, within: Any = None) -> Value:
    """A copy of a JSON value with personal data replaced, under one map of placeholders.

    Values that are masked `within` the same conversation share their map.
    """
    masker = _Masker(jsontext.as_text(value if within is None else within))
    masker.walk(within, "")
    masked: Value = masker.walk(value, "")
    return masked


class _Masker:
    def __init__(self, whole: str) -> None:
        self._whole = whole
        self._placeholders: dict[str, str] = {}
        self._counters = {kind: itertools.count(1) for kind in ("email", "phone", "card")}

    def walk(self, value: Any, key: str) -> Any:
        if isinstance(value, str):
            return self._text(value, key)
        if isinstance(value, dict):
            return {self._text(name, ""): self.walk(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self.walk(item, key) for item in value]
        if type(value) is int and (masked := self._text(str(value), key)) != str(value):
            return int(_digits(masked))
        return value

    def _text(self, text: str, key: str) -> str:
        if "@" in text:
            text = _EMAIL.sub(self._email, text)
        if _LONG_NUMBER.search(text):
            text = _CARD.sub(lambda match: self._card(match, key), text)
            text = _PHONE.sub(lambda match: self._phone(match, key), text)
        return text

    def _email(self, match: re.Match[str]) -> str:
        if _PLACEHOLDER.fullmatch(match[0]):
            return match[0]
        return self._placeholder("email", match[0].lower(), lambda n: f"user{n}@example.com")

    def _card(self, match: re.Match[str], key: str) -> str:
        digits = _digits(match[0])
        if len(digits) == 19 and match[1] and not luhn.is_valid(digits):
            digits = digits[:16]  # The last three were the security code, which goes too.
        is_card = digits[0] in "23456" and luhn.is_valid(digits)
        if not is_card or _PLACEHOLDER.fullmatch(digits) or _PART_WORDS.search(_before(match, key)):
            return match[0]
        return self._placeholder("card", digits, lambda n: f"40000000000{n:05d}")

    def _phone(self, match: re.Match[str], key: str) -> str:
        written, rest = match[0], ""
        if match["international"]:
            written = _international_prefix(written)
            rest = _PHONE.sub(lambda later: self._phone(later, key), match[0][len(written) :])
        if not written:
            return match[0]
        digits = _digits(written)
        identity = digits[-10:]
        is_known = identity in self._placeholders
        if _PLACEHOLDER.fullmatch(written) or not (
            is_known or _is_phone(match, _before(match, key))
        ):
            return match[0]
        placeholder = self._placeholder(
            "phone", identity, _chinese if match["chinese"] else _american
        )
        # A bare number may be a JSON number, which has to stay one.
        is_bare_json = written.isdigit() and re.search(r'":\s*\[?$', _before(match, ""))
        return (_digits(placeholder) if is_bare_json else placeholder) + rest

    def _placeholder(self, kind: str, identity: str, shape: Callable[[int], str]) -> str:
        if identity not in self._placeholders:
            unused = (shape(n) for n in self._counters[kind] if shape(n) not in self._whole)
            self._placeholders[identity] = next(unused)
        return self._placeholders[identity]


def _american(number: int) -> str:
    return f"+1-{_FIRST_AREA_CODE + number // 100}-555-01{number % 100:02d}"


def _chinese(number: int) -> str:
    return f"100000{number:05d}"


def _is_phone(match: re.Match[str], before: str) -> bool:
    if match["international"]:
        return True
    if _PHONE_WORDS.search(before):
        return not _DATE.match(match[0])
    if match["other"] or _PART_WORDS.search(before):
        return False
    if match["american"] and " " in match[0] and not re.search(r"[(\-.]", match[0]):
        return _is_valid(match[0], "US")  # Three numbers in a row may be three measurements.
    return True


def _international_prefix(written: str) -> str:
    """The phone number at the start of `written`, without another number that follows it."""
    import phonenumbers

    ends = [gap.start() for gap in re.finditer(r"\s|$", written)]
    prefixes = [written[:end] for end in reversed(ends)]
    valid = (prefix for prefix in prefixes if _is_valid(prefix, None))
    possible = (p for p in prefixes if phonenumbers.is_possible_number_string(p, "US"))
    return next(valid, None) or next(possible, "")


def _is_valid(written: str, region: str | None) -> bool:
    import phonenumbers

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(written, region))
    except phonenumbers.NumberParseException:
        return False


def _before(match: re.Match[str], key: str) -> str:
    return f"{key}: {match.string[max(0, match.start() - 40) : match.start()]}"


def _digits(text: str) -> str:
    return re.sub(r"\D", "", unicodedata.normalize("NFKC", text))
