"""Runs a command in the test's own process, which is much quicker than starting one."""

import io
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

from curator import cli
from tests.support.commands import Ran


def command(*arguments, expect=0):
    out, err = io.StringIO(), io.StringIO()
    argv = ["casewright", *map(str, arguments)]
    with patch("sys.argv", argv), redirect_stdout(out), redirect_stderr(err):
        status = cli._run()
    assert status == expect, out.getvalue() + err.getvalue()
    return Ran(status, out.getvalue(), err.getvalue())
