"""Run a notebook in a fresh kernel of this Python, away from any `.env` of the author's."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat import NotebookNode

from toolcourse.settings import Endpoint

OFFLINE = {
    "TOOLCOURSE_MODEL": "recorded",
    "TOOLCOURSE_WEB": "practice",
    "PYTHONHASHSEED": "0",
    "LANGSMITH_TRACING": "false",
}


@contextmanager
def kernel(book: NotebookNode, live: Endpoint | None = None) -> Iterator[NotebookClient]:
    env = os.environ | OFFLINE | (live.as_variables() if live else {})
    # With no folders to search, the only kernel is the one of this environment.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        book, km=manager, timeout=3600 if live else 120, record_timing=False, coalesce_streams=True
    )
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        client.setup_kernel(env=env, cwd=folder, stderr=subprocess.DEVNULL, cleanup_kc=True),
    ):
        yield client


def execute(book: NotebookNode, live: Endpoint | None = None) -> NotebookNode:
    """Fill in the outputs. A cell that raises is a CellExecutionError."""
    with kernel(book, live) as client:
        for index, cell in enumerate(book.cells):
            client.execute_cell(cell, index, execution_count=client.code_cells_executed + 1)
    return book
