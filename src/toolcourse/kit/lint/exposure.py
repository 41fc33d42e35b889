"""Faults in what a tool gives away: secrets, error text and reach. No value is ever quoted."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from .code import Code
from .hints import is_injected
from .subject import Subject

CREDENTIAL = r"(api|access|secret|private|subscription)_?key|(api|access|auth|bearer|bot)_?token"
CREDENTIAL_NAME = re.compile(rf"(.*_)?({CREDENTIAL}|client_secret)", re.IGNORECASE)
SECRET_NAME = re.compile(
    rf"(.*[_-])?({CREDENTIAL}|api-key|secret|password|passwd|authorization)"
    r"|(?!.*(page|next|stop|start|end|eos|bos|pad|sep|mask|unk)_token)(.*_)?token",
    re.IGNORECASE,
)
URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^/\s@]+)@")
RUNS_ANYTHING = {"PythonREPLTool", "PythonAstREPLTool", "ShellTool"}


def plain_secret(it: Subject) -> Iterator[str]:
    for path, value in _settings(it.tool):
        is_named = SECRET_NAME.fullmatch(path.rpartition(".")[2])
        if isinstance(value, str) and value and (is_named or URL_PASSWORD.search(value)):
            yield f"`{path}` holds a secret as plain text, so printing the tool shows it."


def secret_argument(it: Subject) -> Iterator[str]:
    for name, schema in it.shown.items():
        default = schema.get("default")
        if SECRET_NAME.fullmatch(name) and isinstance(default, str) and default:
            yield f"The default of `{name}` is sent to the provider with every request."
        elif CREDENTIAL_NAME.fullmatch(name):
            yield f"The model is asked for `{name}`, so it must be told the secret or invent one."


def leaky_validation_handler(it: Subject) -> Iterator[str]:
    handler = it.tool.handle_validation_error
    if not callable(handler) or not _quotes_its_argument(handler):
        return
    hints = [each.annotation for code in it.codes for each in code.named.values()]
    if any(map(is_injected, hints)) or (it.schema and it.fields.keys() - it.shown.keys()):
        yield "The handler sends the error's whole text, which quotes the injected arguments."


def mute_validation_handler(it: Subject) -> Iterator[str]:
    if it.tool.handle_validation_error is True:
        yield 'The model is told only "Tool input validation error", not what to correct.'


def unconfined_tool(it: Subject) -> Iterator[str]:
    packages = ("langchain_community.", "langchain_experimental.")
    kinds = {
        kind.__name__ for kind in type(it.tool).__mro__ if kind.__module__.startswith(packages)
    }
    held = vars(it.tool)
    if kinds & RUNS_ANYTHING:
        yield "It runs whatever the model writes, with all of your program's rights."
    if "BaseFileToolMixin" in kinds and not held.get("root_dir"):
        yield "With no `root_dir`, it reaches every file that your program can."
    if "QuerySQLDatabaseTool" in kinds:
        parts = getattr(held.get("db"), "__dict__", {}).values()  # one is SQLAlchemy's engine
        url = next((part.url for part in parts if hasattr(part, "url")), None)
        # A server's grants, and a connection made by your own code, cannot be seen from here.
        if (
            url
            and url.drivername.startswith("sqlite")
            and url.database
            and "mode=ro" not in str(url)
        ):
            yield "It runs any statement, even `DROP TABLE`, on a file that is open for writing."


def _settings(owner: Any, where: str = "", depth: int = 3) -> Iterator[tuple[str, Any]]:
    """The values that printing it would show, each with its path."""
    if isinstance(owner, BaseModel):
        fields = type(owner).model_fields
        owner = {n: v for n, v in vars(owner).items() if n in fields and fields[n].repr}
    for name, value in owner.items() if isinstance(owner, dict) and depth else ():
        if isinstance(name, str) and name not in ("args_schema", "description"):
            yield where + name, value
            yield from _settings(value, f"{where}{name}.", depth - 1)


def _quotes_its_argument(handler: Any) -> bool:
    if handler in (str, repr):
        return True
    code = Code(handler)
    error = next(iter(code.named), None)
    for node in (node for value in code.returns for node in ast.walk(value)):
        if isinstance(node, ast.FormattedValue) and ast.unparse(node.value) == error:
            return True
        if isinstance(node, ast.Call) and ast.unparse(node) in (f"str({error})", f"repr({error})"):
            return True
    return False
