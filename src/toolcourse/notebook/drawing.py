"""`show`: a tool as it is sent to the model, or a conversation with calls paired to results."""

import inspect
import json
from collections.abc import Iterator, Mapping
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, convert_to_messages
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from toolcourse.checking.probes import brief, cut
from toolcourse.checking.schemas import type_name
from toolcourse.errors import CourseError
from toolcourse.notebook.cards import Card, present

MAX_TEXT = 2000  # characters of one message
_SPEAKERS = {"human": "User", "system": "System"}
_DRAWN = {"type", "enum", "const", "anyOf", "items", "properties", "required", "description"}


def show(thing: Any) -> None:
    """Draw a tool, a message, a list of either, or the result of an agent's run."""
    if isinstance(thing, Mapping) and "messages" in thing:
        thing = thing["messages"]
    thing = getattr(thing, "messages", thing)
    items = thing if isinstance(thing, list) else [thing]
    if not items:
        return present(Card("plain", "Nothing to show", ["The list is empty."]))
    if all(isinstance(item, BaseTool) for item in items):
        return present(*map(_tool, items))
    if inspect.isfunction(thing):
        raise CourseError(f"`{thing.__name__}` is a plain function. Is its @tool line missing?")
    try:
        messages = convert_to_messages(thing if isinstance(thing, list) else [_message(thing)])
    except (NotImplementedError, ValueError):
        raise CourseError(
            f"show draws a tool, a message or a list of either. Use print for {brief(thing, 60)}."
        ) from None
    present(*conversation(messages))


def _message(thing: Any) -> BaseMessage:
    if not isinstance(thing, BaseMessage):
        raise ValueError  # LangChain would take a tool's plain result for the user's words
    return thing


def _tool(tool: BaseTool) -> Card:
    function = convert_to_openai_tool(tool)["function"]
    arguments: list[str | tuple[str, str]] = list(_arguments(function["parameters"]))
    description = inspect.cleandoc(function.get("description", "")) or "(no description)"
    return Card(
        "tool",
        f"Tool {function['name']}",
        [description, *(arguments or ["(no arguments)"])],
        aside="as it is sent to the model",
    )


def _arguments(schema: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, argument in schema.get("properties", {}).items():
        options = [argument, *argument.get("anyOf", [])]
        facts = [
            type_name(argument),
            "required" if name in schema.get("required", []) else "optional",
        ]
        for option in options:
            facts += _limits(option)
            facts += [f"each {limit}" for limit in _limits(option.get("items", {}))]
        description = inspect.cleandoc(argument.get("description", ""))
        yield prefix + name, "\n".join(filter(None, [", ".join(facts), description]))
        for option in options:
            yield from _arguments(option, f"{prefix}{name}.")
            yield from _arguments(option.get("items", {}), f"{prefix}{name}[].")


def _limits(schema: dict[str, Any]) -> list[str]:
    return [
        f"{key} {value if key == 'pattern' else json.dumps(value, ensure_ascii=False)}"
        for key, value in schema.items()
        if key not in _DRAWN
    ]


def conversation(messages: list[BaseMessage]) -> Iterator[Card]:
    calls: list[Any] = []
    for position, message in enumerate(messages):
        if isinstance(message, AIMessage):
            calls = [*message.tool_calls, *message.invalid_tool_calls]
            yield _reply(message, messages[position + 1 :])
        elif isinstance(message, ToolMessage):
            asked = next((call for call in calls if call["id"] == message.tool_call_id), None)
            yield _result(message, asked, in_conversation=position > 0 and bool(calls))
        else:
            speaker = _SPEAKERS.get(message.type, message.type)
            yield Card("plain", speaker, [cut(message.text, MAX_TEXT)])


def _reply(message: AIMessage, later: list[BaseMessage]) -> Card:
    answered = {other.tool_call_id for other in later if isinstance(other, ToolMessage)}
    card = Card("model", "Model", aside=_origin(message))
    if message.text.strip():
        card.lines.append(cut(message.text.strip(), MAX_TEXT))
    for call in (*message.tool_calls, *message.invalid_tool_calls):
        gap = "  ← has no result" if later and call["id"] not in answered else ""
        card.lines.append(("calls", _call(call) + gap))
    if message.response_metadata.get("finish_reason") == "length":
        card.lines.append("(cut off at the token limit)")
    card.lines = card.lines or ["(an empty reply)"]
    return card


def _origin(message: AIMessage) -> str:
    model = message.response_metadata.get("model_name") or message.response_metadata.get("model")
    kind, _, date = (message.response_metadata.get("system_fingerprint") or "").partition(" ")
    if kind == "recorded":
        return f"recorded from {model} on {date}"
    if kind == "recorded-solution":
        return f"recorded with the worked solution, from {model} on {date}"
    if model == "scripted":
        return "scripted, not a real model's reply"
    return f"live from {model}" if model else "written by code, not by a model"


def _call(call: Any) -> str:
    if not isinstance(call["args"], dict):
        return f"{call['name']} with broken arguments: {cut(str(call['args']), 300)}"
    arguments = ", ".join(f"{name}={brief(value)}" for name, value in call["args"].items())
    return f"{call['name']}({arguments})"


def _result(message: ToolMessage, call: Any, in_conversation: bool) -> Card:
    failed = message.status == "error"
    # A list of text blocks, as MCP tools return, is drawn as its text. Any other is drawn as it is.
    blocks = message.content if isinstance(message.content, list) else None
    is_text = blocks is None or (
        blocks and all(isinstance(b, dict) and b.get("type") == "text" for b in blocks)
    )
    text = cut(message.text, MAX_TEXT) if is_text else brief(blocks, MAX_TEXT)
    card = Card("bad" if failed else "tool", "Tool error" if failed else "Tool result")
    card.aside = _call(call) if call else message.name or ""
    if in_conversation and not call:
        card.aside = f"answers no call: its id is {message.tool_call_id!r}"
    card.lines.append(("content", text or "(empty)"))
    if message.artifact is not None:
        card.lines.append(("artifact", f"{_artifact(message.artifact)}, not sent to the model"))
    return card


def _artifact(value: Any) -> str:
    if isinstance(value, Mapping):
        return cut(f"a dict of {', '.join(map(str, value))}", 120)
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of {len(value):,} item{'s' * (len(value) != 1)}"
    return "bytes" if isinstance(value, bytes) else f"a {type(value).__name__}"
