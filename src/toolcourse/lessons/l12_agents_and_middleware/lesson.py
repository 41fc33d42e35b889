# %% [markdown] needs="11"
# # Agents and middleware
#
# The shop's engineers want an assistant that checks servers and switches feature flags. One wrong
# argument could change the live site, so some calls must wait for a person.
#
# After this lesson you will be able to:
#
# - say what `create_agent` does for you, and what it leaves to you;
# - add limits, error handling and retries as middleware;
# - tell a tool who is asking;
# - pause a run for approval, and resume it.

# %%
import logging
import pkgutil
import threading
import warnings
from dataclasses import dataclass
from typing import Annotated, Literal

import httpx
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelCallLimitMiddleware,
    ToolErrorMiddleware,
    ToolRetryMiddleware,
)
from langchain.agents.middleware.model_call_limit import ModelCallLimitExceededError
from langchain.tools import ToolException, ToolRuntime, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel, ConfigDict, Field, StrictBool

from toolcourse import chat_model, check, hint, scripted_model, show
from toolcourse.practice import fail_next, service_url, world

SERVERS, FLAGS, MAIL = service_url("servers"), service_url("flags"), service_url("mail")
client = httpx.Client(timeout=5)
log = logging.getLogger("shop.devops")
log.addHandler(logging.NullHandler())  # keeps tracebacks out of this notebook

# %% [markdown]
# Here are its tools. They let HTTP failures escape, so that we can handle those in one place.

# %%
Server = Annotated[Literal["web-1", "web-2", "db-1"], "The server's name."]


@tool
def server_health(server: Server) -> dict:
    """Report one server's status, CPU use and disk use."""
    return client.get(f"{SERVERS}/{server}/health").raise_for_status().json()


@tool
def set_flag(
    environment: Annotated[Literal["staging", "production"], "Where to change it."],
    flag: Annotated[Literal["new_checkout", "gift_wrap", "dark_mode"], "The feature."],
    enabled: Annotated[StrictBool, Field(description="True for on, false for off.")],
) -> dict:
    """Switch a feature flag on or off."""
    key = {"Authorization": f"Bearer practice-{environment}-key"}
    url = f"{FLAGS}/{environment}/{flag}"
    response = client.put(url, json={"enabled": enabled}, headers=key)
    return response.raise_for_status().json()


devops_tools = [server_health, set_flag]

# %% [markdown]
# The **system prompt** is lesson 07's `SystemMessage`: a standing instruction, sent before the
# history in every request. This one protects production, and the scripted model plays one that
# overlooks it. What stops the call?

# %%
launch = {"environment": "production", "flag": "new_checkout", "enabled": True}
launch_call = {"name": "set_flag", "args": launch}

agent = create_agent(
    scripted_model(launch_call, "It is ready for you to try."),
    devops_tools,
    system_prompt="Never change production without asking first.",
    middleware=[ModelCallLimitMiddleware(run_limit=4)],
)
agent.invoke({"messages": ["I would like to try the new checkout."]})
world().flags["production"]["new_checkout"]

# %% [markdown]
# Nothing. Every customer now has the unfinished checkout. A prompt is advice, and a rule needs
# code. Before we add it, find out what this agent does by itself.
#
# ## `create_agent` is your loop, with gaps
#
# It builds a loop like lesson 08's on **LangGraph**, a library for programs that can pause.
# `invoke` takes and returns a dict, with the history under `"messages"`, where a plain string is the
# user's message. Give it that lesson's four faults. Which will it survive?


# %%
def try_agent(*replies, tools=devops_tools, middleware=(), context=None):
    middleware = [ModelCallLimitMiddleware(run_limit=4), *middleware]
    agent = create_agent(scripted_model(*replies), tools, middleware=middleware)
    return agent.invoke({"messages": ["Can you help?"]}, context=context)["messages"]


unknown_tool = {"name": "reboot", "args": {}}
bad_arguments = {"name": "server_health", "args": {"server": "web-9"}}
show(try_agent([unknown_tool, bad_arguments], "Let me try again."))

# %% [markdown]
# Both became results that a model can act on. Now an exception, and a call with broken JSON.

# %%
health_call = {"name": "server_health", "args": {"server": "web-2"}}
fail_next("servers", 503)
try:
    try_agent(health_call, "I cannot reach it.")
except httpx.HTTPStatusError as error:
    print("The run ended with", type(error).__name__)

