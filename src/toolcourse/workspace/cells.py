"""Read and change a notebook's cells: its links, its answers, and which cells are the learner's."""

import hashlib
import json
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

from toolcourse.lessons.navigation import CLOSING, OPENING, only_links

ANSWER = "answer-"  # an exercise's cell has this id, followed by the exercise's name


@dataclass(frozen=True)
class Cell:
    id: str
    kind: str
    source: str
    outputs: list[Any]

    @property
    def digest(self) -> str:
        """The same for a cell that was only run, or saved by an editor that trims spaces."""
        lines = [line.rstrip() for line in self.source.splitlines() if line.strip()]
        return hashlib.sha256(json.dumps([self.id, lines]).encode()).hexdigest()[:10]

    @property
    def is_navigation(self) -> bool:
        return self.id in (OPENING, CLOSING) and only_links(self.source)

    @property
    def exercise(self) -> str | None:
        is_answer = self.kind == "code" and self.id.startswith(ANSWER)
        return self.id.removeprefix(ANSWER) if is_answer else None


def read_cells(content: bytes) -> list[Cell]:
    """A notebook's cells, or none if the file is damaged."""
    try:
        return [
            Cell(str(c.get("id")), c["cell_type"], "".join(c["source"]), c.get("outputs") or [])
            for c in json.loads(content)["cells"]
        ]
    except (ValueError, TypeError, KeyError, AttributeError):
        return []


def fingerprint(content: bytes) -> str:
    """What is in the cells. Opening a notebook rewrites the rest, with nothing of the learner's."""
    if cells := [[cell.kind, cell.source, cell.outputs] for cell in read_cells(content)]:
        content = json.dumps(cells, sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()


def digests(content: bytes) -> str:
    """The lesson itself, whatever its outputs and whichever lessons it links to."""
    return " ".join(cell.digest for cell in read_cells(content) if not cell.is_navigation)


def own_cells(content: bytes, stock: Set[str]) -> list[Cell]:
    """The cells that the learner added or changed, given the digests of the course's cells."""
    written = (c for c in read_cells(content) if c.source.strip() and not c.is_navigation)
    return [cell for cell in written if cell.digest not in stock]


def with_links(content: bytes, links: Mapping[str, str]) -> bytes:
    stale = [c.id for c in read_cells(content) if c.is_navigation and c.source != links[c.id]]
    return _with_sources(content, {cell_id: links[cell_id] for cell_id in stale})


def with_answers(content: bytes, answers: Mapping[str, str]) -> bytes:
    """Put answers, by exercise, in place of the starters. Each ends with its check."""
    sources = {}
    for name, code in answers.items():
        code = code.rstrip()
        checked = re.search(rf"""(?m)^check\(\s*["']{re.escape(name)}["']\s*\)\s*(#.*)?\Z""", code)
        sources[ANSWER + name] = code if checked else f'{code}\n\n\ncheck("{name}")'
    return _with_sources(content, sources)


def _with_sources(content: bytes, sources: Mapping[str, str]) -> bytes:
    if not sources:
        return content
    book = json.loads(content)
    for cell in book["cells"]:
        if cell.get("id") in sources:
            cell["source"] = sources[cell["id"]].splitlines(keepends=True)
    return f"{json.dumps(book, indent=1, ensure_ascii=False)}\n".encode(errors="backslashreplace")
