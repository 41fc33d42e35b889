"""Faults in what a tool's code does: where the model's text goes, and what can hang or leak."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from .flow import Call, Flow
from .source import Place
from .subject import Subject
from .values import ARGUMENT, ERROR, Value

Faults = Iterator[tuple[str, Place]]

VERBS = r"(get|post|put|patch|delete|head|options|request|stream)"
REQUESTS = rf"requests(\.api|(\.sessions)?\.[Ss]ession)?\.{VERBS}"
URLOPEN = r"urllib\.request\.urlopen"
SYNC_HTTP = rf"{REQUESTS}|{URLOPEN}|httpx(\.Client)?\.{VERBS}"
HTTP = rf"{SYNC_HTTP}|(httpx\.AsyncClient|aiohttp(\.client)?\.ClientSession)\.{VERBS}"
PROCESS = r"subprocess\.(run|call|check_call|check_output)"
SYNC_SHELL = r"(os|posix|nt)\.(system|popen)|subprocess\.get(status)?output"
SHELL = rf"{SYNC_SHELL}|asyncio(\.subprocess)?\.create_subprocess_shell"
BLOCKS = rf"time\.sleep|builtins\.input|{SYNC_HTTP}|{PROCESS}|{SYNC_SHELL}"
RUNS_CODE = r"builtins\.(eval|exec)|_?pickle\.loads|sympy\.(.*\.)?(sympify|parse_expr)"
INTERPRETER = (
    r"(\S*[/\\])?((ba|z|da)?sh|cmd|powershell|pwsh|python[\d.]*)(\.exe)? (-l?c|/c|-Command) "
)
RUNS_SQL = r"(?i)\w*(execute|query|sql|fetch)\w*|text|run|raw"
SQL = re.compile(
    r"\s*(select\b.*\bfrom|with\b.*\bselect|(insert|replace)\b.*\binto|update\b.*\bset"
    r"|delete\s+from|(create|drop|alter)\s+(table|view|index)|pragma)\b",
    re.IGNORECASE | re.DOTALL,
)
WHOLE_QUERY = re.compile(rf"\b(from|as)\s*\(\s*{ARGUMENT.pattern}\s*\)", re.IGNORECASE)
CHOSEN_HOST = re.compile(rf"(https?://)?{ARGUMENT.pattern}(?!\.\w)")
OPENS_FILE = (
    r"(builtins|_?io|aiofiles)\.open|(os|posix|nt)\.(remove|unlink|rmdir|rename|listdir|scandir)"
    r"|shutil\.(rmtree|move|copy\w*)"
)
PATH_METHODS = r"(read|write)_(text|bytes)|open|unlink|rmdir|rename|iterdir"


def code_injection(it: Subject) -> Faults:
    def code(call: Call) -> str:
        return call.argument(0).text if re.fullmatch(RUNS_CODE, call.name) else ""

    return _reaching(it, code, "is run as Python, with all of your program's rights")


def shell_injection(it: Subject) -> Faults:
    def command(call: Call) -> str:
        given = call.argument(0, "args", "cmd", "command")
        if re.fullmatch(rf"{PROCESS}|subprocess\.Popen", call.name):
            if call.keywords.get("shell", Value()).text == "True":
                return given.text
            return given.item(2).text if re.match(INTERPRETER, given.text) else ""
        return given.text if re.fullmatch(SHELL, call.name) else ""

    return _reaching(it, command, "reaches a shell, so it can run any command")


def sql_injection(it: Subject) -> Faults:
    def statement(call: Call) -> str:
        text = call.argument(0, "sql", "query", "statement").text
        # A tool that takes a whole query means to, and relies on the database's own limits.
        is_built = re.fullmatch(RUNS_SQL, call.word) and SQL.match(text)
        return WHOLE_QUERY.sub("", text) if is_built else ""

    return _reaching(it, statement, "is pasted into SQL, so it can change the statement")


def url_injection(it: Subject) -> Faults:
    def address(call: Call) -> str:
        return "" if CHOSEN_HOST.match(_url(call)) else _url(call)

    return _reaching(it, address, "is pasted into a URL, so `../`, `?` or `&` changes the request")


def any_url(it: Subject) -> Faults:
    def host(call: Call) -> str:
        return found[0] if (found := CHOSEN_HOST.match(_url(call))) else ""

    return _reaching(it, host, "chooses the host, so it can reach your private network")


def any_path(it: Subject) -> Faults:
    def path(call: Call) -> str:
        if call.owner.name.startswith("pathlib") and re.fullmatch(PATH_METHODS, call.word):
            return call.owner.text
        return call.argument(0, "file", "path").text if re.fullmatch(OPENS_FILE, call.name) else ""

    return _reaching(it, path, "is used as a path, so it can reach any file that your program can")


def blocking_call(it: Subject) -> Faults:
    for call in _calls(it):
        if call.on_loop and re.fullmatch(BLOCKS, call.name):
            yield f"`{_short(call)}` blocks the event loop, so every other task waits.", call.place


def no_timeout(it: Subject) -> Faults:
    for call in _calls(it):
        if not re.fullmatch(HTTP, call.name) or None in call.keywords:  # `**options` may hold one
            continue
        is_urlopen = re.fullmatch(URLOPEN, call.name)
        timeout = call.keywords.get("timeout") or (is_urlopen and call.args[2:] and call.args[2])
        has_no_default = is_urlopen or re.fullmatch(REQUESTS, call.name)
        if timeout.text == "None" if timeout else has_no_default:
            yield f"`{_short(call)}` has no timeout, so it can wait for ever.", call.place


def leaky_error(it: Subject) -> Faults:
    for flow in _flows(it):
        for value in flow.sent:
            has_artifact = it.tool.response_format == "content_and_artifact"
            for error in ERROR.findall((value.item(0) if has_artifact else value).text):
                told = (
                    "The model is sent an error's own text, which can hold a key, a URL or a path."
                )
                yield told, flow.handed_on[error]


def _reaching(it: Subject, text_of: Callable[[Call], str], outcome: str) -> Faults:
    """One fault for each call that is the first to be given an argument in this way."""
    for flow in _flows(it):
        seen: set[str] = set()
        for call in flow.calls:
            if names := [name for name in call.unvetted(text_of(call)) if name not in seen]:
                seen.update(names)
                listed = ", ".join(f"`{name}`" for name in names)
                yield f"The model's text in {listed} {outcome}.", call.place


def _url(call: Call) -> str:
    text = call.argument(int(call.word in ("request", "stream")), "url").text
    # A client that cannot be seen is known by its verb and the look of its address.
    looks_like_one = (
        re.fullmatch(VERBS, call.word) and not call.name and re.match(r"\??/\w|http", text)
    )
    return text if looks_like_one or re.fullmatch(HTTP, call.name) else ""


def _short(call: Call) -> str:
    return f"{call.name.partition('.')[0]}.{call.name.rpartition('.')[2]}".removeprefix("builtins.")


def _calls(it: Subject) -> list[Call]:
    return [call for flow in _flows(it) for call in flow.calls]


@lru_cache(maxsize=1)  # each rule asks in turn
def _flows(it: Subject) -> list[Flow]:
    shown = {name: schema for name, schema in it.shown.items() if not it.has_validator(name)}
    arguments = {name: Value.argument(name, schema) for name, schema in shown.items()}
    flows = []
    for code in it.codes:
        first = next(iter(code.named), None)
        if first and len(it.shown) == 1 and not it.passes_by_name:  # as `Tool` passes its one value
            arguments = {first: Value.argument(first, *shown.values())} if shown else {}
        flows.append(Flow.of(code, arguments))
    return flows
