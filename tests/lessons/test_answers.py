"""Each lesson's exercises, tried in a real kernel with the answers in its answers.py."""

from importlib import import_module

import pytest

from authoring.source import lesson_names, load, notebook
from tests.notebook_session import code_cells, session
from toolcourse.checking.answers import Wrong
from toolcourse.lessons import exercises_of

pytestmark = pytest.mark.parametrize("lesson", lesson_names())

SAVE = "__saved[{!r}] = dict(globals())"
RESTORE = """
for __name in set(globals()) - set(__saved[{0!r}]):
    if not __name.startswith("_"):
        del globals()[__name]
globals().update(__saved[{0!r}])
"""


def answers(lesson):
    """Each answer with its exercise's name and its code."""
    written = {each.task.name: each for each in load(lesson).assignments}
    return [
        (name, answer, answer.written(written[name].solution, written[name].task.starter))
        for name, own in import_module(f"toolcourse.lessons.l{lesson}.answers").ANSWERS.items()
        for answer in own
    ]


def verdict_in(text):
    """The card, without what the cell printed before it."""
    lines = text.splitlines()
    starts = [n for n, line in enumerate(lines) if line.startswith(("Passed", "Not yet", "Not st"))]
    return "\n".join(lines[starts[-1] :]) if starts else text


def test_each_exercise_has_a_right_a_constant_and_three_wrong_answers(lesson):
    for each in load(lesson).assignments:
        name = each.task.name
        own = [(answer, code) for other, answer, code in answers(lesson) if other == name]
        wrong = [answer for answer, _ in own if isinstance(answer, Wrong)]
        assert any(answer not in wrong and code != each.solution for answer, code in own), name
        assert len(wrong) >= 3, name
        assert any(answer.constant for answer in wrong), name
        claims = [case.claim for case in exercises_of(lesson)[name].cases]
        for answer in wrong:
            assert answer.fails and any(c.startswith(answer.fails) for c in claims), answer.fails


@pytest.mark.slow
def test_starters_fail_solutions_pass_and_wrong_answers_are_told_why(lesson):
    source, surprises = load(lesson), []
    solutions = {each.task.name: each.solution for each in source.assignments}

    def note(ok, *what):
        surprises.extend([] if ok else ["\n".join(map(str, what))])

    with session() as run:

        def attempt(name, code):
            # Each answer meets the notebook as it stood at its starter, with nothing else solved.
            run(RESTORE.format(name))
            return verdict_in(run(f'{code}\n\ncheck("{name}")'))

        run("__saved = {}")
        demonstrations = []
        for cell in code_cells(notebook(source, "starter")):
            text = run(cell.source)
            if cell.id.startswith("answer-"):
                note(verdict_in(text).startswith(("Not started", "Not yet")), cell.id, text)
                run(SAVE.format(cell.id.removeprefix("answer-")))
            elif cell.id.startswith("try-"):
                note(text.startswith("Pass the exercise") and "\n" not in text, cell.source, text)
            else:
                run(cell.source)  # learners often run a cell twice
                demonstrations.append(cell.source)
        run(SAVE.format("the end"))
        for name, code in solutions.items():
            text = attempt(name, code)
            note(text.startswith("Passed"), "a solution, with nothing else solved:", text)
        for name, answer, code in answers(lesson):
            text = attempt(name, code)
            if isinstance(answer, Wrong):
                as_expected = f"✗ {answer.fails}" in text and answer.says in text
                note(as_expected, f"should fail {answer.fails!r}: {answer.says!r}", code, text)
            else:
                note(text.startswith("Passed"), "should pass:", code, text)

        run(RESTORE.format("the end"))
        for code in solutions.values():
            run(code)
        for code in reversed(demonstrations):
            run(code, may_raise=True)
        for name in reversed(solutions):
            text = verdict_in(run(f'check("{name}")'))
            note(text.startswith("Passed"), "a solution, after cells were run again:", text)
    assert not surprises, "\n\n----\n".join(surprises)
