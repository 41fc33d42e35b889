# %% [markdown] needs="08"
# # Async, limits and retries
#
# A customer asks where their ten orders are. The model makes ten parallel calls, and each has to
# wait for the courier. One after another is slow, so why not send them all at once?
#
# After this lesson you will be able to:
#
# - write async tools, and run their calls together under a deadline;
# - keep to a service's limits, and retry only what is worth retrying;
# - tell when a streamed call is safe to run.

# %%
import asyncio
import json
import logging
import time
from collections import Counter
from contextlib import nullcontext
from email.utils import parsedate_to_datetime
from typing import Annotated

import httpx
import tenacity
from aiolimiter import AsyncLimiter
from langchain_core.callbacks import adispatch_custom_event
from langchain_core.messages import ToolMessage
from langchain_core.tools import StructuredTool, ToolException, tool
from pydantic import Field

from toolcourse import check, hint, scripted_model
from toolcourse.practice import fail_next, service_url, world

log = logging.getLogger("shop.tracking")
TRACKING = service_url("tracking")
OrderId = Annotated[int, Field(ge=1, le=999_999, description="The order's number.")]
OrderIds = Annotated[
    list[OrderId], Field(min_length=1, max_length=10, description="The orders' numbers.")
]

# %% [markdown]
# Here is the tool, with the error handling of lesson 05. We will come to `async` and `await` in a
# moment.


# %%
def describe(response):
    if response.status_code == 404:
        raise ToolException("Error: no parcel for that order. Check the number.")
    if response.status_code == 429:
        raise ToolException("Error: the courier is busy. Try again later.")
    if response.status_code != 200:
        log.error("The courier sent %s: %s", response.status_code, response.text)
        raise ToolException("Error: the courier has a fault. Try again later.")
    return "Order {order_id} to {city}: {status}".format(**response.json())


async def ask_courier(client, order_id):
    try:
        return describe(await client.get(f"/parcels/{order_id}"))
    except httpx.RequestError as error:
        log.error("The courier did not reply: %r", error)
        raise ToolException("Error: no reply from the courier. Try later.") from error


# %%
courier = httpx.AsyncClient(base_url=TRACKING, timeout=10)


@tool
async def track_parcel(order_id: OrderId) -> str:
    """Look up where the parcel for one order is."""
    return await ask_courier(courier, order_id)


track_parcel.handle_tool_error = True

# %% [markdown]
# `abatch` starts all ten calls together. How many will get an answer?

# %%
ten_orders = [{"order_id": number} for number in range(1004, 1014)]


def tally(texts):
    kinds = Counter(text if text.startswith("Error") else "Tracked" for text in texts)
    for kind, count in sorted(kinds.items()):
        print(count, "×", kind)


tally(await track_parcel.abatch(ten_orders))

# %% [markdown]
# Three. The courier refused the rest with status **429**, Too Many Requests. Before we mend that,
# what made the calls run together?
#
# ## `await` lets other work run during a wait
#
# Calling an `async def` function runs none of it. You get a **coroutine**: work that starts when
# you `await` it. An **event loop** runs coroutines in one thread, and switches to another whenever
# one has to wait. `asyncio.gather` starts several, and returns their results in the order given.
# In what order will these lines print?


# %%
async def brew(tea):
    print("start", tea)
    await asyncio.sleep(0.01)
    print("pour", tea)
    return f"{tea} tea"


await asyncio.gather(brew("green"), brew("mint"))

# %% [markdown]
# Both start before either pours: they are **concurrent**. Write `await brew("green")` and then
# `await brew("mint")`, and they would take turns.
#
# In a script, `await` belongs inside `async def`, and `asyncio.run(main())` starts the loop.
# Jupyter is already running one, so a cell can use `await`, and cannot use `asyncio.run`.

# %%
brewing = brew("black")
try:
    asyncio.run(brewing)
except RuntimeError as error:
    print("RuntimeError:", error)
await brewing

# %% [markdown]
# ## An async tool must be awaited
#
# `@tool` on an `async def` makes an async-only tool. Run it with `await` and `ainvoke`, the async
# twin of `invoke`.

# %%
print(await track_parcel.ainvoke({"order_id": 3883}))
try:
    track_parcel.invoke({"order_id": 3883})
except NotImplementedError as error:
    print("NotImplementedError:", error)

