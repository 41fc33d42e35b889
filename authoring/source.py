"""Read a lesson's source, and make the learner's notebook and the solution from it."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import jupytext
import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import toolcourse.lessons
from authoring.minutes import reading_minutes
from toolcourse.errors import CourseError
from toolcourse.lessons import Lesson, Task
from toolcourse.lessons.navigation import lesson_links, solution_links

LESSONS = Path(toolcourse.lessons.__file__).parent
Edition = Literal["starter", "solution"]
PERCENT = {"extension": ".py", "format_name": "percent", "comment_magics": False}
# A task is followed by these, in this order.
EXERCISE_SHAPE = [*["markdown hint"] * 3, "code starter", "code solution", "markdown explanation"]


@dataclass(frozen=True)
class Assignment:
    """An exercise as its author wrote it."""

    task: Task
    statement: NotebookNode
    solution: str


@dataclass(frozen=True)
class Source:
    name: str  # such as 01_tool_decorator
    opening: NotebookNode
    parts: list[NotebookNode | Assignment]

    @property
    def title(self) -> str:
        return str(self.opening.source.splitlines()[0].removeprefix("# "))

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(self.opening.metadata["needs"].split())

    @property
    def assignments(self) -> list[Assignment]:
        return [part for part in self.parts if isinstance(part, Assignment)]

    @property
    def exercises(self) -> list[Task]:
        return [each.task for each in self.assignments]

    @property
    def reading(self) -> list[NotebookNode]:
        """What everyone reads: the prose, the demonstrations and the core tasks."""
        cells = [part for part in self.parts if not isinstance(part, Assignment)]
        tasks = [each.statement for each in self.assignments if each.task.level == "core"]
        return [self.opening, *cells, *tasks]

    @property
    def minutes(self) -> int:
        core = sum(task.minutes for task in self.exercises if task.level == "core")
        return reading_minutes(self.reading) + core

    @property
    def entry(self) -> Lesson:
        return Lesson(self.name, self.title, self.minutes, self.needs, tuple(self.exercises))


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


@cache
def load(name: str) -> Source:
    return parse(name, (LESSONS / f"l{name}" / "lesson.py").read_text(encoding="utf-8"))


def course() -> list[Lesson]:
    """Every lesson as its source has it now, which the index may not yet."""
    return [load(name).entry for name in lesson_names()]


def parse(name: str, text: str) -> Source:
    """A source that is sound. A slip in a tag would otherwise hand the learner the answer."""
    opening, *cells = read_cells(text)

    def require(ok: object, fault: str) -> None:
        if not ok:
            raise CourseError(f"{name}: {fault}")

    require(
        opening.source.startswith("# ") and opening.metadata.keys() == {"needs", "builds"},
        'the first cell must be `# %% [markdown] needs="NN" builds="..."`, and open with the title',
    )
    for cell in cells:
        require(not re.search(r"(?m)^#? ?#\s*%%", cell.source), "a cell marker is misspelt")
    parts: list[NotebookNode | Assignment] = []
    while cells:
        cell = cells.pop(0)
        if (facts := cell.metadata).keys() != {"exercise", "level", "minutes"}:
            require(_kind(cell) in ("code", "markdown", "code try"), f"unknown tag {dict(facts)}")
            parts.append(cell)
            continue
        block, cells = cells[: len(EXERCISE_SHAPE)], cells[len(EXERCISE_SHAPE) :]
        require(
            list(map(_kind, block)) == EXERCISE_SHAPE and facts.level in ("core", "stretch"),
            f"the task {facts.exercise} must be core or stretch, and must be followed by: "
            + ", ".join(EXERCISE_SHAPE),
        )
        *hints, starter, solution, why = (each.source for each in block)
        task = Task(facts.exercise, facts.level, facts.minutes, hints, starter, why)
        parts.append(Assignment(task, cell, solution))
    return Source(name, opening, parts)


def _kind(cell: NotebookNode) -> str:
    other = [key for key in cell.metadata if key != "tags"]
    return " ".join([cell.cell_type, *cell.metadata.get("tags", []), *other])


def notebook(source: Source, edition: Edition) -> NotebookNode:
    """One edition of a lesson, not yet run."""
    top, bottom = _links(source, edition)
    cells = [top, new_markdown_cell(_opening(source, edition), id="title")]
    seen: Counter[str] = Counter()
    for part in source.parts:
        if isinstance(part, Assignment):
            cells += _exercise(part, source.assignments.index(part) + 1, edition)
            continue
        # Made from the cell's own text, so that a change to one cell changes no other id.
        kind = "try" if "tags" in part.metadata else "cell"
        cell_id = f"{kind}-{hashlib.sha256(part.source.encode()).hexdigest()[:8]}"
        seen[cell_id] += 1
        make = new_code_cell if part.cell_type == "code" else new_markdown_cell
        cells.append(make(part.source, id=cell_id + f"-{seen[cell_id]}" * (seen[cell_id] > 1)))
    cells.append(bottom)
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
        "toolcourse": {"lesson": source.name},
    }
    return new_notebook(cells=cells, metadata=metadata)


def _exercise(assignment: Assignment, number: int, edition: Edition) -> list[NotebookNode]:
    task, name = assignment.task, assignment.task.name
    heading = f"### Exercise {number} · `{name}` · {task.level} · about {task.minutes} min"
    code = task.starter if edition == "starter" else assignment.solution
    cells = [
        new_markdown_cell(f"{heading}\n\n{assignment.statement.source}", id=f"task-{name}"),
        new_code_cell(f'{code}\n\n\ncheck("{name}")', id=f"answer-{name}"),
    ]
    if edition == "solution":
        cells.append(new_markdown_cell(task.explanation, id=f"why-{name}"))
    return cells


def _opening(source: Source, edition: Edition) -> str:
    rest = source.opening.source.partition("\n")[2].strip()
    stretch = sum(item.minutes for item in source.exercises if item.level == "stretch")
    extra = f", and {stretch} more with the stretch exercises" if stretch else ""
    title = f"{source.name[:2]} · {source.title}{' (solutions)' * (edition == 'solution')}"
    return f"# {title}\n\n*An estimated {source.minutes} minutes{extra}.*\n\n{rest}"


def _links(source: Source, edition: Edition) -> list[NotebookNode]:
    links = (lesson_links if edition == "starter" else solution_links)(source.name, course())
    return [
        new_markdown_cell(text, id=cell_id, metadata={"editable": False})
        for cell_id, text in links.items()
    ]


def serialise(book: NotebookNode) -> bytes:
    return f"{nbformat.writes(book)}\n".encode()
