"""`show`: a tool as it is sent to the model, or a conversation with calls paired to results."""

import inspect
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, convert_to_messages
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from toolcourse.checking.probes import brief, cut
from toolcourse.checking.schemas import type_name
from toolcourse.errors import CourseError
from toolcourse.kit.endings import ending_of, refusal_of
from toolcourse.notebook.approvals import (
    Decision,
    Decisions,
    decision_in,
    saved_decisions,
    waiting_calls,
)
from toolcourse.notebook.cards import Card, present

MAX_TEXT = 2000  # characters of one message
_SPEAKERS = {"human": "User", "system": "System"}
_DRAWN = {"type", "enum", "const", "anyOf", "items", "properties", "required", "description"}
_TOKEN_LIMIT = {"length", "max_tokens", "max_output_tokens"}
_ENDINGS = {
    "cut_off": "cut off",
    "refused": "refused by the model or its provider",
    "unreadable": "the provider could not read the model's call",
    "paused": "paused by the provider",
}


def show(thing: Any, thread: Any = None) -> None:
    """Draw a tool, a message, a list of either, or the result of an agent's run.

    `show(agent, thread)` draws a saved conversation. It alone can mark approvals, because they
    leave no trace in a run's messages.
    """
    decisions: Decisions = {}
    if hasattr(thing, "get_state_history"):
        if not (thread and thing.checkpointer):
            raise CourseError(
                "show(agent, thread) needs an agent with a checkpointer, and the thread's config. "
                "Otherwise, give show the result of agent.invoke(...)."
            )
        thing, decisions = thing.get_state(thread), saved_decisions(thing, thread)
    pauses: Sequence[Any] = ()
    if hasattr(thing, "interrupts"):  # a saved state, or a result with version="v2"
        state = thing.value if hasattr(thing, "value") else thing.values
        thing, pauses = state.get("messages", []), thing.interrupts
    elif isinstance(thing, Mapping) and "messages" in thing:
        pauses = thing.get("__interrupt__", ())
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
    present(*conversation(messages, pauses, decisions))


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


def conversation(
    messages: list[BaseMessage], pauses: Sequence[Any] = (), decisions: Decisions | None = None
) -> Iterator[Card]:
    calls: list[Any] = []
    reply_id = None
    for position, message in enumerate(messages):
        if isinstance(message, AIMessage):
            calls, reply_id = [*message.tool_calls, *message.invalid_tool_calls], message.id
            later = messages[position + 1 :]
            is_waiting = pauses and all(isinstance(other, ToolMessage) for other in later)
            yield _reply(message, [] if is_waiting else later)
        elif isinstance(message, ToolMessage):
            asked = next((call for call in calls if call["id"] == message.tool_call_id), None)
            saved = (decisions or {}).get((reply_id, message.tool_call_id))
            if decision := decision_in(message) or saved:
                yield from _decided(message, asked, decision)
            else:
                yield _result(message, asked, in_conversation=position > 0 and bool(calls))
        else:
            speaker = _SPEAKERS.get(message.type, message.type)
            yield Card("plain", speaker, [cut(message.text, MAX_TEXT)])
    yield from (_pause(pause.value) for pause in pauses)


def _pause(value: Any) -> Card:
    if calls := waiting_calls(value):
        return Card("waiting", "Paused for approval", [("waiting", _call(call)) for call in calls])
    return Card("waiting", "Paused", [("asks", brief(value, MAX_TEXT))])


def _decided(message: ToolMessage, call: Any, decision: Decision) -> Iterator[Card]:
    asked = _call(call) if call else message.name or ""
    if decision["type"] == "approve":
        yield Card("good", "Approved by a person", aside=asked)
        yield _result(message, call, in_conversation=False)
    elif decision["type"] == "edit":
        edited = decision["edited_action"]
        yield Card("good", "Edited by a person", [("from", asked), ("to", _call(edited))])
        yield _result(message, edited, in_conversation=False)
    else:
        verb = "Rejected" if decision["type"] == "reject" else "Answered"
        told = ("model reads", cut(message.text, MAX_TEXT))
        yield Card("waiting", f"{verb} by a person", [("not run", asked), told])


def _reply(message: AIMessage, later: list[BaseMessage]) -> Card:
    answered = {other.tool_call_id for other in later if isinstance(other, ToolMessage)}
    card = Card("model", "Model", aside=_origin(message))
    if text := message.text.strip() or refusal_of(message):
        card.lines.append(cut(text, MAX_TEXT))
    for call in (*message.tool_calls, *message.invalid_tool_calls):
        gap = "  ← has no result" if later and call["id"] not in answered else ""
        card.lines.append(("calls", _call(call) + gap))
    kind, reason = ending_of(message)
    if reason.lower() in _TOKEN_LIMIT:
        card.lines.append("(cut off at the token limit)")
    elif kind != "finished":
        card.lines.append(f"({_ENDINGS[kind]}: {cut(reason, 80)})")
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
