"""Clarity, Relevance, Tool Use and a dataset's own judges: one verdict on five levels."""

import html
from string import Template
from typing import Literal

from evaluator.dataset import Case, Evaluator
from evaluator.reply import Reply
from evaluator.results import Score
from evaluator.scorers.asking import prompt_file
from evaluator.scorers.judge import Judge, Panel, finding
from evaluator.validation import Strict

LEVELS = {"excellent": 1.0, "good": 0.7, "mixed": 0.5, "poor": 0.3, "unacceptable": 0.0}


class RubricAnswer(Strict):
    quote: str
    explanation: str
    verdict: Literal["excellent", "good", "mixed", "poor", "unacceptable", "unclear"]


class RubricJudge(Judge[RubricAnswer]):
    def __init__(self, evaluator: Evaluator, panel: Panel) -> None:
        if evaluator.rubric is None:
            instructions = prompt_file(evaluator.name)
        else:
            instructions = Template(prompt_file("own_rubric")).substitute(
                name=html.escape(evaluator.name), rubric=html.escape(evaluator.rubric, quote=False)
            )
        super().__init__(evaluator, panel, instructions, RubricAnswer)

    def applies(self, case: Case, reply: Reply) -> bool:
        match self.name:
            case "clarity":
                return reply.has_text
            case "tool_use":
                return bool(reply.tool_calls or self.panel.tools(case))
            case _:
                return True

    def tally(self, answer: RubricAnswer, case: Case, reply: Reply) -> Score:
        value = LEVELS.get(answer.verdict)
        passed = None if value is None else value >= self.threshold
        error = "The judge's verdict is 'unclear'." if value is None else ""
        return Score(value, passed, (finding("", answer, passed, reply),), error=error)
