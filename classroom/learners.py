"""Enrol a class and collect its work. Run as root on the classroom server."""

import csv
import grp
import os
import pwd
import re
import secrets
import stat
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from toolcourse.errors import CourseError
from toolcourse.instructor.grading.submissions import MAX_NOTEBOOK_MB, MAX_NOTEBOOKS
from toolcourse.workspace.folder import DEFAULT

GROUP = os.environ.get("TOOLCOURSE_GROUP") or "toolcourse"  # its members may log in
HOMES = Path("/home", GROUP)
FIRST_ORDINARY_ID = 1000
NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")
LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that is misread on paper

app = typer.Typer(
    help=__doc__,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def is_learner(account: pwd.struct_passwd) -> bool:
    """Whether `enrol` made this account. Only root can move a home, so nobody can pose as one."""
    return account.pw_uid >= FIRST_ORDINARY_ID and Path(account.pw_dir) == HOMES / account.pw_name


def enrolled() -> set[str]:
    members = {name for group in grp.getgrall() if group.gr_name == GROUP for name in group.gr_mem}
    return members & {account.pw_name for account in pwd.getpwall() if is_learner(account)}


def read_roster(roster: Path) -> list[str]:
    """The names, all checked before any account is made."""
    lines = roster.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    accounts = {account.pw_name: account for account in pwd.getpwall()}
    groups = {GROUP, *(group.gr_name for group in grp.getgrall())}
    names: list[str] = []
    for number, line in enumerate(lines, 1):
        if not (name := line.partition("#")[0].strip()):
            continue
        if not NAME.fullmatch(name):
            problem = "must be a-z, then up to 31 of a-z, 0-9, _ and -"
        elif name in names:
            problem = "is there twice"
        elif not is_learner(accounts[name]) if name in accounts else name in groups:
            problem = "is taken on this machine: choose another name"
        else:
            names.append(name)
            continue
        raise CourseError(f"Line {number} of {roster}: {name!r} {problem}. Nothing was changed.")
    return names


@app.command()
def enrol(roster: Path) -> None:
    """Let in the names in ROSTER, one a line, and nobody else.

    Passwords go in passwords.csv beside it. Whoever is not in that file gets a new one.
    """
    names, before = read_roster(roster), enrolled()
    _run("groupadd", "--force", GROUP)
    if grp.getgrnam(GROUP).gr_gid < FIRST_ORDINARY_ID:
        raise CourseError(f"{GROUP} is a system group: set TOOLCOURSE_GROUP to another name.")
    if not HOMES.exists():
        HOMES.mkdir()
        HOMES.chmod(0o755)

    slips = roster.with_name("passwords.csv")
    with slips.open("a+", newline="", encoding="utf-8") as file:
        os.fchmod(file.fileno(), 0o600)
        file.seek(0)
        known = {row[0] for row in csv.reader(file) if row}
        file.seek(0)
        if (text := file.read()) and not text.endswith("\n"):
            file.write("\n")
        existing = {account.pw_name for account in pwd.getpwall()}
        for name in names:
            if name not in existing:
                home = ["--create-home", "--base-dir", str(HOMES), "--key", "HOME_MODE=0700"]
                _run("useradd", *home, "--user-group", "--shell", "/usr/sbin/nologin", name)
            if name not in existing or name not in known:
                password = "-".join(
                    "".join(secrets.choice(LETTERS) for _ in range(4)) for _ in range(3)
                )
                _run("chpasswd", stdin=f"{name}:{password}\n")  # arguments would show in `ps`
                print(f"{name},{password}", file=file, flush=True)
    _run("gpasswd", "--members", ",".join(names), GROUP)
    print(f"{len(names)} learners may log in. Their passwords are in {slips}.")
    if dropped := sorted(before - set(names)):
        print(f"No longer let in, with their files kept: {', '.join(dropped)}.")


@app.command()
def collect(out: Path) -> None:
    """Copy each learner's notebooks to OUT/NAME, for `toolcourse grade`. OUT must be new."""
    out.mkdir(mode=0o700)
    accounts = [account for account in pwd.getpwall() if is_learner(account)]
    for account in accounts:
        folder, workspace = out / account.pw_name, Path(account.pw_dir, DEFAULT)
        folder.mkdir()
        with _acting_as(account):
            paths = list(_notebooks(workspace))
        if len(paths) > MAX_NOTEBOOKS:
            print(f"{account.pw_name}: took only {MAX_NOTEBOOKS} of {len(paths)} notebooks.")
        for path in paths[:MAX_NOTEBOOKS]:
            try:
                with _acting_as(account):
                    content = _read(path)
                copy = folder / path.relative_to(workspace)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(content)
            except OSError as error:
                print(f"{account.pw_name}: left out {path.name!r}: {error.strerror or error}.")
    print(f"Collected the work of {len(accounts)} learners in {out}.")


@contextmanager
def _acting_as(account: pwd.struct_passwd) -> Iterator[None]:
    """With a learner's rights alone, no link that they made leads to what they cannot read."""
    user, group, groups = os.geteuid(), os.getegid(), os.getgroups()
    os.setgroups([])
    os.setegid(account.pw_gid)
    os.seteuid(account.pw_uid)
    try:
        yield
    finally:
        os.seteuid(user)
        os.setegid(group)
        os.setgroups(groups)


def _notebooks(workspace: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(workspace):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(".ipynb"))


def _read(path: Path) -> bytes:
    if not stat.S_ISREG(path.lstat().st_mode):
        raise OSError("not an ordinary file")
    # The flags hold if it has become a link or a pipe since that look.
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        content = file.read(MAX_NOTEBOOK_MB * 2**20 + 1) or b""
    if len(content) > MAX_NOTEBOOK_MB * 2**20:
        raise OSError(f"over {MAX_NOTEBOOK_MB} MB")
    return content


def _run(*command: str, stdin: str = "") -> None:
    done = subprocess.run(command, input=stdin, text=True, capture_output=True)
    if done.returncode:
        raise CourseError(f"{command[0]} failed: {done.stderr.strip()}")


if __name__ == "__main__":
    if os.geteuid() != 0:
        sys.exit("Run this as root.")
    try:
        app()
    except (CourseError, OSError) as error:
        sys.exit(str(error))
