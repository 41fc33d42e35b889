"""Run an exercise's cases on a learner's namespace, each in a fresh world and against the clock."""

import asyncio
import inspect
import io
import ssl
import threading
from collections import deque
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal
from unittest.mock import patch

from langsmith import tracing_context

from toolcourse.checking.diagnosis import PRINTS, Details, explain, not_started, only_prints
from toolcourse.checking.exercise import Case, Exercise
from toolcourse.checking.halting import halt
from toolcourse.checking.probes import CALLS, Miss
from toolcourse.practice import fresh_world
from toolcourse.settings.real_models import IN_A_CHECK, without_real_models

Status = Literal["passed", "failed", "not_started", "timeout"]

ENDLESS = "Look for a loop that never ends, or a wait with no timeout."
STILL_RUNNING = (
    " Your code could not be stopped, and may still be running. Choose **Kernel ▸ Restart Kernel "
    "and Run up to Selected Cell** once you have fixed it."
)
# Each `httpx.get` reads every certificate again, even for a plain request to a practice service.
# That would take most of a check's time.
_tls_context = cache(ssl.create_default_context)


@dataclass(frozen=True)
class Verdict:
    exercise: Exercise
    status: Status
    met: int = 0  # how many cases passed before the first that did not
    details: Details = field(default_factory=dict)


def judge(exercise: Exercise, namespace: dict[str, Any]) -> Verdict:
    if reason := not_started(exercise.name, namespace):
        return Verdict(exercise, "not_started", details={"note": reason})
    for met, case in enumerate(exercise.cases):
        trial = _Trial(case, namespace[exercise.name], namespace)
        if details := trial.attempt(exercise.seconds):
            return Verdict(exercise, "timeout" if trial.overdue else "failed", met, details)
    return Verdict(exercise, "passed", len(exercise.cases))


class _Tail(io.TextIOBase):
    """The end of what was printed."""

    def __init__(self) -> None:
        self.characters: deque[str] = deque(maxlen=600)

    def write(self, text: str) -> int:
        self.characters.extend(text)
        return len(text)


class _Trial(threading.Thread):
    """One case. Its own thread lets it have an event loop inside Jupyter's, and be given up on."""

    def __init__(self, case: Case, answer: Any, namespace: dict[str, Any]) -> None:
        super().__init__(daemon=True)
        self.case, self.answer, self.namespace = case, answer, namespace
        self.calls: list[str] = []
        self.details: Details = {}
        self.overdue = False
        self.finished = threading.Event()

    def attempt(self, seconds: float) -> Details:
        """What went wrong; empty when the case passes."""
        tail = _Tail()
        reuse_tls = patch.object(ssl, "create_default_context", _tls_context)
        with (
            fresh_world(),
            reuse_tls,
            without_real_models() as asked_a_model,
            redirect_stdout(tail),
            redirect_stderr(tail),
        ):
            self.start()
            try:
                self.overdue = not self.finished.wait(seconds)
            finally:  # also when the learner interrupts the kernel
                ended = halt(self, self.finished, self.namespace)
        details, printed = self.details, "".join(tail.characters).strip()
        if self.overdue:
            note = ENDLESS if ended else ENDLESS + STILL_RUNNING
            details = {"got": f"no result after {seconds:g} seconds", "note": note}
        elif asked_a_model.is_set():
            details = {"at": details.get("at", ""), "note": IN_A_CHECK}
        elif not details:
            return {}
        elif printed and details.get("got") in ("None", '"null"') and only_prints(self.answer):
            details = details | {"note": PRINTS}
        called = {"called": self.calls[-1]} if self.calls else {}
        details = called | details | {"printed": printed}
        return {label: text for label, text in details.items() if text}

    def run(self) -> None:
        try:
            CALLS.set(self.calls)
            with tracing_context(enabled=False):  # a check sends nothing to LangSmith
                outcome = self.case.test(self.answer)
                if inspect.iscoroutine(outcome):
                    asyncio.run(outcome)
        except Miss as miss:
            self.details = {"expected": miss.expected, "got": miss.got, "note": miss.note}
        except BaseException as error:
            self.details = {"raised": type(error).__name__}
            with suppress(Exception):  # the error's own str() can fail
                self.details = explain(error, self.namespace)
            self.details["note"] = self.details.get("note") or self.case.if_raised
        finally:
            self.finished.set()
