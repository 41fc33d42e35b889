"""A copy of the shop's database that a demonstration may damage."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from toolcourse.practice.database import shop_db


@contextmanager
def scratch_copy() -> Iterator[Path]:
    """The path of a copy, alone in a folder that is deleted when the `with` block ends."""
    # Windows cannot delete a file that a tool has left open.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(shutil.copy(shop_db(), folder))
