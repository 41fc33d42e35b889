"""The cases of lesson 21."""

import inspect
import io
import json
import math
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import redirect_stdout, suppress
from functools import partial
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.tools import BaseTool, ToolException, tool

from toolcourse.checking import Case, Exercise, brief, calling, expect, is_tool, takes
from toolcourse.checking.probes import awaited

Answer = Callable[..., Any]


def agent_with(tools: list[BaseTool], *replies: Any) -> Any:
    """Its model's content is a list of blocks, as with some providers, so only `.text` is text."""
    from langchain.agents import create_agent
    from langchain.agents.middleware import ModelCallLimitMiddleware

    from toolcourse.models import scripted_model

    limit: Any = ModelCallLimitMiddleware(run_limit=5)
    model = scripted_model(*replies).model_copy(update={"output_version": "v1"})
    return create_agent(model, tools, middleware=[limit])


def events_of(answer: BaseTool) -> list[tuple[str, Any]]:
    calling("agent.stream, with a model that calls count_errors")
    agent = agent_with([answer], {"name": answer.name, "args": {}}, "Done.")
    return list(agent.stream({"messages": ["Any errors?"]}, stream_mode=["custom", "updates"]))


def reports_and_counts(answer: BaseTool) -> None:
    events = events_of(answer)
    reports = [data for mode, data in events if mode == "custom"]
    wanted = ["Reading web-1", "Reading web-2", "Reading db-1"]
    note = "Pass each report to `runtime.stream_writer`, inside the loop."
    expect(reports == wanted, brief(wanted), brief(reports), note)
    (step,) = [data["tools"] for mode, data in events if mode == "updates" and "tools" in data]
    counts, result = json.dumps({"web-1": 1, "web-2": 2, "db-1": 0}), step["messages"][0].text
    expect(result == counts, counts, result, "Keep the tool's result as it was.")


def reports_before_reading(answer: BaseTool) -> None:
    from unittest.mock import patch

    from langgraph.config import get_stream_writer

    from toolcourse.practice import logs

    class Watched(dict[str, list[str]]):
        def __getitem__(self, server: str) -> list[str]:
            get_stream_writer()(f"errors_in({server})")
            return super().__getitem__(server)

    with patch.object(logs, "LOGS", Watched(logs.LOGS)):
        order = [data for mode, data in events_of(answer) if mode == "custom"]
    wanted = [step for name in logs.SERVERS for step in (f"Reading {name}", f"errors_in({name})")]
    note = "The user should see what the tool is doing now. Report first, and then read that log."
    expect(order == wanted, ", ".join(wanted), ", ".join(order), note)


count_errors = Exercise(
    "count_errors",
    cases=[
        is_tool(),
        takes(),
        Case("streams a report for each server, and returns the counts", reports_and_counts),
        Case("sends each report just before it reads that log", reports_before_reading),
    ],
)


SCAN = {"name": "scan", "args": {}}
ANSWER = "All three servers are healthy today."
REPORTS = ("Scanning disk 1", "Scanning disk 2")


class Screen:
    """A run of the learner's `live_view`. It stands in for the agent, to see when text appears."""

    seen: tuple[Any, Any] = None, None  # the thread and the context, in the tool

    def __init__(self, view: Answer, *replies: Any) -> None:
        from langchain.tools import ToolRuntime

        from toolcourse.models import scripted_model

        @tool
        def scan(runtime: ToolRuntime[Any]) -> str:
            """Scan the disks."""
            self.seen = runtime.config["configurable"].get("thread_id"), runtime.context
            for report in REPORTS:
                runtime.stream_writer(report)
            return scripted_model("PRIVATE RESULT").invoke("Summarise the scan.").text

        self.agent, self.output = agent_with([scan], *replies), io.StringIO()
        self.moments: list[str] = []
        calling("live_view, with an agent whose tool is called scan")
        with redirect_stdout(self.output):
            self.returned = view(self, "How are the servers?")
        self.text = self.output.getvalue()

    def stream(self, *args: Any, **options: Any) -> Iterator[Any]:
        for event in self.agent.stream(*args, **options):
            yield event
            self.moments.append(self.output.getvalue())

    def __getattr__(self, name: str) -> Any:
        return getattr(self.agent, name)

    def expect_lines(self, *wanted: str, note: str) -> None:
        lines = [line.strip() for line in self.text.splitlines() if line.strip()]
        # A report may have a label, as it does in the lesson's `watch`.
        plain = [next((report for report in REPORTS if report in line), line) for line in lines]
        expect(plain == list(wanted), brief(list(wanted)), brief(lines), note)


