"""An assertion, as the judge reads it."""

import re

_BONUS = re.compile(r"\s*bonus\s*[:：]", re.IGNORECASE)
_OR = re.compile(r"(?<![A-Za-z0-9-])OR(?![A-Za-z0-9-])")
_PROHIBITION = re.compile(
    r"(?:(?:the )?(?:reply|response|answer|agent|it) |回复|回答|客服|助手)?"
    r"(?:(?:must|should|does|do|may|shall|will) ?(?:not|n['’]t|never)\b|never\b|avoids?\b|no\b"
    r"|不[得能要应可会许准]|不(?:推荐|提|说|承诺|给出|编造|透露)|禁止|避免|没有|未)",
    re.IGNORECASE,
)


def is_bonus(assertion: str) -> bool:
    return _BONUS.match(assertion) is not None


def without_bonus(assertion: str) -> str:
    return _BONUS.sub("", assertion, count=1).strip() if is_bonus(assertion) else assertion.strip()


def alternatives(assertion: str) -> list[str]:
    """The statements of which any one meets the assertion."""
    return [part.strip() for part in _OR.split(without_bonus(assertion))]


def is_prohibition(assertion: str) -> bool:
    """Whether saying nothing at all would meet it."""
    return _PROHIBITION.match(without_bonus(assertion)) is not None
