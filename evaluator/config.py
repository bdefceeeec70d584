"""The config file: which dataset to run, on which agent, and what counts as passing."""

import itertools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError

from evaluator.dataset import PASS_MARK, Text, Tools
from evaluator.faults import refusal
from evaluator.jsontext import as_text, map_strings, storable
from evaluator.validation import Strict, read_text

DEFAULT_JUDGE_MODEL = "claude-sonnet-5-6"
MAX_VARIANTS = 200
NO_MODULE = "none"
# YAML that was copied from a web page has no-break spaces where its structure needs plain ones.
_SPACING = re.compile(r"(?:^|[:,-])[ \xa0]+", re.MULTILINE)

Provider = Literal["anthropic", "openai"]
Share = Annotated[float, Field(ge=0, le=1)]


def _names_a_function(call: str) -> str:
    module, _, function = call.rpartition(":")
    if not module or not function.isidentifier():
        raise ValueError(f"'{call}' names no function. Write it as file.py:function")
    return call


Call = Annotated[str, AfterValidator(_names_a_function)]


class Divergence(Strict):
    what: Text = Field(description="what differs from production.")
    reason: Text = Field(description="why it has to differ.")
    affects: str = ""
    does_not_affect: str = ""


class Spec(Strict):
    """How the agent under test relates to production. A declaration: nothing here is imported."""

    production_module: Text = Field(description="the module that serves the agent in production.")
    production_factory: Text = Field(description="the function that builds the agent there.")
    divergences: list[Divergence] = Field(
        description="each way in which the run differs from production, or [] if there is none."
    )
    tools: Tools = []

    @property
    def origin(self) -> tuple[str, str] | None:
        """The module and its factory, or None for a target that runs no code of the user's."""
        has_code = self.production_module != NO_MODULE
        return (self.production_module, self.production_factory) if has_code else None


_SPEC_HINT = "production_module, production_factory and divergences, which head every report."


class ModelSettings(Strict):
    model: Text = Field(description="the model's name.")
    base_url: str | None = None
    api_key_env: str | None = None
    effort: str | None = None
    thinking_budget: int | None = Field(default=None, ge=1024)
    max_tokens: int = Field(default=8192, ge=1)
    extra_body: dict[str, JsonValue] = {}
    timeout_s: float = Field(default=120, gt=0)
    retries: int = Field(default=6, ge=0, le=20)


class JudgeSettings(ModelSettings):
    provider: Provider = "anthropic"
    model: Text = DEFAULT_JUDGE_MODEL
    batch: bool = False

    @model_validator(mode="after")
    def _suits_the_provider(self) -> Self:
        if self.provider != "anthropic" and self.batch:
            raise ValueError("'batch' needs the anthropic provider. Remove it")
        if self.provider != "anthropic" and "model" not in self.model_fields_set:
            raise ValueError("names no model. Add 'model', as the default is an Anthropic one")
        return self


class ModelTarget(ModelSettings):
    type: Provider
    system: str | None = None
    tools: Tools | None = None
    spec: Spec | None = None

    @property
    def provider(self) -> Provider:
        return self.type


class OwnAgent(Strict):
    """The user's own agent. It may have side effects, so by default it is never called twice."""

    spec: Spec = Field(description=_SPEC_HINT)
    timeout_s: float = Field(default=120, gt=0)
    retries: int = Field(default=0, ge=0, le=20)


class PythonTarget(OwnAgent):
    type: Literal["python"]
    call: Call = Field(description="the agent's function, such as adapter.py:invoke.")
    folder: str = "."
    python: str | None = None
    isolate: bool = False


class HttpTarget(OwnAgent):
    type: Literal["http"]
    url: Text = Field(description="the address that each request is posted to.")
    headers: dict[str, str] = {}
    request: JsonValue = None
    reply: dict[
        Literal["text", "fields", "tool_calls", "sources", "steps", "stage_ms", "usage"], str
    ] = {}


class RecordedTarget(Strict):
    type: Literal["recorded"]
    spec: Spec | None = None


Target = Annotated[
    PythonTarget | HttpTarget | ModelTarget | RecordedTarget, Field(discriminator="type")
]


class Plugin(Strict):
    """A function of the user's own, in a file beside the config."""

    call: Call = Field(description="the function, such as scorers.py:brevity.")
    name: Text | None = None

    @model_validator(mode="before")
    @classmethod
    def _read_bare_call(cls, raw: Any) -> Any:
        return {"call": raw} if isinstance(raw, str) else raw

    @property
    def label(self) -> str:
        return self.name or self.call.rpartition(":")[2]