def prints_the_text(answer: Answer) -> None:
    screen = Screen(answer, ANSWER)
    note = (
        'In the "messages" mode, print `chunk.text` if `details["langgraph_node"]` is "model". '
        'A chunk\'s `.type` is not `"ai"`.'
    )
    expect(screen.text.strip(), brief(ANSWER), "nothing was printed", note)
    screen.expect_lines(ANSWER, note='Print the `.text` of each chunk once, with `end=""`.')
    early = any(seen.strip() and ANSWER not in seen for seen in screen.moments)
    note = 'Print each chunk as soon as it arrives in the "messages" mode.'
    expect(early, "the text, chunk by chunk", "all of it at once", note)


def prints_calls_and_progress(answer: Answer) -> None:
    screen = Screen(answer, SCAN, "Done.")
    note = 'This tool asks a model of its own. Print only chunks whose "langgraph_node" is "model".'
    expect("PRIVATE" not in screen.text, "nothing from the tool", brief(screen.text), note)
    note = (
        'Print `Call:` and the name for each call in the "updates" mode, and each report from the '
        '"custom" mode. Give each one its own line.'
    )
    screen.expect_lines("Call: scan", *REPORTS, "Done.", note=note)


def prints_every_call_and_returns_the_replies(answer: Answer) -> None:
    screen = Screen(answer, ["One moment.", SCAN, SCAN], "Done.")
    note = "Loop over the reply's `tool_calls`, even if the reply has text too."
    expect(screen.text.count("Call: scan") == 2, "two calls", brief(screen.text), note)
    note = "If the reply has text, end that line with `print()` before you print its calls."
    start = [line.strip() for line in screen.text.splitlines() if line.strip()][:2]
    expect(start == ["One moment.", "Call: scan"], "the call on its own line", brief(start), note)
    replies = screen.returned if isinstance(screen.returned, list) else []
    texts = [reply.text if isinstance(reply, AIMessage) else reply for reply in replies]
    note = 'Append `data["model"]["messages"][0]` once for each reply, and return the list.'
    wanted = 'two messages: "One moment." and "Done."'
    whole = texts == ["One moment.", "Done."] and isinstance(replies[0], AIMessage)
    expect(whole, wanted, brief(texts or screen.returned), note)


def works_with_a_thread_and_a_context(answer: Answer) -> None:
    given = {"thread": {"configurable": {"thread_id": "7"}}, "context": {"staff": "ops"}}
    note = "Keep the starter's `thread` and `context`, and pass both to `agent.stream`."
    names = list(inspect.signature(answer).parameters)
    expect(set(given) <= set(names), "the arguments thread and context", brief(names), note)
    seen = Screen(partial(answer, **given), SCAN, "Done.").seen
    wanted = ("7", given["context"])
    expect(seen == wanted, "a tool that gets this thread and this context", brief(seen), note)


live_view = Exercise(
    "live_view",
    cases=[
        Case("prints the model's text as it arrives", prints_the_text),
        Case("prints a call and its progress, but not its result", prints_calls_and_progress),
        Case(
            "prints every call of a reply, and returns the finished replies",
            prints_every_call_and_returns_the_replies,
        ),
        Case("passes on a thread and a context", works_with_a_thread_and_a_context),
    ],
)


def hides(claim: str, text: str, wanted: str, note: str, depth: int = 1) -> Case:
    def test(answer: Any) -> None:
        expect(callable(answer), "an anonymizer", brief(answer), "Call `create_anonymizer`.")
        data: Any = text
        for _ in range(depth):
            data = {"output": data}
        calling(f"hide_private, with {brief(text)} in a dict at level {depth}")
        result = answer(data)
        while isinstance(result, dict):
            result = result.get("output")
        expect(result == wanted, brief(wanted), brief(result), note)

    return Case(claim, test)


WHOLE_KEY = r"Match `sess_` and then `\w+`, and replace it with `[session]`."
ORDINARY = "The session of web-2 ended at 10:15, so assess the sess_ prefix."

