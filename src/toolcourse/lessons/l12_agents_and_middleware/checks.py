"""The cases of lesson 12."""

import copy
import json
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from types import FunctionType
from typing import Any
from uuid import uuid4

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, tool
from pydantic import ValidationError

from toolcourse.checking import Case, Exercise, brief, calling, contains, expect, is_tool, schema
from toolcourse.checking.outcomes import expect_error, expect_logged, expect_success, logged
from toolcourse.practice import fail_next, world

Answer = Callable[..., Any]
Call = dict[str, Any]

SECRET = "swordfish"


def asks(name: str, **args: Any) -> Call:
    return {"name": name, "args": args}


def flips(environment: str, flag: str, enabled: bool) -> Call:
    return asks("set_flag", environment=environment, flag=flag, enabled=enabled)


HEALTH = asks("server_health", server="web-2")
BROKEN: Call = {"name": "server_health", "args": '{"server": "we'}


def told(reply: Any) -> str:
    """A scripted reply, in words."""
    if isinstance(reply, list):
        return " with ".join(map(told, reply))
    if isinstance(reply, str):
        return brief(reply)
    if isinstance(reply["args"], str):
        return "a broken call"
    return f"{reply['name']}({', '.join(map(brief, reply['args'].values()))})"


def results_in(run: dict[str, Any]) -> list[ToolMessage]:
    return [message for message in run["messages"] if isinstance(message, ToolMessage)]


def result_of(call: Call, tools: list[BaseTool], context: Any = None, **options: Any) -> Any:
    """The result that a model gets when it makes this call inside an agent."""
    from langchain.agents import create_agent

    from toolcourse.models import scripted_model

    agent = create_agent(scripted_model(call, "Done."), tools, **options)
    return results_in(agent.invoke({"messages": ["Can you check?"]}, context=context))[0]


def expect_hidden(result: ToolMessage, *private: str, note: str) -> None:
    leaked = any(contains(result, text) for text in private)
    expect(not leaked, "none of the exception's text", brief(result), note)
    expect_error(result, note=note)


@tool(return_direct=True)
def opening_hours(week: int = 1) -> str:
    """Give the shop's opening hours."""
    return "From 9 to 5."


HOURS, BAD_HOURS = asks("opening_hours"), asks("opening_hours", week="next")
FAILED_TOOL = "A `return_direct` tool ends the run even when it fails. Look at its `status`."


def ends_directly(claim: str, call: Call, wanted: tuple[str, Any], note: str = "") -> Case:
    def test(answer: Answer) -> None:
        from toolcourse.models import Script

        calling(f"agent_outcome, where {told(call)} calls a tool that has return_direct=True")
        outcome = tuple(answer(Script(call).model(), [opening_hours], "When are you open?", 3))
        expect(outcome == wanted, brief(wanted), brief(outcome), note)

    return Case(claim, test)


def ends(claim: str, *replies: Any, max_steps: int, wanted: tuple[str, Any], note: str) -> Case:
    def test(answer: Answer) -> None:
        from toolcourse.models import Script, ScriptEnded

        @tool
        def server_health(server: str) -> str:
            """Report one server's health."""
            return "degraded"

        # The script ends where the run should, so an agent with no limit fails at its next request.
        script, question = Script(*replies), f"Can you check in {max_steps} steps?"
        steps = ", then ".join(map(told, replies))
        calling(f"agent_outcome with max_steps={max_steps}, and a model that replies {steps}")
        try:
            outcome = answer(script.model(), [server_health], question, max_steps)
        except ScriptEnded:
            expect(False, f"{len(replies)} requests", "the agent asked again", note)
        pair = tuple(outcome) if isinstance(outcome, list) else outcome
        expect(pair == wanted, brief(wanted), brief(outcome), note)
        expect(len(script.requests) == len(replies), f"{len(replies)} requests", "fewer", note)
        first = script.requests[0]
        offered = [entry["function"]["name"] for entry in first.get("tools", [])]
        expect(offered == ["server_health"], "the given tools on offer", brief(offered))
        sent = first["messages"][-1]["content"]
        expect(sent == question, "the given text in the request", brief(sent))

    return Case(claim, test)


