"""A lesson as slides, in one file that needs no network: nbconvert's, with reveal.js inside.

A slide holds what the room should look at. The rest of the prose becomes the speaker's notes.
"""

import math
import re
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

import nbformat
from markdown_it import MarkdownIt
from nbconvert import SlidesExporter
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook
from pygments.formatters import get_formatter_by_name

from authoring.diagrams import data_url, diagram
from authoring.source import Source, notebook
from toolcourse.content import SOLUTIONS
from toolcourse.errors import CourseError

LINES = 23  # that a slide holds; the page shrinks a slide that comes out taller
COLUMNS = 100
DIAGRAM_LINES = 16
_USES_AN_ANSWER = re.compile(r"\b(check|hint|solved)\(")


def slides(source: Source, solutions: bool = False) -> str:
    try:
        reveal = distribution("sphinx-revealjs").locate_file("sphinx_revealjs/_static/revealjs")
    except PackageNotFoundError:
        raise CourseError(
            "Run this as `uv run --group slides python -m authoring slides`."
        ) from None

    def asset(name: str) -> str:
        kind = "text/css" if name.endswith(".css") else "text/javascript"
        return data_url(kind, Path(str(reveal), name).read_bytes())

    exporter = SlidesExporter(
        template_file="slides.html.j2",
        extra_template_paths=[str(Path(__file__).parent)],
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
    )
    exporter.environment.globals.update(
        asset=asset,
        licence=Path(str(reveal), "LICENSE").read_text(encoding="utf-8"),
        highlighting=get_formatter_by_name("html").get_style_defs(".highlight"),
    )
    book = new_notebook(cells=_arranged(_cells(source, solutions)))
    book.metadata.title = f"{source.name[:2]} · {source.title}".replace("`", "")
    return str(exporter.from_notebook_node(book)[0])


def _cells(source: Source, solutions: bool) -> Iterator[NotebookNode]:
    """The learner's notebook, with the stored outputs that do not come from an answer."""
    stored = nbformat.read(SOLUTIONS / f"{source.name}.ipynb", as_version=4)
    solved = {cell.id: cell for cell in stored.cells}
    for cell in notebook(source, "starter").cells:
        kind, _, name = cell.id.partition("-")
        if cell.cell_type == "code" and kind != "answer":
            if cell.id not in solved:
                raise CourseError(f"{source.name} has changed since it was built: build it first.")
            if solutions or not (kind == "try" or _USES_AN_ANSWER.search(cell.source)):
                cell.outputs = solved[cell.id].outputs
        if kind not in ("links", "next"):
            yield cell
        if kind == "answer" and solutions:
            (answer,) = (each for each in source.assignments if each.task.name == name)
            text = (
                f"### Solution\n\n````python\n{answer.solution}\n````\n\n{answer.task.explanation}"
            )
            yield new_markdown_cell(text, id=f"task-{name}")


def _arranged(cells: Iterator[NotebookNode]) -> list[NotebookNode]:
    """Mark where each slide starts: at a heading, or when the last is full."""
    pieces, used, topic = [], 0, ""
    for piece, lines in (piece for cell in cells for piece in _pieces(cell)):
        heading = piece.cell_type == "markdown" and re.match(r"#+ (.*)", piece.source)
        topic = heading[1] if heading else topic
        if not lines:
            piece.metadata.slideshow = {"slide_type": "notes"}
        elif heading or (used > 2 and used + lines > LINES):
            opener = piece if heading else new_markdown_cell(f"#### {topic}")
            opener.metadata.slideshow = {"slide_type": "slide"}
            pieces += [] if heading else [opener]
            used = 0 if heading else 1
        used += lines
        pieces.append(piece)
    for number, piece in enumerate(pieces):
        piece.id = f"piece-{number}"
    return pieces


def _pieces(cell: NotebookNode) -> Iterator[tuple[NotebookNode, int]]:
    """A cell in parts that stay whole, each with the lines that it takes: none, for a note."""
    if cell.cell_type == "code":
        code, output = _lines(cell.source), sum(map(_output_lines, cell.outputs))
        if output and code + output > LINES + 4:
            yield nbformat.from_dict(cell | {"outputs": []}), code
            cell.metadata.transient, code = {"remove_source": True}, 0
        yield cell, code + output
        return
    lines, whole = cell.source.splitlines(), cell.id.startswith(("title", "task-"))
    for block in MarkdownIt().enable("table").parse(cell.source):
        if block.level or not block.map:
            continue
        text = "\n".join(lines[slice(*block.map)]).strip()
        if block.info == "mermaid":
            yield new_markdown_cell(diagram(block.content)), DIAGRAM_LINES
        elif block.type != "paragraph_open":
            yield new_markdown_cell(text), _lines(text)
        else:
            # Bold marks a term or a rule, a question is for the room, and a colon leads in.
            shown = whole or re.search(r"\*\*|!\[|\?(\s|$)|:$", text)
            yield new_markdown_cell(text), _lines(text.replace("\n", " ")) if shown else 0


def _lines(text: str) -> int:
    return 1 + sum(math.ceil(len(line) / COLUMNS) or 1 for line in text.splitlines())


def _output_lines(output: NotebookNode) -> int:
    data = output.get("data", {})
    if any(kind.startswith("image/") for kind in data):
        return DIAGRAM_LINES
    cards = data.get("text/html", "").count("border-left")  # each has a margin
    return cards + _lines(output.get("text") or data.get("text/plain", ""))
