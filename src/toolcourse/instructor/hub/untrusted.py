"""Read what a learner controls. No link is followed, and nothing blocks or fills memory."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def opened(home: Path, inside: Path) -> Iterator[int]:
    """The descriptor of a file or folder in a home. A link at any step is an OSError."""
    held = os.open(home, os.O_RDONLY | os.O_NOFOLLOW)
    try:
        for part in inside.parts:
            child = os.open(part, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=held)
            os.close(held)
            held = child
        yield held
    finally:
        os.close(held)


def read_end(home: Path, inside: Path, limit: int) -> bytes:
    """An ordinary file's last `limit` bytes."""
    with opened(home, inside) as file:
        facts = os.fstat(file)
        if not stat.S_ISREG(facts.st_mode):
            raise OSError("not an ordinary file")
        return os.pread(file, min(limit, facts.st_size), max(facts.st_size - limit, 0))
