"""Each learner is found once, and two people are never one. The names here are fictional."""

import os
import zipfile

import pytest

from tests.grading.handins import FREE, LINUX, SOLUTION, UNTOUCHED, WRAP, book, lay, zipped
from toolcourse.content import SOLUTIONS
from toolcourse.errors import CourseError
from toolcourse.instructor.grading import unpacking
from toolcourse.instructor.grading.hand_in import sort_files
from toolcourse.instructor.grading.names import Person, read_names
from toolcourse.instructor.grading.notebooks import read_notebook, tasks
from toolcourse.instructor.grading.submissions import find_submissions
from toolcourse.lessons import all_lessons

A, B = book(WRAP), book(FREE)
CANVAS = {
    "silvaana_10231_5550101_00_start_here.ipynb": A,
    "silvaana_10231_5550102_01_tool_decorator-1.ipynb": B,
    "silvaana_10231_5550103_helpers-2.py": b"",
    "silvaana_10232_5550104_00_start_here.ipynb": A,
    "müllerzoë_LATE_77_5550105_work.zip": zipped({"notebooks/a.ipynb": A, "notebooks/b.ipynb": B}),
    "2021001_78_5550106_lab_1_2026_a.ipynb": A,
    "शर्मा_79_text.html": b"",
}
CANVAS_CLASS = [
    ("2021001", "78", 1),
    ("müllerzoë", "77", 2),
    ("silvaana (10231)", "10231", 2),
    ("silvaana (10232)", "10232", 1),
    ("शर्मा", "79", 0),
]
MOODLE = {
    "Ana Silva_501_assignsubmission_file/00_start_here.ipynb": A,
    "Ana Silva_501_assignsubmission_file/more/01.ipynb": B,
    "Ana Silva_501_assignsubmission_onlinetext/onlinetext.html": b"",
    "Ana Silva_502_assignsubmission_file_/00_start_here.ipynb": A,
    "Zoë O'Neil_503_assignsubmission_file_00_start_here.ipynb": A,
    "Zoë O'Neil_503_assignsubmission_file_work.zip": zipped({"b.ipynb": B}),
    "Default group_assignsubmission_file/a.ipynb": A,
}
MOODLE_CLASS = [
    ("Ana Silva (501)", "501", 2),
    ("Ana Silva (502)", "502", 1),
    ("Default group", "", 1),
    ("Zoë O'Neil", "503", 2),
]
PLAIN = {"ana/a.ipynb": A, "ana.zip": zipped({"b.ipynb": B}), "ben.ipynb": A, "list.txt": b""}
PLAIN_CLASS = [("ana", "ana", 2), ("ben", "ben", 1)]
TWO = {"learner1/a.ipynb": A, "learner2/a.ipynb": A}


def inside(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


@pytest.fixture
def read(tmp_path):
    def read(files, start="", people=None, one_learner=()):
        top = unpacking.unpack(lay(tmp_path / "in", files) / start, tmp_path)
        submissions, _ = find_submissions(top, people or {}, list(one_learner))
        return [sort_files(each, set(tasks())) for each in submissions]

    return read


def who(hand_ins):
    return [(each.learner.name, each.learner.id, len(each.notebooks)) for each in hand_ins]


DELIVERIES = {
    "unpacked": lambda files: (files, ""),
    "the zip itself": lambda files: ({"all.zip": zipped(files)}, "all.zip"),
    "its folder zipped": lambda files: (
        {"all.zip": zipped(inside("all", files) | inside("__MACOSX/all", files))},
        "all.zip",
    ),
    "the zip in a folder": lambda files: ({"all.zip": zipped(files), ".DS_Store": b""}, ""),
    "unpacked in a folder": lambda files: (inside("all", files), ""),
}


@pytest.mark.parametrize("delivery", DELIVERIES)
@pytest.mark.parametrize(("files", "expected"), [(CANVAS, CANVAS_CLASS), (MOODLE, MOODLE_CLASS)])
def test_a_platforms_download_is_taken_as_it_comes(read, delivery, files, expected):
    assert who(read(*DELIVERIES[delivery](files))) == expected


@pytest.mark.parametrize("delivery", list(DELIVERIES)[:3])
def test_a_folder_or_zip_for_each_learner(read, delivery):
    assert who(read(*DELIVERIES[delivery](PLAIN))) == PLAIN_CLASS


def test_canvas_anonymous_late_and_renamed_files(read):
    files = CANVAS | {"anon_a1B2c_901_a.ipynb": A, "LATE_anon_99Zz9_902_a.ipynb": A}
    found = {each.learner.id: each for each in read(files)}
    assert {"anon_a1B2c", "anon_99Zz9"} < found.keys()
    assert {key for key, each in found.items() if each.learner.flags} == {"77", "anon_99Zz9"}
    assert list(found["10231"].files) == ["helpers.py"]


def test_two_canvas_assignments_meet_by_id(read):
    later = {"silvaana_10232_5550999_b.ipynb": B}
    found = who(read({"one.zip": zipped(CANVAS), "two.zip": zipped(later)}))
    assert len(found) == len(CANVAS_CLASS) and ("silvaana (10232)", "10232", 2) in found


@pytest.mark.parametrize(
    "names",
    [
        ["notebooks/00_start_here.ipynb", "notebooks/00_start_here.mine-1.ipynb"],
        ["my-course/notebooks/a.ipynb", "my-course/notebooks - Copy/a.ipynb", "backup 2/a.ipynb"],
        ["week 1/a.ipynb", "week 2/a.ipynb", "00_start_here (1).ipynb", "Untitled3.ipynb"],
        ["ana_00_start_here.ipynb", "ana_00_start_here-Copy1.ipynb"],
        ["notes_2026_10_01.ipynb"],
        ["lab_1_2026_wrap.ipynb"],
    ],
)
def test_one_persons_copies_are_one_learners(read, names):
    own = dict.fromkeys(names, A)
    found = read(inside("ana", own) | inside("ben", own))
    assert who(found) == [("ana", "ana", len(names)), ("ben", "ben", len(names))]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"class.zip": zipped(TWO)}, "class.zip/learner1 and class.zip/learner2"),
        (inside("class/2027", TWO), "two people"),
        ({"ana/a.ipynb": A, "late.zip": zipped({"ben/a.ipynb": A, "cy/b.ipynb": B})}, "two people"),
        ({"class.zip": zipped({"ana.ipynb": A, "ben.ipynb": A})}, "two people"),
        ({"c.zip": zipped({"1.zip": zipped({"a.ipynb": A}), "2/a.ipynb": A})}, "two people"),
        ({"c/00_start_here_1001.ipynb": A, "c/01_tool_decorator_1002.ipynb": B}, "two people"),
        ({"00_start_here.ipynb": A}, "named for a lesson"),
        ({"ana_00_start_here.ipynb": A, "ana_01_tool_decorator.ipynb": B}, "one person"),
        ({"cs_101_20261234_a.ipynb": A, "cs_101_20265678_a.ipynb": A}, "several people"),
        ({"ana_1_2026_a.ipynb": A, "ben_1_2026_a.ipynb": A}, "both ana and ben"),
        ({"all.zip": zipped(CANVAS | {"emailed.ipynb": A})}, "does not say whose"),
        (
            {
                "one.zip": zipped(MOODLE),
                "two.zip": zipped({name.replace("_50", "_60"): A for name in MOODLE}),
            },
            "one download at a time",
        ),
        ({"readme.txt": b""}, "holds no learner"),
    ],
)
def test_an_unclear_layout_stops_with_the_reason(read, files, words):
    with pytest.raises(CourseError, match=words):
        read(files)


