"""The live view and the slips, from files that the tests write. Everyone here is fictional."""

import json
import os
import sys
import time

import pytest
from pypdf import PdfReader

from tests.browser import chromium, needs_chromium
from toolcourse.checking.exercise import Case, Exercise
from toolcourse.checking.runner import Verdict
from toolcourse.instructor.hub.handouts import write_handouts
from toolcourse.instructor.hub.overview import overview, read_seat, tile, troubles
from toolcourse.instructor.hub.pages import render
from toolcourse.instructor.hub.register import Person, Register, new_password
from toolcourse.lessons import select
from toolcourse.notebook.activity import LOG, log_check

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the server runs on Linux")

NOW = 1_800_000_000
LESSONS = select("00-08")
TASKS = [task.name for lesson in LESSONS for task in lesson.exercises]
A, B, C = TASKS[:3]
NAMES = [
    f"{first} {last}"
    for first in ("Zoë", "Oluwaseun", "Mei", "Maximiliane-Alexandra", "Seán", "Priya")
    for last in ("Ng", "Müller", "Fernández de la Cruz y Villanueva", "O'Brien", "Wąsik")
]


def seat(home, *checks, name="Ada"):
    """A learner who ran these checks: minutes ago, exercise, status and perhaps a case."""
    progress = home / "my-course/.toolcourse/progress"
    progress.mkdir(parents=True, exist_ok=True)
    for ago, exercise, status, *case in checks:
        line = {"time": NOW - ago * 60, "exercise": exercise, "status": status}
        with (home / "my-course" / LOG).open("a") as log:
            print(json.dumps(line | {"case": "".join(case)}), file=log)
        if status != "not_started":
            (progress / f"{exercise}.{'passed' if status == 'passed' else 'tried'}").touch()
    return read_seat(Person("ada", name), home, LESSONS, NOW)


@pytest.mark.parametrize(
    ("checks", "shown"),
    [
        ([], ("", "no check yet", "")),
        ([(12, A, "failed", "x"), (1, A, "failed", "y")], (A, "stuck 12 min, 2×", "y")),
        ([(2, A, "timeout", "x")], (A, "trying 2 min, 1×", "Too slow: x")),
        ([(12, A, "failed", "x"), (3, A, "passed")], (A, "working", "Passed 3 min ago")),
        ([(9, A, "passed"), (8, A, "failed", "x")], (A, "working", "Passed 8 min ago")),
        ([(3, A, "passed"), (2.95, B, "not_started")], (B, "working", "Reached it 2 min ago")),
        # Run All, while stuck on the second exercise.
        (
            [(20, A, "passed"), (9, B, "failed", "x"), (1.02, A, "passed")]
            + [(1.01, B, "failed", "x"), (1, C, "not_started")],
            (B, "stuck 9 min, 2×", "x"),
        ),
        # Neither time spent on another exercise nor a night's sleep counts as being stuck.
        (
            [(30, B, "failed", "x"), (4, A, "passed"), (3, B, "failed", "x")],
            (B, "trying 3 min, 1×", "x"),
        ),
        ([(900, A, "failed", "x"), (1, A, "failed", "x")], (A, "trying 1 min, 1×", "x")),
    ],
)
def test_a_tile_says_where_the_learner_is(tmp_path, checks, shown):
    found = tile(seat(tmp_path, *checks), LESSONS, NOW)
    assert (found.exercise, found.summary, found.detail) == shown


def test_a_check_is_logged_with_its_failing_case(tmp_path):
    exercise = Exercise(A, [Case("first", print), Case("second", print)])
    folder, failed = tmp_path / "my-course/notebooks", Verdict(exercise, "failed", met=1)
    seat(tmp_path)
    log_check(folder, failed, untouched=True)
    log_check(folder, failed, untouched=False)
    log_check(folder.with_name("solutions"), Verdict(exercise, "passed", 2), untouched=False)
    checks = read_seat(Person("ada"), tmp_path, LESSONS, time.time()).checks
    assert [(c.status, c.case) for c in checks] == [("not_started", ""), ("failed", "second")]


def test_progress_from_before_the_log_is_shown(tmp_path):
    seat(tmp_path)
    for name, ago in [(f"{A}.tried", 900), (f"{A}.passed", 800), (f"{B}.tried", 600)]:
        (mark := tmp_path / "my-course/.toolcourse/progress" / name).touch()
        os.utime(mark, (NOW - ago, NOW - ago))
    found = tile(seat(tmp_path), LESSONS, NOW)
    assert (found.exercise, found.minutes, found.score[:2]) == (B, 10, "1/")


