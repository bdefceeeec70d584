"""What a reviewer fills in, and the masked case that it makes."""

import re
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel
from sqlmodel import Session

from curator.conversation import Conversation
from curator.masking import mask
from curator.masking.rules import Rules, load_rules
from curator.review.taxonomy import known_tags
from evaluator import jsontext
from evaluator.assertions import without_bonus
from evaluator.dataset import Case
from evaluator.validation import validate

_REVIEW = "review"
_BULLET = re.compile(r"\A(?:[•·]\s*|(?:[-*]|\d\d?[.)])\s+|\d\d?、)")
_NEVER_MASKED = ("id", "group", "traits", "distractors")


class Review(BaseModel):
    """What the reviewer said about a case, apart from the test itself. It is kept in metadata."""

    observed_is: Literal["good", "bad"] | None = None
    # Written to prove the case, where the observed reply does not serve.
    good_reply: dict[str, Any] | None = None
    bad_reply: dict[str, Any] | None = None
    accepted_suggestions: list[str] = []
    # A test account's values, put in place of a customer's. Later masking leaves them alone.
    test_values: list[str] = []

    @classmethod
    def of(cls, case: Case) -> "Review":
        try:
            return cls.model_validate(case.metadata.get(_REVIEW, {}))
        except ValueError:  # An imported case may use the key for something of its own.
            return cls()


class CaseForm(Review):
    at: int | None = None
    assertions: list[str] = []
    checks: list[dict[str, Any]] = []
    traits: list[str] = []
    distractors: list[str] = []
    goal: str = ""
    # New text, by position in the case's input.
    input_edits: dict[int, str] = {}
    context: dict[str, Any] | None = None
    # Further texts to mask, each with a test account's value or "". They are never stored.
    replacements: dict[str, str] = {}

    @classmethod
    def of(cls, case: Case) -> "CaseForm":
        written = case.content("assertions", "checks", "traits", "distractors", "goal")
        return cls(**Review.of(case).model_dump(), **written)


class MaskedCase(NamedTuple):
    """`originals` gives, for each placeholder that masking has just put in, what it replaced."""

    case: Case
    originals: dict[str, str]


def fill_in(
    session: Session, base: dict[str, Any], form: CaseForm, source: Conversation | None = None
) -> MaskedCase:
    """The case that the form makes of `base`, which is a stored case or was cut from `source`."""
    given = (value.strip() for value in form.replacements.values() if value.strip())
    form = form.model_copy(update={"test_values": list(dict.fromkeys([*form.test_values, *given]))})
    review = form.model_dump(include=set(Review.model_fields), exclude_defaults=True)
    metadata = {key: value for key, value in base.get("metadata", {}).items() if key != _REVIEW}
    fields = base | {
        "input": [
            message | {"content": form.input_edits.get(position, message["content"])}
            for position, message in enumerate(base["input"])
        ],
        "context": base.get("context", {}) if form.context is None else form.context,
        "assertions": [
            text for text in map(_without_bullet, form.assertions) if without_bonus(text)
        ],
        "checks": form.checks,
        "traits": known_tags(session, "trait", form.traits, base.get("traits", [])),
        "distractors": known_tags(
            session, "distractor", form.distractors, base.get("distractors", [])
        ),
        "goal": form.goal.strip(),
        "metadata": metadata | ({_REVIEW: review} if review else {}),
    }
    rules = load_rules(session).allowing(form.test_values)
    return _masked(
        jsontext.map_strings(fields, jsontext.storable), rules, source, form.replacements
    )


def masked_case(case: Case, rules: Rules) -> Case:
    """For a case on its way to a model. One that was imported has not been masked before."""
    return _masked(case.content(), rules.allowing(Review.of(case).test_values), None, {}).case


def _without_bullet(assertion: str) -> str:
    """A pasted list's marker would hide the `Bonus:` after it."""
    return _BULLET.sub("", assertion.strip())


def _masked(
    fields: dict[str, Any], rules: Rules, source: Conversation | None, replacements: dict[str, str]
) -> MaskedCase:
    names = {key: fields.pop(key) for key in _NEVER_MASKED if key in fields}
    masked = mask(fields, rules, source, replacements)
    return MaskedCase(validate(Case, masked.value | names, "case"), masked.originals)
