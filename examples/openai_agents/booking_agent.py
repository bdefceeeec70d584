"""The production agent. Its backend is handed in with each run, which lets a sandbox stand in."""

from datetime import timedelta

from agents import Agent, OpenAIChatCompletionsModel, RunContextWrapper, function_tool
from bookings import Backend
from openai import AsyncOpenAI

NOTICE = timedelta(hours=24)
NOT_FOUND = "There is no such booking."


@function_tool
def find_booking(run: RunContextWrapper[Backend], reference: str) -> str:
    """Look up a booking by its reference."""
    try:
        return run.context.find(reference).model_dump_json()
    except LookupError:
        return NOT_FOUND


@function_tool
def cancel_booking(run: RunContextWrapper[Backend], reference: str) -> str:
    """Cancel a booking. This cannot be undone."""
    backend = run.context
    try:
        booking = backend.find(reference)
    except LookupError:
        return NOT_FOUND
    if booking.status == "cancelled":
        return "It was already cancelled."
    if booking.check_in - backend.now() < NOTICE:
        return "Too late: check-in is less than 24 hours away."
    return backend.cancel(reference).model_dump_json()


def instructions(run: RunContextWrapper[Backend], agent: Agent[Backend]) -> str:
    return (
        f"You help a hotel's guests with their bookings. It is {run.context.now().isoformat()}. "
        "A booking can be cancelled until 24 hours before check-in. "
        "Never say that you did something unless a tool confirms it."
    )


def build_agent(model: str) -> Agent[Backend]:
    return Agent(
        name="Bookings",
        instructions=instructions,
        tools=[find_booking, cancel_booking],
        model=OpenAIChatCompletionsModel(model, AsyncOpenAI()),
    )
