"""Tell which lesson a notebook is, and which of its code is the learner's own."""

import json
import re
from functools import cache
from typing import Any

from toolcourse.content import NOTEBOOKS
from toolcourse.lessons import Lesson, all_lessons


def code_of(content: bytes) -> list[str]:
    """A notebook's code cells. Everything else in it, outputs included, counts for nothing."""
    cells: Any = json.loads(content)["cells"]
    sources = ["".join(cell.get("source") or "") for cell in cells if cell["cell_type"] == "code"]
    return [source.replace("\r\n", "\n") for source in sources]


@cache
def stock_code(lesson: Lesson) -> list[str]:
    return code_of((NOTEBOOKS / lesson.file).read_bytes())


def own_code(lesson: Lesson, cells: list[str]) -> dict[int, str]:
    """The cells that the learner added or changed, by position."""
    stock = _stock_shapes(lesson) | {""}
    return {index: cell for index, cell in enumerate(cells) if _shape(cell) not in stock}


def sets(cell: str, name: str) -> bool:
    """Whether a cell defines or alters a name. It reads the text, which may not be valid Python."""
    pattern = rf"\b(?:def|class)\s+{name}\b|^\s*{name}\b[\w.\[\]\"' :]*=(?!=)"
    return bool(re.search(pattern, cell, re.MULTILINE))


def lesson_of(cells: list[str]) -> Lesson | None:
    shapes = set(map(_shape, cells))
    defined = set(re.findall(r"(?m)(?:\bdef |\bclass |^(?=\w+ *[=:]))(\w+)", "\n".join(cells)))

    def evidence(lesson: Lesson) -> int:
        names = {task.name for task in lesson.exercises}
        return len(names & defined) + len(shapes & _stock_shapes(lesson))

    best = max(all_lessons(), key=evidence)
    return best if evidence(best) else None


@cache
def _stock_shapes(lesson: Lesson) -> set[str]:
    return set(map(_shape, stock_code(lesson)))


def _shape(cell: str) -> str:
    return "\n".join(line.rstrip() for line in cell.splitlines() if line.strip())
