"""Record a lesson's demonstrations: run its solution, and ask a real model for each new reply."""

from nbformat.v4 import new_code_cell

from authoring.kernel import kernel
from authoring.source import load, notebook
from authoring.tape import Speaker
from toolcourse.content import RECORDINGS, ROOT

START = """\
from authoring.tape import Speaker, Tape as __Tape
__tape = __Tape({path!r}, {speaker!r}, {fresh}).install()
"""


def record(lesson: str, speaker: Speaker, fresh: bool = False) -> int:
    """Replace the lesson's recording, and return how many requests the model was sent.

    A reply that is on record for the same model and settings is kept, unless `fresh`.
    """
    book = notebook(load(lesson), "solution")
    path = str(RECORDINGS / f"{lesson}.json")
    with kernel(book) as client:
        client.timeout = None

        def run(code: str) -> str:
            outputs = client.execute_cell(new_code_cell(code), 0).outputs
            return "".join(output.get("text", "") for output in outputs)

        run(f"import sys; sys.path.append({str(ROOT)!r})")
        run(START.format(path=path, speaker=speaker, fresh=fresh))
        for cell in book.cells:
            if cell.cell_type == "code":
                run(f"__tape.solution = {cell.id.startswith('try-')}")
                run(cell.source)
        return int(run("print(__tape.finish())"))