LAST = "Judge the run by its last message alone."
LIMIT = 'Set `run_limit=max_steps` and `exit_behavior="error"`, and catch the error.'
NOTICE = "Model call limits exceeded: run limit (2/2)"


def any_other_exception_gets_through(answer: Answer) -> None:
    from toolcourse.models import scripted_model

    @tool
    def server_health(server: str) -> str:
        """Report one server's health."""
        raise ConnectionError("the service is down")

    calling("agent_outcome with max_steps=3, and a tool that raises ConnectionError")
    with suppress(ConnectionError):
        outcome = answer(scripted_model(HEALTH, "Done."), [server_health], "Can you check?", 3)
        note = "Catch only `ModelCallLimitExceededError`. A failed service is a different problem."
        expect(False, "the ConnectionError", brief(outcome), note)


agent_outcome = Exercise(
    "agent_outcome",
    cases=[
        ends(
            "an answer is returned, even from the last step",
            *(HEALTH, "web-2 is degraded."),
            max_steps=2,
            wanted=("answered", "web-2 is degraded."),
            note="The model may be asked `max_steps` times.",
        ),
        ends(
            "a lone broken call is not an answer",
            BROKEN,
            max_steps=3,
            wanted=("broken_call", None),
            note="Look at the last message's `invalid_tool_calls`.",
        ),
        ends(
            "even when it comes with some text",
            *(HEALTH, ["One moment.", BROKEN]),
            max_steps=3,
            wanted=("broken_call", None),
            note="Text does not make it an answer. Look at `invalid_tool_calls`.",
        ),
        ends(
            "a broken call that the run got past does not count",
            *([BROKEN, HEALTH], "It is short of CPU."),
            max_steps=3,
            wanted=("answered", "It is short of CPU."),
            note=LAST,
        ),
        ends(
            "a stuck model is stopped after 1 request",
            HEALTH,
            max_steps=1,
            wanted=("step_limit", None),
            note=LIMIT,
        ),
        ends(
            "or after 3, if that is the limit",
            *[HEALTH] * 3,
            max_steps=3,
            wanted=("step_limit", None),
            note=LIMIT,
        ),
        ends(
            "an answer that reads like the limit's notice is still an answer",
            NOTICE,
            max_steps=2,
            wanted=("answered", NOTICE),
            note=f"A model can write any text. {LIMIT}",
        ),
        ends_directly(
            "a return_direct tool's result is an answer", HOURS, ("answered", "From 9 to 5.")
        ),
        ends_directly("but its error is not", BAD_HOURS, ("tool_error", None), FAILED_TOOL),
        Case("any other exception gets through", any_other_exception_gets_through),
    ],
)


def fault(kind: int | str) -> Exception:
    import httpx

    request, text = httpx.Request("GET", "http://ops.invalid"), f"login ops:{SECRET}"
    if isinstance(kind, int):
        response = httpx.Response(kind, request=request)
        return httpx.HTTPStatusError(text, request=request, response=response)
    return KeyError(text) if kind == "KeyError" else getattr(httpx, kind)(text)


