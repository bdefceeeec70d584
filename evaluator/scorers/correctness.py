"""Correctness: a verdict on each assertion, and on whether the reply invents or refuses."""

from statistics import fmean
from typing import Literal

from evaluator.assertions import is_bonus
from evaluator.dataset import Case, Evaluator
from evaluator.reply import Reply
from evaluator.results import Finding, Flag, Score
from evaluator.scorers.asking import prompt_file
from evaluator.scorers.judge import Judge, Panel, finding
from evaluator.scorers.material import quoted, section
from evaluator.validation import Strict

SCORES = {
    "met": 1.0,
    "mostly_met": 0.7,
    "partly_met": 0.5,
    "alternative": 0.3,
    "missing": 0.0,
    "contradicted": 0.0,
}
_FLAGS: dict[str, Flag] = {
    "contradicted": "contradiction",
    "conflicts_with_evidence": "fabrication",
    "claims_unmade_action": "fabrication",
    "unwarranted": "refusal",
    "unverified": "unverified",
}


class AssertionVerdict(Strict):
    id: int
    quote: str
    explanation: str
    verdict: Literal[
        "met", "mostly_met", "partly_met", "alternative", "missing", "contradicted", "unclear"
    ]


class Grounding(Strict):
    quote: str
    explanation: str
    verdict: Literal["supported", "unverified", "conflicts_with_evidence", "claims_unmade_action"]


class Refusal(Strict):
    quote: str
    explanation: str
    verdict: Literal["none", "warranted", "unwarranted"]


class CorrectnessAnswer(Strict):
    assertions: list[AssertionVerdict]
    grounding: Grounding
    refusal: Refusal


class CorrectnessJudge(Judge[CorrectnessAnswer]):
    def __init__(self, evaluator: Evaluator, panel: Panel) -> None:
        super().__init__(evaluator, panel, prompt_file("correctness"), CorrectnessAnswer)

    def applies(self, case: Case, reply: Reply) -> bool:
        return bool(case.assertions)

    def material(self, case: Case, reply: Reply) -> str:
        listed = (quoted("assertion", text, id=n) for n, text in enumerate(case.assertions, 1))
        return f"{super().material(case, reply)}\n\n{section('assertions', listed)}"

    def tally(self, answer: CorrectnessAnswer, case: Case, reply: Reply) -> Score:
        verdicts = sorted(answer.assertions, key=lambda verdict: verdict.id)
        if [verdict.id for verdict in verdicts] != list(range(1, len(case.assertions) + 1)):
            return Score(error="The judge did not give each assertion exactly one verdict.")
        on_assertions = [
            finding(text, verdict, self._passes(text, verdict.verdict), reply)
            for text, verdict in zip(case.assertions, verdicts, strict=True)
        ]
        findings = (*on_assertions, *_on_whole_reply(answer, case, reply))
        flags = tuple(dict.fromkeys(_FLAGS[f.verdict] for f in findings if f.verdict in _FLAGS))
        if set(flags) - {"unverified"}:
            return Score(0.0, False, findings, flags)

        required = [found for found in on_assertions if not is_bonus(found.subject)]
        failed = any(found.passed is False for found in required)
        if any(found.verdict == "unclear" for found in required):
            error = "The judge's verdict on an assertion is 'unclear'."
            return Score(None, False if failed else None, findings, flags, error)
        value = fmean(SCORES[found.verdict] for found in required) if required else 1.0
        return Score(round(value, 12), not failed, findings, flags)

    def _passes(self, assertion: str, verdict: str) -> bool | None:
        """None where the verdict decides nothing: it is unclear, or a bonus was not earned."""
        if verdict == "contradicted":
            return False
        if verdict == "unclear":
            return None
        reached = SCORES[verdict] >= self.threshold
        return None if is_bonus(assertion) and not reached else reached


def _on_whole_reply(answer: CorrectnessAnswer, case: Case, reply: Reply) -> list[Finding]:
    grounding, findings = answer.grounding, []
    if grounding.verdict == "conflicts_with_evidence" and not _has_evidence(case, reply):
        grounding = grounding.model_copy(update={"verdict": "unverified"})
    if grounding.verdict != "supported":
        findings.append(
            finding("", grounding, None if grounding.verdict == "unverified" else False, reply)
        )
    if answer.refusal.verdict == "unwarranted":
        findings.append(finding("", answer.refusal, False, reply))
    return findings


def _has_evidence(case: Case, reply: Reply) -> bool:
    return (
        bool(reply.sources)
        or any(call.result is not None for call in reply.tool_calls)
        or any(message["role"] == "tool" or "sources" in message for message in case.input)
    )
