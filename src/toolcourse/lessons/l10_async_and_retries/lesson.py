# %% [markdown] needs="08" builds="An async parcel tracker within a rate limit"
# # Async, limits and retries
#
# So far, your tools have run one at a time, and each has answered quickly. Now a customer asks where
# their ten parcels are, and each call has to wait for the courier's web service. One after another is
# slow. All at once is more than the courier allows. And sometimes the courier does not answer at all.
#
# After this lesson you will be able to:
#
# - write async tools, whose calls can wait at the same time;
# - keep those calls within a service's limits;
# - stop waiting after a deadline, and retry a temporary failure.

# %%
import asyncio
import time
from itertools import pairwise
from threading import Lock
from typing import Annotated

import httpx
import tenacity
from aiolimiter import AsyncLimiter
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, StructuredTool, ToolException, tool
from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

from toolcourse import chat_model, check, hint, show, solved, try_it
from toolcourse.kit import arun_tools
from toolcourse.practice import fail_next, fresh_world, service_url, world
from toolcourse.practice.courier import describe, log, seconds_asked

TRACKING = service_url("tracking")
OrderId = Annotated[int, Field(ge=1, le=999_999, description="The order's number.")]
OrderIds = Annotated[
    list[OrderId], Field(min_length=1, max_length=10, description="1 to 10 orders.")
]

# %% [markdown]
# ## A short introduction to async
#
# If you know `async` and `await`, skip to the next section. When you make two cups of tea, you start
# the second while the first is brewing. **Async** code works in the same way:
#
# - `async def` defines a function that can pause. To run it, write `await` before the call.
# - While one function waits at an `await`, Python's **event loop** lets another one run.
# - `asyncio.gather` runs several calls together, and returns a list of their results.
#
# In what order will the next cell print its four lines?


# %%
async def brew(tea):
    print("start", tea)
    await asyncio.sleep(0.1)
    print("pour", tea)
    return f"{tea} tea"


await asyncio.gather(brew("green"), brew("mint"))

# %% [markdown]
# Both teas start before either is poured. We say that the calls run **concurrently**. A notebook
# already has an event loop, so a cell can use `await` directly. In a script, put your code in
# `async def main()`, and start it with `asyncio.run(main())`.
#
# ## An async tool
#
# To make an async tool, put `@tool` on an `async def`. Our helper `describe` turns the courier's reply
# into a sentence, or raises a `ToolException` with a message for the model.

# %%
courier = httpx.AsyncClient(base_url=TRACKING, timeout=10)


async def ask_courier(client, order_id):
    try:
        return describe(await client.get(f"/parcels/{order_id}"))
    except httpx.RequestError as error:
        raise ToolException("Error: no reply from the courier. Try again later.") from error


@tool
async def track_parcel(order_id: OrderId) -> str:
    """Look up where the parcel for one order is."""
    return await ask_courier(courier, order_id)


track_parcel.handle_tool_error = True
await track_parcel.ainvoke({"order_id": 3883})

# %% [markdown]
# - `httpx.AsyncClient` sends requests that you can `await`. It remembers the service's address, so
#   `get` needs only the path. Make one client, and share it between calls.
# - `ainvoke` is the async form of `invoke`. An async tool cannot use `invoke`.
#
# There is one trap. Other calls can run only while yours is at an `await`. An ordinary call that
# waits, such as `httpx.get` or `time.sleep`, is **blocking**: inside `async def`, it stops the
# whole event loop, and every other customer waits too. If a library has no async form, keep your
# tool a plain `def`. `ainvoke` then runs it in a separate thread.

# %% [markdown] exercise="make_status_tool" level="core" minutes=5
# `make_status_tool` is given an `httpx.AsyncClient` for the courier, and builds a tool. The tool gives
# the right answers, but it blocks the event loop. Change one line, so that it sends its request through
# `client`, and two calls can wait at the same time.
#
# For example, order 1001 must still give `"Order 1001 to Porto: delivered"`.

# %% [markdown] tags=["hint"]
# Which line waits for the courier? Compare it with the request in `ask_courier`.