def attempts(claim: str, name: str, *faults: int | str, runs: int, note: str) -> Case:
    """A tool with this name has these faults, then works. It must be run so many times."""

    def test(answer: Any) -> None:
        expect(isinstance(answer, list | tuple), "a list of middleware", brief(answer))
        ran: list[None] = []

        @tool(name, description="Do the job.")
        def flaky() -> str:
            ran.append(None)
            if len(ran) <= len(faults):
                raise fault(faults[len(ran) - 1])
            return "It worked."

        calling(f"an agent whose {name} fails with {', then '.join(map(str, faults))}")
        try:
            with logged() as records:
                result = result_of(asks(name), [flaky], middleware=answer)
        except Exception as error:
            if SECRET not in str(error):
                raise
            escaped = "Keep the `ToolErrorMiddleware`, for every tool and every exception."
            expect(False, "an error result", f"{type(error).__name__} ended the run", escaped)
        expect(len(ran) == runs, f"{runs} attempt{'s' * (runs > 1)}", str(len(ran)), note)
        if runs > len(faults):
            expect(result.text == "It worked.", "the tool's own result", brief(result))
            return
        through = 'The exception must reach `report_failure`. Is `on_failure="error"` set?'
        expect_hidden(result, SECRET, note=through)
        expect_logged(records, SECRET, through)
        for crash in (record.exc_info[1] for record in records if record.exc_info):
            got = f"{type(crash).__name__}: {crash}"
            why = "Did `retry_on` itself crash? Test the exception's type before you read from it."
            expect(SECRET in str(crash), "the tool's own exception in the log", got, why)

    return Case(claim, test)


ORDER = (
    "The retry must come after the error middleware in the list, and `retry_on` must accept "
    "this failure."
)
STATUSES = "Retry only the statuses 502, 503 and 504."
PERMANENT = "Give `retry_on` a function that says whether an exception is temporary."


safety_net = Exercise(
    "safety_net",
    cases=[
        attempts(
            "a health check survives a 503 and a 504", "server_health", 503, 504, runs=3, note=ORDER
        ),
        attempts(
            "it survives a timeout and a failed connection",
            *("server_health", "ReadTimeout", "ConnectError"),
            runs=3,
            note="`retry_on` must accept every `httpx.RequestError`, and not only a timeout.",
        ),
        attempts("a 404 is not retried", "server_health", 404, runs=1, note=PERMANENT),
        *(
            attempts(f"a {status} is not retried", "server_health", status, runs=1, note=STATUSES)
            for status in (429, 500, 505)
        ),
        attempts(
            "a bug in the tool is not retried", "server_health", "KeyError", runs=1, note=PERMANENT
        ),
        *(
            attempts(
                f"{called} is never repeated",
                *(name, 504),
                runs=1,
                note="The work may have been done. Name the one tool to retry in `tools`.",
            )
            for name, called in [
                ("page_on_call", "a tool that is added later"),
                ("set_flag", "set_flag"),
            ]
        ),
        attempts(
            "after three attempts, the exception goes to the log and not to the model",
            *("server_health", 502, 502, 502),
            runs=3,
            note=f"{STATUSES} Leave `max_retries` at its default.",
        ),
    ],
)


@dataclass
class Engineer:
    email: str


def result_for(answer: BaseTool, email: str, sent: dict[str, Any]) -> ToolMessage:
    calling(f"an agent's run for Engineer({brief(email)}), whose model sends {brief(sent)}")
    with warnings.catch_warnings():
        # Pydantic notices that this Engineer is not the notebook's class of that name.
        warnings.filterwarnings("ignore", "Pydantic serializer warnings")
        call = asks(answer.name, **sent)
        result: ToolMessage = result_of(call, [answer], Engineer(email), context_schema=Engineer)
    return result


def shows_no_arguments(answer: BaseTool) -> None:
    shown = list(schema(answer)["properties"])
    note = "The model must not say who is asking. Take only `runtime: ToolRuntime[Engineer]`."
    expect(not shown, "no arguments", brief(shown), note)


def lists(claim: str, email: str, *servers: str, sent: dict[str, Any] | None = None) -> Case:
    def test(answer: BaseTool) -> None:
        result = result_for(answer, email, sent or {})
        how = "An agent does not supply an `InjectedToolArg`. Use a `ToolRuntime` argument."
        expect_success(result, how)
        wanted = json.dumps({"servers": servers})
        note = "Look up `runtime.context.email`, and keep the rest of the line as it was."
        expect(result.text == wanted, wanted, result.text, note)

    return Case(claim, test)


