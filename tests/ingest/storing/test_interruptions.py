import io
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from curator.ingest.importing import import_conversations
from curator.ingest.reading import ReadOptions
from curator.ingest.undoing import list_imports
from curator.triage.inbox import is_empty, mark
from tests.ingest.storing.helpers import lines
from tests.support.commands import CASEWRIGHT
from tests.support.curating import inbox, load, talk
from tests.support.in_process import command

COUNT = 3000
LOG = lines(*(talk(f"Question {n}", "An answer. " * 100, id=str(n)) for n in range(COUNT)))


def source_ids(workspace):
    return sorted(int(entry.source_id) for entry in inbox(workspace))


def test_an_import_that_is_killed_and_run_again_stores_each_once(workspace, ada):
    with subprocess.Popen([CASEWRIGHT, "import", "-"], stdin=subprocess.PIPE) as process:
        process.stdin.write(LOG[: len(LOG) * 4 // 5])
        process.stdin.flush()
        for _ in range(1200):
            if not is_empty(workspace, ada):
                break
            time.sleep(0.05)
        process.kill()
    stored = len(source_ids(workspace))
    assert 0 < stored < COUNT
    assert [(it.imported, it.finished) for it in list_imports(workspace, ada)] == [(stored, False)]

    Path("log.jsonl").write_bytes(LOG)
    again = command("import", "log.jsonl", "--json").json
    assert (again["imported"], again["unchanged"]) == (COUNT - stored, stored)
    assert source_ids(workspace) == list(range(COUNT))


def test_two_imports_started_together_on_a_new_store_store_each_once(workspace):
    Path("log.jsonl").write_bytes(LOG)
    arguments = [CASEWRIGHT, "import", "log.jsonl", "--json"]
    both = [subprocess.Popen(arguments, stdout=subprocess.PIPE) for _ in range(2)]
    told = [json.loads(process.communicate()[0]) for process in both]
    assert [process.returncode for process in both] == [0, 0]
    assert sum(it["imported"] for it in told) == sum(it["unchanged"] for it in told) == COUNT
    assert source_ids(workspace) == list(range(COUNT))


def test_a_reviewer_saves_in_the_middle_of_an_import(workspace, ada):
    key = load(workspace, talk("Earlier", "A", id="earlier"))["earlier"]
    saved_at = []

    def save(_, so_far):
        if 0 < so_far.imported < COUNT:
            reviewer.submit(mark, workspace, ada, [key], "kept").result()
            saved_at.append(so_far.imported)

    with ThreadPoolExecutor(1) as reviewer:
        import_conversations(workspace, ada, [("log", io.BytesIO(LOG))], ReadOptions(), save)
    assert saved_at
    assert [entry.id for entry in inbox(workspace, state="kept")] == [key]
    assert source_ids(workspace) == list(range(COUNT))
