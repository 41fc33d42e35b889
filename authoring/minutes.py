"""Estimate how long a lesson takes a beginner. No learner has been timed."""

import math
import re

from nbformat import NotebookNode

WORDS_A_MINUTE = 120
LINES_A_MINUTE = 6
_FENCE = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")


def reading_load(cells: list[NotebookNode]) -> tuple[int, int]:
    """The words of prose, and the lines of demonstration code other than imports."""
    words, code = 0, []
    for cell in cells:
        if cell.cell_type == "code":
            code.append(cell.source)
        else:
            code += [text for kind, text in _FENCE.findall(cell.source) if kind != "mermaid"]
            words += sum(any(map(str.isalnum, w)) for w in _FENCE.sub("", cell.source).split())
    lines = [line for line in "\n".join(code).splitlines() if any(map(str.isalnum, line))]
    return words, sum(not line.startswith(("import ", "from ")) for line in lines)


def reading_minutes(cells: list[NotebookNode]) -> int:
    words, lines = reading_load(cells)
    return math.ceil(words / WORDS_A_MINUTE + lines / LINES_A_MINUTE)