my_servers = Exercise(
    "my_servers",
    cases=[
        is_tool(),
        Case("shows the model no arguments", shows_no_arguments),
        lists(
            "lists the servers of the engineer in the context", "ops@example.com", "web-1", "web-2"
        ),
        lists("another engineer gets their own servers", "night@example.com", "db-1"),
        lists("an engineer with no servers gets an empty list", "new@example.com"),
        lists(
            "an email from the model changes nothing",
            "new@example.com",
            sent={"email": "ops@example.com"},
        ),
    ],
)


def new_thread() -> dict[str, Any]:
    # Never used twice, in case the learner's agents share a checkpointer.
    return {"configurable": {"thread_id": str(uuid4())}}


def built(build: Answer, model: Any) -> Any:
    try:
        agent = build(model)
    except AttributeError as error:
        if error.obj is FunctionType:
            note = "A function is not middleware. Wrap it: `ToolErrorMiddleware(report_failure)`."
            expect(False, "a list of middleware", "a function in the list", note)
        if isinstance(error.obj, FunctionType) and error.name == "get":
            note = 'Put `"when"` inside the `rule` dict, beside `"allowed_decisions"`.'
            expect(False, "a rule for each tool's name", "a function in place of a rule", note)
        raise
    is_agent = hasattr(agent, "get_state")
    expect(is_agent, "an agent", brief(agent), "Return what `create_agent` gives you.")
    return agent


class Conversation:
    """One thread of the learner's assistant, with a scripted model."""

    def __init__(self, build: Answer, *replies: Any) -> None:
        from toolcourse.models import Script

        self.script, self.before = Script(*replies), copy.deepcopy(world().flags)
        self.story = f"an assistant whose model replies {', then '.join(map(told, replies))}"
        calling(self.story)
        self.agent = built(build, self.script.model())
        self.thread = new_thread()
        self.say("Can you help?")

    def say(self, text: str) -> None:
        self._send({"messages": [text]})

    def _send(self, message: Any) -> None:
        self.run = self.agent.invoke(message, self.thread)
        self.pauses = self.run.get("__interrupt__", [])

    def expect_pause(self) -> None:
        note = "A change to production must wait. Check the tool's name and your `when`."
        self.expect_production(note)
        expect(self.pauses, "a pause", "the run went on to its end", note)

    def expect_no_pause(self) -> None:
        note = "Only `set_flag` needs approval, and its `when` should let staging through."
        expect(not self.pauses, "no pause", "the run waits for approval", note)

    def expect_production(self, note: str = "", **changes: bool) -> None:
        wanted = {name: flag["enabled"] for name, flag in self.before["production"].items()}
        now = {name: flag["enabled"] for name, flag in world().flags["production"].items()}
        expect(now == wanted | changes, f"production {brief(wanted | changes)}", brief(now), note)

    def decide(self, decision: str, **details: Any) -> None:
        from langgraph.types import Command

        note = "Without one, a run can pause but cannot resume."
        expect(self.agent.checkpointer, "an agent with a checkpointer", "none", note)
        calling(f"{self.story}; the reviewer says {decision}")
        pause = self.pauses[0]
        batched = "action_requests" in pause.value
        note = 'Set `interrupt_mode="per_call"`. Without it, `decide` cannot continue the run.'
        expect(not batched, "an interrupt for each call", "one for the whole reply", note)
        try:
            self._send(Command(resume={pause.id: {"type": decision, **details}}))
        except ValidationError as error:
            if error.errors()[0]["loc"] in [(), ("type",)]:
                note = 'Put "approve", "edit" and "reject" in `allowed_decisions`.'
                expect(False, f"the decision {decision} to be allowed", "it was refused", note)
            raise


