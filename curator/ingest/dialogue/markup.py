"""The text of a help desk's HTML."""

import re
from collections.abc import Iterable

from curator.ingest.dialogue.attachments import placeholder
from curator.ingest.dialogue.parts import Raw

_TAG = re.compile(
    r"</(?:p|div|a|b|i|span|li|h\d|strong|em|pre|td)>|<(?:p|br|img)[\s/>]", re.IGNORECASE
)
_IMAGE = re.compile(r"<img\b[^<>]*>", re.IGNORECASE)


def body_text(body: object, attachments: Iterable[Raw] | None = None) -> str:
    """A body that is plain text already is left as it is."""
    text = str(body or "")
    if _TAG.search(text):
        from inscriptis import get_text
        from inscriptis.css_profiles import CSS_PROFILES
        from inscriptis.model.config import ParserConfig

        config = ParserConfig(css=CSS_PROFILES["strict"], display_links=True)
        lines = get_text(_IMAGE.sub("[image]", text), config).strip().split("\n")
        text = "\n".join(line.rstrip() for line in lines)
    attached = [placeholder(attachment.get("content_type")) for attachment in attachments or ()]
    return "\n".join(filter(None, [text, *attached]))