# %% [markdown]
# `StructuredTool.from_function` has two slots: `func`, which comes first, for a plain function, and
# `coroutine` for an async one. Fill both to support both kinds of caller. What if you pick the
# wrong one?


# %%
async def opening_hours() -> str:
    """Give the courier's opening hours."""
    return "08:00 to 18:00"


print(await StructuredTool.from_function(coroutine=opening_hours).ainvoke({}))
unawaited = await StructuredTool.from_function(func=opening_hours).ainvoke({})
print(type(unawaited))
unawaited.close()  # or Python would warn that it was never awaited

# %% [markdown]
# No error, and the body never ran. The tool's result is the coroutine itself.
#
# ## `async def` alone makes nothing concurrent
#
# The loop can switch only at an `await`. A **blocking** call, such as `httpx.get` or `time.sleep`,
# holds the thread until it ends. Let us measure that at the courier, which counts the requests that
# it serves at once.


# %%
@tool
async def blocking_track(order_id: OrderId) -> str:
    """Look up where the parcel for one order is."""
    return describe(httpx.get(f"{TRACKING}/parcels/{order_id}", timeout=10))


for each in [blocking_track, track_parcel]:
    world().tracking.peak = 0
    await each.abatch(ten_orders[:2])
    print(each.name, "→", world().tracking.peak, "at once")

# %% [markdown]
# In a web server, `blocking_track` would stop every other customer's chat too. `track_parcel`
# awaits an `httpx.AsyncClient`. Make one client, share it between calls, and close it with
# `await client.aclose()` when your program ends. If a library has no async form, keep the tool a
# plain `def`: as in lesson 04, `ainvoke` runs it in a thread.
#
# A client belongs to one event loop, and `check` has loops of its own. So these exercises are
# handed a `client`, already set to the courier's address. Use it, and not `courier`.

# %% [markdown] exercise="make_status_tool" level="core" minutes=4
# This function builds a tool that has two async faults. Repair it, so that `ainvoke` gives the text
# from `describe`, and two calls can be at the courier at once, through `client`. An unknown order,
# or no reply, must still give a result that starts with `Error`.

# %% [markdown] tags=["hint"]
# One fault keeps the body from running. The other keeps the event loop from switching.

# %% [markdown] tags=["hint"]
# The first argument of `from_function` is `func`. `httpx.get` blocks, but `client.get` can be
# awaited, and needs only the path.

# %% [markdown] tags=["hint"]
# Change these two lines.
#
# ```python
# response = ____ client.get(f"/parcels/{order_id}")
# return StructuredTool.from_function(____=parcel_status, handle_tool_error=True)
# ```


# %% tags=["starter"]
def make_status_tool(client):
    async def parcel_status(order_id: OrderId) -> str:
        """Look up where the parcel for one order is."""
        try:
            response = httpx.get(f"{TRACKING}/parcels/{order_id}", timeout=10)
        except httpx.RequestError as error:
            log.error("The courier did not reply: %r", error)
            raise ToolException("Error: no reply from the courier.") from error
        return describe(response)

    return StructuredTool.from_function(parcel_status, handle_tool_error=True)


# %% tags=["solution"]
def make_status_tool(client):
    async def parcel_status(order_id: OrderId) -> str:
        """Look up where the parcel for one order is."""
        try:
            response = await client.get(f"/parcels/{order_id}")
        except httpx.RequestError as error:
            log.error("The courier did not reply: %r", error)
            raise ToolException("Error: no reply from the courier.") from error
        return describe(response)

    return StructuredTool.from_function(coroutine=parcel_status, handle_tool_error=True)


# %% [markdown] tags=["explanation"]
# `coroutine=` gets the body run, and the awaited client frees the loop. The usual
# wrong turn is to stop after the first repair, because the answers are then right.

# %% [markdown]
# ## A deadline stops the waiting, not the work
#
# The client's `timeout` limits each silence on the connection, not the whole call. For a
# **deadline**, use `asyncio.timeout`. It cancels whatever its block is awaiting, and raises
# `TimeoutError`. (`async with` is a `with` that can wait.) Order 1313 always hangs.

# %%
try:
    async with asyncio.timeout(0.2):
        await track_parcel.ainvoke({"order_id": 1313})
except TimeoutError:
    print("TimeoutError, in spite of handle_tool_error")

