"""Short ways to store what a reader would yield, and to see what was stored."""

import io
import json

from curator.ingest import native
from curator.ingest.dumping import dump_conversations
from curator.ingest.importing import import_conversations, store_live
from curator.ingest.reading import Found, ReadOptions
from tests.support.curating import ADMIN


def lines(*records):
    return "\n".join(map(json.dumps, records)).encode()


def run_import(workspace, *records):
    """The counts that are not zero."""
    source = ("log.jsonl", io.BytesIO(lines(*records)))
    return counts(import_conversations(workspace, ADMIN, [source], ReadOptions()))


def counts(result):
    return {name: number for name, number in result.counts.items() if number}


def fragment(workspace, record):
    found = Found(native.read(record), "page.json", "page.json", "dify", whole=False)
    return counts(store_live(workspace, ADMIN, [found]))


def dumped(workspace):
    return [json.loads(line) for line in dump_conversations(workspace, ADMIN, raw=True)]


def texts(workspace):
    return sorted([m["content"] for m in each["messages"]] for each in dumped(workspace))


def said(role, content, message_id):
    return {"role": role, "content": content, "metadata": {"id": message_id}}


def files_holding(workspace, text):
    files = (path for path in workspace.path.rglob("*") if path.is_file())
    return [path.name for path in files if text.lower().encode() in path.read_bytes().lower()]
