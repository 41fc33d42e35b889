"""Other right answers to lesson 10, and wrong ones."""

from toolcourse.checking.answers import STARTER, Right, Wrong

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

RETRY_LOOP = """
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
"""

ONE_DEADLINE = """
async def answer_together(calls, by_name, seconds):
    try:
        async with asyncio.timeout(seconds):
            return await asyncio.gather(*(by_name[c["name"]].ainvoke(c) for c in calls))
    except TimeoutError:
        return [error_result(call, "outcome unknown") for call in calls]
"""

REQUEST = 'await client.get(f"/parcels/{order_id}")'
GATHER = "await asyncio.gather(*[answer(call) for call in calls])"
BOTH = "async with places, pace:"
MAKE_LIMITS = (
    "    places = asyncio.Semaphore(at_once)\n    pace = AsyncLimiter(1, 1 / per_second)\n"
)
BACKOFF = "tenacity.wait_exponential(multiplier=0.5) + tenacity.wait_random(0, 0.2)"
ASKED = "seconds_asked(error.response) + backoff(state)"
COUNT = "            self._attempts += 1\n"
QUEUED = '        return "The alert is queued'

ANSWERS = {
    "make_status_tool": [
        Right(
            {
                "return describe(response)": "return await ask_courier(client, order_id)",
                f"response = {REQUEST}": "pass",
            }
        ),
        Wrong(
            {"describe(response)": '"Order 1001 to Porto: delivered"'},
            fails="tracks order 1005",
            constant=True,
        ),
        Wrong({"await client": "client"}, fails="tracks order 1001", says="`await` missing"),
        Wrong(
            {"httpx.get": "await httpx.get"},
            of=STARTER,
            fails="tracks order 1001",
            says="`await client.get(...)`",
        ),
        Wrong({"error = True": "error = False"}, fails="an unknown order gets an error"),
        Wrong({", timeout=10": ""}, of=STARTER, fails="two calls can wait", says="A blocking call"),
        Wrong({"async def": "def"}, of=STARTER, fails="uses the client", says="`client`"),
    ],
    "StaffAlertTool": [
        Right(
            {
                "with self._lock:\n            if self._attempts >= self.limit:": "with self._lock:\n            self._attempts += 1\n            if self._attempts > self.limit:",
                f'Do not retry.")\n{COUNT}': 'Do not retry.")\n',
            }
        ),
        Wrong(
            {"        with self._lock:": f'{QUEUED}."\n        with self._lock:'},
            fails="sends alerts",
            constant=True,
        ),
        Wrong(
            {"default_factory=Lock": "default=Lock()"}, fails="sends alerts", says="default_factory"
        ),
        Wrong({">= self.limit": "> self.limit"}, fails="sends alerts"),
        Wrong({"with self._lock:": "if True:"}, fails="the limit holds"),
        Wrong({"with self._lock:": "with Lock():"}, fails="the limit holds", says="shared lock"),
        Wrong(
            {COUNT: "", QUEUED: f"        self._attempts += 1\n{QUEUED}"}, fails="the limit holds"
        ),
        Wrong(
            {"as error:\n": "as error:\n            self._attempts -= 1\n"},
            fails="a failed attempt counts",
            says="Count before you send",
        ),
    ],
    "make_tracker": [
        Right(RIGHT_MAKE_TRACKER),
        Wrong(
            {"await ask_courier(client, order_id)": '"Order 1006 to Cork: late"'},
            fails="has up to",
            constant=True,
        ),
        Wrong(
            {"(1, 1 / per_second)": "(per_second, 1)"},
            fails="starts requests",
            says="AsyncLimiter(1, ",
        ),
        Wrong({"Semaphore(at_once)": "Semaphore(1)"}, fails="has up to", says="slower than"),
        Wrong({"1 / per_second": "per_second"}, fails="has up to", says="second number"),
        Wrong({BOTH: "with places, pace:"}, fails="has up to", says="need `async with`"),
        Wrong({BOTH: "async with pace:"}, fails="has up to", says="one shared semaphore"),
        Wrong(
            {BOTH: "async with pace, places:"}, fails="requests stay apart", says="semaphore first"
        ),
        Wrong(
            {
                MAKE_LIMITS: "",
                "def line(order_id)": "def line(order_id, places, pace)",
                '        return "\\n"': "        limits = asyncio.Semaphore(at_once), AsyncLimiter(1, 1 / per_second)\n"
                + '        return "\\n"',
                "line(number)": "line(number, *limits)",
            },
            fails="calls made at the same time",
            says="new for each call",
        ),
        Wrong({'f"{error} (order {order_id})"': '""'}, fails="ten orders"),
    ],
    "answer_together": [
        Right(RIGHT_ANSWER_TOGETHER),
        Wrong(
            {
                GATHER: '[ToolMessage("waited 3 s", artifact=3, tool_call_id=c["id"]) for c in calls]'
            },
            fails="returns each tool's message",
            constant=True,
        ),
        Wrong(
            {GATHER: "[await answer(call) for call in calls]"}, fails="runs the calls concurrently"
        ),
        Wrong(
            {GATHER: "[await each for each in asyncio.as_completed(map(answer, calls))]"},
            fails="returns each tool's message",
            says="in the order given",
        ),
        Wrong({"gather(*[": "gather(["}, fails="returns each tool's", says="Put `*` before"),
        Wrong(
            {"*[answer(call) for call in calls]": "answer(call) for call in calls"},
            fails="returns each tool's",
            says="Put `*` before",
        ),
        Wrong({" The outcome is unknown.": ""}, fails="a slow call", says="may have done its work"),
        Wrong({"timeout(seconds)": "timeout(5)"}, fails="a slow call"),
        Wrong(ONE_DEADLINE, fails="a slow call", says="a deadline for that call alone"),
        Wrong(
            {
                "except Exception:": "except Exception as error:",
                '"the tool failed, and its outcome is unknown."': "error",
            },
            fails="an exception goes to the log",
            says="none of the exception's text",
        ),
        Wrong(
            {"""log.exception(f"Tool {call['name']} failed")""": "pass"},
            fails="an exception goes",
            says="log.exception",
        ),
    ],
    "get_patiently": [
        Right(RETRY_LOOP),
        Right(
            {
                ASKED: "max(seconds_asked(error.response), backoff(state))",
                BACKOFF: "tenacity.wait_random_exponential()",
            }
        ),
        Right({BACKOFF: "tenacity.wait_exponential_jitter()"}),
        Wrong(
            {"(await client.get(path)).raise_for_status().json()": '{"path": "/parcels/1001"}'},
            fails="a good reply",
            constant=True,
        ),
        Wrong({"in (429, 502, 503, 504)": ">= 429"}, fails="any other status"),
        Wrong({"isinstance(error, httpx.RequestError)": "False"}, fails="retries when there is no"),
        Wrong({"isinstance(error, httpx.RequestError)": "True"}, fails="a bug is not retried"),
        Wrong({"    reraise=True,\n": ""}, fails="gives up after", says="RetryError"),
        Wrong({"attempt(4)": "attempt(5)"}, fails="gives up after four attempts"),
        Wrong({"    stop=tenacity.stop_after_attempt(4),\n": ""}, fails="gives up after four"),
        Wrong(
            {BACKOFF: "tenacity.wait_random(0, 1)"}, fails="waits longer", says="waits that grow"
        ),
        Wrong({"<= 10": "< 10"}, fails="retries if Retry-After", says="exactly 10 seconds"),
        Wrong({ASKED: "backoff(state)"}, fails="waits at least", says="at least 7 s"),
        Wrong(
            {"    return backoff(state)": f"    return {ASKED}"},
            fails="retries when",
            says="has a `.response`",
        ),
        Wrong(
            {ASKED: 'int(error.response.headers.get("Retry-After", 0)) + backoff(state)'},
            fails="Retry-After may be a date",
        ),
        Wrong(
            {" and seconds_asked(error.response) <= 10": "", ASKED: f"min(12, {ASKED})"},
            fails="gives up at once",
        ),
    ],
}
