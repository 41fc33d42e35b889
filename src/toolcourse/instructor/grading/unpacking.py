"""List what was handed in as one tree, in which a zip is a folder. The originals never change."""

import shutil
import stat
import tempfile
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from toolcourse.instructor.grading.notebooks import Notebook, read_notebook

MAX_FILE_MB = 50
MAX_ZIP_MB = 1000  # packed or unpacked, with the zips inside it
MAX_ZIP_FILES = 50_000
MAX_ZIP_DEPTH = 3  # a class's zip, a learner's zip, and one inside that
MAX_FOLDER_DEPTH = 30
LITTER = {"__macosx", "__pycache__", "site-packages", "node_modules", "thumbs.db", "desktop.ini"}


@dataclass
class Entry:
    """A folder, a zip or a file."""

    name: str
    children: dict[str, "Entry"] | None = None  # of a folder or a zip
    path: Path | None = None  # where a file's content is
    notebook: Notebook | None = None
    ignored: str = ""  # why it was left unread, when nothing is wrong
    problem: str = ""  # why it could not be read

    def walk(self, *above: str) -> Iterator[tuple[tuple[str, ...], "Entry"]]:
        """Each entry that holds no others, with its path from this one's name on."""
        if self.children is None:
            yield (*above, self.name), self
        for child in self.inside():
            yield from child.walk(*above, self.name)

    def inside(self) -> list["Entry"]:
        return sorted((self.children or {}).values(), key=lambda child: child.name.casefold())

    def add(self, child: "Entry") -> "Entry":
        """Add a child. A zip can hold one name twice, and neither may be lost."""
        self.children = self.children or {}
        child.name = key = unicodedata.normalize("NFC", child.name)
        while (known := self.children.setdefault(key, child)) is not child:
            both_folders = known.children is not None and child.children == {}
            if both_folders or (known.ignored and child.ignored):
                break
            key += "/"
        return known


@dataclass
class _Room:
    """What is left of one zip's allowance."""

    size: int = MAX_ZIP_MB * 2**20
    files: int = MAX_ZIP_FILES


def unpack(path: Path, scratch: Path, depth: int = 0) -> Entry:
    """The tree under a folder or a zip. What comes out of zips is kept in `scratch`."""
    try:
        mode = path.lstat().st_mode
        if stat.S_ISREG(mode):
            return _file(path.name, path, scratch, _Room(), 0)
        if not stat.S_ISDIR(mode):  # a link could lead to the solutions, or to someone's key
            return Entry(path.name, problem="is a link, or not an ordinary file")
        if depth > MAX_FOLDER_DEPTH:
            return Entry(path.name, problem="is inside too many folders")
        folder = Entry(path.name, {})
        for child in path.iterdir():
            folder.add(_ignored(child.name) or unpack(child, scratch, depth + 1))
        return folder
    except OSError as error:
        return Entry(path.name, problem=f"cannot be read: {error.strerror}")


def _ignored(name: str) -> Entry | None:
    if name.startswith("."):
        return Entry(name, ignored="is hidden")
    return Entry(name, ignored="was made by a program") if name.lower() in LITTER else None


def _file(name: str, path: Path, scratch: Path, room: _Room, zips: int) -> Entry:
    if refusal := _too_large(name, path.stat().st_size):
        return refusal
    if _is_zip(name):
        return _zip(name, path, scratch, room, zips + 1)
    if not name.lower().endswith(".ipynb"):
        return Entry(name, path=path)
    try:
        return Entry(name, notebook=read_notebook(path.read_bytes()))
    except ValueError as error:
        return Entry(name, problem=str(error))


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _too_large(name: str, size: int) -> Entry | None:
    limit = MAX_ZIP_MB if _is_zip(name) else MAX_FILE_MB
    if size <= limit * 2**20:
        return None
    return Entry(name, problem=f"is too large: the limit is {limit} MB")


def _zip(name: str, path: Path, scratch: Path, room: _Room, zips: int) -> Entry:
    if zips > MAX_ZIP_DEPTH:
        return Entry(name, problem="is inside too many other zips")
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return Entry(name, problem="is damaged, or no zip file")
    with archive:
        members = archive.infolist()
        size = sum(member.file_size for member in members)
        if size > room.size or len(members) > room.files:
            limit = f"{MAX_ZIP_MB} MB and {MAX_ZIP_FILES:,} files, unpacked"
            return Entry(name, problem=f"is too large: the limit is {limit}")
        room.size, room.files = room.size - size, room.files - len(members)
        top = Entry(name, {})
        for member in members:
            *folders, last = _name_of(member).replace("\\", "/").split("/")
            folder = top
            for part in [part for part in folders if part not in ("", ".")][:MAX_FOLDER_DEPTH]:
                folder = folder.add(_ignored(part) or Entry(part, {}))
                if folder.ignored:
                    break
            if last and not folder.ignored:
                left_out = _ignored(last) or _too_large(last, member.file_size)
                folder.add(left_out or _member(last, archive, member, scratch, room, zips))
        return top


def _name_of(member: zipfile.ZipInfo) -> str:
    # macOS writes names in UTF-8 without saying so, and `zipfile` then reads them as cp437.
    if not member.flag_bits & 0x800:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _member(
    name: str,
    archive: zipfile.ZipFile,
    member: zipfile.ZipInfo,
    scratch: Path,
    room: _Room,
    zips: int,
) -> Entry:
    # The copy's name is ours, so a member's name cannot choose where it is written.
    with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as copy:
        try:
            with archive.open(member) as source:
                shutil.copyfileobj(source, copy)
        except Exception as error:  # each kind of compression has its own way to refuse
            cause = "needs a password" if "password" in str(error) else "is damaged"
            return Entry(name, problem=cause)
    return _file(name, Path(copy.name), scratch, room, zips)
