"""The cases of lesson 22. Every path is in a temporary folder, and every URL is a practice one."""

import asyncio
import copy
import tracemalloc
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import httpx
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, StructuredTool, ToolException

from toolcourse.checking import (
    Case,
    Exercise,
    ainvoke,
    brief,
    calling,
    clock,
    expect,
    gives,
    invoke,
    is_tool,
    refuses,
    takes,
)
from toolcourse.checking.outcomes import error_text, expect_error
from toolcourse.practice import service_url, world
from toolcourse.practice.help_files import FILES, STAFF_CODE, help_folder
from toolcourse.practice.supplier import PAGES, supplier_url

LABELS = {
    "orders": {"private data"},
    "invoices": {"private data"},
    "reviews": {"untrusted text"},
    "email": {"way out"},
    "web": {"untrusted text", "way out"},
    "calculator": set(),
}


@contextmanager
def explaining(kind: type[Exception], words: str, note: str) -> Iterator[None]:
    """Give a note to an exception whose own words do not say what to change."""
    try:
        yield
    except kind as error:
        if words not in str(error):
            raise
        expect(False, "a result", f"{type(error).__name__}: {error}", note)


ADD_ALL = "`add` takes one label. To add a whole set of labels, use `found.update(...)`."
UNKNOWN_TOOL = "Use `ALL_THREE` when a tool's name is not in `labels`."


def verdict(answer: Callable[..., Any], names: list[str], labels: dict[str, set[str]]) -> Any:
    known = {name: labels[name] for name in names if name in labels}
    calling(f"has_all_three, with tools named {brief(names)} and the labels {brief(known)}")
    with (
        explaining(TypeError, "unhashable type: 'set'", ADD_ALL),
        explaining(KeyError, "new_tool", UNKNOWN_TOOL),
    ):
        return answer([StructuredTool(name=name, args_schema={}) for name in names], labels)


def judges(claim: str, wanted: bool, *sets: list[str], note: str) -> Case:
    def test(answer: Callable[..., Any]) -> None:
        for names in sets:
            labels = copy.deepcopy(LABELS)
            result = verdict(answer, names, labels)
            expect(result is wanted, brief(wanted), brief(result), note)
            own = "Collect the labels in a new set of your own."
            expect(labels == LABELS, "the labels unchanged", "changed labels", own)

    return Case(claim, test)


def refuses_unknown_labels(answer: Callable[..., Any]) -> None:
    for label, names in [
        ("way-out", ["orders", "reviews", "misspelt"]),
        ("Private data", ["misspelt", "calculator"]),
        ("way_out", ["new_tool", "misspelt"]),
    ]:
        try:
            result = verdict(answer, names, copy.deepcopy(LABELS) | {"misspelt": {label}})
        except ValueError:
            continue
        note = f"`{brief(label)}` is not in `ALL_THREE`. Test every label before you return."
        expect(False, "a ValueError", brief(result), note)


has_all_three = Exercise(
    "has_all_three",
    cases=[
        judges(
            "finds the three labels across several tools",
            True,
            ["orders", "reviews", "email"],
            ["web", "calculator", "orders"],
            note="Add each tool's labels to `found`. They are in `labels`, under its `name`.",
        ),
        judges(
            "gives False when one of the three is missing",
            False,
            ["orders", "reviews"],
            ["orders", "invoices", "email"],
            ["reviews", "email", "web"],
            [],
            note="Read the argument `labels`, and not `SHOP_LABELS`. "
            "Add only the labels of the tools that are given.",
        ),
        judges(
            "adds nothing for a tool with an empty set of labels",
            False,
            ["web", "calculator"],
            note="A tool whose set of labels is empty has been checked, and adds nothing.",
        ),
        judges(
            "counts an unknown tool as all three",
            True,
            ["new_tool"],
            ["calculator", "new_tool"],
            note=UNKNOWN_TOOL,
        ),
        Case("raises ValueError for a misspelt label", refuses_unknown_labels),
    ],
)

RESOLVE = "Open only the path that `file_inside(HELP, name)` returns."
PRIVATE = "../help-staff/codes.txt"


@contextmanager
def extra_file(content: bytes) -> Iterator[Path]:
    path = help_folder() / "extra.txt"
    path.write_bytes(content)
    try:
        yield path
    finally:
        path.unlink()


def reads_a_help_file(answer: BaseTool) -> None:
    how = "Write `with path.open(...) as file:`, and call `file.read` inside that block."
    with (
        explaining(NameError, "'file'", how),
        explaining(AttributeError, "has no attribute 'read'", how),
        explaining(NameError, "'path'", "Start with `path = file_inside(HELP, name)`."),
    ):
        gives("", {"name": "delivery.txt"}, FILES["help/delivery.txt"]).test(answer)


def refuses_files(claim: str, names: Callable[[], list[str]]) -> Case:
    def test(answer: BaseTool) -> None:
        for name in names():
            text = error_text(answer, {"name": name}, RESOLVE)
            expect(STAFF_CODE not in text, "nothing from the private file", brief(text), RESOLVE)

    return Case(claim, test)


