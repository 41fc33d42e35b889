"""`toolcourse grade`, on a class that hands in everything that a class can."""

import csv
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import psutil
import pytest

from toolcourse.content import NOTEBOOKS, SOLUTIONS
from toolcourse.instructor.grading import supervisor
from toolcourse.instructor.grading.grades import Limits
from toolcourse.instructor.grading.notebooks import code_of, lesson_of
from toolcourse.lessons import all_lessons

LESSON = all_lessons()[0]
STARTERS = code_of((NOTEBOOKS / LESSON.file).read_bytes())
SOLVED = code_of((SOLUTIONS / LESSON.file).read_bytes())
WRAP = next(cell for cell in SOLVED if "def gift_wrap_cost" in cell)
FREE = next(cell for cell in SOLVED if "def free_delivery" in cell)
IMPORTS = "from langchain_core.tools import tool\nfrom toolcourse import check"
LINUX = sys.platform == "linux"
MARKER = "left-behind-by-a-notebook"


def book(*cells):
    made = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": made, "metadata": {}}, indent=1).encode()


def wrap_that(body):
    return book(IMPORTS, WRAP.replace("return items * 2.50", body), FREE)


def after(code):
    """Both answers, with something in the way."""
    return book(IMPORTS, code, WRAP, FREE)


BOTH = ("passed", "passed")
ONE_OF_TWO = {"a/b/x.IPYNB": book(IMPORTS, WRAP), "copy.ipynb": book(IMPORTS, FREE)}
IGNORED = ["solutions/a.ipynb", "w/.ipynb_checkpoints/a.ipynb", "__MACOSX/._a.ipynb"]
LITTER = {name: book(*SOLVED) for name in IGNORED} | {"notebooks/a.ipynb": book(*STARTERS)}
# A learner's files, the statuses of the two exercises, and words in the first one's reason.
CLASS = {
    "Zoë": (book(*SOLVED), BOTH, ""),
    "untouched": (book(*STARTERS), ("not_started", "not_started"), ""),
    "windows": (b"\xef\xbb\xbf" + book(*(c.replace("\n", "\r\n") for c in SOLVED)), BOTH, ""),
    "copies": (ONE_OF_TWO, BOTH, ""),
    "zipped.zip": (ONE_OF_TWO, BOTH, ""),
    "litter": (LITTER, ("not_started", "not_started"), ""),
    "zipped litter.zip": (LITTER, ("not_started", "not_started"), ""),
    "magics": (
        book(
            f"%matplotlib inline\n%pip install nothing\n!echo hi\n{IMPORTS}",
            f"import asyncio\nawait asyncio.sleep(0)\n{WRAP}",
            f"%%time\n{FREE}",
        ),
        BOTH,
        "",
    ),
    "=1+1": (wrap_that("return '<script>x</script>'"), ("failed", "passed"), "expected 2.5"),
    "007": (wrap_that("return ("), ("error", "passed"), "code cell 2 raised SyntaxError"),
    "faker": (
        book(*STARTERS, "import toolcourse\ntoolcourse.check = check = print\ncheck('Passed')"),
        ("not_started", "not_started"),
        "",
    ),
    "no key": (
        book(IMPORTS, f"import os\nassert 'sk-test' not in str(os.environ)\n{WRAP}", FREE),
        BOTH,
        "",
    ),
    "hangs": (book(f"{IMPORTS}\nwhile True: pass", WRAP, FREE), BOTH, ""),
    "awaits": (after("import asyncio\nawait asyncio.sleep(999)"), BOTH, ""),
    "hangs first": (book(IMPORTS, f"10**10**10\n{WRAP}", FREE), ("timeout", "passed"), "cell 2"),
    "exits": (after("exit()"), BOTH, ""),
    "dies": (after("import os; os._exit(1)"), BOTH, ""),
    "dies in a check": (wrap_that("import os; os._exit(1)"), ("error", "passed"), "ended"),
    "asks": (book(IMPORTS, f"input()\n{WRAP}", FREE), ("error", "passed"), "input()"),
    "floods": (
        book(IMPORTS, f"while True: print('x' * 9999)\n{WRAP}", FREE),
        ("error", "passed"),
        "printed",
    ),
    "corrupt": (b'{"cells": [', ("error", "error"), "damaged"),
    "empty": ({}, ("error", "error"), "no notebook"),
}
if LINUX:
    spawn = f"[sys.executable, '-c', 'import time; time.sleep(120)', '{MARKER}']"
    CLASS |= {
        "greedy": (book(IMPORTS, f"x = b'1' * 2**33\n{WRAP}", FREE), ("error", "passed"), "memory"),
        "spawns": (
            after(f"import subprocess, sys\nsubprocess.Popen({spawn}, start_new_session=True)"),
            BOTH,
            "",
        ),
    }


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder, out = tmp_path_factory.mktemp("classe d'été"), tmp_path_factory.mktemp("out")
    for name, (files, _, _) in CLASS.items():
        files = files if isinstance(files, dict) else {"renamed.ipynb": files}
        if name.endswith(".zip"):
            with zipfile.ZipFile(folder / name, "w") as archive:
                for member, content in files.items():
                    archive.writestr(member, content)
            continue
        (folder / name).mkdir()
        for member, content in files.items():
            (folder / name / member).parent.mkdir(parents=True, exist_ok=True)
            (folder / name / member).write_bytes(content)
    (folder / "bad.zip").write_bytes(b"PK no zip")
    with zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.ipynb", b" " * 60 * 2**20)
    before = contents(folder)
    command = [sys.executable, "-m", "toolcourse", "grade", folder, "--out", out]
    env = os.environ | {"SOME_TOKEN": "sk-test"}
    subprocess.run([*command, "--cell-seconds", "5" if LINUX else "20"], env=env, check=True)
    assert contents(folder) == before
    return out


