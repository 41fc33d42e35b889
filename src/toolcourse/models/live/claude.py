"""Anthropic's models."""

from typing import Any

import langchain_anthropic

from toolcourse.models.live.connection import clients, timeout
from toolcourse.models.live.guard import Guard, NamedGuard
from toolcourse.settings import Endpoint


class ChatAnthropic(NamedGuard, langchain_anthropic.ChatAnthropic):
    pass


def build(endpoint: Endpoint, **options: Any) -> Guard:
    client, async_client = clients(endpoint)
    options |= {
        "model": endpoint.model,
        "base_url": endpoint.base_url,
        "api_key": endpoint.api_key or "none",  # with none at all, the SDK would look for one
        "anthropic_proxy": None,
        "timeout": timeout(),
        "max_retries": 0,
    }
    return ChatAnthropic(http_client=client, http_async_client=async_client, **options).at(endpoint)
