# %% [markdown] needs="11" builds="A DevOps agent that waits for approval"
# # Agents and middleware
#
# In lesson 08 you wrote a loop that asks the model, runs its tool calls and asks again. Together,
# the model, its tools and that loop are an agent. LangChain has a ready-made one, which can also
# remember a conversation and wait for a person. We will use it to build a DevOps assistant: a
# helper for the engineers who run the shop's website.
#
# After this lesson you will be able to:
#
# - build an agent with `create_agent`, and tell its tools who is asking;
# - add limits, error handling and retries;
# - pause an agent until a person approves, edits or rejects a call.

# %%
import logging
import time
from dataclasses import dataclass
from typing import Annotated
from uuid import uuid4

import httpx
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, ModelCallLimitMiddleware
from langchain.agents.middleware import ToolErrorMiddleware, ToolRetryMiddleware, before_agent
from langchain.agents.middleware.model_call_limit import ModelCallLimitExceededError
from langchain.messages import RemoveMessage, ToolMessage
from langchain.tools import InjectedToolArg, ToolRuntime, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.types import Command

from toolcourse import chat_model, check, hint, scripted_model, show, solved
from toolcourse.practice import fail_next, fresh_world, world
from toolcourse.practice.devops import devops_tools, server_health

log = logging.getLogger("shop")
log.addHandler(logging.NullHandler())  # keeps log lines out of this notebook

# %% [markdown]
# ## Your first agent
#
# Some imports above come from `langchain.tools` and `langchain.messages`. These give the same `tool`
# and `ToolMessage` as `langchain_core`, and also some things that only agents need.
#
# The two `devops_tools` are ready-made. `server_health` reports on one server, and `set_flag` turns a
# feature of the website on or off. We start with the first.

# %%
BRIEF = "Answer in one sentence."
limit = ModelCallLimitMiddleware(run_limit=5)
agent = create_agent(chat_model(), [server_health], system_prompt=BRIEF, middleware=[limit])

question = {"messages": ["How is the server web-2?"]}
show(agent.invoke(question))

# %% [markdown]
# The agent ran the whole loop for us. Here is what each part means:
#
# - `create_agent` takes a model and a list of tools. It calls `bind_tools` for you.
# - `system_prompt` is an instruction that is sent before the conversation in every request.
# - **Middleware** is code that the agent runs around each request to the model, or around each tool
#   call. `ModelCallLimitMiddleware` ends a run after five requests. Always add it: without it, a model
#   that never stops calling tools can make thousands of paid requests.
# - `invoke` takes a dict, in which a plain string is the user's message. One `invoke` is called a
#   **run**. It returns a dict, with the whole conversation under `"messages"`. If any of your tools is
#   async, write `await agent.ainvoke(...)` wherever this lesson has `invoke`.
#
# This agent forgets everything when the run ends. For a second question, it needs a **checkpointer**,
# which saves each conversation. A saved conversation is called a **thread**, and you choose its id.
# (It is not the Python thread of lesson 10.)


# %%
def new_thread():
    return {"configurable": {"thread_id": str(uuid4())}}


agent = create_agent(
    chat_model(),
    [server_health],
    system_prompt=BRIEF,
    middleware=[limit],
    checkpointer=InMemorySaver(),
)
thread = new_thread()
agent.invoke(question, thread)
agent.invoke({"messages": ["And db-1?"]}, thread)
show(agent, thread)

# %% [markdown]
# The second `invoke` sent only the new message. The agent loaded the earlier ones from the thread, so
# the model could understand "And db-1?". `InMemorySaver` comes from **LangGraph**, the library that
# agents are built on. It loses its threads when Python stops, so a real application uses a checkpointer
# that writes to a database. Lesson 19 shows how to remember things from one thread to the next.

