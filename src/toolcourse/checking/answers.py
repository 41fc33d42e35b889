"""What a lesson's `answers.py` is written with: answers other than the worked solution."""

from dataclasses import KW_ONLY, dataclass

SOLUTION, STARTER = "the solution", "the starter"


@dataclass(frozen=True)
class Right:
    """An answer that must pass: whole code, or edits that each replace one piece of text."""

    code: str | dict[str, str]
    _: KW_ONLY
    of: str = SOLUTION  # what the edits are made to: SOLUTION, STARTER or whole code

    def written(self, solution: str, starter: str) -> str:
        """The cell as a learner would type it."""
        if isinstance(self.code, str):
            return self.code.strip("\n")
        text = {SOLUTION: solution, STARTER: starter}.get(self.of, self.of).strip("\n")
        for old, new in self.code.items():
            if (count := text.count(old)) != 1:
                raise ValueError(f"An edit must match once, but {old!r} matches {count} times.")
            text = text.replace(old, new)
        return text.strip("\n")


@dataclass(frozen=True, kw_only=True)
class Wrong(Right):
    """An answer that must fail."""

    fails: str  # the claim of the first case that it does not meet, or the start of that claim
    says: str = ""  # what the feedback must hold
    constant: bool = False  # it gives the example's result, whatever it is asked
