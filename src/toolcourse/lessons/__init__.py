"""The index of lessons and exercises. It is quick to read: no lesson's checks are imported.

Each lesson is a folder here. The builder writes what a learner needs from its source to
`data/lessons/`, so that a wheel can leave the source out.
"""

import difflib
import json
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from toolcourse.content import INDEX
from toolcourse.errors import CourseError

if TYPE_CHECKING:
    from toolcourse.checking import Exercise


@dataclass(frozen=True)
class Task:
    """An exercise as the learner reads it. Its cases are in the lesson's `checks.py`."""

    name: str
    level: str
    minutes: int
    hints: list[str] = field(compare=False)  # Markdown: a nudge, the API, nearly the answer
    starter: str
    explanation: str  # Markdown, offered once the exercise has passed


@dataclass(frozen=True)
class Lesson:
    name: str  # such as 01_tool_decorator
    title: str
    minutes: int  # an estimate, for the reading and the core exercises
    needs: tuple[str, ...]  # the numbers of the lessons that it builds on directly
    exercises: tuple[Task, ...]

    @property
    def number(self) -> str:
        return self.name[:2]

    @property
    def file(self) -> str:
        return f"{self.name}.ipynb"

    def named(self, level: str) -> set[str]:
        return {task.name for task in self.exercises if task.level == level}


@cache
def all_lessons() -> list[Lesson]:
    lessons = []
    for path in sorted(INDEX.glob("*.json")):
        entry = json.loads(path.read_bytes())
        tasks = tuple(Task(**task) for task in entry["exercises"])
        lessons.append(Lesson(**entry | {"needs": tuple(entry["needs"]), "exercises": tasks}))
    return lessons


def exercises_of(lesson: str) -> dict[str, "Exercise"]:
    """The cases of one lesson's exercises, by name."""
    from toolcourse.checking import Exercise

    module = import_module(f"{__name__}.l{lesson}.checks")
    return {item.name: item for item in vars(module).values() if isinstance(item, Exercise)}


def find_task(name: object) -> tuple[Lesson, Task]:
    """An exercise and its lesson, or a LookupError that says what to type instead."""
    if not isinstance(name, str):
        example = getattr(name, "name", None) or getattr(name, "__name__", "word_count")
        raise LookupError(f'Give the name of the exercise in quotes, as in "{example}".')
    tasks = {task.name: (lesson, task) for lesson in all_lessons() for task in lesson.exercises}
    if name in tasks:
        return tasks[name]
    similar = difflib.get_close_matches(name, tasks, n=1)
    advice = f'Did you mean "{similar[0]}"?' if similar else "Its name is in its heading."
    raise LookupError(f'There is no exercise called "{name}". {advice}')


def find_lesson(text: str) -> Lesson:
    """The lesson meant by `3`, `03`, its name, or the path of its notebook."""
    wanted = text.strip().replace("\\", "/").rpartition("/")[2].removesuffix(".ipynb")
    for lesson in all_lessons():
        if wanted == lesson.name or (wanted and wanted.zfill(2) == lesson.number):
            return lesson
    raise CourseError(f"There is no lesson {text!r}: give 00 to {all_lessons()[-1].number}.")


def select(spec: str) -> list[Lesson]:
    """The lessons in a list such as `00-03,07`, or `all`."""
    if spec.strip().lower() == "all":
        return all_lessons()
    chosen: set[Lesson] = set()
    for part in spec.replace("\N{EN DASH}", "-").split(","):
        first, dash, last = part.partition("-")
        low, high = find_lesson(first).number, find_lesson(last if dash else first).number
        if low > high:
            raise CourseError(f"{part.strip()!r} runs backwards: write {high}-{low}.")
        chosen |= {lesson for lesson in all_lessons() if low <= lesson.number <= high}
    return [lesson for lesson in all_lessons() if lesson in chosen]
