"""Grade one notebook: watch its sitting, and start again without a step that hangs or ends it."""

import json
import threading
import time
from collections import defaultdict
from dataclasses import replace
from typing import Any

from toolcourse.instructor.grading import processes
from toolcourse.instructor.grading.grades import STATUSES, Grade, keep_best
from toolcourse.instructor.grading.job import Job
from toolcourse.instructor.grading.notebooks import Notebook, is_about

GRACE_SECONDS = 3  # for a step to heed its own time limit before it is killed
Step = tuple[str, int]  # an exercise and the cell that defined it, or "" and a cell to run


class Supervisor:
    def __init__(self, notebook: Notebook, job: Job, stop: threading.Event) -> None:
        self.notebook, self.job, self.stop = notebook, job, stop
        self.grades: dict[str, Grade] = {}
        self.faults: dict[int, Grade] = {}  # what went wrong, in each cell where something did
        self.origins: dict[str, set[int]] = defaultdict(set)  # the cells that defined each answer
        self.seconds_left = job.limits.notebook_seconds

    def grade(self) -> dict[str, Grade]:
        job = self.job
        while job.own and self.seconds_left > 0 and (fatal := self._watch(job)):
            if fatal[0]:
                job = replace(job, fatal=job.fatal | {fatal})
            else:
                cells = {at: code for at, code in job.cells.items() if at != fatal[1]}
                job = replace(job, cells=cells)
        return {name: self._explained(name) for name in job.exercises}

    def _watch(self, job: Job) -> Step | None:
        """Record what one sitting reports. Gives the step that ended it, if one did."""
        step: Step | None = None
        seconds: float = processes.START_SECONDS
        with processes.sitting(job) as (process, pipe):
            while True:
                try:
                    message = self._receive(process, pipe, seconds, charged=step is not None)
                    if "finished" in message:
                        return None
                    if "outcome" not in message:
                        step = str(message["exercise"]), int(message["cell"])
                        seconds = float(message["seconds"]) + GRACE_SECONDS
                    elif step and message["outcome"]:
                        self._record(step, _checked(message["outcome"]))
                    continue
                except TimeoutError:
                    end = Grade("timeout", "ran out of time, and had to be killed")
                except Exception:  # the pipe closed, or what came through it was not ours
                    end = Grade("error", "ended the Python process")
                if step is None:
                    lost = Grade("error", "the process to run this notebook did not start")
                    self.grades = dict.fromkeys(job.exercises, lost) | self.grades
                else:
                    self._record(step, end)
                return step

    def _receive(self, process: Any, pipe: Any, seconds: float, charged: bool) -> Any:
        start = time.monotonic()
        give_up = start + (min(seconds, self.seconds_left) if charged else seconds)
        try:
            while time.monotonic() < give_up:
                if self.stop.is_set():
                    raise KeyboardInterrupt
                if pipe.poll(0.1):
                    return json.loads(pipe.recv_bytes(1_000_000))
                if not process.is_alive() and not pipe.poll():  # its children may hold the pipe
                    raise EOFError
            raise TimeoutError
        finally:
            self.seconds_left -= time.monotonic() - start if charged else 0

    def _record(self, step: Step, outcome: Grade) -> None:
        name, cell = step
        if name:
            self.origins[name].add(cell)
            keep_best(self.grades, name, outcome)
        else:
            self.faults[cell] = outcome

    def _explained(self, name: str) -> Grade:
        grade = self.grades.get(name)
        if grade and grade.status == "passed":
            return grade
        attempts = [
            at
            for at in sorted(self.job.own)
            if at in self.origins[name] or is_about(self.notebook.cells[at], name)
        ]
        if not attempts:
            return Grade("not_started", "no answer")  # a starter to repair fails, but is no attempt
        if grade and grade.status != "not_started":
            return grade
        if broken := [at for at in attempts if at in self.faults]:
            fault = self.faults[broken[-1]]
            return Grade(fault.status, f"code cell {broken[-1] + 1} {fault.reason}")
        if self.seconds_left <= 0:
            limit = self.job.limits.notebook_seconds
            return Grade("timeout", f"the notebook ran for more than {limit:g} seconds")
        return grade or Grade("failed", f"code cell {attempts[-1] + 1} does not define {name}")


def _checked(fields: Any) -> Grade:
    """A grade from a sitting, where the learner's code could have written anything."""
    status, reason, case, feedback = (
        str(fields[name]) for name in ("status", "reason", "case", "feedback")
    )
    if status not in STATUSES:
        raise ValueError(status)
    return Grade(status, reason, case, feedback, int(fields["met"]))
