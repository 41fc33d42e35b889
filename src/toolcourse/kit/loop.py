"""Lesson 08's loop, finished. The loop says what to wait for, and `jobs` does the waiting."""

import logging
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda, ensure_config
from langchain_core.tools import BaseTool

from .binding import with_tools
from .endings import Ending, ending_of, is_unreadable, refusal_of
from .history import calls_of, repaired, sendable
from .jobs import Job, adrive, drive
from .results import bounded, error_result
from .toolbox import MAX_CALLS, Toolbox

log = logging.getLogger(__name__)

StopReason = Literal[
    "answered", "direct", "step_limit", "cut_off", "refused", "empty_reply", "model_error"
]
Question = str | Sequence[Any]
Tools = Sequence[BaseTool | Mapping[str, Any]]

RETRIES = 2  # in a row, after a reply that is empty or cannot be read
NUDGE = "Your reply was empty or unreadable. Answer in words, or call a tool with a JSON object."
NOT_RUN = {
    "cut_off": "your reply was cut off ({}), so this call was not run. Send less at once.",
    "paused": "your reply was paused ({}), so this call was not run. Send it again.",
    "refused": "the provider stopped your reply ({}), so this call was not run.",
}


@dataclass
class Run:
    messages: list[BaseMessage] = field(repr=False)  # always a history that can be continued
    answer: str  # never empty
    stop_reason: StopReason
    errors: list[BaseException] = field(default_factory=list)  # for you, never for the model
    finish_reason: str = field(default="", repr=False)  # of the last reply, in the provider's words


@dataclass(frozen=True)
class Limits:
    max_steps: int
    timeout: float
    model_timeout: float
    max_chars: int


def run_tools(
    model: Runnable[Any, Any],
    tools: Tools,
    question: Question,
    *,
    injected: Mapping[str, Any] | None = None,
    parallel: bool = False,
    config: RunnableConfig | None = None,
    max_steps: int = 25,
    timeout: float = 30,
    model_timeout: float = 600,
    max_chars: int = 20_000,
) -> Run:
    """Let a chat model call tools until it answers a question, or continues a list of messages.

    `injected` holds arguments that you set and the model cannot. A reply's calls run in order,
    unless `parallel` or a tool's `metadata={"parallel": True}` lets them overlap. `config` reaches
    the model and the tools. `max_steps` counts requests to the model. `timeout` and `max_chars`
    bound each tool call; the run goes on after either.
    """
    limits = Limits(max_steps, timeout, model_timeout, max_chars)

    def run(asked: Question) -> Run:
        return drive(_steps(model, tools, asked, injected or {}, parallel, limits))

    # As a runnable, the run is one trace, and LangChain hands the config to each call inside it.
    return (
        RunnableLambda(run, name="run_tools").invoke(question, config) if config else run(question)
    )


async def arun_tools(
    model: Runnable[Any, Any],
    tools: Tools,
    question: Question,
    *,
    injected: Mapping[str, Any] | None = None,
    parallel: bool = False,
    config: RunnableConfig | None = None,
    max_steps: int = 25,
    timeout: float = 30,
    model_timeout: float = 600,
    max_chars: int = 20_000,
) -> Run:
    """`run_tools`, for async code. Async tools run in your event loop, and others in threads."""
    limits = Limits(max_steps, timeout, model_timeout, max_chars)

    async def run(asked: Question) -> Run:
        return await adrive(_steps(model, tools, asked, injected or {}, parallel, limits))

    if config:
        return await RunnableLambda(run, name="arun_tools").ainvoke(question, config)
    return await run(question)


def _steps(
    model: Any,
    tools: Tools,
    question: Question,
    injected: Mapping[str, Any],
    parallel: bool,
    limits: Limits,
) -> Generator[list[Job], None, Run]:
    if not all(limit > 0 for limit in vars(limits).values()):
        raise ValueError("max_steps, timeout, model_timeout and max_chars must be positive.")
    messages = repaired([question] if isinstance(question, str) else question)
    used_ids = {call["id"] for message in messages for call in calls_of(message)}
    toolbox, config = Toolbox(tools, injected, messages), ensure_config()
    model = with_tools(model, toolbox.offered, config.get("configurable", {}))
    name, width = model.get_name(), config.get("max_concurrency") or MAX_CALLS

    def stop(reason: StopReason, answer: str) -> Run:
        return Run(messages, answer, reason, toolbox.errors, ending.reason)

    failures = 0
    for _ in range(limits.max_steps):
        sent = [*messages, HumanMessage(NUDGE)] if failures else list(messages)
        ask = Job(partial(model.invoke, sent), partial(model.ainvoke, sent), limits.model_timeout)
        yield [ask]
        ending = ending_of(ask.value, name) if ask.error is None else Ending("unreadable")
        if ask.error is not None:
            toolbox.errors.append(ask.error)
            log.error("The model failed", exc_info=ask.error)
            if not is_unreadable(ask.error):
                return stop("model_error", "I could not get a reply from the model.")
        reply, broken = (
            (None, set()) if ending.kind == "unreadable" else sendable(ask.value, used_ids)
        )
        calls = reply.tool_calls if reply else []
        messages += [reply] if reply else []

        if ending.kind == "finished":
            turn = yield from toolbox.run(calls, broken, limits.timeout, parallel, width)
        else:
            turn = [error_result(c, NOT_RUN[ending.kind].format(ending.reason)) for c in calls]
        texts = [str(result.content) for result in turn]
        for result, text in zip(turn, texts, strict=True):
            result.content = bounded(text, limits.max_chars)
        messages += turn

        failures = 0 if reply else failures + 1
        if ending.kind == "refused":
            stopped = f"The provider stopped the model's reply ({ending.reason})."
            return stop("refused", refusal_of(ask.value).strip() or stopped)
        if failures > RETRIES:
            return stop("empty_reply", "The model gave no usable reply. Please try again.")
        if reply and not calls and ending.kind != "paused":
            return stop("answered" if ending.kind == "finished" else "cut_off", reply.text)
        if turn and all(r.status == "success" and toolbox.is_direct(r.name) for r in turn):
            return stop("direct", "\n".join(texts))  # in full: it is not for the model
    return stop("step_limit", f"I stopped after {limits.max_steps} steps, with no answer yet.")
