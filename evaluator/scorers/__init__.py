"""The score components: each gives one dimension of a trial its score."""

from dataclasses import dataclass
from pathlib import Path

from evaluator import jsontext
from evaluator.checks import LlmCompare
from evaluator.config import Config, ModelTarget
from evaluator.dataset import BUILT_IN_JUDGES, CHECKS, Dataset
from evaluator.faults import Faults
from evaluator.plugins import Plugins
from evaluator.protocols import Scorer
from evaluator.scorers.checks import ChecksScorer
from evaluator.scorers.correctness import CorrectnessJudge
from evaluator.scorers.judge import Panel
from evaluator.scorers.own import OwnScorer
from evaluator.scorers.rubric import RubricJudge


@dataclass(frozen=True)
class Scoring:
    """A run's scorers. Two runs are scored alike when their fingerprints match."""

    scorers: list[Scorer]
    not_judged: list[str]
    fingerprint: str


def build_scoring(
    config: Config, config_path: Path, dataset: Dataset, checks_only: bool
) -> Scoring:
    target = config.target
    declared = target.spec.tools if target.spec else []
    if isinstance(target, ModelTarget):
        declared = declared + (target.tools or [])
    panel = Panel(config.judge, declared)
    judges = [
        (CorrectnessJudge if evaluator.name == "correctness" else RubricJudge)(evaluator, panel)
        for evaluator in ([] if checks_only else dataset.evaluators)
    ]
    checks = ChecksScorer(panel, code_only=checks_only)
    scorers: list[Scorer] = [*judges, checks]
    identity = {judge.name: [judge.question.fingerprint, judge.threshold] for judge in judges}
    has_judged_check = any(isinstance(c, LlmCompare) for case in dataset.cases for c in case.checks)
    if not checks_only and (judges or has_judged_check):
        identity[CHECKS] = [checks.question.fingerprint]

    faults, plugins = Faults(), Plugins(config_path)
    taken = {CHECKS, *BUILT_IN_JUDGES, *(evaluator.name for evaluator in dataset.evaluators)}
    for plugin in config.scorers:
        if plugin.label in taken:
            problem = f"the name '{plugin.label}' is taken"
            faults.add(f"{config_path}: scorers", problem, "Give this scorer another 'name'.")
        taken.add(plugin.label)
        with faults.gather():
            scorers.append(OwnScorer(plugin.label, plugins.function(plugin), plugin.threshold))
            source = plugins.file_of(plugin).read_bytes().hex()
            identity[plugin.label] = [source, plugin.call, plugin.threshold]
    faults.raise_if_any()
    not_judged = [evaluator.name for evaluator in dataset.evaluators] if checks_only else []
    return Scoring(scorers, not_judged, jsontext.digest(identity))
