"""The workspace that this server shows, and who is looking at it."""

from functools import cache

from curator.people import Actor, local_actor
from curator.triage.upkeep import Upkeep
from curator.workspace import Workspace


@cache
def workspace() -> Workspace:
    return Workspace()


@cache
def upkeep() -> Upkeep:
    return Upkeep(workspace())


def refresh_in_background() -> None:
    upkeep().ask(here()[1])


def here() -> tuple[Workspace, Actor]:
    """The first two arguments of every service."""
    return workspace(), local_actor()
