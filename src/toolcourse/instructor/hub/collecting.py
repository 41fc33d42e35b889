"""Collect the class's work, and grade it."""

import csv
import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path

from toolcourse.errors import CourseError
from toolcourse.instructor.hub import accounts
from toolcourse.instructor.hub.register import Person
from toolcourse.instructor.hub.untrusted import read_end
from toolcourse.workspace.folder import DEFAULT

MAX_FILES, MAX_MB = 400, 200  # for one learner


def collect(out: Path) -> list[Person]:
    learners = accounts.learners(accounts.ours())
    if not learners:
        raise CourseError("Nobody has been enrolled.")
    if out.exists():
        raise CourseError(f"{out} exists. Name a new folder, or use `learners grade`.")
    out.mkdir(mode=0o700)
    for person in learners:
        _copy_work(pwd.getpwnam(person.username), out / person.username)
    print(f"Collected the work of {len(learners)} learners.", flush=True)
    return learners


def collect_and_grade(out: Path, options: list[str]) -> None:
    """Each run gets a folder of its own in `out`, and `out/latest` leads to the last that ended."""
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    run = out / f"{datetime.now():%Y-%m-%d-%H%M%S}"
    grader = accounts.grader()
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:  # root's TMPDIR may be closed to it
        desk = Path(scratch)
        _write_names(desk / "names.csv", collect(desk / "work"))
        shutil.copytree(desk, run)
        for path in [*desk.rglob("*"), desk]:
            os.chown(path, grader.pw_uid, grader.pw_gid)
        grade = ["grade", "work", "--names", "names.csv", "--out", "grades", *options]
        done = subprocess.run(
            [sys.executable, "-I", "-m", "toolcourse", *grade],
            cwd=desk,
            env={"PATH": "/usr/bin:/bin", "HOME": scratch, "LANG": "C.UTF-8"},
            user=grader.pw_uid,
            group=grader.pw_gid,
            extra_groups=[],
            stdin=subprocess.DEVNULL,
            start_new_session=True,  # away from root's terminal
        )
        if done.returncode:
            raise CourseError(f"Grading failed, so there are no new grades. The work is in {run}.")
        for folder, _, names in os.walk(desk / "grades"):
            for name in (Path(folder, name).relative_to(desk) for name in names):
                (run / name).parent.mkdir(parents=True, exist_ok=True)
                (run / name).write_bytes(read_end(desk, name, sys.maxsize))
    (out / "latest").unlink(missing_ok=True)
    (out / "latest").symlink_to(run.name)
    print(f"The work and the grades are in {run}, which is also {out / 'latest'}.")


def _write_names(path: Path, learners: list[Person]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = [(person.username, person.label, person.email) for person in learners]
        csv.writer(file).writerows([("username", "name", "email"), *rows])


def _copy_work(account: pwd.struct_passwd, folder: Path) -> None:
    """The notebooks, and then whatever else fits: an answer may use a module or data beside it."""
    home, room = Path(account.pw_dir), MAX_MB * 2**20
    folder.mkdir()
    with accounts.acting_as(account):
        found = list(islice(_files_in(home / DEFAULT), 100 * MAX_FILES))
    if len(found) > MAX_FILES:
        print(f"{account.pw_name}: took only {MAX_FILES} of {len(found)} files.")
    found.sort(key=lambda name: (name.suffix != ".ipynb", name.suffix != ".py", name))
    for name in found[:MAX_FILES]:
        try:
            with accounts.acting_as(account):
                content = read_end(home, DEFAULT / name, room + 1)
            if len(content) > room:
                raise OSError(f"past the limit of {MAX_MB} MB")
            room -= len(content)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        except OSError as error:
            print(f"{account.pw_name}: left out {name.name!r}: {error.strerror or error}.")


def _files_in(workspace: Path) -> Iterator[Path]:
    def is_work(name: str) -> bool:
        return not name.startswith(".") and name not in ("__pycache__", "site-packages")

    for folder, subfolders, names in os.walk(workspace):
        subfolders[:] = filter(is_work, subfolders)
        yield from (Path(folder, name).relative_to(workspace) for name in filter(is_work, names))