# %% [markdown] exercise="health_agent" level="core" minutes=4
# Finish this function, which builds an agent around the model that it is given. The agent must:
#
# - have the tool `server_health`, and the system prompt `BRIEF`;
# - make at most 3 requests to the model in one run;
# - remember the earlier messages of a thread.
#
# For example, `health_agent(chat_model()).invoke(question, new_thread())` reports on web-2.

# %% [markdown] tags=["hint"]
# Start from the last `create_agent` call above. Two things are different: the model and the limit.

# %% [markdown] tags=["hint"]
# Pass `model`, not `chat_model()`. Make a new `ModelCallLimitMiddleware`, and put it in a list.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# return create_agent(
#     model,
#     [____],
#     system_prompt=____,
#     middleware=[ModelCallLimitMiddleware(run_limit=____)],
#     checkpointer=____,
# )
# ```


# %% tags=["starter"]
def health_agent(model):
    ...  # your code here


# %% tags=["solution"]
def health_agent(model):
    return create_agent(
        model,
        [server_health],
        system_prompt=BRIEF,
        middleware=[ModelCallLimitMiddleware(run_limit=3)],
        checkpointer=InMemorySaver(),
    )


# %% [markdown] tags=["explanation"]
# `run_limit` starts counting again at each question, so a long conversation is no problem. Because the
# model is an argument, you can test this agent with a scripted model, as the check just did. One agent
# can serve many users: give each conversation its own thread.

# %% [markdown]
# Ask your agent something that it can answer only if it remembers.

# %% tags=["try"]
if solved("health_agent"):
    mine, my_thread = health_agent(chat_model()), new_thread()
    mine.invoke(question, my_thread)
    show(mine.invoke({"messages": ["Which server did I ask about?"]}, my_thread)["messages"][-2:])

# %% [markdown]
# ## Context tells a tool who is asking
#
# In lesson 11, your own loop supplied each `InjectedToolArg`. `create_agent` does not supply them.
# It has another way: **context**, an object that your program passes to `invoke`.


# %%
@dataclass
class Engineer:
    email: str


@tool
def who_am_i(runtime: ToolRuntime[Engineer]) -> str:
    """Say which engineer is signed in."""
    return runtime.context.email


agent = create_agent(chat_model(), [who_am_i], context_schema=Engineer, middleware=[limit])
show(agent.invoke({"messages": ["Who is signed in?"]}, context=Engineer("ops@example.com")))

# %% [markdown]
# - `@dataclass` makes a simple class that holds values. `context_schema` names that class.
# - `context=` passes the values for this one run. They come from your sign-in, never from the model.
# - The tool has an argument of the type `ToolRuntime`, and finds the values in `runtime.context`. The
#   model is not shown this argument. If it sends one anyway, the agent replaces it.

# %% [markdown] exercise="my_servers" level="core" minutes=4
# This tool was written for the loop of lesson 11. Run the cell first: inside an agent, every call
# fails with `email: Field required`. Change the tool so that it reads the email from the context,
# as `who_am_i` does.
#
# For example, a run for `Engineer("ops@example.com")` gives `{"servers": ["web-1", "web-2"]}`.

# %% [markdown] tags=["hint"]
# Compare the tool with `who_am_i`. You need to change its argument and its last line.

# %% [markdown] tags=["hint"]
# Replace the `email` argument with `runtime: ToolRuntime[Engineer]`. The `Engineer` is then in
# `runtime.context`.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# def my_servers(runtime: ____) -> dict:
#     """List the servers that the signed-in engineer looks after."""
#     return {"servers": SERVERS_OF.get(____, [])}
# ```

# %% tags=["starter"]
SERVERS_OF = {"ops@example.com": ["web-1", "web-2"], "night@example.com": ["db-1"]}


@tool
def my_servers(email: Annotated[str, InjectedToolArg]) -> dict:
    """List the servers that the signed-in engineer looks after."""
    return {"servers": SERVERS_OF.get(email, [])}


# %% tags=["solution"]
SERVERS_OF = {"ops@example.com": ["web-1", "web-2"], "night@example.com": ["db-1"]}


