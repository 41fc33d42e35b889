"""What a person decided about a tool call, read from an agent's messages and saved thread."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage, get_notification_metadata

Decision = Mapping[str, Any]  # as it is given to `Command(resume=...)`
Decisions = dict[tuple[str | None, str | None], Decision]  # by the reply's id and the call's id

_EDIT_NOTICE = re.compile(
    r"Note: a human reviewer replaced .*? Executed instead: (\S+) with arguments (\{.*\})\."
)


def waiting_calls(pause: Any) -> list[Any]:
    """The calls that an interrupt's value asks about, in either mode. Other pauses have none."""
    if not isinstance(pause, Mapping):
        return []
    return [pause] if pause.get("type") == "tool_approval" else pause.get("action_requests", [])


def decision_in(result: ToolMessage) -> Decision | None:
    """An approval leaves no mark on a message, so only `saved_decisions` can find one."""
    note = get_notification_metadata(result)
    if note and note["source"] == "hitl_interrupt_decision":
        return {"type": note["data"]["decision"]}
    if notice := _EDIT_NOTICE.match(result.text):
        with suppress(ValueError):
            action = {"name": notice[1], "args": json.loads(notice[2])}
            return {"type": "edit", "edited_action": action}
    return None


def saved_decisions(agent: Any, thread: Any) -> Decisions:
    """Each decision that a paused call of this thread was really given."""
    decisions: Decisions = {}
    for step in agent.get_state_history(thread):
        replies = [each for each in step.values.get("messages", []) if isinstance(each, AIMessage)]
        if not step.interrupts or not replies:
            continue
        writes = agent.checkpointer.get_tuple(step.config).pending_writes
        answers = {task: value for task, channel, value in writes if channel == "__resume__"}
        for task in step.tasks:
            if task.interrupts and answers.get(task.id):
                pairs = _paired(task.interrupts[-1].value, answers[task.id][-1], replies[-1])
                decisions |= {(replies[-1].id, call_id): each for call_id, each in pairs}
    return decisions


def _paired(pause: Any, answer: Any, reply: AIMessage) -> Iterator[tuple[str | None, Decision]]:
    if not (waiting := waiting_calls(pause)):
        return
    if "tool_call_id" in pause:
        yield pause["tool_call_id"], answer
        return
    calls = iter(reply.tool_calls)  # a batch has no ids, but keeps the order of the calls
    for asked, decision in zip(waiting, answer.get("decisions", []), strict=False):
        for call in calls:
            if (call["name"], call["args"]) == (asked["name"], asked["args"]):
                yield call["id"], decision
                break
