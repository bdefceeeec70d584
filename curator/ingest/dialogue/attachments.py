"""Replaces inline images and files with a placeholder, wherever in a conversation they are."""

import re

_BASE64 = r"(?:[A-Za-z0-9+/=_-]|\\/)*+(?:\r?\n[A-Za-z0-9+/=]{60,}+)*+"
_DATA_URI = re.compile(
    rf"data:(\w{{1,20}})\\?/[\w.+-]{{1,100}}(?:;[\w=.-]{{1,50}}){{0,3}};base64,{_BASE64}"
)
_IMAGE_OPENINGS = ("iVBORw0KGgo", "/9j/", "R0lGOD", "UklGR")  # PNG, JPEG, GIF and WebP.
_SHORTEST_BARE_IMAGE = 4000
_BARE_IMAGE = re.compile(
    f"(?:{'|'.join(_IMAGE_OPENINGS)})[A-Za-z0-9+/=]{{{_SHORTEST_BARE_IMAGE},}}+"
)


def may_hold_attachments(text: str) -> bool:
    if len(text) > _SHORTEST_BARE_IMAGE and any(opening in text for opening in _IMAGE_OPENINGS):
        return True
    return ";base64," in text


def without_attachments(text: str) -> str:
    if not may_hold_attachments(text):
        return text
    return _BARE_IMAGE.sub("[image]", _DATA_URI.sub(lambda uri: placeholder(uri[1]), text))


def placeholder(media_type: object) -> str:
    kind = str(media_type).partition("/")[0].lower()
    return f"[{kind if kind in ('image', 'audio') else 'file'}]"
