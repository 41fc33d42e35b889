"""The builder and the recorder, and that nbval really compares."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from authoring import record
from authoring.kernel import execute
from authoring.relay import provider, serving
from authoring.source import LESSONS, load, notebook, parse, serialise
from toolcourse.content import RECORDINGS, ROOT, SOLUTIONS
from toolcourse.errors import CourseError
from toolcourse.models import Script
from toolcourse.models.recorded import read_recording
from toolcourse.settings import Endpoint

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


def test_a_rebuild_is_byte_identical():
    assert serialise(execute(notebook(load(LESSON), "solution"))) == SOLUTION.read_bytes()


def test_nbval_fails_on_one_changed_output(tmp_path):
    changed = tmp_path / SOLUTION.name
    changed.write_bytes(SOLUTION.read_bytes().replace(b"Python counts 15", b"Python counts 16"))
    command = [sys.executable, "-m", "pytest", "-q", "-c", ROOT / "pyproject.toml", changed]
    result = subprocess.run(command, capture_output=True)
    assert b"\n1 failed, " in result.stdout


@pytest.mark.parametrize("lesson", ["00_start_here", "16_measuring_tool_choice"])
def test_recording_again_keeps_what_a_lesson_replays_and_no_more(lesson, tmp_path, monkeypatch):
    monkeypatch.setattr(record, "RECORDINGS", tmp_path)
    path = Path(shutil.copy(RECORDINGS / f"{lesson}.json", tmp_path))
    before = read_recording(path)
    with serving(provider(Script("Nothing should be asked.").complete)) as url:
        assert (
            record.record(lesson, Endpoint(before[0]["model"], f"{url}/v1"), before[0]["settings"])
            == 0
        )
    assert sorted(map(json.dumps, read_recording(path))) == sorted(map(json.dumps, before))


def test_the_recorder_stores_what_the_endpoint_sent_and_no_key(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "RECORDINGS", tmp_path)
    sent = []

    def complete(body):
        sent.append(Script(f"Reply at temperature {body['temperature']}").complete(body))
        return sent[-1]

    with serving(provider(complete)) as url:
        endpoint = Endpoint("stand-in", f"{url}/v1", "sk-test")
        asked = [record.record(LESSON, endpoint, {"temperature": 0}) for _ in range(2)]
    text = (tmp_path / f"{LESSON}.json").read_text(encoding="utf-8")
    assert asked == [1, 0]
    assert [exchange["response"] for exchange in json.loads(text)["exchanges"]] == sent
    assert "sk-test" not in text and url not in text
