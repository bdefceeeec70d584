"""Times the review job beside Label Studio: import, search, save to the next conversation, export.

Both get the same generated conversations. Import, search and export are timed in a process that is
already up, and saving from the key press to the frame after the next conversation is on the page.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from playwright.sync_api import sync_playwright

from benchmarks.runner import CASEWRIGHT
from curator.datasets.drafts import list_draft
from curator.ingest.dumping import dump_conversations
from curator.ingest.importing import import_conversations
from curator.ingest.reading import ReadOptions
from curator.people import local_actor
from curator.triage.inbox import InboxFilter, list_inbox
from curator.workspace import WORKSPACE_VARIABLE, Workspace

Value = TypeVar("Value")

LAPS = 15
BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
STOPWATCH = """() => {
  const transcript = () => document.querySelector(".transcript");
  const before = transcript();
  let pressedAt;
  addEventListener("keydown", (event) => (pressedAt = event.timeStamp), true);
  window.lap = new Promise((finish) => {
    const look = () => {
      if ([null, before].includes(transcript())) requestAnimationFrame(look);
      else setTimeout(() => finish(performance.now() - pressedAt));
    };
    look();
  });
}"""


def timed(action: Callable[[], Value]) -> tuple[float, Value]:
    started = time.perf_counter()
    value = action()
    return time.perf_counter() - started, value


@contextmanager
def serving(workspace: Workspace) -> Iterator[str]:
    command = [str(CASEWRIGHT), "app", "--no-browser", "--port=0"]
    environment = {"PATH": os.environ["PATH"], WORKSPACE_VARIABLE: str(workspace.path)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def save_to_next_ms(workspace: Workspace) -> float:
    with serving(workspace) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=BROWSER_FLAGS
        )
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(f"{url}/review")
        laps: list[float] = []
        for _ in range(LAPS):
            page.get_by_label("Assertions, one to a line").fill("Looks the order up first")
            page.wait_for_timeout(700)
            page.evaluate(STOPWATCH)
            page.keyboard.press("Control+Enter")
            laps.append(page.evaluate("window.lap"))
        page.get_by_text("All saved").wait_for()
    return statistics.median(laps)


def time_ours(conversations: Path, count: int, folder: Path) -> dict[str, float]:
    here = workspace, _ = Workspace(folder), local_actor()
    list(list_inbox(*here, InboxFilter(), 1))
    import_s, result = timed(lambda: import_conversations(*here, [conversations], ReadOptions()))
    searches = [
        timed(lambda: list(list_inbox(*here, InboxFilter("CONV00042"), 30))) for _ in range(9)
    ]
    lap_ms = save_to_next_ms(workspace)
    export_s, exported = timed(lambda: sum(1 for _ in dump_conversations(*here, raw=False)))
    found = [entry.source_id for entry in searches[-1][1]]
    done = result.imported, found, len(list_draft(*here, "main")), exported
    if done != (count, ["c42"], LAPS, count):
        sys.exit(f"casewright did not do the whole job: {done}")
    return {
        "import_s": import_s,
        "search_s": statistics.median(seconds for seconds, _ in searches),
        "save_and_next_ms": lap_ms,
        "export_s": export_s,
    }


def time_label_studio(kit: Path, installed: Path, conversations: Path) -> dict[str, float]:
    programs = installed / "label-studio" / "bin"
    driver = [programs / "python", kit / "peers" / "run_label_studio.py", programs / "label-studio"]
    # In a network namespace of its own, which has only loopback: it probes for other services.
    contained = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
    printed = subprocess.check_output(
        [*contained, *map(str, driver), str(conversations)], text=True
    )
    figures: dict[str, float] = json.loads(printed.rpartition("RESULT ")[2])
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kit", type=Path, help="the folder with the generator and the drivers")
    parser.add_argument("installed", type=Path, nargs="?", help="where Label Studio is installed")
    parser.add_argument("--conversations", type=int, default=10_000)
    parser.add_argument("--messages", type=int, default=10)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        conversations = Path(folder, "conversations.jsonl")
        generator = [sys.executable, args.kit / "make_conversations.py", str(args.conversations)]
        with conversations.open("wb") as file:
            subprocess.run([*generator, f"--messages={args.messages}"], stdout=file, check=True)
        ours = time_ours(conversations, args.conversations, Path(folder, "workspace"))
        peer = time_label_studio(args.kit, args.installed, conversations) if args.installed else {}

    print(f"{args.conversations} conversations of {args.messages} messages")
    for job, figure in ours.items():
        beside = f"  Label Studio {peer[job]:8.3f}  {peer[job] / figure:5.1f}x ours" if peer else ""
        print(f"{job:17} {figure:8.3f}{beside}")


if __name__ == "__main__":
    main()
