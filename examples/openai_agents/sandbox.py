"""A backend that holds the world as it stood at one moment of one conversation."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from bookings import Booking
from pydantic import ValidationError


class Sandbox:
    def __init__(self, messages: list[dict[str, Any]], context: dict[str, Any]) -> None:
        """Starts from the context's bookings, then applies what the tools have since returned."""
        self._now = datetime.fromisoformat(context["now"])
        seen = [Booking.model_validate(booking) for booking in context.get("bookings", [])]
        for result in (message["content"] for message in messages if message["role"] == "tool"):
            with suppress(ValidationError):  # A refusal is plain text, and changed nothing.
                seen.append(Booking.model_validate_json(result))
        self._bookings = {booking.reference: booking for booking in seen}

    def now(self) -> datetime:
        return self._now

    def find(self, reference: str) -> Booking:
        return self._bookings[reference]

    def cancel(self, reference: str) -> Booking:
        self._bookings[reference] = self.find(reference).model_copy(update={"status": "cancelled"})
        return self._bookings[reference]
