"""From lesson 03 on, every tool that a solution defines passes the linter."""

import json

import pytest

from authoring.source import lesson_names, load, notebook
from tests.notebook_session import code_cells, session

# Tools are noted as they are built, which also finds those that a solution's factory or class
# makes only when its check runs.
WATCH = """
import json as __json, sys as __sys
from langchain_core.tools import BaseTool as __BaseTool

def __watch(init=__BaseTool.__init__):
    def noting(self, **fields):
        init(self, **fields)
        __built.append(self)

    __BaseTool.__init__ = noting

def __report():
    from toolcourse.kit import lint
    from toolcourse.kit.lint.subject import Subject

    def is_the_solutions(each):
        return any(code.file == __file for code in Subject(each, False).codes)

    tools = __direct + [each for each in __built if is_the_solutions(each)]
    findings = {str(finding) for each in tools for finding in lint([each])}
    print(__json.dumps({"tools": len(tools), "findings": sorted(findings)}))

__built = []
__watch()
"""
BEFORE = "__built.clear()"
AFTER = "__file, __direct = __sys._getframe().f_code.co_filename, list(__built)"


@pytest.mark.slow
@pytest.mark.parametrize("lesson", [name for name in lesson_names() if name >= "03"])
def test_the_finished_tools_are_clean(lesson):
    findings = []
    with session() as run:
        run(WATCH)
        for cell in code_cells(notebook(load(lesson), "solution")):
            if not cell.id.startswith("answer-"):
                run(cell.source)
            else:
                solution = cell
                code, _, check = cell.source.rpartition("\n")
                run(f"{BEFORE}\n{code}\n{AFTER}")
                run(check)
                report = json.loads(run("__report()"))
                assert report["tools"] or "\n@tool" not in f"\n{solution.source}", solution.id
                findings += [f"{solution.id}: {finding}" for finding in report["findings"]]
    assert not findings, "\n".join(findings)
