"""The cases of lesson 10.

Cases about waiting run on a simulated clock, so they are instant and exact on a busy machine.
"""

import asyncio
import inspect
import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from itertools import pairwise
from ssl import SSLContext
from statistics import mean
from typing import Any

import httpx
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, StructuredTool

from toolcourse.checking import (
    Case,
    Exercise,
    ainvoke,
    brief,
    calling,
    contains,
    expect,
    invoke,
    text_of,
)
from toolcourse.checking.clock import FOR_EVER, now, simulated
from toolcourse.checking.outcomes import expect_emails, expect_logged, logged
from toolcourse.checking.probes import awaited
from toolcourse.practice import fail_next, service_url, world

SLACK = 0.005  # simulated seconds: every turn of the loop takes a little
USE_CLIENT = "Send each request through the `client` that your function is given."


@cache
def _tls() -> SSLContext:
    return httpx.create_ssl_context()  # slow to build, so the cases share one


def real_client() -> httpx.AsyncClient:
    world().tracking.quiet_ticks = 0
    return httpx.AsyncClient(base_url=service_url("tracking"), timeout=8, verify=_tls())


def mock_client(handler: Any) -> httpx.AsyncClient:
    return httpx.AsyncClient(base_url="http://courier.test", transport=httpx.MockTransport(handler))


def built(factory: Any, *args: Any) -> BaseTool:
    made = factory(*args)
    expect(isinstance(made, BaseTool), "a tool", brief(made))
    return made


async def status_of(status_tool: BaseTool, order_id: int) -> str:
    try:
        result = await ainvoke(status_tool, {"order_id": order_id})
    except AttributeError as error:
        if not inspect.iscoroutine(error.obj):
            raise
        result = error.obj  # a request that was not awaited, and was taken for its response
    except TypeError as error:
        if not ("Response" in str(error) and "await" in str(error)):
            raise
        note = "`httpx.get` is blocking, so it cannot be awaited. Use `await client.get(...)`."
        expect(False, "text", f"TypeError: {error}", note)
    if inspect.iscoroutine(result):
        result.close()
        note = "An async call runs only when you await it. Is an `await` missing?"
        expect(False, "text", "an async call that was never run", note)
    return text_of(result)


def tracks(claim: str, order_id: int, wanted: str) -> Case:
    async def test(answer: Any) -> None:
        async with real_client() as client:
            text = await status_of(built(answer, client), order_id)
        expect(text.startswith(wanted), f"a result that starts with {brief(wanted)}", brief(text))

    return Case(claim, test)


async def two_calls_overlap(answer: Any) -> None:
    traffic = world().tracking
    async with real_client() as client:
        status_tool = built(answer, client)
        traffic.quiet_ticks = 100  # the first request is held until the second joins it
        both = asyncio.gather(status_of(status_tool, 1001), status_of(status_tool, 1002))
        while traffic.peak < 2 and not both.done():
            await asyncio.sleep(0.005)
        traffic.quiet_ticks = 0
        await both
    calling(f"two calls of {status_tool.name}.ainvoke, in one asyncio.gather")
    note = "A blocking call stops the event loop. Use `await` with the client's request."
    expect(traffic.peak == 2, "2 requests at once", f"{traffic.peak} at once", note)


async def no_reply_through_client_gets_error(answer: Any) -> None:
    def refuse(request: httpx.Request) -> httpx.Response:
        raise httpx.ConnectError("connection refused")

    text = await status_of(built(answer, mock_client(refuse)), 1001)
    expect(text.startswith("Error"), "a result that starts with Error", brief(text), USE_CLIENT)


make_status_tool = Exercise(
    "make_status_tool",
    cases=[
        tracks("tracks order 1001", 1001, "Order 1001 to Porto: delivered"),
        tracks("tracks order 1005", 1005, "Order 1005 to Köln: delivered"),
        tracks("an unknown order gets an error", 7, "Error"),
        Case("two calls can wait for the courier at the same time", two_calls_overlap),
        Case(
            "uses the client, and gives an error if there is no reply",
            no_reply_through_client_gets_error,
        ),
    ],
)


SECRET = "hunter2"


