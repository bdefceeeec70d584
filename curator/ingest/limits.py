"""How large input may be."""

from evaluator.faults import Fault

_MB = 2**20
MAX_RECORD_CHARS = 64 * _MB
MAX_GROUP_BYTES = 256 * _MB
MAX_WORKBOOK_TEXT_BYTES = 256 * _MB


def over_limit(place: str, limit: int, of_what: str, next_step: str) -> Fault:
    return Fault(place, f"is over the limit of {limit // _MB} MB for {of_what}", next_step)


def record_too_long(place: str) -> Fault:
    advice = "Write one conversation to a line, without attachments."
    return over_limit(place, MAX_RECORD_CHARS, "one record", advice)
