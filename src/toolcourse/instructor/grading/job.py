"""What a sitting is asked to do."""

from dataclasses import dataclass

from toolcourse.instructor.grading.grades import Limits


@dataclass(frozen=True)
class Job:
    cells: dict[int, str]  # by position
    own: set[int]  # the cells that the learner added or changed
    exercises: list[str]
    files: dict[str, bytes]  # by their path from the sitting's home folder
    folder: str  # the notebook's, also from there
    limits: Limits
    confined: bool
    # Answers whose check ended an earlier sitting: an exercise, and the cell that defined it.
    fatal: frozenset[tuple[str, int]] = frozenset()
