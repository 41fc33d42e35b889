"""Staging faults for a tool that pays or sends, and judging its refunds and idempotency keys."""

import re
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import contextmanager
from datetime import date
from types import FrameType
from typing import Any

from toolcourse.checking.probes import brief, expect
from toolcourse.practice import world
from toolcourse.practice.state import Fault

PER_PROCESS = frozenset({"hash", "id", "getpid"})
CLOCKS = frozenset({"today", "now", "utcnow", "time", "strftime", "localtime"})


class _BeforePost(deque[Any]):
    def popleft(self) -> Fault | None:
        return super().popleft()() if world().requests[-1].method == "POST" else None


def before_next_refunds(*events: Callable[[], Fault | None]) -> None:
    """Run one event as each refund arrives. It may return a fault. Lookups still work."""
    world().faults["payments"] = _BeforePost(events)


def fail_next_refunds(fault: Fault, times: int = 1) -> None:
    before_next_refunds(*[lambda: fault] * times)


def expect_refunds(*wanted: tuple[int, int], note: str) -> None:
    """The ledger holds exactly these pairs of order and cents."""

    def listed(refunds: Iterable[tuple[int, int]]) -> str:
        return ", ".join(f"{cents} cents on {order}" for order, cents in refunds) or "no refund"

    paid = tuple((row["order_id"], row["amount_cents"]) for row in world().ledger)
    expect(paid == wanted, listed(wanted), listed(paid), note)


@contextmanager
def expecting_stable_keys(unstable: Set[str] = PER_PROCESS | CLOCKS) -> Iterator[None]:
    """A check cannot restart Python or wait a day, so it watches what the notebook's code calls."""
    used: list[str] = []

    def watch(frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call" and frame.f_globals.get("__name__") == "__main__":
            used.extend(unstable & {function.__name__})

    here, in_new_threads = sys.getprofile(), threading.getprofile()
    sys.setprofile(watch)
    threading.setprofile(watch)  # an agent runs its tools in threads
    try:
        yield
    finally:
        sys.setprofile(here)
        threading.setprofile(in_new_threads)
    wanted, note = "a key that never changes", "That value can differ after a restart."
    expect(not used, wanted, f"a key that uses {', '.join(dict.fromkeys(used))}()", note)
    for request in world().requests:
        key = request.headers.get("idempotency-key", "")
        dated = f"{date.today():%Y%m%d}" in re.sub(r"\D", "", key)
        expect(not dated, wanted, brief(key), "Leave the date out of the key.")