@tool
def my_servers(runtime: ToolRuntime[Engineer]) -> dict:
    """List the servers that the signed-in engineer looks after."""
    return {"servers": SERVERS_OF.get(runtime.context.email, [])}


# %% [markdown] tags=["explanation"]
# Every tool of lesson 11 moves to an agent with this same change. A tool that has a schema class needs
# one more step. With `extra="forbid"`, the class would refuse `runtime` as an unknown argument, and
# every call would fail. So give the class that field too:
#
# ```python
# class RestartInput(BaseModel):
#     model_config = ConfigDict(extra="forbid", arbitrary_types_allowed=True)
#     server: str
#     runtime: ToolRuntime[Engineer]
# ```
#
# `arbitrary_types_allowed=True` lets Pydantic accept a type that it does not know.

# %% tags=["try"]
if solved("my_servers"):
    mine = create_agent(chat_model(), [my_servers], context_schema=Engineer, middleware=[limit])
    show(mine.invoke({"messages": ["List my servers."]}, context=Engineer("night@example.com")))

# %% [markdown]
# ## Middleware for errors and retries
#
# Like your loop, the agent tells the model about an unknown tool or a bad argument. But in an agent,
# **an exception that a tool does not handle ends the whole run**. Our `server_health` raises one
# whenever its service fails.
#
# `ToolErrorMiddleware` catches the exception and gives it to your function. The function also gets
# a `request`, whose `tool_call` is the call that failed. The text that you return becomes the
# call's result. `ToolRetryMiddleware` runs a failed tool again, up to three attempts in all. In
# this cell the service fails twice. Will the model notice?


# %%
def report_failure(error, request):
    log.error(f"Tool {request.tool_call['name']} failed", exc_info=error)
    return "Error: the tool failed, and its outcome is unknown. Tell the user."


catch = ToolErrorMiddleware(report_failure)
retry = ToolRetryMiddleware(tools=["server_health"], on_failure="error", initial_delay=0.01)
agent = create_agent(
    chat_model(), [server_health], system_prompt=BRIEF, middleware=[limit, catch, retry]
)
with fresh_world():
    fail_next("servers", 503, 503)
    show(agent.invoke(question))
    print("Requests to the service:", len(world().requests))

# %% [markdown]
# The model saw only the third attempt, which worked, so `report_failure` was not needed. (When it is,
# `exc_info=error` adds the exception and its traceback to the log.) Three details make this retry safe:
#
# - **`tools`** names the tools that are safe to repeat. By default every tool is retried, even one that
#   pays a refund.
# - **`on_failure="error"`** raises the last exception again. Without this option, the model reads the
#   exception's text, which may contain a password.
# - **The order of the list.** The last middleware is nearest to the tool, so it gets an exception
#   first. If `catch` came after `retry`, it would turn the exception into a result, and nothing would be
#   retried.
#
# `catch` and `retry` see only the exceptions that leave the tool. A tool with
# `handle_tool_error = True`, as in lesson 05, turns its own `ToolException` into a result, so it is
# **never retried** for that error. Retry inside such a tool, as you did in lesson 10.
#
# Broken JSON never reaches this middleware. If the model's only call is broken JSON, the agent stops
# without an answer. To notice that, test the run's last message with
# `last.type == "ai" and last.invalid_tool_calls`, and then ask the user to try again. We test the `type`
# first, because a `return_direct` tool ends a run with its own result, whose type is `"tool"`.

# %% [markdown] exercise="safety_net" level="stretch" minutes=10
# Our `retry` repeats every failure, even a 404 that can never succeed. Its option `retry_on` takes a
# function that gets the exception, and returns `True` to try again. Fix this list of middleware:
#
# - Only `server_health` is retried, with the default three attempts.
# - It is retried after an `httpx.RequestError`, such as a timeout, or after an
#   `httpx.HTTPStatusError` whose `response.status_code` is 502, 503 or 504.
# - Whatever still fails, in any tool, goes to `report_failure`.
#
# For example, a 503 and then a success gives the model a normal result. Keep the short delay.

