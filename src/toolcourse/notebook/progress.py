"""What a learner has tried and passed, and the contents page that shows it.

Each fact is an empty file in the workspace, such as `.toolcourse/progress/tip_calculator.passed`.
Creating a file is atomic, so kernels need no lock, and a kill leaves nothing half written.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from toolcourse.content import STATE
from toolcourse.errors import CourseError
from toolcourse.lessons.navigation import CONTENTS, GENERATED, contents_page
from toolcourse.notebook.files import write_together
from toolcourse.notebook.manifest import Manifest

Mark = Literal["tried", "passed"]

# JupyterLab reads a file once, and has no setting that reloads it. So an open contents page is
# reloaded through the application object, which `lab_options` exposes.
_RELOAD = f"""
for (const {{context}} of window.jupyterapp?.shell.widgets("main") ?? [])
  if (context?.path.endsWith("notebooks/{CONTENTS}") && !context.model.dirty) context.revert();
"""


def enclosing_workspace(folder: Path) -> Path | None:
    return next((d for d in (folder, *folder.parents) if (d / STATE).is_dir()), None)


def record(notebook_folder: Path, exercise: str, mark: Mark) -> None:
    """Note a result, if the notebook is in a workspace's `notebooks/` and that can be written."""
    with suppress(OSError, CourseError):
        root = enclosing_workspace(notebook_folder)
        if root and notebook_folder.is_relative_to(root / "notebooks"):
            (root / STATE / "progress").mkdir(exist_ok=True)
            (root / STATE / "progress" / f"{exercise}.{mark}").touch()
            if write_contents(root) and "JPY_SESSION_NAME" in os.environ:  # set by Jupyter's server
                from IPython.display import display

                display({"application/javascript": _RELOAD, "text/plain": ""}, raw=True)


def marked(root: Path, mark: Mark) -> set[str]:
    return {path.stem for path in (root / STATE / "progress").glob(f"*.{mark}")}


def write_contents(root: Path) -> bool:
    """Bring the contents page up to date, and say whether that changed it."""
    path, changed = root / "notebooks" / CONTENTS, False
    # Look again after writing: this page may have replaced a newer one from another kernel.
    while True:
        manifest = Manifest.read(root)
        kept = sorted(copy.name for copy in path.parent.glob("*.mine-*.ipynb"))
        passed, tried = marked(root, "passed"), marked(root, "tried")
        page = contents_page(manifest.course, manifest.solutions, passed, tried, kept).encode()
        with suppress(FileNotFoundError):
            found = path.read_bytes()
            if found == page or GENERATED.encode() not in found:  # or it is a file of the learner's
                return changed
        write_together({path: page})
        changed = True
