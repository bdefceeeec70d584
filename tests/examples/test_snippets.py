"""The snippets in docs/agents.md and docs/ci.md work as they are printed."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from evaluator import evaluate, open_run
from evaluator.config import Config
from evaluator.starter import write_starter
from tests.support.commands import CASEWRIGHT, REPOSITORY

PAGES = "".join((REPOSITORY / "docs" / name).read_text() for name in ("agents.md", "ci.md"))
SETTINGS = [YAML(typ="safe").load(text) for text in re.findall(r"```yaml\n(.*?)```", PAGES, re.S)]
[WORKFLOW] = [settings for settings in SETTINGS if "jobs" in settings]


@pytest.mark.parametrize("settings", [each for each in SETTINGS if each is not WORKFLOW])
def test_config_snippets_are_valid(settings):
    Config.model_validate({"dataset": "dataset.json", "target": {"type": "recorded"}} | settings)


def test_the_adapter_snippet_runs_and_is_priced():
    write_starter(Path())
    Path("adapter.py").write_text(re.search(r"```python\n(.*?)```", PAGES, re.S)[1])

    result = evaluate("eval.yaml", "run", checks_only=True).results[0]

    assert result.reply.text == "The LX-320."
    assert result.usage["agent"].cost > 0


def run_step(name):
    [script] = [
        step["run"] for step in WORKFLOW["jobs"]["gate"]["steps"] if step.get("name") == name
    ]
    path = os.pathsep.join([str(Path(CASEWRIGHT).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "GITHUB_STEP_SUMMARY": "published.md"}
    return subprocess.run(["bash", "-e", "-c", script], env=environment, timeout=120).returncode


def test_the_workflow_fails_a_change_that_does_worse_than_an_imperfect_baseline(model):
    for side, answer in {"base": "Which voltage?", "change": "The LX-310."}.items():
        folder = Path(side, "evals")
        folder.mkdir(parents=True)
        write_starter(folder)
        (folder / "adapter.py").write_text(f"def invoke(request): return {answer!r}")
        config = folder / "eval.yaml"
        config.write_text(config.read_text().partition("\ngate:")[0])

    assert run_step("Run the baseline") == 0
    assert open_run("runs/base").manifest.status == "failed"
    assert run_step("Gate the change") == 1
    assert run_step("Publish the summary") == 0
    assert "against the baseline" in Path("published.md").read_text()
    published = WORKFLOW["jobs"]["gate"]["steps"][-1]["with"]["path"].split()
    assert all(Path(file).is_file() for file in published)