def test_the_instructor_can_say_that_a_folder_is_one_learners(read):
    files = inside("ana", TWO)
    assert who(read(files, one_learner=["ana/"])) == [("ana", "ana", 2)]


def test_usernames_get_real_names_and_nobody_is_left_out(read):
    people = {name: Person("Ana Silva", f"{name}@example.org") for name in ("ana", "ana2")}
    found = read(inside("ana", TWO) | {"ben/a.ipynb": A}, people=people)
    assert who(found) == [
        ("Ana Silva (ana)", "ana", 2),
        ("Ana Silva (ana2)", "ana2", 0),
        ("ben", "ben", 1),
    ]
    flags = [each.learner.flags for each in found]
    assert flags == [[], ["handed in nothing"], ["is not in the list of names"]]


@pytest.mark.parametrize(
    "text",
    [
        'username,name,email\nzoe,"Müller, Zoë",z@example.org\n',
        "\ufeffEmail;Username ;Name\r\n;;\r\nz@example.org; zoe;Müller, Zoë\r\n",
    ],
)
def test_names_are_read_however_they_were_saved(tmp_path, text):
    lay(tmp_path, {"names.csv": text.encode()})
    assert read_names(tmp_path / "names.csv") == {"zoe": Person("Müller, Zoë", "z@example.org")}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "first line"),
        (b"username,name\nzoe,Zo\xeb", "UTF-8"),
        (b"username,name\nzoe,A\nzoe,B", "zoe,B"),
        (b"username,name,email\nzoe,Muller, Zoe,z@example.org", "quotes"),
    ],
)
def test_unusable_names_are_refused(tmp_path, content, words):
    with pytest.raises(CourseError, match=words):
        read_names(lay(tmp_path, {"names.csv": content}) / "names.csv")


def test_an_unusable_file_costs_only_itself(read, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_FILE_MB", 1)
    deep = zipped({"a.ipynb": A})
    for _ in range(3):
        deep = zipped({"z.zip": deep})
    bad = {"bad.zip": b"PK", "big.zip": zipped({"a.ipynb": b" " * 2**21}), "deep.zip": deep}
    (found,) = read(inside("ana", bad | {"list.ipynb": b"[]", "good.ipynb": A}))
    assert len(found.notebooks) == 1
    causes = ["no zip file", "too large", "too many other zips", "no notebook"]
    assert all(a in b for a, b in zip(causes, found.learner.problems, strict=True))


@pytest.mark.skipif(not LINUX, reason="makes a link")
def test_a_link_is_not_followed(read, tmp_path):
    lay(tmp_path, {"secret.py": b"", "in/ana/": b""})
    os.symlink(tmp_path / "secret.py", tmp_path / "in/ana/helpers.py")
    (found,) = read({"ana/a.ipynb": A})
    assert not found.files and "is a link" in found.learner.problems[0]


def test_a_name_in_a_zip_from_macos_keeps_its_accents(read, tmp_path):
    content = zipped({"Zoe__/a.ipynb": A}).replace(b"Zoe__", "Zoe\u0308".encode())
    assert who(read({"all.zip": content}, "all.zip")) == [("Zoë", "Zoë", 1)]
    assert not zipfile.ZipFile(tmp_path / "in/all.zip").infolist()[0].flag_bits & 0x800


def test_solutions_are_known_by_their_content():
    assert all(
        read_notebook((SOLUTIONS / each.file).read_bytes()).is_solution for each in all_lessons()
    )
    assert read_notebook(SOLUTION.replace(b"(solutions)", b"")).is_solution
    assert not read_notebook(UNTOUCHED).is_solution
