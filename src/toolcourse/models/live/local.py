"""Ollama's models, through its own API."""

import json
from typing import Any

import httpx
import langchain_ollama

from toolcourse.models.live.connection import client_options
from toolcourse.models.live.guard import Guard, NamedGuard
from toolcourse.settings import Endpoint


class ChatOllama(NamedGuard, langchain_ollama.ChatOllama):
    def bind_tools(self, tools: Any, **kwargs: Any) -> Any:
        kwargs.pop("parallel_tool_calls", None)  # Ollama has no such option, and its SDK raises
        return super().bind_tools(tools, **kwargs)


def build(endpoint: Endpoint, **options: Any) -> Guard:
    def prepare(request: httpx.Request) -> httpx.Request:
        """Set what Ollama's SDK has no argument for."""
        headers = request.headers.copy()
        headers.pop("content-length", None)
        headers.pop("authorization", None)  # the SDK sends OLLAMA_API_KEY to any address
        if endpoint.api_key:
            headers["authorization"] = f"Bearer {endpoint.api_key}"
        # Otherwise Ollama drops the start of a chat that is too long, and does not say so.
        body = json.loads(request.content) | {"truncate": False, "shift": False}
        return httpx.Request(
            request.method, request.url, headers=headers, json=body, extensions=request.extensions
        )

    return ChatOllama(
        model=endpoint.model,
        base_url=endpoint.base_url,
        num_ctx=endpoint.ollama_context,
        client_kwargs={"auth": prepare},
        sync_client_kwargs=client_options(endpoint, is_async=False, library=httpx),
        async_client_kwargs=client_options(endpoint, is_async=True, library=httpx),
        **options,
    ).at(endpoint)