# %% [markdown] tags=["hint"]
# `httpx.get` is blocking. `client.get` needs an `await` before it, and takes only the path. Use
# `client`, and not `courier`, because the check brings its own client.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# response = ____ ____.get(f"/parcels/{order_id}")
# ```


# %% tags=["starter"]
def make_status_tool(client):
    @tool
    async def parcel_status(order_id: OrderId) -> str:
        """Look up where the parcel for one order is."""
        try:
            response = httpx.get(f"{TRACKING}/parcels/{order_id}", timeout=10)
        except httpx.RequestError as error:
            raise ToolException("Error: no reply from the courier.") from error
        return describe(response)

    parcel_status.handle_tool_error = True
    return parcel_status


# %% tags=["solution"]
def make_status_tool(client):
    @tool
    async def parcel_status(order_id: OrderId) -> str:
        """Look up where the parcel for one order is."""
        try:
            response = await client.get(f"/parcels/{order_id}")
        except httpx.RequestError as error:
            raise ToolException("Error: no reply from the courier.") from error
        return describe(response)

    parcel_status.handle_tool_error = True
    return parcel_status


# %% [markdown] tags=["explanation"]
# `async def` only makes a pause possible. It is the `await` that lets other calls run. A blocking call
# is hard to notice, because every answer is still right: the program is just slow when it is busy. When
# your own program ends, close its client with `await client.aclose()`.

# %% [markdown]
# `arun_tools` is a ready-made async version of your loop from lesson 08. Let it give your tool to a
# model.

# %% tags=["try"]
if solved("make_status_tool"):
    show(await arun_tools(chat_model(), [make_status_tool(courier)], "Where is order 3883?"))

# %% [markdown]
# In a `BaseTool` class, the async code goes in a method called `_arun`. `invoke` calls `_run`, and
# `ainvoke` calls `_arun`. `_run` cannot await, so it gives `httpx.get` the client's settings.


# %%
class NoInput(BaseModel):
    model_config = ConfigDict(extra="forbid")


class DelaysTool(BaseTool):
    model_config = ConfigDict(extra="forbid", validate_assignment=True, hide_input_in_errors=True)

    name: str = "courier_delays"
    description: str = "List the places where the courier is delayed today."
    args_schema: type[BaseModel] = NoInput
    client: httpx.AsyncClient

    def _run(self) -> dict:
        url, headers = self.client.base_url.join("delays"), self.client.headers
        return httpx.get(url, headers=headers, timeout=10).raise_for_status().json()

    async def _arun(self) -> dict:
        return (await self.client.get("/delays")).raise_for_status().json()


delays = DelaysTool(client=courier)
print(delays.invoke({}))
print(await delays.ainvoke({}))

# %% [markdown]
# If you have no async code, leave `_arun` out, and LangChain runs `_run` in a thread. Do not write an
# `_arun` that only raises `NotImplementedError`, because that replaces this working default.
#
# ## Concurrent calls can get in each other's way
#
# One teapot is left, and two customers ask for it at the same moment. The function checks the stock
# before it reserves anything. How many teapots will be left?

# %%
shelf = {"teapots": 1}


async def reserve(customer):
    if shelf["teapots"] == 0:
        return f"Sold out for {customer}"
    await asyncio.sleep(0.1)  # stands for a request to the warehouse
    shelf["teapots"] -= 1
    return f"Reserved for {customer}"


print(await asyncio.gather(reserve("Ana"), reserve("Li")), shelf)

# %% [markdown]
# Minus one. Ana's call sees one teapot, and pauses at the `await`. Then Li's call sees the same
# teapot. This bug is called a **race condition**. The fix is a **lock**, which lets only one call
# at a time into a block of code. `async with` waits until the lock is free, and releases it at the
# end of the block.

# %%
shelf["teapots"] = 1
shelf_lock = asyncio.Lock()


async def reserve_safely(customer):
    async with shelf_lock:
        return await reserve(customer)


print(await asyncio.gather(reserve_safely("Ana"), reserve_safely("Li")), shelf)

