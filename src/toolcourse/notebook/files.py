"""Write a workspace's files so that a full disk or an interruption leaves the old ones whole."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from toolcourse.errors import CourseError


def write_together(files: Mapping[Path, bytes], keep: Mapping[Path, Path] | None = None) -> None:
    """Write every file in full, and only then move each into place.

    A file named in `keep` is first renamed as that says. Renaming, unlike copying, also keeps what
    an editor is writing to the file at that moment.
    """
    keep = keep or {}
    drafts = {path: path.with_name(f".{uuid4().hex}.tmp") for path in files}
    try:
        for path, draft in drafts.items():
            try:
                _write_draft(draft, files[path])
            except OSError as error:
                raise CourseError(
                    f"Cannot write {path}: {error.strerror}. Your notebooks are unchanged."
                ) from error
        for path, draft in drafts.items():
            try:
                if path in keep:
                    path.rename(keep[path])
                draft.replace(path)
            finally:
                if path in keep and keep[path].exists() and not path.exists():
                    keep[path].rename(path)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def _write_draft(draft: Path, content: bytes) -> None:
    draft.parent.mkdir(parents=True, exist_ok=True)
    with draft.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # a network drive may report a full disk only now