# %% [markdown]
# The courier may still be working on that request, and a plain `def` tool would carry on in its
# thread. So tell the model that the outcome is unknown, not that the call failed.

# %% [markdown] exercise="answer_together" level="core" minutes=7
# Lesson 08's loop answered one call at a time, and a tool that hung stopped the run. Rewrite this
# step so that the calls run concurrently. Return one `ToolMessage` for each, in the order of the
# calls, keeping a tool's own message. `by_name` maps names to tools. Assume that names and
# arguments are valid.
#
# - A call that takes over `seconds` is cancelled, and gets an `error_result` with the word "unknown".
# - A call that raises gets an `error_result` without the exception's text, which goes to
#   `log.exception`.
# - Neither disturbs the other calls. Beware: `gather` raises as soon as any of its coroutines does.

# %% [markdown] tags=["hint"]
# First write an inner async function that answers one call, and never raises.

# %% [markdown] tags=["hint"]
# In it, put `async with asyncio.timeout(seconds)` inside a `try`, and catch `TimeoutError` before
# `Exception`. `asyncio.gather(*coroutines)` takes a list's items as its arguments.

# %% [markdown] tags=["hint"]
# Fill in the gaps in this body.
#
# ```python
# async def answer(call):
#     try:
#         async with ____:
#             return await by_name[call["name"]].ainvoke(call)
#     except TimeoutError:
#         return ____
#     except Exception:
#         ____
# return await asyncio.gather(*[____ for call in calls])
# ```


# %% tags=["starter"]
def error_result(call, problem):
    return ToolMessage(
        f"Error: {problem}", tool_call_id=call["id"], name=call["name"], status="error"
    )


async def answer_together(calls, by_name, seconds):
    results = []
    for call in calls:
        results.append(await by_name[call["name"]].ainvoke(call))
    return results


# %% tags=["solution"]
def error_result(call, problem):
    return ToolMessage(
        f"Error: {problem}", tool_call_id=call["id"], name=call["name"], status="error"
    )


async def answer_together(calls, by_name, seconds):
    async def answer(call):
        try:
            async with asyncio.timeout(seconds):
                return await by_name[call["name"]].ainvoke(call)
        except TimeoutError:
            return error_result(call, "no result in time. The outcome is unknown.")
        except Exception:
            log.exception("Tool %s failed", call["name"])
            return error_result(call, "the tool failed, and its outcome is unknown.")

    return await asyncio.gather(*(answer(call) for call in calls))


# %% [markdown] tags=["explanation"]
# Each call has its own deadline and `try`, so `gather` sees only results. The
# usual wrong turn is one deadline around `gather`, which throws away the calls that did finish. In
# your own loop, add lesson 08's results for broken JSON, unknown tools and bad arguments.

# %% [markdown]
# ## A semaphore limits how many at once
#
# Back to our ten calls. The courier serves three at a time. A **semaphore** holds a fixed number of
# places: `async with` waits for one, and gives it back afterwards. It must be made outside the tool,
# so that all calls share it.

# %%
courier_places = asyncio.Semaphore(3)


@tool
async def polite_track(order_id: OrderId) -> str:
    """Look up where the parcel for one order is."""
    async with courier_places:
        return await ask_courier(courier, order_id)


polite_track.handle_tool_error = True
world().tracking.peak = 0
tally(await polite_track.abatch(ten_orders))
print(world().tracking.peak, "at once")

# %% [markdown]
# ## A rate limiter limits how often
#
# The courier's list of delays has a **rate limit** instead: ten requests a second. This function
# sends only one at a time, so a semaphore would change nothing. (`nullcontext()` stands for no
# limiter.)


# %%
async def poll_delays(times, limiter):
    for _ in range(times):
        async with limiter:
            response = await courier.get("/delays")
        if response.status_code != 200:
            break
    return response


refusal = await poll_delays(200, nullcontext())
print(refusal.status_code, refusal.json())
print("Retry-After:", refusal.headers["Retry-After"])

# %% [markdown]
# The `Retry-After` header says when to come back, in seconds or as a date. We wait that long, then
# add aiolimiter's `AsyncLimiter(1, 0.1)`, which lets one request through every 0.1 seconds.


# %%
def seconds_asked(response):
    """The wait that Retry-After asks for. 0 if it is missing or unreadable."""
    text = response.headers.get("Retry-After", "")
    if text.isdecimal():
        return int(text)
    try:
        return max(0, parsedate_to_datetime(text).timestamp() - time.time())
    except ValueError:
        return 0


