"""Conversations and feedback in the body of a request, which is read as a file would be."""

import io

from curator.ingest.importing import ImportResult, store_live
from curator.ingest.live.traces import SOURCE
from curator.ingest.reading import ReadOptions, read_sources
from curator.people import Actor
from curator.workspace import Workspace


def receive_conversations(workspace: Workspace, actor: Actor, body: bytes) -> ImportResult:
    return _receive(workspace, actor, body, ReadOptions())


def receive_feedback(workspace: Workspace, actor: Actor, body: bytes) -> ImportResult:
    return _receive(workspace, actor, body, ReadOptions(format="feedback"))


def _receive(workspace: Workspace, actor: Actor, body: bytes, options: ReadOptions) -> ImportResult:
    return store_live(workspace, actor, read_sources([(SOURCE, io.BytesIO(body))], options))
