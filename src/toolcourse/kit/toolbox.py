"""Run the calls of one reply: in order, each at most once, and each with a result."""

import logging
from collections.abc import Generator, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any
from uuid import uuid4

from langchain_core.messages import BaseMessage, ToolMessage
from langchain_core.tools import BaseTool, ToolException

from .arguments import Arguments
from .binding import is_providers_own
from .functions import functions_of, prepared
from .history import TOOL_NAME
from .jobs import Job, Overdue
from .overdue import Late, LateCalls
from .results import as_text, error_result

log = logging.getLogger(__name__)

MAX_CALLS = 64  # that run in one turn


class Toolbox:
    def __init__(
        self, tools: Sequence[Any], injected: Mapping[str, Any], history: Sequence[BaseMessage]
    ) -> None:
        self.offered: list[Any] = []  # what to bind to the model
        self.errors: list[BaseException] = []
        self._tools: dict[str, BaseTool] = {}
        self._arguments: dict[str, Arguments] = {}
        self._ways: dict[str, tuple[Any, Any]] = {}
        self._late = LateCalls(history, self._arguments)
        for each in tools:
            self.offered.append(each if is_providers_own(each) else self._add(each, injected))
        for name in injected:
            self._check_injected(name)

    def _add(self, each: Any, injected: Mapping[str, Any]) -> BaseTool:
        if not isinstance(each, BaseTool):
            raise TypeError(f"{each!r} is not a tool. Is its @tool line missing?")
        if each.name in self._tools:
            raise ValueError(f"Two tools are called {each.name!r}. Rename one of them.")
        if not TOOL_NAME.fullmatch(each.name):
            raise ValueError(f"Providers refuse the name {each.name!r}: use {TOOL_NAME.pattern}.")
        self._arguments[each.name] = Arguments(each, injected)
        self._tools[each.name], self._ways[each.name] = prepared(each), functions_of(each)
        return self._arguments[each.name].offered

    def _check_injected(self, name: str) -> None:
        others = [each for each in self._arguments.values() if name not in each.trusted]
        for each in others:
            if found := each.lookalikes(name):
                raise ValueError(
                    f"You inject {name!r}, but the model would choose {found[0]!r} for "
                    f"{each.name}. Give that tool an argument called {name!r}, or rename "
                    f"{found[0]!r} if it means something else."
                )
        if others and len(others) == len(self._arguments):
            raise ValueError(
                f"You inject {name!r}, but no tool has an argument of that name. "
                "Correct the name, or leave it out."
            )

    def is_direct(self, name: str | None) -> bool:
        return self._tools[name or ""].return_direct

    def run(
        self, calls: Sequence[Any], broken: set[str], seconds: float, parallel: bool, width: int
    ) -> Generator[list[Job], None, list[ToolMessage]]:
        """The calls' results, uncut. At most `width` calls overlap."""
        results: dict[str, ToolMessage] = {}
        accepted: list[Any] = []
        for call in calls:
            if refusal := self._refusal(call, call["id"] in broken, len(accepted)):
                results[call["id"]] = error_result(call, refusal)
            else:
                accepted.append(call)
        for batch in self._batches(accepted, parallel, width):
            repeats = [self._late.repeated_by(call) for call in batch]
            jobs = [
                late.job(seconds) if late else self._job(call, seconds)
                for call, late in zip(batch, repeats, strict=True)
            ]
            yield jobs
            for call, late, job in zip(batch, repeats, jobs, strict=True):
                results[call["id"]] = self._result(call, late, job)
            if any(isinstance(job.error, Overdue) for job in jobs):
                break  # it may still be running, and the next call must not overtake it
        skipped = "not run, because an earlier call timed out. Send it again if it is still right."
        return [results.get(call["id"]) or error_result(call, skipped) for call in calls]

    def _refusal(self, call: Any, is_broken: bool, accepted: int) -> str:
        if is_broken:
            return "the arguments were not a valid JSON object. Send the call again."
        if call["name"] not in self._tools:
            return f"there is no such tool. The tools are: {', '.join(self._tools) or 'none'}."
        if accepted == MAX_CALLS:
            return f"not run, because one turn may have only {MAX_CALLS} calls."
        return ""

    def _batches(self, calls: list[Any], parallel: bool, width: int) -> Iterator[list[Any]]:
        def may_overlap(call: Any) -> bool:
            return (self._tools[call["name"]].metadata or {}).get("parallel", parallel) is True

        for overlap, neighbours in groupby(calls, may_overlap):
            group, size = list(neighbours), width if overlap else 1
            yield from (group[start : start + size] for start in range(0, len(group), size))

    def _job(self, call: Any, seconds: float) -> Job:
        each, arguments = self._tools[call["name"]], self._arguments[call["name"]]

        def run() -> ToolMessage:
            return _message(each.invoke(arguments.checked(call)))

        async def arun() -> ToolMessage:
            return _message(await each.ainvoke(arguments.checked(call)))

        sync, awaited = self._ways[each.name]
        return Job(run if sync else None, arun if awaited else None, seconds)

    def _result(self, call: Any, late: Late | None, job: Job) -> ToolMessage:
        if job.error is not None and not isinstance(job.error, ToolException):
            self.errors.append(job.error)
            log.error("Tool %s failed", call["name"], exc_info=job.error)
        result = _result_of(call, job)
        if not isinstance(job.error, Overdue):
            if late:
                self._late.settle(late)
        elif not late:
            result.id = str(uuid4())
            self._late.add(Late(call, job.thread, result.id))
        return result


def _result_of(call: Any, job: Job) -> ToolMessage:
    message = job.value
    if isinstance(job.error, ToolException):  # the one exception that is written for a model
        message = ToolMessage(str(job.error), tool_call_id=call["id"], status="error")
    elif isinstance(job.error, Overdue):
        problem = (
            f"the call timed out after {job.seconds:g} seconds. It may still finish, so its "
            "outcome is unknown. Do not repeat it if it changes anything."
        )
        return error_result(call, problem)
    elif job.error is not None:
        return error_result(call, "the tool failed, and its outcome is unknown.")
    text = as_text(message.content)
    if message.status == "error" and not text.startswith("Error"):
        text = f"Error: {text}"  # most providers are never sent the status
    changes = {"content": text, "tool_call_id": call["id"], "name": call["name"]}
    return message.model_copy(update=changes)


def _message(output: Any) -> ToolMessage:
    if not isinstance(output, ToolMessage):
        raise TypeError(f"The tool returned a {type(output).__name__}, which needs create_agent.")
    return output