def test_the_class_is_counted_by_learner_and_not_by_check(tmp_path):
    seats = [
        seat(tmp_path / "1", *[(5, A, "failed", "x")] * 9, (4, A, "passed"), (3, B, "failed", "y")),
        seat(tmp_path / "2", (3, B, "failed", "y"), (2, B, "failed", "z")),
        seat(tmp_path / "3", (3, B, "failed", "y")),
    ]
    ranked = [(each.case, each.still, each.ever) for each in troubles(seats)]
    assert ranked == [("y", 2, 3), ("z", 1, 1), ("x", 0, 1)]


@pytest.mark.parametrize("part", ["", ".toolcourse", ".toolcourse/progress", LOG])
def test_no_link_is_followed(tmp_path, part):
    seat(tmp_path / "other", (1, A, "passed"), (1, B, "failed", "private"))
    link = tmp_path / "ada/my-course" / part
    link.parent.mkdir(parents=True)
    link.symlink_to(tmp_path / "other/my-course" / part)
    found = read_seat(Person("ada"), tmp_path / "ada", LESSONS, NOW)
    assert not found.checks and not found.passed


def test_a_damaged_log_spoils_nothing(tmp_path):
    seat(tmp_path)
    log = tmp_path / "my-course" / LOG
    os.mkfifo(log)
    assert not seat(tmp_path).checks
    log.unlink()

    times = ["NaN", "-1e999", "1e300", '"soon"']
    odd = [f'{{"time": {time}, "exercise": "{A}", "status": "failed"}}' for time in times]
    log.write_bytes(b"\xff" * 10**6 + "\n".join(["", "[" * 9999, "7", *odd, ""]).encode())
    markup = "<img src=x>`<b>`" + "x" * 5000
    found = seat(tmp_path, (2, "<no such>", "failed"), (1, A, "failed", markup), name="<i>Ada")
    assert [check.exercise for check in found.checks] == [A]
    html = overview([found], LESSONS, NOW)
    assert "&lt;img src=x&gt;<code>&lt;b&gt;</code>" in html and "&lt;i&gt;Ada" in html
    assert "<img" not in html and "x" * 300 not in html


@needs_chromium
@pytest.mark.slow
def test_thirty_learners_fit_on_a_laptop_with_the_stuck_first(tmp_path):
    cases = [
        "the schema refuses 0 kg",
        "an unknown `city` gives an error that names the known ones",
    ]
    seats = [read_seat(Person("late", NAMES[0]), tmp_path, LESSONS, NOW)]
    for number, name in enumerate(NAMES[1:]):
        at = 4 + number % 7
        checks = [(55 - n, task, "passed") for n, task in enumerate(TASKS[:at])]
        if number % 3 == 0:
            checks += [(n, TASKS[at], "failed", cases[number % 2]) for n in (number + 1, 0.5)]
        seats.append(seat(tmp_path / str(number), *checks, name=name))
    html = render("live.html", overview=overview(seats, LESSONS, NOW), nonce="", xsrf="", seconds=5)
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 650})
        page.set_content(html)
        page.screenshot(path=tmp_path / "live.png")
        size = page.evaluate("[document.documentElement.scrollWidth, document.body.scrollHeight]")
        assert size[0] <= 1366 and size[1] <= 650
        tiles = page.locator("#learners li")
        assert tiles.count() == 30 and "stuck 28 min" in tiles.first.inner_text()


@needs_chromium
@pytest.mark.slow
def test_each_slip_is_printed_whole_on_one_page(tmp_path):
    people = [
        Person(f"learner{n}", name, f"l{n}@example.org", new_password())
        for n, name in enumerate(NAMES)
    ]
    write_handouts(Register(address="https://hub.example.org", handouts=str(tmp_path)), people)
    with chromium() as browser:
        page = browser.new_page()
        page.goto((tmp_path / "slips.html").as_uri())
        page.screenshot(path=tmp_path / "slips.png")
        page.pdf(path=tmp_path / "slips.pdf", format="A4")
    sheets = [sheet.extract_text() for sheet in PdfReader(tmp_path / "slips.pdf").pages]
    assert len(sheets) <= 4 and all("https://hub.example.org" in sheet for sheet in sheets)
    for person in people:
        assert any(person.email in sheet and person.password in sheet for sheet in sheets)
