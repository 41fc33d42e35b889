"""Other right answers to lesson 10, and wrong ones."""

from toolcourse.checking.answers import STARTER, Right, Wrong

WRONG_MAKE_STATUS_TOOL = '''
def make_status_tool(client):
    async def parcel_status(order_id: OrderId) -> str:
        """Track a parcel."""
        return "Order 1001 to Porto: delivered"

    return StructuredTool.from_function(coroutine=parcel_status, handle_tool_error=True)
'''

WRONG_MAKE_STATUS_TOOL_2 = '''
def make_status_tool(client):
    async def parcel_status(order_id: OrderId) -> str:
        """Track a parcel."""
        return await ask_courier(client, order_id)

    return StructuredTool.from_function(parcel_status, handle_tool_error=True)
'''

RIGHT_ANSWER_TOGETHER = """
async def answer_together(calls, by_name, seconds):
    async def answer(call):
        try:
            return await asyncio.wait_for(by_name[call["name"]].ainvoke(call), seconds)
        except TimeoutError:
            return error_result(call, "outcome unknown")
        except Exception as error:
            log.exception("failed")
            return error_result(call, "it failed")

    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(answer(call)) for call in calls]
    return [task.result() for task in tasks]
"""

WRONG_ANSWER_TOGETHER = """
async def answer_together(calls, by_name, seconds):
    async def answer(call):
        try:
            return await asyncio.wait_for(by_name[call["name"]].ainvoke(call), 5)
        except TimeoutError:
            return error_result(call, "outcome unknown")
        except Exception as error:
            log.exception("failed")
            return error_result(call, "it failed")

    return await asyncio.gather(*map(answer, calls))
"""

RIGHT_MAKE_TRACKER = '''
def make_tracker(client, at_once, per_second):
    places, pace = asyncio.Semaphore(at_once), asyncio.Lock()

    @tool
    async def track_parcels(order_ids: OrderIds) -> str:
        """Track parcels."""

        async def line(order_id):
            try:
                async with places:
                    async with pace:
                        await asyncio.sleep(1 / per_second)
                    return await ask_courier(client, order_id)
            except ToolException as error:
                return f"{error} (order {order_id})"

        return "\\n".join(await asyncio.gather(*map(line, order_ids)))

    return track_parcels
'''

WRONG_GET_PATIENTLY = """
def worth_retrying(error):
    if isinstance(error, httpx.HTTPStatusError):
        response = error.response
        return response.status_code in (429, 502, 503, 504) and seconds_asked(response) <= 10
    return True


def pause(state):
    response = getattr(state.outcome.exception(), "response", None)
    asked = seconds_asked(response) if response else 0
    return max(asked, tenacity.wait_random_exponential()(state))


@tenacity.retry(
    retry=tenacity.retry_if_exception(worth_retrying),
    stop=tenacity.stop_after_attempt(4),
    wait=pause,
    reraise=True,
)
async def get_patiently(client, path):
    return (await client.get(path)).raise_for_status().json()
"""

RIGHT_FINISHED_CALLS = """
async def finished_calls(stream):
    chunks = [chunk async for chunk in stream]
    if not chunks:
        raise ValueError("empty")
    reply = sum(chunks[1:], chunks[0])
    if reply.response_metadata.get("finish_reason") not in {"stop", "tool_calls"}:
        raise ValueError("unfinished")
    if any(type(json.loads(c["args"] or "{}")) is not dict for c in reply.tool_call_chunks):
        raise ValueError("broken")
    return reply.tool_calls
"""

