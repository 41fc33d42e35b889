"""Read a class list, as a spreadsheet saved it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from anyascii import anyascii
from bs4 import UnicodeDammit
from python_calamine import CalamineError, CalamineWorkbook

from toolcourse.errors import CourseError

MAX_MB = 5
MAX_LEARNERS = 1000
USERNAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")
EMAIL = re.compile(r"\w[^\s@<>,;]*@[^\s@<>,;]+")
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
# Each is matched against a heading's letters alone, in lowercase ASCII.
HEADINGS = {
    "name": r"(student|learner|participant|attendee)(full)?(name)?|(full|display|your)?name"
    r"|nom|nombre|nome|naam",
    "first": r"(student)?(first|given|fore)names?|first|vorname|prenom|voornaam",
    "last": r"(student)?(last|family|sur)name|last|nachname|apellidos?|cognome|achternaam",
    "email": r"(student|work|your)?e?mail(address|adresse)?|adresse(e?mail|decourriel)|courriel"
    r"|correo(electronico)?",
    "username": r"username",
}
LAYOUT = "a row of headings, with Name (or First name and Last name) and Email"

Row = tuple[int, list[str]]  # its number in the file, and its cells


@dataclass(frozen=True)
class Entry:
    row: int
    name: str = ""
    email: str = ""
    username: str = ""


class BadRow(CourseError):
    def __init__(self, row: int, problem: str) -> None:
        super().__init__(f"Line {row} of the roster: {problem}. Nothing was changed.")


def read_roster(path: Path) -> list[Entry]:
    """Everyone in a table of names and addresses, or in a list of usernames."""
    if path.stat().st_size > MAX_MB * 2**20:
        raise CourseError(f"{path} is over {MAX_MB} MB, which is too large for a roster.")
    entries = _from_workbook(path) if path.suffix.lower() in WORKBOOKS else _from_text(path)
    if not 0 < len(entries) <= MAX_LEARNERS:
        raise CourseError(f"{path} has {len(entries)} learners. It needs 1 to {MAX_LEARNERS}.")
    return entries


def _from_workbook(path: Path) -> list[Entry]:
    try:
        with CalamineWorkbook.from_path(path) as book:
            tabs = [book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names]
            sheets = {tab.name: _tidy(tab.to_python(skip_empty_area=False)) for tab in tabs}
    except CalamineError as error:
        raise CourseError(f"{path} cannot be read as a workbook: {error}") from None
    lists = [name for name, rows in sheets.items() if _likeness(rows)]
    if len(lists) > 1:
        raise CourseError(
            f"{path} has people on several sheets ({', '.join(lists)}). "
            "Save each that you want as a file of its own, and enrol each."
        )
    return _entries(sheets[lists[0]] if lists else [])


def _from_text(path: Path) -> list[Entry]:
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text:
        raise CourseError(f"{path} is not text. Save it as .xlsx, .ods or CSV UTF-8.")
    words = _tidy([[line.partition("#")[0]] for line in text.splitlines()])
    if all(USERNAME.fullmatch(word) for _, (word,) in words) and not _likeness(words[:1]):
        return [Entry(number, username=word) for number, (word,) in words]
    readers = [
        csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=True)
        for mark in "\t;,|"
    ]
    try:
        entries = _entries(max((_tidy(list(reader)) for reader in readers), key=_likeness))
    except csv.Error as error:
        raise CourseError(f"{path} cannot be read as a table: {error}.") from None
    if not str(decoded.original_encoding).startswith("utf"):
        for entry in entries:
            if _looks_misread(entry.name):
                raise BadRow(
                    entry.row,
                    f"{entry.name!r} looks misspelt by the file's encoding. "
                    "Save the roster as .xlsx or CSV UTF-8",
                )
    return entries


def _looks_misread(name: str) -> bool:
    """Another region's letters turn into symbols or stray capitals, or were saved as `?`."""
    return bool(re.search(r"[^\w .,'’()-]|[¹²³¼½¾ªº]|[a-z][À-ÞŠŽŒŸ]|[À-ÿ]{4}", name))


def _tidy(table: Iterable[Iterable[object]]) -> list[Row]:
    def clean(cell: object) -> str:
        text = re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFC", str(cell)))
        return " ".join(text.split())

    rows = ((number, [clean(cell) for cell in row]) for number, row in enumerate(table, 1))
    return [(number, cells) for number, cells in rows if any(cells)]


