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


@dataclass(frozen=True)
class Grade:
    status: str
    reason: str = ""  # one line; for a failed exercise, it opens with the case
    case: str = ""
    feedback: str = ""  # as `check` would give it


@dataclass
class Learner:
    name: str
    grades: dict[str, Grade] = field(default_factory=dict)  # by exercise
    problems: list[str] = field(default_factory=list)  # files that could not be graded
    notes: list[str] = field(default_factory=list)  # cells that went wrong

    def add(self, exercise: str, grade: Grade) -> None:
        """Keep the best result of several copies."""
        options = [self.grades.get(exercise, grade), grade]
        self.grades[exercise] = min(options, key=lambda each: STATUSES.index(each.status))

    def grade(self, exercise: str) -> Grade:
        if exercise in self.grades:
            return self.grades[exercise]
        if self.problems:
            return Grade("error", "; ".join(self.problems[:3]))
        return Grade("not_started", "no notebook for this lesson")
