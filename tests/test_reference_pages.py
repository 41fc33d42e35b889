"""Every Python block of the cheat sheet and the page of errors runs, and does as its page says."""

import ast
import asyncio
import inspect
import re
import socket
import sqlite3
from pathlib import Path

import pytest
from flask import request

from tests.providers.serving import provider, serving
from toolcourse import scripted_model
from toolcourse.content import ROOT
from toolcourse.kit import lint, run_tools
from toolcourse.models import Script
from toolcourse.practice import fail_next, fresh_world

SHEET = (ROOT / "docs/cheat-sheet.md").read_text(encoding="utf-8")
ERRORS = (ROOT / "docs/errors.md").read_text(encoding="utf-8")
INTRODUCTION, *ENTRIES = ERRORS.split("\n### ")


def blocks(text, language="python"):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text)


def heading(entry):
    return entry.partition("\n")[0]


def run(source, names):
    """Run a block as a notebook would: inside an event loop, and with top-level await."""

    async def cell():
        result = eval(compile(source, "<page>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
        if inspect.iscoroutine(result):
            await result

    asyncio.run(cell())


@pytest.fixture
def names(blank_settings):
    """The variables of a new notebook, in a world of its own."""
    names = {"__name__": "__main__"}
    with fresh_world():
        yield names
        for value in names.values():
            if isinstance(value, sqlite3.Connection):
                value.close()


@pytest.fixture
def save_env(blank_settings):
    """Write a working .env, then add a page's line with its port replaced by one of ours."""
    app = provider(Script("Hello.", repeat=True).complete)

    @app.before_request
    def refuse():
        if request.headers["Authorization"] != "Bearer right":
            return {"error": {"message": "wrong key"}}, 401
        if request.json["model"] != "small":
            return {"error": {"message": "no such model"}}, 404

    with serving(app) as address, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))  # held, but never listening
        ours = {"11434": address, "11343": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        sound = (
            f"TOOLCOURSE_MODEL=small\nTOOLCOURSE_API_KEY=right\nTOOLCOURSE_BASE_URL={address}/v1"
        )

        def save(line):
            line = re.sub(r"http://[\w.]+:(\d+)", lambda url: ours[url[1]], line)
            Path(".env").write_text(f"{sound}\n{line}", encoding="utf-8")

        yield save


def test_no_block_escapes_these_tests():
    assert SHEET.count("```") == 2 * len(blocks(SHEET))
    assert ERRORS.count("```") == 2 * len(blocks(ERRORS) + blocks(ERRORS, "ini"))


@pytest.mark.parametrize("entry", ENTRIES, ids=heading)
def test_an_entry_provokes_its_heading_and_fixes_it(entry, names, capsys, request):
    for block in blocks(INTRODUCTION):
        run(block, names)
    provoke, *fixes = blocks(entry)
    for line in blocks(entry, "ini"):
        save_env = request.getfixturevalue("save_env")
        save_env("")
        run(provoke, names)  # so that the line alone is to blame
        save_env(line)

    if heading(entry).startswith("`"):
        with pytest.raises(Exception) as raised:
            run(provoke, names)
        seen = f"{raised.typename}: {raised.value}"
    else:
        run(provoke, names)
        seen = capsys.readouterr().out
    (quoted,) = re.findall(r"`(.+?)`", heading(entry))
    assert re.search(".*".join(re.escape(part.strip()) for part in quoted.split("…")), seen, re.S)

    for fix in fixes:
        assert re.search(r"(?m)^assert ", fix), "A block that shows a fix must assert its result."
        run(fix, names)


@pytest.fixture
def sheet(names):
    for block in blocks(SHEET):
        run(block, names)
    return names


def test_the_cheat_sheet_is_one_page():
    assert len(SHEET.splitlines()) <= 110


def test_the_cheat_sheet_runs_sound_tools(sheet):
    assert sheet["run"].messages[2].text == "Order 3904 is shipped."
    assert sheet["state"]["messages"][2].text == "web-2 is degraded."
    assert not lint([sheet["server_health"], sheet["order_status"]])


def test_the_cheat_sheet_hides_a_fault_of_the_service(sheet):
    fail_next("servers", 500)
    said = sheet["server_health"].invoke({"server": "web-1"})
    assert said == "Error: the health check failed. Tell the user."


@pytest.mark.parametrize("forged", [{}, {"customer_id": "C-17"}])
def test_the_cheat_sheet_keeps_an_order_from_other_customers(sheet, forged):
    model = scripted_model({"name": "order_status", "args": {"order_id": 3904, **forged}}, "Sorry.")
    result = run_tools(model, [sheet["order_status"]], "3904?", injected={"customer_id": "C-18"})
    assert result.messages[2].status == "error" and result.messages[2].text.startswith("Error")
