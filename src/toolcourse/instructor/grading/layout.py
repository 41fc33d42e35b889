"""Notice when a folder or a zip that should be one learner's could hold several people's work."""

import re
from collections.abc import Iterator
from itertools import combinations

from toolcourse.instructor.grading.unpacking import Entry
from toolcourse.lessons import all_lessons

# Words with which one person names the parts and the copies of their own work.
_USUAL = re.compile(
    r"notebooks?|my|course|lessons?|weeks?|days?|parts?|exercises?|answers?|solutions?|work|copy|"
    r"of|backups?|old|new|mine|kept|final|draft|untitled|fixed|version|v|try|attempt|extra|"
    r"stretch|core|checkpoint|scratch|first|second|before|update|ipynb"
)


def lesson_in(name: str) -> str:
    """The name of the lesson that a file's name includes, if any."""
    return next((each.name for each in all_lessons() if each.name in name.casefold()), "")


def stem(entry: Entry) -> str:
    return re.sub(r"(?i)\.(zip|ipynb)$", "", entry.name)


def owner_in(entry: Entry) -> str:
    """What in a name could say whose work it is: `ana` in `ana_00_start_here (2).ipynb`."""
    lesson = lesson_in(entry.name)
    rest = re.sub(r"\(\d+\)", " ", stem(entry).casefold().replace(lesson or "\0", " "))
    words = re.findall(r"[^\W\d_]+|\d+", rest)
    unusual = [word for word in words if not _USUAL.fullmatch(word)]
    # A short number beside such words counts a copy. A long one may be a student number.
    shortest = 5 if unusual != words else 3 if lesson and all(map(str.isdigit, words)) else 0
    return " ".join(word for word in unusual if len(word) >= shortest or not word.isdigit())


def rivals(entry: Entry, *above: str) -> Iterator[tuple[str, str]]:
    """The paths of each two things inside an entry that could be two people's."""
    here = (*above, entry.name)
    named = [
        (child, owner, exercises)
        for child in entry.inside()
        if (exercises := exercises_in(child)) and (owner := owner_in(child))
    ]
    for (one, owner, exercises), (other, other_owner, other_exercises) in combinations(named, 2):
        # Two notebooks with names of the learner's own choosing are usually just two lessons.
        alike = all(not each.notebook or lesson_in(each.name) for each in (one, other))
        if owner != other_owner and (alike or exercises & other_exercises):
            yield "/".join([*here, one.name]), "/".join([*here, other.name])
    for child in entry.inside():
        yield from rivals(child, *here)


def exercises_in(entry: Entry) -> set[str]:
    notebooks = (file.notebook for _, file in entry.walk())
    return {name for each in notebooks if each and not each.is_solution for name in each.exercises}
