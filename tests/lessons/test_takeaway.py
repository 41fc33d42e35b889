"""The capstone's ending: its chat, and the project that it exports."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from authoring.source import load, notebook
from tests.lessons.test_answers import answers
from tests.lessons.test_any_live_reply import MANNERS
from tests.notebook_session import code_cells, session
from tests.providers.serving import provider, serving
from toolcourse.checking.answers import Wrong
from toolcourse.content import SHOP_DB
from toolcourse.models import Script
from toolcourse.settings import Endpoint
from toolcourse.takeaway import ANSWERS, ExportError, export, module_from

LESSON = "18_capstone"
TRY = "try:\n    export({!r}, globals())\nexcept Exception as error:\n    print(error)"


def cells(edition):
    book = notebook(load(LESSON), edition)
    return [cell.source for cell in code_cells(book) if not cell.source.startswith("check(")]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """One learner's session: its folder of projects, and what it was told on the way."""
    folder, said = tmp_path_factory.mktemp("projects"), {}
    with session() as run:
        said["unsolved"] = "\n".join(map(run, cells("starter")))
        said["too early"] = run(TRY.format(str(folder / "early")))
        for source in cells("solution"):
            run(source)
        said["working directory"] = run("import os; os.listdir()")
        ask = cells("solution")[-1].replace('""', repr(str(folder / "solved")), 1)
        run(ask)
        (folder / "taken").mkdir()
        (folder / "taken" / "README.md").write_text("Mine.")
        said["taken"] = run(TRY.format(str(folder / "taken")))

        for _, answer, code in answers(LESSON):
            if not isinstance(answer, Wrong):
                run(code)
        run(cells("solution")[0])  # the imports and constants now come after their users
        run("@tool\ndef review_digest(sku: Misspelt): ...", may_raise=True)
        run("def broken(:", may_raise=True)
        run(f"export({str(folder / 'other')!r}, globals())")
    return folder, said


def python(project, *args, stdin="", **settings):
    """Run Python in the project, where importing the course fails."""
    blocker = project.parent / "blocker"
    blocker.mkdir(exist_ok=True)
    (blocker / "toolcourse.py").write_text("raise ImportError('the course is not installed')")
    env = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    env |= {"PYTHONPATH": str(blocker), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} | settings
    return subprocess.run(
        [sys.executable, *args],
        cwd=project,
        env=env,
        input=stdin,
        capture_output=True,
        text=True,
        timeout=120,
    )


@pytest.fixture
def project(exported, tmp_path):
    """A copy of the solutions' project, to change."""
    return Path(shutil.copytree(exported[0] / "solved", tmp_path / "project"))


def test_the_answers_are_the_lessons_exercises():
    assert [exercise.name for exercise in load(LESSON).exercises] == ANSWERS


def test_run_all_writes_nothing_and_says_what_is_missing(exported):
    folder, said = exported
    assert said["working directory"] == "[]"
    for moment in ("unsolved", "too early"):
        assert f"Still to write: {', '.join(ANSWERS)}" in said[moment]
    assert not (folder / "early").exists()


def test_an_existing_folder_is_left_alone(exported):
    folder, said = exported
    assert "already exists" in said["taken"]
    assert [path.read_text() for path in (folder / "taken").iterdir()] == ["Mine."]


@pytest.mark.parametrize(("name", "own"), [("solved", "READ_ONLY"), ("other", "class Receipts")])
def test_the_project_passes_its_tests_without_the_course(exported, name, own):
    project = exported[0] / name
    assert "not installed" in python(project, "-c", "import toolcourse").stderr
    result = python(project, "-m", "pytest", "-q", "-W", "error")
    assert result.returncode == 0, result.stdout
    code = (project / "shop_assistant" / "assistant.py").read_text(encoding="utf-8")
    assert own in code
    assert not any(word in code for word in ("quick_cancel", "127.0.0.1", "basicConfig"))
    assert (project / "shop_assistant" / "shop.db").read_bytes() == SHOP_DB.read_bytes()


