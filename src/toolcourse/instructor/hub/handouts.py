"""What the instructor hands out: a slip for each learner, and the passwords as a table."""

import hashlib
from itertools import count
from pathlib import Path

from toolcourse.instructor.hub.pages import render
from toolcourse.instructor.hub.register import Person, Register, write_private


def write_handouts(register: Register, learners: list[Person]) -> list[Path]:
    """Write both files. Return where any that someone else wrote or changed was moved to."""
    known = [person for person in learners if person.password]
    texts = {
        # The newest come first, so that a latecomer's slip is on the first page.
        "slips.html": render("slips.html", people=known[::-1], address=register.address),
        "passwords.csv": "".join(f"{person.username},{person.password}\n" for person in known),
    }
    kept = []
    for name, text in texts.items():
        path = Path(register.handouts, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and _digest(path.read_bytes()) not in register.written:
            spare = (path.with_stem(f"{path.stem}.kept-{number}") for number in count(1))
            kept.append(path.rename(next(other for other in spare if not other.exists())))
        write_private(path, text)
        register.written = sorted({*register.written, _digest(text.encode())})
    return kept


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
