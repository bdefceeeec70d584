"""The calls that a run will make and roughly what they will cost, found without making any."""

from dataclasses import dataclass

from evaluator.adapters.model_agent import ModelAdapter
from evaluator.adapters.model_prompt import prompt_for
from evaluator.adapters.own_agent import OwnAgentAdapter
from evaluator.models.prices import usage_of
from evaluator.plan import Plan
from evaluator.reply import EXPECTED_REPLY
from evaluator.results import Usage


@dataclass(frozen=True)
class Estimate:
    """`agent` is None for the user's own agent, whose spending cannot be seen from here."""

    cases: int
    trials: int
    agent: Usage | None
    judges: Usage

    @property
    def cost(self) -> float | None:
        return (self.judges + (self.agent or Usage())).cost


def estimate(plan: Plan) -> Estimate:
    """Takes each reply to be like production's, and leaves out thinking, retries and caching."""
    judge, adapter = plan.config.judge, plan.adapter
    for_judges = {}
    for case in plan.cases:
        reply = case.observed if case.observed and case.observed.has_text else EXPECTED_REPLY
        scorers = (scorer for scorer in plan.scoring.scorers if scorer.applies(case, reply))
        prompts = (prompt for scorer in scorers for prompt in scorer.prompts(case, reply))
        priced = (usage_of(judge.model, p.expected_tokens(), batch=judge.batch) for p in prompts)
        for_judges[case.id] = sum(priced, Usage())

    agent = Usage()
    if isinstance(adapter, ModelAdapter):
        for trial in plan.trials:
            case, target = trial.case, adapter.targets[trial.variant.name]
            rounds = 1 + len(case.observed.tool_calls if case.observed else ())
            one_round = usage_of(target.model, prompt_for(case, target).expected_tokens())
            agent = sum([one_round] * rounds, agent)
    return Estimate(
        cases=len(plan.cases),
        trials=len(plan.trials),
        agent=None if isinstance(adapter, OwnAgentAdapter) else agent,
        judges=sum((for_judges[trial.case.id] for trial in plan.trials), Usage()),
    )
