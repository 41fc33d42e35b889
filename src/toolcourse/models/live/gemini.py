"""Google's models, through the Gemini API."""

from typing import Any

import langchain_google_genai
from google.genai import Client
from google.genai.types import HttpOptions

from toolcourse.models.live import connection
from toolcourse.models.live.guard import Guard, NamedGuard
from toolcourse.settings import Endpoint


class ChatGoogleGenerativeAI(NamedGuard, langchain_google_genai.ChatGoogleGenerativeAI):
    def bind_tools(self, tools: Any, *args: Any, **kwargs: Any) -> Any:
        kwargs.pop("parallel_tool_calls", None)  # Gemini has no such option, and its SDK raises
        return super().bind_tools(tools, *args, **kwargs)


def build(endpoint: Endpoint, **options: Any) -> Guard:
    key = endpoint.api_key or "none"
    options |= {
        "model": endpoint.model,
        "base_url": endpoint.base_url,
        "api_key": key,
        "vertexai": False,
        "use_interactions_api": False,
        "timeout": connection.REPLY_SECONDS,
        "max_retries": 1,  # counts the first attempt
    }
    model = ChatGoogleGenerativeAI(**options)
    # LangChain's class has no argument for HTTP clients, but lets its SDK client be replaced.
    client, async_client = connection.clients(endpoint)
    http = HttpOptions(
        base_url=endpoint.base_url,
        api_version="v1beta",  # as LangChain asks for: v1 has no preview models
        httpx_client=client,
        httpx_async_client=async_client,
    )
    model.client = Client(api_key=key, vertexai=False, http_options=http)
    return model.at(endpoint)