class Step:
    """One step's calls. Each is the seconds that its tool takes, or `None` for one that raises."""

    def __init__(self, *waits: float | None) -> None:
        self.waits = waits
        self.started: list[float] = []
        self.running = 0

    async def _wait(self, seconds: float) -> tuple[str, float]:
        self.started.append(now())
        self.running += 1
        try:
            await asyncio.sleep(seconds)
        finally:
            self.running -= 1
        return f"waited {seconds:g} s", seconds

    async def _crash(self) -> str:
        raise ConnectionError(f"login refused for shop:{SECRET}")

    async def answered_by(self, answer: Any, seconds: float) -> list[ToolMessage]:
        make = StructuredTool.from_function
        by_name = {
            "wait": make(None, self._wait, "wait", "Wait.", response_format="content_and_artifact"),
            "crash": make(None, self._crash, "crash", "Raise."),
        }
        calls = [
            {"type": "tool_call", "id": f"call_{number}"}
            | (
                {"name": "wait", "args": {"seconds": wait}}
                if wait
                else {"name": "crash", "args": {}}
            )
            for number, wait in enumerate(self.waits, 1)
        ]
        listed = ", ".join(f"takes {wait:g} s" if wait else "raises" for wait in self.waits)
        calling(f"answer_together, with seconds={seconds:g} and these calls: {listed or 'none'}")
        results = await awaited(answer(calls, by_name, seconds))
        expect(
            isinstance(results, list | tuple) and all(isinstance(r, ToolMessage) for r in results),
            "a list of ToolMessages",
            brief(results),
            "Await each tool with the whole call, and turn each exception into an `error_result`.",
        )
        wanted, ids = [call["id"] for call in calls], [result.tool_call_id for result in results]
        note = "`gather` returns its results in the order given."
        expect(ids == wanted, f"results for {brief(wanted)}", brief(ids), note)
        for wait, result in zip(self.waits, results, strict=True):
            if wait and wait < seconds:
                expect(
                    (result.text, result.artifact) == (f"waited {wait:g} s", wait),
                    f"the tool's own message and artifact for the call that takes {wait:g} s",
                    f"{brief(result)}, with artifact {brief(result.artifact)}",
                    "Return what `ainvoke(call)` gives, under a deadline for that call alone.",
                )
            else:
                is_error = result.status == "error" and result.text.startswith("Error")
                expect(is_error, f"an error_result for {result.tool_call_id}", brief(result))
        return list(results)


@simulated
async def returns_each_tool_message(answer: Any) -> None:
    await Step(3, 1, 2).answered_by(answer, 30)
    await Step().answered_by(answer, 30)


@simulated
async def runs_calls_concurrently(answer: Any) -> None:
    step = Step(2, 2, 2, 2)
    await step.answered_by(answer, 30)
    expect(len(step.started) == 4, "4 tool runs", str(len(step.started)))
    spread = step.started[-1] - step.started[0]
    note = "An `await` in a `for` loop finishes one call before it starts the next. Use `gather`."
    expect(spread < 1, "all four to start together", f"the last began {spread:.0f} s late", note)


@simulated
async def slow_call_cancelled_at_deadline(answer: Any) -> None:
    for seconds in (5, 40):
        step, start = Step(1, 600, seconds - 1), now()
        late = (await step.answered_by(answer, seconds))[1]
        took = now() - start
        note = "The tool may have done its work. Catch `TimeoutError` before `Exception`."
        expect(contains(late, "unknown"), 'a result containing "unknown"', brief(late), note)
        expect(took < seconds + 1, f"the results after {seconds} s", f"after {took:.0f} s")
        await asyncio.sleep(SLACK)
        expect(not step.running, "the slow call to be cancelled", "it is still running")


@simulated
async def exception_goes_to_log(answer: Any) -> None:
    with logged() as records:
        failed = (await Step(2, None, 1).answered_by(answer, 30))[1]
    note = "The model can repeat whatever it reads. Send a fixed sentence."
    expect(not contains(failed, SECRET), "none of the exception's text", brief(failed), note)
    expect_logged(records, SECRET, 'Call `log.exception("Tool failed")` inside the `except`.')


answer_together = Exercise(
    "answer_together",
    cases=[
        Case("returns each tool's message, in the order of the calls", returns_each_tool_message),
        Case("runs the calls concurrently, once each", runs_calls_concurrently),
        Case(
            "a slow call is cancelled at the deadline, with an unknown outcome",
            slow_call_cancelled_at_deadline,
        ),
        Case(
            "an exception goes to the log, and the other calls finish",
            exception_goes_to_log,
            if_raised="A tool can raise anything. Catch `Exception` around each call.",
        ),
    ],
)


