"""Finds personal data by the key that it stands under, such as `dob` or `first_name`."""

import re
from collections.abc import Collection
from functools import lru_cache

_PEOPLE = "user|customer|contact|client|passenger|guest|patient|author|sender|recipient|requester"
_KINDS = {
    "birth_date": r"dob|dateofbirth|birth(?:date|day)|出生日期|生日",
    "name": rf"(?:first|last|middle|given|full|sur|cardholder|{_PEOPLE})name"
    r"|people|姓名|收件人|联系人",
    "street": r"(?:home|billing|shipping|delivery|mailing|postal|street)?"
    r"address(?:es|(?:line)?\d)?|street|(?:收货|家庭)?地址|住址",
    "secret": r"(?:x?api|secret|private|access)key|(?:api|access|auth|refresh|id|session)token"
    r"|password|passwd|(?:client)?secret|authorization|密码",
    "other": r"ssn|socialsecurity(?:number)?|passport(?:number|no)?|nationalid|taxid|cvv|cvc"
    r"|zip(?:code)?|post(?:al)?code|ipaddress|身份证号?|邮编",
}
_KEY = re.compile("|".join(f"(?P<{kind}>{keys})" for kind, keys in _KINDS.items()))
_PERSON = re.compile(rf"(?:{_PEOPLE})s?")
_CONTACT_DETAILS = {"email", "phone", "mobile", "dob"}
# What a device's address looks like, and parts of a postal one that identify nobody.
_NOT_POSTAL = re.compile(r"0[xX][\da-fA-F]+|\d{1,3}|[\da-fA-F]{2}h")
_COARSE = {"country", "countrycode", "state", "province", "type", "label"}

MAY_HOLD_KEYS = re.compile(
    r"name|addr|street|dob|birth|people|key|token|passw|passport|secret|authoriz|ssn"
    r"|social|national|tax|cv[vc]|zip|post|姓名|件人|系人|址|生日|密码|身份证|邮编"
)


def kind_under(
    key: str, parent: str, inherited: str | None, siblings: Collection[str]
) -> str | None:
    """The kind of personal data that a key's value is, if any. `inherited` is its parent's kind."""
    normal = _normal(key)
    if normal == "name" and (_PERSON.fullmatch(_normal(parent)) or _is_a_person(siblings)):
        return "name"
    if own := _own_kind(normal):
        return own
    if inherited == "street":
        return None if normal in _COARSE else "street" if normal.startswith("line") else "other"
    return inherited


def is_personal(kind: str, value: str) -> bool:
    return bool(value.strip()) and not (kind == "street" and _NOT_POSTAL.fullmatch(value))


def _is_a_person(siblings: Collection[str]) -> bool:
    return any(_normal(key) in _CONTACT_DETAILS for key in siblings)


@lru_cache(1024)
def _own_kind(normal: str) -> str | None:
    match = _KEY.fullmatch(normal)
    return match.lastgroup if match else None


@lru_cache(1024)
def _normal(key: str) -> str:
    return re.sub(r"[\s_-]", "", key.lower())
