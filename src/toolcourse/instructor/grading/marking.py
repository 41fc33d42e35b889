"""Grade every submission in a folder, on as many workers as there are cores."""

import json
import os
import queue
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import track

from toolcourse.errors import CourseError
from toolcourse.instructor.grading.grades import Grade, Learner, Limits
from toolcourse.instructor.grading.notebooks import lesson_of
from toolcourse.instructor.grading.submissions import find_submissions, read_notebooks
from toolcourse.lessons import Lesson

# All that a notebook inherits of the instructor's environment. Keys go by too many names to list.
INHERITED = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "LANG", "SYSTEMROOT", "WINDIR", "COMSPEC")
SETTINGS = {
    "TOOLCOURSE_MODEL": "recorded",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "Agg",
    "OPENBLAS_NUM_THREADS": "1",
    # A learner's `!pip install` must not change the Python that grades the rest of the class.
    "PIP_NO_INDEX": "1",
    "PIP_DRY_RUN": "1",
    "UV_OFFLINE": "1",
}


class Worker:
    """The handle on one supervisor process, which is started when it is first needed."""

    def __init__(self, home: str, limits: Limits) -> None:
        self.home, self.limits = home, limits
        self.process: Any = None
        self.stopped = False

    def grade(self, lesson: Lesson, cells: list[str]) -> tuple[dict[str, Grade], list[str]]:
        if self.stopped:
            raise InterruptedError
        if self.process is None:
            env = {name: os.environ[name] for name in INHERITED if name in os.environ} | SETTINGS
            env |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), self.home)
            self.process = subprocess.Popen(
                [sys.executable, "-m", "toolcourse.instructor.grading.supervisor"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=self.home,
                env=env,
                start_new_session=True,
            )
        job = {"lesson": lesson.name, "cells": cells, "limits": asdict(self.limits)}
        try:
            self.process.stdin.write(json.dumps(job).encode() + b"\n")
            self.process.stdin.flush()
            reply = json.loads(self.process.stdout.readline())
        except (OSError, ValueError):
            self.end()
            lost = Grade("error", "the grading process ended while it ran this notebook")
            return {task.name: lost for task in lesson.exercises}, []
        return {name: Grade(**grade) for name, grade in reply["grades"].items()}, reply["faults"]

    def end(self) -> None:
        process, self.process = self.process, None
        if process:
            with suppress(OSError), process:
                process.terminate()


def grade_class(
    folder: Path, lessons: list[Lesson], limits: Limits, workers: int | None = None
) -> list[Learner]:
    submissions = find_submissions(folder)
    if not submissions:
        raise CourseError(f"{folder} is empty: it should hold a folder or a zip for each learner.")
    idle: queue.LifoQueue[Worker] = queue.LifoQueue()

    def grade_learner(name: str) -> Learner:
        learner, worker, recognised = Learner(name), idle.get(), False
        try:
            for file, cells in read_notebooks(learner, submissions[name]):
                lesson = lesson_of(cells)
                recognised |= lesson is not None
                if lesson in lessons:
                    grades, faults = worker.grade(lesson, cells)
                    for exercise, grade in grades.items():
                        learner.add(exercise, grade)
                    learner.notes += [f"{file}: {fault}" for fault in faults[:10]]
        finally:
            idle.put(worker)
        if not recognised and not learner.problems:
            learner.problems.append("no notebook of this course was found, in a folder or a zip")
        return learner

    count = min(workers or os.cpu_count() or 1, len(submissions))
    with (
        tempfile.TemporaryDirectory(prefix="toolcourse-", ignore_cleanup_errors=True) as scratch,
        ThreadPoolExecutor(count) as pool,
    ):
        crew = [Worker(tempfile.mkdtemp(dir=scratch), limits) for _ in range(count)]
        for worker in crew:
            idle.put(worker)
        try:
            results = pool.map(grade_learner, submissions)
            return list(track(results, "Grading", len(submissions), console=Console(stderr=True)))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for worker in crew:
                worker.stopped = True
                worker.end()
