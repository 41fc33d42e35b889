"""What grading works with, and what it produces."""

from dataclasses import dataclass, field

STATUSES = ("passed", "failed", "timeout", "error", "not_started")  # best first


@dataclass(frozen=True)
class Limits:
    cell_seconds: float = 20
    notebook_seconds: float = 300
    memory_mb: int = 2048
    output_chars: int = 5_000_000  # of one cell
    file_mb: int = 100
    disk_mb: int = 500  # all the files of a confined notebook


@dataclass(frozen=True)
class Grade:
    status: str
    reason: str = ""  # one line; for a failed exercise, it opens with the case
    case: str = ""
    feedback: str = ""  # as `check` would give it
    met: int = 0  # how many cases passed


def keep_best(grades: dict[str, Grade], exercise: str, grade: Grade) -> None:
    """Record a grade, unless there is a better one. Of two that are equal, the later one stays."""
    options = [grade, grades.get(exercise, grade)]
    grades[exercise] = min(options, key=lambda each: (STATUSES.index(each.status), -each.met))


@dataclass
class Learner:
    name: str
    id: str = ""  # on the platform, or the username
    email: str = ""
    grades: dict[str, Grade] = field(default_factory=dict)  # by exercise
    problems: list[str] = field(default_factory=list)  # files that could not be read
    flags: list[str] = field(default_factory=list)  # what else the instructor should know
    skipped: list[str] = field(default_factory=list)  # files that were not graded, and why
    notes: list[str] = field(default_factory=list)  # cells that went wrong

    def grade(self, exercise: str) -> Grade:
        if exercise in self.grades:
            return self.grades[exercise]
        if self.problems:
            return Grade("error", "; ".join(self.problems[:3]))
        return Grade("not_started", "no notebook has this exercise")
