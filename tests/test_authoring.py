"""The builder and the recorder, and that nbval really compares."""

import json
import shutil
import subprocess
import sys

import pytest

from authoring import record
from authoring.kernel import execute
from authoring.source import LESSONS, load, notebook, parse, serialise
from authoring.tape import Speaker, Tape
from tests.providers.serving import provider, serving
from toolcourse.content import RECORDINGS, ROOT, SOLUTIONS
from toolcourse.errors import CourseError
from toolcourse.models import Script
from toolcourse.models.recorded import read_recording

LESSON = "01_tool_decorator"
SOLUTION = SOLUTIONS / f"{LESSON}.ipynb"


@pytest.mark.parametrize(
    "slip",
    [
        '# %% tags=["solutoin"]',
        '# %% tag=["solution"]',
        "# %%",
        '# % tags=["solution"]',
        "# %% solution",
    ],
)
def test_a_slip_in_a_solution_tag_fails_the_build(slip):
    text = (LESSONS / f"l{LESSON}" / "lesson.py").read_text(encoding="utf-8")
    with pytest.raises(CourseError, match="unknown tag|must be followed"):
        parse(LESSON, text.replace('# %% tags=["solution"]', slip, 1))


@pytest.mark.slow
def test_a_rebuild_is_byte_identical():
    assert serialise(execute(notebook(load(LESSON), "solution"))) == SOLUTION.read_bytes()


@pytest.mark.slow
def test_nbval_fails_on_one_changed_output(tmp_path):
    changed = tmp_path / SOLUTION.name
    changed.write_bytes(SOLUTION.read_bytes().replace(b"Python counts 15", b"Python counts 16"))
    command = [sys.executable, "-m", "pytest", "-q", "-c", ROOT / "pyproject.toml", changed]
    result = subprocess.run(command, capture_output=True)
    assert b"\n1 failed, " in result.stdout


def test_an_inserted_cell_changes_no_other_id():
    text = (LESSONS / f"l{LESSON}" / "lesson.py").read_text(encoding="utf-8")
    longer = text.replace("\n# %%\n", "\n# %%\nprint()\n\n# %%\nprint()\n\n# %%\n", 1)
    before, after = (
        {cell.id for cell in notebook(parse(LESSON, each), "starter").cells}
        for each in (text, longer)
    )
    assert before < after and len(after - before) == 2


@pytest.fixture
def tape(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "RECORDINGS", tmp_path)
    return tmp_path / f"{LESSON}.json"


@pytest.mark.slow
def test_recording_again_keeps_what_a_lesson_replays_and_no_more(tape):
    shutil.copy(RECORDINGS / tape.name, tape)
    before = read_recording(tape)
    with serving(provider(Script("Nothing should be asked.").complete)) as url:
        speaker = Speaker(before[0]["model"], f"{url}/v1", before[0]["settings"])
        assert record.record(LESSON, speaker) == 0
    assert read_recording(tape) == before


@pytest.mark.slow
def test_the_recorder_stores_what_was_sent_and_no_key(tape, monkeypatch):
    monkeypatch.setenv("STAND_IN_KEY", "sk-test")
    sent = []

    def complete(body):
        sent.append(Script(f"Reply at temperature {body['temperature']}").complete(body))
        return sent[-1]

    with serving(provider(complete)) as url:
        speaker = Speaker("stand-in", f"{url}/v1", {"temperature": 0}, "STAND_IN_KEY")
        asked = [record.record(LESSON, speaker) for _ in range(2)]
    text = tape.read_text(encoding="utf-8")
    assert asked == [len(sent), 0] and sent
    assert [exchange["response"] for exchange in json.loads(text)["exchanges"]] == sent
    assert "sk-test" not in text and url not in text


def test_each_reply_is_on_disk_before_the_next_is_asked_for(tape):
    with serving(provider(Script("One.").complete)) as url:
        running = Tape(tape, Speaker("stand-in", f"{url}/v1", {}), fresh=False)
        running.complete({"messages": [{"role": "user", "content": "First?"}]})
    (kept,) = read_recording(tape)
    assert kept["response"]["choices"][0]["message"]["content"] == "One."
