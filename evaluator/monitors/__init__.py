"""Monitors watch a run, each from a thread of its own, so that none can delay or stop it."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from queue import SimpleQueue
from typing import Self

from evaluator.plan import Plan
from evaluator.protocols import Monitor
from evaluator.results import TrialResult
from evaluator.run_folder import Run

log = logging.getLogger("casewright")

_GRACE_S = 1  # To catch up, once the run's files are written. After that a monitor is left behind.


class Monitors:
    def __init__(self, plan: Plan, run: Run, own: Sequence[Monitor]) -> None:
        makers: list[Callable[[], Monitor]] = [partial(_itself, monitor) for monitor in own]
        if plan.config.otlp:
            makers.append(partial(_tracer, plan, run))
        self._queues: list[SimpleQueue[TrialResult | None]] = [SimpleQueue() for _ in makers]
        self._threads = [
            threading.Thread(target=_watch, args=pair, daemon=True)
            for pair in zip(makers, self._queues, strict=True)
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        for queue in self._queues:
            queue.put(None)
        deadline = time.monotonic() + _GRACE_S
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))

    def observe(self, result: TrialResult) -> None:
        for queue in self._queues:
            queue.put(result)


def _itself(monitor: Monitor) -> Monitor:
    return monitor


def _tracer(plan: Plan, run: Run) -> Monitor:
    from evaluator.monitors.otlp import OtlpMonitor

    return OtlpMonitor(plan, run.manifest)


def _watch(make: Callable[[], Monitor], queue: SimpleQueue[TrialResult | None]) -> None:
    try:
        monitor = make()
        try:
            while (result := queue.get()) is not None:
                monitor.observe(result)
        finally:
            monitor.close()
    except Exception as error:
        log.warning("A monitor failed with %s. The run is not affected.", type(error).__name__)
