"""A run's progress on standard error: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections import Counter
from pathlib import Path

from curator.cli.output import tell
from evaluator.journal import count_outcomes
from evaluator.protocols import Monitor
from evaluator.results import TrialResult
from evaluator.run_folder import JOURNAL

_LINE_EVERY_S = 10


def progress_monitor(total: int, resumed: Path | None) -> Monitor:
    """A resumed run counts only the trials that it has left to do."""
    if resumed:
        earlier = count_outcomes(resumed / JOURNAL)
        total -= earlier["pass"] + earlier["fail"] + earlier["agent_error"]
    return _Bar(total) if sys.stderr.isatty() else _Lines(total)


def _told(outcomes: Counter[str]) -> str:
    return ", ".join(f"{number} {outcome}" for outcome, number in sorted(outcomes.items()))


class _Lines:
    def __init__(self, total: int) -> None:
        self._total = total
        self._outcomes: Counter[str] = Counter()
        self._told_at = time.monotonic()

    def observe(self, result: TrialResult) -> None:
        self._outcomes[str(result.outcome)] += 1
        if (
            time.monotonic() - self._told_at > _LINE_EVERY_S
            or self._outcomes.total() == self._total
        ):
            self._told_at = time.monotonic()
            tell(f"{self._outcomes.total()} of {self._total} trials: {_told(self._outcomes)}")

    def close(self) -> None:
        """The run's summary comes next."""


class _Bar:
    def __init__(self, total: int) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

        columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), "{task.description}"
        self._bar = Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
        )
        self._task = self._bar.add_task("starting", total=total)
        self._outcomes: Counter[str] = Counter()

    def observe(self, result: TrialResult) -> None:
        self._outcomes[str(result.outcome)] += 1
        self._bar.start()
        self._bar.update(self._task, advance=1, description=_told(self._outcomes))

    def close(self) -> None:
        self._bar.stop()
