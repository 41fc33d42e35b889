"""Each lesson's exercises, tried in a real kernel with the answers in its answers.py."""

from functools import cache
from importlib import import_module

import pytest

from authoring.source import lesson_names, load, notebook
from tests.notebook_session import code_cells, session
from toolcourse.checking.answers import Wrong

SAVE = "__saved[{!r}] = dict(globals())"
RESTORE = """
for __name in set(globals()) - set(__saved[{0!r}]):
    if not __name.startswith("_"):
        del globals()[__name]
globals().update(__saved[{0!r}])
"""


def answers(lesson):
    """Each answer with its exercise's name and its code."""
    source = load(lesson)
    solutions, starters = (by_exercise(notebook(source, e)) for e in ("solution", "starter"))
    return [
        (name, answer, answer.written(solutions[name], starters[name]))
        for name, own in import_module(f"toolcourse.lessons.l{lesson}.answers").ANSWERS.items()
        for answer in own
    ]


def by_exercise(book):
    cells = [cell for cell in code_cells(book) if cell.id.startswith("answer-")]
    return {cell.id.removeprefix("answer-"): cell.source for cell in cells}


@cache
def feedback(lesson):
    """What `check` says at each stage of one long session, by stage and exercise."""
    source = load(lesson)
    book = notebook(source, "starter")
    solutions = by_exercise(notebook(source, "solution"))
    said = {}
    with session() as run:

        def attempt(name, code):
            # Each answer meets the notebook as it stood at its starter, with nothing else solved.
            run(RESTORE.format(name))
            run(code)
            return run(f'check("{name}")')

        run("__saved = {}")
        demonstrations = []
        for cell in code_cells(book):
            text = run(cell.source)
            if cell.source.startswith("check("):
                said["starter", cell.source.split('"')[1]] = text
            elif cell.id.startswith("answer-"):
                run(SAVE.format(cell.id.removeprefix("answer-")))
            else:
                run(cell.source)  # learners often run a cell twice
                demonstrations.append(cell.source)
        run(SAVE.format("the end"))
        for name, code in solutions.items():
            said["solution", name] = attempt(name, code)
        for number, (name, _, code) in enumerate(answers(lesson)):
            said[number] = attempt(name, code)

        run(RESTORE.format("the end"))
        for code in solutions.values():
            run(code)
        for code in reversed(demonstrations):
            run(code, may_raise=True)
        for name in reversed(solutions):
            said["shuffled", name] = run(f'check("{name}")')
    return said


@pytest.mark.parametrize(
    "lesson", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in lesson_names()]
)
class TestExercises:
    def test_no_starter_passes(self, lesson):
        for exercise in load(lesson).exercises:
            assert feedback(lesson)["starter", exercise.name].startswith(("Not started", "Not yet"))

    @pytest.mark.parametrize("stage", ["solution", "shuffled"])
    def test_each_solution_passes_alone_and_after_cells_are_rerun(self, lesson, stage):
        for exercise in load(lesson).exercises:
            text = feedback(lesson)[stage, exercise.name]
            assert text.startswith("Passed"), text

    def test_other_right_answers_pass_and_wrong_ones_are_told_why(self, lesson):
        surprises = []
        for number, (_, answer, code) in enumerate(answers(lesson)):
            text = feedback(lesson)[number]
            if not isinstance(answer, Wrong):
                as_expected = text.startswith("Passed")
            else:
                as_expected = f"✗ {answer.fails}" in text and answer.says in text
            if not as_expected:
                surprises.append(f"{answer}\n{code}\n\n{text}")
        assert not surprises, "\n\n----\n".join(surprises)

    def test_each_exercise_has_a_right_a_constant_and_three_wrong_answers(self, lesson):
        source = load(lesson)
        for name, solution in by_exercise(notebook(source, "solution")).items():
            own = [(a, code) for other, a, code in answers(lesson) if other == name]
            wrong = [answer for answer, _ in own if isinstance(answer, Wrong)]
            assert any(a not in wrong and code != solution for a, code in own), name
            assert len(wrong) >= 3, name
            assert any(answer.constant for answer in wrong), name
