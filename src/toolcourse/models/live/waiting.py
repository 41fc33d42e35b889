"""A sign of life while a live model is slow."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context

FIRST_SECONDS = 15
THEN_SECONDS = 30

_lock = threading.Lock()
_last_said = float("-inf")  # shared, so that a batch of slow requests gives one line, not one each


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


@contextmanager
def waiting_for(model: str) -> Iterator[None]:
    started, over = time.monotonic(), threading.Event()

    def remind() -> None:
        global _last_said
        seconds = FIRST_SECONDS
        while not over.wait(seconds):
            seconds, now = THEN_SECONDS, time.monotonic()
            with _lock:
                if now - _last_said >= FIRST_SECONDS:
                    _last_said = now
                    say(f"Still waiting for {model} ({now - started:.0f} s). Interrupt to stop.")

    # The context tells a notebook's kernel which cell the line belongs to.
    threading.Thread(target=copy_context().run, args=[remind], daemon=True).start()
    try:
        yield
    finally:
        over.set()
