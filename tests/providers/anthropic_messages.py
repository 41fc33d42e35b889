"""Anthropic's Messages API."""

import json
from uuid import uuid4

from anthropic.types import ErrorResponse, Message, RawMessageStreamEvent

from tests.providers.script import checked, server_sent

PREFIX, BASE, MODEL = "anthropic:", "", "claude-stand-in"
ROUTES = ["/v1/messages"]
ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def langchain_model(**settings):
    from langchain_anthropic import ChatAnthropic

    return ChatAnthropic(max_retries=0, **settings)


def tools(body):
    functions = [t for t in body.get("tools") or [] if "input_schema" in t]  # not Anthropic's own
    return [{"name": t["name"], "parameters": t["input_schema"]} for t in functions]


def faults(body):
    names = [tool["name"] for tool in tools(body)]
    if len(set(names)) < len(names):
        yield "tools: Tool names must be unique."
    waiting = []
    for message in body["messages"]:
        blocks = message["content"] if isinstance(message["content"], list) else []
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        first = [block.get("tool_use_id") for block in blocks[: len(waiting)]]
        if sorted(results) != sorted(waiting) or results != first:
            yield "Each `tool_use` needs one `tool_result`, at the start of the next message."
        waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]
        if len(set(waiting)) < len(waiting):
            yield "`tool_use` ids must be unique."
    if waiting:
        yield "The last message has a `tool_use` with no `tool_result`."


def error(failure):
    said = {"type": ERRORS.get(failure.status, "api_error"), "message": failure.message}
    return checked(ErrorResponse, {"type": "error", "error": said | failure.details})


def reply(turn, model):
    content = [{"type": "text", "text": turn.text}] if turn.text else []
    content += [
        {"type": "tool_use", "id": call.id or f"toolu_{uuid4().hex}"}
        | {"name": call.name, "input": call.as_object}
        for call in turn.calls
    ]
    reason = turn.stop(answer="end_turn", calls="tool_use", length="max_tokens", refusal="refusal")
    message = {
        "id": f"msg_{uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": reason,
        "stop_sequence": None,
        "usage": {"input_tokens": 10, "output_tokens": 5},
    }
    return checked(Message, message)


def stream(message):
    events = [{"type": "message_start", "message": message | {"content": [], "stop_reason": None}}]
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": block | empty},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    events.append({"type": "message_delta", "delta": ending, "usage": {"output_tokens": 5}})
    events.append({"type": "message_stop"})
    return server_sent((checked(RawMessageStreamEvent, event) for event in events), named=True)