# %%
await asyncio.sleep(seconds_asked(refusal))
print("Last of eight:", (await poll_delays(8, AsyncLimiter(1, 0.1))).status_code)
print("AsyncLimiter(10, 1) allows ten at once:", AsyncLimiter(10, 1).has_capacity(10))

# %% [markdown]
# `AsyncLimiter(10, 1)` has the same average, but starts with a burst, and this courier takes bursts
# of only five. When you need both limits, take the semaphore first. Otherwise requests pass the
# limiter, queue for a place, and leave in a bunch. Both limits count only within your own process.

# %% [markdown] exercise="make_tracker" level="core" minutes=6
# This tool tracks several orders in one call, and floods the courier. Make it keep to a contract:
# at most `at_once` requests in progress, and at least `1 / per_second` seconds between the starts of
# any two. The limits cover all calls to one tool together. Be no slower than they require, and keep
# the result as it is.

# %% [markdown] tags=["hint"]
# Two questions: where are the limits made, so that all calls share them, and where are they taken,
# so that every request counts?

# %% [markdown] tags=["hint"]
# Make an `asyncio.Semaphore` and an `AsyncLimiter` at the top of `make_tracker`. Take both in
# `line`, the semaphore first.

# %% [markdown] tags=["hint"]
# The first two lines go above `line`, and the others inside its `try`.
#
# ```python
# places = asyncio.Semaphore(____)
# pace = AsyncLimiter(1, ____)
#
# async with ____, ____:
#     return await ask_courier(client, order_id)
# ```


# %% tags=["starter"]
def make_tracker(client, at_once, per_second):
    async def line(order_id):
        try:
            return await ask_courier(client, order_id)
        except ToolException as error:
            return f"{error} (order {order_id})"

    @tool
    async def track_parcels(order_ids: OrderIds) -> str:
        """Look up where the parcels for up to ten orders are."""
        return "\n".join(await asyncio.gather(*map(line, order_ids)))

    return track_parcels


# %% tags=["solution"]
def make_tracker(client, at_once, per_second):
    places = asyncio.Semaphore(at_once)
    pace = AsyncLimiter(1, 1 / per_second)

    async def line(order_id):
        try:
            async with places, pace:
                return await ask_courier(client, order_id)
        except ToolException as error:
            return f"{error} (order {order_id})"

    @tool
    async def track_parcels(order_ids: OrderIds) -> str:
        """Look up where the parcels for up to ten orders are."""
        return "\n".join(await asyncio.gather(*map(line, order_ids)))

    return track_parcels


# %% [markdown] tags=["explanation"]
# The limits are made once for the tool, and taken once for each request. The usual
# wrong turn is to make them inside the tool, where every call gets a fresh allowance.

# %% [markdown]
# ## Retry only what can get better
#
# Some failures are **transient**: they pass by themselves, like a 503 during a restart. Retrying in
# the tool saves a step of the model. The tenacity library does it with a decorator, but a bare
# `@tenacity.retry` retries every exception, at once, for ever. So give it three rules:
#
# - `retry`: which errors. A 404 will be a 404 next time too.
# - `stop`: how many attempts.
# - `wait`: how long between them. **Backoff** doubles the wait each time. **Jitter** adds a random
#   part, so that calls which failed together do not return together.


# %%
def is_restarting(error):
    return isinstance(error, httpx.HTTPStatusError) and error.response.status_code == 503


def announce(state):
    status = state.outcome.exception().response.status_code
    print(f"  attempt {state.attempt_number} got {status}")


@tenacity.retry(
    retry=tenacity.retry_if_exception(is_restarting),
    stop=tenacity.stop_after_attempt(3),
    wait=tenacity.wait_exponential(multiplier=0.02) + tenacity.wait_random(0, 0.02),
    before_sleep=announce,
    reraise=True,  # end with the last error itself, not tenacity's RetryError
)
async def get_delays():
    return (await courier.get("/delays")).raise_for_status().json()


# %% [markdown]
# The waits are tiny here, to keep the lesson quick. How many requests will each of these make?

# %%
for faults in [(503, 503), (503, 503, 503), (404,)]:
    print("Faults:", *faults)
    fail_next("tracking", *faults)
    try:
        print("  got", await get_delays())
    except httpx.HTTPStatusError as error:
        print("  gave up with", error.response.status_code)

