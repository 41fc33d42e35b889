"""Write notebooks/ and solutions/ from the sources."""

import json
from dataclasses import asdict

from authoring.contents import with_contents
from authoring.kernel import execute
from authoring.notes import NOTES, lesson_notes
from authoring.source import load, notebook, serialise
from authoring.timetables import TIMETABLES, timetables
from toolcourse.content import INDEX, NOTEBOOKS, ROOT, SOLUTIONS


def build(lesson: str) -> None:
    source = load(lesson)
    INDEX.mkdir(exist_ok=True)
    entry = json.dumps(asdict(source.entry), indent=1, ensure_ascii=False)
    (INDEX / f"{lesson}.json").write_bytes(f"{entry}\n".encode())
    solved = execute(notebook(source, "solution"))
    (SOLUTIONS / f"{lesson}.ipynb").write_bytes(serialise(solved))
    (NOTEBOOKS / f"{lesson}.ipynb").write_bytes(serialise(notebook(source, "starter")))


def derived_pages() -> None:
    TIMETABLES.write_bytes(timetables().encode())
    NOTES.write_bytes(lesson_notes().encode())
    readme = ROOT / "README.md"
    readme.write_bytes(with_contents(readme.read_text(encoding="utf-8")).encode())
