"""An inbox filter as the query of an address, which is how the desk is given it."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter, ValidationError

from curator.triage.inbox import InboxFilter
from evaluator.faults import refusal

_FILTER = TypeAdapter(InboxFilter)
# The desk offers only what is still to review, so the state is not among them.
_CARRIED = [name for name in asdict(InboxFilter()) if name != "state"]


def to_query(wanted: InboxFilter) -> dict[str, str]:
    given = _FILTER.dump_python(wanted, mode="json", include=set(_CARRIED), exclude_defaults=True)
    return {name: ",".join(it) if name == "sample" else str(it) for name, it in given.items()}


def from_query(query: Mapping[str, str]) -> dict[str, Any]:
    """The fields that narrow the filter, as JSON."""
    given = {name: query[name] for name in _CARRIED if query.get(name)}
    try:
        wanted = _FILTER.validate_python(
            {name: it.split(",") if name == "sample" else it for name, it in given.items()}
        )
    except ValidationError as error:
        place = str(error.errors()[0]["loc"][0])
        raise refusal(place, "cannot be read from the address", "Start from the inbox.") from None
    return dict(_FILTER.dump_python(wanted, mode="json", exclude_defaults=True))
