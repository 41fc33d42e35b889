"""Read the real names that go with usernames."""

import csv
from dataclasses import dataclass
from pathlib import Path

from toolcourse.errors import CourseError


@dataclass(frozen=True)
class Person:
    name: str
    email: str


def read_names(path: Path) -> dict[str, Person]:
    """The people in a CSV file with the columns username, name and email, by username."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
        # In many countries, spreadsheets separate the columns with semicolons.
        delimiter = max(",;\t", key="".join(lines[:1]).count)
        table = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter)]
    except (UnicodeDecodeError, csv.Error):
        raise CourseError(f"{path} cannot be read: save it as CSV, in UTF-8.") from None
    header, *rows = [row for row in table if any(row)] or [[]]
    columns = [column.casefold() for column in header]
    if not {"username", "name"} <= set(columns):
        raise CourseError(f"The first line of {path} must be: username,name,email")
    people: dict[str, Person] = {}
    for row in rows:
        values = dict(zip(columns, row, strict=False))
        username = values.get("username", "")
        if not username or username in people or any(row[len(columns) :]):
            raise CourseError(
                f"{path} has a row that cannot be used: {','.join(row)}\n"
                "Each row needs a username of its own, and quotes around a name with a comma."
            )
        people[username] = Person(values.get("name", ""), values.get("email", ""))
    return people
