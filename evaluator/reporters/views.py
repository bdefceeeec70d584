"""What the templates need worked out, kept out of the templates."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from markupsafe import Markup, escape

from evaluator import jsontext
from evaluator.dataset import Case
from evaluator.results import CaseResult, Outcome, TrialResult
from evaluator.run_folder import Manifest


def pretty(value: Any) -> str:
    return value if isinstance(value, str) else jsontext.dumps(value, indent=2).decode()


def marked(text: str, quotes: Iterable[str]) -> Markup:
    """`text`, escaped, with each of the quotes highlighted."""
    wanted = sorted({quote for quote in quotes if quote.strip()}, key=len, reverse=True)
    if not wanted:
        return escape(text)
    parts = re.split(f"({'|'.join(map(re.escape, wanted))})", text)
    highlight = Markup("<mark>{}</mark>").format
    return Markup().join(highlight(part) if index % 2 else part for index, part in enumerate(parts))


def quotes(trial: TrialResult) -> list[str]:
    """The judges' quotes on assertions and faults. Those on style would mark the whole reply."""
    findings = (found for score in trial.details.values() for found in score.findings)
    return [found.quote for found in findings if found.subject or not found.passed]


def outcomes(result: CaseResult) -> Counter[Outcome | None]:
    return Counter(trial.outcome for trial in result.trials)


def tags(cases: Iterable[Case]) -> list[str]:
    return sorted({tag for case in cases for tag in case.tags})


def failures_first(results: Iterable[CaseResult]) -> list[CaseResult]:
    return sorted(results, key=lambda result: result.pass_share(undecided=False) or 0)


def telling_trial(result: CaseResult, passed: bool) -> TrialResult:
    """A trial that shows the change: one that came out as `passed`."""
    return next((trial for trial in result.trials if trial.passed is passed), result.trials[0])


def shown_dimensions(manifest: Manifest) -> list[str]:
    present = {name for variant in manifest.variants for name in variant["dimensions"]}
    return [name for name in manifest.dimensions if name in present]


def scored_dimensions(manifest: Manifest) -> list[str]:
    return [name for name in shown_dimensions(manifest) if name not in manifest.not_judged]
