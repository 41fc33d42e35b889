"""`toolcourse lint`, on files as people write them."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from toolcourse import kit

GOOD = '''from langchain_core.tools import BaseTool, StructuredTool, tool

@tool
def word_count(text: str) -> int:
    """Count the words in a text."""
    raise SystemExit("called")
'''
BAD = '''from langchain_core.tools import tool

@tool
def deploy(config: str) -> str:
    """Deploy with the named configuration."""
'''
CLASSES = """from langchain_core.tools import BaseTool
from pydantic import BaseModel, SecretStr

class City(BaseModel):
    city: str

class Weather(BaseTool):
    args_schema: type[BaseModel] = City
    api_key: SecretStr
    def model_post_init(self, context): raise SystemExit("built")
    def _run(self, city: str): ...

class Rates(BaseTool):
    name: str = "rates"
    description: str = "Look up an exchange rate."
    args_schema: type[BaseModel] = City
    def __init__(self, table): self.table = table
    def _run(self, code: str): ...

class Unfinished(BaseTool):
    name: str = "unfinished"
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


@pytest.fixture
def found(toolcourse):
    def run(*args):
        code, said = toolcourse("lint", "--json", *args)
        rows = json.loads(said)
        assert code == any(row["level"] == "error" for row in rows)
        assert not list(Path().rglob("__pycache__"))
        assert "dummy-secret" not in said
        return {(Path(row["file"]).as_posix(), row["line"], row["rule"]) for row in rows}

    return run


@pytest.mark.slow
def test_text_gives_the_place_the_fix_and_the_lesson(toolcourse):
    write({"good.py": GOOD, "bad.py": BAD, "empty.py": ""})
    assert toolcourse("lint", "good.py") == (0, "1 tool, 0 errors, 0 warnings.\n")
    code, said = toolcourse("lint", "bad.py", "empty.py")
    assert code == 1
    assert said.startswith("bad.py:3: error [reserved-argument] deploy: ")
    assert "Fix: Rename it." in said and "(lesson 17)" in said
    assert "empty.py:1: warning [no-tools]" in said


def test_the_help_says_that_files_are_imported(toolcourse):
    assert "imports each file" in " ".join(toolcourse("lint", "--help")[1].split())
    assert toolcourse("lint", "missing.py")[0] == 2


@pytest.mark.slow
def test_a_noisy_file_with_siblings_and_lists(found):
    noisy = """import os, threading
from helper import deploy
from langchain_core.tools import Tool
print("dummy-secret"); os.write(1, b"raw")
threading.Thread(target=threading.Event().wait).start()
TOOLS = {"all": [deploy, Tool("two words", len, "Count the letters in a text.")]}
TOOLS["again"] = TOOLS
"""
    write({"app/email.py": noisy, "app/helper.py": BAD})
    assert found("app/email.py", "app/helper.py") == {
        ("app/email.py", 6, "tool-name"),
        ("app/helper.py", 3, "reserved-argument"),
    }


def test_a_module_of_a_package(found):
    write({"shop/__init__.py": "from . import tools", "shop/rates.py": "EUR = 1"})
    write({"shop/tools.py": f"{BAD}from .rates import EUR"})
    assert found("shop/tools.py") == {("shop/tools.py", 3, "reserved-argument")}


def test_classes_are_linted_without_being_built(found):
    write({"classes.py": CLASSES})
    assert found("classes.py") == {
        ("classes.py", 13, "broken-constructor"),
        ("classes.py", 13, "schema-mismatch"),
        ("classes.py", 20, "not-a-tool"),
    }


@pytest.mark.slow
def test_warnings_alone_succeed_and_strict_mode_is_an_option(found):
    write({"loose.py": GOOD.replace("text: str", "text")})
    assert found("loose.py") == {("loose.py", 3, "untyped-argument")}
    assert ("loose.py", 3, "strict-mode") in found("loose.py", "--strict-mode")


