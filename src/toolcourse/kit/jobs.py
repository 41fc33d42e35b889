"""Run each batch of jobs side by side and against the clock, from sync code or from async code."""

import asyncio
import contextvars
import os
import threading
from collections.abc import Awaitable, Callable, Generator
from concurrent import futures
from dataclasses import dataclass
from functools import cache
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
Outcome = tuple[Any, BaseException | None]
_idle_threads: list[SimpleQueue[Any]] = []  # their inboxes


class Overdue(TimeoutError):
    """We stopped waiting. An async job is cancelled, but a thread may still finish."""


@dataclass
class Job:
    run: Callable[[], Any] | None
    arun: Callable[[], Awaitable[Any]] | None
    seconds: float
    value: Any = None
    error: BaseException | None = None
    thread: futures.Future[Outcome] | None = None  # where a late outcome arrives


def drive(steps: Generator[list[Job], None, T]) -> T:
    while True:
        try:
            jobs = next(steps)
        except StopIteration as end:
            return end.value
        pending = [
            _in_thread(job)
            if job.run
            else asyncio.run_coroutine_threadsafe(_guarded(job.arun), _background_loop())
            for job in jobs
        ]
        try:
            futures.wait(pending, timeout=_seconds(jobs))
        finally:
            _collect(jobs, pending)
        if any(isinstance(job.error, Overdue) and not job.run for job in jobs):
            _retire_loop_if_blocked()


async def adrive(steps: Generator[list[Job], None, T]) -> T:
    while True:
        try:
            jobs = next(steps)
        except StopIteration as end:
            return end.value
        pending = [
            asyncio.create_task(_guarded(job.arun))
            if job.arun
            else asyncio.wrap_future(_in_thread(job))
            for job in jobs
        ]
        try:
            await asyncio.wait(pending, timeout=_seconds(jobs))
        finally:
            _collect(jobs, pending)


def _seconds(jobs: list[Job]) -> float:
    return min([threading.TIMEOUT_MAX, *(job.seconds for job in jobs)])


def _collect(jobs: list[Job], pending: list[Any]) -> None:
    for job, future in zip(jobs, pending, strict=True):
        if future.done() and not future.cancelled():
            job.value, job.error = future.result()
        else:
            future.cancel()
            job.error = Overdue(f"no result after {job.seconds:g} seconds")


def _in_thread(job: Job) -> futures.Future[Outcome]:
    """Not a ThreadPoolExecutor, where a job that hangs holds up others, and Python's exit.

    Threads are used again, because starting one for each job nearly doubles the loop's overhead.
    """
    future: futures.Future[Outcome] = futures.Future()
    future.set_running_or_notify_cancel()
    try:
        inbox = _idle_threads.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_serve, args=[inbox], daemon=True).start()
    inbox.put((contextvars.copy_context(), job.run, future))
    job.thread = future
    return future


def _serve(inbox: SimpleQueue[Any]) -> None:
    while True:
        context, function, future = inbox.get()
        outcome: Outcome
        try:
            outcome = context.run(function), None
        except BaseException as error:  # even a tool's sys.exit()
            outcome = None, error
        _idle_threads.append(inbox)
        future.set_result(outcome)
        del context, function, future, outcome  # an idle thread must not keep a conversation alive


async def _guarded(function: Any) -> Outcome:
    try:
        return await function(), None
    except BaseException as error:
        on_main_thread = threading.current_thread() is threading.main_thread()
        if isinstance(error, KeyboardInterrupt) and on_main_thread:
            raise  # the user's Ctrl+C
        return None, error


@cache
def _background_loop() -> asyncio.AbstractEventLoop:
    """One loop for the async tools of all sync runs, so that they can share a client."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _retire_loop_if_blocked() -> None:
    """An `async def` that blocks would otherwise make every later async tool time out."""
    awake = threading.Event()
    _background_loop().call_soon_threadsafe(awake.set)
    if not awake.wait(0.25):
        _background_loop.cache_clear()


if hasattr(os, "register_at_fork"):  # a forked process has none of its parent's threads
    os.register_at_fork(after_in_child=_idle_threads.clear)
    os.register_at_fork(after_in_child=_background_loop.cache_clear)
