"""Read a lesson's source, and make the learner's notebook and the solution from it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import jupytext
import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import toolcourse.lessons
from toolcourse.errors import CourseError
from toolcourse.lessons import Lesson, Task, exercises_of

LESSONS = Path(toolcourse.lessons.__file__).parent
Edition = Literal["starter", "solution"]
EDITIONS: tuple[Edition, ...] = ("starter", "solution")
PERCENT = {"extension": ".py", "format_name": "percent", "comment_magics": False}
# A task is followed by these, in this order; the last is a note on the solution.
EXERCISE_SHAPE = [
    *["markdown hint"] * 3,
    "code starter",
    "code solution",
    "code",
    "markdown solution",
]


@dataclass(frozen=True)
class Source:
    name: str  # such as 01_tool_decorator
    cells: list[NotebookNode]

    @property
    def title(self) -> str:
        return str(self.cells[0].source.splitlines()[0].removeprefix("# "))

    @property
    def minutes(self) -> int:
        return int(self.cells[0].metadata["minutes"])

    @property
    def exercises(self) -> list[Task]:
        tasks = []
        for index, cell in enumerate(self.cells):
            if "exercise" in (facts := cell.metadata):
                *hints, starter, _, _, why = (c.source for c in self.cells[index + 1 : index + 8])
                name = facts["exercise"]
                tasks.append(Task(name, facts["level"], facts["minutes"], hints, starter, why))
        return tasks

    @property
    def entry(self) -> Lesson:
        return Lesson(self.name, self.title, self.minutes, tuple(self.exercises))


def lesson_names(*prefixes: str) -> list[str]:
    """The lessons that start with any of these prefixes; all of them when there is none."""
    names = sorted(path.parent.name[1:] for path in LESSONS.glob("l*/lesson.py"))
    for prefix in prefixes:
        if not any(name.startswith(prefix) for name in names):
            raise CourseError(f"No lesson starts with {prefix!r}.")
    return [name for name in names if name.startswith(prefixes or "")]


def read_cells(text: str) -> list[NotebookNode]:
    cells = list(jupytext.reads(text, fmt=dict(PERCENT)).cells)
    for cell in cells:
        cell.metadata.pop("lines_to_next_cell", None)
        cell.source = cell.source.strip("\n")
    return cells


def load(name: str) -> Source:
    return parse(name, (LESSONS / f"l{name}" / "lesson.py").read_text(encoding="utf-8"))


def parse(name: str, text: str) -> Source:
    """A source that is sound. A slip in a tag would otherwise hand the learner the answer."""
    cells = read_cells(text)

    def require(ok: object, fault: str) -> None:
        if not ok:
            raise CourseError(f"{name}: {fault}")

    require(
        cells[0].source.startswith("# ") and list(cells[0].metadata) == ["minutes"],
        "the first cell must be `# %% [markdown] minutes=N`, and open with the title",
    )
    known: list[Any] = [{}, *({"tags": [edition]} for edition in (*EDITIONS, "hint"))]
    tasks = [index for index, cell in enumerate(cells) if "exercise" in cell.metadata]
    for index, cell in enumerate(cells[1:], 1):
        require(index in tasks or cell.metadata in known, f"unknown tag {dict(cell.metadata)}")
        require(not re.search(r"(?m)^#? ?#\s*%%", cell.source), "a cell marker is misspelt")
        in_exercise = any(0 < index - task <= len(EXERCISE_SHAPE) for task in tasks)
        require(in_exercise or "tags" not in cell.metadata, "a tagged cell is outside any exercise")
    for index in tasks:
        exercise = cells[index].metadata["exercise"]
        block = cells[index + 1 : index + 1 + len(EXERCISE_SHAPE)]
        shape = [" ".join([cell.cell_type, *cell.metadata.get("tags", [])]) for cell in block]
        require(
            shape == EXERCISE_SHAPE and block[5].source == f'check("{exercise}")',
            f"the task {exercise} must be followed by its starter, its solution, "
            f'check("{exercise}") and a note tagged solution',
        )
    written = sorted(cells[index].metadata["exercise"] for index in tasks)
    require(written == sorted(exercises_of(name)), "its tasks and its exercise module disagree")
    return Source(name, cells)


def notebook(source: Source, edition: Edition) -> NotebookNode:
    """One edition of a lesson, not yet run."""
    cells = [new_markdown_cell(_opening(source, edition), id="title")]
    exercises = enumerate(source.exercises, 1)
    shown = [cell for cell in source.cells[1:] if cell.metadata.get("tags") != ["hint"]]
    for index, cell in enumerate(shown, 1):
        if cell.metadata.get("tags", [edition]) != [edition]:
            continue
        text, cell_id = cell.source, f"cell-{index}"
        if "exercise" in cell.metadata:
            number, exercise = next(exercises)
            facts = f"{exercise.level} · about {exercise.minutes} min"
            text = f"### Exercise {number} · `{exercise.name}` · {facts}\n\n{text}"
        elif "tags" in cell.metadata and cell.cell_type == "code":
            cell_id = f"answer-{exercise.name}"
        make = new_code_cell if cell.cell_type == "code" else new_markdown_cell
        cells.append(make(text, id=cell_id))
    if closing := _closing(source):
        cells.append(new_markdown_cell(closing, id="next"))
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
        "toolcourse": {
            "lesson": source.name,
            "title": source.title,
            "minutes": source.minutes,
            "exercises": [
                {"name": item.name, "level": item.level, "minutes": item.minutes}
                for item in source.exercises
            ],
        },
    }
    return new_notebook(cells=cells, metadata=metadata)


def _opening(source: Source, edition: Edition) -> str:
    rest = source.cells[0].source.partition("\n")[2].strip()
    stretch = sum(item.minutes for item in source.exercises if item.level == "stretch")
    extra = f", and {stretch} more with the stretch exercises" if stretch else ""
    title = f"{source.name[:2]} · {source.title}{' (solutions)' * (edition == 'solution')}"
    return f"# {title}\n\n*An estimated {source.minutes} minutes{extra}.*\n\n{rest}"


def _closing(source: Source) -> str:
    later = [name for name in lesson_names() if name > source.name]
    if not later:
        return ""
    text = (LESSONS / f"l{later[0]}" / "lesson.py").read_text(encoding="utf-8")
    following = Source(later[0], read_cells(text))
    return f"**Next:** [{following.name[:2]} · {following.title}]({following.name}.ipynb)"


def serialise(book: NotebookNode) -> bytes:
    return f"{nbformat.writes(book)}\n".encode()
