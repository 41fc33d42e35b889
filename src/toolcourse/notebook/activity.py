"""A log of the learner's checks, which a classroom server shows to the instructor.

Each check adds one line of JSON. Appending needs no lock, and a line that is cut short is skipped.
"""

import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from toolcourse.checking.runner import Status, Verdict
from toolcourse.content import STATE
from toolcourse.notebook.progress import enclosing_workspace

LOG = Path(STATE, "activity.jsonl")
FAILING = ("failed", "timeout")


class Check(BaseModel):
    time: float  # seconds since 1970
    exercise: str
    status: Status
    case: str = ""  # the claim of the case that failed


def log_check(notebook_folder: Path | None, verdict: Verdict, untouched: bool) -> None:
    """Note a check, if the notebook is in a workspace's `notebooks/` and that can be written."""
    status: Status = "not_started" if untouched else verdict.status  # a starter's bug is not theirs
    case = verdict.exercise.cases[verdict.met].claim if status in FAILING else ""
    check = Check(time=time.time(), exercise=verdict.exercise.name, status=status, case=case)
    with suppress(OSError):
        root = notebook_folder and enclosing_workspace(notebook_folder)
        if notebook_folder and root and notebook_folder.is_relative_to(root / "notebooks"):
            with (root / LOG).open("ab") as log:
                log.write(f"{check.model_dump_json()}\n".encode())


def parse(lines: list[bytes]) -> list[Check]:
    checks = []
    for line in lines:
        with suppress(ValidationError):
            checks.append(Check.model_validate_json(line))
    return checks
