"""The production backend: all that the agent can know of the world, or do to it."""

import os
from datetime import UTC, datetime
from typing import Literal, Protocol
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

from pydantic import AwareDatetime, BaseModel


class Booking(BaseModel):
    reference: str
    check_in: AwareDatetime
    status: Literal["confirmed", "cancelled"]


class Backend(Protocol):
    """`find` and `cancel` raise LookupError for an unknown reference."""

    def now(self) -> datetime: ...

    def find(self, reference: str) -> Booking: ...

    def cancel(self, reference: str) -> Booking: ...


class LiveBackend:
    """The real clock, and the booking service at $BOOKINGS_URL."""

    def now(self) -> datetime:
        return datetime.now(UTC)

    def find(self, reference: str) -> Booking:
        return self._call("GET", reference)

    def cancel(self, reference: str) -> Booking:
        return self._call("DELETE", reference)

    def _call(self, method: str, reference: str) -> Booking:
        url = f"{os.environ['BOOKINGS_URL']}/bookings/{quote(reference, safe='')}"
        try:
            with urlopen(Request(url, method=method), timeout=10) as response:
                return Booking.model_validate_json(response.read())
        except HTTPError as error:
            if error.code == 404:
                raise LookupError(reference) from None
            raise
