"""The workspace that this server shows, and who is looking at it."""

from functools import cache

from curator.people import Actor, local_actor
from curator.workspace import Workspace


@cache
def workspace() -> Workspace:
    return Workspace()


def here() -> tuple[Workspace, Actor]:
    """The first two arguments of every service."""
    return workspace(), local_actor()
