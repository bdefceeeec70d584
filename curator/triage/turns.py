"""Reads what the user and the agent said, once, for both the signals and the weaker cues."""

from functools import lru_cache

from curator.triage.phrases import Phrasebook, Place
from curator.triage.settings import TriageSettings
from evaluator.messages import Message

# A message's index, its text, and the kinds of phrase in it. A plain tuple: imports make millions.
Turn = tuple[int, str, dict[str, Place]]


def read_turns(messages: list[Message], settings: TriageSettings) -> tuple[list[Turn], list[Turn]]:
    """The user's turns and the agent's."""
    users_phrases, agents_phrases = _phrasebooks(settings)
    user: list[Turn] = []
    agent: list[Turn] = []
    agent_has_acted = False
    for index, message in enumerate(messages):
        role, text = message["role"], message["content"]
        if role == "user":
            found = users_phrases.find(text)
            if not agent_has_acted:
                found.pop("pushback", None)
            user.append((index, text, found))
        elif role == "assistant":
            agent_has_acted = True
            if text:
                agent.append((index, text, agents_phrases.find(text)))
    return user, agent


@lru_cache(4)
def _phrasebooks(settings: TriageSettings) -> tuple[Phrasebook, Phrasebook]:
    ignored = settings.ignored_phrases
    by_user = {"anger": settings.frustration_phrases, "wants_person": settings.escalation_phrases}
    by_agent = {"refusal": settings.refusal_phrases}
    return Phrasebook("user", by_user, ignored), Phrasebook("assistant", by_agent, ignored)
