"""A learner's own copy of the course. Nothing here overwrites what they have changed."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from toolcourse.content import NOTEBOOKS, ROOT, SOLUTIONS
from toolcourse.errors import CourseError
from toolcourse.lessons import Lesson, all_lessons, select
from toolcourse.notebook.progress import STATE, enclosing_workspace, marked
from toolcourse.workspace.env_template import ENV_TEMPLATE

DEFAULT = "my-course"
FORMAT = 1
GITIGNORE = ".env\n.ipynb_checkpoints/\n"  # JupyterLab keeps a copy of an edited .env there


@dataclass
class Changes:
    added: list[str] = field(default_factory=list)
    refreshed: list[str] = field(default_factory=list)
    held_back: list[str] = field(default_factory=list)  # changed by the learner and by the course


class Workspace:
    def __init__(self, folder: Path | None = None) -> None:
        """The workspace at `folder`. By default, the one that we are in, or else ./my-course."""
        chosen = folder or enclosing_workspace(Path.cwd()) or Path(DEFAULT)
        self.root = chosen.expanduser().resolve()
        self.env = self.root / ".env"
        self._manifest_path = self.root / STATE / "workspace.json"

    @property
    def exists(self) -> bool:
        return (self.root / STATE).is_dir()

    def require(self) -> "Workspace":
        if not self.exists:
            raise CourseError(
                f"{self.root} is not a workspace: run this from inside yours, "
                "or make one with `toolcourse start`."
            )
        return self

    def lessons(self) -> list[Lesson]:
        return _chosen(self._manifest())

    def first_unfinished(self) -> Lesson | None:
        passed = marked(self.root, "passed")
        return next((each for each in self.lessons() if each.named("core") - passed), None)

    def lay(self, lessons: str | None = None, solutions: bool | None = None) -> Changes:
        """Add what is missing and refresh what is untouched. Both choices are remembered."""
        if self.root == ROOT:
            raise CourseError(f"That folder is the course itself: choose another, like {DEFAULT}.")
        manifest = self._manifest()
        if lessons is not None:
            names = [lesson.name for lesson in select(lessons)]
            manifest["lessons"] = None if lessons.strip().lower() == "all" else names
        if solutions is not None:
            manifest["solutions"] = solutions
        (self.root / STATE).mkdir(parents=True, exist_ok=True)
        changes, chosen, laid = Changes(), _chosen(manifest), manifest["laid"]
        for source in [NOTEBOOKS, SOLUTIONS] if manifest["solutions"] else [NOTEBOOKS]:
            for lesson in chosen:
                name, content = f"{source.name}/{lesson.file}", _copy(source, lesson, chosen)
                path, newest = self.root / name, _fingerprint(content)
                if not path.exists():
                    _write(path, content)
                    changes.added.append(name)
                elif laid.get(name) != newest:
                    theirs = _fingerprint(path.read_bytes())
                    if theirs == laid.get(name):
                        _write(path, content)
                        changes.refreshed.append(name)
                    elif theirs != newest:
                        changes.held_back.append(name)
                        continue
                laid[name] = newest
        self._save(manifest)
        for path, text in [(self.env, ENV_TEMPLATE), (self.root / ".gitignore", GITIGNORE)]:
            with suppress(FileExistsError):
                path.touch(mode=0o600, exist_ok=False)
                path.write_text(text, encoding="utf-8")
        return changes

    def reset(self, lesson: Lesson) -> Path | None:
        """Lay a fresh copy of a lesson, and return where the learner's own now is."""
        manifest = self._manifest()
        name, content = f"notebooks/{lesson.file}", _copy(NOTEBOOKS, lesson, _chosen(manifest))
        path, kept = self.root / name, None
        if path.exists():
            spare = (path.with_name(f"{lesson.name}.mine-{number}.ipynb") for number in count(1))
            kept = path.rename(next(other for other in spare if not other.exists()))
        _write(path, content)
        manifest["laid"][name] = _fingerprint(content)
        self._save(manifest)
        return kept

    def _manifest(self) -> dict[str, Any]:
        fresh: dict[str, Any] = {"format": FORMAT, "lessons": None, "solutions": True, "laid": {}}
        try:
            saved = json.loads(self._manifest_path.read_bytes())
            if saved["format"] > FORMAT:
                raise CourseError("A newer release laid this workspace: update the course.")
            return {
                "format": FORMAT,
                "lessons": saved["lessons"] and list(saved["lessons"]),
                "solutions": bool(saved["solutions"]),
                "laid": dict(saved["laid"]),
            }
        except (OSError, ValueError, TypeError, KeyError):
            # With no record, every notebook that differs from the course's counts as edited.
            return fresh

    def _save(self, manifest: dict[str, Any]) -> None:
        if manifest != self._manifest():
            _write(self._manifest_path, json.dumps(manifest, indent=1).encode())


def _chosen(manifest: dict[str, Any]) -> list[Lesson]:
    names = manifest["lessons"]
    return [lesson for lesson in all_lessons() if not names or lesson.name in names]


def _copy(source: Path, lesson: Lesson, chosen: list[Lesson]) -> bytes:
    """A lesson's notebook, with its closing link leading to the next lesson that was chosen."""
    content, course = (source / lesson.file).read_bytes(), all_lessons()
    following = next((other for other in chosen if other.name > lesson.name), None)
    before_it = course[course.index(following) - 1] if following else course[-1]
    if before_it == lesson:
        return content
    book, donor = json.loads(content), json.loads((source / before_it.file).read_bytes())
    book["cells"] = [cell for cell in book["cells"] if cell["id"] != "next"]
    book["cells"] += [cell for cell in donor["cells"] if cell["id"] == "next"]
    return json.dumps(book, indent=1, ensure_ascii=False).encode()


def _fingerprint(content: bytes) -> str:
    """What is in the cells. Opening a notebook rewrites the rest, with nothing of the learner's."""
    with suppress(ValueError, TypeError, KeyError):
        cells = [
            [cell["cell_type"], "".join(cell["source"]), cell.get("outputs") or []]
            for cell in json.loads(content)["cells"]
        ]
        content = json.dumps(cells, sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    draft.write_bytes(content)
    draft.replace(path)
