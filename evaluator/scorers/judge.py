"""What the judged dimensions have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic, Protocol

from evaluator.config import JudgeSettings
from evaluator.dataset import Case, Evaluator
from evaluator.messages import Tool
from evaluator.models.prompt import Prompt
from evaluator.protocols import Services
from evaluator.reply import Reply
from evaluator.results import Finding, Score, Trial
from evaluator.scorers.asking import Answer, NoVerdict, Question
from evaluator.scorers.material import find_quote, material, quoted

_EMPTY_REPLY = Score(0.0, False, (Finding("", "empty", False, "The reply is empty."),))


@dataclass(frozen=True)
class Panel:
    """What every judge of a run is told: the model, and the tools that the config declares."""

    settings: JudgeSettings
    declared_tools: Sequence[Tool] = ()

    def tools(self, case: Case) -> list[Tool]:
        return list({tool["name"]: tool for tool in [*case.tools, *self.declared_tools]}.values())

    def material(self, case: Case, reply: Reply) -> str:
        return material(case, reply, self.tools(case))


class Judgement(Protocol):
    @property
    def quote(self) -> str: ...

    @property
    def explanation(self) -> str: ...

    @property
    def verdict(self) -> str: ...


def finding(subject: str, judgement: Judgement, passed: bool | None, reply: Reply) -> Finding:
    quote, found = find_quote(judgement.quote, reply)
    return Finding(subject, judgement.verdict, passed, judgement.explanation, quote, found)


class Judge(ABC, Generic[Answer]):
    """One dimension, decided by one call. The model gives verdicts, and code does the sums."""

    def __init__(
        self, evaluator: Evaluator, panel: Panel, instructions: str, answer_type: type[Answer]
    ) -> None:
        if evaluator.guidance:
            heading = "# Guidance from the team that owns this dataset"
            instructions += f"\n{heading}\n\n{quoted('guidance', evaluator.guidance)}\n"
        self.name = evaluator.name
        self.threshold = evaluator.threshold
        self.panel = panel
        self.question = Question(panel.settings, instructions, answer_type)

    def prompts(self, case: Case, reply: Reply) -> list[Prompt]:
        return [self.question.prompt(self.material(case, reply))]

    def material(self, case: Case, reply: Reply) -> str:
        return self.panel.material(case, reply)

    async def score(self, trial: Trial, reply: Reply, services: Services) -> Score:
        case = trial.case
        if reply.is_empty:
            return _EMPTY_REPLY
        try:
            answer = await self.question.ask(
                self.material(case, reply),
                trial,
                services,
                lambda a: self.objection(a, case, reply),
            )
        except NoVerdict as failure:
            partial = self.tally(failure.answer, case, reply) if failure.answer else Score()
            return replace(partial, error=str(failure), raw_answer=failure.raw)
        return self.tally(answer, case, reply)

    def objection(self, answer: Answer, case: Case, reply: Reply) -> str:
        score = self.tally(answer, case, reply)
        return score.error if score.value is None else ""

    @abstractmethod
    def applies(self, case: Case, reply: Reply) -> bool: ...

    @abstractmethod
    def tally(self, answer: Answer, case: Case, reply: Reply) -> Score:
        """The score that the answer gives. One with no value says why in its `error`."""
