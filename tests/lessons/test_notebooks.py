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
from toolcourse.content import NOTEBOOKS, SOLUTIONS
from toolcourse.lessons import exercises_of

pytestmark = pytest.mark.parametrize("lesson", lesson_names())

MACHINE = re.compile(r"ipykernel_\d|127\.0\.0\.1:(?!11434)\d|/tmp/|site-packages| at 0x[0-9a-f]{6}")


def solved(lesson):
    return nbformat.read(SOLUTIONS / f"{lesson}.ipynb", as_version=4)


def test_the_notebooks_are_not_stale(lesson):
    source = load(lesson)
    assert (NOTEBOOKS / f"{lesson}.ipynb").read_bytes() == serialise(notebook(source, "starter"))
    stored = solved(lesson)
    for cell in code_cells(stored):
        cell.outputs, cell.execution_count = [], None
    assert serialise(stored) == serialise(notebook(source, "solution"))


def test_no_answer_is_in_the_learners_notebook(lesson):
    learners = nbformat.read(NOTEBOOKS / f"{lesson}.ipynb", as_version=4)
    everything = "\n".join(cell.source for cell in learners.cells)
    assert "Why this way" not in everything
    assert not any(cell.outputs for cell in code_cells(learners))
    for cell in load(lesson).cells:
        if cell.metadata.get("tags") == ["solution"]:
            lines = [line.strip() for line in cell.source.splitlines()]
            assert any(line not in everything for line in lines), cell.source


def test_nbval_compares_every_cell(lesson):
    for number, cell in enumerate(code_cells(solved(lesson)), 1):
        assert cell.execution_count == number
        assert not cell.metadata
        assert not re.search("NBVAL_|PYTEST_VALIDATE", cell.source)


def test_stored_outputs_are_clean_and_every_check_passed(lesson):
    for cell in code_cells(solved(lesson)):
        assert not MACHINE.search(text_of(cell)), cell.source
        assert not any(o.output_type == "error" or o.get("name") == "stderr" for o in cell.outputs)
        if cell.source.startswith("check("):
            assert text_of(cell).startswith("Passed")


def test_the_lesson_keeps_to_the_pattern(lesson):
    source = load(lesson)
    prose = [cell.source for cell in source.cells if cell.cell_type == "markdown"]
    assert "you will be able to" in prose[0]
    assert "## Key points" in prose[-1]
    assert sum(e.minutes for e in source.exercises if e.level == "core") < source.minutes
    for exercise in source.exercises:
        assert len(exercise.hints) == 3
        assert len(exercises_of(lesson)[exercise.name].cases) >= 3
    for paragraph in "\n\n".join(prose).split("\n\n"):
        assert re.sub(r"`[^`]*`", "", paragraph).count("$") < 2, "two dollar signs become maths"


def bound_by(source):
    """The global names that a cell assigns or defines. An import always gives the same thing."""
    names, nodes = set(), list(ast.parse(source).body)
    while nodes:
        node = nodes.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension | ast.Lambda):
            nodes += ast.iter_child_nodes(node)
    return names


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
                assert home is cell or not home.id.startswith("answer-"), f"{name} is an answer's"
