"""Connects your agent to casewright. Replace the body of `invoke` with a call to your agent."""

import re
from typing import Any

MAX_INPUT_VOLTS = {"LX-310": 18, "LX-320": 36}


def invoke(request: dict[str, Any]) -> dict[str, Any] | str:
    """Answer the last of request["messages"]. This may be `async`, and may return a string."""
    question = request["messages"][-1]["content"]
    stated = re.search(r"(\d+) ?V", question)
    if not stated:
        return "What input voltage does the regulator need to take?"

    volts = int(stated[1])
    parts = [part for part, limit in MAX_INPUT_VOLTS.items() if limit >= volts]
    text = f"Use the {parts[0]}." if parts else f"We have no regulator that takes {volts} V."
    return {
        "text": text,
        "tool_calls": [{"name": "search", "arguments": {"volts": volts}, "result": parts}],
    }