def safe_calls_do_not_wait(answer: Answer) -> None:
    chat = Conversation(answer, [HEALTH, flips("staging", "new_checkout", True)], "Done.")
    chat.expect_no_pause()
    results, note = results_in(chat.run), "Give the agent both tools, and the model passed in."
    worked = len(results) == 2 and all(result.status == "success" for result in results)
    expect(worked, "two successful results", brief(results), note)
    staged = world().flags["staging"]["new_checkout"]
    expect(staged["enabled"], "new_checkout on in staging", brief(staged))


def production_changes_after_approval(answer: Answer) -> None:
    chat = Conversation(answer, flips("production", "new_checkout", True), "Done.")
    chat.expect_pause()
    chat.decide("approve")
    chat.expect_production(new_checkout=True)


def rejected_change_never_happens(answer: Answer) -> None:
    chat = Conversation(answer, flips("production", "gift_wrap", False), "I left it on.")
    chat.expect_pause()
    chat.decide("reject")
    chat.expect_production("A rejected call must not run. Does `when` depend only on the call?")


def edited_call_runs(answer: Answer) -> None:
    chat = Conversation(answer, flips("production", "gift_wrap", False), "Done.")
    chat.expect_pause()
    chat.decide("edit", edited_action=flips("production", "new_checkout", True))
    chat.expect_production(new_checkout=True)


def invalid_edit_keeps_the_pause(answer: Answer) -> None:
    chat = Conversation(answer, flips("production", "gift_wrap", False), "Done.")
    chat.expect_pause()
    with suppress(ValidationError):
        chat.decide("edit", edited_action=flips("prod", "gift_wrap", False))
    note = "The error middleware caught the person's mistake. List it after the approval."
    expect(chat.pauses, "a call that still waits", brief(results_in(chat.run)), note)
    chat.decide("approve")
    chat.expect_production(gift_wrap=False)


def call_with_no_environment_does_not_crash(answer: Answer) -> None:
    note = "`when` sees the arguments before they are validated. Use `.get`, and expect `None`."
    for where in ({}, {"environment": None}):
        call = asks("set_flag", **where, flag="dark_mode", enabled=False)
        try:
            chat = Conversation(answer, call, "Where?")
        except (KeyError, AttributeError, TypeError) as error:
            expect(False, "a pause", f"{type(error).__name__}: {error}", note)
        chat.expect_production()


def only_staging_passes(answer: Answer) -> None:
    note = 'Name what may pass: pause whenever the environment is not "staging".'
    for where in ({"environment": "prod"}, {"environment": "eu-live"}, {}):
        chat = Conversation(
            answer, asks("set_flag", **where, flag="dark_mode", enabled=True), "No."
        )
        expect(chat.pauses, "a pause", "the run went on to its end", note)


def failures_become_results(answer: Answer) -> None:
    import httpx

    for service in ("servers", "flags"):
        fail_next(service, *[403] * 10)  # more often than an answer with a retry would try
    note = "Add `ToolErrorMiddleware(report_failure)`."
    try:
        with logged() as records:
            chat = Conversation(answer, [HEALTH, flips("staging", "dark_mode", False)], "Sorry.")
    except httpx.HTTPStatusError:
        expect(False, "error results", "HTTPStatusError ended the run", note)
    for result in results_in(chat.run):
        expect_hidden(result, "Client error", "127.0.0.1", note=note)
    expect_logged(records, "Client error", note)


def stops_after(limit: int) -> Case:
    def test(answer: Answer) -> None:
        from langchain.agents.middleware.model_call_limit import ModelCallLimitExceededError

        from toolcourse.models import Script, ScriptEnded

        script = Script(*[HEALTH] * (limit + 1))
        calling("an agent whose model never stops calling server_health")
        agent, thread = built(answer, script.model()), new_thread()
        with suppress(ModelCallLimitExceededError, ScriptEnded):
            agent.invoke({"messages": ["Can you help?"]}, thread)
        count = len(script.requests)
        note = f"Give this agent its own `ModelCallLimitMiddleware(run_limit={limit})`."
        got = f"more than {limit}" if count > limit else str(count)
        expect(count == limit, f"{limit} requests", got, note)

        calling("the same agent, with a second question on the same thread")
        with suppress(ModelCallLimitExceededError, ScriptEnded):
            agent.invoke({"messages": ["Can you try again?"]}, thread)
        note = "Limit each run with `run_limit`. A `thread_limit` ends the whole conversation."
        expect(len(script.requests) > limit, "another request to the model", "none", note)

    return Case(f"a model that never stops is stopped after {limit} requests", test)


