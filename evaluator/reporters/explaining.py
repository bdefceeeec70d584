"""Results in sentences: why a trial did not pass, and what a comparison found."""

from evaluator.comparison import Comparison
from evaluator.results import TrialResult
from evaluator.wording import count, percent, points, title, words

_VERDICTS = {
    "unwarranted": "unwarranted refusal",
    "unverified": "unverified claim",
    "conflicts_with_evidence": "fabrication: conflicts with the evidence",
    "claims_unmade_action": "fabrication: claims an action not taken",
}


def verdict_words(verdict: str) -> str:
    return _VERDICTS.get(verdict) or words(verdict)


def reasons(result: TrialResult) -> list[str]:
    if result.reply is None:
        return [result.error]
    if result.reply.is_empty:
        return ["The reply is empty."]
    lines = []
    for name, score in result.details.items():
        for found in score.findings:
            if found.passed is False:
                parts = [
                    title(name),
                    verdict_words(found.verdict),
                    found.subject or found.explanation,
                ]
                lines.append(": ".join(filter(None, parts)))
        if score.error:
            lines.append(f"{title(name)}: {score.error}")
    return lines


def explained(comparison: Comparison) -> list[str]:
    if (bounds := comparison.interval) is None:
        return [comparison.reason]
    low, high = (points(bound).removesuffix(" points") for bound in bounds)
    sentences = [
        f"The pass rate moved by {points(comparison.delta)} ({low} to {high}) on "
        f"{count(len(comparison.pairs), 'paired case')}: {len(comparison.regressed)} regressed and "
        f"{len(comparison.improved)} improved."
    ]
    if comparison.left_out:
        sentences.append(
            f"Left out as changed, undecided or in one run only: {comparison.left_out}."
        )
    if comparison.verdict == "worse":
        tags = comparison.shifts["trait"][:1] or comparison.shifts["distractor"][:1]
        sentences += [
            f"The largest loss is in {tag['name']}, from {percent(tag['before'])} to "
            f"{percent(tag['after'])}."
            for tag in tags
            if tag["delta"] < 0
        ]
    if comparison.detectable is None:
        sentences.append("There are too few cases to detect a change of any size reliably.")
    else:
        size = f"{max(1, round(100 * comparison.detectable))}"
        sentences.append(
            f"A drop of about {size} points is the smallest that these cases reliably detect."
        )
    return sentences