# %% [markdown] tags=["hint"]
# There are four things to fix: the order of the list, and three options of the retry.

# %% [markdown] tags=["hint"]
# The options are `tools`, `retry_on` and `on_failure`. Only an `httpx.HTTPStatusError` has a
# `response`, so test the type of the exception first, with `isinstance`.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# def is_temporary(error):
#     if isinstance(error, httpx.HTTPStatusError):
#         return ____ in (502, 503, 504)
#     return isinstance(error, ____)
#
# safety_net = [
#     ____,
#     ToolRetryMiddleware(tools=[____], retry_on=is_temporary, on_failure=____, initial_delay=0.01),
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
        return error.response.status_code in (502, 503, 504)
    return isinstance(error, httpx.RequestError)


safety_net = [
    ToolErrorMiddleware(report_failure),
    ToolRetryMiddleware(
        tools=["server_health"], retry_on=is_temporary, on_failure="error", initial_delay=0.01
    ),
]

# %% [markdown] tags=["explanation"]
# A tool that you add later is not retried until you decide that it is safe. Lesson 10 also retried a
# 429. We leave it out here, because this middleware does not read the `Retry-After` header, and would
# try again too soon. With a real service, remove `initial_delay` to get the default wait of one second.

# %% [markdown]
# The service fails once with a 503. With your list, the model should still get its answer.

# %% tags=["try"]
if solved("safety_net"):
    mine = create_agent(
        chat_model(), [server_health], system_prompt=BRIEF, middleware=[limit, *safety_net]
    )
    with fresh_world():
        fail_next("servers", 503)
        show(mine.invoke(question))
        print("Requests to the service:", len(world().requests))

# %% [markdown]
# ## Pause for a person's approval
#
# The shop has two copies of its website: *staging* for tests, and *production* for customers. A change
# to production should wait for a person. Writing "ask first" in the system prompt is only advice.
# `HumanInTheLoopMiddleware` makes it a rule: it pauses the run before each call to the tools that you
# name. It needs a checkpointer, because the person may answer hours later.

# %%
rule = {"allowed_decisions": ["approve", "edit", "reject"]}
approval = HumanInTheLoopMiddleware({"set_flag": rule}, interrupt_mode="per_call")
careful = create_agent(
    chat_model(), devops_tools, middleware=[limit, approval], checkpointer=InMemorySaver()
)
change, ticket = {"messages": ["Switch gift_wrap off in production."]}, new_thread()
careful.invoke(change, ticket)
show(careful, ticket)

# %% [markdown]
# `invoke` has returned, and the tool has not run. LangGraph calls this pause an **interrupt**. With
# `"per_call"`, each waiting call has its own. `get_state(thread).interrupts` lists them, and each one's
# `value` holds the tool's name and arguments. Show those to the person who decides.
#
# To continue, invoke the same thread with a `Command` that gives a decision for one interrupt's id.


# %%
def decide(agent, thread, pause, decision, context=None):
    agent.invoke(Command(resume={pause.id: decision}), thread, context=context)


for pause in careful.get_state(ticket).interrupts:
    decide(careful, ticket, pause, {"type": "approve"})
show(careful, ticket)

# %% [markdown]
# The call ran, and the model could continue. Each decision starts a new run, so `run_limit` counts
# from 0 again. In a real application:
#
# - Pass the `pause` that you showed to the person. Do not look it up again after they answer, because
#   a different call may be waiting by then.
# - Send the decisions in the order of the calls. Each call runs as soon as it is approved.
# - If your agent uses a context, pass it again, because the checkpointer does not save it. Use the
#   context of the person who asked, and not of the person who decides.
#
# The person has two other choices. An **edit** runs
# the call with different arguments. A **rejection** does not run it, and tells the model why. Here is
# the same request on two new threads.

