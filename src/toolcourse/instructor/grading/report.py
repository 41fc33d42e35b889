"""Write a class's results: grades.csv for a spreadsheet, and report.html to read."""

import csv
import re
from collections import Counter
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from toolcourse.errors import CourseError
from toolcourse.instructor.grading.grades import Learner
from toolcourse.lessons import Lesson

FILES = ("grades.csv", "report.html")
# What Excel would run as a formula, or turn into a number or a date that is spelt differently.
NOT_TEXT = re.compile(r"(?is)\s*[=+\-@].*|[\t\r].*|0\d+|\d{12,}|\d+([-/.,:e ]\d+)+|true|false")


def prepare(out: Path, submissions: Path) -> None:
    """Fail before the grading, not after it, if the results could not be saved."""
    if out.resolve().is_relative_to(submissions.resolve()):
        raise CourseError(
            "Choose an --out folder outside the submissions, which are never changed."
        )
    out.mkdir(parents=True, exist_ok=True)
    for name in FILES:
        if (out / name).exists():
            (out / name).open("ab").close()  # on Windows, this fails while Excel has it open


def write(out: Path, learners: list[Learner], lessons: list[Lesson]) -> None:
    exercises = [(lesson, task.name) for lesson in lessons for task in lesson.exercises]
    failing = Counter(
        (lesson.number, name, grade.case)
        for learner in learners
        for lesson, name in exercises
        if (grade := learner.grade(name)).case
    )
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
    )
    page = environment.get_template("report.html").stream(
        learners=learners, lessons=lessons, exercises=exercises, failing=failing.most_common(20)
    )
    page.dump(str(out / FILES[1]), encoding="utf-8", errors="replace")

    # The byte-order mark is how Excel knows that the file is UTF-8.
    with (out / FILES[0]).open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["learner", "lesson", "exercise", "status", "reason"])
        for learner in learners:
            for lesson_name, name in [(each.name, name) for each, name in exercises] or [("", "")]:
                grade = learner.grade(name)
                reason = _as_text(" ".join(grade.reason.replace("\0", "").split()))
                writer.writerow([_as_text(learner.name), lesson_name, name, grade.status, reason])


def _as_text(value: str) -> str:
    return f"'{value}" if NOT_TEXT.fullmatch(value) else value