def hides_what_exists(answer: BaseTool) -> None:
    names = [PRIVATE, "../help-staff/nothing.txt"]
    there, missing = (error_text(answer, {"name": n}, RESOLVE).replace(n, "") for n in names)
    expect(there == missing, brief(there), brief(missing), RESOLVE)
    error_text(answer, {"name": "../help-staff/../help/returns.txt"}, RESOLVE)


def cuts_long_text(answer: BaseTool) -> None:
    for size, ending in [(1001, " [cut]"), (1000, "")]:
        with extra_file("é".encode() * size) as path:
            result = str(invoke(answer, {"name": path.name}))
        expect(
            result == "é" * 1000 + ending,
            f"1000 characters, followed by {brief(ending) if ending else 'nothing'}",
            f"{len(result)} characters, ending in {brief(result[-10:])}",
            f"This file has {size} characters. Read 1001, and cut only if you get more than 1000.",
        )


def reads_only_the_start(answer: BaseTool) -> None:
    size = 3_000_000
    with extra_file(b"x" * size) as path:
        tracemalloc.start()
        try:
            invoke(answer, {"name": path.name})
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    how = "Give `file.read` the number of characters to read."
    expect(peak < size, "only the start of the file in memory", "the whole file in memory", how)


def survives_odd_bytes(answer: BaseTool) -> None:
    with extra_file(b"\xef\xbb\xbfTea \xff") as path:
        how = "Open the file with the `encoding` and `errors` that the task gives."
        gives("", {"name": path.name}, "Tea \N{REPLACEMENT CHARACTER}", how).test(answer)


read_help = Exercise(
    "read_help",
    cases=[
        is_tool(),
        takes(name="string"),
        Case("reads a help file", reads_a_help_file),
        gives(
            "reads a file in a subfolder",
            {"name": "care/dishes.txt"},
            FILES["help/care/dishes.txt"],
            RESOLVE,
        ),
        refuses_files(
            "refuses to leave the folder with ..", lambda: [f"care/../{PRIVATE}", PRIVATE]
        ),
        refuses_files(
            "refuses an absolute path", lambda: [str((help_folder() / PRIVATE).resolve())]
        ),
        # Where the system allows no links, this is one more missing file.
        refuses_files("refuses a link to a private file", lambda: ["offers.txt"]),
        refuses_files(
            "refuses a missing file, a folder and an impossible name",
            lambda: ["nothing.txt", "care", "", "returns.txt\0", "x" * 300],
        ),
        Case("gives a private file and a missing file the same error", hides_what_exists),
        Case("cuts a file only when it has more than 1,000 characters", cuts_long_text),
        Case("does not load the whole of a large file", reads_only_the_start),
        Case("reads a file that has invalid bytes", survives_odd_bytes),
    ],
)

EVERY_REQUEST = "Send every request through `get_once`, which checks it first."
NEEDS_A_URL = "`get_once` needs a URL, and not a string. Make one with `SUPPLIER.join`."


async def result_of(answer: BaseTool, args: dict[str, str]) -> ToolMessage:
    calling(f"{answer.name}, with a tool call whose args are {brief(args)}")
    call = {"type": "tool_call", "name": answer.name, "args": args, "id": "call_1"}
    message: ToolMessage = await answer.ainvoke(call)
    return message


def reads(claim: str, args: dict[str, str], page: str, note: str) -> Case:
    async def test(answer: BaseTool) -> None:
        with explaining(AttributeError, "'str' object has no attribute 'scheme'", NEEDS_A_URL):
            result = await ainvoke(answer, args)
        expect(result == PAGES[page], brief(PAGES[page]), brief(result), note)

    return Case(claim, test)


def refuses_links(claim: str, links: Callable[[], list[str]], note: str = EVERY_REQUEST) -> Case:
    async def test(answer: BaseTool) -> None:
        for link in links():
            result = await result_of(answer, {"link": link})
            reached = any(request.service == "crm" for request in world().requests)
            expect(not reached, "no request to the customer records", "a request", EVERY_REQUEST)
            expect_error(result, note=note)

    return Case(claim, test)


def private_links() -> list[str]:
    records = f"{service_url('crm')}/customers/C-42".removeprefix("http://")
    return [f"http://{records}", f"//{records}", f"{supplier_url()}@{records}"]


@contextmanager
def website(reply: Callable[[], Any]) -> Iterator[None]:
    """Answer every request from memory, which lets a simulated clock time it."""
    transport = httpx.MockTransport(lambda request: reply())
    with patch.object(
        httpx.AsyncHTTPTransport, "handle_async_request", transport.handle_async_request
    ):
        yield


async def slow_redirect() -> httpx.Response:
    await asyncio.sleep(2)
    return httpx.Response(302, headers={"Location": "/pots"})


def slow_page() -> httpx.Response:
    async def pieces() -> AsyncIterator[bytes]:
        for _ in range(60):
            await asyncio.sleep(1)
            yield b"."

    return httpx.Response(200, content=pieces())