# %%
staging = {"environment": "staging", "flag": "gift_wrap", "enabled": False}
edit = {"type": "edit", "edited_action": {"name": "set_flag", "args": staging}}
reject = {"type": "reject", "message": "No changes during the sale."}
for decision in [edit, reject]:
    thread = new_thread()
    careful.invoke(change, thread)
    for pause in careful.get_state(thread).interrupts:
        decide(careful, thread, pause, decision)
    show(careful, thread)

# %% [markdown]
# After an edit, the agent adds a note to the result, so that the model knows which call really ran.
# After a rejection, the model reads the person's reason in place of a result. (A fourth decision,
# `"respond"`, lets the person write the result themselves.)
#
# In the recording, the model accepts neither decision, and makes its original call again. That call
# pauses too, so production is still safe. This is why approval must be enforced by code: you cannot
# rely on a model to respect a "no". Lesson 22 shows how a stranger's text can also mislead a model.
#
# A `Command` does not say who sent it, so your application must check that this person may decide.
#
# When you combine these pieces, list them in this order: **approval, then errors, then retry**, as
# in `[approval, catch, retry]`. Suppose that `catch` came first, and a person's edit had an invalid
# value, such as `"prod"`. `catch` would turn that mistake into the call's result, and the person
# could not decide again. With `approval` first, `invoke` raises a `ValidationError` and the call keeps
# waiting, so you can ask the person again.
#
# ## A new message during a pause
#
# Suppose that the engineer types "Any news?" while a call is waiting. The agent drops the pause,
# and the call never gets a result. Remember the rule: every call needs a result. OpenAI refuses a
# conversation that breaks it, and the broken conversation is now saved, so every later message
# fails too.
#
# This middleware prevents that. `@before_agent` runs it at the start of each new question. It rebuilds
# the saved messages, and adds an error result after any call that has none. You can copy it as it is.


# %%
@before_agent
def close_open_calls(state, runtime):
    text = "Error: interrupted. This call may already have run. Ask the user before you repeat it."
    messages = [RemoveMessage(id=REMOVE_ALL_MESSAGES)]
    for number, message in enumerate(state["messages"]):
        messages.append(message)
        answered = [each.tool_call_id for each in state["messages"][number:] if each.type == "tool"]
        for call in getattr(message, "tool_calls", []):
            if call["id"] not in answered:
                messages.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
    return {"messages": messages}


for middleware in [[approval], [approval, close_open_calls]]:
    model = scripted_model({"name": "set_flag", "args": staging}, "Nothing has changed yet.")
    agent = create_agent(model, devops_tools, middleware=middleware, checkpointer=InMemorySaver())
    thread = new_thread()
    agent.invoke(change, thread)
    try:
        show(agent.invoke({"messages": ["Any news?"]}, thread)["messages"][2:])
    except Exception as error:
        print("Without the middleware:", error)

# %% [markdown]
# We used a scripted model, which follows OpenAI's rule. With the middleware, the waiting call is
# cancelled and the conversation continues.
#
# Why does the error say "may already have run"? Suppose that one reply has two calls. The first has
# run, and the second is waiting. A new message makes the agent drop the result of the first call
# too. If we told the model that this call had not run, it might do the same work twice.
#
# ## The agent runs calls at the same time
#
# Your loop ran the calls of one reply in order. The agent runs them **at the same time**. For tools
# with side effects, add `.with_config(max_concurrency=1)` to the agent, so that each call ends
# before the next one starts. Here a scripted reply calls a slow tool twice, first without that
# setting and then with it.


# %%
@tool
def slow_job() -> str:
    """Do a job that takes a moment."""
    events.append("start")
    time.sleep(0.2)
    events.append("end")
    return "Done."


job = {"name": "slow_job", "args": {}}
for in_order in [False, True]:
    agent = create_agent(scripted_model([job, job], "Both are done."), [slow_job])
    if in_order:
        agent = agent.with_config(max_concurrency=1)
    events = []
    agent.invoke({"messages": ["Do the job twice."]})
    print(events)