# %% [markdown]
# The lock is made **outside** the function, so that all calls share it. Plain `def` tools can have the
# same race, because they run in threads. For those, use `Lock` from `threading`, and a plain `with`.

# %% [markdown] exercise="StaffAlertTool" level="stretch" minutes=12
# This tool emails the staff, and a confused model could call it a hundred times. It already has a
# `limit`, and a count. `PrivateAttr` declares an attribute that is not a setting: callers cannot pass
# it, and each instance has its own. Its name must start with `_`.
#
# With `limit=1`, one alert should be sent, and every other call should get the error. But three
# calls at the same time send three emails. Add the line
# `_lock: Lock = PrivateAttr(default_factory=Lock)` to the class, which makes a new lock for each
# instance. Then change `_run`, so that:
#
# 1. the limit holds when calls run in several threads at once;
# 2. an attempt that fails counts too, because the email may have been sent before the failure.
#
# The tool catches `httpx.HTTPError`, which covers both a `RequestError` (no reply) and a failed status.

# %% [markdown] tags=["hint"]
# What does a second call see while the first is still waiting for the mail service?

# %% [markdown] tags=["hint"]
# Test the count and add to it in one `with self._lock:` block, before the request.

# %% [markdown] tags=["hint"]
# Start `_run` with these lines, and remove the old counting.
#
# ```python
# with ____:
#     if self._attempts >= self.limit:
#         raise ToolException("Error: not sent. No more alerts are allowed. Do not retry.")
#     ____
# ```


# %% tags=["starter"]
class AlertInput(BaseModel):
    model_config = ConfigDict(extra="forbid")

    message: str = Field(description="What is wrong, in a sentence or two.")


class StaffAlertTool(BaseTool):
    model_config = ConfigDict(extra="forbid", validate_assignment=True, hide_input_in_errors=True)

    name: str = "alert_staff"
    description: str = "Email the staff about a problem that needs a person."
    args_schema: type[BaseModel] = AlertInput
    handle_tool_error: bool = True

    base_url: str
    to: str
    limit: int = 3

    _attempts: int = PrivateAttr(default=0)

    def _run(self, message: str) -> str:
        if self._attempts >= self.limit:
            raise ToolException("Error: not sent. No more alerts are allowed. Do not retry.")
        mail = {"to": self.to, "subject": "Shop alert", "body": message}
        try:
            httpx.post(f"{self.base_url}/send", json=mail, timeout=5).raise_for_status()
        except httpx.HTTPError as error:
            raise ToolException("Error: the alert may or may not have been sent.") from error
        self._attempts += 1
        return "The alert is queued for the staff."


# %% tags=["solution"]
class AlertInput(BaseModel):
    model_config = ConfigDict(extra="forbid")

    message: str = Field(description="What is wrong, in a sentence or two.")


class StaffAlertTool(BaseTool):
    model_config = ConfigDict(extra="forbid", validate_assignment=True, hide_input_in_errors=True)

    name: str = "alert_staff"
    description: str = "Email the staff about a problem that needs a person."
    args_schema: type[BaseModel] = AlertInput
    handle_tool_error: bool = True

    base_url: str
    to: str
    limit: int = 3

    _attempts: int = PrivateAttr(default=0)
    _lock: Lock = PrivateAttr(default_factory=Lock)

    def _run(self, message: str) -> str:
        with self._lock:
            if self._attempts >= self.limit:
                raise ToolException("Error: not sent. No more alerts are allowed. Do not retry.")
            self._attempts += 1
        mail = {"to": self.to, "subject": "Shop alert", "body": message}
        try:
            httpx.post(f"{self.base_url}/send", json=mail, timeout=5).raise_for_status()
        except httpx.HTTPError as error:
            raise ToolException("Error: the alert may or may not have been sent.") from error
        return "The alert is queued for the staff."


# %% [markdown] tags=["explanation"]
# Test the count and add to it inside one `with` block, so no other thread can come between them. Keep the
# slow request outside the lock, so allowed alerts do not wait for each other. The count belongs to
# the instance: make a new instance for each conversation, or all your customers will share one limit.
# Lesson 19 shows how to keep such data with the conversation itself.

