"""A live model: LangChain's own class for its provider, with its failures explained."""

from importlib import import_module

from langchain_core.language_models import BaseChatModel

from toolcourse.models.live.connection import as_ollama
from toolcourse.models.live.failures import LiveModelError
from toolcourse.settings import Endpoint

__all__ = ["LiveModelError", "live_model"]

# Each SDK takes a second or more to import, so only the chosen one is.
_MODULES = {"anthropic": "claude", "google_genai": "gemini", "ollama": "local"}


def live_model(endpoint: Endpoint, temperature: float | None = None) -> BaseChatModel:
    endpoint = as_ollama(endpoint) or endpoint
    module = import_module(f"{__name__}.{_MODULES.get(endpoint.provider, 'compatible')}")
    options = {} if temperature is None else {"temperature": temperature}
    return module.build(endpoint, **options)
