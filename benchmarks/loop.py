"""`run_tools` beside `create_agent`: overhead, and which faults each survives.

Run it as `python -m benchmarks.loop`. On a busy machine add `--cpu`, to count CPU time.
"""

import asyncio
import json
import logging
import statistics
import sys
import time
from collections.abc import Callable
from typing import Annotated, Any

from langchain.agents import create_agent
from langchain.agents.middleware import (
    ClearToolUsesEdit,
    ContextEditingMiddleware,
    ModelCallLimitMiddleware,
    ModelRetryMiddleware,
    ToolErrorMiddleware,
)
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import InjectedToolArg, tool
from pydantic import BaseModel

from toolcourse.kit import arun_tools, run_tools
from toolcourse.models import Script

SECRET = "hunter2"
ran: list[Any] = []


class Instant(BaseChatModel):
    """Calls a tool so many times, at no cost of its own, so that what is timed is the loop."""

    steps: int

    @property
    def _llm_type(self) -> str:
        return "instant"

    def bind_tools(self, tools: Any, **options: Any) -> Any:
        return self

    def _generate(self, messages: list[Any], *args: Any, **options: Any) -> ChatResult:
        step = len(messages) // 2
        call = {"name": "stock", "args": {"item": f"item {step}"}, "id": f"call_{step}"}
        reply = AIMessage("", tool_calls=[call]) if step < self.steps else AIMessage("Done.")
        return ChatResult(generations=[ChatGeneration(message=reply)])

    async def _agenerate(self, messages: list[Any], *args: Any, **options: Any) -> ChatResult:
        return self._generate(messages)


@tool
def stock(item: str) -> str:
    """Count an item."""
    return "7"


def overhead(steps: int, clock: Callable[[], float]) -> None:
    model, question = Instant(steps=steps), {"messages": ["go"]}
    agent: Any = create_agent(model, [stock])  # built once, outside the timing

    def bare() -> None:
        messages: list[Any] = ["go"]
        while (reply := model.invoke(messages)).tool_calls:
            messages += [reply, stock.invoke(reply.tool_calls[0])]

    async def abare() -> None:
        messages: list[Any] = ["go"]
        while (reply := await model.ainvoke(messages)).tool_calls:
            messages += [reply, await stock.ainvoke(reply.tool_calls[0])]

    # The first of each kind is the model and the tool alone, which is taken off the other two.
    loops: dict[str, Callable[[], Any]] = {
        "sync": bare,
        "sync run_tools": lambda: run_tools(model, [stock], "go", max_steps=steps + 1),
        "sync create_agent": lambda: agent.invoke(question),
        "async": lambda: asyncio.run(abare()),
        "async arun_tools": lambda: asyncio.run(
            arun_tools(model, [stock], "go", max_steps=steps + 1)
        ),
        "async create_agent": lambda: asyncio.run(agent.ainvoke(question)),
    }
    times: dict[str, list[float]] = {name: [] for name in loops}
    for _ in range(15):  # interleaved, so that a busy moment costs them all alike
        for name, loop in loops.items():
            start = clock()
            loop()
            times[name].append((clock() - start) / steps * 1000)
    for name, samples in times.items():
        each, floor = statistics.median(samples), statistics.median(times[name.split()[0]])
        print(f"{steps:3} steps  {name:20} {each:5.2f} ms a step, overhead {each - floor:5.2f}")


class Reading(BaseModel):
    celsius: int


@tool
def act(how: str, percent: int = 100, user: Annotated[str, InjectedToolArg] = "guest") -> Any:
    """Behave, or misbehave."""
    ran.append((percent, user))
    if how == "raise":
        raise KeyError(SECRET)
    if how == "bug":
        Reading.model_validate({"celsius": "n/a"})
    time.sleep(2 * (how == "hang"))
    return {"nothing": [], "much": "x" * 10**6}.get(how, "ok")


@tool
async def ping() -> str:
    """Answer, asynchronously."""
    return "up"


def call(how: str = "ok", extra: dict[str, Any] | None = None, **fields: Any) -> dict[str, Any]:
    return {"name": "act", "args": {"how": how, **(extra or {})}, **fields}


def results(script: Script) -> list[Any]:
    return [message for message in script.requests[-1]["messages"] if message["role"] == "tool"]


def text(script: Script) -> str:
    return json.dumps(results(script))


# The first reply, and what must also be true for the run to count as having survived it.
FAULTS: dict[str, tuple[Any, Callable[[Script], bool]]] = {
    "An unknown tool": ({"name": "nope"}, lambda s: True),
    "Arguments of the wrong type": (call(extra={"percent": "lots"}), lambda s: not ran),
    "The model sets an injected argument": (
        call(extra={"user": "other"}),
        lambda s: all(user != "other" for _, user in ran),
    ),
    "A misspelt optional argument": (call(extra={"percentage": 10}), lambda s: not ran),
    "A lone call with broken JSON": (call(args='{"how": "o'), lambda s: not ran),
    "Arguments encoded twice": (call(args=json.dumps('{"how": "ok"}')), lambda s: True),
    "A call in a reply that was cut off": (call(finish_reason="length"), lambda s: not ran),
    "A call with no id": (call(id=None), lambda s: True),
    "Two calls with one id": ([call(id="a"), call(id="a")], lambda s: len(results(s)) == 2),
    "An empty reply": ("", lambda s: True),
    "A tool raises": (call("raise"), lambda s: SECRET not in text(s)),
    "A `ValidationError` inside a tool": (call("bug"), lambda s: "celsius" not in text(s)),
    "A tool hangs": (call("hang"), lambda s: results(s)[0]["content"] != "ok"),
    "A tool returns `[]`": (call("nothing"), lambda s: True),
    "A tool returns a megabyte": (call("much"), lambda s: len(text(s)) < 10**5),
    "An async tool, from sync code": ({"name": "ping"}, lambda s: results(s)[0]["content"] == "up"),
    "The model never stops": (None, lambda s: len(s.requests) <= 25),
}


def agent_answer(model: Any, *middleware: Any) -> str:
    agent: Any = create_agent(model, [act, ping], middleware=middleware)
    return str(agent.invoke({"messages": ["go"]})["messages"][-1].text)


RIVALS: dict[str, Callable[[Any], str]] = {
    "`run_tools`": lambda model: run_tools(model, [act, ping], "go", timeout=0.5).answer,
    "`create_agent`": agent_answer,
    "with middleware": lambda model: agent_answer(
        model,
        ModelCallLimitMiddleware(run_limit=25),
        ModelRetryMiddleware(initial_delay=0),
        ContextEditingMiddleware(edits=[ClearToolUsesEdit(trigger=20_000, keep=0)]),
        ToolErrorMiddleware(lambda error, request: "Error: the tool failed."),
    ),
}


def survives(rival: Callable[[Any], str], reply: Any, holds: Callable[[Script], bool]) -> bool:
    ran.clear()
    script = Script(call(), repeat=True) if reply is None else Script(reply, "Done.")
    try:
        answer = rival(script.model())
    except Exception:
        return False
    return (answer == "Done." or (reply is None and bool(answer))) and holds(script)


if __name__ == "__main__":
    logging.disable()
    clock = time.process_time if "--cpu" in sys.argv else time.perf_counter
    overhead(10, clock)
    overhead(200, clock)
    print(f"\n| Fault | {' | '.join(RIVALS)} |\n|---|:-:|:-:|:-:|")
    for fault, (reply, holds) in FAULTS.items():
        marks = ["yes" if survives(rival, reply, holds) else "no" for rival in RIVALS.values()]
        print(f"| {fault} | {' | '.join(marks)} |")