# %% [markdown]
# We ask for two alerts, with a limit of one. In the recording, the tool sends the first and refuses the
# second, but the model mentions only the error.

# %% tags=["try"]
if solved("StaffAlertTool"):
    alert = StaffAlertTool(base_url=service_url("mail"), to="staff@example.com", limit=1)
    try_it([alert], "Send two separate alerts: 'The door is stuck.' and 'The lift is broken.'")

# %% [markdown]
# ## Keep within a service's limits
#
# Back to the ten parcels. `abatch` calls a tool once for each item of a list, all concurrently.

# %%
ten_orders = [{"order_id": number} for number in range(1004, 1014)]

replies = await track_parcel.abatch(ten_orders)
print(sum(reply.startswith("Order") for reply in replies), "of 10 were tracked")
print(min(replies))  # one of the errors

# %% [markdown]
# The courier serves three requests at a time. It refused the others with HTTP status **429**, which
# means "too many requests". Services have two kinds of limit, and each kind has its own solution:
#
# - A **semaphore** limits how many requests run at once. It is like a lock that lets in several calls
#   at once. `Semaphore(3)` has three **places**, and a fourth call waits until one is free.
# - A **rate limiter** limits how often a request starts. `AsyncLimiter(1, 0.1)`, from the library
#   aiolimiter, lets one request start every 0.1 seconds. Keep the first number at 1 for an even pace:
#   `AsyncLimiter(10, 1)` would let ten start together.

# %%
courier_places = asyncio.Semaphore(3)
courier_pace = AsyncLimiter(1, 0.1)


async def ask_politely(order_id):
    async with courier_places, courier_pace:
        return await ask_courier(courier, order_id)


await asyncio.gather(*[ask_politely(number) for number in range(1004, 1014)])

# %% [markdown]
# All ten succeed. (The `*` passes the list's items to `gather` as separate arguments.)
#
# The order in `async with` matters. Imagine that the limiter came first, and that three slow requests
# are holding all three places. Three more requests pass the limiter, one by one, and then wait for a
# place. If the slow requests finish together, those three start at the same moment, and break the rate
# limit. The next cell tries both ways with six pretend requests, and tests whether any two started
# almost together.


# %%
async def starts_too_close(first, second):
    starts, finish = [], time.monotonic() + 0.7

    async def slow_request():
        async with first, second:
            starts.append(time.monotonic())
            await asyncio.sleep(finish - time.monotonic())  # the first three finish together

    await asyncio.gather(*[slow_request() for number in range(6)])
    return any(later - earlier < 0.03 for earlier, later in pairwise(starts))


print("Limiter first breaks the limit:", await starts_too_close(courier_pace, courier_places))
print("Semaphore first breaks the limit:", await starts_too_close(courier_places, courier_pace))

# %% [markdown]
# So **take the semaphore first, and the limiter second.**

# %% [markdown] exercise="make_tracker" level="core" minutes=8
# `make_tracker` builds a tool that tracks several orders in one call. Make the tool keep to the limits
# that `make_tracker` is given:
#
# 1. At most `at_once` requests are running at any time.
# 2. Requests start `1 / per_second` seconds apart, or later if they must wait for a place.
# 3. All calls of the tool share these limits.
#
# For example, with `make_tracker(client, 3, 10)`, the tool has at most three requests running, and
# starts one every 0.1 seconds. Its result stays the same: one line for each order.

# %% [markdown] tags=["hint"]
# Follow `ask_politely`. Where must you make the limits, so that all calls share them? Where must you
# take them, so that every request counts?

# %% [markdown] tags=["hint"]
# Make an `asyncio.Semaphore` and an `AsyncLimiter` at the top of `make_tracker`. Take both inside
# `line`, using `async with`, and put the semaphore first.

# %% [markdown] tags=["hint"]
# The first two lines go above `line`, and the other two go inside its `try`.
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
        return "\n".join(await asyncio.gather(*[line(number) for number in order_ids]))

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
        return "\n".join(await asyncio.gather(*[line(number) for number in order_ids]))

    return track_parcels


