"""A lesson as a Markdown page to read: its outputs shown, its hints and solutions folded."""

import textwrap
from collections.abc import Iterator

import nbformat
from nbformat import NotebookNode

from authoring.source import Assignment, Source, notebook
from toolcourse.content import SOLUTIONS
from toolcourse.errors import CourseError
from toolcourse.lessons.navigation import CLOSING, OPENING

RUN_IT = "*To run this lesson and have your answers checked, [start the course](../README.md).*"


def lesson_page(source: Source) -> str:
    stored = nbformat.read(SOLUTIONS / f"{source.name}.ipynb", as_version=4)
    outputs = {cell.id: cell.get("outputs", []) for cell in stored.cells}
    assignments = {f"answer-{each.task.name}": each for each in source.assignments}
    blocks = []
    for cell in notebook(source, "starter").cells:
        if cell.id in (OPENING, CLOSING):  # the site has its own navigation
            continue
        if cell.id not in outputs:
            raise CourseError(f"{source.name} has changed since it was built: build it first.")
        if cell.cell_type == "markdown":
            blocks += [cell.source, RUN_IT] if cell.id == "title" else [cell.source]
        elif cell.id in assignments:
            blocks += [_code(cell.source), *_folded(assignments[cell.id])]
        else:
            blocks += [_code(cell.source), *map(_output, outputs[cell.id])]
    return "\n\n".join(blocks) + "\n"


def _code(text: str, language: str = "python") -> str:
    return f"````{language}\n{text.rstrip()}\n````"


def _folded(assignment: Assignment) -> Iterator[str]:
    task = assignment.task
    folds = {f'tip "Hint {number}"': hint for number, hint in enumerate(task.hints, 1)}
    folds['success "Worked solution"'] = f"{_code(assignment.solution)}\n\n{task.explanation}"
    for heading, text in folds.items():
        yield f"??? {heading}\n\n{textwrap.indent(text, '    ')}"


def _output(output: NotebookNode) -> str:
    data = output.get("data", {})
    if "image/png" in data:
        return f"![The cell's output](data:image/png;base64,{data['image/png'].strip()})"
    if "text/html" in data:
        return f'<div class="output">\n{data["text/html"]}\n</div>'
    return _code(output.get("text") or data.get("text/plain", ""), 'text title="Output"')
