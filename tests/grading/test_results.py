"""The sheets and the pages. The names here are fictional."""

import os
from datetime import date
from pathlib import Path

import pytest

from tests.browser import chromium, needs_chromium
from tests.grading.handins import FIRST, UNTOUCHED, lay, sheet
from toolcourse.instructor.grading import processes, report
from toolcourse.instructor.grading.grades import Grade, Learner
from toolcourse.instructor.grading.marking import Results
from toolcourse.instructor.grading.notebooks import tasks

CORE, STRETCH = (
    [name for name, (_, task) in tasks().items() if task.level == level]
    for level in ("core", "stretch")
)
PASSED = Grade("passed")
FAILED = Grade("failed", "one item: got <script>", "one item", "Not yet: <script>")


def write(out, learners, exercises):
    report.prepare(out, out / "elsewhere")
    report.write(out, Results(learners, exercises, [], confined=True))
    return out


@pytest.fixture
def out(tmp_path):
    learners = [
        Learner("=1+1", "007", grades={CORE[0]: FAILED, STRETCH[0]: PASSED}),
        Learner("../Zoë", "12", "z@example.org", {CORE[0]: PASSED, CORE[1]: PASSED}),
        Learner("zoë 12", "", problems=["a.zip is damaged"]),
    ]
    return write(tmp_path, learners, [*CORE[:2], STRETCH[0]])


def test_the_gradebook_has_a_row_for_each_learner(out):
    assert [list(row.values()) for row in sheet(out / "gradebook.csv")] == [
        ["'=1+1", "'007", "", "0", "2", "1", "1", ""],
        ["../Zoë", "12", "z@example.org", "2", "2", "0", "1", ""],
        ["zoë 12", "", "", "0", "2", "0", "1", "a.zip is damaged"],
    ]


def test_text_stays_text_in_the_sheet_and_the_pages(out):
    grades = (out / "grades.csv").read_bytes()
    assert grades.startswith(b"\xef\xbb\xbflearner,lesson,exercise,status,reason\r\n'=1+1,")
    for name in ("report.html", "feedback/1_1_007-feedback.html"):
        page = (out / name).read_text(encoding="utf-8")
        assert "<script" not in page and "&lt;script&gt;" in page and "src=" not in page
        assert f"Graded on {date.today()}" in page and "Core: 0 of 2 passed" in page


def test_a_feedback_page_shows_nobody_else(out):
    pages = {path.name: path.read_text(encoding="utf-8") for path in (out / "feedback").iterdir()}
    shown = {
        name: [each for each in ("=1+1", "../Zoë", "zoë 12", "script", "a.zip") if each in page]
        for name, page in pages.items()
    }
    assert shown == {
        "1_1_007-feedback.html": ["=1+1", "script"],
        "Zoë_12-feedback.html": ["../Zoë"],
        "zoë_12-2-feedback.html": ["zoë 12", "a.zip"],
    }


def test_a_second_run_removes_only_its_own_old_pages(out):
    (out / "feedback/mine.html").write_text("The instructor's own")
    write(out, [Learner("ana")], CORE[:1])
    assert sorted(os.listdir(out / "feedback")) == ["ana-feedback.html", "mine.html"]


def test_results_may_not_go_among_the_submissions(toolcourse):
    code, said = toolcourse("grade", ".", "--out", "out")
    assert code == 1 and "outside the submissions" in said and not os.listdir()


@pytest.fixture
def choose(toolcourse, monkeypatch):
    """Grade an untouched notebook, which starts no process."""
    monkeypatch.setattr(processes, "why_no_confinement", lambda: "this is a test")
    lay(Path(), {"in/zoe/a.ipynb": UNTOUCHED, "names.csv": "username,name\nzoe,Zoë".encode()})
    command = ["grade", "in", "--out", "out", "--allow-unconfined", "--names", "names.csv"]
    return lambda *options: toolcourse(*command, *options)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], {task.name for task in FIRST.exercises}),
        (["--exercises", "tip_calculator, free_delivery"], {"tip_calculator", "free_delivery"}),
        (["--exercises", "core"], FIRST.named("core")),
        (["--exercises", "core", "--lessons", "01"], tasks()["tip_calculator"][0].named("core")),
    ],
)
def test_only_the_chosen_exercises_are_graded(choose, options, expected):
    assert choose(*options)[0] == 0
    rows = sheet(Path("out/grades.csv"))
    assert {(row["learner"], row["exercise"]) for row in rows} == {("Zoë", n) for n in expected}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--exercises", "free_delivry"], 'Did you mean "free_delivery"'),
        (["--exercises", "free_delivery", "--lessons", "01"], "leaves out"),
        (["--exercises", ""], "chooses nothing"),
    ],
)
def test_a_wrong_choice_is_refused(choose, options, words):
    code, said = choose(*options)
    assert code == 1 and words in said


@pytest.mark.slow
@needs_chromium
def test_the_class_table_fits_a_laptop_and_keeps_its_header_on_top(tmp_path):
    learners = [Learner(f"Learner {number} {'Long-Name ' * 12}") for number in range(60)]
    write(tmp_path, learners, list(tasks()))
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto((tmp_path / "report.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 1366
        assert page.locator("tbody .name").first.bounding_box()["width"] < 250
        page.locator(".frame").evaluate("f => { f.scrollIntoView(); f.scrollTo(300, 400) }")
        on_top = """f => { const box = f.getBoundingClientRect();
            return document.elementFromPoint(box.left + 20, box.top + 60).closest('thead') }"""
        assert page.locator(".frame").evaluate(on_top)