# %% [markdown]
# Without the setting, both calls start before either has ended. With it, they run in order.
#
# There is one exception: a call that waits for approval does not hold back the calls after it.
# Suppose that one reply calls `set_flag` and then `server_health`. The health check runs while
# `set_flag` waits, so it reports on the server before the change. In the next cell, the health check
# reaches its service, but `set_flag` sends nothing. To keep the order, make the later call
# need approval too.

# %%
health = {"name": "server_health", "args": {"server": "web-2"}}
model = scripted_model([{"name": "set_flag", "args": staging}, health])
agent = create_agent(model, devops_tools, middleware=[approval], checkpointer=InMemorySaver())
with fresh_world():
    agent.with_config(max_concurrency=1).invoke({"messages": ["Change it, then check."]}, thread)
    print("Services called:", [request.service for request in world().requests])

# %% [markdown] exercise="devops_assistant" level="core" minutes=9
# Add three pieces of middleware to finish the assistant.
#
# 1. A `set_flag` call waits for approval, unless its `environment` is `"staging"`. A missing or unknown
#    environment waits too. Allow all three decisions, and use `interrupt_mode="per_call"`, which
#    `decide` needs.
# 2. A tool's exception goes to `report_failure`. Remember the order: approval, then errors.
# 3. A new message during a pause does not break the conversation. `close_open_calls` can go anywhere in
#    the list.
#
# For step 1, write your own `rule` dict, with the key `"when"` beside `"allowed_decisions"`. Its value
# is a function that takes a `request`, reads `request.tool_call["args"]`, and returns `True` to pause.
#
# **`when` must depend only on the call**, because the agent calls it again after the decision. Suppose
# that `when` pauses calls only during a sale. If the sale ends while a call is waiting, `when`
# returns `False` the second time, and even a rejected call runs.
#
# For example, "Switch gift_wrap off in production." pauses, but the same change in staging does not.

# %% [markdown] tags=["hint"]
# You already have two of the three: `catch` and `close_open_calls`. The third is like `approval`, with
# a rule of your own.

# %% [markdown] tags=["hint"]
# Write a function `needs_approval(request)`, and put `"when": needs_approval` beside
# `"allowed_decisions"`. Read the environment with `.get("environment")`, which gives `None` if it
# is missing.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# def needs_approval(request):
#     return request.tool_call["args"].get("environment") != ____
#
# rule = {"allowed_decisions": ["approve", "edit", "reject"], "when": ____}
# middleware = [
#     ModelCallLimitMiddleware(run_limit=5),
#     close_open_calls,
#     HumanInTheLoopMiddleware({____: rule}, interrupt_mode="per_call"),
#     ToolErrorMiddleware(____),
# ]
# ```


# %% tags=["starter"]
def devops_assistant(model):
    middleware = [
        ModelCallLimitMiddleware(run_limit=5),
        # add your middleware here
    ]
    agent = create_agent(model, devops_tools, middleware=middleware, checkpointer=InMemorySaver())
    return agent.with_config(max_concurrency=1)


# %% tags=["solution"]
def needs_approval(request):
    return request.tool_call["args"].get("environment") != "staging"


def devops_assistant(model):
    rule = {"allowed_decisions": ["approve", "edit", "reject"], "when": needs_approval}
    middleware = [
        ModelCallLimitMiddleware(run_limit=5),
        close_open_calls,
        HumanInTheLoopMiddleware({"set_flag": rule}, interrupt_mode="per_call"),
        ToolErrorMiddleware(report_failure),
    ]
    agent = create_agent(model, devops_tools, middleware=middleware, checkpointer=InMemorySaver())
    return agent.with_config(max_concurrency=1)


# %% [markdown] tags=["explanation"]
# The rule names what may pass, so a new environment will wait for approval too. In your own projects,
# always test that the pause happens: a misspelt tool name protects nothing, and raises no error.

