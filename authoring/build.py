"""Write notebooks/ and solutions/ from the sources."""

import json
from dataclasses import asdict

from authoring.contents import with_contents
from authoring.kernel import execute
from authoring.minutes import reading_load
from authoring.notes import NOTES, lesson_notes
from authoring.source import course, load, notebook, serialise
from authoring.timetables import TIMETABLES, timetables
from toolcourse.content import INDEX, NOTEBOOKS, ROOT, SOLUTIONS
from toolcourse.errors import CourseError
from toolcourse.lessons.navigation import CONTENTS, contents_page


def write_index(lesson: str) -> None:
    """What `check` needs of a lesson's source, so it comes before any run of the lesson."""
    entry = json.dumps(asdict(load(lesson).entry), indent=1, ensure_ascii=False)
    (INDEX / f"{lesson}.json").write_bytes(f"{entry}\n".encode())


def build(lesson: str) -> str:
    """Write a lesson's files, and say what its minutes are made of."""
    source = load(lesson)
    write_index(lesson)
    solved = execute(notebook(source, "solution"))
    for cell in solved.cells:
        if cell.id.startswith("answer-"):
            said = cell.outputs[-1].data["text/plain"]
            if not said.startswith("Passed"):
                raise CourseError(f"{lesson}: a solution does not pass.\n{said}")
    (SOLUTIONS / f"{lesson}.ipynb").write_bytes(serialise(solved))
    (NOTEBOOKS / f"{lesson}.ipynb").write_bytes(serialise(notebook(source, "starter")))
    words, lines = reading_load(source.reading)
    return f"built {lesson}: {source.minutes} minutes, with {words} words and {lines} lines of code"


def derived_pages() -> None:
    TIMETABLES.write_bytes(timetables().encode())
    (NOTEBOOKS / CONTENTS).write_bytes(contents_page(course()).encode())
    NOTES.write_bytes(lesson_notes().encode())
    readme = ROOT / "README.md"
    readme.write_bytes(with_contents(readme.read_text(encoding="utf-8")).encode())
