"""Finds personal data by the key that it stands under, such as `dob` or `first_name`."""

import re
from collections.abc import Collection
from functools import lru_cache

_PEOPLE = "user|customer|contact|client|passenger|guest|patient|author|sender|recipient|requester"
_NOT_POSTAL = "mail|ip|mac|i2c|bus|reg|register|base|memory|device|slave|web|host|server|邮箱|器|网"
_KINDS = {
    "birth_date": r".*(?:dob|dateofbirth|birthdate|birthday|出生日期|生日)",
    "name": rf".*(?:first|last|middle|given|full|sur|holder|billing|shipping|{_PEOPLE})name"
    r"|.*(?:姓名|收件人|收货人|联系人|持卡人)|people",
    # Such a key may as well hold an id, or a whole record.
    "maybe_name": rf"{_PEOPLE}|客户|用户",
    "street": rf"(?!.*(?:{_NOT_POSTAL})(?:address|地址))(?:.*address(?:es|(?:line)?\d)?|.*[地住]址)"
    r"|mailaddress|.*street|(?:ship|bill|deliver)to",
    "secret": r".*(?:password|passwd|secret|密码)",
    "token": r".*(?:(?:api|secret|private|access)key|(?<!page)(?<!next)token)|authorization",
    "other": r"ssn|socialsecurity(?:number)?|passport(?:number|no)?|nationalid|taxid|.*cv[vc]"
    r"|(?:billing|shipping)?(?:zip(?:code)?|post(?:al)?code)|ipaddress|身份证号?|邮编",
}
_KEY = re.compile("|".join(f"(?P<{kind}>{keys})" for kind, keys in _KINDS.items()))
_PERSON = re.compile(rf"(?:{_PEOPLE})s?|(?:ship|bill|deliver)to|.*address")
_THING = re.compile(r"(?:order|product|item|part|tool|company|store|supplier|plan)s?")
_CONTACT_DETAILS = {"email", "phone", "mobile", "dob"}
_ADDRESS_LINE = re.compile(r"line\d?|detail|详情")
_ADDRESS_PART = re.compile(
    r"city|town|district|house.*|apartment|apt|unit|suite|building|市|区|街道"
)
_LOOKS_LIKE_A_NAME = re.compile(r"(?:[A-ZÀ-Ý][a-zà-ÿ'’-]+ ){1,3}[A-ZÀ-Ý][a-zà-ÿ'’-]+|[一-鿿]{2,4}")

MAY_HOLD_KEYS = re.compile(
    rf"name|addr|street|dob|birth|people|key|token|passw|passport|secret|authoriz|ssn|{_PEOPLE}"
    r"|social|national|tax|cv[vc]|zip|post|_to\b|姓名|人|址|生日|密码|身份证|邮编|客户|用户"
)


def kind_under(
    key: str, parent: str, inherited: str | None, siblings: Collection[str]
) -> str | None:
    """The kind of personal data that a key's value may be. `inherited` is its parent's kind."""
    normal = _normal(key)
    if normal == "name" and _is_a_person(_normal(parent), siblings):
        return "name"
    if own := _own_kind(normal):
        return own
    if inherited == "street":
        is_line, is_part = _ADDRESS_LINE.fullmatch(normal), _ADDRESS_PART.fullmatch(normal)
        return "street" if is_line else "other" if is_part else None
    is_part_of_it = inherited == "birth_date" or normal in ("first", "last", "given", "family")
    return inherited if is_part_of_it else None


def confirmed(kind: str, value: str) -> str | None:
    """The value's kind, if it looks as its key suggests. A chip has an address and a full name."""
    has_digit, words = any(map(str.isdigit, value)), value.split()
    match kind:
        case "name":
            is_personal = (
                not value.isdigit() and not (has_digit and len(words) > 1) and len(words) < 7
            )
        case "maybe_name":
            kind, is_personal = "name", bool(_LOOKS_LIKE_A_NAME.fullmatch(value))
        case "street":
            is_personal = (len(words) > 1 or not value.isascii()) and not value.startswith("0x")
        case "token":
            kind, is_personal = "secret", len(value) >= 16 or (has_digit and len(value) >= 8)
        case _:
            is_personal = True
    return kind if is_personal and words else None


def _is_a_person(parent: str, siblings: Collection[str]) -> bool:
    if _PERSON.fullmatch(parent):
        return True
    return not _THING.fullmatch(parent) and any(
        _normal(key) in _CONTACT_DETAILS for key in siblings
    )


@lru_cache(1024)
def _own_kind(normal: str) -> str | None:
    match = _KEY.fullmatch(normal[-60:])
    return match.lastgroup if match else None


@lru_cache(1024)
def _normal(key: str) -> str:
    return re.sub(r"[\s_-]", "", key.lower())
