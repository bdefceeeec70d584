"""Runs the installed `casewright` command, as a user's script would."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

CASEWRIGHT = str(Path(sys.executable).with_name("casewright"))
REPOSITORY = Path(__file__).parents[2]


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def casewright(*arguments, expect=0, **options):
    """Run a command in the test's folder, and check its exit status."""
    done = subprocess.run(
        [CASEWRIGHT, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        stdin=subprocess.DEVNULL,
        timeout=120,
        **options,
    )
    assert done.returncode == expect, done.stdout + done.stderr
    return Ran(done.returncode, done.stdout, done.stderr)
