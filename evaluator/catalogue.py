"""The names of the built-in parts, for `casewright list`."""

from typing import Any, get_args

from evaluator.aggregators import ALWAYS, BY_FIELD
from evaluator.checks import Check
from evaluator.config import Target
from evaluator.dataset import BUILT_IN_JUDGES


def _types(tagged_union: Any) -> list[str]:
    models = get_args(get_args(tagged_union)[0])
    return [name for model in models for name in get_args(model.model_fields["type"].annotation)]


COMPONENTS = {
    "adapters": _types(Target),
    "scorers": [*BUILT_IN_JUDGES, *_types(Check)],
    "aggregators": [*ALWAYS, *BY_FIELD],
}
