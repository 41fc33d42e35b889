"""End a thread that is running a learner's code, even if that code catches every exception."""

import ctypes
import sys
import threading
from types import FrameType
from typing import Any


class _Stop(BaseException):
    """`except Exception` lets it by, and `finally` still runs."""


def halt(thread: threading.Thread, finished: threading.Event, namespace: dict[str, Any]) -> bool:
    """Whether the thread has ended. One that is blocked outside Python ends when it wakes."""

    def raise_again(frame: FrameType, event: str, _: Any) -> Any:
        if event == "line":
            raise _Stop
        return raise_again

    class Insist(_Stop):
        """Raised again from inside the `except:` that catches it, and so out of the loop."""

        def __init__(self) -> None:
            # Python makes the instance in the thread that receives the exception.
            frame: FrameType | None = sys._getframe()
            while frame:
                if frame.f_globals is namespace:
                    frame.f_trace = raise_again
                frame = frame.f_back
            sys.settrace(lambda *event: None)

    for stop in [_Stop] * 10 + [Insist] * 40:
        if finished.is_set():
            break
        ident = ctypes.c_ulong(thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(stop))
        finished.wait(0.01)
    return finished.is_set()
