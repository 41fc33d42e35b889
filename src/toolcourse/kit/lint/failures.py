"""Say why a file could not be loaded, with no secret in the words."""

import os
import re
import sys
import traceback
from pathlib import Path

from pydantic import ValidationError

from .exposure import SECRET_NAME, URL_PASSWORD
from .rules import RULES, Finding
from .source import CELL, Place

KEY_SHAPED = re.compile(r"\b(sk|pk|ghp|xox\w)[-_][\w-]{6,}")


def failure(error: BaseException, path: Path) -> Finding:
    """A finding at the last line of this file that led to the error."""
    spots = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        spots.append((error.filename or "", error.lineno))
    own = [(file, line or 1) for file, line in spots if file.partition(CELL)[0] == str(path)]
    file, line = own[-1] if own else (str(path), 1)
    if missing := _missing(error):
        rule, text = "missing-dependency", f"`{missing}` is not installed for {sys.executable}."
    else:
        rule, text = "import-failed", f"Importing the file raised {_told(error)}"
    return RULES[rule].finding(text, place=Place(file, line, line))


def _missing(error: BaseException | None) -> str:
    """The package whose absence caused the error. Libraries often raise their own over it."""
    for each in (error, error and (error.__cause__ or error.__context__)):
        if isinstance(each, ModuleNotFoundError) and each.name and isinstance(error, ImportError):
            parent = getattr(sys.modules.get(each.name.partition(".")[0]), "__file__", None)
            # Inside a package that is there, the name is wrong. A namespace has no file.
            return "" if parent else each.name
    return ""


def _told(error: BaseException) -> str:
    """An error in one line, without any value that is known to be a secret."""
    text = str(error).strip()
    if isinstance(error, ValidationError):  # its own text quotes the input
        text = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    scopes = [os.environ, *(s for frame in frames for s in (frame.f_locals, frame.f_globals))]
    secrets = {*URL_PASSWORD.findall(text)} | {
        value
        for scope in scopes
        for name, value in list(scope.items())
        if type(value) is str and len(value) > 3
        if SECRET_NAME.fullmatch(str(name)) or str(name).endswith("KEY")
    }
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "***")
    text = KEY_SHAPED.sub("***", text).partition("\n")[0][:300]
    return f"{type(error).__name__}: {text}" if text else type(error).__name__
