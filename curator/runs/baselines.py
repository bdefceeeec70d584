"""Finds a fair baseline for a run, or says how to make one."""

from curator.people import Actor
from curator.runs.folders import list_runs
from curator.runs.launching import RunRequest
from curator.workspace import Workspace
from evaluator.comparison import why_incomparable
from evaluator.run_folder import Run


def fair_baselines(workspace: Workspace, actor: Actor, run: Run) -> list[Run]:
    """Runs of the same dataset under the same judges. The latest earlier one comes first."""
    own = run.manifest
    fair = [
        other
        for other in list_runs(workspace, actor)
        if other.folder != run.folder
        and other.manifest.dataset["name"] == own.dataset["name"]
        and why_incomparable(other.manifest, own) is None
    ]
    return sorted(fair, key=lambda other: other.manifest.started_at > own.started_at)


def baseline_request(run: Run, agent: str) -> RunRequest:
    """A run of `agent` on the same cases, under the same judges."""
    manifest = run.manifest
    judge = manifest.config["judge"]
    return RunRequest(
        manifest.dataset_label,
        agent,
        manifest.selection.model_copy(update={"rejudge": None, "baseline": None}),
        gate={},
        trials=manifest.config["trials"],
        judge={key: judge.get(key) for key in ("model", "effort", "thinking_budget")},
    )
