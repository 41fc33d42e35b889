"""The author's commands."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
from nbclient.exceptions import CellExecutionError

from authoring import build as builder
from authoring import record as recorder
from authoring.kernel import execute
from authoring.source import lesson_names, load, notebook
from authoring.tape import Speaker
from toolcourse.errors import CourseError
from toolcourse.settings import Endpoint, live_endpoint

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
Lessons = Annotated[list[str] | None, typer.Argument(help="Lesson numbers. All by default.")]


@app.command()
def build(lessons: Lessons = None) -> None:
    """Write notebooks/ and solutions/, offline. A full build also updates the docs' tables."""
    for lesson in lesson_names(*lessons or []):
        print(builder.build(lesson))
    if not lessons:
        builder.derived_pages()


@app.command()
def record(
    lessons: Lessons = None,
    model: Annotated[str, typer.Option(help="The model's name.")] = "smollm3-tools:3b",
    url: Annotated[
        str, typer.Option(help="An address that speaks Chat Completions.")
    ] = "http://127.0.0.1:11434/v1",
    key_variable: Annotated[str, typer.Option(help="The variable that holds its key.")] = "",
    settings: Annotated[
        str, typer.Option(help="JSON to add to each request.")
    ] = '{"temperature": 0, "seed": 0}',
    fresh: Annotated[bool, typer.Option(help="Ask again for replies already on record.")] = False,
) -> None:
    """Record the demonstrations from a real model, then build."""
    speaker = Speaker(model, url, json.loads(settings), key_variable)
    for lesson in lesson_names(*lessons or []):
        builder.write_index(lesson)
        print(f"recorded {lesson}: {recorder.record(lesson, speaker, fresh)} new replies")
        print(builder.build(lesson))


@app.command()
def live(lessons: Lessons = None) -> None:
    """Run the solutions against the live model, and stop at a cell that raises. Saves nothing."""
    for lesson in lesson_names(*lessons or []):
        execute(notebook(load(lesson), "solution"), _endpoint())
        print(f"ran {lesson}")


@app.command()
def slides(
    lessons: Lessons = None,
    out: Annotated[Path, typer.Option(help="The folder for the slides.")] = Path("slides"),
    solutions: Annotated[bool, typer.Option(help="Follow each exercise with its answer.")] = False,
) -> None:
    """Write each lesson as slides that work offline. Needs `uv run --group slides`."""
    from authoring.slides import slides as draw

    for lesson in lesson_names(*lessons or []):
        page, path = draw(load(lesson), solutions), out / f"{lesson}{'.solutions' * solutions}.html"
        out.mkdir(parents=True, exist_ok=True)
        path.write_bytes(page.encode())
        print(f"wrote {path}")


@app.command()
def site(out: Annotated[Path, typer.Option(help="The folder for it.")] = Path("site")) -> None:
    """Build the lessons and the manual as a static site. Needs `uv run --group site`."""
    from authoring.site import build_site

    build_site(out)
    print(f"wrote {out / 'index.html'}")


def _endpoint() -> Endpoint:
    endpoint = live_endpoint()
    if endpoint is None:
        raise CourseError("Name a live model in TOOLCOURSE_MODEL: see docs/models.md.")
    return endpoint


if __name__ == "__main__":
    try:
        app()
    except (CourseError, CellExecutionError) as error:
        sys.exit(str(error))
