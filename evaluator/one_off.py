"""Model calls and small evaluations that leave no run behind, for use while a case is written."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import uvloop

from evaluator.config import Config, RecordedTarget, Variant
from evaluator.dataset import Case, Dataset
from evaluator.execution import execute, open_services
from evaluator.faults import refusal
from evaluator.journal import Journal
from evaluator.limits import RunStopped
from evaluator.plan import load_plan
from evaluator.protocols import Services
from evaluator.results import Trial, TrialResult
from evaluator.run_folder import JOURNAL, Selection
from evaluator.scorers.asking import Answer, NoVerdict, Question


def ask(question: Question[Answer], material: str) -> Answer:
    """One structured answer, with the retries that a judge gets. Raises InputError without one."""
    answers: list[Answer] = []
    if failures := ask_each(question, {"": material}, lambda _, answer: answers.append(answer)):
        raise refusal(question.settings.model, "gave no usable answer", failures[0])
    return answers[0]


def ask_each(
    question: Question[Answer], materials: Mapping[str, str], keep: Callable[[str, Answer], None]
) -> list[str]:
    """Ask about many at once, and hand over each answer as it comes. Says why any went without."""
    config = Config(dataset="none", target=RecordedTarget(type="recorded"), judge=question.settings)
    waiting, failures = iter(materials.items()), list[str]()
    trial = Trial(Variant("", {}), Case.model_validate({"id": "none", "input": "none"}), 1)

    async def work(services: Services) -> None:
        for key, material in waiting:
            try:
                keep(key, await question.ask(material, trial, services, lambda _: ""))
            except NoVerdict as failure:
                failures.append(str(failure))
            except RunStopped as failure:
                failures.extend([str(failure)] * (1 + len(list(waiting))))

    async def asking(folder: Path) -> None:
        async with open_services(config, Journal(folder / JOURNAL), None) as services:
            await asyncio.gather(*(work(services) for _ in range(config.concurrency)))

    with TemporaryDirectory() as folder:
        uvloop.run(asking(Path(folder)))
    return failures


def score(
    dataset: Dataset, settings: dict[str, Any], *, checks_only: bool, cache: Path | None
) -> dict[str, TrialResult]:
    """One trial of each case, by id, under a config that is given less its dataset."""
    kept = {key: settings[key] for key in ("target", "judge", "scorers") if key in settings}
    kept["judge"] = kept.get("judge", {}) | {"batch": False}
    with TemporaryDirectory() as folder:
        plan = load_plan(
            Path(folder, "agent"),
            Selection(checks_only=checks_only),
            lambda _: dataset,
            kept | {"dataset": "draft@1"},
        )
        run = execute(plan, Path(folder, "run"), cache=cache)
    if run.manifest.stop_reason:
        raise refusal("run", "was stopped", run.manifest.stop_reason)
    return {result.case: result for result in run.results}
