"""The `anthropic` and `openai` targets: a model and a prompt, with the case's recorded tools."""

from dataclasses import replace
from pathlib import Path

from evaluator.adapters.model_prompt import offered_tools, prompt_for, wire_name
from evaluator.config import NO_MODULE, Divergence, ModelTarget, Spec, Variant
from evaluator.faults import Faults
from evaluator.jsontext import as_text, same
from evaluator.models.failures import CallFailed
from evaluator.models.prompt import Turn
from evaluator.protocols import Services
from evaluator.reply import MadeCall, Reply
from evaluator.results import Invocation, Trial
from evaluator.validation import validate

_MOST_ROUNDS = 25
_DIVERGENCES = [
    Divergence(
        what="A model is called directly, with the case's context added to its prompt",
        reason="No agent code runs",
        affects="Whatever production does around the model, such as retrieval, memory and guards",
    ),
    Divergence(
        what="Tools do not run: a call that production also made gets its recorded result, "
        "and any other call ends the reply",
        reason="Runs must not touch real systems",
        affects="Replies that need a call which production did not make",
    ),
]


class ModelAdapter:
    def __init__(self, target: ModelTarget, variants: list[Variant], config_path: Path) -> None:
        own = target.spec or Spec(
            production_module=NO_MODULE,
            production_factory=target.model,
            divergences=[],
        )
        self.spec = own.model_copy(update={"divergences": own.divergences + _DIVERGENCES})
        self.targets: dict[str, ModelTarget] = {}
        faults = Faults()
        for variant in variants:
            cell = {"type" if key == "provider" else key: v for key, v in variant.params.items()}
            with faults.gather():
                settings = target.model_dump(exclude_unset=True) | cell
                self.targets[variant.name] = validate(
                    ModelTarget, settings, f"{config_path}: matrix"
                )
        faults.raise_if_any()

    async def start(self) -> None:
        """The run's shared client does the connecting."""

    async def close(self) -> None:
        """It does the closing too."""

    async def invoke(self, trial: Trial, services: Services) -> Invocation:
        try:
            return await self._converse(trial, services)
        except CallFailed as failure:
            if failure.kind == "rejected":
                return Invocation(failure="agent_error", error=str(failure))
            return Invocation(failure="provider_error", error=str(failure))

    async def _converse(self, trial: Trial, services: Services) -> Invocation:
        case, target = trial.case, self.targets[trial.variant.name]
        prompt = prompt_for(case, target)
        names = {wire_name(tool["name"]): tool["name"] for tool in offered_tools(case, target)}
        recorded = list(case.observed.tool_calls) if case.observed else []
        texts, made, latency_ms = [], [], 0.0
        for _ in range(_MOST_ROUNDS):
            completion = await services.models.complete(target, prompt, trial, "agent")
            latency_ms += completion.latency_ms
            texts.append(completion.text)
            calls = [
                _answered(names.get(call["name"], call["name"]), call["arguments"], recorded)
                for call in completion.calls
            ]
            made += calls
            if not calls or any(call.result is None for call in calls):
                break
            results = [as_text(call.result) for call in calls]
            answered = list(zip(completion.calls, results, strict=True))
            turn = Turn(False, completion.text, answered, completion.native)
            prompt = replace(prompt, turns=[*prompt.turns, turn])
        ended_early = completion.stop_reason not in ("end_turn", "tool_use")
        steps = [{"stop_reason": completion.stop_reason}] if ended_early else []
        reply = Reply(text="\n\n".join(filter(None, texts)), tool_calls=made, steps=steps)
        return Invocation(reply, latency_ms=latency_ms)


def _answered(name: str, arguments: object, recorded: list[MadeCall]) -> MadeCall:
    """A call made several times gets its recorded results in order, and then the last again."""
    matches = [call for call in recorded if call.name == name and same(call.arguments, arguments)]
    if len(matches) > 1:
        recorded.remove(matches[0])
    return MadeCall(name=name, arguments=arguments, result=matches[0].result if matches else None)
