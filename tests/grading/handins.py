"""Make what a class hands in, and grade it."""

import csv
import io
import json
import os
import subprocess
import sys
import zipfile

from toolcourse.content import NOTEBOOKS, SOLUTIONS
from toolcourse.instructor.grading.notebooks import tasks

LINUX = sys.platform == "linux"
IMPORTS = "from langchain_core.tools import tool\nfrom toolcourse import chat_model, check"
WRAP = '''@tool
def gift_wrap_cost(items: int) -> float:
    """Work out the cost in euros of gift wrapping a number of items."""
    return items * 2.50'''
FREE = '''@tool
def free_delivery(order_total: float) -> bool:
    """Say whether an order of this many euros is delivered free."""
    return order_total >= 50'''
FIRST = tasks()["gift_wrap_cost"][0]
UNTOUCHED = (NOTEBOOKS / FIRST.file).read_bytes()
SOLUTION = (SOLUTIONS / FIRST.file).read_bytes()


def book(*cells):
    """A notebook. A cell is its code, or its id and its code."""
    made = [
        {"id": name, "cell_type": "code", "source": code.splitlines(keepends=True)}
        for number, cell in enumerate(cells)
        for name, code in [cell if isinstance(cell, tuple) else (f"{number:08x}", cell)]
    ]
    return json.dumps({"cells": made, "metadata": {}}, indent=1).encode()


def solved(lesson):
    """A lesson's own notebook, with the worked solutions typed in."""
    notebook = json.loads((NOTEBOOKS / lesson.file).read_bytes())
    worked = json.loads((SOLUTIONS / lesson.file).read_bytes())
    answers = {cell["id"]: cell for cell in worked["cells"] if cell["id"].startswith("answer-")}
    notebook["cells"] = [answers.get(cell["id"], cell) for cell in notebook["cells"]]
    return json.dumps(notebook).encode()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, each in files.items():
            archive.writestr(name, each)
    return content.getvalue()


def lay(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).mkdir() if name.endswith("/") else (folder / name).write_bytes(content)
    return folder


def grade(folder, out, *options, cwd=None):
    """Run the command, and give what it printed."""
    command = [sys.executable, "-m", "toolcourse", "grade", folder, "--out", out, *options]
    env = os.environ | {"SOME_TOKEN": "sk-test", "PYTHONUTF8": "1"}
    command += [] if LINUX else ["--allow-unconfined"]
    done = subprocess.run(command, env=env, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def grades_of(out, learner):
    rows = sheet(out / "grades.csv")
    return {row["exercise"]: row for row in rows if row["learner"].lstrip("'") == learner}