show(try_agent({"name": "server_health", "args": '{"server": "we'}, "Let me try again."))

# %% [markdown]
# The exception ended the run. The lone broken call ended it too, silently, with no result and no
# answer. Your own loop handled both.
#
# There is one more difference. A `Barrier(2)` holds each thread until two have arrived, so these
# calls can succeed only if they run at the same time.

# %%
meeting = threading.Barrier(2, timeout=10)


@tool
def meet() -> str:
    """Wait for another call."""
    meeting.wait()
    return "met"


both = [{"name": "meet", "args": {}}] * 2
[result.text for result in try_agent(both, "Done.", tools=[meet])[2:4]]

# %% [markdown]
# They do: one step's calls run at the same time, in threads. Shared state needs a lock.
#
# ## The default limit is no protection
#
# LangGraph has a limit of its own on a run's length, the `recursion_limit`.

# %%
create_agent(scripted_model("Hello."), devops_tools).config["recursion_limit"]

# %% [markdown]
# That is thousands of paid requests, which is why we keep passing `ModelCallLimitMiddleware`.
# **Middleware** is code that the agent runs around each request to the model, or each tool call.
# This one can stop a stuck model in two ways.

# %%
for way in [{}, {"exit_behavior": "error"}]:
    limit = ModelCallLimitMiddleware(run_limit=2, **way)
    stuck = scripted_model(health_call, repeat=True)
    agent = create_agent(stuck, devops_tools, middleware=[limit])
    try:
        last = agent.invoke({"messages": ["Is web-2 well?"]})["messages"][-1]
        print(way, "→", type(last).__name__, repr(last.text))
    except ModelCallLimitExceededError as error:
        print(way, "→ raised", type(error).__name__)

# %% [markdown]
# By default the notice is an `AIMessage`, which your program could take for the model's answer.

# %% [markdown] exercise="agent_outcome" level="stretch" minutes=6
# Your loop said why it stopped, and `create_agent` does not. Write `agent_outcome`, which puts the
# question to an agent with this model and these tools, and returns a pair:
#
# | The run | Return |
# |---|---|
# | ends on a reply with a broken call | `("broken_call", None)` |
# | needs more than `max_steps` requests | `("step_limit", None)`, after that many |
# | ends on an answer | `("answered", its_text)` |
#
# Let any other exception through.

# %% [markdown] tags=["hint"]
# One ending is an exception. The other two can be told apart by the last message.

# %% [markdown] tags=["hint"]
# Put `invoke` in a `try` that catches `ModelCallLimitExceededError`. Then look at the last of
# `result["messages"]`, and its `invalid_tool_calls`.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# limit = ModelCallLimitMiddleware(run_limit=____, exit_behavior=____)
# agent = create_agent(model, tools, middleware=[limit])
# try:
#     last = agent.invoke({"messages": [question]})["messages"][-1]
# except ____:
#     return "step_limit", None
# if ____:
#     return "broken_call", None
# return "answered", last.text
# ```


# %% tags=["starter"]
def agent_outcome(model, tools, question, max_steps):
    ...


# %% tags=["solution"]
def agent_outcome(model, tools, question, max_steps):
    limit = ModelCallLimitMiddleware(run_limit=max_steps, exit_behavior="error")
    agent = create_agent(model, tools, middleware=[limit])
    try:
        last = agent.invoke({"messages": [question]})["messages"][-1]
    except ModelCallLimitExceededError:
        return "step_limit", None
    if last.type == "ai" and last.invalid_tool_calls:
        return "broken_call", None
    return "answered", last.text


# %% [markdown] tags=["explanation"]
# An exception cannot be mistaken for an answer. Catch only that one, or an outage
# will be reported as a stuck model. The usual wrong turn is to test for empty text, when a broken
# call can come with "One moment".

# %% [markdown]
# ## The default retry repeats side effects and leaks
#
# `ToolRetryMiddleware` runs a tool again when it raises. We keep its defaults, apart from a shorter
# wait. The mail service will lose two replies, then fail. How many pages go out, and what does the
# model read?


# %%
@tool
def page_on_call(message: Annotated[str, "What is wrong."]) -> str:
    """Wake the engineer on call."""
    mail = {"to": "on-call@example.com", "subject": "Page", "body": message}
    response = client.post(f"{MAIL}/send", json=mail)
    if response.is_error:
        raise RuntimeError(response.json()["error"])
    return "Paged."