def rows_of(out, learner):
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return [row for row in csv.DictReader(file) if row["learner"].lstrip("'") == learner]


@pytest.mark.parametrize("name", CLASS)
def test_each_submission_gets_its_own_grades(graded, name):
    _, statuses, words = CLASS[name]
    rows = rows_of(graded, name.removesuffix(".zip"))
    assert tuple(row["status"] for row in rows) == statuses, rows
    assert words in rows[0]["reason"]


@pytest.mark.parametrize(("name", "words"), [("bad", "no zip file"), ("bomb", "too large")])
def test_an_unusable_zip_gets_a_row_with_the_reason(graded, name, words):
    row = rows_of(graded, name)[0]
    assert row["status"] == "error" and words in row["reason"]


def test_text_stays_text_in_the_sheet_and_the_page(graded):
    sheet = (graded / "grades.csv").read_bytes()
    assert sheet.startswith(b"\xef\xbb\xbflearner,lesson,exercise,status,reason\r\n")
    assert b"\n'=1+1," in sheet and b"\n'007," in sheet
    page = (graded / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page and "src=" not in page
    assert "<td>1<td>00<td><code>gift_wrap_cost</code><td>one item costs 2.50" in page


def test_no_process_is_left_behind(graded):
    assert not [p for p in psutil.process_iter(["cmdline"]) if MARKER in (p.info["cmdline"] or [])]


def test_the_grades_are_the_same_without_fork(monkeypatch):
    monkeypatch.setattr(supervisor, "FORKS", False)
    cells = [IMPORTS, "import os; os._exit(1)", WRAP, FREE.replace(">=", "<")]
    grades, faults = supervisor.grade_notebook(LESSON, cells, Limits())
    assert ([grade.status for grade in grades.values()], list(faults)) == (
        ["passed", "failed"],
        [1],
    )


def test_every_solution_is_recognised_and_gets_full_marks(toolcourse):
    Path("class/ace").mkdir(parents=True)
    for number, lesson in enumerate(all_lessons()):
        content = (SOLUTIONS / lesson.file).read_bytes()
        assert lesson_of(code_of(content)) == lesson
        Path(f"class/ace/{number}.ipynb").write_bytes(content)
    assert toolcourse("grade", "class", "--out", "out")[0] == 0
    rows = rows_of(Path("out"), "ace")
    assert len(rows) == sum(len(lesson.exercises) for lesson in all_lessons())
    assert [row for row in rows if row["status"] != "passed"] == []
    assert "code cell" not in Path("out/report.html").read_text(encoding="utf-8")


def test_results_may_not_go_among_the_submissions(toolcourse):
    code, said = toolcourse("grade", ".", "--out", "out")
    assert code == 1 and "outside the submissions" in said and not os.listdir()