# %% [markdown]
# Three, three and one. This is safe because the request only reads. A refund that timed out may have
# been paid, so **do not retry a write** until you have read lesson 11.
#
# Two more rules. Retries are requests too, so put any limiter inside the retried function. And
# honour `Retry-After`, up to a cap: no customer will wait an hour, and coming back early only earns
# another 429, so give up instead.

# %% [markdown] exercise="get_patiently" level="core" minutes=8
# `get_patiently` returns the JSON at a path, and retries far too eagerly. `wait` can be any function
# that takes the `state` that `announce` took, and returns seconds. Repair the rules:
#
# - Retry only an `httpx.TransportError` (no reply, so no `.response`), or a 429, 502, 503 or 504.
# - Stop after the fourth attempt. When you give up, raise the last httpx error itself.
# - Wait between attempts: longer each time, jitter aside, and never less than `seconds_asked`.
# - If `Retry-After` asks for more than 10 seconds, give up at once.

# %% [markdown] tags=["hint"]
# `worth_retrying` decides whether, so the cap belongs there. `pause` decides how long. The
# decorator needs two changes as well.

# %% [markdown] tags=["hint"]
# Only an `httpx.HTTPStatusError` has a `.response`, so test with `isinstance` in both functions. In
# `pause`, the error is `state.outcome.exception()`, and `2 ** state.attempt_number` doubles each
# time.

# %% [markdown] tags=["hint"]
# Set `stop` and `reraise`, and fill in these two bodies.
#
# ```python
# if isinstance(error, httpx.HTTPStatusError):
#     return error.response.status_code in ____ and seconds_asked(error.response) <= ____
# return isinstance(error, ____)
#
# error = state.outcome.exception()
# asked = ____ if isinstance(error, httpx.HTTPStatusError) else 0
# return asked + 0.25 * 2 ** state.attempt_number
# ```


# %% tags=["starter"]
def worth_retrying(error):
    return True


def pause(state):
    return 0


@tenacity.retry(
    retry=tenacity.retry_if_exception(worth_retrying),
    stop=tenacity.stop_after_attempt(20),
    wait=pause,
)
async def get_patiently(client, path):
    return (await client.get(path)).raise_for_status().json()


# %% tags=["solution"]
def worth_retrying(error):
    if isinstance(error, httpx.HTTPStatusError):
        transient = error.response.status_code in (429, 502, 503, 504)
        return transient and seconds_asked(error.response) <= 10
    return isinstance(error, httpx.TransportError)


def pause(state):
    backoff = tenacity.wait_exponential(multiplier=0.5) + tenacity.wait_random(0, 0.5)
    error = state.outcome.exception()
    if isinstance(error, httpx.HTTPStatusError):
        return seconds_asked(error.response) + backoff(state)
    return backoff(state)


@tenacity.retry(
    retry=tenacity.retry_if_exception(worth_retrying),
    stop=tenacity.stop_after_attempt(4),
    wait=pause,
    reraise=True,
)
async def get_patiently(client, path):
    return (await client.get(path)).raise_for_status().json()


# %% [markdown] tags=["explanation"]
# Adding the backoff to `Retry-After` keeps the jitter when many calls are told the
# same time. The usual wrong turn is `min(asked, 10)`, which returns before the service is ready. A
# tool should turn the last error into a `ToolException` outside the retried function, and run under
# a deadline, because waits add up.

# %% [markdown]
# ## A slow tool can report progress
#
# Queues and retries keep a customer waiting. An async tool can send events to your application with
# `adispatch_custom_event`. Read them from `astream_events` with `async for`, which awaits each item.


# %%
@tool
async def track_in_turn(order_ids: OrderIds) -> str:
    """Look up where the parcels for up to ten orders are."""
    lines = []
    for order_id in order_ids:
        await adispatch_custom_event("progress", f"Asking about order {order_id}")
        lines.append(await polite_track.ainvoke({"order_id": order_id}))
    return "\n".join(lines)


async for event in track_in_turn.astream_events({"order_ids": [3883, 3960]}):
    if event["event"] == "on_custom_event":
        print("progress:", event["data"])
    elif event["event"] == "on_tool_end" and event["name"] == "track_in_turn":
        print(event["data"]["output"])

