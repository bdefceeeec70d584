"""Times, flags and feedback, in the spellings that logs use. Each raises ValueError with advice."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from curator.conversation import Feedback
from evaluator import jsontext
from evaluator.messages import unknown_fields

_UP = (
    "up thumbsup thumbup upvote like liked good positive helpful "
    "true yes 1 +1 👍 赞 点赞 好 好评 满意 有用"
)
_DOWN = (
    "down thumbsdown thumbdown downvote dislike disliked bad negative unhelpful nothelpful "
    "false no 0 -1 👎 踩 点踩 差 差评 不满意 没用"
)
_DECORATION = re.compile(r"[\s_\ufe0f\U0001f3fb-\U0001f3ff]|(?<=\w)-|\.0+$")
_RATINGS: dict[str, Literal["up", "down"]] = {
    **dict.fromkeys(_UP.split(), "up"),
    **dict.fromkeys(_DOWN.split(), "down"),
}
_FLAGS = dict.fromkeys(["true", "yes", "y", "1", "是"], True)
_FLAGS |= dict.fromkeys(["false", "no", "n", "0", "否", "none", ""], False)
_FEEDBACK_KEYS = frozenset(Feedback.__annotations__)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_FIRST_SERIAL_DAY, _LAST_SERIAL_DAY = 36_526, 73_051  # This century, in days since then.
_LAST_SECOND = 1e11  # A later timestamp is in milliseconds, or finer.


def read_id(raw: Any) -> str | None:
    if isinstance(raw, float) and raw.is_integer():
        raw = int(raw)  # A column of ids with a gap in it comes out of pandas as floats.
    return None if jsontext.is_null(raw) or raw == "" else str(raw)


def rating_of(raw: Any) -> Literal["up", "down"] | None:
    return _RATINGS.get(_DECORATION.sub("", str(raw).lower().replace("\u2212", "-")))


def read_flag(raw: Any, name: str) -> bool:
    if raw is None or isinstance(raw, bool):
        return bool(raw)
    if (flag := _FLAGS.get(str(raw).strip().lower())) is None:
        raise ValueError(f"'{name}' is {raw!r:.40}. Write true or false")
    return flag


def read_time(raw: Any) -> str:
    """ISO 8601. A time with no zone is read as UTC."""
    text = str(raw).strip()
    try:
        time = _parse_time(text)
        time = time.replace(tzinfo=time.tzinfo or UTC)
        time.astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        problem = f"'created_at' is {text!r:.40}, which is not a date or can be read as two"
        raise ValueError(f"{problem}. Write it as 2026-11-02T09:14:00Z") from None
    return time.isoformat().replace("+00:00", "Z")


def _parse_time(text: str) -> datetime:
    with suppress(ValueError):
        if _FIRST_SERIAL_DAY < (stamp := float(text)) < _LAST_SERIAL_DAY:
            return _SPREADSHEET_EPOCH + timedelta(seconds=round(stamp * 24 * 3600))
        if stamp > 1e8 and len(text) != len("20261102091400"):
            while _LAST_SECOND < stamp < 1e20:
                stamp /= 1000
            return datetime.fromtimestamp(stamp, UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)

    from dateutil import parser

    text = text.translate(str.maketrans("年月日", "-- "))
    day_may_lead = not text[:4].isdigit()
    # Read twice, with every guess made the other way. A date that needs none comes out the same.
    first = parser.parse(text, default=datetime(2000, 1, 1))  # noqa: DTZ001
    if first != parser.parse(text, default=datetime(2004, 3, 2), dayfirst=day_may_lead):  # noqa: DTZ001
        raise ValueError(text)
    return first


def read_feedback(raw: Any, message_count: int | None) -> list[Feedback]:
    if raw in (None, "", {}, []):
        return []
    entries = raw if isinstance(raw, list) else [raw]
    return [_entry(it if isinstance(it, dict) else {"rating": it}, message_count) for it in entries]


def _entry(raw: dict[str, Any], message_count: int | None) -> Feedback:
    feedback: Feedback = {}
    if raw.get("rating") not in (None, ""):
        if not (rating := rating_of(raw["rating"])):
            raise ValueError(f"a feedback's rating is {raw['rating']!r:.40}. Write 'up' or 'down'")
        feedback["rating"] = rating
    if raw.get("comment"):
        feedback["comment"] = str(raw["comment"])
    if raw.get("message") not in (None, ""):
        index = str(raw["message"]).strip().removesuffix(".0")
        if not index.isdecimal() or (message_count and int(index) >= message_count):
            last = f" to {message_count - 1}" if message_count else ""
            raise ValueError(f"a feedback is about message {index:.40}. Give a number from 0{last}")
        feedback["message"] = int(index)
    if others := unknown_fields(raw, _FEEDBACK_KEYS):
        feedback["metadata"] = others
    return feedback
