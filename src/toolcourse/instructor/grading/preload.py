"""Imported first by every process that runs notebooks, to load the libraries that lessons use.

The fork server does this once for the whole class. No learner's code or file ever reaches it.
"""

import ast
import gc
import os
from contextlib import chdir, suppress
from pathlib import Path

from toolcourse.instructor.grading.notebooks import stock_code
from toolcourse.lessons import exercises_of, find_lesson


def load_libraries(lessons: list[str]) -> None:
    from toolcourse.instructor.grading.shell import shell
    from toolcourse.models import scripted_model
    from toolcourse.practice import app, server

    shell()
    scripted_model("Ready.").invoke("Ready?")
    app.services_app(server.SERVICES)
    for name in lessons:
        exercises_of(name)
        for cell in stock_code(find_lesson(name)):
            # A cell may hold a magic, or import a file that an earlier cell writes.
            with suppress(SyntaxError, ImportError):
                for node in ast.parse(cell).body:
                    if isinstance(node, ast.Import | ast.ImportFrom):
                        exec(ast.unparse(node), {})


if names := os.environ.pop("TOOLCOURSE_PRELOAD", "").split():
    with chdir(Path.home()):  # some libraries read a .env in the working folder as they load
        load_libraries(names)
    gc.freeze()  # so that a fork's garbage collector does not copy all of this