async def drive(
    answer: Any, at_once: int, per_second: float, *calls: list[int], ends: float | None = None
) -> tuple[int, list[float]]:
    """Make the calls together, for the peak of requests in progress and the gaps between starts.

    A reply takes 10 s. With `ends`, replies are all held until that time, and are instant after it.
    """
    starts: list[float] = []
    running = peak = 0

    async def reply(request: httpx.Request) -> httpx.Response:
        nonlocal running, peak
        starts.append(now())
        running += 1
        peak = max(peak, running)
        await asyncio.sleep(10 if ends is None else ends - now())
        running -= 1
        order_id = int(request.url.path.rpartition("/")[2])
        return httpx.Response(200, json={"order_id": order_id, "city": "Cork", "status": "late"})

    tracker = built(answer, mock_client(reply), at_once, per_second)
    calling(
        f"make_tracker(client, {at_once}, {per_second}), then its tool with "
        + " and, at the same time, ".join(map(brief, calls))
    )
    try:
        results = await asyncio.gather(*(tracker.ainvoke({"order_ids": ids}) for ids in calls))
    except TypeError as error:
        note = "A semaphore and a limiter need `async with`, and not a plain `with`."
        expect("context manager" not in str(error), "text", f"TypeError: {error}", note)
        raise
    total = sum(map(len, calls))
    expect(len(starts) == total, f"{total} requests", str(len(starts)), USE_CLIENT)
    for ids, result in zip(calls, results, strict=True):
        wanted = "\n".join(f"Order {order_id} to Cork: late" for order_id in ids)
        expect(result == wanted, brief(wanted), brief(result))
    return peak, [later - earlier for earlier, later in pairwise(starts)]


TOO_SLOW = (
    "That is slower than necessary. The semaphore needs `at_once` places, and the limiter's "
    "second number is `1 / per_second`."
)


def expect_peak(peak: int, at_once: int, cause: str) -> None:
    note = cause if peak > at_once else TOO_SLOW
    expect(peak == at_once, f"{at_once} requests at once", f"{peak} at once", note)


def expect_spaced(gaps: list[float], per_second: float, note: str) -> None:
    wanted = f"at least {1 / per_second:g} s between starts"
    expect(min(gaps) > 1 / per_second - SLACK, wanted, f"{min(gaps):.2f} s", note)


SIX = [1006, 1001, 1005, 1002, 1004, 1007]


@simulated
async def has_up_to_at_once_requests(answer: Any) -> None:
    for at_once in (2, 4):
        peak, _gaps = await drive(answer, at_once, 5, SIX)
        expect_peak(peak, at_once, "Each request must hold a place in one shared semaphore.")


@simulated
async def spaces_requests(answer: Any) -> None:
    for per_second in (4, 2):
        _peak, gaps = await drive(answer, 6, per_second, SIX)
        note = "Each request must pass one shared `AsyncLimiter(1, 1 / per_second)`."
        expect_spaced(gaps, per_second, note)
        wanted = f"{1 / per_second:g} s between starts"
        expect(max(gaps) < 1.25 / per_second, wanted, f"{max(gaps):.2f} s", TOO_SLOW)


@simulated
async def calls_share_limits(answer: Any) -> None:
    peak, gaps = await drive(answer, 2, 4, SIX[:3], SIX[3:])
    note = "A limit that is made inside the tool is new for each call. Make it outside."
    expect_peak(peak, 2, note)
    expect_spaced(gaps, 4, note)


@simulated
async def queued_requests_stay_apart(answer: Any) -> None:
    _peak, gaps = await drive(answer, 3, 4, SIX, ends=20)
    expect_spaced(gaps, 4, "Take the semaphore first, and the limiter second.")


async def gives_a_line_for_each_order(answer: Any) -> None:
    async with real_client() as client:
        world().tracking.quiet_ticks = 1
        result = await ainvoke(built(answer, client, 3, 500), {"order_ids": [1, 2, 3, 4, *SIX]})
    counts = [text_of(result).count(words) for words in ("no parcel", "delivered")]
    expect(counts == [4, 6], "4 lines with no parcel, and 6 delivered", brief(result))


make_tracker = Exercise(
    "make_tracker",
    cases=[
        Case("has up to at_once requests in progress, and no more", has_up_to_at_once_requests),
        Case(
            "starts requests 1 / per_second seconds apart",
            spaces_requests,
        ),
        Case("calls made at the same time share both limits", calls_share_limits),
        Case(
            "requests stay apart when several places become free together",
            queued_requests_stay_apart,
        ),
        Case(
            "ten orders, four of them unknown, get ten lines from the practice courier",
            gives_a_line_for_each_order,
        ),
    ],
)


Outcome = int | tuple[int, str] | type[httpx.TransportError]  # a tuple has a Retry-After


