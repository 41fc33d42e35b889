"""The generated notebooks are current, give nothing away, and give nbval no false pass."""

import ast
import dis
import inspect
import re
from collections import defaultdict

import nbformat
import pytest

from authoring.source import lesson_names, load, notebook, serialise
from tests.notebook_session import code_cells, text_of
from toolcourse.checking.cells import bound_by, has_gap
from toolcourse.content import NOTEBOOKS, SOLUTIONS
from toolcourse.lessons import exercises_of, find_lesson

pytestmark = pytest.mark.parametrize("lesson", lesson_names())

MACHINE = re.compile(r"ipykernel_\d|127\.0\.0\.1:(?!11434)\d|/tmp/|site-packages| at 0x[0-9a-f]{6}")


def solved(lesson):
    return nbformat.read(SOLUTIONS / f"{lesson}.ipynb", as_version=4)


def test_the_notebooks_are_not_stale(lesson):
    source = load(lesson)
    assert (NOTEBOOKS / f"{lesson}.ipynb").read_bytes() == serialise(notebook(source, "starter"))
    assert find_lesson(lesson) == source.entry
    assert [task.hints for task in find_lesson(lesson).exercises] == [
        t.hints for t in source.exercises
    ]
    stored = solved(lesson)
    for cell in code_cells(stored):
        cell.outputs, cell.execution_count = [], None
    assert serialise(stored) == serialise(notebook(source, "solution"))


def test_no_answer_is_in_the_learners_notebook(lesson):
    learners = nbformat.read(NOTEBOOKS / f"{lesson}.ipynb", as_version=4)
    everything = "\n".join(cell.source for cell in learners.cells)
    assert not any(cell.outputs for cell in code_cells(learners))
    for each in load(lesson).assignments:
        assert each.task.explanation not in everything and each.task.hints[-1] not in everything
        assert each.solution not in everything
        if has_gap(each.task.starter):  # a repair starts as nearly its solution, and a gap may not
            starter, solution = map(statements, (each.task.starter, each.solution))
            assert len(solution - starter) >= len(solution) / 4, each.task.name


def statements(source):
    simple = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Return, ast.Raise, ast.Assert)
    return {ast.dump(node) for node in ast.walk(ast.parse(source)) if isinstance(node, simple)}


def test_nbval_compares_every_cell(lesson):
    for number, cell in enumerate(code_cells(solved(lesson)), 1):
        assert cell.execution_count == number
        assert not cell.metadata
        assert not re.search("NBVAL_|PYTEST_VALIDATE", cell.source)


def test_stored_outputs_are_clean_and_every_check_passed(lesson):
    for cell in code_cells(solved(lesson)):
        assert not MACHINE.search(text_of(cell)), cell.source
        assert not any(o.output_type == "error" or o.get("name") == "stderr" for o in cell.outputs)
        if cell.id.startswith("answer-"):
            assert re.search(r"(?m)^Passed", text_of(cell))
        if cell.id.startswith("try-"):
            assert not re.search("Pass the exercise|on record|stops here", text_of(cell))


def test_the_lesson_keeps_to_the_pattern(lesson):
    source = load(lesson)
    prose = [
        cell.source for cell in notebook(source, "solution").cells if cell.cell_type == "markdown"
    ]
    assert "you will be able to" in source.opening.source
    assert "## Key points" in source.parts[-1].source
    assert {task.name for task in source.exercises} == exercises_of(lesson).keys()
    assert all(number < lesson[:2] for number in source.needs)
    for exercise in source.exercises:
        assert len(exercises_of(lesson)[exercise.name].cases) >= 3
    for paragraph in "\n\n".join(prose).split("\n\n"):
        assert re.sub(r"`[^`]*`", "", paragraph).count("$") < 2, "two dollar signs become maths"


def test_the_lesson_fits_its_budget(lesson):
    minutes = load(lesson).minutes
    if lesson < "09":
        assert minutes <= 50 and sum(load(name).minutes for name in lesson_names()[:9]) <= 360
    else:
        assert minutes <= 60 or lesson[:2] in ("17", "18")


def used_by(source):
    """The global names that a cell reads, at its top level or inside its functions."""
    names, blocks = set(), [compile(source, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)]
    while blocks:
        block = blocks.pop()
        loads = ("LOAD_GLOBAL", "LOAD_NAME")
        names |= {i.argval for i in dis.get_instructions(block) if i.opname in loads}
        blocks += filter(inspect.iscode, block.co_consts)
    return names


@pytest.mark.parametrize("edition", ["starter", "solution"])
def test_rerunning_a_cell_cannot_replace_what_an_answer_relies_on(lesson, edition):
    cells = code_cells(notebook(load(lesson), edition))
    homes = defaultdict(list)
    for cell in cells:
        for name in bound_by(cell.source):
            homes[name].append(cell)
    for cell in cells:
        for name in used_by(cell.source) | bound_by(cell.source):
            if cell.id.startswith("answer-"):
                assert len(homes[name]) <= 1, f"{cell.id} relies on {name}, which two cells define"
            for home in homes[name]:
                may_use = home is cell or cell.id.startswith(("try-", "answer-"))
                assert may_use or not home.id.startswith(("answer-", "try-")), f"{cell.id}: {name}"