world().outbox.clear()
fail_next("mail", "lost reply", "lost reply", 500)
page = {"name": "page_on_call", "args": {"message": "web-2 is degraded."}}
retry = ToolRetryMiddleware(initial_delay=0.01)
show(try_agent(page, "Sorry.", tools=[page_on_call], middleware=[retry])[2])
print("Pages sent:", len(world().outbox))

# %% [markdown]
# Two pages, a password for the model to repeat, and an invitation to try again. Three options
# mend this: `tools` lists the names that are safe to repeat, `retry_on` takes the exception and
# returns `True` if it is temporary, and `on_failure` says what follows the last attempt. Try each
# on a tool that always fails.

# %%
attempts = []


@tool
def busy() -> str:
    """Always fail."""
    attempts.append("failed")
    raise ToolException("Error: busy.")


def try_retry(**options):
    attempts.clear()
    middleware = [ToolRetryMiddleware(initial_delay=0.01, **options)]
    try:
        try_agent({"name": "busy", "args": {}}, "Oh.", tools=[busy], middleware=middleware)
    except ToolException:
        return f"attempts: {len(attempts)}, then the exception is raised"
    return f"attempts: {len(attempts)}, then the model gets a result"


print("the defaults     ", try_retry())
print("tools            ", try_retry(tools=["server_health"]))
print("retry_on         ", try_retry(retry_on=lambda error: False))
print("on_failure       ", try_retry(on_failure="error"))
busy.handle_tool_error = True
print("handle_tool_error", try_retry())

# %% [markdown]
# Each option lets the exception out, so something must catch it. The last line shows that a failure
# which the tool itself handles is never retried.
#
# ## The first middleware in the list is the outermost
#
# `ToolErrorMiddleware` is your loop's last `except`. It passes your function a tool's exception
# and a `request`, which holds the call. The text that you return becomes an error result.


# %%
def report_failure(error, request):
    log.error("Tool %s failed", request.tool_call["name"], exc_info=error)
    return "Error: the tool failed, and its outcome is unknown. Tell the user."


catch = ToolErrorMiddleware(report_failure)

# %% [markdown]
# The health service will fail once, then recover. Does the order of the two matter?

# %%
for label, pair in [("catch, retry", [catch, retry]), ("retry, catch", [retry, catch])]:
    fail_next("servers", 503)
    print(label, "→", try_agent(health_call, "Done.", middleware=pair)[2].text)

# %% [markdown]
# An exception travels outwards from the tool, so the last in the list meets it first. If that one
# turns it into a result, the retry has nothing to catch.
#
# ```text
# [catch, retry]     call ──► catch ──► retry ──► tool
#                  result ◄── catch ◄── retry ◄── exception
# ```

# %% [markdown] exercise="safety_net" level="core" minutes=8
# Repair this list of middleware. The short delay is there to make the check quick.
#
# - Only `server_health` is retried, for three attempts in all, which is the default.
# - It is retried only after an `httpx.TransportError` (timeouts are among them), or an
#   `httpx.HTTPStatusError` whose `response.status_code` is 500 or more.
# - Whatever still fails, in any tool, goes to `report_failure`.

# %% [markdown] tags=["hint"]
# There are four things to mend: the order, and three of the retry's options.

# %% [markdown] tags=["hint"]
# `retry_on` takes a function of the exception. Only an `httpx.HTTPStatusError` has
# `error.response.status_code`, so test the type first, with `isinstance`.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# def is_temporary(error):
#     if isinstance(error, httpx.HTTPStatusError):
#         return ____
#     return isinstance(error, ____)
#
# safety_net = [
#     ____,
#     ToolRetryMiddleware(
#         tools=[____], retry_on=is_temporary, on_failure=____, initial_delay=0.01
#     ),
# ]
# ```

# %% tags=["starter"]
safety_net = [
    ToolRetryMiddleware(initial_delay=0.01),
    ToolErrorMiddleware(report_failure),
]


# %% tags=["solution"]
def is_temporary(error):
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code >= 500
    return isinstance(error, httpx.TransportError)


safety_net = [
    ToolErrorMiddleware(report_failure),
    ToolRetryMiddleware(
        tools=["server_health"],
        retry_on=is_temporary,
        on_failure="error",
        initial_delay=0.01,
    ),
]

# %% [markdown] tags=["explanation"]
# A tool added later is not retried until someone decides that it is safe. The
# usual wrong turn is to leave out `on_failure`: all seems well until the third failure, when the
# retry writes its own result. Against a real service, wait longer, as in lesson 10.