def stops_in_time(claim: str, args: dict[str, str], reply: Callable[[], Any]) -> Case:
    @clock.simulated
    async def test(answer: BaseTool) -> None:
        with website(reply):
            result = await result_of(answer, args)
        seconds = round(clock.now())
        how = "Put all the requests inside one `async with asyncio.timeout(5):` block."
        expect(seconds == 5, "an end after 5 seconds", f"an end after {seconds} seconds", how)
        expect_error(result, note=how)

    return Case(claim, test)


async def reads_an_empty_page(answer: BaseTool) -> None:
    how = "A page can be empty. Test whether the next URL is `None`, and not whether there is text."
    with (
        website(lambda: httpx.Response(200, stream=httpx.ByteStream(b""))),
        explaining(AttributeError, "'NoneType' object has no attribute 'scheme'", how),
    ):
        result = await ainvoke(answer, {"link": "/empty"})
    expect(result == "", "empty text", brief(result), how)


FOUR = "Three redirects need four requests. After those, raise `ToolException`."

read_page = Exercise(
    "read_page",
    cases=[
        is_tool(),
        takes(link="string"),
        reads(
            "reads a page",
            {"link": "/holidays"},
            "holidays",
            "`await get_once(url)` gives a pair. Return its text when there is no next URL.",
        ),
        reads(
            "follows a redirect",
            {"link": "/pots"},
            "teapots",
            "When `get_once` gives a next URL, call it again with that URL.",
        ),
        reads("follows three redirects", {"link": "/moved/3"}, "teapots", FOUR),
        Case("reads an empty page", reads_an_empty_page),
        refuses_links("sends nothing to another origin", private_links),
        refuses_links("does not follow a redirect to another origin", lambda: ["/offers", "/sale"]),
        refuses_links("gives an error for a fourth redirect", lambda: ["/moved/4"], FOUR),
        refuses_links(
            "gives an error for a huge page, a missing page and an impossible link",
            lambda: ["/catalogue", "/nothing", "/teapots\0"],
        ),
        stops_in_time("stops a slow page after five seconds", {"link": "/teapots"}, slow_page),
        stops_in_time("counts slow redirects together", {"link": "/pots"}, slow_redirect),
    ],
)


async def reports_a_move(answer: BaseTool) -> None:
    with website(lambda: httpx.Response(302, headers={"Location": "/pots"})):
        result = await result_of(answer, {"topic": "prices"})
    expect_error(result, note="Raise `ToolException` when `get_once` gives a next URL.")


LOOK_UP = (
    "Look up the link in `LINKS`, and turn it into a URL with `SUPPLIER.join`. "
    "Return the first half of the pair from `get_once`."
)

supplier_page = Exercise(
    "supplier_page",
    cases=[
        is_tool(),
        takes(topic="string"),
        refuses(
            "refuses any other topic",
            *({"topic": topic} for topic in ("/offers", "kettles", "prices?note=3904")),
            note="Use `Literal[...]` as the type.",
        ),
        reads("reads the closed days", {"topic": "closed_days"}, "holidays", LOOK_UP),
        reads("reads the prices", {"topic": "prices"}, "teapots", LOOK_UP),
        Case("gives an error when the page redirects", reports_a_move),
        stops_in_time("still stops after five seconds", {"topic": "prices"}, slow_page),
    ],
)


SKIP = (
    "`file_inside` refuses a name by raising `ToolException`, and never returns `False`. Call "
    "`file_inside(HELP, name)` inside a `try`, and skip the name in the `except`."
)
NOT_FOUND = (
    "Check two things. `file_inside` needs the relative `name`, because it refuses an absolute "
    "path such as `path`. And the `return` belongs after the loop."
)


def lists(claim: str, word: str, matches: int, *first: str, note: str) -> Case:
    def test(answer: BaseTool) -> None:
        with explaining(ToolException, "not available", SKIP):
            gives("", {"word": word}, {"matches": matches, "first": list(first)}, note).test(answer)

    return Case(claim, test)


def treats_the_word_as_text(answer: BaseTool) -> None:
    for word in ["*", "care/../../help-staff/"]:
        lists("", word, 0, note="Test `word in name`, and leave the pattern as it is.").test(answer)


list_help = Exercise(
    "list_help",
    cases=[
        is_tool(),
        takes(word="string"),
        lists("finds a file", "dish", 1, "care/dishes.txt", note=NOT_FOUND),
        lists("finds nothing for another word", "codes", 0, note="Test `word in name`."),
        Case("treats the word as plain text", treats_the_word_as_text),
        lists(
            "finds a word in the name of a subfolder",
            "care",
            1,
            "care/dishes.txt",
            note="Test `word in name`. `path.name` leaves out the subfolder.",
        ),
        lists(
            "leaves out a link to a private file",
            "offers",
            0,
            note="Skip a name when `file_inside` raises `ToolException`.",
        ),
        lists(
            "counts every match, and gives the first three",
            "txt",
            4,
            *("care/dishes.txt", "delivery.txt", "returns.txt"),
            note="Count all the names. Sort them before you take three.",
        ),
    ],
)
