"""One module for each kind of log. To add one, write the two functions of `Format` and list it."""

from typing import Any

from curator.ingest.building import FIELDS
from curator.ingest.formats import (
    anthropic,
    casewright,
    dify,
    feedback,
    gemini,
    github,
    intercom,
    jira,
    langfuse,
    langsmith,
    open_webui,
    openai_chat,
    openai_responses,
    otel,
    sharegpt,
    spreadsheet,
    zendesk,
)
from curator.ingest.records import Format

# In the order in which they are tried: a format comes before any that would also accept it.
FORMATS: dict[str, Format] = {
    "open-webui": open_webui,
    "anthropic": anthropic,
    "openai-chat": openai_chat,
    "casewright": casewright,
    "sharegpt": sharegpt,
    "langsmith": langsmith,
    "langfuse": langfuse,
    "otel": otel,
    "openai-responses": openai_responses,
    "gemini": gemini,
    "dify": dify,
    "intercom": intercom,
    "zendesk": zendesk,
    "github": github,
    "jira": jira,
    "spreadsheet": spreadsheet,
    "feedback": feedback,
}


def detect(fields: dict[str, Any]) -> str | None:
    if "messages" in fields and fields.keys() <= FIELDS:
        return "casewright"
    return next((name for name, it in FORMATS.items() if it.recognises(fields)), None)
