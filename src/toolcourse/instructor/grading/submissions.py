"""Find each learner's notebooks, in folders and zips. Nothing is unpacked, and nothing changed."""

import io
import os
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from toolcourse.instructor.grading.grades import Learner
from toolcourse.instructor.grading.notebooks import code_of

MAX_NOTEBOOKS = 200  # for one learner
MAX_NOTEBOOK_MB = 50
MAX_CODE_CHARS = 1_000_000
MAX_ZIP_MB = 1000  # packed or unpacked
IGNORED = {"solutions", "__macosx", "site-packages"}  # and anything hidden, such as checkpoints

Opener = Callable[[], IO[bytes]]


def find_submissions(folder: Path) -> dict[str, list[Path]]:
    """Each learner's name, with the folder, zip or notebook that is named for them."""
    found = defaultdict(list)
    for path in sorted(folder.iterdir(), key=lambda path: path.name.casefold()):
        if not _is_ignored(path.name) and path.name.lower() not in ("thumbs.db", "desktop.ini"):
            name = path.name if path.is_dir() else path.stem
            found[unicodedata.normalize("NFC", name)].append(path)
    return found


def read_notebooks(learner: Learner, paths: list[Path]) -> Iterator[tuple[str, list[str]]]:
    """Each notebook's name and code. What cannot be read is added to the learner's problems."""
    files = (file for path in paths for file in _files(path, learner))
    for count, (name, opener) in enumerate(files):
        if count == MAX_NOTEBOOKS:
            learner.problems.append(f"only the first {MAX_NOTEBOOKS} notebooks were read")
            return
        try:
            with opener() as file:
                content = file.read(MAX_NOTEBOOK_MB * 2**20 + 1)
            cells = None if len(content) > MAX_NOTEBOOK_MB * 2**20 else code_of(content)
        except Exception as error:  # zipfile and json have many ways to refuse a damaged file
            cause = "needs a password" if "password" in str(error) else "is damaged, or no notebook"
            learner.problems.append(f"{name} {cause}")
            continue
        if cells is None or sum(map(len, cells)) > MAX_CODE_CHARS:
            limits = f"{MAX_NOTEBOOK_MB} MB, with {MAX_CODE_CHARS:,} characters of code"
            learner.problems.append(f"{name} is too large: the limit is {limits}")
        else:
            yield name, cells


def _files(top: Path, learner: Learner) -> Iterator[tuple[str, Opener]]:
    def unreadable(error: OSError) -> None:
        learner.problems.append(f"{Path(error.filename).name} cannot be read")

    paths = [top]
    for folder, subfolders, names in os.walk(top, onerror=unreadable) if top.is_dir() else []:
        subfolders[:] = sorted(name for name in subfolders if not _is_ignored(name))
        paths += [Path(folder, name) for name in sorted(names) if not _is_ignored(name)]
    for path in paths:
        name, suffix = path.relative_to(top.parent).as_posix(), path.suffix.lower()
        if suffix not in (".ipynb", ".zip") or path.is_dir():
            continue
        if path.is_symlink() or not path.is_file():  # a link could lead to the solutions
            learner.problems.append(f"{name} is not an ordinary file")
        elif suffix == ".ipynb":
            yield name, partial(io.FileIO, path)
        else:
            yield from _members(path, name, learner)


def _members(path: Path, name: str, learner: Learner) -> Iterator[tuple[str, Opener]]:
    too_large = f"{name} is too large: the limit is {MAX_ZIP_MB} MB, packed or unpacked"
    if path.stat().st_size > MAX_ZIP_MB * 2**20:
        return learner.problems.append(too_large)
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return learner.problems.append(f"{name} is damaged, or no zip file")
    with archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_ZIP_MB * 2**20:
            return learner.problems.append(too_large)
        for member in archive.infolist():
            parts = member.filename.replace("\\", "/").split("/")
            if parts[-1].lower().endswith(".ipynb") and not any(map(_is_ignored, parts)):
                yield f"{name}/{member.filename}", partial(archive.open, member)


def _is_ignored(name: str) -> bool:
    return name.lower() in IGNORED or (name.startswith(".") and name not in (".", ".."))
