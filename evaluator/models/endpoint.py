"""Where a model's calls go, and with which key."""

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from evaluator.config import JudgeSettings, ModelTarget, Provider
from evaluator.credentials import expand

Settings = JudgeSettings | ModelTarget

_PUBLIC_URL = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    base_url: str
    key_variable: str
    needs_key: bool

    @classmethod
    def of(cls, settings: Settings) -> "Endpoint":
        provider = settings.provider
        url = settings.base_url or os.environ.get(f"{provider.upper()}_BASE_URL")
        url = expand(url or _PUBLIC_URL[provider]).strip().rstrip("/")
        # A compatible server in-house often takes no key.
        in_house = provider == "openai" and url != _PUBLIC_URL[provider]
        variable = settings.api_key_env or f"{provider.upper()}_API_KEY"
        if in_house and settings.base_url and not settings.api_key_env:
            variable = ""  # OpenAI's key is not for another company's server.
        return cls(provider, url, variable, bool(settings.api_key_env) or not in_house)

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip()

    @property
    def lacks_key(self) -> bool:
        return self.needs_key and not self.key


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
