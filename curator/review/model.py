"""The model that helps at the desk. Without a key it is absent, and everything else works."""

import os

from evaluator.config import JudgeSettings
from evaluator.faults import refusal
from evaluator.models.endpoint import Endpoint
from evaluator.validation import validate

_VARIABLES = {"model": "CASEWRIGHT_MODEL", "provider": "CASEWRIGHT_MODEL_PROVIDER"}


def desk_model() -> JudgeSettings:
    given = {key: os.environ[name] for key, name in _VARIABLES.items() if os.environ.get(name)}
    return validate(JudgeSettings, given, " and ".join(_VARIABLES.values()))


def missing_key(settings: JudgeSettings | None = None) -> str | None:
    """The environment variable that must be set before the model can be asked, if any."""
    endpoint = Endpoint.of(settings or desk_model())
    return endpoint.key_variable if endpoint.lacks_key else None


def require_key(settings: JudgeSettings | None = None) -> None:
    if variable := missing_key(settings):
        raise refusal(
            variable, "is not set, and this needs a model", "Set it, and restart the app."
        )
