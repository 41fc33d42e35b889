"""What a learner has tried and passed.

Each fact is an empty file in the workspace, such as `.toolcourse/progress/tip_calculator.passed`.
Creating a file is atomic, so kernels need no lock, and a kill leaves nothing half written.
"""

from contextlib import suppress
from pathlib import Path
from typing import Literal

STATE = ".toolcourse"  # the folder that makes a folder a workspace
CONTENTS = "contents.md"  # beside the lessons
Mark = Literal["tried", "passed"]


def enclosing_workspace(folder: Path) -> Path | None:
    return next((d for d in (folder, *folder.parents) if (d / STATE).is_dir()), None)


def record(notebook_folder: Path, exercise: str, mark: Mark) -> None:
    """Note a result, if the notebook is in a workspace's `notebooks/` and that can be written."""
    with suppress(OSError):
        root = enclosing_workspace(notebook_folder)
        if root and notebook_folder.is_relative_to(root / "notebooks"):
            (root / STATE / "progress").mkdir(exist_ok=True)
            (root / STATE / "progress" / f"{exercise}.{mark}").touch()


def marked(root: Path, mark: Mark) -> set[str]:
    return {path.stem for path in (root / STATE / "progress").glob(f"*.{mark}")}