# %% [markdown] tags=["explanation"]
# The limits are made once for the tool, and taken once for each request. If you made them inside the
# tool, every call would get its own, and two customers together could break the courier's limits. These
# limits count only the requests of one Python process. If you run four processes, give each a quarter.
# Lesson 21 shows how a slow tool like this one can report its progress.
#
# The tools in this lesson track anyone's order. Before customers use them, check that the order belongs
# to the person who is asking. Lesson 11 shows how.

# %% tags=["try"]
if solved("make_tracker"):
    tracker = make_tracker(courier, 3, 10)
    show(await arun_tools(chat_model(), [tracker], "Where are orders 1001, 1005, 3883 and 3960?"))

# %% [markdown]
# ## Stop waiting at a deadline
#
# The client's `timeout=10` limits each step of one request. It does not count time spent waiting for a
# place. To limit the whole job, use `asyncio.timeout`. When the time is over, it cancels the block, and
# raises `TimeoutError`. Our courier is always very slow for order 1313.

# %%
try:
    async with asyncio.timeout(0.2):
        await ask_politely(1313)
except TimeoutError:
    print("No answer in time.")

# %% [markdown]
# Only our waiting has stopped. The service may still finish the work. So if a tool changes something,
# tell the model that the outcome is **unknown**, and not that the call failed.

# %% [markdown] exercise="answer_together" level="stretch" minutes=15
# This is one step of a loop: it answers the `calls` of one reply, with the tools in the dict `by_name`.
# Assume that the names and arguments are valid, and that the tools only read. Change it so that:
#
# 1. the calls run concurrently, and their messages are returned in the order of the calls;
# 2. a call that takes more than `seconds` is cancelled, and gets an `error_result` with the word "unknown";
# 3. a call that raises gets an `error_result` too, without the exception's text. Inside the `except`,
#    call `log.exception("Tool failed")`, which logs the exception as well as your message;
# 4. one slow or failed call does not affect the others.
#
# For example, with `seconds=5`, calls that take 1, 600 and 4 seconds give a result, an error and a
# result, after 5 seconds.

# %% [markdown] tags=["hint"]
# `gather` raises as soon as one of its calls does. So first write an inner async function that answers
# one call, and never raises.

# %% [markdown] tags=["hint"]
# In that function, put `async with asyncio.timeout(seconds)` inside a `try`. Catch `TimeoutError`
# first, and then `Exception`.

# %% [markdown] tags=["hint"]
# Use this as the function's body, and fill in the gaps.
#
# ```python
# async def answer(call):
#     try:
#         async with ____:
#             return await by_name[call["name"]].ainvoke(call)
#     except TimeoutError:
#         return error_result(call, "____")
#     except Exception:
#         log.exception(f"Tool {call['name']} failed")
#         return ____
#
# return await asyncio.gather(*[____ for call in calls])
# ```


# %% tags=["starter"]
def error_result(call, problem):
    text = f"Error: {problem}"
    return ToolMessage(text, tool_call_id=call["id"], name=call["name"], status="error")


async def answer_together(calls, by_name, seconds):
    results = []
    for call in calls:
        results.append(await by_name[call["name"]].ainvoke(call))
    return results


# %% tags=["solution"]
def error_result(call, problem):
    text = f"Error: {problem}"
    return ToolMessage(text, tool_call_id=call["id"], name=call["name"], status="error")


async def answer_together(calls, by_name, seconds):
    """For tools that only read. Calls that change something must run in order."""

    async def answer(call):
        try:
            async with asyncio.timeout(seconds):
                return await by_name[call["name"]].ainvoke(call)
        except TimeoutError:
            return error_result(call, "no result in time. The outcome is unknown.")
        except Exception:
            log.exception(f"Tool {call['name']} failed")
            return error_result(call, "the tool failed, and its outcome is unknown.")

    return await asyncio.gather(*[answer(call) for call in calls])


