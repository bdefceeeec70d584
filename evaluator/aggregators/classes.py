"""For an agent that classifies: accuracy for each class, and which classes it confuses."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from evaluator.aggregators.breakdowns import grouped
from evaluator.aggregators.tally import rate
from evaluator.checks import ExactMatch
from evaluator.dataset import Case
from evaluator.jsontext import as_text
from evaluator.results import CaseResult, mean

_NO_CLASS = "(none)"


def expected_class(case: Case, field: str) -> ExactMatch | None:
    matches = (check for check in case.checks if isinstance(check, ExactMatch))
    return next((check for check in matches if check.field == field), None)


@dataclass(frozen=True)
class Classified:
    """A case's expected class, and the class given in each trial that the provider did not lose."""

    case: Case
    expected: str
    given: list[str]


def per_class(field: str, cases: Sequence[CaseResult]) -> dict[str, Any]:
    return _overall_and_by_split(_accuracy, field, cases)


def confusion_pairs(field: str, cases: Sequence[CaseResult]) -> dict[str, Any]:
    return _overall_and_by_split(_confusions, field, cases)


def _overall_and_by_split(
    figure: Callable[[list[Classified]], Any], field: str, cases: Sequence[CaseResult]
) -> dict[str, Any]:
    groups = {"all": cases, **grouped(cases, lambda case: [case.split])}
    return {name: figure(_classified(group, field)) for name, group in groups.items()}


def _classified(cases: Sequence[CaseResult], field: str) -> list[Classified]:
    classified = []
    for result in cases:
        if check := expected_class(result.case, field):
            expected, given = as_text(check.value).strip(), []
            for trial in result.trials:
                if trial.reply and check.holds(trial.reply):
                    given.append(expected)
                elif trial.reply or trial.outcome == "agent_error":
                    value = check.subject(trial.reply) if trial.reply else None
                    given.append(_NO_CLASS if value is None else as_text(value).strip())
            classified.append(Classified(result.case, expected, given))
    return classified


def _accuracy(classified: list[Classified]) -> dict[str, Any]:
    classes = defaultdict(list)
    for item in classified:
        classes[item.expected].append((item.case, mean(g == item.expected for g in item.given)))
    return {
        name: dict(zip(("accuracy", "interval"), rate(shares), strict=True))
        | {"scored": sum(share is not None for _, share in shares), "cases": len(shares)}
        for name, shares in sorted(classes.items())
    }


def _confusions(classified: list[Classified]) -> list[dict[str, Any]]:
    """`per_trial` is how many cases are confused this way in an average trial."""
    pairs: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for item in classified:
        for given in set(item.given) - {item.expected}:
            pairs[item.expected, given][item.case.id] = item.given.count(given) / len(item.given)
    rows = sorted((-sum(shares.values()), pair, list(shares)) for pair, shares in pairs.items())
    return [
        {"expected": expected, "given": given, "per_trial": -count, "cases": ids}
        for count, (expected, given), ids in rows
    ]