# %% [markdown]
# ## `ToolRuntime` tells a tool who is asking
#
# In lesson 11 you injected the user's identity yourself. An agent does it through **context**: an
# object that your program passes to `invoke`. A tool reads it from an argument of type
# `ToolRuntime`, which the model neither sees nor sets.


# %%
@dataclass
class Engineer:
    email: str


@tool
def who_am_i(runtime: ToolRuntime[Engineer]) -> str:
    """Say which engineer is signed in."""
    return runtime.context.email


signed_in = Engineer("ops@example.com")
forged = {"name": "who_am_i", "args": {"runtime": {"context": {"email": "owner"}}}}
show(who_am_i)
show(try_agent(forged, "Done.", tools=[who_am_i], context=signed_in)[2])

# %% [markdown]
# The forged value was replaced. The next tool has a schema class that forbids invented arguments,
# as in lesson 03. The call is correct. Will it run?


# %%
class Handover(BaseModel):
    model_config = ConfigDict(extra="forbid")
    server: Literal["web-1", "web-2", "db-1"] = Field(description="The server's name.")


@tool(args_schema=Handover)
def handover_note(server: str, runtime: ToolRuntime[Engineer]) -> str:
    """Draft a note that says who is looking after a server."""
    return f"{runtime.context.email} is looking after {server}."


note_call = {"name": "handover_note", "args": {"server": "web-2"}}
show(try_agent(note_call, "Done.", tools=[handover_note], context=signed_in)[2])

# %% [markdown]
# It fails, with a blank where the reason should be. Ask the tool for the reason.

# %%
handover_note.handle_validation_error = lambda error: str(
    [(problem["loc"], problem["msg"]) for problem in error.errors()]
)
try_agent(note_call, "Done.", tools=[handover_note], context=signed_in)[2].text

# %% [markdown]
# The agent adds `runtime` before validation, and the schema refuses it as an extra.

# %% [markdown] exercise="report_incident" level="core" minutes=5
# This tool lets the model say who reported an incident. Change it so that the model is offered only
# `summary`, and the email's body names the `Engineer` in the context. An invented argument must
# still be refused, so declare `runtime` as a field too, with `arbitrary_types_allowed=True` in the
# `ConfigDict`.

# %% [markdown] tags=["hint"]
# `reporter` must go from both the schema class and the function. What takes its place?

# %% [markdown] tags=["hint"]
# Both need `runtime: ToolRuntime[Engineer]`, and the class needs `arbitrary_types_allowed=True` in
# its `ConfigDict`.

# %% [markdown] tags=["hint"]
# Fill in the gaps, then use `runtime.context.email` in the function.
#
# ```python
# class Incident(BaseModel):
#     model_config = ConfigDict(extra="forbid", ____=True)
#     summary: str = Field(description="What is wrong, in one sentence.")
#     runtime: ____
# ```


# %% tags=["starter"]
class Incident(BaseModel):
    model_config = ConfigDict(extra="forbid")
    summary: str = Field(description="What is wrong, in one sentence.")
    reporter: str = Field(description="The email address of whoever reports it.")


@tool(args_schema=Incident)
def report_incident(summary: str, reporter: str) -> str:
    """Report an incident to the operations team."""
    body = f"{summary}\nReported by {reporter}"
    mail = {"to": "incidents@example.com", "subject": "Incident", "body": body}
    client.post(f"{MAIL}/send", json=mail).raise_for_status()
    return "Reported."


# %% tags=["solution"]
class Incident(BaseModel):
    model_config = ConfigDict(extra="forbid", arbitrary_types_allowed=True)
    summary: str = Field(description="What is wrong, in one sentence.")
    runtime: ToolRuntime[Engineer]


@tool(args_schema=Incident)
def report_incident(summary: str, runtime: ToolRuntime[Engineer]) -> str:
    """Report an incident to the operations team."""
    body = f"{summary}\nReported by {runtime.context.email}"
    mail = {"to": "incidents@example.com", "subject": "Incident", "body": body}
    client.post(f"{MAIL}/send", json=mail).raise_for_status()
    return "Reported."


# %% [markdown] tags=["explanation"]
# The context belongs to one run, so a single agent can serve many engineers at
# once. The usual wrong turn is to cure the blank error by dropping `extra="forbid"`. A repeated
# call still sends a second email, so a real tool needs lesson 11's idempotency key too.