# %% [markdown]
# Now you are the person who decides. Run the cell, then try `decision=edit` or `decision=reject`.

# %% tags=["try"]
if solved("devops_assistant"):
    mine, my_thread = devops_assistant(chat_model()), new_thread()
    mine.invoke(change, my_thread)
    for my_pause in mine.get_state(my_thread).interrupts:
        decide(mine, my_thread, my_pause, decision={"type": "approve"})
    show(mine, my_thread)

# %% [markdown] exercise="send_message" level="stretch" minutes=10
# `close_open_calls` cancels a waiting call. In a chat window, it is often kinder to keep it. Write
# `send_message`, which your chat window calls for each message:
#
# - If the thread has an interrupt, do not invoke the agent. Return `WAITING`.
# - Otherwise send `text` to the agent, with the `context`. If this run pauses, return `WAITING` too.
# - Return `TRY_AGAIN` if the last message is the model's and has `invalid_tool_calls`. Return it also
#   if the last message is a tool's and its `status` is `"error"`, as when a `return_direct` tool fails.
# - Otherwise, return the text of the last message.
#
# For example, "Any news?" during a pause returns `WAITING`, and the call can still be approved.

# %% [markdown] tags=["hint"]
# You need to ask the same question twice: once before `invoke`, and once after it.

# %% [markdown] tags=["hint"]
# `agent.get_state(thread).interrupts` is empty when nothing is waiting. The last message of a run is
# `result["messages"][-1]`.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# if ____:
#     return WAITING
# result = agent.invoke({"messages": [____]}, thread, context=____)
# if ____:
#     return WAITING
# last = ____
# if last.type == "ai" and ____:
#     return TRY_AGAIN
# if last.type == "tool" and ____:
#     return TRY_AGAIN
# return last.text
# ```

# %% tags=["starter"]
WAITING = "A change is waiting for approval. Please approve or reject it first."
TRY_AGAIN = "Sorry, I could not finish that. Please try again."


def send_message(agent, thread, text, context=None):
    ...  # your code here


# %% tags=["solution"]
WAITING = "A change is waiting for approval. Please approve or reject it first."
TRY_AGAIN = "Sorry, I could not finish that. Please try again."


def send_message(agent, thread, text, context=None):
    if agent.get_state(thread).interrupts:
        return WAITING
    result = agent.invoke({"messages": [text]}, thread, context=context)
    if agent.get_state(thread).interrupts:
        return WAITING
    last = result["messages"][-1]
    if last.type == "ai" and last.invalid_tool_calls:
        return TRY_AGAIN
    if last.type == "tool" and last.status == "error":
        return TRY_AGAIN
    return last.text


# %% [markdown] tags=["explanation"]
# The function asks the checkpointer, and keeps no variable of its own, so it stays right with many
# threads. Keep `close_open_calls` in the agent too. A crash in the middle of a tool also leaves a call
# with no result, and there is no interrupt to warn you of that. One ending is still not handled: a run
# that reaches its limit returns the limit's notice. The next exercise shows how to detect that.

# %% tags=["try"]
if solved("send_message"):
    my_thread = new_thread()
    for text in ["Switch gift_wrap off in production.", "Any news?"]:
        print(text, "→", send_message(careful, my_thread, text))

# %% [markdown] exercise="agent_outcome" level="stretch" minutes=12
# A run can end without an answer, and `create_agent` does not tell you. At the limit, it adds a
# notice that looks like the model's reply. If you write
# `ModelCallLimitMiddleware(..., exit_behavior="error")`, the limit raises
# `ModelCallLimitExceededError` instead. A reply whose only call is broken JSON also ends the run.
#
# Write `agent_outcome`. It builds an agent with this model and these tools, and sends it the string
# `text` as the user's message. It returns a pair:
#
# | The run | Return |
# |---|---|
# | ends on an answer, or on a `return_direct` tool's result | `("answered", its_text)`, such as `("answered", "web-2 is degraded.")` |
# | ends on a reply that has `invalid_tool_calls` | `("broken_call", None)` |
# | ends on a `return_direct` tool's message whose `status` is `"error"` | `("tool_error", None)` |
# | needs more than `max_steps` requests | `("step_limit", None)`, after that many |
#
# Do not catch any other exception.