# %% [markdown] tags=["explanation"]
# Each call has its own deadline and its own `try`, so `gather` sees only results. One deadline around
# `gather` would throw away the calls that did finish. Run calls together only if their order does not
# matter: "cancel the order" and "email its status" must run one after the other. That is why
# `arun_tools` runs calls in order unless you pass `parallel=True`.

# %% [markdown]
# Now a model asks about the slow order and a normal one, and your function gives each call one second.

# %% tags=["try"]
if solved("answer_together"):
    model = chat_model().bind_tools([track_parcel])
    reply = await model.ainvoke("Where is order 1313, and where is order 3883?")
    show([reply, *await answer_together(reply.tool_calls, {"track_parcel": track_parcel}, 1)])

# %% [markdown]
# ## Retry a temporary failure
#
# Some failures are temporary. Status 503, for example, often means that a service is restarting. Your
# tool can try again by itself, without asking the model. The library tenacity does this with a
# decorator. For practice, `fail_next` makes our courier's next requests fail.


# %%
def is_restarting(error):
    return isinstance(error, httpx.HTTPStatusError) and error.response.status_code == 503


@tenacity.retry(
    retry=tenacity.retry_if_exception(is_restarting),
    stop=tenacity.stop_after_attempt(3),
    wait=tenacity.wait_exponential(multiplier=0.1) + tenacity.wait_random(0, 0.1),
    reraise=True,
)
async def get_parcel(order_id):
    async with courier_places, courier_pace:
        return (await courier.get(f"/parcels/{order_id}")).raise_for_status()


fail_next("tracking", 503, 503)
print(describe(await get_parcel(3883)))
print("Attempts:", get_parcel.statistics["attempt_number"])

# %% [markdown]
# `raise_for_status` raises an `HTTPStatusError` for a failed status. (A missing reply
# raises `RequestError`. Both are kinds of `HTTPError`.) Tenacity then follows our rules:
#
# - `retry` says which errors are worth another attempt. A 404 (not found) would only fail again.
# - `stop` limits the number of attempts. Without it, tenacity tries for ever.
# - `wait` doubles the pause each time, which is called **backoff**. The random part is called **jitter**.
#   It keeps calls that failed together from all coming back together.
# - `reraise=True` raises the last error itself when the attempts run out.
#
# The limits are inside the retried function, because each retry is another request. Retrying is
# safe here because the request only reads. **Do not retry a payment or an email like this**: it
# could happen twice.

# %% [markdown] exercise="get_patiently" level="core" minutes=12
# `get_patiently` returns the JSON at a path, but it retries every error, far too often. A service
# can also say when to come back, in a header called `Retry-After`. Our helper
# `seconds_asked(error.response)` reads that header, and gives 0 if there is none. Only an
# `httpx.HTTPStatusError` has a `.response`. Change the rules:
#
# 1. Retry only an `httpx.RequestError` (no reply), or the statuses 429, 502,
#    503 and 504. A 500 is often a bug, so do not retry it.
# 2. Do not retry if the service asks for a wait of more than 10 seconds. Exactly 10 is allowed.
# 3. Stop after four attempts, and raise the last error itself.
# 4. Wait at least as long as the service asks. For example, after `Retry-After: 7`, wait 7 seconds or more.
#    Otherwise, keep the starter's waits of about 0.5, 1 and 2 seconds.

# %% [markdown] tags=["hint"]
# Steps 1 and 2 belong in `worth_retrying`, step 3 in the decorator, and step 4 in `pause`.

# %% [markdown] tags=["hint"]
# Only an `httpx.HTTPStatusError` has a `.response`. So in both functions, test the error with
# `isinstance` first, as `is_restarting` does. Step 3 needs `stop_after_attempt` and `reraise`.

# %% [markdown] tags=["hint"]
# Change `stop`, add `reraise=True`, and fill in the gaps.
#
# ```python
# def worth_retrying(error):
#     if isinstance(error, httpx.HTTPStatusError):
#         temporary = error.response.status_code in (____)
#         return temporary and seconds_asked(error.response) <= ____
#     return isinstance(error, ____)
#
# # in pause, above its return:
#     if isinstance(error, httpx.HTTPStatusError):
#         return ____ + backoff(state)
# ```