async def attempts(
    answer: Any, *outcomes: Outcome, tries: int, seed: int | None = None, why: str = ""
) -> list[float]:
    """Expect so many requests, whose last outcome repeats, and return the waits between them.

    With a `seed`, every wait draws the same jitter. `why` is the note for a wrong count.
    """
    starts: list[float] = []
    path = f"/parcels/{1000 + len(outcomes)}"

    def reply(request: httpx.Request) -> httpx.Response:
        outcome = outcomes[min(len(starts), len(outcomes) - 1)]
        starts.append(now())
        if seed is not None:
            random.seed(seed)
        if isinstance(outcome, type):
            raise outcome("no reply")
        status, asked = outcome if isinstance(outcome, tuple) else (outcome, None)
        headers = {"Retry-After": asked} if asked else {}
        return httpx.Response(status, headers=headers, json={"path": request.url.path})

    def named(outcome: Outcome) -> str:
        if isinstance(outcome, tuple):
            return f"{outcome[0]} with Retry-After: {outcome[1]}"
        return outcome.__name__ if isinstance(outcome, type) else str(outcome)

    calling(f"get_patiently(client, {brief(path)}), given {', then '.join(map(named, outcomes))}")
    try:
        result = await awaited(asyncio.wait_for(answer(mock_client(reply), path), FOR_EVER / 10))
    except Exception as error:
        from tenacity import RetryError

        if isinstance(error, AttributeError) and error.name == "response":
            note = (
                "Only an `httpx.HTTPStatusError` has a `.response`. Test with `isinstance` first."
            )
            expect(False, "another attempt", f"AttributeError: {error}", note)
        if not isinstance(error, httpx.HTTPError | RetryError | TimeoutError):
            raise
        result = error
    expect(starts, "a request", "none", USE_CLIENT)
    expect(len(starts) == tries, f"{tries} attempt{'s' * (tries > 1)}", str(len(starts)), why)
    last = outcomes[min(tries, len(outcomes)) - 1]
    got = f"{type(result).__name__} raised" if isinstance(result, Exception) else brief(result)
    if last == 200:
        expect(result == {"path": path}, f"the reply's JSON, {brief({'path': path})}", got)
    else:
        kind = last if isinstance(last, type) else httpx.HTTPStatusError
        note = "With `reraise=True`, tenacity raises the last error itself."
        expect(isinstance(result, kind), f"{kind.__name__} raised", got, note)
    return [later - earlier for earlier, later in pairwise(starts)]


def tries(claim: str, count: int, *scripts: list[Outcome], note: str = "") -> Case:
    async def test(answer: Any) -> None:
        for outcomes in scripts:
            await attempts(answer, *outcomes, tries=count, why=note)

    return Case(claim, simulated(test))


@simulated
async def bug_not_retried(answer: Any) -> None:
    seen: list[httpx.Request] = []

    def not_json(request: httpx.Request) -> httpx.Response:
        seen.append(request)
        return httpx.Response(200, text="<html>")

    calling('get_patiently(client, "/delays"), where .json() raises')
    await asyncio.gather(answer(mock_client(not_json), "/delays"), return_exceptions=True)
    note = "List what is worth retrying, and refuse everything else."
    expect(len(seen) == 1, "1 attempt", str(len(seen)), note)


@simulated
async def waits_longer_each_time(answer: Any) -> None:
    # Jitter can make one wait shorter than the last, so hold it still, and compare averages.
    saved = random.getstate()
    try:
        for outcome in (503, httpx.ConnectError):
            runs = [await attempts(answer, outcome, tries=4, seed=seed) for seed in range(12)]
            first, second, third = (mean(waits) for waits in zip(*runs, strict=True))
            expect(
                first > SLACK and second > SLACK and third > first + SLACK,
                "waits that grow",
                f"waits of about {first:.2f}, {second:.2f} and {third:.2f} s",
                "Keep `backoff(state)` in every wait. Do not call `time.sleep`, which blocks.",
            )
    finally:
        random.setstate(saved)


@simulated
async def waits_as_long_as_asked(answer: Any) -> None:
    for status, asked in [(429, 7), (503, 10), (429, 2)]:
        [wait] = await attempts(answer, (status, str(asked)), 200, tries=2)
        note = "In `pause`, add `seconds_asked(error.response)` to the wait."
        expect(wait > asked - SLACK, f"a wait of at least {asked} s", "a shorter wait", note)


DECIDES = "`worth_retrying` decides which errors get another attempt."

