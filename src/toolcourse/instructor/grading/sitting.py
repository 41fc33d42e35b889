"""One notebook, rerun with IPython in a process of its own, and then checked."""

import _thread
import asyncio
import builtins
import ctypes
import getpass
import io
import json
import os
import signal
import sys
import tempfile
import threading
from dataclasses import asdict
from typing import Any, NoReturn

from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from traitlets.config import Config

import toolcourse
from toolcourse.checking.probes import cut
from toolcourse.checking.runner import Verdict, judge
from toolcourse.instructor.grading.grades import Grade, Limits
from toolcourse.lessons import exercises_of
from toolcourse.notebook.feedback import verdict_card

PR_SET_PDEATHSIG = 1


class Shell(InteractiveShell):
    """IPython with no screen."""

    def enable_gui(self, gui: Any = None) -> None:
        """`%matplotlib inline` calls this, and it would otherwise raise."""

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Drawing one is slow, and nobody would see it."""


def shell() -> Shell:
    return Shell.instance(config=Config(HistoryManager={"enabled": False}))


class _Sink(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, room: int) -> None:
        self.room = room

    def write(self, text: str) -> int:
        self.room -= len(text)
        if self.room < 0:
            raise OSError("the cell printed more than the limit")
        return len(text)


def sit(
    pipe: Any, folder: str, lesson: str, steps: list[tuple[str, str]], limits: Limits
) -> NoReturn:
    """Take each step (a cell's code or an exercise's name), and send one grade or null for each."""
    _confine(folder, limits)
    ipython, loop, exercises = shell(), asyncio.new_event_loop(), exercises_of(lesson)
    asyncio.set_event_loop(loop)
    # The notebook's own checks would only cost time, and its installs would change our Python.
    vars(toolcourse)["check"] = lambda *args, **kwargs: None
    for magic in ("pip", "uv", "conda", "mamba"):
        ipython.register_magic_function(lambda line: None, "line", magic)
    builtins.input = getpass.getpass = _no_input
    pipe.send_bytes(b"null")  # ready
    for kind, text in steps:
        sys.stdout = sys.stderr = _Sink(limits.output_chars)
        if kind == "cell":
            grade = _run_cell(ipython, loop, text, limits)
        else:
            grade = _graded(judge(exercises[text], ipython.user_ns))
        pipe.send_bytes(json.dumps(grade and asdict(grade)).encode())
    os._exit(0)  # without waiting for the learner's threads


def _confine(folder: str, limits: Limits) -> None:
    os.chdir(folder)
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), folder))
    tempfile.tempdir = None
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform != "win32":
        os.setsid()
    if sys.platform == "linux":
        import resource

        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_DATA, (limits.memory_mb * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limits.file_mb * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _no_input(*args: Any, **kwargs: Any) -> NoReturn:
    raise EOFError("the cell asks for input(), and nobody is there to type it")


def _run_cell(ipython: Shell, loop: Any, code: str, limits: Limits) -> Grade | None:
    """Run a cell as ipykernel does, inside an event loop. Gives a grade if it goes wrong."""

    async def run() -> ExecutionResult:
        try:
            python = ipython.transform_cell(code)
        except Exception:
            python = code
        if ipython.should_run_async(code, transformed_cell=python):
            return await ipython.run_cell_async(code, True, transformed_cell=python)
        return ipython.run_cell(code, True)

    def interrupt() -> None:
        overdue.set()
        if sys.platform == "win32":
            _thread.interrupt_main()
        else:  # only a real signal ends a sleep
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    overdue, task = threading.Event(), loop.create_task(run())
    timer = threading.Timer(limits.cell_seconds, interrupt)
    timer.start()
    try:
        result = loop.run_until_complete(task)
        error = result.error_before_exec or result.error_in_exec
    except BaseException as raised:
        task.cancel()
        error = raised
    finally:
        timer.cancel()
    if overdue.is_set():
        return Grade("timeout", f"ran for more than {limits.cell_seconds:g} seconds")
    if isinstance(error, MemoryError):
        return Grade("error", f"needed more than {limits.memory_mb} MB of memory")
    if error is not None:
        return Grade("error", cut(f"raised {type(error).__name__}: {error}".rstrip(": "), 300))
    return None


def _graded(verdict: Verdict) -> Grade:
    if verdict.status == "passed":
        return Grade("passed")
    if verdict.status == "not_started":
        return Grade("not_started", "no answer")
    case = verdict.exercise.cases[verdict.met].claim
    shown = ("expected", "got", "raised")
    facts = [f"{label} {text}" for label, text in verdict.details.items() if label in shown]
    return Grade(verdict.status, f"{case}: {', '.join(facts)}", case, str(verdict_card(verdict)))