def _columns(cells: list[str]) -> dict[str, list[int]]:
    """Which columns hold what, if these cells are headings."""
    found: dict[str, list[int]] = {}
    for index, cell in enumerate(cells):
        letters = re.sub(r"\(.*\)|[^a-z0-9]", "", anyascii(cell).lower())
        for kind, pattern in HEADINGS.items():
            if re.fullmatch(pattern, letters):
                found.setdefault(kind, []).append(index)
    return found


def _address(cell: str) -> str:
    """The address in a cell, also when it is a link or is written as `Name <address>`."""
    bare = re.sub(r"^mailto:|^[^@]*<(?=.*>$)|>$", "", cell)
    return bare if EMAIL.fullmatch(bare) else ""


def _likeness(rows: list[Row]) -> int:
    """How much these rows look like a roster, which is most when they were split correctly."""
    headings = max((len(_columns(cells)) for _, cells in rows[:20]), default=0)
    return headings + sum(bool(_address(cell)) for _, cells in rows for cell in cells)


def _is_person(cells: list[str]) -> bool:
    bare_username = len(cells) == 1 and USERNAME.fullmatch(cells[0]) and not _columns(cells)
    return bool(bare_username) or any(map(_address, cells))


def _entries(rows: list[Row]) -> list[Entry]:
    # A title can come before the headings, but a person cannot.
    top = next((n for n, (_, cells) in enumerate(rows) if _is_person(cells)), 20)
    start = max(range(len(rows[:top])), key=lambda n: len(_columns(rows[n][1])), default=None)
    if start is None or not (columns := _columns(rows[start][1])):
        return [_without_headings(*row) for row in rows]
    (number, headings), body = rows[start], rows[start + 1 :]
    if "email" not in columns:
        holders = {n for _, cells in body for n, cell in enumerate(cells) if _address(cell)}
        columns |= {"email": sorted(holders)} if holders else {}
    for kind, indexes in columns.items():
        if len(indexes) > 1:
            places = " and ".join(str(index + 1) for index in indexes)
            raise BadRow(number, f"columns {places} could each be the {kind}: keep only one")
    if columns.keys() == {"email"} and sum(map(bool, headings)) > 1:
        raise BadRow(number, f"no column is for names. A roster needs {LAYOUT}")
    entries = []
    for number, cells in body:
        if any(cells[len(headings) :]):
            raise BadRow(number, "it has more cells than there are headings")
        if cells != headings:  # which a list of several pages repeats
            fields = {kind: cells[n] for kind, (n,) in columns.items() if n < len(cells)}
            entries.append(_entry(number, **fields))
    return entries


def _without_headings(number: int, cells: list[str]) -> Entry:
    filled = [cell for cell in cells if cell]
    emails = [cell for cell in filled if _address(cell)]
    if len(filled) == 1 and USERNAME.fullmatch(filled[0]):
        return Entry(number, username=filled[0])
    if len(emails) != 1 or len(filled) > 2:
        raise BadRow(
            number,
            f"cannot tell what {', '.join(filled)[:80]!r} is. A roster needs {LAYOUT}. "
            "Or list usernames, one a line: a-z, then up to 31 of a-z, 0-9, _ and -",
        )
    names = [cell for cell in filled if cell not in emails]
    name = names[0] if names else emails[0].rpartition("<")[0].strip('" ')
    return _entry(number, name=name, email=emails[0])


def _entry(
    row: int, name: str = "", first: str = "", last: str = "", email: str = "", username: str = ""
) -> Entry:
    if first and last:
        name = f"{first} {last}"
    elif not set((first or last).split()) <= set(name.replace(",", " ").split()):
        name = f"{first} {name} {last}".strip()  # "Name" beside "Vorname" is the family name
    if email and not _address(email):
        raise BadRow(row, f"{email[:80]!r} is not one email address")
    # A spreadsheet would run a name that starts like a formula.
    if len(name) > 200 or re.search(r"^[=+@#-]|[\x00-\x1f]|^\W+$", name):
        raise BadRow(row, f"{name[:80]!r} is not a name")
    # A platform's own login, such as a number, is no use here: the learner is given another.
    usable = username.lower() if USERNAME.fullmatch(username.lower()) else ""
    if not (name or email or usable):
        raise BadRow(row, "it has no name, email address or usable username")
    return Entry(row, name, _address(email), usable)
