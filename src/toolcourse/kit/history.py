"""Keep a conversation in the shape that providers accept, whatever the model put in it."""

import json
import re
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, convert_to_messages

from .endings import ending_of, refusal_of
from .results import as_text, clean, error_result

TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
CALL_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")
# Providers that keep a second copy of each call among the content blocks.
CALL_BLOCKS = {"tool_use", "function_call", "tool_call", "invalid_tool_call", "tool_call_chunk"}


def calls_of(message: BaseMessage) -> list[Any]:
    if not isinstance(message, AIMessage):
        return []
    return [*message.tool_calls, *message.invalid_tool_calls]


def sendable(reply: AIMessage, used_ids: set[str]) -> tuple[AIMessage | None, set[str]]:
    """The reply as it can be sent back (None if it is empty), and the ids of its broken calls."""
    calls, broken = [], set()
    for position, call in enumerate(calls_of(reply)):
        call_id, name, args = call["id"], call["name"] or "", call["args"]
        if not CALL_ID.fullmatch(call_id or "") or call_id in used_ids:
            call_id = f"call_{uuid4().hex}"
        used_ids.add(call_id)
        if position >= len(reply.tool_calls) or not _is_json(args):
            args = {}  # some servers refuse a history that holds broken JSON
            broken.add(call_id)
        name = name if TOOL_NAME.fullmatch(name) else "invalid_tool_name"
        calls.append({**call, "type": "tool_call", "id": call_id, "name": name, "args": args})
        calls[-1].pop("error", None)
    text = reply.text if reply.text.strip() else refusal_of(reply)
    if not calls and not text:  # a paused reply holds the work of the provider's own tools
        return reply if reply.content and ending_of(reply).kind == "paused" else None, broken
    if calls == calls_of(reply) and (calls or text == reply.text) and _is_json(reply.content):
        return reply, broken  # the original, with any signature that the provider wants back
    content: Any = clean(text)
    if calls and isinstance(reply.content, list) and _is_json(reply.content):
        content = [
            b for b in reply.content if isinstance(b, str) or b.get("type") not in CALL_BLOCKS
        ]
    extra = {
        k: v for k, v in reply.additional_kwargs.items() if k not in ("tool_calls", "function_call")
    }
    changes = {"content": content, "additional_kwargs": extra}
    return reply.model_copy(
        update=changes | {"tool_calls": calls, "invalid_tool_calls": []}
    ), broken


def repaired(history: Sequence[Any]) -> list[BaseMessage]:
    """A copy in which each call has one result straight after it, and each result has a call."""
    given, used_ids = convert_to_messages(history), set[str]()
    messages: list[BaseMessage] = []
    for position, message in enumerate(given):
        if not isinstance(message, AIMessage | ToolMessage):
            messages.append(message)
        if not isinstance(message, AIMessage) or not (reply := sendable(message, used_ids)[0]):
            continue
        messages.append(reply)
        results = []
        for later in given[position + 1 :]:
            if isinstance(later, AIMessage):
                break
            results += [later] if isinstance(later, ToolMessage) else []
        for before, call in zip(calls_of(message), reply.tool_calls, strict=True):
            found = next((r for r in results if r.tool_call_id == before["id"]), None)
            if found is None:
                messages.append(
                    error_result(call, "this call has no result. Its outcome is unknown.")
                )
            else:
                results.remove(found)
                changes = {"tool_call_id": call["id"], "content": as_text(found.content)}
                messages.append(found.model_copy(update=changes))
    if not messages:
        raise ValueError("Give a question, or a list of messages that holds one.")
    return messages


def _is_json(value: Any) -> bool:
    try:
        json.dumps(value, allow_nan=False, ensure_ascii=False, default=str).encode()
    except (ValueError, TypeError, RecursionError):
        return False
    return True