# %% [markdown]
# ## A run can pause for approval
#
# Back to the checkout. `HumanInTheLoopMiddleware` pauses the run before the tools that you name.
# The answer may take hours, so a **checkpointer** saves the run, under a **thread id** that you
# choose. This thread is a conversation, and has nothing to do with Python's threads.


# %%
def with_approval(model, tools, name, **options):
    rule = {"allowed_decisions": ["approve", "reject"], **options}
    # Name the mode, because the code that reads a pause and resumes it depends on it.
    approval = HumanInTheLoopMiddleware({name: rule}, interrupt_mode="batched")
    middleware = [ModelCallLimitMiddleware(run_limit=4), approval]
    saver = InMemorySaver()
    return create_agent(model, tools, middleware=middleware, checkpointer=saver)


thread = {"configurable": {"thread_id": "ticket-1"}}

# %% [markdown]
# Undo the accident, and replay the same call. A pause is called an **interrupt**.

# %%
set_flag.invoke(launch | {"enabled": False})

hasty = scripted_model(launch_call, "It is on.")
careful = with_approval(hasty, devops_tools, "set_flag")
paused = careful.invoke({"messages": ["I would like to try the new checkout."]}, thread)
for action in paused["__interrupt__"][0].value["action_requests"]:
    print("Waiting:", action["name"], action["args"])
world().flags["production"]["new_checkout"]

# %% [markdown]
# `invoke` has returned, and production is untouched. Show the reviewer these arguments, never the
# model's account of them. To resume, send a `Command` to the same thread, with one decision for
# each waiting call, in order. Suppose that it really is launch day.

# %%
approve = Command(resume={"decisions": [{"type": "approve"}]})
show(careful.invoke(approve, thread))
world().flags["production"]["new_checkout"]

# %% [markdown]
# Now a real model, and a reviewer who says no.

# %%
agent = with_approval(chat_model(), devops_tools, "set_flag")
result = agent.invoke({"messages": ["Switch gift_wrap off in production."]}, thread)
for pause in result.get("__interrupt__", []):
    no = {"type": "reject", "message": "No changes during the sale."}
    decisions = [no for _ in pause.value["action_requests"]]
    result = agent.invoke(Command(resume={"decisions": decisions}), thread)
show(result)
world().flags["production"]["gift_wrap"]

# %% [markdown]
# In the recording, the model makes the right call and passes on the reason, though it credits the
# refusal to the tool. The flag is still on.
#
# ## Approval has traps
#
# A rule can have a `"when"` key: a function that takes a `request`, and returns `True` to pause.
# This one pauses during the sale, which ends while the reviewer is thinking. The reviewer says no.
# Does the flag change?

# %%
sale = {"on": True}
eager = scripted_model(launch_call, "Done.")
agent = with_approval(eager, devops_tools, "set_flag", when=lambda request: sale["on"])
set_flag.invoke(launch | {"enabled": False})
print("Paused:", "__interrupt__" in agent.invoke({"messages": ["Launch it."]}, thread))

sale["on"] = False
agent.invoke(Command(resume={"decisions": [{"type": "reject"}]}), thread)
world().flags["production"]["new_checkout"]

# %% [markdown]
# The rejected call ran. `when` is asked again on resume, so make it depend on the call alone. Take
# care over the tool's name too: a misspelt one guards nothing, and raises no error.

# %%
agent = with_approval(scripted_model(launch_call, "Done."), devops_tools, "set_flags")
show(agent.invoke({"messages": ["Launch it."]}, thread)["messages"][2])

# %% [markdown]
# The checkpointer saves the history. Does it save the context?

# %%
who_call = {"name": "who_am_i", "args": {}}
agent = with_approval(scripted_model(who_call, "Done."), [who_am_i], "who_am_i")
agent.invoke({"messages": ["Who am I?"]}, thread, context=signed_in)
try:
    agent.invoke(approve, thread)
except AttributeError as error:
    print(error)

# %% [markdown]
# No: a resume is a new run, so pass `context=` again. Here a stuck model, with a `run_limit` of 4,
# is approved six times.

# %%
agent = with_approval(scripted_model(who_call, repeat=True), [who_am_i], "who_am_i")
agent.invoke({"messages": ["Who am I?"]}, thread, context=signed_in)
for _ in range(6):
    history = agent.invoke(approve, thread, context=signed_in)["messages"]