@pytest.mark.parametrize(
    ("sound", "bug", "noticed_by"),
    [
        ("AND customer_id = ? AND", "AND ? NOT NULL AND", "test_a_refused_call_changes_nothing"),
        ("receipt-{order_id}-{status}", "receipt-{order_id}", "test_each_status_gets_one_receipt"),
        (" if each.name in permitted", "", "test_a_hostile_review"),
    ],
)
def test_a_planted_bug_fails_them(project, sound, bug, noticed_by):
    module = project / "shop_assistant" / "assistant.py"
    module.write_text(module.read_text(encoding="utf-8").replace(sound, bug), encoding="utf-8")
    result = python(project, "-m", "pytest", "-q")
    assert result.returncode == 1
    assert f"FAILED tests/test_conversations.py::{noticed_by}" in result.stdout


def test_the_terminal_chat_reads_its_settings_and_needs_permission(project):
    cancel = {"name": "cancel_and_refund", "args": {"order_id": 3987}}
    script = Script(cancel, "Please allow it.", cancel, "That went wrong.")
    with serving(provider(script.complete)) as url:
        (project / ".env").write_text(f"SHOP_MODEL=any\nSHOP_BASE_URL={url}/v1\n")
        typed = "Cancel 3987.\n+cancel_and_refund Cancel 3987.\n"
        result = python(project, "-m", "shop_assistant", "C-114", stdin=typed)
    assert result.stdout == "> Please allow it.\n> That went wrong.\n> ", result.stderr
    assert "no such tool" in script.requests[1]["messages"][-1]["content"]
    assert "Set SHOP_PAYMENTS_URL" in (project / "shop_assistant.log").read_text()


def test_the_solved_chat_keeps_its_history_whatever_a_live_model_replies():
    requests = []

    def complete(body):
        requests.append(body)
        tools = [entry["function"] for entry in body.get("tools", [])]
        return Script(MANNERS[body["model"]](tools)).complete(body)

    with serving(provider(complete)) as url, session(Endpoint("silent", f"{url}/v1")) as run:
        for source in cells("solution"):
            run(source)
        for manner in MANNERS:
            run(f"%env TOOLCOURSE_MODEL={manner}")
            assert "For you" not in run(f"say(chat, 'Be {manner}.', allow=ticked)")
    asked = [message["content"] for message in requests[-1]["messages"]]
    assert all(f"Be {manner}." in asked for manner in MANNERS)


def gathered(*sources):
    namespace = {}
    for source in sources:
        exec(source, namespace)
    return module_from(sources, ["answer"], namespace)


@pytest.mark.parametrize(
    "sources",
    [
        ["n = 1", "def answer(): return n", "n = 3"],
        ["n = 1", "n += 1", "n = n + 1", "def answer(): return n"],
        ["d = {}\nfor k in 'ab':\n    d[k] = 1\nd.update(c=1)", "answer = lambda: len(d)"],
        ["n = 3; print('unwanted')", "def answer(): return n", "print('unwanted', answer())"],
        [
            "import xml.dom",
            "import xml.sax, os as unwanted",
            "answer = lambda: xml.dom.Node.TEXT_NODE",
        ],
        ["def answer(n=3): return n and 1 + answer(n - 1)"],
    ],
)
def test_a_module_holds_what_an_answer_needs_and_no_more(sources):
    code, namespace = gathered(*sources), {}
    exec(code, namespace)
    assert namespace["answer"]() == 3
    assert "unwanted" not in code


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("from toolcourse.practice import world\nanswer = lambda: world()", "import world"),
        ("def answer():\n    import toolcourse.practice", "will not have the course"),
        ("from math import *\nanswer = lambda: pi", "`pi`"),
    ],
)
def test_code_that_would_not_work_outside_is_refused(source, says):
    with pytest.raises(ExportError, match=says):
        gathered(source)


def test_export_needs_a_notebook(tmp_path, monkeypatch):
    monkeypatch.setattr("toolcourse.takeaway.get_ipython", lambda: None)
    with pytest.raises(ExportError, match="in the notebook"):
        export(tmp_path / "new", dict.fromkeys(ANSWERS, print))
    assert not list(tmp_path.iterdir())
