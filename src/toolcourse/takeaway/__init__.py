"""Turn the capstone's answers into a project that does not need the course."""

import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from toolcourse import practice
from toolcourse.content import SHOP_DB
from toolcourse.notebook.feedback import last_passed
from toolcourse.takeaway.module import ANSWERS, ExportError, module_from

__all__ = ["ANSWERS", "ExportError", "export"]

PACKAGE = "shop_assistant"
SHARED = "# Shared code"  # the first line of the cell that every answer may use
TEMPLATES = Path(__file__).with_name("files")
PRACTICE = ["__init__", "app", "database", "idempotency", "server", "state"]
PRACTICE += ["services/__init__", "services/mail", "services/payments"]


def export(folder: str | Path, namespace: Mapping[str, Any]) -> Path:
    """Write the project into a new folder, from a notebook's `globals()`. Returns its path."""
    root = Path(folder).expanduser().absolute()
    if root.exists():
        raise ExportError(f"{root} already exists. Name a new folder.")
    code = module_from(_shared_cell(namespace), _passed_cells())
    write_project(root, code)
    for name in ANSWERS:
        if namespace.get(name) is not last_passed[name][0]:
            print(f"Your latest {name} has not passed. The project has the last one that did.")
    return root


def _shared_cell(namespace: Mapping[str, Any]) -> str:
    for cell in reversed(namespace.get("In", [])):
        if cell.lstrip().startswith(SHARED):
            return str(cell)
    raise ExportError(f"In lesson 18's notebook, run the cell that starts with `{SHARED}`.")


def _passed_cells() -> dict[str, str]:
    if missing := [name for name in ANSWERS if name not in last_passed]:
        raise ExportError(f"Run these exercises until they pass: {', '.join(missing)}.")
    if unseen := [name for name in ANSWERS if not last_passed[name][1]]:
        raise ExportError(
            f"The code of {', '.join(unseen)} was not in the cell that checked it. Run the answer "
            "and its `check` in one cell, with no line such as `%%time` at the top."
        )
    return {name: last_passed[name][1] for name in ANSWERS}


def write_project(root: Path, code: str) -> None:
    """Make `root`, with this code as the assistant's module. A failure leaves no half project."""
    try:
        root.mkdir(parents=True)
    except OSError as error:
        raise ExportError(f"{root} cannot be made: {error.strerror}. Name another.") from None
    try:
        for name, content in _files(code):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
    except OSError as error:
        shutil.rmtree(root, ignore_errors=True)
        raise ExportError(f"{root} cannot be written: {error.strerror}.") from None


def _files(code: str) -> Iterator[tuple[Path, bytes]]:
    for template in TEMPLATES.rglob("*.in"):
        yield template.relative_to(TEMPLATES).with_suffix(""), template.read_bytes()
    yield Path(PACKAGE, "assistant.py"), code.encode()
    yield Path(PACKAGE, "shop.db"), SHOP_DB.read_bytes()
    # The services that the answers were checked against, so that no second version can drift.
    for name in PRACTICE:
        source = (Path(practice.__file__).parent / f"{name}.py").read_text(encoding="utf-8")
        moved = re.sub(r"\btoolcourse\.", f"{PACKAGE}.", source)
        yield Path(PACKAGE, "practice", f"{name}.py"), moved.encode()