get_patiently = Exercise(
    "get_patiently",
    cases=[
        tries("a good reply needs one attempt", 1, [200]),
        tries(
            "retries a 429, 502, 503 or 504",
            2,
            [429, 200],
            [502, 200],
            [503, 200],
            [504, 200],
            note=DECIDES,
        ),
        tries(
            "retries when there is no reply",
            3,
            [httpx.ConnectError, httpx.ReadTimeout, 200],
            note=DECIDES,
        ),
        tries(
            "any other status is raised at once",
            1,
            [404],
            [401],
            [422],
            [500],
            [(403, "1")],
            note=DECIDES,
        ),
        tries(
            "gives up after four attempts",
            4,
            [503],
            [(429, "1")],
            [503, httpx.ReadTimeout],
            note="`stop` sets the number of attempts, and the first request counts as one.",
        ),
        Case("a bug is not retried", bug_not_retried),
        Case("waits longer each time", waits_longer_each_time),
        tries(
            "retries if Retry-After is 10 seconds or less",
            2,
            [(429, "7"), 200],
            [(503, "10"), 200],
            note="Look at `worth_retrying`. A wait of exactly 10 seconds is still allowed.",
        ),
        Case("waits at least as long as Retry-After asks", waits_as_long_as_asked),
        tries("Retry-After may be a date", 2, [(503, "Thu, 01 Jan 2015 00:00:00 GMT"), 200]),
        tries(
            "gives up at once if Retry-After is over 10 seconds",
            1,
            [(429, "11"), 200],
            [(503, "3600"), 200],
            [(503, "Thu, 01 Jan 2099 00:00:00 GMT"), 200],
            note="In `worth_retrying`, test `seconds_asked(error.response)` too.",
        ),
    ],
)


def alerter(answer: Any, **fields: Any) -> BaseTool:
    make = partial(answer, base_url=service_url("mail"), to="staff@example.com", **fields)
    try:
        return built(make)
    except TypeError as error:
        if "cannot pickle" in str(error):
            note = (
                "A lock cannot be copied from a default. Use `PrivateAttr(default_factory=Lock)`."
            )
            expect(False, "a tool", f"TypeError: {error}", note)
        raise


def alert(instance: BaseTool) -> str:
    return text_of(invoke(instance, {"message": "The shop's door is stuck."}))


def stops_at_the_limit(answer: Any) -> None:
    for limit, instance in [(3, alerter(answer)), (0, alerter(answer, limit=0))]:
        world().outbox.clear()
        results = [alert(instance) for _ in range(limit + 2)]
        expect_emails(limit, f"The limit is {limit}. Add 1 to the count once for each attempt.")
        errors = [result.startswith("Error") for result in results]
        wanted = f"{limit} successes, and then 2 errors"
        expect(errors == [False] * limit + [True] * 2, wanted, brief(results))


def each_instance_counts_for_itself(answer: Any) -> None:
    for instance in [alerter(answer, limit=1), alerter(answer, limit=1)]:
        alert(instance)
    expect_emails(2, "Two instances each had a limit of 1. Keep the count on `self`.")


def limit_holds_in_threads(answer: Any) -> None:
    instance, together = alerter(answer, limit=1), threading.Barrier(3)

    def pause(frame: Any, *_: Any) -> Any:
        """Let the other threads run before each of the learner's lines, as they might."""
        if frame.f_code.co_filename != answer._run.__code__.co_filename:
            return None
        time.sleep(0.02)
        return pause

    def call(_: int) -> None:
        together.wait()
        sys.settrace(pause)
        alert(instance)

    calling("alert_staff with limit=1, from three threads at once")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(call, range(3)))
    expect_emails(1, "Test the count and add to it under one shared lock, before you send.")


def failed_attempt_counts(answer: Any) -> None:
    instance = alerter(answer, limit=1)
    fail_next("mail", "lost reply")
    with suppress(httpx.HTTPError):  # to raise is not to report a success
        result = alert(instance)
        expect(result.startswith("Error"), "an error, after status 504", brief(result))
    alert(instance)
    expect_emails(1, "The first email was sent, but its reply was lost. Count before you send.")


staff_alert = Exercise(
    "StaffAlertTool",
    cases=[
        Case("sends alerts up to its limit, and then gives errors", stops_at_the_limit),
        Case("each instance has its own count", each_instance_counts_for_itself),
        Case("the limit holds when calls run at the same time", limit_holds_in_threads),
        Case("a failed attempt counts, and is not reported as sent", failed_attempt_counts),
    ],
)
