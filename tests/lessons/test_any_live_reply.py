"""No cell crashes, whatever a live model replies, in whichever wire format."""

import json
import re
from contextlib import ExitStack
from itertools import cycle

import pytest

from authoring.source import lesson_names, load, notebook
from tests.notebook_session import code_cells, session
from tests.providers import WIRES, Stop, stand_in

pytestmark = pytest.mark.slow

GUESSES = {"string": "x", "integer": 0, "number": -1, "boolean": True, "array": [], "object": {}}


def guess(function):
    arguments = function["parameters"].get("properties") or {}
    args = {name: GUESSES.get(str(spec.get("type")).lower()) for name, spec in arguments.items()}
    return {"name": function["name"], "args": args}


# Each takes the tools on offer. All but the first call tools for ever.
MANNERS = {
    "silent": lambda tools: "",
    "guessing": lambda tools: [guess(function) for function in tools],
    "confused": lambda tools: [
        {"name": "no_such_tool", "args": {"x": 1}},
        *({"name": function["name"], "args": {"invented": [1]}} for function in tools[:2]),
    ],
    "garbled": lambda tools: [
        {"name": function["name"], "args": args, "id": None}
        for function in tools[:1]
        for args in ('{"cut": "of', json.dumps('{"encoded": "twice"}'))
    ],
}


def manner(name):
    return lambda asked: MANNERS[name](asked.tools)


def usual():
    """Calls, then an answer, and so on."""
    turns = cycle([manner("guessing"), lambda asked: "It is done."])
    return lambda asked: next(turns)(asked)


# Every wire carries a usual conversation, and one of the ways in which a model goes wrong.
FAULTS = {
    "chat_completions": manner("garbled"),
    "responses": manner("guessing"),
    "anthropic": Stop("", "refusal"),
    "gemini": manner("confused"),
    "ollama": manner("silent"),
}
# The worked solutions are known to pass, and checking them again would take most of the time.
NO_CHECKS = "import toolcourse; toolcourse.check = toolcourse.solved = lambda *names: True"


@pytest.fixture(scope="module")
def servers():
    with ExitStack() as stack:
        yield {wire: stack.enter_context(stand_in(wire, repeat=True)) for wire in WIRES}


def sources(lesson):
    """The solution's cells, including those that send requests only when told to."""
    cells = code_cells(notebook(load(lesson), "solution"))
    return [cell.source.replace("send=False", "send=True") for cell in cells]


def is_live(lesson):
    return re.search(r"\b(chat_model|try_it)\(", "".join(sources(lesson)))


@pytest.mark.parametrize("lesson", [name for name in lesson_names() if is_live(name)])
def test_no_cell_crashes(lesson, servers):
    with session() as run:
        run(NO_CHECKS)
        for wire, server in servers.items():
            for kind, reply in {"usual": usual(), "faulty": FAULTS[wire]}.items():
                server.replies, server.requests = [reply], []
                run(f"%reset -f\n__import__('os').environ.update({server.settings})")
                for source in sources(lesson):
                    run(f"{source}\n# the model is {kind}, on {wire}")
                assert server.requests, f"No cell asked the live model, on {wire}."
