"""Time what a learner waits for: `python -m benchmarks.course [NN...]`."""

import ast
import statistics
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from authoring.kernel import kernel
from authoring.source import lesson_names, load, notebook

# Run in the lesson's kernel, once its solutions are defined.
PROBE = """
import psutil as _psutil, timeit as _timeit
from IPython.utils.capture import capture_output as _capture
_megabytes = _psutil.Process().memory_info().rss / 1e6
with _capture():
    _checks = [
        sorted(_timeit.repeat(f"check({{name!r}})", globals=globals(), number=1, repeat=3))[1]
        for name in {names}
    ]
print((_megabytes, _checks))
"""


def run_all(client: NotebookClient) -> tuple[float, float]:
    """The seconds for every cell, and for the first exercise's, which loads the lesson's checks."""
    start, exercises = time.perf_counter(), []
    for index, cell in enumerate(client.nb.cells):
        before = time.perf_counter()
        client.execute_cell(cell, index)
        if cell.id.startswith("answer-"):  # one that fails early would look quick
            exercises.append(time.perf_counter() - before)
            assert "Passed" in cell.outputs[-1].data["text/plain"], cell.source
    return time.perf_counter() - start, exercises[0]


def lesson(name: str) -> list[float]:
    source = load(name)
    probe = PROBE.format(names=[item.name for item in source.exercises])
    with kernel(notebook(source, "solution")) as client:
        seconds, first = run_all(client)
        measured = client.execute_cell(new_code_cell(probe), 0).outputs[-1].text
    megabytes, checks = ast.literal_eval(measured.splitlines()[-1])
    figures = [first * 1000, statistics.median(checks) * 1000, max(checks) * 1000, megabytes]
    row = [name[:2], f"{seconds:.1f}", *(f"{n:,.0f}" for n in figures)]
    print(f"| {' | '.join(row)} |", flush=True)
    return list(checks)


def help_seconds() -> float:
    command = Path(sysconfig.get_path("scripts"), "toolcourse")
    start = time.perf_counter()
    subprocess.run([command, "--help"], check=True, capture_output=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    print("| Lesson | Run All, s | First check, ms | Median, ms | Slowest, ms | Kernel, MB |")
    times = [seconds for name in lesson_names(*sys.argv[1:]) for seconds in lesson(name)]
    print(f"check, median of {len(times)} exercises: {statistics.median(times) * 1000:.0f} ms")
    print(f"toolcourse --help: {statistics.median(help_seconds() for _ in range(11)):.2f} s")
