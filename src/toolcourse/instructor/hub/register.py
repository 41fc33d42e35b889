"""Who is who in a class. This record, and no file of the instructor's, decides who is new."""

import json
import re
import secrets
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path

from anyascii import anyascii

from toolcourse.errors import CourseError
from toolcourse.instructor.hub.roster import BadRow, Entry

FORMAT = 1
LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that is misread on paper


def new_password() -> str:
    return "-".join("".join(secrets.choice(LETTERS) for _ in range(4)) for _ in range(3))


def write_private(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    draft.touch(mode=0o600, exist_ok=False)
    draft.write_bytes(text.encode())
    draft.replace(path)


@dataclass
class Person:
    username: str
    name: str = ""
    email: str = ""
    password: str = ""  # kept so that a slip can be printed again; empty when it is not known
    instructor: bool = False

    @property
    def label(self) -> str:
        return self.name or self.username


@dataclass
class Register:
    people: dict[str, Person] = field(default_factory=dict)  # by username, the newest last
    address: str = ""  # of the hub, for the slips
    handouts: str = ""  # the folder that holds the slips
    written: list[str] = field(default_factory=list)  # digests of the handouts that may be replaced

    @classmethod
    def load(cls, path: Path) -> "Register":
        if not path.exists():
            return cls()
        saved = json.loads(path.read_bytes())
        if saved.pop("format") > FORMAT:
            raise CourseError(f"A newer release wrote {path}: update the course.")
        return cls(**saved | {"people": {key: Person(**p) for key, p in saved["people"].items()}})

    def save(self, path: Path) -> None:
        write_private(path, json.dumps({"format": FORMAT, **asdict(self)}, indent=1))

    def place(self, entries: list[Entry], taken: Collection[str]) -> list[Person]:
        """Find or add each entry's person. `taken` is the machine's own users and groups."""
        reserved = {*taken, *(entry.username for entry in entries)}
        rows: dict[str, int] = {}
        # Those who can be known only by name come last, when their namesakes are accounted for.
        for entry in sorted(entries, key=lambda entry: not (entry.username or entry.email)):
            person = self._find(entry)
            if person is None:
                if entry.username in taken:
                    raise BadRow(entry.row, f"{entry.username!r} is taken on this machine")
                username = entry.username or self._username(entry, reserved)
                person = self.people[username] = Person(username, password=new_password())
            if person.username in rows:
                raise BadRow(
                    entry.row,
                    f"{entry.email or entry.name or entry.username!r} is there twice (see line "
                    f"{rows[person.username]}). If these are two people, give each their own email",
                )
            person.name, person.email = entry.name or person.name, entry.email or person.email
            rows[person.username] = entry.row
        return [self.people[username] for username in sorted(rows, key=rows.__getitem__)]

    def _find(self, entry: Entry) -> Person | None:
        def same(one: str, other: str) -> bool:
            return bool(one) and one.casefold() == other.casefold()

        if holder := self.people.get(entry.username):
            pairs = [(entry.email, holder.email), (entry.name, holder.name)]
            known = [same(*pair) for pair in pairs if all(pair)]
            if known and not any(known):
                raise BadRow(entry.row, f"{entry.username!r} already belongs to {holder.label}")
            return holder
        people = [person for person in self.people.values() if not person.instructor]
        if by_email := next((p for p in people if same(entry.email, p.email)), None):
            return by_email
        if entry.username:
            return None
        by_name = [p for p in people if same(entry.name, p.name) and not (entry.email and p.email)]
        if len(by_name) > 1:
            raise BadRow(entry.row, f"several learners are called {entry.name}: add a Username")
        return by_name[0] if by_name else None

    def _username(self, entry: Entry, reserved: set[str]) -> str:
        family, _, given = (entry.name or entry.email.partition("@")[0]).partition(",")
        words = re.findall(r"[a-z0-9]+", anyascii(f"{given} {family}").lower().replace("'", ""))
        stem = "-".join(words[:1] + words[1:][-1:])
        stem = (stem if stem[:1].isalpha() else f"learner{stem}")[:28].rstrip("-")
        names = (f"{stem}{number if number > 1 else ''}" for number in count(1))
        return next(name for name in names if name not in reserved and name not in self.people)
