"""Sort one learner's files: notebooks to run, files to put beside them, and the rest, with why."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from toolcourse.instructor.grading.grades import Learner
from toolcourse.instructor.grading.notebooks import Notebook
from toolcourse.instructor.grading.submissions import Submission

MAX_NOTEBOOKS = 200
MAX_OTHER_FILES_MB = 50


@dataclass
class HandIn:
    learner: Learner
    notebooks: list[tuple[str, Notebook]] = field(default_factory=list)  # each with its path
    files: dict[str, Path] = field(default_factory=dict)  # what a notebook may import or open


def sort_files(submission: Submission, chosen: set[str]) -> HandIn:
    learner, hand_in = submission.learner, HandIn(submission.learner)
    solutions: dict[str, list[str]] = defaultdict(list)  # by folder
    others: dict[str, Path] = {}
    recognised = False
    for parts, entry in (file for each in submission.entries for file in each.walk()):
        name, notebook = "/".join(filter(None, parts)), entry.notebook
        in_solutions = any(part.casefold().startswith("solutions") for part in parts[:-1])
        if entry.problem:
            learner.problems.append(f"{name} {entry.problem}")
        elif entry.path:
            others[name] = entry.path
        elif not notebook:
            learner.skipped.append(f"{name} {entry.ignored}")
        elif notebook.is_solution or (in_solutions and not notebook.has_title):
            solutions[name.rpartition("/")[0]].append(name)
        elif not notebook.exercises:
            learner.skipped.append(f"{name} has no exercise of this course")
        elif not chosen.intersection(notebook.exercises):
            recognised = True
            learner.skipped.append(f"{name} has none of the exercises that are being graded")
        elif len(hand_in.notebooks) == MAX_NOTEBOOKS:
            learner.problems.append(f"{name} comes after the limit of {MAX_NOTEBOOKS} notebooks")
        else:
            recognised = True
            hand_in.notebooks.append((name, notebook))
            if notebook.retired:
                retired = ", ".join(notebook.retired)
                learner.notes.append(f"{name}: not in the course, and so not graded: {retired}")

    for folder, names in solutions.items():
        learner.skipped += [f"{name} is a copy of the solutions" for name in names]
        # Every workspace is laid with this folder, so handing it in says nothing about anyone.
        if folder.rpartition("/")[2] != "solutions" or not recognised:
            what = names[0] if len(names) == 1 else folder or "the hand-in"
            learner.flags.append(f"{what} holds the course's solutions, which earn nothing")
    _take_other_files(hand_in, others)
    if not submission.entries:
        learner.flags.append("handed in nothing")
    elif not recognised and not learner.problems:
        learner.problems.append("no notebook with this learner's answers was found")
    return hand_in


def _take_other_files(hand_in: HandIn, others: dict[str, Path]) -> None:
    room = MAX_OTHER_FILES_MB * 2**20
    sizes = {name: path.stat().st_size for name, path in others.items()}
    for name in sorted(others, key=sizes.__getitem__):  # so that a video cannot crowd out a module
        room -= sizes[name]
        if room >= 0:
            hand_in.files[name] = others[name]
            why = "is not a notebook, and counts only if a notebook uses it"
        else:
            why = f"comes after the limit of {MAX_OTHER_FILES_MB} MB for other files"
        hand_in.learner.skipped.append(f"{name} {why}")
