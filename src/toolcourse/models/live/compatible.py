"""OpenAI, Azure OpenAI, and the servers that copy OpenAI's API, each with small differences."""

import hashlib
import json
import re
from contextlib import suppress
from typing import Any
from uuid import uuid4

import langchain_openai
from langchain_core.outputs import ChatResult
from langchain_openai.chat_models.base import BaseChatOpenAI
from openai.types.chat import ChatCompletion

from toolcourse.models.live.connection import clients, timeout
from toolcourse.models.live.failures import Failure
from toolcourse.models.live.guard import Guard
from toolcourse.settings import Endpoint

Json = dict[str, Any]

# A thinking model refuses a result unless its thoughts come back with the call, and LangChain drops
# them. So they are kept under this name in `additional_kwargs`: a list, to which a stream adds.
THOUGHTS = "thoughts_to_send_back"
_ON_A_MESSAGE = ("reasoning_content", "reasoning_details")  # DeepSeek's, and OpenRouter's
_ON_A_CALL = "extra_content"  # Gemini's
_MISTRAL = re.compile("stral|xtral", re.IGNORECASE)  # Mistral, Devstral, Mixtral and the rest
_MISTRAL_ID = re.compile("[A-Za-z0-9]{9}")


class _Compatible(Guard, BaseChatOpenAI):
    def _adapt(self, failure: Failure) -> bool:
        # Told by the refusal, not by the model's name, which a gateway or a deployment hides.
        if failure.status == 400 and failure.says("reasoning_effort.{0,20}not support .{0,2}none"):
            self.reasoning_effort, self.use_responses_api = None, True
            return True
        if failure.status == 400 and failure.says("tools with reasoning_effort"):
            self.reasoning_effort = "none"
            return True
        return super()._adapt(failure)

    def _create_chat_result(self, response: Any, generation_info: Any = None) -> ChatResult:
        choices = response.choices or [] if isinstance(response, ChatCompletion) else []
        for call in (call for choice in choices for call in choice.message.tool_calls or []):
            _make_readable(call)
        result = super()._create_chat_result(response, generation_info)
        for choice, generation in zip(choices, result.generations, strict=False):
            _keep_thoughts(choice.message.model_dump(warnings=False), generation.message)
        return result

    def _convert_chunk_to_generation_chunk(self, chunk: Json, *args: Any) -> Any:
        generation = super()._convert_chunk_to_generation_chunk(chunk, *args)
        if generation and chunk.get("choices"):
            _keep_thoughts(chunk["choices"][0]["delta"], generation.message)
        return generation

    def _get_request_payload(self, input_: Any, **kwargs: Any) -> Json:
        payload = super()._get_request_payload(input_, **kwargs)
        if "messages" not in payload:  # the Responses API
            return payload
        messages = self._convert_input(input_).to_messages()
        for message, sent in zip(messages, payload["messages"], strict=True):
            if payload.get("tools"):
                _send_thoughts(message.additional_kwargs.get(THOUGHTS, []), sent)
            if _MISTRAL.search(f"{self._endpoint.model} {self._endpoint.base_url}"):
                _shorten_ids(sent)
        return payload


class ChatOpenAI(_Compatible, langchain_openai.ChatOpenAI):
    pass


class AzureChatOpenAI(_Compatible, langchain_openai.AzureChatOpenAI):
    pass


def build(endpoint: Endpoint, **options: Any) -> Guard:
    client, async_client = clients(endpoint)
    options |= {
        "model": endpoint.model,
        "api_key": endpoint.api_key or "none",  # with none at all, the SDK would look for one
        "openai_proxy": None,
        "http_socket_options": (),  # unused with our own clients, yet warned of behind a proxy
        "timeout": timeout(),
        "max_retries": 0,
        "http_client": client,
        "http_async_client": async_client,
    }
    if endpoint.provider != "azure_openai":
        return ChatOpenAI(base_url=endpoint.base_url, **options).at(endpoint)
    return AzureChatOpenAI(
        azure_endpoint=endpoint.base_url,
        api_version=endpoint.azure_version,
        azure_ad_token=None,
        base_url=None,
        **options,
    ).at(endpoint)


def _make_readable(call: Any) -> None:
    """Fix the shapes of call on which LangChain raises, so that no reply crashes a lesson."""
    call.id = call.id or f"call_{uuid4().hex}"
    function = call.function
    if not isinstance(function.arguments, str):
        function.arguments = json.dumps(function.arguments or {})
    with suppress(ValueError):
        if not isinstance(json.loads(function.arguments) or {}, dict):
            function.arguments += " (not a JSON object)"  # now one of `invalid_tool_calls`


def _keep_thoughts(received: Json, message: Any) -> None:
    found = {name: received[name] for name in _ON_A_MESSAGE if received.get(name) is not None}
    calls = received.get("tool_calls") or []
    if any(call.get(_ON_A_CALL) for call in calls):
        found[_ON_A_CALL] = [call.get(_ON_A_CALL) for call in calls]
    if found:
        message.additional_kwargs[THOUGHTS] = [found]


def _send_thoughts(pieces: list[Json], sent: Json) -> None:
    joined: Json = {}
    for name, value in (entry for piece in pieces for entry in piece.items()):
        joined[name] = joined[name] + value if name in joined else value
    # By position, because a loop may have given a call another id.
    for call, extra in zip(sent.get("tool_calls", []), joined.pop(_ON_A_CALL, []), strict=False):
        if extra:
            call[_ON_A_CALL] = extra
    sent |= joined


def _shorten_ids(sent: Json) -> None:
    """Mistral refuses the id of a call that a lesson wrote, unless it has the shape of its own."""
    for part, name in [(sent, "tool_call_id"), *((c, "id") for c in sent.get("tool_calls", []))]:
        if part.get(name) and not _MISTRAL_ID.fullmatch(part[name]):
            part[name] = hashlib.sha256(part[name].encode()).hexdigest()[:9]