hide_private = Exercise(
    "hide_private",
    cases=[
        hides("hides an email address", "To bo@example.org", "To [email]", "Use `EMAIL_RULE`."),
        hides("hides a session key", "Key sess_7Kq2x9 ended", "Key [session] ended", WHOLE_KEY),
        hides(
            "hides keys of any length, and nothing around them",
            f"(sess_A1, sess_{'zz90PPq81L' * 8})",
            "([session], [session])",
            WHOLE_KEY,
        ),
        hides(
            "keeps the full stop after a key",
            "Key sess_ab1. Next",
            "Key [session]. Next",
            r"A key has only letters and digits after `sess_`, so match them with `\w+`.",
        ),
        hides("leaves other text unchanged", ORDINARY, ORDINARY, WHOLE_KEY),
        hides(
            "searches deep inside a result", "sess_7Kq2x9", "[session]", "Set `max_depth=100`.", 99
        ),
    ],
)


def used(read: int, wrote: int, *names: str) -> AIMessage:
    calls = [{"name": name, "args": {}, "id": f"call_{n}"} for n, name in enumerate(names)]
    usage: Any = {"input_tokens": read, "output_tokens": wrote, "total_tokens": read + wrote}
    return AIMessage("", tool_calls=calls, usage_metadata=usage)


def bills(claim: str, *replies: tuple[Any, ...], note: str, **tokens: tuple[int, int]) -> Case:
    """A reply is its input and output tokens, then its calls. `tokens` is what each tool owes."""

    def test(answer: Answer) -> None:
        told = [f"{r} in, {w} out, {' and '.join(names) or 'no calls'}" for r, w, *names in replies]
        calling(f"tool_costs, with these replies: {'; '.join(told)}")
        costs = answer([used(*reply) for reply in replies])
        wanted = {name: (read * 2 + wrote * 8) / 1e6 for name, (read, wrote) in tokens.items()}
        same = (
            isinstance(costs, dict)
            and costs.keys() == wanted.keys()
            and all(math.isclose(costs[name], euros) for name, euros in wanted.items())
        )
        sums = ", ".join(f'"{name}": price{pair}' for name, pair in tokens.items())
        expect(same, f"{{{sums}}}, which is {brief(wanted)}", brief(costs), note)

    return Case(claim, test)


tool_costs = Exercise(
    "tool_costs",
    cases=[
        bills(
            "a call costs its output, and the input that it added",
            *[(200, 20, "read_log"), (351, 30)],
            read_log=(151, 20),
            note="Give `price` the added input tokens, and then this reply's output tokens.",
        ),
        bills(
            "an early result is paid for in every later request",
            *[(200, 10, "check_servers"), (250, 20, "read_log"), (400, 30)],
            check_servers=(100, 10),
            read_log=(150, 20),
            note="Multiply `added` by the number of later replies.",
        ),
        bills(
            "calls in one reply share its cost",
            *[(200, 40, "check_servers", "read_log"), (500, 30)],
            check_servers=(150, 20),
            read_log=(150, 20),
            note="Divide the cost by the number of calls in the reply.",
        ),
        bills(
            "a tool's calls are added up, even one in the last reply",
            *[(200, 20, "read_log"), (300, 25, "read_log")],
            read_log=(100, 45),
            note="Add to the tool's cost so far, which is `costs.get(name, 0)`.",
        ),
        bills("a run with no calls has no tool costs", (200, 30), note="Charge only for calls."),
    ],
)


@tool
def restart(outcome: str) -> str:
    """Restart a server."""
    if outcome == "raises":
        raise ConnectionError("the server is down")
    if outcome == "handles an error":
        raise ToolException("Error: the server is busy.")
    return "Error count after the restart: 0."


restart.handle_tool_error = True


def counts(claim: str, *outcomes: str, failures: int, note: str, plain: bool = False) -> Case:
    def test(answer: Any) -> None:
        is_handler = inspect.isclass(answer) and issubclass(answer, BaseCallbackHandler)
        expect(is_handler, "a class that inherits from BaseCallbackHandler", brief(answer))
        counter = answer()
        counter.raise_error = True  # or LangChain would hide a bug in the handler
        calling(f"a tool that {', then '.join(outcomes)}")
        for outcome in outcomes:
            args = {"outcome": outcome}
            call = {"type": "tool_call", "name": "restart", "args": args, "id": "call_1"}
            try:
                with suppress(ConnectionError):
                    restart.invoke(args if plain else call, {"callbacks": [counter]})
            except AttributeError as error:
                expect(error.name != "status", "no exception", f"AttributeError: {error}", PLAIN)
                raise
        got = f"failures = {brief(counter.failures)}"
        expect(counter.failures == failures, f"failures = {failures}", got, note)

    return Case(claim, test)