@pytest.mark.slow
def test_a_file_that_cannot_be_imported_is_an_error_at_its_line(found):
    files = {
        "raises.py": f"{BAD}API_KEY = 'dummy-secret'\nraise ValueError('refused: ' + API_KEY)",
        "invalid.py": f"{GOOD}StructuredTool(api_key='dummy-secret')",
        "exits.py": "import sys\nsys.exit(0)",
        "dies.py": "import os\nos._exit(0)",
        "syntax.py": "\n\ndef (",
    }
    write(files)
    failures = zip(files, [7, 7, 2, 1, 3], strict=True)
    assert found(*files) == {
        ("raises.py", 3, "reserved-argument"),
        *((name, line, "import-failed") for name, line in failures),
    }


@pytest.mark.slow
def test_a_file_that_hangs_is_given_up(found):
    write({"hangs.py": "import time\ntime.sleep(60)"})
    assert found("hangs.py", "--timeout", 1) == {("hangs.py", 1, "import-failed")}


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


WORK = "open('ran', 'w').close()\nanswer = deploy.invoke({'config': open('ran', 'w').name})\n"


def test_a_folder_is_searched_and_its_scripts_do_no_work(found):
    factory = "from langchain_core.tools import tool\ndef make(db):\n" + textwrap.indent(
        '@tool\ndef sums(text: str):\n    "Work out a sum."\n    return eval(text)\n', "    "
    )
    write({"app/script.py": BAD + WORK, "app/other.py": WORK, "app/test_it.py": BAD})
    write({"app/factory.py": factory, ".venv/lib.py": BAD})
    assert found(".") == {
        ("app/script.py", 3, "reserved-argument"),
        ("app/factory.py", 6, "code-injection"),
    }
    assert not Path("ran").exists()


def test_a_notebook_is_read_by_cell_and_does_no_work(toolcourse):
    write({"shop.ipynb": notebook("%pip install x\n!ls", BAD, WORK, "await deploy.ainvoke({})")})
    code, said = toolcourse("lint", "shop.ipynb")
    assert code == 1 and said.startswith("shop.ipynb:cell_2:3: error [reserved-argument]")
    assert said.endswith("1 tool, 1 error, 0 warnings.\n")
    assert not Path("ran").exists()


def test_tools_that_a_function_makes_are_linted_or_named(toolcourse):
    factories = """from langchain_core.tools import StructuredTool
def make(folder):
    open("ran", "w").close()
    about = "Read a file of the shop."
    def read(name: str): return open(folder + name).read()
    return StructuredTool.from_function(read, description=about)
def wrap(function): return StructuredTool.from_function(function)
"""
    write({"made.py": factories})
    code, said = toolcourse("lint", "made.py")
    assert "made.py:5: warning [any-path] read:" in said and "made.py:7: not checked" in said
    assert code == 0 and not Path("ran").exists()


def test_finding_no_tools_is_an_error(found):
    write({"app/plain.py": "x = 1"})
    assert found("app") == {("app", 1, "no-tools")}


def test_rules_are_ignored_by_a_project_an_option_or_a_comment(toolcourse, found):
    loose = GOOD.replace(
        "text: str) -> int:", "text, q: str):  # tool-lint: ignore[untyped-argument]"
    )
    write(
        {"pyproject.toml": '[tool.tool-lint]\nignore = ["reserved-argument"]', "a.py": loose + BAD}
    )
    assert found("a.py", "--ignore", "undescribed-argument") == set()
    write({"pyproject.toml": '[tool.tool-lint]\nignore = ["reserved"]'})
    code, said = toolcourse("lint", "a.py")
    assert code == 2 and "pyproject.toml: There is no rule `reserved`" in said


@pytest.mark.slow
def test_the_copied_kit_runs_with_no_course(tmp_path):
    shutil.copytree(Path(kit.__file__).parent, tmp_path / "shop/kit")
    files = {"toolcourse.py": "raise SystemExit(9)", "shop/__init__.py": "", "shop/tools.py": BAD}
    files |= {f"shop/{name}.py": f"import absent_sdk\n{GOOD}" for name in "ab"}
    write({tmp_path / name: text for name, text in files.items()})
    done = subprocess.run(
        [sys.executable, "-m", "shop.kit.lint", "--json", "shop", "shop.tools"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
    )
    missing, reserved = json.loads(done.stdout)
    assert (done.returncode, reserved["rule"]) == (1, "reserved-argument")
    assert missing["rule"] == "missing-dependency" and "`absent_sdk`" in missing["message"]
