"""Walks a JSON value, and gives each piece of personal data the same placeholder throughout."""

import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from curator.masking.fields import MAY_HOLD_KEYS, is_personal, kind_under
from curator.masking.placeholders import PLACEHOLDER, SHAPES
from curator.masking.rules import Rules
from curator.masking.spans import AFTER_ESCAPE, Span, birthday_spellings, digits_of, find_spans
from evaluator import jsontext

_KEPT = "kept"
_STRUCTURE = {"role", "type", "origin", "split", "observed_is", "rating"}
_FOLLOWED = ("secret", "birth_date", "street")
_SHORTEST_TO_FOLLOW = 6
_LONGEST_PLAIN_WORD = 14  # An IBAN or an API key is longer.
_NOBODYS_NAME = re.compile(
    r"the|and|of|van|von|de|mrs?|ms|dr|user|guest|admin|agent|customer|support|team|visitor|anonymous"
    r"|unknown|none|null|test|用户|客户|客服|访客|.",
    re.IGNORECASE,
)
_MONTHS = {"April", "May", "June", "August"}
_WORD_START = rf"(?:{AFTER_ESCAPE}|(?<![A-Za-z\d])(?<![A-Za-z\d]-))"
_WORD_END = r"(?![A-Za-z\d]|-[a-z\d])"


class Masker:
    def __init__(self, rules: Rules, source: str, replacements: Mapping[str, str]) -> None:
        """`source` is the text that placeholders must differ from."""
        self.originals: dict[str, str] = {}
        self._rules, self._source = rules, source
        self._placeholders: dict[str, str] = {}
        self._counters: dict[str, Iterator[int]] = defaultdict(lambda: itertools.count(1))
        # Values to mask wherever else they appear, each with a pattern, a kind and an identity.
        self._followed: dict[str, tuple[re.Pattern[str], str, str]] = {}
        for original, replacement in replacements.items():
            self._replace(original.strip(), replacement.strip())

    @property
    def has_found_any(self) -> bool:
        return bool(self.originals)

    def walk(
        self, value: Any, key: str = "", kind: str | None = None, *, by_key: bool = True
    ) -> Any:
        if isinstance(value, str):
            if kind:
                return self._field(value, key, kind)
            return self._label(value) if key in _STRUCTURE else self._text(value, key)
        if isinstance(value, dict):
            # A tool's schema names fields such as `address`, and holds none.
            by_key = by_key and not (value.get("type") == "object" and "properties" in value)
            return {
                self._label(name): self.walk(
                    item,
                    name,
                    kind_under(name, key, kind, value) if by_key else None,
                    by_key=by_key,
                )
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [self.walk(item, key, kind, by_key=by_key) for item in value]
        if type(value) is int:
            masked = self.walk(
                str(value), key, kind and ("number" if is_personal(kind, str(value)) else None)
            )
            return value if masked == str(value) else int(digits_of(masked) or 0)
        return value

    def _field(self, text: str, key: str, kind: str) -> str:
        """A value that its key shows to be personal."""
        if not is_personal(kind, text) or PLACEHOLDER.fullmatch(text) or self._rules.allows(text):
            return text
        if kind == "name":
            # An e-mail address may stand where a name should, and is masked as what it is.
            for word in [] if "@" in text else re.findall(r"[^\s,.()<>]+", text):
                if not (
                    _NOBODYS_NAME.fullmatch(word) or PLACEHOLDER.fullmatch(word) or word.isdigit()
                ):
                    self._follow(word, "name", word)
            return self._text(text, key)
        if (masked := self._text(text, key)) != text and PLACEHOLDER.fullmatch(masked):
            return masked
        identity = birthday_spellings(text)[0] if kind == "birth_date" else text
        return self._placeholder(
            Span(0, len(text), "number" if text.isdigit() else kind, identity), text
        )

    def _label(self, label: str) -> str:
        """A key, or a value such as a role. Masking the word "user" must not change one."""
        is_a_word = len(label) <= _LONGEST_PLAIN_WORD and label.isascii() and label.isidentifier()
        return label if is_a_word else self._text(label, "", by_form_alone=True)

    def _text(self, text: str, key: str, *, by_form_alone: bool = False) -> str:
        if text[:1] in "{[" and MAY_HOLD_KEYS.search(text.lower()) and (masked := self._json(text)):
            return masked
        spans = list(find_spans(text, key, self._placeholders))
        if not by_form_alone and (self._followed or self._rules.patterns):
            spans += self._listed(text)
        if not spans:
            return text
        kept = [Span(*match.span(), _KEPT, "") for match in PLACEHOLDER.finditer(text)]
        kept += [Span(*m.span(), _KEPT, "") for m in self._rules.allowed_pattern.finditer(text)]
        pieces, done = [], 0
        for span in sorted(kept + spans, key=lambda span: (span.start, -span.end)):
            written = text[span.start : span.end]
            if span.start < done:
                continue
            if span.kind != _KEPT and not self._rules.allows(written):
                placeholder = self._placeholder(span, written)
                # A bare number may be a JSON number, which has to stay one.
                is_json_number = written.isdigit() and text[: span.start].rstrip(" [").endswith(
                    '":'
                )
                written = digits_of(placeholder) if is_json_number else placeholder
            pieces += [text[done : span.start], written]
            done = span.end
        return "".join([*pieces, text[done:]])

    def _listed(self, text: str) -> Iterator[Span]:
        for pattern in self._rules.compiled:
            yield from (Span(*m.span(), "other", m[0]) for m in pattern.finditer(text) if m[0])
        for pattern, kind, identity in self._followed.values():
            yield from (Span(*m.span(), kind, identity) for m in pattern.finditer(text))

    def _json(self, text: str) -> str | None:
        """Text that holds JSON, masked by its keys. It is rewritten only if something changes."""
        try:
            value = jsontext.loads(text)
            masked = self.walk(value)
        except (ValueError, RecursionError):
            return None
        return text if masked == value else json.dumps(masked, ensure_ascii=False)

    def _placeholder(self, span: Span, written: str) -> str:
        if span.identity not in self._placeholders:
            shapes = map(SHAPES[span.kind], self._counters[span.kind])
            self._placeholders[span.identity] = next(s for s in shapes if s not in self._source)
            if span.kind in _FOLLOWED and len(written.encode()) >= _SHORTEST_TO_FOLLOW:
                others = birthday_spellings(written) if span.kind == "birth_date" else []
                for spelling in [written, *others]:
                    self._follow(spelling.strip(), span.kind, span.identity)
        self.originals.setdefault(self._placeholders[span.identity], written)
        return self._placeholders[span.identity]

    def _follow(self, text: str, kind: str, identity: str, flags: int = 0) -> None:
        if text not in self._followed:
            start = _WORD_START if text[0].isascii() and text[0].isalnum() else ""
            end = _WORD_END if text[-1].isascii() and text[-1].isalnum() else ""
            end += r"(?! \d| I\b)" if text in _MONTHS else ""
            body = r"\s+".join(map(re.escape, text.split()))
            self._followed[text] = re.compile(start + body + end, flags), kind, identity

    def _replace(self, original: str, replacement: str) -> None:
        """Mask what a reviewer picked out, with their value if they gave one."""
        if not original:
            return
        found = find_spans(original, "phone", ())
        whole = (span for span in found if (span.start, span.end) == (0, len(original)))
        span = next(whole, Span(0, len(original), "other", original))
        self._follow(original, span.kind, span.identity, re.IGNORECASE)
        if replacement:
            self._placeholders[span.identity] = replacement
