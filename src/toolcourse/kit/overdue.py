"""Calls that timed out and may still act, so that a model's repeat does not act a second time."""

from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage
from langchain_core.tools import ToolException

from .arguments import Arguments
from .jobs import Job, Outcome


@dataclass(eq=False)
class Late:
    call: Any
    thread: Future[Outcome] | None  # None if it was async, and so was cancelled
    message_id: str  # of the result that reported the timeout: it tells whose call this is

    def job(self, seconds: float) -> Job:
        return Job(self._outcome, None, seconds)

    def _outcome(self) -> Any:
        if self.thread is None:
            raise ToolException(
                "not run, because the same call timed out and its outcome is unknown. "
                "Check what happened in another way, or tell the user."
            )
        value, error = self.thread.result()
        if error is not None:
            raise error
        return value


_threads: deque[Late] = deque(maxlen=1000)  # kept between runs, for a conversation that goes on


class LateCalls:
    """Those of one conversation."""

    def __init__(self, history: Sequence[BaseMessage], arguments: Mapping[str, Arguments]) -> None:
        ids = {message.id for message in history if isinstance(message, ToolMessage)}
        self._calls = [late for late in _threads.copy() if late.message_id in ids]
        self._arguments = arguments

    def add(self, late: Late) -> None:
        self._calls.append(late)
        if late.thread is not None:
            _threads.append(late)

    def repeated_by(self, call: Any) -> Late | None:
        same = self._arguments[call["name"]].are_same
        return next(
            (e for e in self._calls if e.call["name"] == call["name"] and same(e.call, call)), None
        )

    def settle(self, late: Late) -> None:
        """The model has now been told the outcome, if there is one, so a further call is meant."""
        if late.thread is not None:
            for holder in (self._calls, _threads):
                with suppress(ValueError, IndexError):
                    holder.remove(late)