# %% [markdown]
# The result, which is all that a model reads, has none of the progress.
#
# ## A streamed call looks complete too early
#
# A model can **stream** too: `astream` yields its reply in **chunks**, which you add up with `+`.
# `tool_call_chunks` holds the arguments' raw text so far. This scripted model asks about order 1004.
# When could you start the tool?


# %%
async def watch(scripted_call):
    reply = None
    async for chunk in scripted_model(scripted_call).astream("Where is order 1004?"):
        reply = chunk if reply is None else reply + chunk
        if chunk.tool_call_chunks and reply.tool_calls:
            print(f"{reply.tool_call_chunks[0]['args']:20}", reply.tool_calls[0]["args"])
    print("finish_reason:", reply.response_metadata.get("finish_reason"))
    return reply


streamed = await watch({"name": "track_parcel", "args": {"order_id": 1004}})

# %% [markdown]
# Only at the end. LangChain closes unfinished JSON for you, so for a moment the call was a valid
# request for order 100. Now the model runs out of tokens at that moment, which its `finish_reason`
# reports as `"length"`. Will the call land in `invalid_tool_calls`, as in lesson 08?

# %%
cut_off = {"name": "track_parcel", "args": '{"order_id": 100', "finish_reason": "length"}

streamed = await watch(cut_off)
print("valid:", len(streamed.tool_calls), "invalid:", len(streamed.invalid_tool_calls))

# %% [markdown]
# No: it passes as a good call, for the wrong order. A stream that ends early may have no
# `finish_reason` at all. So check the reason, and parse the raw text yourself with `json.loads`.

# %% [markdown] exercise="finished_calls" level="stretch" minutes=6
# `finished_calls` takes what `model.astream(...)` returns, and trusts it. Make it return the whole
# reply's `tool_calls` only if the `finish_reason` is `"tool_calls"` or `"stop"`, and every call's raw
# arguments are a complete JSON object. Empty text counts as `{}`. Otherwise, or if the stream has no
# chunks, raise `ValueError`.

# %% [markdown] tags=["hint"]
# Keep the loop. After it, test the reply twice: why it ended, and what its raw text says.

# %% [markdown] tags=["hint"]
# `reply.response_metadata.get("finish_reason")` is the reason. Each item of
# `reply.tool_call_chunks` has raw text in `"args"`. `json.loads` raises a kind of `ValueError` when
# that text is unfinished.

# %% [markdown] tags=["hint"]
# Put this before the `return`, and fill in the gaps.
#
# ```python
# if reply is None or ____ not in (____):
#     raise ValueError("The reply is unfinished.")
# for raw in reply.tool_call_chunks:
#     if not isinstance(json.loads(____ or "{}"), dict):
#         raise ____
# ```


# %% tags=["starter"]
async def finished_calls(stream):
    reply = None
    async for chunk in stream:
        reply = chunk if reply is None else reply + chunk
    return reply.tool_calls


# %% tags=["solution"]
async def finished_calls(stream):
    reply = None
    async for chunk in stream:
        reply = chunk if reply is None else reply + chunk
    reason = None if reply is None else reply.response_metadata.get("finish_reason")
    if reason not in ("tool_calls", "stop"):
        raise ValueError(f"The reply is unfinished: its finish_reason is {reason!r}.")
    for raw in reply.tool_call_chunks:
        # On unfinished text, json.loads raises a kind of ValueError itself.
        if not isinstance(json.loads(raw["args"] or "{}"), dict):
            raise ValueError(f"The arguments for {raw['name']} are not a JSON object.")
    return reply.tool_calls


# %% [markdown] tags=["explanation"]
# Each test catches what the other misses: a reply can be cut between two whole
# calls, and a model can stop of its own accord in the middle of one. The usual wrong turn is to
# refuse only `"length"`. After a `ValueError`, leave the reply out of the history and ask again, a
# limited number of times.

# %% [markdown]
# ## Key points
#
# - Run an async tool with `await ainvoke(...)`, and several with `gather`. Never block inside
#   `async def`, or pass one as `func`.
# - Give each call a deadline. After a timeout, the outcome is unknown.
# - A semaphore limits how many requests at once, and a rate limiter how often. All calls must share
#   them.
# - Retry only transient failures of requests that are safe to repeat: a few times, with backoff and
#   jitter. Honour `Retry-After`, or give up if it is too long.
# - Run a streamed call only when the reply has finished and its raw arguments parse.
