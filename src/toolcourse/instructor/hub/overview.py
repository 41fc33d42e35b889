"""Work out where each learner is, and what the class fails most."""

import os
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from toolcourse.content import STATE
from toolcourse.instructor.hub.pages import render
from toolcourse.instructor.hub.register import Person
from toolcourse.instructor.hub.untrusted import opened, read_end
from toolcourse.lessons import Lesson
from toolcourse.notebook import activity
from toolcourse.notebook.activity import FAILING, Check
from toolcourse.workspace.folder import DEFAULT

STUCK_MINUTES = 5
AWAY_MINUTES = 60  # after a longer gap between checks, the clock starts again
BURST_SECONDS = 10  # checks this close to the last one come from running many cells at once
MAX_CHECKS = 1000  # of each learner's latest
MAX_MARKS = 2000
MAX_CASE = 200  # characters


@dataclass
class Seat:
    person: Person
    arrived: bool = False
    passed: set[str] = field(default_factory=set)
    checks: list[Check] = field(default_factory=list)  # the oldest first

    @property
    def current(self) -> Check | None:
        """The check that shows where they are. After Run All, it is the first left to solve."""
        if not self.checks:
            return None
        last = self.checks[-1]
        burst = {c.exercise: c for c in self.checks if last.time - c.time < BURST_SECONDS}
        return next((c for c in burst.values() if c.exercise not in self.passed), last)

    @property
    def failures(self) -> list[Check]:
        """The failed checks of the current exercise, since they last solved one or were away."""
        current, solved, before = self.current, set(), 0.0
        if current is None or current.exercise in self.passed:
            return []
        run: list[Check] = []
        for check in self.checks:
            progress = check.status == "passed" and check.exercise not in solved
            if progress or check.time - before > AWAY_MINUTES * 60:
                run = []
            if progress:
                solved.add(check.exercise)
            if check.exercise == current.exercise and check.status in FAILING:
                run.append(check)
            before = check.time
        return run or [current] * (current.status in FAILING)


def read_seat(person: Person, home: Path, lessons: list[Lesson], now: float) -> Seat:
    """What a learner's files say. Whatever cannot be read, or makes no sense, is left out."""
    seat, marked, logged = Seat(person), [], []
    with suppress(OSError), opened(home, Path(DEFAULT, STATE)):
        seat.arrived = True
    progress = Path(DEFAULT, STATE, "progress")
    with suppress(OSError), opened(home, progress) as folder, os.scandir(folder) as entries:
        for entry in islice(entries, MAX_MARKS):
            exercise, _, mark = entry.name.rpartition(".")
            if mark == "passed":
                seat.passed.add(exercise)
            time = entry.stat(follow_symlinks=False).st_mtime
            marked.append((time, exercise))
    with suppress(OSError):
        lines = read_end(home, DEFAULT / activity.LOG, MAX_CHECKS * 200).splitlines()
        logged = activity.parse(lines[-MAX_CHECKS:])
    # A mark stands in for checks that the log does not reach back to.
    seen = {check.exercise for check in logged}
    logged += [
        Check(time=time, exercise=name, status="passed" if name in seat.passed else "failed")
        for time, name in marked
        if name not in seen
    ]
    known = {task.name for lesson in lessons for task in lesson.exercises}
    sound = [check for check in logged if check.exercise in known and 0 < check.time < now + 60]
    for check in sound:
        check.case = check.case[:MAX_CASE]
    seat.checks = sorted(sound, key=lambda check: check.time)
    return seat


@dataclass(frozen=True)
class Tile:
    name: str
    state: str  # one of STATES
    summary: str
    score: str
    lesson: str = ""
    exercise: str = ""
    detail: str = ""
    minutes: int = 0  # since the first of their failures


STATES = ["stuck", "trying", "working", "finished", "absent"]  # who needs the instructor first


def tile(seat: Seat, lessons: list[Lesson], now: float) -> Tile:
    core = {name for lesson in lessons for name in lesson.named("core")}
    name, score = seat.person.label, f"{len(core & seat.passed)}/{len(core)}"
    if (current := seat.current) is None:
        state, summary = ("working", "no check yet") if seat.arrived else ("absent", "not here yet")
        return Tile(name, state, summary, score)
    lesson = next(x for x in lessons if any(t.name == current.exercise for t in x.exercises))
    where, ago = (lesson.number, current.exercise), f"{_span(now - current.time)} ago"
    if failures := seat.failures:
        seconds = now - failures[0].time
        state = "stuck" if seconds >= STUCK_MINUTES * 60 else "trying"
        summary = f"{state} {_span(seconds)}, {len(failures)}×"
        case = ("Too slow: " if failures[-1].status == "timeout" else "") + failures[-1].case
        return Tile(name, state, summary, score, *where, case, int(seconds // 60))
    state = "finished" if core <= seat.passed else "working"
    detail = f"Passed {ago}" if current.exercise in seat.passed else f"Reached it {ago}"
    return Tile(name, state, state, score, *where, detail)


def _span(seconds: float) -> str:
    minutes = max(int(seconds // 60), 0)
    return f"{minutes} min" if minutes < 120 else f"{minutes // 60} h"


@dataclass(frozen=True)
class Trouble:
    exercise: str
    case: str
    still: int  # learners whose last try fails here
    ever: int


def troubles(seats: list[Seat]) -> list[Trouble]:
    """The cases that fail, the worst first. A learner counts once, however often they check."""
    still: Counter[tuple[str, str]] = Counter()
    ever: Counter[tuple[str, str]] = Counter()
    for seat in seats:
        failed = [(c.exercise, c.case) for c in seat.checks if c.status in FAILING and c.case]
        ever.update(set(failed))
        still.update(last for last in dict(failed).items() if last[0] not in seat.passed)
    worst = sorted(ever, key=lambda key: (-still[key], -ever[key], key))
    return [Trouble(*key, still[key], ever[key]) for key in worst]


def overview(seats: list[Seat], lessons: list[Lesson], now: float) -> str:
    """The part of the live view that changes, as HTML."""
    tiles = [tile(seat, lessons, now) for seat in seats]
    tiles.sort(key=lambda t: (STATES.index(t.state), -t.minutes, t.name.casefold()))
    by_lesson = Counter(each.lesson for each in tiles)
    return render(
        "overview.html",
        tiles=tiles,
        counts={state: sum(each.state == state for each in tiles) for state in STATES},
        troubles=troubles(seats)[:5],
        spread=[(x, by_lesson[x.number]) for x in lessons if x.number in by_lesson],
    )
