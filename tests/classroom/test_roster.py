"""Reading a roster, and telling who in it is new. Everyone here is fictional."""

import zipfile

import pytest

from toolcourse.errors import CourseError
from toolcourse.instructor.hub.register import Person, Register
from toolcourse.instructor.hub.roster import USERNAME, Entry, read_roster

ZOE, SEAN = ("Zoë Müller", "zoe@example.org"), ("Seán O'Brien", "sean@example.org")
TABLE = "Name,Email\nZoë Müller,zoe@example.org\nSeán O'Brien,sean@example.org\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="roster.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_roster(tmp_path / name)

    return read


def people(entries):
    return [(entry.name, entry.email) for entry in entries]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("mark", "end"), [(",", "\n"), (";", "\r\n"), ("\t", "\r")])
def test_each_way_of_saving_gives_the_same_people(read, encoding, mark, end):
    text = TABLE.replace(",", mark).replace("\n", end)
    assert people(read(text.encode(encoding))) == [ZOE, SEAN]


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\nWorkshop;;\n;;\nE-mail address;Group;Full name\nzoe@example.org;A;Zoë Müller",
        'Last name,First name,ID,Email address\n"Müller", Zoë ,7,zoe@example.org\n,,,\n',
        "Name;Vorname;E-Mail\nMüller;Zoë;zoe@example.org",
        "Name,First name,Email\nZoë Müller,Zoë,mailto:zoe@example.org",
        "Student,SIS Login ID\nZoe\u0308\u00a0Müller,zoe@example.org",
        "Timestamp,Username,Your name\n1/2/2027,zoe@example.org,Zoë Müller",
        "Zoë Müller,zoe@example.org",
        "Zoë Müller <zoe@example.org>",
        "Name,Email\nZoë Müller,zoe@example.org\nName,Email",
    ],
)
def test_each_layout_gives_the_same_person(read, text):
    assert people(read(text)) == [ZOE]


def workbook(path, **sheets):
    """The least that is an .xlsx file."""
    with zipfile.ZipFile(path, "w") as book:
        listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
        links = "".join(
            f'<Relationship Id="{name}" Type="x/worksheet" Target="worksheets/{name}.xml"/>'
            for name in sheets
        )
        root = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        main = f'<Relationship Id="b" Type="{root}/officeDocument" Target="xl/workbook.xml"/>'
        book.writestr("_rels/.rels", f"<Relationships>{main}</Relationships>")
        book.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{root}"><sheets>{listed}</sheets></workbook>'
        )
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        for name, text in sheets.items():
            cell = '<c t="inlineStr"><is><t>{}</t></is></c>'.format
            rows = "".join(
                f"<row>{''.join(map(cell, r.split(',')))}</row>" for r in text.split("\n")
            )
            sheet = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
            book.writestr(f"xl/worksheets/{name}.xml", sheet)
    return path


def test_a_workbook_is_read_from_its_one_sheet_of_people(tmp_path):
    path = tmp_path / "class.xlsx"
    assert people(read_roster(workbook(path, Notes="Room 4", Class=TABLE))) == [ZOE, SEAN]
    with pytest.raises(CourseError, match="Monday, Friday"):
        read_roster(workbook(path, Monday=TABLE, Friday=TABLE))
    path.write_text(TABLE)
    with pytest.raises(CourseError, match="cannot be read as a workbook"):
        read_roster(path)


def test_a_list_of_usernames_is_a_roster(read):
    entries = read("# Monday, room 4\nada\n\nstudent  # late, by train\n", "roster.txt")
    assert entries == [Entry(2, username="ada"), Entry(4, username="student")]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("", "0 learners"),
        ("Name,Email\n", "0 learners"),
        ("ada\nLearner", "Line 2.*cannot tell"),
        ("Ada King,Group A,ada@example.org", "Line 1.*headings"),
        ("Name,Email\nKing, Ada,ada@example.org", "Line 2.*more cells"),
        ("Name,Email\nAda,ada at example.org", "Line 2.*not one email"),
        ("Name,Email\n=1+1,ada@example.org", "Line 2.*not a name"),
        ("Name,Email,E-mail\nAda,a@example.org,b@example.org", "columns 2 and 3"),
        ("Imię,Email\nAda,ada@example.org", "no column is for names"),
        ("Name\nŁukasz Wąs".encode("cp1250"), "Line 2.*CSV UTF-8"),
        ("Name\nJosé Ruiz".encode("mac-roman"), "Line 2.*CSV UTF-8"),
        ("Name\nИван Петров".encode("cp1251"), "Line 2.*CSV UTF-8"),
        (b"PK\3\4\0\0", "not text"),
        pytest.param("Name\n" + "Ada\n" * 1001, "1 to 1000", id="too many"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(read, content, says):
    with pytest.raises(CourseError, match=says):
        read(content)


def place(register, *rows):
    entries = [Entry(number, *row) for number, row in enumerate(rows, 2)]
    return [person.username for person in register.place(entries, {"root", "mail"})]


def test_usernames_are_made_from_names_and_never_clash():
    made = {
        ZOE: "zoe-muller",
        ("Zoe Muller", "other@example.org"): "zoe-muller2",
        SEAN: "sean-obrien",
        ("King, Ada Augusta", ""): "ada-king",
        ("王伟", ""): "wangwei",
        ("Root", ""): "root2",
        ("", "20271234@example.org"): "learner20271234",
        ("W" * 60, ""): "w" * 28,
    }
    assert place(Register(), *made) == list(made.values())
    assert all(map(USERNAME.fullmatch, made.values()))


def test_people_are_recognised_in_any_later_roster(tmp_path):
    first = Register()
    place(first, ZOE, ("Ada King", ""))
    first.save(tmp_path / "register.json")
    register = Register.load(tmp_path / "register.json")

    later = [SEAN, ("Ada King", "ada@example.org"), ("Zoë Braun", "ZOE@example.org")]
    assert place(register, *later) == ["sean-obrien", "ada-king", "zoe-muller"]
    assert register.people["zoe-muller"].name == "Zoë Braun"
    assert all(register.people[name].password == p.password for name, p in first.people.items())
    assert place(register, ("Ada King", "namesake@example.org")) == ["ada-king2"]


@pytest.mark.parametrize(
    ("rows", "says"),
    [
        ([SEAN, ("Someone Else", SEAN[1])], "Line 3.*twice"),
        ([("Ada", ""), ("Ada", "")], "Line 3.*twice"),
        ([(*SEAN, "zoe")], "belongs to Zoë Müller"),
        ([("", "", "mail")], "is taken"),
    ],
)
def test_two_people_never_share_an_account(rows, says):
    with pytest.raises(CourseError, match=says):
        place(Register({"zoe": Person("zoe", *ZOE)}), *rows)
