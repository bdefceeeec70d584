"""The production code: sends each support message to a team, by its keywords."""

import re
from collections.abc import Callable
from dataclasses import dataclass

KEYWORDS = {
    "billing": {"charge", "charged", "invoice", "refund"},
    "delivery": {"courier", "delivered", "parcel", "tracking"},
    "account": {"login", "password", "username"},
}


@dataclass(frozen=True)
class Routing:
    team: str
    answer: str


def build_router() -> Callable[[list[str]], Routing]:
    def route(customer_messages: list[str]) -> Routing:
        for message in reversed(customer_messages):
            words = set(re.findall(r"[a-z]+", message.lower()))
            team = max(KEYWORDS, key=lambda team: len(words & KEYWORDS[team]))
            if words & KEYWORDS[team]:
                return Routing(team, f"I have passed this to our {team} team.")
        return Routing("unknown", "Is this about a payment, a delivery or your account?")

    return route