class ScorerPlugin(Plugin):
    threshold: Share = PASS_MARK


class AggregatorPlugin(Plugin):
    type: Literal["python"]


class ClassAggregator(Strict):
    type: Literal["per_class", "confusion_pairs"]
    field: Text = Field(description="the entry of the reply's fields that holds the class.")

    @property
    def label(self) -> str:
        return f"{self.type}:{self.field}"


def _read_aggregator(raw: Any) -> Any:
    raw = {"call": raw} if isinstance(raw, str) and ":" in raw else raw
    return {"type": "python", **raw} if isinstance(raw, dict) and "call" in raw else raw


AggregatorEntry = Annotated[
    ClassAggregator | AggregatorPlugin,
    Field(discriminator="type"),
    BeforeValidator(_read_aggregator),
]


class Gate(Strict):
    pass_rate: Share | None = None
    floors: dict[str, Share] = {}
    baseline: str | None = None
    max_drop: Share = 0.05

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if "max_drop" in self.model_fields_set and self.baseline is None:
            raise ValueError("'max_drop' has nothing to drop from. Add 'baseline', a run folder")
        if self.pass_rate is None and not self.floors and self.baseline is None:
            self.pass_rate = 1.0
        return self


@dataclass(frozen=True)
class Variant:
    """One cell of the matrix."""

    name: str
    params: dict[str, Any]


def _read_matrix(raw: Any) -> Any:
    """The cells of a matrix, which is a list of them or the values of each parameter."""
    if not isinstance(raw, dict):
        return raw
    axes = [values if isinstance(values, list) else [values] for values in raw.values()]
    if not all(axes):
        raise ValueError("a parameter has no values. Give it some, or remove it")
    cells = itertools.islice(itertools.product(*axes), MAX_VARIANTS + 1)
    return [dict(zip(raw, cell, strict=True)) for cell in cells]


class Config(Strict):
    format: Literal["casewright/1"] = "casewright/1"
    name: Text | None = None
    dataset: Text = Field(description="a dataset file's path from this file, or NAME@N.")
    target: Target = Field(description="the agent to run, with its 'type'.")
    judge: JudgeSettings = Field(default_factory=JudgeSettings)
    trials: int = Field(default=1, ge=1, le=1000)
    concurrency: int = Field(default=16, ge=1, le=1000)
    matrix: Annotated[list[dict[str, JsonValue]], BeforeValidator(_read_matrix)] = []
    scorers: list[ScorerPlugin] = []
    aggregators: list[AggregatorEntry] = []
    reporters: list[Plugin] = []
    gate: Gate = Field(default_factory=Gate)
    max_cost: float | None = Field(default=None, gt=0)
    otlp: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _skip_empty_sections(cls, raw: Any) -> Any:
        """YAML reads a section whose lines are all commented out as null."""
        if isinstance(raw, dict):
            return {key: value for key, value in raw.items() if value is not None}
        return raw

    @model_validator(mode="after")
    def _has_distinct_variants(self) -> Self:
        if len(self.matrix) > MAX_VARIANTS:
            raise ValueError(f"the matrix has over {MAX_VARIANTS} cells. Split it between runs")
        if len({variant.name for variant in self.variants}) < len(self.variants):
            raise ValueError("the matrix has the same cell twice. Remove one")
        return self

    @property
    def variants(self) -> list[Variant]:
        return [
            Variant(",".join(f"{key}={as_text(cell[key])}" for key in cell) or "default", cell)
            for cell in self.matrix or [{}]
        ]


def read_yaml(path: Path) -> dict[str, Any]:
    text = _SPACING.sub(lambda spacing: spacing[0].replace("\xa0", " "), read_text(path))
    try:
        data = map_strings(YAML(typ="safe", pure=True).load(text), storable)
    except MarkedYAMLError as error:
        place = f"{path}:{error.problem_mark.line + 1}" if error.problem_mark else path
        advice = "Mend that line. Indent with spaces, and quote text that holds ': ' or '#'."
        raise refusal(place, f"is not valid YAML ({error.problem})", advice) from None
    except Exception as error:  # On odd tags and keys the parser raises errors of many kinds.
        raise refusal(path, f"is not valid YAML ({error})", "Save it as plain text.") from None
    if not isinstance(data, dict):
        raise refusal(path, "is not a config", "Run `casewright init` for an example.")
    return data
