"""Tells end users' feedback from other scores, and counts each vote once."""

import re
from typing import Any, Literal, NamedTuple

from curator.conversation import Feedback
from curator.ingest.fields import rating_of

_USERS_SCORE = re.compile(
    r"thumb|vote|csat|(?<![a-z])(?:dis)?liked?(?![a-z])|^(?:feedback|rating|stars?)$|star.?rating"
    r"|^(?:end.?)?(?:user|customer).?(?:explicit.?)?(?:feedback|score|rating|stars?|satisfaction)"
    r"|用户(?:反馈|评[价分])|点赞"
)
_OUT_OF_FIVE = re.compile("star|csat")


class Score(NamedTuple):
    """A tracing tool's score. One that came `from_app` may be a user's, if its name says so."""

    name: str
    value: Any
    comment: str | None
    source: str
    from_app: bool

    def as_feedback(self, told_names: str | None) -> Feedback | None:
        name = self.name.lower()
        told = told_names is not None and name in told_names.lower().split(",")
        if not self.from_app or not (told or _USERS_SCORE.search(name)):
            return None
        rating = None if _OUT_OF_FIVE.search(name) else rating_of(self.value)
        return feedback_of(rating or rating_of_stars(self.value), self.comment)

    def as_metadata(self) -> dict[str, Any]:
        fields = {"name": self.name, "value": self.value, "comment": self.comment}
        return {
            key: it
            for key, it in (fields | {"source": self.source}).items()
            if it not in (None, "")
        }


def rating_of_stars(stars: Any) -> Literal["up", "down"] | None:
    """Three of five is neither."""
    spelling = str(stars).strip().removesuffix(".0")
    return "down" if spelling in ("1", "2") else "up" if spelling in ("4", "5") else None


def is_star_count(value: Any) -> bool:
    """Whether it can only be a number of stars, as 1 need not be."""
    return str(value).strip().removesuffix(".0") in ("2", "3", "4", "5")


def feedback_of(rating: Literal["up", "down"] | None, comment: Any = None) -> Feedback | None:
    feedback: Feedback = {"rating": rating} if rating else {}
    if comment:
        feedback["comment"] = str(comment)
    return feedback or None


def add_feedback(entries: list[Feedback], new: Feedback) -> None:
    """Sources repeat a vote, in one place with its comment and in another without."""
    for entry in entries:
        is_same_vote = all(entry.get(key) == new.get(key) for key in ("rating", "message"))
        if is_same_vote and len({entry.get("comment"), new.get("comment")} - {None}) < 2:
            entry.update(new)
            return
    entries.append(new)