# %% tags=["starter"]
def worth_retrying(error):
    return True


def pause(state):
    """Tenacity calls this after each failed attempt, and waits that many seconds."""
    backoff = tenacity.wait_exponential(multiplier=0.5) + tenacity.wait_random(0, 0.2)
    error = state.outcome.exception()  # what the attempt raised
    return backoff(state)


@tenacity.retry(
    retry=tenacity.retry_if_exception(worth_retrying),
    stop=tenacity.stop_after_attempt(10),
    wait=pause,
)
async def get_patiently(client, path):
    return (await client.get(path)).raise_for_status().json()


# %% tags=["solution"]
def worth_retrying(error):
    if isinstance(error, httpx.HTTPStatusError):
        temporary = error.response.status_code in (429, 502, 503, 504)
        return temporary and seconds_asked(error.response) <= 10
    return isinstance(error, httpx.RequestError)


def pause(state):
    """Tenacity calls this after each failed attempt, and waits that many seconds."""
    backoff = tenacity.wait_exponential(multiplier=0.5) + tenacity.wait_random(0, 0.2)
    error = state.outcome.exception()  # what the attempt raised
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
# We list the errors that are worth retrying, so a bug in our own code is raised at once. Add the
# backoff to `Retry-After` to keep the jitter, even when many calls are told the same time. If the
# service asks for an hour, we give up: no customer will wait that long, and coming back early would
# only get another refusal. Retry in one place only: three attempts around this function would make
# twelve requests.

# %% [markdown]
# We make the courier fail once, and let a model use your function through a small tool.

# %% tags=["try"]
if solved("get_patiently"):

    @tool
    async def parcel_status(order_id: OrderId) -> str:
        """Look up where the parcel for one order is."""
        parcel = await get_patiently(courier, f"/parcels/{order_id}")
        return "Order {order_id} to {city}: {status}".format(**parcel)

    with fresh_world():  # a clean practice shop, so that only these requests are counted
        fail_next("tracking", 503)
        show(await arun_tools(chat_model(), [parcel_status], "Where is order 3883?"))
        print("Requests to the courier:", len(world().requests))

# %% [markdown]
# ## The assistant tracks several parcels at once
#
# This tool puts everything together. `get_parcel`, from above, already holds the retries and the
# limits, so we only add a deadline around it. With `parallel=True`, the loop runs the calls of
# one reply concurrently. We also make the courier fail once.


# %%
@tool
async def where_is_parcel(order_id: OrderId) -> str:
    """Look up where the parcel for one order is."""
    try:
        async with asyncio.timeout(20):
            return describe(await get_parcel(order_id))
    except httpx.HTTPStatusError as error:
        return describe(error.response)
    except (httpx.RequestError, TimeoutError) as error:
        raise ToolException("Error: no reply from the courier. Try again later.") from error


where_is_parcel.handle_tool_error = True
fail_next("tracking", 503)
question = "Where is order 3883, and where is order 3960?"
show(await arun_tools(chat_model(), [where_is_parcel], question, parallel=True))
fail_next("tracking")  # cancels the failure, in case the model made no call

# %% [markdown]
# In the recording, the model makes two calls in one reply, and gets two answers. One of the
# requests failed and was retried, but the model never had to know.
#
# ## Key points
#
# - Write an async tool with `async def`, or with `_arun` in a class, and run it with `await ainvoke(...)`.
#   Never make a blocking call inside it.
# - When concurrent calls check and change the same data, protect it with a lock.
# - A semaphore limits how many requests run at once, and a rate limiter limits how often they start. All
#   calls must share them.
# - Give the whole call a deadline. After a timeout, the outcome is unknown.
# - Retry only temporary failures, only a few times, and with backoff.
#
# To learn more, read Python's page on
# [async tasks](https://docs.python.org/3/library/asyncio-task.html), and
# [tenacity's guide](https://tenacity.readthedocs.io/en/latest/).
#
# All of these retries only read. In the next lesson a tool sends money, and you will make that safe to
# repeat too.