# %% [markdown] tags=["hint"]
# One ending is an exception. You can tell the other three apart by the last message.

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
#     last = agent.invoke({"messages": [text]})["messages"][-1]
# except ____:
#     return "step_limit", None
# if last.type == "ai" and ____:
#     return "broken_call", None
# if last.type == "tool" and ____:
#     return "tool_error", None
# return "answered", last.text
# ```


# %% tags=["starter"]
def agent_outcome(model, tools, text, max_steps):
    ...  # your code here


# %% tags=["solution"]
def agent_outcome(model, tools, text, max_steps):
    limit = ModelCallLimitMiddleware(run_limit=max_steps, exit_behavior="error")
    agent = create_agent(model, tools, middleware=[limit])
    try:
        last = agent.invoke({"messages": [text]})["messages"][-1]
    except ModelCallLimitExceededError:
        return "step_limit", None
    if last.type == "ai" and last.invalid_tool_calls:
        return "broken_call", None
    if last.type == "tool" and last.status == "error":
        return "tool_error", None
    return "answered", last.text


# %% [markdown] tags=["explanation"]
# Nobody can mistake an exception for an answer. Catch only this one, or a failed service would be
# reported as a model that did not stop. Testing for empty text would not find a broken call, because
# the model can write "One moment" beside it.

# %% tags=["try"]
if solved("agent_outcome"):
    wish = "Switch gift_wrap off in production."
    for steps in [1, 2]:
        print(agent_outcome(chat_model(), devops_tools, wish, steps))

# %% [markdown]
# ## Which loop should you use?
#
# Use `create_agent` when you need saved conversations, approval or middleware, because those are hard
# to write well. A small loop of your own is enough when a job starts and ends in one function call.
# Lesson 21 shows how to watch an agent while it runs, and what each run costs.
#
# Older tutorials use names that have since been replaced:
#
# | The tutorial uses | Write today |
# |---|---|
# | `AgentExecutor` with `create_openai_tools_agent`, or LangGraph's `create_react_agent` | `create_agent` |
# | `hub.pull(...)` for a prompt | your own `system_prompt` |
# | `max_iterations` | `ModelCallLimitMiddleware` |
# | `memory` | a checkpointer and a thread |
#
# `AgentExecutor` has moved to the package `langchain-classic`. To keep an old project running,
# import it from `langchain_classic.agents`.
#
# ## Key points
#
# - `create_agent` runs the loop for you. A checkpointer and a thread let it remember a conversation.
# - Pass the user's identity as `context`, and read it from a `ToolRuntime` argument.
# - Always add a limit. List the other middleware in this order: approval, then errors, then retry.
# - Retry only tools that are safe to repeat. For tools with side effects, set `max_concurrency=1`.
# - `HumanInTheLoopMiddleware` pauses a call. A `Command` approves, edits or rejects it.
# - Every call needs a result, even when a new message interrupts a pause.
#
# To learn more, read LangChain's pages on
# [agents](https://docs.langchain.com/oss/python/langchain/agents) and
# [approval](https://docs.langchain.com/oss/python/langchain/human-in-the-loop).
#
# So far, every tool was written for our shop. In the next lesson you take tools that other people
# wrote, and learn to check them before you trust them.
#
# You can also go straight to any of these four lessons. Each needs only the lessons up to this one:
#
# - lesson 19, on state and memory;
# - lesson 20, on retrieval (searching documents), pagination and long results;
# - lesson 21, on streaming, callbacks, tracing and cost;
# - lesson 22, on attacks: prompt injection, path traversal and server-side request forgery.
