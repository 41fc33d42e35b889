"""Laying, updating and resetting a workspace, and the progress kept in it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from toolcourse.content import NOTEBOOKS
from toolcourse.lessons import all_lessons
from toolcourse.notebook import progress
from toolcourse.workspace import folder as workspace
from toolcourse.workspace.lab import lab_options

HOME = Path("Zoë's cours d'été")
FIRST, SECOND, THIRD = (HOME / "notebooks" / lesson.file for lesson in all_lessons()[:3])
SOLVE = """
from IPython.core.interactiveshell import InteractiveShell
InteractiveShell.instance().run_cell('''
from toolcourse import check
from langchain_core.tools import tool
@tool(description="Wrap.")
def gift_wrap_cost(items: int): return items * 2.5
free_delivery = 1
for name in ["gift_wrap_cost", "free_delivery", "too_long"]: check(name)
''')
"""


def edit(path, text="mine"):
    book = json.loads(path.read_bytes())
    book["cells"][1]["source"] = text
    path.write_text(json.dumps(book))
    return path.read_bytes()


def solve_in(folder):
    command = [sys.executable, "-X", "utf8", "-c", SOLVE]
    return subprocess.run(command, cwd=folder, capture_output=True, check=True, encoding="utf-8")


def test_a_second_init_keeps_edits_and_restores_what_is_missing(toolcourse):
    assert toolcourse("init", HOME)[0] == 0
    assert len(list((HOME / "solutions").iterdir())) == len(all_lessons())
    mine = edit(FIRST)
    SECOND.write_bytes(b"half a notebo")
    THIRD.unlink()
    (HOME / ".env").write_text("A=1")
    assert toolcourse("init", HOME)[0] == 0
    assert (FIRST.read_bytes(), SECOND.read_bytes()) == (mine, b"half a notebo")
    assert THIRD.exists() and (HOME / ".env").read_text() == "A=1"


@pytest.mark.parametrize("manifest", [None, b"", b"[1]", b'{"format": 1, "laid": 5}'])
def test_an_update_refreshes_only_what_is_known_to_be_untouched(toolcourse, monkeypatch, manifest):
    toolcourse("init", HOME)
    mine = edit(FIRST)
    SECOND.write_text(json.dumps(json.loads(SECOND.read_bytes()) | {"metadata": {"opened": 1}}))
    opened = SECOND.read_bytes()
    if manifest is not None:
        (HOME / ".toolcourse/workspace.json").write_bytes(manifest)
    release = Path(shutil.copytree(NOTEBOOKS, "release/notebooks"))
    _, newer = (edit(release / path.name, "newer") for path in (FIRST, SECOND))
    monkeypatch.setattr(workspace, "NOTEBOOKS", release)
    assert "`toolcourse reset 00` gives" in toolcourse("init", HOME)[1]
    assert FIRST.read_bytes() == mine
    assert SECOND.read_bytes() == (newer if manifest is None else opened)


def test_reset_keeps_every_earlier_copy(toolcourse, monkeypatch):
    toolcourse("init", HOME)
    copies = []
    for spelling in ("0", "00_start_here.ipynb"):
        copies.append(edit(FIRST, spelling))
        assert toolcourse("reset", spelling, "--dir", HOME)[0] == 0
    assert [path.read_bytes() for path in sorted(FIRST.parent.glob("*.mine-*"))] == copies
    assert FIRST.read_bytes() == (NOTEBOOKS / FIRST.name).read_bytes()
    monkeypatch.chdir(FIRST.parent)
    assert toolcourse("reset", "01")[0] == 0


def test_a_chosen_set_is_remembered_and_linked_in_order(toolcourse):
    toolcourse("init", HOME, "--lessons", "0-1, 05", "--no-solutions")
    toolcourse("init", HOME)
    laid = sorted(HOME.glob("*/*.ipynb"))
    assert [path.name[:2] for path in laid] == ["00", "01", "05"]
    assert f"({laid[2].name})".encode() in SECOND.read_bytes()
    assert b"**Next:**" not in laid[2].read_bytes()
    toolcourse("init", HOME, "--lessons", "all")
    assert SECOND.read_bytes() == (NOTEBOOKS / SECOND.name).read_bytes()


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["init", "--lessons", "99"], "no lesson '99'"),
        (["init", "--lessons", "3-1"], "write 01-03"),
        (["init", "--lessons", ""], "no lesson"),
        (["init", "a file"], "Cannot use"),
        (["init", NOTEBOOKS.parent], "the course itself"),
        (["reset", "01"], "not a workspace"),
        (["progress"], "not a workspace"),
    ],
)
def test_bad_input_is_explained_and_makes_nothing(toolcourse, arguments, remedy):
    Path("a file").touch()
    code, said = toolcourse(*arguments)
    assert code == 1 and remedy in said
    assert [path.name for path in Path().iterdir()] == ["a file"]


def test_checks_record_progress_only_in_the_notebooks_folder(toolcourse):
    toolcourse("init", HOME)
    assert "Passed" in solve_in(HOME / "solutions").stdout
    assert not progress.marked(HOME, "passed")
    solve_in(HOME / "notebooks")
    first_line = toolcourse("progress", HOME)[1].splitlines()[0]
    assert "core 1/2" in first_line and first_line.endswith("not yet: free_delivery")
    assert progress.marked(HOME, "tried") == {"free_delivery"}


def test_start_opens_the_first_unfinished_lesson(toolcourse):
    toolcourse("init", HOME)
    for name in all_lessons()[0].named("core"):
        progress.record(FIRST.resolve().parent, name, "passed")
    assert f"/lab/tree/notebooks/{SECOND.name}" in " ".join(lab_options(workspace.Workspace(HOME)))
    assert toolcourse("progress", HOME)[1].startswith("done")


def test_a_record_that_cannot_be_written_does_not_stop_a_check(toolcourse):
    toolcourse("init", HOME)
    (HOME / ".toolcourse/progress").write_text("not a folder")
    assert solve_in(HOME / "notebooks").stdout.count("Passed") == 1
    assert toolcourse("progress", HOME)[0] == 0
