"""An assertion, as the judge reads it."""

import re

_BONUS = re.compile(r"\s*bonus\s*[:：]", re.IGNORECASE)


def is_bonus(assertion: str) -> bool:
    return _BONUS.match(assertion) is not None
