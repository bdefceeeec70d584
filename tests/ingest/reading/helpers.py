import io
import json

from curator.ingest.reading import Found, ReadOptions, read_sources
from evaluator.faults import Fault


def as_bytes(content):
    """A list is written as JSON Lines, and a dict as JSON."""
    if isinstance(content, list):
        content = "".join(json.dumps(record) + "\n" for record in content)
    elif isinstance(content, dict):
        content = json.dumps(content)
    return content if isinstance(content, bytes) else content.encode()


def read_files(files, format=None, encoding="utf-8", **mapping):
    sources = [(name, io.BytesIO(as_bytes(content))) for name, content in files.items()]
    return list(read_sources(sources, ReadOptions(format, encoding, mapping)))


def read(content, /, **options):
    return read_files({"log": content}, **options)


def conversations(results):
    assert [it for it in results if not isinstance(it, Found)] == []
    return [it.conversation for it in results]


def only(results):
    (conversation,) = conversations(results)
    return conversation


def faults(results):
    return [str(it) for it in results if isinstance(it, Fault)]


def transcript(conversation):
    lines = []
    for message in conversation["messages"]:
        calls = message.get("tool_calls", ())
        if message["content"] or not calls:
            lines.append(f"{message['role']}: {message['content']}")
        lines += [f"{call['name']}({json.dumps(call['arguments'])})" for call in calls]
    return lines


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def chat(*texts, **fields):
    return fields | {"messages": [(assistant if n % 2 else user)(it) for n, it in enumerate(texts)]}
