"""`check` and `hint`: what a learner is told about an exercise."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from toolcourse.checking.runner import Verdict, judge
from toolcourse.lessons import exercises_of, find_task
from toolcourse.notebook import progress
from toolcourse.notebook.cards import Card, present

_hints_given: Counter[str] = Counter()


def check(name: str) -> None:
    """Try what you defined under this name against the exercise's cases."""
    try:
        lesson, _ = find_task(name)
    except LookupError as error:
        return present(Card("waiting", "Not started", [str(error)]))
    namespace = sys._getframe(1).f_globals
    verdict = judge(exercises_of(lesson.name)[name], namespace)
    present(verdict_card(verdict))
    if verdict.status != "not_started" and (folder := _notebook_folder(namespace)):
        progress.record(folder, name, "passed" if verdict.status == "passed" else "tried")


def _notebook_folder(namespace: dict[str, Any]) -> Path | None:
    if file := namespace.get("__vsc_ipynb_file__"):  # VS Code can start a kernel anywhere
        return Path(file).parent
    shell = get_ipython()
    return Path(shell.starting_dir) if shell else None


def hint(name: str) -> None:
    """Show a hint for an exercise. Run it again for a stronger one."""
    try:
        _, task = find_task(name)
    except LookupError as error:
        return present(Card("waiting", "No hint", [str(error)]))
    total = len(task.hints)
    given = _hints_given[name] = min(_hints_given[name] + 1, total)
    cards = [
        Card("model", f"Hint {number} of {total}: {name}", _hint_lines(text))
        for number, text in enumerate(task.hints[:given], 1)
    ]
    cards[-1].footer = (
        "Run this cell again for the next hint." if given < total else "That was the last hint."
    )
    present(*cards)


def _hint_lines(text: str) -> list[str | tuple[str, str]]:
    """A hint is a paragraph, then perhaps a blank line and code."""
    prose, _, code = text.partition("\n\n")
    return [prose, ("", code.removeprefix("```python").strip("`\n"))] if code else [prose]


def verdict_card(verdict: Verdict) -> Card:
    name, cases = verdict.exercise.name, verdict.exercise.cases
    stuck = f'Stuck? hint("{name}")'
    if verdict.status == "not_started":
        return Card("waiting", f"Not started: {name}", [verdict.details["note"]], footer=stuck)
    score = f"{name}, {verdict.met} of {len(cases)}"
    lines: list[str | tuple[str, str]] = [f"✓ {case.claim}" for case in cases[: verdict.met]]
    if verdict.status == "passed":
        return Card("good", f"Passed: {score}", lines)
    lines += [f"✗ {cases[verdict.met].claim}", *verdict.details.items()]
    if later := len(cases) - verdict.met - 1:
        lines.append(f"· {later} more after this one")
    return Card("bad", f"Not yet: {score}", lines, footer=stuck, indent=6)