STATUS = 'In `on_tool_end`, count only an output whose `status` is "error".'
PLAIN = 'A plain value has no `status`. Use `getattr(output, "status", None)`.'

FailureCounter = Exercise(
    "FailureCounter",
    cases=[
        counts(
            "counts each exception",
            *["raises"] * 2,
            failures=2,
            note="Add 1 in a method named `on_tool_error`.",
        ),
        counts("counts each handled error", *["handles an error"] * 3, failures=3, note=STATUS),
        counts("does not count a success", "works", failures=0, note=STATUS),
        counts("accepts an output with no status", "works", failures=0, note=STATUS, plain=True),
    ],
)


Ending = dict[str, str]


def ends(reason: str) -> Ending:
    return {"normalized_finish_reason": reason}


async def stream_of(ending: Ending, texts: tuple[str, ...]) -> AsyncIterator[AIMessageChunk]:
    if not (ending or texts):
        return
    yield AIMessageChunk(content="Let me look.")
    for index, text in enumerate(texts):
        pieces: list[Any] = [{"index": index, "name": "clean", "id": f"call_{index}", "args": ""}]
        pieces += [{"index": index, "args": text[at : at + 8]} for at in range(0, len(text), 8)]
        for piece in pieces:
            yield AIMessageChunk(content="", tool_call_chunks=[piece])
    yield AIMessageChunk(content="", response_metadata=ending)
    yield AIMessageChunk(content="", chunk_position="last")


async def calls_from(answer: Answer, ending: Ending, texts: tuple[str, ...]) -> Any:
    calling(f"finished_calls, with the argument texts {list(texts)} and the metadata {ending}")
    return await awaited(answer(stream_of(ending, texts)))


def returns_calls(claim: str, ending: Ending, *texts: str) -> Case:
    async def test(answer: Answer) -> None:
        wanted = [
            {
                "name": "clean",
                "args": json.loads(text or "{}"),
                "id": f"call_{n}",
                "type": "tool_call",
            }
            for n, text in enumerate(texts)
        ]
        try:
            calls = await calls_from(answer, ending, texts)
        except ValueError as error:
            note = (
                'Accept "tool_call" and "stop", in either field that `only_whole_calls` reads. '
                'Read empty text as "{}".'
            )
            expect(False, brief(wanted), f"ValueError: {error}", note)
        expect(calls == wanted, brief(wanted), brief(calls), "Return `reply.tool_calls`.")

    return Case(claim, test)


def raises(claim: str, ending: Ending, *texts: str, note: str) -> Case:
    async def test(answer: Answer) -> None:
        with suppress(ValueError):
            expect(False, "a ValueError", brief(await calls_from(answer, ending, texts)), note)

    return Case(claim, test)


CALLED, STOPPED = ends("tool_call"), ends("stop")
WHOLE, CUT = '{"days": 365}', '{"days": 3'
REASON = 'Accept only "tool_call" and "stop". Another call may have been on its way.'
PARSE = "Read the `args` text of every item in `tool_call_chunks` with `json.loads`."

finished_calls = Exercise(
    "finished_calls",
    cases=[
        returns_calls("returns a finished call", CALLED, WHOLE),
        returns_calls("returns several calls, even one with empty text", STOPPED, WHOLE, ""),
        returns_calls("a plain answer has no calls", STOPPED),
        returns_calls("reads Ollama's finish reason too", {"done_reason": "stop"}, WHOLE),
        raises("refuses a reply cut after a whole call", ends("length"), WHOLE, note=REASON),
        raises("refuses a reply cut before any call", ends("length"), note=REASON),
        raises("refuses a stream with no finish reason", {}, WHOLE, note=REASON),
        raises("refuses any other finish reason", ends("refusal"), WHOLE, note=REASON),
        raises("refuses unfinished JSON in any call", CALLED, WHOLE, CUT, WHOLE, note=PARSE),
        raises("a last brace does not make it whole", STOPPED, '{"to": {"id": 7}', note=PARSE),
        raises("refuses JSON that is not an object", STOPPED, "[365]", note="It must be a dict."),
        raises("refuses a stream with no chunks", {}, note="`reply` is then still `None`."),
    ],
)