print(history[2].text, "· requests:", sum(message.type == "ai" for message in history))

# %% [markdown]
# The tool works, and the limit counted afresh on each resume. A real service needs two more things:
# a checkpointer on a database, to outlast a restart, and its own check of who is approving. Nothing
# in our `Command` said who sent it.

# %% [markdown] exercise="devops_assistant" level="core" minutes=10
# Write `devops_assistant(model)`, which returns an agent with `devops_tools`.
#
# - A change to production waits to be approved or rejected. Staging and health checks never wait.
# - A tool's exception goes to `report_failure`.
# - A run makes at most 5 requests to the model. The thread's next question starts a new count.
#
# Your `when` should read `request.tool_call["args"]`. The check sends calls in which `environment`
# is missing or `None`, and neither may crash it.

# %% [markdown] tags=["hint"]
# You need three pieces of middleware and a checkpointer. Start from `with_approval`.

# %% [markdown] tags=["hint"]
# Put `"when": needs_approval` beside `"allowed_decisions"`. That function reads
# `request.tool_call["args"]`, where `environment` may be missing, so use `.get`.

# %% [markdown] tags=["hint"]
# Fill in the gaps, then pass `middleware` and a checkpointer to `create_agent`.
#
# ```python
# def needs_approval(request):
#     return request.tool_call["args"].get("environment") != ____
#
# rule = {"allowed_decisions": ["approve", "reject"], "when": ____}
# middleware = [
#     ModelCallLimitMiddleware(run_limit=____),
#     HumanInTheLoopMiddleware({____: rule}, interrupt_mode="batched"),
#     ToolErrorMiddleware(____),
# ]
# ```


# %% tags=["starter"]
def devops_assistant(model):
    return create_agent(model, devops_tools)


# %% tags=["solution"]
def needs_approval(request):
    return request.tool_call["args"].get("environment") != "staging"


def devops_assistant(model):
    rule = {"allowed_decisions": ["approve", "reject"], "when": needs_approval}
    return create_agent(
        model,
        devops_tools,
        middleware=[
            ModelCallLimitMiddleware(run_limit=5),
            HumanInTheLoopMiddleware({"set_flag": rule}, interrupt_mode="batched"),
            ToolErrorMiddleware(report_failure),
        ],
        checkpointer=InMemorySaver(),
    )


# %% [markdown] tags=["explanation"]
# The rule names what may pass, so anything unexpected waits. The usual wrong turn
# is `== "production"`, which holds only until someone adds an environment, or a validator that
# accepts `"prod"`.

# %% [markdown]
# ## Older tutorials use names that have gone
#
# | You will read | Write today |
# |---|---|
# | `AgentExecutor`, `create_openai_tools_agent` | `create_agent` |
# | `hub.pull(...)`, for a prompt | your own `system_prompt` |
# | `langchain.pydantic_v1` | `pydantic` |
# | LangGraph's `create_react_agent` | `create_agent` |

# %%
gone = ["agents.AgentExecutor", "agents.create_openai_tools_agent", "hub", "pydantic_v1"]
for old in gone:
    try:
        pkgutil.resolve_name(f"langchain.{old}")  # imports by name
    except (ImportError, AttributeError):
        print(f"langchain.{old} is gone")

with warnings.catch_warnings(record=True, action="always") as caught:
    from langgraph.prebuilt import create_react_agent

    create_react_agent(scripted_model("Hello."), devops_tools)
print(str(caught[-1].message).split(". ")[-1])

# %% [markdown]
# ## Choose by what the run needs
#
# Choose `create_agent` when you need approval, saved conversations or middleware. Those are hard to
# write well. Lesson 14 adds middleware of your own.
#
# Choose a small loop when a run starts and ends within one call, and you want to read all of it.
# The course's `toolcourse.kit.run_tools` is lesson 08's loop, finished. It does not pause, save a
# run or supply a `ToolRuntime`.
#
# ## Key points
#
# - `create_agent` answers unknown tools and bad arguments. An exception or a lone broken call ends
#   the run, and one step's calls run at the same time.
# - Always set a step limit.
# - List the error middleware before the retry. Give the retry `tools`, `retry_on` and `on_failure`.
# - `ToolRuntime` carries the context. With `extra="forbid"`, declare it in the schema class.
# - A prompt cannot enforce approval. Use the middleware, a checkpointer and a thread id, and resume
#   with a `Command`. Let `when` depend on the call alone.