def survives_a_message_during_a_pause(answer: Answer) -> None:
    from openai import BadRequestError

    off = flips("production", "gift_wrap", False)
    chat = Conversation(answer, [HEALTH, off], "Nothing has changed.", off, "It is off.")
    chat.expect_pause()
    calling(f'{chat.story}; during the pause, the user types "Any news?"')
    try:
        chat.say("Any news?")
    except BadRequestError:
        note = "The waiting call has no result. Add `close_open_calls` to the middleware."
        expect(False, "a reply", "the provider refused the conversation", note)
    chat.say("Please ask again.")
    chat.expect_pause()
    chat.decide("approve")
    chat.expect_production(gift_wrap=False)


devops_assistant = Exercise(
    "devops_assistant",
    cases=[
        Case(
            "a health check and a change to staging need no approval",
            safe_calls_do_not_wait,
        ),
        Case(
            "production changes after approval, and not before", production_changes_after_approval
        ),
        Case(
            "a rejected change never happens, even when it switches a flag off",
            rejected_change_never_happens,
        ),
        Case("an edited call runs in place of the original", edited_call_runs),
        Case("after an invalid edit, the call still waits", invalid_edit_keeps_the_pause),
        Case(
            "a call with no environment does not crash the run",
            call_with_no_environment_does_not_crash,
        ),
        Case("an unknown or missing environment waits for approval too", only_staging_passes),
        Case(
            "a failure of either tool becomes an error result, without its text",
            failures_become_results,
        ),
        Case(
            "a new message during a pause does not break the conversation",
            survives_a_message_during_a_pause,
        ),
        stops_after(5),
    ],
)


def runs_the_tool(answer: Answer) -> None:
    chat = Conversation(answer, HEALTH, "It is degraded.")
    expect(
        chat.script.requests, "a request to the given model", "none", "Use the `model` argument."
    )
    offered = [entry["function"]["name"] for entry in chat.script.requests[0].get("tools", [])]
    expect(offered == ["server_health"], "only the tool server_health", brief(offered))
    expect_success(results_in(chat.run)[0])


def sends_the_system_prompt(answer: Answer) -> None:
    first = Conversation(answer, "Hello.").script.requests[0]["messages"][0]
    wanted = {"role": "system", "content": "Answer in one sentence."}
    expect(first == wanted, brief(wanted), brief(first), "Pass `system_prompt=BRIEF`.")


def remembers_the_thread(answer: Answer) -> None:
    chat = Conversation(answer, "Hello.", "Hello again.")
    chat.say("Are you there?")
    sent = [message["content"] for message in chat.script.requests[-1]["messages"]]
    note = "Give the agent a checkpointer."
    expect("Hello." in sent, "the earlier messages in the second request", brief(sent), note)


health_agent = Exercise(
    "health_agent",
    cases=[
        Case("is an agent that runs server_health for the given model", runs_the_tool),
        Case("sends the system prompt", sends_the_system_prompt),
        stops_after(3),
        Case("remembers the earlier messages of a thread", remembers_the_thread),
    ],
)


WAITING = "A change is waiting for approval. Please approve or reject it first."
TRY_AGAIN = "Sorry, I could not finish that. Please try again."
RESTART = asks("restart")


