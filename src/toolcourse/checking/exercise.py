"""An exercise: the name that the learner defines, and the cases that it must meet."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Test = Callable[[Any], Any]  # takes the learner's object; may be async


@dataclass(frozen=True)
class Case:
    claim: str  # a plain sentence that is true of a right answer
    test: Test
    if_raised: str = ""  # the note for an exception that has no note of its own


@dataclass(frozen=True)
class Exercise:
    name: str
    cases: list[Case]
    seconds: float = 10  # the time limit of each case
