"""A log of the learner's checks, which a classroom server shows to the instructor.

Each check adds one line of JSON. Appending needs no lock, and a line that is cut short is skipped.
"""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from toolcourse.notebook.progress import STATE, enclosing_workspace

LOG = Path(STATE, "activity.jsonl")


class Check(BaseModel):
    time: float  # seconds since 1970
    exercise: str
    status: Literal["passed", "failed", "not_started", "timeout"]
    case: str = ""  # the claim of the case that failed


def log_check(notebook_folder: Path, exercise: str, status: str, case: str = "") -> None:
    """Note a check, if the notebook is in a workspace's `notebooks/` and that can be written."""
    line = json.dumps({"time": time.time(), "exercise": exercise, "status": status, "case": case})
    with suppress(OSError):
        root = enclosing_workspace(notebook_folder)
        if root and notebook_folder.is_relative_to(root / "notebooks"):
            with (root / LOG).open("ab") as log:
                log.write(f"{line}\n".encode())


def parse(lines: list[bytes]) -> list[Check]:
    checks = []
    for line in lines:
        with suppress(ValidationError):
            checks.append(Check.model_validate_json(line))
    return checks