ANSWERS = {
    "make_status_tool": [
        Right('''
def make_status_tool(client):
    @tool
    async def where(order_id: OrderId) -> str:
        """Track a parcel."""
        return await ask_courier(client, order_id)

    where.handle_tool_error = True
    return where
'''),
        Wrong(WRONG_MAKE_STATUS_TOOL, fails="tracks order 1005", constant=True),
        Wrong(
            WRONG_MAKE_STATUS_TOOL_2,
            fails="tracks order 1001",
            says="a coroutine that nobody awaited",
        ),
        Wrong(
            {
                'return "Order 1001 to Porto: delivered"': 'return describe(httpx.get(f"{TRACKING}/parcels/{order_id}", timeout=10))'
            },
            of=WRONG_MAKE_STATUS_TOOL,
            fails="two calls are at the courier at once",
            says="A blocking call holds the event loop",
        ),
        Wrong(
            {
                "return StructuredTool.from_function(parcel_status, handle_tool_error=True)": "return StructuredTool.from_function(coroutine=parcel_status)"
            },
            of=WRONG_MAKE_STATUS_TOOL_2,
            fails="an unknown order gets an error",
        ),
        Wrong(
            {
                'return "Order 1001 to Porto: delivered"': 'return describe(await client.get(f"/parcels/{order_id}"))'
            },
            of=WRONG_MAKE_STATUS_TOOL,
            fails="no reply through the client gets an error",
        ),
        Wrong(
            {
                'response = await client.get(f"/parcels/{order_id}")': 'response = client.get(f"/parcels/{order_id}")'
            },
            fails="tracks order 1001",
            says="an `await` missing",
        ),
    ],
    "answer_together": [
        Right(RIGHT_ANSWER_TOGETHER),
        Right("""
async def answer_together(calls, by_name, seconds):
    runs = [asyncio.wait_for(by_name[c["name"]].ainvoke(c), seconds) for c in calls]
    results = await asyncio.gather(*runs, return_exceptions=True)
    for number, result in enumerate(results):
        if isinstance(result, Exception):
            log.exception("failed", exc_info=result)
            results[number] = error_result(calls[number], "Unknown outcome.")
    return results
"""),
        Wrong(
            """
async def answer_together(calls, by_name, seconds):
    return [ToolMessage("waited 3 s", artifact=3, tool_call_id=call["id"]) for call in calls]
""",
            fails="returns each tool's message, in the order of the calls",
            says="the tool's own message",
            constant=True,
        ),
        Wrong(
            {
                """async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(answer(call)) for call in calls]
    return [task.result() for task in tasks]""": "return [await answer(call) for call in calls]"
            },
            of=RIGHT_ANSWER_TOGETHER,
            fails="runs the calls concurrently, once each",
        ),
        Wrong(
            {
                """async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(answer(call)) for call in calls]
    return [task.result() for task in tasks]""": "return [await each for each in asyncio.as_completed([answer(c) for c in calls])]"
            },
            of=RIGHT_ANSWER_TOGETHER,
            fails="returns each tool's message, in the order of the calls",
            says="in the order given",
        ),
        Wrong(
            {
                'return error_result(call, "outcome unknown")': 'return error_result(call, "it failed")',
                """async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(answer(call)) for call in calls]
    return [task.result() for task in tasks]""": "return await asyncio.gather(*map(answer, calls))",
            },
            of=RIGHT_ANSWER_TOGETHER,
            fails="a slow call is cancelled at the deadline, with an unknown outcome",
            says="The tool may have done its work",
        ),
        Wrong(
            WRONG_ANSWER_TOGETHER,
            fails="a slow call is cancelled at the deadline, with an unknown outcome",
        ),
        Wrong(
            {
                'return await asyncio.wait_for(by_name[call["name"]].ainvoke(call), 5)': 'return await asyncio.wait_for(by_name[call["name"]].ainvoke(call), seconds)',
                'return error_result(call, "it failed")': "return error_result(call, str(error))",
            },
            of=WRONG_ANSWER_TOGETHER,
            fails="an exception goes to the log, and the other calls finish",
            says="none of the exception's text",
        ),
        Wrong(
            {
                'return await asyncio.wait_for(by_name[call["name"]].ainvoke(call), 5)': 'return await asyncio.wait_for(by_name[call["name"]].ainvoke(call), seconds)',
                '            log.exception("failed")\n': "",
            },
            of=WRONG_ANSWER_TOGETHER,
            fails="an exception goes to the log, and the other calls finish",
            says="a log without it",
        ),
        Wrong(
            """
async def answer_together(calls, by_name, seconds):
    try:
        async with asyncio.timeout(seconds):
            return await asyncio.gather(*(by_name[c["name"]].ainvoke(c) for c in calls))
    except TimeoutError:
        return [error_result(call, "outcome unknown") for call in calls]
""",
            fails="a slow call is cancelled at the deadline, with an unknown outcome",
            says="a deadline for that call alone",
        ),
    ],
    "make_tracker": [
        Right(RIGHT_MAKE_TRACKER),
        Wrong(
            '''
def make_tracker(client, at_once, per_second):
    @tool
    async def track_parcels(order_ids: OrderIds) -> str:
        """Track parcels."""
        return "Order 1006 to Cork: late"

    return track_parcels
''',
            fails="has up to at_once requests in progress, and no more",
            says="6 requests",
            constant=True,
        ),
        Wrong(
            {
                "places, pace = asyncio.Semaphore(at_once), asyncio.Lock()": "places, pace = asyncio.Semaphore(at_once), AsyncLimiter(per_second, 1)",
                """async with places:
                    async with pace:
                        await asyncio.sleep(1 / per_second)""": "async with places, pace:",
            },
            of=RIGHT_MAKE_TRACKER,
            fails="starts requests 1 / per_second seconds apart",
            says="Its first argument is its burst",
        ),
        Wrong(
            {
                "places, pace = asyncio.Semaphore(at_once), asyncio.Lock()": "places, pace = asyncio.Semaphore(1), AsyncLimiter(1, 1 / per_second)",
                """async with places:
                    async with pace:
                        await asyncio.sleep(1 / per_second)""": "async with places, pace:",
            },
            of=RIGHT_MAKE_TRACKER,
            fails="has up to at_once requests in progress, and no more",
            says="slower than the contract requires",
        ),
        Wrong(
            {
                "places, pace = asyncio.Semaphore(at_once), asyncio.Lock()": "places, pace = asyncio.Semaphore(at_once), AsyncLimiter(1, 1 / per_second)",
                """async with places:
                    async with pace:
                        await asyncio.sleep(1 / per_second)""": "async with pace:",
            },
            of=RIGHT_MAKE_TRACKER,
            fails="has up to at_once requests in progress, and no more",
            says="one shared semaphore",
        ),
        Wrong(
            {
                "places, pace = asyncio.Semaphore(at_once), asyncio.Lock()": "places, pace = asyncio.Semaphore(at_once), AsyncLimiter(1, 1 / per_second)",
                """async with places:
                    async with pace:
                        await asyncio.sleep(1 / per_second)""": "async with pace, places:",
            },
            of=RIGHT_MAKE_TRACKER,
            fails="requests stay apart when several places come free together",
            says="Take the semaphore first",
        ),
        Wrong(
            {
                "    places, pace = asyncio.Semaphore(at_once), asyncio.Lock()\n\n": "",
                '"""Track parcels."""': '''"""Track parcels."""
        places, pace = asyncio.Semaphore(at_once), AsyncLimiter(1, 1 / per_second)''',
                """async with places:
                    async with pace:
                        await asyncio.sleep(1 / per_second)""": "async with places, pace:",
            },
            of=RIGHT_MAKE_TRACKER,
            fails="calls made at the same time share both limits",
            says="new for each call",
        ),
        Wrong(
            {
                "places, pace = asyncio.Semaphore(at_once), asyncio.Lock()": "places, pace = asyncio.Semaphore(at_once), AsyncLimiter(1, 1 / per_second)",
                """async with places:
                    async with pace:
                        await asyncio.sleep(1 / per_second)""": "async with places, pace:",
                'return f"{error} (order {order_id})"': 'return ""',
            },
            of=RIGHT_MAKE_TRACKER,
            fails="ten orders, four of them unknown, get ten lines from the practice courier",
        ),
    ],
    "get_patiently": [
        Right("""
async def get_patiently(client, path):
    for attempt in range(4):
        try:
            return (await client.get(path)).raise_for_status().json()
        except httpx.TransportError:
            asked = 0
            if attempt == 3:
                raise
        except httpx.HTTPStatusError as error:
            asked = seconds_asked(error.response)
            if attempt == 3 or asked > 10 or error.response.status_code not in (429, 502, 503, 504):
                raise
        await asyncio.sleep(max(asked, 0.02 * 2**attempt))
"""),
        Right(
            {
                "return True": """if isinstance(error, httpx.HTTPStatusError):
        response = error.response
        return response.status_code in (429, 502, 503, 504) and seconds_asked(response) <= 10
    return isinstance(error, httpx.TransportError)""",
                "return 0": """response = getattr(state.outcome.exception(), "response", None)
    asked = seconds_asked(response) if response else 0
    return max(asked, tenacity.wait_random_exponential()(state))""",
                "stop=tenacity.stop_after_attempt(20),\n    wait=pause,": """stop=tenacity.stop_after_attempt(4),
    wait=pause,
    reraise=True,""",
            },
            of=STARTER,
        ),
        Right(
            {
                "return True": """if isinstance(error, httpx.HTTPStatusError):
        response = error.response
        return response.status_code in (429, 502, 503, 504) and seconds_asked(response) <= 10
    return isinstance(error, httpx.TransportError)""",
                "return 0": """response = getattr(state.outcome.exception(), "response", None)
    asked = seconds_asked(response) if response else 0
    return max(asked, tenacity.wait_exponential_jitter()(state))""",
                "stop=tenacity.stop_after_attempt(20),\n    wait=pause,": """stop=tenacity.stop_after_attempt(4),
    wait=pause,
    reraise=True,""",
            },
            of=STARTER,
        ),
        Wrong(
            """
async def get_patiently(client, path):
    return {"path": "/parcels/1001"}
""",
            fails="a good reply needs one attempt",
            says="a request",
            constant=True,
        ),
        Wrong(
            {
                "return True": """if isinstance(error, httpx.HTTPStatusError):
        response = error.response
        return response.status_code >= 429 and seconds_asked(response) <= 10
    return isinstance(error, httpx.TransportError)""",
                "return 0": """response = getattr(state.outcome.exception(), "response", None)
    asked = seconds_asked(response) if response else 0
    return max(asked, tenacity.wait_random_exponential()(state))""",
                "stop=tenacity.stop_after_attempt(20),\n    wait=pause,": """stop=tenacity.stop_after_attempt(4),
    wait=pause,
    reraise=True,""",
            },
            of=STARTER,
            fails="any other status is raised at once",
        ),
        Wrong(
            {
                "return True": """if isinstance(error, httpx.HTTPStatusError):
        response = error.response
        return response.status_code in (429, 502, 503, 504) and seconds_asked(response) <= 10
    return isinstance(error, httpx.TransportError)""",
                "return 0": """response = getattr(state.outcome.exception(), "response", None)
    asked = seconds_asked(response) if response else 0
    return max(asked, tenacity.wait_random_exponential()(state))""",
                "stop=tenacity.stop_after_attempt(20),": "stop=tenacity.stop_after_attempt(4),",
            },
            of=STARTER,
            fails="gives up after four attempts",
            says="RetryError raised",
        ),
        Wrong(
            {
                "return True": """if isinstance(error, httpx.HTTPStatusError):
        response = error.response
        return response.status_code in (429, 502, 503, 504) and seconds_asked(response) <= 10
    return isinstance(error, httpx.TransportError)""",
                "return 0": """response = getattr(state.outcome.exception(), "response", None)
    asked = seconds_asked(response) if response else 0
    return max(asked, tenacity.wait_random_exponential()(state))""",
                "stop=tenacity.stop_after_attempt(20),\n    wait=pause,": """stop=tenacity.stop_after_attempt(5),
    wait=pause,
    reraise=True,""",
            },
            of=STARTER,
            fails="gives up after four attempts",
        ),
        Wrong(
            {
                "return True": """if isinstance(error, httpx.HTTPStatusError):
        response = error.response
        return response.status_code in (429, 502, 503, 504) and seconds_asked(response) <= 10
    return isinstance(error, httpx.TransportError)""",
                "return 0": """response = getattr(state.outcome.exception(), "response", None)
    asked = seconds_asked(response) if response else 0
    return max(asked, 0)""",
                "stop=tenacity.stop_after_attempt(20),\n    wait=pause,": "wait=pause,\n    reraise=True,",
            },
            of=STARTER,
            fails="gives up after four attempts",
        ),
        Wrong(WRONG_GET_PATIENTLY, fails="a bug is not retried"),
        Wrong(
            {
                "return True": "return isinstance(error, httpx.TransportError)",
                "return max(asked, tenacity.wait_random_exponential()(state))": "return max(asked, 1)",
            },
            of=WRONG_GET_PATIENTLY,
            fails="waits longer each time",
            says="waits that grow",
        ),
        Wrong(
            {
                "return True": "return isinstance(error, httpx.TransportError)",
                "wait=pause,": "wait=tenacity.wait_exponential(),",
            },
            of=WRONG_GET_PATIENTLY,
            fails="waits at least as long as Retry-After asks",
            says="a wait of at least 7 s",
        ),
        Wrong(
            {
                """return response.status_code in (429, 502, 503, 504) and seconds_asked(response) <= 10
    return True""": """return response.status_code in (429, 502, 503, 504)
    return isinstance(error, httpx.TransportError)""",
                "return max(asked, tenacity.wait_random_exponential()(state))": "return max(min(asked, 10), tenacity.wait_random_exponential()(state))",
            },
            of=WRONG_GET_PATIENTLY,
            fails="gives up at once if Retry-After is over 10 seconds",
        ),
        Wrong(
            {
                "return True": "return isinstance(error, httpx.TransportError)",
                'response = getattr(state.outcome.exception(), "response", None)': "response = state.outcome.exception().response",
            },
            of=WRONG_GET_PATIENTLY,
            fails="retries when there is no reply",
            says="AttributeError",
        ),
        Wrong(
            {
                "backoff = tenacity.wait_exponential(multiplier=0.5) + tenacity.wait_random(0, 0.5)": "backoff = tenacity.wait_random(0, 1)"
            },
            fails="waits longer each time",
            says="waits that grow",
        ),
        Wrong(
            {
                "return seconds_asked(error.response) + backoff(state)": 'return int(error.response.headers.get("Retry-After", 0)) + backoff(state)'
            },
            fails="Retry-After may be a date",
        ),
    ],
    "finished_calls": [
        Right(RIGHT_FINISHED_CALLS),
        Wrong(
            """
async def finished_calls(stream):
    return [{"name": "track", "args": {"order_id": 1004}, "id": "call_0", "type": "tool_call"}]
""",
            fails="returns several",
            constant=True,
        ),
        Wrong(
            {
                'if reply.response_metadata.get("finish_reason") not in {"stop", "tool_calls"}:': 'if reply.response_metadata.get("finish_reason") == "length":'
            },
            of=RIGHT_FINISHED_CALLS,
            fails="refuses a stream with no finish_reason",
        ),
        Wrong(
            {
                'if any(type(json.loads(c["args"] or "{}")) is not dict for c in reply.tool_call_chunks):': "if reply.invalid_tool_calls:"
            },
            of=RIGHT_FINISHED_CALLS,
            fails="refuses unfinished JSON in any call",
        ),
        Wrong(
            {
                'if any(type(json.loads(c["args"] or "{}")) is not dict for c in reply.tool_call_chunks):': 'if any(type(json.loads(c["args"])) is not dict for c in reply.tool_call_chunks):'
            },
            of=RIGHT_FINISHED_CALLS,
            fails="empty arguments count as {}",
        ),
        Wrong(
            {'raise ValueError("empty")': "return []"},
            of=RIGHT_FINISHED_CALLS,
            fails="refuses a stream with no chunks",
        ),
        Wrong(
            {
                """# On unfinished text, json.loads raises a kind of ValueError itself.
        if not isinstance(json.loads(raw["args"] or "{}"), dict):""": 'if not (raw["args"] or "{}").endswith("}"):'
            },
            fails="a last brace does not make it whole",
        ),
    ],
}
