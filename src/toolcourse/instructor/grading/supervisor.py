"""A process that grades notebooks one after another: a job a line in, its grades a line out.

It imports a lesson's libraries once. On Linux each sitting is a fork of it, and so starts at once.
"""

import ast
import ctypes
import gc
import json
import multiprocessing
import os
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from typing import Any

import psutil

from toolcourse.instructor.grading.grades import Grade, Limits
from toolcourse.instructor.grading.notebooks import own_code, sets, stock_code
from toolcourse.instructor.grading.sitting import shell, sit
from toolcourse.lessons import Lesson, exercises_of, find_lesson

FORKS = sys.platform == "linux"
PR_SET_CHILD_SUBREAPER = 36
START_SECONDS = 120  # for a sitting to import its libraries, where it cannot be a fork
GRACE_SECONDS = 3  # for a step to heed its own time limit before it is killed
_CHANNELS: list[int] = []  # the descriptors on which jobs come and grades go


def grade_notebook(
    lesson: Lesson, cells: list[str], limits: Limits
) -> tuple[dict[str, Grade], dict[int, Grade]]:
    """The grade of each exercise, and what went wrong in each cell that did."""
    exercises, own = exercises_of(lesson.name), own_code(lesson, cells)
    done: dict[int | str, Grade | None] = {}  # by a cell's position or an exercise's name
    fatal: set[int] = set()
    deadline = time.monotonic() + limits.notebook_seconds
    # A step that hangs or ends the process costs only itself: we start again without it.
    while own and (names := [name for name in exercises if name not in done]):
        positions = [index for index in range(len(cells)) if index not in fatal]
        steps = [("cell", cells[index]) for index in positions] + [("check", n) for n in names]
        waits = [limits.cell_seconds] * len(positions) + [exercises[n].seconds * 2 for n in names]
        keys: list[int | str] = [*positions, *names]
        for number, (grade, is_fatal) in enumerate(
            _sitting(lesson, steps, waits, limits, deadline)
        ):
            done[key := keys[number]] = grade
            if is_fatal and isinstance(key, int):
                fatal.add(key)
        if time.monotonic() > deadline:
            late = Grade(
                "timeout", f"the notebook ran for more than {limits.notebook_seconds:g} seconds"
            )
            done |= {name: late for name in exercises if name not in done}
    faults = {key: grade for key, grade in done.items() if isinstance(key, int) and grade}
    return {name: _explained(name, done.get(name), own, faults) for name in exercises}, faults


def _explained(
    name: str, grade: Grade | None, own: dict[int, str], faults: dict[int, Grade]
) -> Grade:
    if grade and grade.status == "passed":
        return grade
    attempts = [index for index, cell in own.items() if sets(cell, name)]
    if not grade or not attempts:
        return Grade("not_started", "no answer")  # a starter to repair fails, but is no attempt
    if grade.status == "not_started" and (fault := faults.get(attempts[-1])):
        return Grade(fault.status, f"code cell {attempts[-1] + 1} {fault.reason}")
    return grade


def _sitting(
    lesson: Lesson,
    steps: list[tuple[str, str]],
    waits: list[float],
    limits: Limits,
    deadline: float,
) -> Iterator[tuple[Grade | None, bool]]:
    """The outcome of each step, and whether it was the end of the process."""
    context: Any = multiprocessing.get_context("fork" if FORKS else "spawn")
    ours, theirs = context.Pipe(duplex=False)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, ours:
        process = context.Process(target=_child, args=(theirs, folder, lesson.name, steps, limits))
        process.start()
        theirs.close()
        try:
            _receive(ours, process, START_SECONDS)
            for seconds in waits:
                try:
                    wait = min(seconds + GRACE_SECONDS, deadline - time.monotonic())
                    message = _receive(ours, process, wait)
                    yield (message and Grade(**message)), False
                except TimeoutError:
                    yield Grade("timeout", "ran out of time, and had to be killed"), True
                    return
                except (EOFError, OSError, ValueError, TypeError):
                    yield Grade("error", "ended the Python process"), True
                    return
        finally:
            _kill_all(process)


def _child(*arguments: Any) -> None:
    for channel in _CHANNELS:  # inherited by a fork, and not the notebook's to use
        os.close(channel)
    sit(*arguments)


def _receive(pipe: Any, process: Any, seconds: float) -> Any:
    give_up = time.monotonic() + seconds
    while not pipe.poll(0.1):
        if not process.is_alive() and not pipe.poll():  # its own children may hold the pipe open
            raise EOFError
        if time.monotonic() > give_up:
            raise TimeoutError
    return json.loads(pipe.recv_bytes(1_000_000))


def _kill_all(process: Any) -> None:
    if not FORKS:
        # Here an orphan does not become our child, and multiprocessing's helper process is one.
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.join()
    while FORKS and (orphans := psutil.Process().children()):
        for orphan in orphans:
            orphan.kill()
            orphan.wait()


@cache
def _preload(lesson: Lesson) -> None:
    """Pay once for what every notebook of this lesson needs. No learner's code runs here."""
    from toolcourse.models import recorded, scripted_model
    from toolcourse.practice import app, server

    shell()
    recorded.exchanges()
    scripted_model("Ready.").invoke("Ready?")
    app.services_app(server.SERVICES)
    exercises_of(lesson.name)
    for cell in stock_code(lesson):
        for node in ast.parse(cell).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                exec(ast.unparse(node), {})
    gc.freeze()  # so that a fork's garbage collector does not copy all of this


def main() -> None:
    _CHANNELS.extend([os.dup(0), os.dup(1)])
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nowhere, standard)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that `finally` kills the sitting
    if FORKS:
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)  # a notebook's orphans become ours
    with open(_CHANNELS[0], "rb") as jobs, open(_CHANNELS[1], "wb") as results:
        for line in jobs:
            job = json.loads(line)
            lesson = find_lesson(job["lesson"])
            if FORKS:
                _preload(lesson)
            grades, faults = grade_notebook(lesson, job["cells"], Limits(**job["limits"]))
            reply = {
                "grades": {name: asdict(grade) for name, grade in grades.items()},
                "faults": [f"code cell {index + 1} {f.reason}" for index, f in faults.items()],
            }
            results.write(json.dumps(reply).encode() + b"\n")
            results.flush()


if __name__ == "__main__":
    main()