class Window:
    """A chat window that uses the learner's `send_message`, on an agent that needs approval."""

    def __init__(self, send: Answer, *replies: Any) -> None:
        from langchain.agents import create_agent
        from langchain.agents.middleware import HumanInTheLoopMiddleware, before_agent
        from langgraph.checkpoint.memory import InMemorySaver

        from toolcourse.models import Script

        @tool
        def restart() -> str:
            """Restart the website."""
            return "Restarted."

        self.contexts: list[Any] = []
        note_context = before_agent(lambda state, runtime: self.contexts.append(runtime.context))
        approval = HumanInTheLoopMiddleware({"restart": True}, interrupt_mode="per_call")
        self.send, self.script, self.thread = send, Script(*replies), new_thread()
        middleware: list[Any] = [note_context, approval]
        self.agent: Any = create_agent(
            self.script.model(),
            [restart, opening_hours],
            middleware=middleware,
            checkpointer=InMemorySaver(),
        )

    def expect_reply(self, text: str, wanted: str, note: str, **options: Any) -> None:
        from openai import BadRequestError

        calling(f"send_message, with the text {brief(text)}")
        try:
            reply = self.send(self.agent, self.thread, text, **options)
        except BadRequestError:
            expect(False, brief(wanted), "the provider refused the conversation", note)
        expect(reply == wanted, brief(wanted), brief(reply), note)


ANSWER_NOTE = "Return the `.text` of the last message."


def returns_the_answer(answer: Answer) -> None:
    window, engineer = Window(answer, "Hello.", "I am well."), Engineer("ops@example.com")
    window.expect_reply("Hi.", "Hello.", ANSWER_NOTE)
    window.expect_reply("How are you?", "I am well.", ANSWER_NOTE, context=engineer)
    sent = window.script.requests[-1]["messages"][-1]["content"]
    expect(sent == "How are you?", "the given text in the request", brief(sent))
    got = brief(window.contexts[-1])
    expect(window.contexts[-1] == engineer, "the given context", got, "Pass it to `invoke`.")


def reports_a_new_pause(answer: Answer) -> None:
    note = "Look for an interrupt after `invoke` too."
    Window(answer, RESTART).expect_reply("Restart it.", WAITING, note)


def keeps_the_pause(answer: Answer) -> None:
    from langgraph.types import Command

    window = Window(answer, RESTART, "Done.", "You are welcome.")
    window.agent.invoke({"messages": ["Restart it."]}, window.thread)
    window.expect_reply("Any news?", WAITING, "Look for an interrupt before you call `invoke`.")
    window.agent.invoke(Command(resume={"type": "approve"}), window.thread)
    note = "The call was approved, so nothing is waiting now. Ask `get_state` each time."
    window.expect_reply("Thank you.", "You are welcome.", note)


def returns_a_direct_result(answer: Answer) -> None:
    Window(answer, HOURS).expect_reply("When are you open?", "From 9 to 5.", ANSWER_NOTE)


def reports_a_failed_direct_tool(answer: Answer) -> None:
    Window(answer, BAD_HOURS).expect_reply("When are you open?", TRY_AGAIN, FAILED_TOOL)


def reports_a_broken_call(answer: Answer) -> None:
    note = "A broken call is not an answer. Look at the last message's `invalid_tool_calls`."
    for reply in (BROKEN, ["One moment.", BROKEN]):
        Window(answer, reply).expect_reply("Check web-2.", TRY_AGAIN, note)


send_message = Exercise(
    "send_message",
    cases=[
        Case("sends the text and the context, and returns the answer", returns_the_answer),
        Case("returns WAITING when the run pauses", reports_a_new_pause),
        Case("a message during a pause leaves the call waiting", keeps_the_pause),
        Case("returns TRY_AGAIN when the run ends on a broken call", reports_a_broken_call),
        Case("returns the result of a return_direct tool", returns_a_direct_result),
        Case("returns TRY_AGAIN when that tool fails", reports_a_failed_direct_tool),
    ],
)
