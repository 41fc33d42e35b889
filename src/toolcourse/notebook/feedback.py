"""`check`, `hint` and `solved`: what a learner is told about an exercise."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from toolcourse.checking.cells import bound_by, has_gap, misspelling, only_checks, same_code
from toolcourse.checking.diagnosis import misspelt
from toolcourse.checking.runner import Verdict, judge
from toolcourse.lessons import Lesson, Task, exercises_of, find_task
from toolcourse.notebook import activity, progress
from toolcourse.notebook.cards import Card, Fold, Line, present
from toolcourse.practice.database import release_locks

GAP = "Replace the `...` with your code, then run the cell again."
ELSEWHERE = (
    "This cell does not define `{}`, so the check used the version that you last ran. If you have "
    "edited that code since, run its cell again."
)
UNLOCKED = (
    "An unfinished query or change in another cell was locking the practice database. The check "
    "closed the query and undid the change, so that it could run."
)

_hints_given: Counter[str] = Counter()
_latest: dict[str, tuple[Any, bool]] = {}  # what each exercise's last check saw, and if it passed
# The answer that last passed, and its cell's code: empty if the check was run from another cell.
last_passed: dict[str, tuple[Any, str]] = {}


def check(name: str) -> None:
    """Try what you defined under this name against the exercise's cases."""
    try:
        lesson, task = find_task(name)
    except LookupError as error:
        return present(Card("waiting", "Not started", [str(error)]))
    namespace = sys._getframe(1).f_globals
    cells: list[str] = namespace.get("In") or [""]  # those that were run; the last is this one
    here = bound_by(cells[-1])
    code = next((cell for cell in reversed(cells) if not only_checks(cell)), "")
    untouched = same_code(code, task.starter)
    # The name may still hold the starter, or an earlier pass, which is not what is on the screen.
    written = None if name in here else misspelling(name, namespace if untouched else here)

    exercise, unlocked = exercises_of(lesson.name)[name], release_locks()
    if written or (untouched and has_gap(code)):
        note = misspelt(name, written) if written else GAP
        verdict = Verdict(exercise, "not_started", details={"note": note})
    else:
        verdict = judge(exercise, namespace)
    passed, folder = verdict.status == "passed", _notebook_folder(namespace)
    _latest[name] = (namespace.get(name), passed)
    if passed and (name in here or last_passed.get(name, [None])[0] is not namespace[name]):
        last_passed[name] = (namespace[name], cells[-1] if name in here else "")
    if folder and verdict.status != "not_started" and not untouched:
        progress.record(folder, name, "passed" if passed else "tried")
    activity.log_check(folder, verdict, untouched)

    card = verdict_card(verdict)
    if name in namespace and not written and cells[-1].count(name) == 1:  # only in its `check`
        card.lines.append(ELSEWHERE.format(name))
    card.lines += [UNLOCKED] if unlocked else []
    card.fold = Fold("Why it works", task.explanation) if passed else _hints(lesson, task, folder)
    finished = passed and task.level == "core" and lesson.named("core") <= _passed(folder)
    present(card, *([_finished(lesson)] if finished else []))


def hint(name: str) -> None:
    """Show a hint for an exercise. Run it again for a stronger one."""
    try:
        _, task = find_task(name)
    except LookupError as error:
        return present(Card("waiting", "No hint", [str(error)]))
    total = len(task.hints)
    given = _hints_given[name] = min(_hints_given[name] + 1, total)
    cards = [
        Card("model", f"Hint {number} of {total}: {name}", markdown=text)
        for number, text in enumerate(task.hints[:given], 1)
    ]
    cards[-1].footer = (
        "Run this cell again for the next hint." if given < total else "That was the last hint."
    )
    present(*cards)


def solved(*names: str) -> bool:
    """Whether these exercises pass, as they now stand. If one does not, a line says so."""
    namespace = sys._getframe(1).f_globals
    for name in names:
        answer, passed = _latest.get(name, (None, False))
        if not passed or answer is not namespace.get(name):
            present(waiting_for(name))
            return False
    return True


def unsolved_among(things: list[Any]) -> str | None:
    """An exercise whose last check failed on one of these objects, or on its class."""
    for name, (answer, passed) in _latest.items():
        if not passed and any(answer is thing or answer is type(thing) for thing in things):
            return name
    return None


def waiting_for(name: str) -> Card:
    return Card("waiting", f"Pass the exercise {name} first, then run this cell again.")


def verdict_card(verdict: Verdict) -> Card:
    name, cases = verdict.exercise.name, verdict.exercise.cases
    if verdict.status == "not_started":
        return Card("waiting", f"Not started: {name}", [verdict.details["note"]])
    score = f"{name}, {verdict.met} of {len(cases)}"
    lines: list[Line] = [f"✓ {case.claim}" for case in cases[: verdict.met]]
    if verdict.status == "passed":
        return Card("good", f"Passed: {score}", lines)
    lines += [f"✗ {cases[verdict.met].claim}", *verdict.details.items()]
    if later := len(cases) - verdict.met - 1:
        lines.append(f"· {later} more after this one")
    return Card("bad", f"Not yet: {score}", lines, indent=6)


def _hints(lesson: Lesson, task: Task, folder: Path | None) -> Fold | None:
    """Each hint holds the next, so that they open one at a time."""
    hints, solution = list(task.hints), f"../solutions/{lesson.file}"
    if folder and (folder / solution).exists():
        hints[-1] += f"\n\n[Open the worked solution]({solution}#cell-id=answer-{task.name})"
    fold = None
    for number, text in reversed(list(enumerate(hints, 1))):
        fold = Fold(f"Hint {number} of {len(hints)}", text, fold, f'Stuck? hint("{task.name}")')
    return fold


def _finished(lesson: Lesson) -> Card:
    return Card(
        "good",
        f"Lesson {lesson.number} is finished!",
        markdown="You have passed every core exercise. Read on to the end of this page, or see "
        f"your progress on the [contents page]({progress.CONTENTS}).",
    )


def _passed(folder: Path | None) -> set[str]:
    root = folder and progress.enclosing_workspace(folder)
    earlier = progress.marked(root, "passed") if root else set()
    return earlier | {name for name, (_, passed) in _latest.items() if passed}


def _notebook_folder(namespace: dict[str, Any]) -> Path | None:
    if file := namespace.get("__vsc_ipynb_file__"):  # VS Code can start a kernel anywhere
        return Path(file).parent
    shell = get_ipython()
    return Path(shell.starting_dir) if shell else None
