"""Grade every submission, on as many workers as there are cores."""

import os
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from rich.console import Console
from rich.progress import track

from toolcourse.errors import CourseError
from toolcourse.instructor.grading import processes
from toolcourse.instructor.grading.grades import Learner, Limits, keep_best
from toolcourse.instructor.grading.hand_in import HandIn, sort_files
from toolcourse.instructor.grading.job import Job
from toolcourse.instructor.grading.names import Person
from toolcourse.instructor.grading.notebooks import own_cells, tasks
from toolcourse.instructor.grading.submissions import find_submissions
from toolcourse.instructor.grading.supervisor import Supervisor
from toolcourse.instructor.grading.unpacking import unpack
from toolcourse.lessons import find_task, select

NO_CONFINEMENT = """\
Nothing was graded, because learners' code cannot be confined on this computer: {why}.
Unconfined, it could read and change all of your files, your keys included, and use the network.
Grade on Linux 5.13 or later, with Landlock and user namespaces enabled (see docs/grading.md).
Or, if you trust the class or this is a throwaway machine, add --allow-unconfined."""


@dataclass(frozen=True)
class Options:
    lessons: str | None = None
    exercises: str | None = None
    people: dict[str, Person] = field(default_factory=dict)
    one_learner: list[str] = field(default_factory=list)
    limits: Limits = Limits()
    workers: int | None = None
    allow_unconfined: bool = False


@dataclass(frozen=True)
class Results:
    learners: list[Learner]
    exercises: list[str]  # in the course's order
    strays: list[str]  # files that are nobody's
    confined: bool


def grade_class(source: Path, options: Options) -> Results:
    chosen = _chosen(options)
    with tempfile.TemporaryDirectory(prefix="toolcourse-", ignore_cleanup_errors=True) as scratch:
        top = unpack(source.resolve(), Path(scratch))
        submissions, strays = find_submissions(top, options.people, options.one_learner)
        hand_ins = [sort_files(submission, chosen) for submission in submissions]
        found = {name for each in hand_ins for _, book in each.notebooks for name in book.exercises}
        lessons = {tasks()[name][0] for name in found & chosen}
        home, fonts = Path(tempfile.mkdtemp(dir=scratch)), _font_cache()
        for name, content in fonts.items():
            (home / name).parent.mkdir(exist_ok=True)
            (home / name).write_bytes(content)
        console = Console(stderr=True)
        with processes.clean_environment(home, sorted(lesson.name for lesson in lessons)):
            import_module("toolcourse.checking")  # at the same time as the fork server does
            confined = _agree_on_confinement(source, options)
            _Marker(chosen, fonts, options, confined).mark_all(hand_ins, console)
    if not options.lessons:  # leave out the lessons that nobody handed in, unless named
        named = _words(options.exercises)
        chosen = {name for name in chosen if tasks()[name][0] in lessons or name in named}
    exercises = [name for name in tasks() if name in chosen]
    return Results([each.learner for each in hand_ins], exercises, strays, confined)


def _chosen(options: Options) -> set[str]:
    """The exercises of `--lessons`, narrowed by `--exercises`."""
    pool = [task for lesson in select(options.lessons or "all") for task in lesson.exercises]
    if options.exercises is None:
        return {task.name for task in pool}
    chosen = set()
    for word in _words(options.exercises):
        if word in ("core", "stretch"):
            chosen |= {task.name for task in pool if task.level == word}
            continue
        try:
            lesson, task = find_task(word)
        except LookupError as error:
            raise CourseError(str(error)) from None
        if task not in pool:
            raise CourseError(f"{word} is in lesson {lesson.number}, which --lessons leaves out.")
        chosen.add(word)
    if not chosen:
        raise CourseError("--exercises chooses nothing: give names, core or stretch.")
    return chosen


def _words(text: str | None) -> list[str]:
    return (text or "").replace(",", " ").split()


def _font_cache() -> dict[str, bytes]:
    """Matplotlib's list of fonts. A notebook without it would spend a cell's time making it."""
    import matplotlib.font_manager  # which makes the list, the first time

    lists = Path(matplotlib.get_cachedir()).glob("fontlist-*.json")
    return {f".matplotlib/{path.name}": path.read_bytes() for path in lists}


def _agree_on_confinement(source: Path, options: Options) -> bool:
    if why := processes.why_no_confinement():
        if not options.allow_unconfined:
            raise CourseError(NO_CONFINEMENT.format(why=why))
        print(f"Learners' code is not confined: {why}.", file=sys.stderr)
        return False
    from toolcourse.instructor.grading.confinement import readable_paths

    for path in readable_paths():
        if source.resolve().is_relative_to(path.resolve()):
            raise CourseError(f"Learners' code can read {path}: move the submissions out of it.")
    return True


class _Marker:
    def __init__(
        self, chosen: set[str], files: dict[str, bytes], options: Options, confined: bool
    ) -> None:
        self.chosen, self.files, self.options, self.confined = chosen, files, options, confined
        self.stop = threading.Event()

    def mark_all(self, hand_ins: list[HandIn], console: Console) -> None:
        with ThreadPoolExecutor(self.options.workers or os.cpu_count()) as pool:
            try:
                list(
                    track(pool.map(self.mark, hand_ins), "Grading", len(hand_ins), console=console)
                )
            finally:
                self.stop.set()
                pool.shutdown(cancel_futures=True)

    def mark(self, hand_in: HandIn) -> None:
        learner, files = hand_in.learner, dict(self.files)
        for name, path in hand_in.files.items():
            try:
                files[name] = path.read_bytes()
            except OSError as error:
                learner.problems.append(f"{name} cannot be read: {error.strerror}")
        for name, notebook in hand_in.notebooks:
            job = Job(
                cells=dict(enumerate(cell.source for cell in notebook.cells)),
                own=own_cells(notebook),
                exercises=[each for each in notebook.exercises if each in self.chosen],
                files=files,
                folder=name.rpartition("/")[0],
                limits=self.options.limits,
                confined=self.confined,
            )
            supervisor = Supervisor(notebook, job, self.stop)
            for exercise, grade in supervisor.grade().items():
                keep_best(learner.grades, exercise, grade)
            for position, fault in sorted(supervisor.faults.items())[:10]:
                learner.notes.append(f"{name}: code cell {position + 1} {fault.reason}")
