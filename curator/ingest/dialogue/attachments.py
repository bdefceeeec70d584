"""Replaces inline images and files with a placeholder, wherever in a conversation they are."""

import re

_BASE64 = r"(?:[A-Za-z0-9+/=_-]|\\/)*+(?:\r?\n[A-Za-z0-9+/=]{60,}+)*+"
_DATA_URI = re.compile(
    rf"data:(\w{{1,20}})\\?/[\w.+-]{{1,100}}(?:;[\w=.-]{{1,50}}){{0,3}};base64,{_BASE64}"
)
# How PNG, JPEG, GIF and WebP files start.
_BARE_IMAGE = re.compile(r"(?:iVBORw0KGgo|/9j/|R0lGOD|UklGR)[A-Za-z0-9+/=]{4000,}+")
_LONG_TEXT = 4000


def may_hold_attachments(text: str) -> bool:
    return ";base64," in text or (len(text) > _LONG_TEXT and bool(_BARE_IMAGE.search(text)))


def without_attachments(text: str) -> str:
    if not may_hold_attachments(text):
        return text
    return _BARE_IMAGE.sub("[image]", _DATA_URI.sub(lambda uri: placeholder(uri[1]), text))


def placeholder(media_type: object) -> str:
    kind = str(media_type).partition("/")[0].lower()
    return f"[{kind if kind in ('image', 'audio') else 'file'}]"
