# %% [markdown] needs="12" builds="A live view of a run, and its bill"
# # Streaming, tracing and cost
#
# In lesson 12 you built an agent: a model that calls tools in a loop until it can answer. Its `invoke`
# shows nothing until the run is over. So the user waits at an empty screen, and the next day nobody
# knows what the agent did, or what that cost.
#
# This lesson has three mostly separate parts. After them, you will be able to:
#
# 1. **watch** a run, with its calls, progress and text, while it is happening;
# 2. **trace** a run: send a record of it to LangSmith or OpenTelemetry, without its private data;
# 3. work out the **cost** of each tool.

# %%
import json

from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware, wrap_model_call
from langchain.messages import AIMessage, ToolMessage
from langchain.tools import BaseTool, ToolRuntime, tool
from langchain_core.callbacks import BaseCallbackHandler, UsageMetadataCallbackHandler
from langchain_core.tracers import LangChainTracer
from langsmith import Client
from langsmith.anonymizer import create_anonymizer
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from pydantic import BaseModel, ConfigDict

from toolcourse import chat_model, check, hint, scripted_model, solved
from toolcourse.models import recorded_model
from toolcourse.practice.collector import last_otel_trace, last_trace, print_tree
from toolcourse.practice.collector import use_practice_collector
from toolcourse.practice.logs import SERVERS, errors_in, read_log, status_of

use_practice_collector()  # this notebook's traces stay on your computer

# %% [markdown]
# Our assistant helps the engineers who run the shop's website. It has a ready-made tool, `read_log`,
# and the tool below. Every part needs the first two code cells.


# %%
@tool
def check_servers(runtime: ToolRuntime) -> dict:
    """Report the status of every server."""
    statuses = {}
    for name in SERVERS:
        runtime.stream_writer(f"Checking {name}")
        statuses[name] = status_of(name)
    return {**statuses, "next_step": "To find a cause, call read_log now."}  # helps a small model


SYSTEM = (
    "You help a shop's staff. Make one tool call at a time and read its result. If you still lack "
    "something, make the next call yourself. Never guess a name. Answer in at most ten words."
)
QUESTION = "One of our servers is degraded. What is the cause?"
tools, limit = [check_servers, read_log], ModelCallLimitMiddleware(run_limit=5)
agent = create_agent(chat_model(), tools, system_prompt=SYSTEM, middleware=[limit])

# %% [markdown]
# ## Part 1: Watch a run while it happens
#
# Checking many servers can be slow, so `check_servers` reports its progress. The agent supplies its
# `runtime` argument, as in lesson 12, and `runtime.stream_writer` sends each report. To receive the
# reports, we run the agent with `stream`.


# %%
def watch(agent, question):
    for mode, data in agent.stream({"messages": [question]}, stream_mode=["updates", "custom"]):
        if mode == "custom":
            print("  progress:", data)
        elif "model" in data:
            reply = data["model"]["messages"][0]
            print("model:", reply.text or [call["name"] for call in reply.tool_calls])


watch(agent, QUESTION)

# %% [markdown]
# In the recording, the model first guesses a server's name, reads the error, and then finds the real names.
#
# `stream` runs the agent just as `invoke` does, but it hands your loop each event as soon as it
# happens. This is called **streaming**.
#
# `stream_mode` lists the kinds of event that you want. Each event is a pair: its `mode` and its `data`.
#
# - **`"custom"`** gives each report from `runtime.stream_writer`. The model never reads these reports.
# - **`"updates"`** gives a dict after each finished step. If the step was a request to the model, the dict
#   has the key `"model"`, and `data["model"]["messages"][0]` is the reply.

# %% [markdown] exercise="count_errors" level="core" minutes=4
# This tool works in silence. Make it report its progress, and keep its result the same.
#
# - Just before it reads each log, it sends a report such as `"Reading web-1"` to the stream.
# - The model still sees no arguments.
#
# One call sends three reports, and then returns `{"web-1": 1, "web-2": 2, "db-1": 0}`.

# %% [markdown] tags=["hint"]
# Compare the tool with `check_servers`. It needs one argument and one more line.

# %% [markdown] tags=["hint"]
# Add the argument `runtime: ToolRuntime`. Call `runtime.stream_writer` inside the loop.

# %% [markdown] tags=["hint"]
# Change the `def` line, and put the second line at the start of the loop.
#
# ```python
# def count_errors(runtime: ____) -> dict:
#
#         runtime.____(f"Reading {____}")
# ```


# %% tags=["starter"]
@tool
def count_errors() -> dict:  # change this line, and add one to the loop
    """Count the errors in the log of every server."""
    counts = {}
    for name in SERVERS:
        counts[name] = errors_in(name)
    return counts


# %% tags=["solution"]
@tool
def count_errors(runtime: ToolRuntime) -> dict:
    """Count the errors in the log of every server."""
    counts = {}
    for name in SERVERS:
        runtime.stream_writer(f"Reading {name}")
        counts[name] = errors_in(name)
    return counts


# %% [markdown] tags=["explanation"]
# `print` would write on your server, where the user cannot see it. A report goes to the code that is
# streaming this run, which can pass it on to the right user. When nobody asks for `"custom"` events,
# the reports are dropped, so the tool also works with the agent's `invoke`.

# %% tags=["try"]
if solved("count_errors"):
    mine = create_agent(chat_model(), [count_errors], system_prompt=SYSTEM, middleware=[limit])
    watch(mine, "Count the errors in the logs.")

# %% [markdown]
# ## Text and calls arrive in pieces
#
# A third mode, **`"messages"`**, does not wait for the model to finish its reply. Its `data` is a pair:
# a small piece of a message, called a **chunk**, and some other details.

# %%
for mode, data in agent.stream({"messages": [QUESTION]}, stream_mode=["messages"]):
    chunk, details = data
    if details["langgraph_node"] == "model":
        for piece in getattr(chunk, "tool_call_chunks", []):
            print("piece of a call:", piece["name"] or piece["args"])
        if chunk.text:
            print(chunk.text, end="|", flush=True)

# %% [markdown]
# - `details["langgraph_node"]` names the step that sent the chunk. We keep only `"model"`. This hides
#   tool results, and text from any model inside a tool.
# - `tool_call_chunks` holds pieces of calls. `getattr` gives `[]` if a message has none.
# - `end="|"` prints a mark after each piece of text, in place of a new line. `flush=True` shows it at once.

# %% [markdown] exercise="live_view" level="core" minutes=8
# Finish the live view. (`thread` and `context` work as they do for `invoke`.) As the events arrive, it must:
#
# 1. print each progress report on its own line;
# 2. print the model's text chunk by chunk, with nothing between the chunks, and no tool's output;
# 3. when a reply is finished, end its line with `print()` if it has text. Then print a line such as
#    `Call: read_log` for each of its calls;
# 4. add each finished reply to `replies`.
#
# For our recorded question, it prints three `Call:` lines, three reports and the answer.

# %% [markdown] tags=["hint"]
# Write one branch for each mode. `watch` shows `"custom"` and `"updates"`, and the
# cell with the `|` marks shows `"messages"`.

# %% [markdown] tags=["hint"]
# Print a chunk only if its `"langgraph_node"` is `"model"`, and use `end=""`. A finished reply is
# `data["model"]["messages"][0]`, but only some updates have the key `"model"`.

# %% [markdown] tags=["hint"]
# Put this inside the loop, and fill in the gaps.
#
# ```python
# if mode == "custom":
#     print(____)
# elif mode == "messages":
#     chunk, details = data
#     if details["langgraph_node"] == ____:
#         print(____, end="", flush=True)
# elif "model" in data:
#     reply = ____
#     replies.append(reply)
#     if reply.text:
#         print()
#     for call in ____:
#         print("Call:", ____)
# ```


# %% tags=["starter"]
def live_view(agent, question, thread=None, context=None):
    replies = []
    modes = ["updates", "custom", "messages"]
    events = agent.stream({"messages": [question]}, thread, context=context, stream_mode=modes)
    for mode, data in events:
        ...  # your code here
    return replies


# %% tags=["solution"]
def live_view(agent, question, thread=None, context=None):
    replies = []
    modes = ["updates", "custom", "messages"]
    events = agent.stream({"messages": [question]}, thread, context=context, stream_mode=modes)
    for mode, data in events:
        if mode == "custom":
            print(data)
        elif mode == "messages":
            chunk, details = data
            if details["langgraph_node"] == "model":
                print(chunk.text, end="", flush=True)
        elif "model" in data:
            reply = data["model"]["messages"][0]
            replies.append(reply)
            if reply.text:
                print()  # ends the line of chunks
            for call in reply.tool_calls:
                print("Call:", call["name"])
    return replies


# %% [markdown] tags=["explanation"]
# Text comes from chunks, because half a sentence does no harm. Calls come from updates, where their
# pieces are already joined. Tool results stay off the screen, because they can hold other people's
# data. The notice from `limit` does not come from the model, so this view does not print it.
#
# `stream` takes a thread and a context, just as `invoke` does, so the view also works for an agent with
# a checkpointer. If your agent can pause for approval, add a branch for an update with the key
# `"__interrupt__"`. Then send no new question until someone has approved or rejected the waiting call.

# %% tags=["try"]
if solved("live_view"):
    live_view(agent, QUESTION)

# %% [markdown]
# ## A streamed call can be cut short
#
# What if a reply reaches the model's length limit in the middle of a call? Here a scripted model
# wants to delete logs older than 365 days, but its reply is cut after the `3`. Will the tool run?


# %%
@tool
def delete_logs(older_than_days: int) -> str:
    """Delete old logs."""
    return f"Deleted all logs older than {older_than_days} days."


def run_cut_call(middleware):
    cut = {"name": "delete_logs", "args": '{"older_than_days": 3', "finish_reason": "length"}
    cleaner = create_agent(scripted_model(cut, ""), [delete_logs], middleware=middleware)
    for mode, data in cleaner.stream({"messages": ["Keep a year."]}, stream_mode=["messages"]):
        print(data[0].text, end="")


run_cut_call([limit])

# %% [markdown]
# It ran, with the wrong number. When LangChain joins chunks, it closes any unfinished JSON, so half a
# call looks like a whole one.
#
# **If a wrong value would do harm, do not use the `"messages"` mode.** Also avoid the agent's
# `astream_events` method and the model's `streaming=True` option, which ask for chunks too. Without
# chunks, the agent does not run a call with broken JSON.
#
# To lower the risk with chunks, check each reply's **finish reason**, which says why it ended. This
# **middleware** checks it after each request.


# %%
@wrap_model_call
def only_whole_calls(request, handler):
    response = handler(request)
    reply = response.result[0]
    ending = reply.response_metadata
    reason = ending.get("normalized_finish_reason") or ending.get("done_reason")
    if reply.tool_calls and reason not in ("tool_call", "stop"):
        return AIMessage("Cut off, so no call ran.", usage_metadata=reply.usage_metadata)
    return response


guards = [limit, only_whole_calls]
guarded = create_agent(chat_model(), tools, system_prompt=SYSTEM, middleware=guards)
run_cut_call(guards)

# %% [markdown]
# 1. `@wrap_model_call` makes the function into middleware, and `handler(request)` asks the model.
# 2. LangChain's classes for OpenAI, Anthropic and Google put the reason in `normalized_finish_reason`.
#    Ollama's class uses `done_reason`.
# 3. A normal ending is `"stop"` or `"tool_call"`. After any other ending, we
#    replace the calls with a sentence, and keep the reply's token counts.
# 4. `guarded` is our assistant with this middleware.
#
# **Before you copy this middleware, know its three limits.**
#
# - With chunks, unfinished JSON still runs if the model ends normally.
# - The middleware works only with `invoke` and `stream`. With `ainvoke` or `astream`, it raises `NotImplementedError`.
#   For those, write `async def` and `await handler(request)`.
# - If your provider's class sets neither of the two fields, the middleware refuses every call.

# %% [markdown]
# ## Part 2: Trace a run
#
# To keep a record of a run, we need **callbacks**: methods of yours that LangChain calls when a
# model or a tool starts, ends or fails. You collect them in a class, called a **callback handler**.


# %%
class Printer(BaseCallbackHandler):
    def on_tool_start(self, serialized, input_str, **kwargs):
        print("start:", serialized["name"], input_str)

    def on_text(self, text, **kwargs):
        print("progress:", text)

    def on_tool_end(self, output, **kwargs):
        print("end:", output)


class BackupInput(BaseModel):
    model_config = ConfigDict(extra="forbid")
    server: str


class BackupTool(BaseTool):
    name: str = "back_up"
    description: str = "Back up one server."
    args_schema: type[BaseModel] = BackupInput

    def _run(self, server: str, run_manager) -> str:
        run_manager.on_text(f"Copying {server}")
        return "Backup finished."


result = BackupTool().invoke({"server": "db-1"}, {"callbacks": [Printer()]})

# %% [markdown]
# - In `Printer`, `serialized` describes the tool, and `**kwargs` accepts the other details.
# - `BackupTool` is a class, as in lesson 04. LangChain supplies its **`run_manager`** argument, whose
#   `on_text` sends progress to the callback handlers.
# - The second argument of `invoke` lists the callback handlers. An agent passes them on to its model
#   and tools.
#
# ## A trace records the whole run
#
# A **trace** is a saved record of one run. Each step in it is called a **span**, and has its input, its
# output and its times. A **tracer** is a ready-made callback handler that sends the spans to a service,
# called a **collector**. **LangSmith** is the collector from the makers of LangChain.
#
# This cell uses LangSmith's real client, but our first cell pointed it at a practice collector on your
# computer. The client sends in the background, so we call `flush` to wait for it. `last_trace` then
# gives us the spans that arrived.


# %%
def traced_run(client):
    agent.invoke({"messages": [QUESTION]}, {"callbacks": [LangChainTracer(client=client)]})
    client.flush()


traced_run(Client())
print_tree(last_trace())

# %% [markdown]
# Each indented span happened inside the one above it. The `llm` spans are requests to the model,
# and the `tool` spans are calls. You can skip the `chain` spans.
#
# When an answer is wrong, read the `tool` spans in order, and check each call's arguments and result.
# How much of the server's log do you think has left our program?


# %%
def print_tool_spans():
    for span in last_trace():
        if span["run_type"] == "tool":
            print(span["name"], span["inputs"])
            print(span.get("error") or span["outputs"]["output"]["content"], end="\n\n")


print_tool_spans()

# %% [markdown]
# ## Keep private data out of a trace
#
# **A trace holds every message, argument and result.** In the recording, that includes a customer's
# email address and her session key (both fictional). Anyone who can read the trace could use that key.
#
# An **anonymizer** replaces private text before the client sends it. Each rule has a regular
# expression, which is a pattern for text. In ours, `[\w.+-]` is one letter, digit, underscore, dot,
# plus or minus. `{1,64}` repeats it 1 to 64 times. A `+` outside the brackets means "once or
# more", so `\w+` alone matches one or more letters, digits or underscores.

# %%
EMAIL_RULE = {"pattern": r"[\w.+-]{1,64}@[\w.-]+", "replace": "[email]"}
hide_emails = create_anonymizer([EMAIL_RULE], max_depth=100)

traced_run(Client(anonymizer=hide_emails))
print_tool_spans()

# %% [markdown]
# The address is now hidden in every span. `max_depth` says how far to search in dicts inside dicts. The
# default is only 10 levels, and deeper text is sent unchanged.
#
# A rule hides only what it matches, so the session key is still there.

# %% [markdown] exercise="hide_private" level="core" minutes=4
# Make an anonymizer that:
#
# - replaces each email address with `[email]`;
# - replaces each session key with `[session]`. A key is `sess_` and then one or more letters or digits;
# - searches 100 levels deep, and leaves all other text unchanged.
#
# For example, `"ana@example.com signed in with sess_7Kq2x9"` becomes
# `"[email] signed in with [session]"`.

# %% [markdown] tags=["hint"]
# Start from `hide_emails`, and add a second rule to its list.

# %% [markdown] tags=["hint"]
# In a pattern, `sess_` matches itself. After it, `\w+` matches one or more letters, digits or
# underscores.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# SESSION_RULE = {"pattern": r"____", "replace": "____"}
# hide_private = create_anonymizer([EMAIL_RULE, ____], max_depth=____)
# ```

# %% tags=["starter"]
hide_private = ...  # your code here

# %% tags=["solution"]
SESSION_RULE = {"pattern": r"sess_\w+", "replace": "[session]"}
hide_private = create_anonymizer([EMAIL_RULE, SESSION_RULE], max_depth=100)

# %% [markdown] tags=["explanation"]
# The trace still shows that somebody signed in, which is enough for finding a bug. An anonymizer
# changes the text values of a dict, but not its keys or numbers. It also does nothing to protect
# the data from the model's provider. The safest secret is one that your tool never returns.
#
# For data with no pattern, such as names, use `Client(hide_inputs=True, hide_outputs=True)`. It
# drops all inputs and outputs, but still sends the text of exceptions.

# %% [markdown]
# To test a rule, search everything that arrived, and not only the span that you expect.

# %% tags=["try"]
if solved("hide_private"):
    traced_run(Client(anonymizer=hide_private))
    for text in ["ana@example.com", "sess_7Kq2x9", "[session]"]:
        print(text, "is in", sum(text in str(span) for span in last_trace()), "spans")

# %% [markdown]
# ## Send the trace to OpenTelemetry
#
# **OpenTelemetry** is an open standard for traces. The same client can use it. A `TracerProvider`
# makes the spans, a `BatchSpanProcessor` groups them, and an `OTLPSpanExporter` sends them.

# %%
provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
traced_run(Client(tracing_mode="otel", otel_tracer_provider=provider, anonymizer=hide_emails))
provider.shutdown()  # sends the spans that are still waiting

for span in last_otel_trace():
    if span["name"] == "read_log":
        print(span["attributes"].get("gen_ai.completion", "")[:60])

# %% [markdown]
# A tool's result is stored as `gen_ai.completion`. The anonymizer still hides the address.
#
# In your own project, use your `hide_private`, because `hide_emails` lets the session key through.
# Avoid `LANGSMITH_TRACING=true`, which traces every run with no anonymizer. The manual says
# [how to connect a real collector](../docs/practice.md#a-real-collector).
#
# ## Part 3: Work out what each tool costs
#
# Providers charge for **tokens**, which are words or pieces of words. Input tokens are what the model
# reads, and output tokens are what it writes. Each reply reports both in `usage_metadata`. The counts
# below are real, but **the prices are only examples**.


# %%
def price(input_tokens, output_tokens):
    """In euros: 2 for a million input tokens, and 8 for a million output tokens."""
    return (input_tokens * 2 + output_tokens * 8) / 1_000_000


for message in agent.invoke({"messages": [QUESTION]})["messages"]:
    if message.type == "ai" and message.usage_metadata:
        usage, names = message.usage_metadata, [call["name"] for call in message.tool_calls]
        print(usage["input_tokens"], "in,", usage["output_tokens"], "out", names)

# %% [markdown]
# The input grows, because every request sends the whole conversation again. The provider does not say
# which tool caused which tokens, but we can work that out. In the recording:
#
# - The model wrote 16 output tokens to call `check_servers`.
# - The input then grew from 317 to 390. So that call and its result added 73 tokens.
# - Two later requests each read those tokens, so we paid for 2 × 73 = 146.
#
# The call to `check_servers` therefore cost `price(146, 16)`.

# %% [markdown] exercise="tool_costs" level="core" minutes=8
# Finish `tool_costs`. It takes the model's replies in order, and returns the euros for each tool.
# For each reply, the starter works out `added`, the growth of the input (73 above), and `later`,
# the replies that follow.
#
# 1. A reply's calls cost its output tokens, plus `added` input tokens for each later reply. Use `price`.
# 2. If a reply has several calls, share that cost equally among them. A reply with no calls, such as the
#    answer, adds nothing.
# 3. If a tool is called more than once, add up its costs. Do not round.
#
# For example, the recorded replies give a dict with two keys, in which `"check_servers"` is
# `price(146, 16)`.

# %% [markdown] tags=["hint"]
# The starter has already found `later` and `added`. Work out the cost of this reply, and then loop over
# its `tool_calls`.

# %% [markdown] tags=["hint"]
# The input tokens to pay for are `added * len(later)`. `costs.get(name, 0)` gives a tool's cost so far,
# or 0 if it has none yet.

# %% [markdown] tags=["hint"]
# Put this in place of the `...`, and fill in the gaps.
#
# ```python
# cost = price(____ * len(later), usage[____])
# for call in reply.tool_calls:
#     name = call["name"]
#     costs[name] = costs.get(name, 0) + cost / len(____)
# ```


# %% tags=["starter"]
def tool_costs(replies):
    costs = {}
    for number, reply in enumerate(replies):
        usage, later = reply.usage_metadata, replies[number + 1 :]
        added = later[0].usage_metadata["input_tokens"] - usage["input_tokens"] if later else 0
        ...  # your code here
    return costs


# %% tags=["solution"]
def tool_costs(replies):
    costs = {}
    for number, reply in enumerate(replies):
        usage, later = reply.usage_metadata, replies[number + 1 :]
        added = later[0].usage_metadata["input_tokens"] - usage["input_tokens"] if later else 0
        cost = price(added * len(later), usage["output_tokens"])
        for call in reply.tool_calls:
            name = call["name"]
            costs[name] = costs.get(name, 0) + cost / len(reply.tool_calls)
    return costs


# %% [markdown] tags=["explanation"]
# A long result is most expensive early in a conversation, because every later request reads it
# again. Now you know which tool's result to shorten first. Treat the figures as estimates for one
# run. Calls in the same reply can have results of very different lengths, and many providers charge
# less for input that they have seen before. The method also assumes that no middleware removes old
# messages.

# %% [markdown]
# ## The assistant shows its work, and its bill
#
# This cell joins your live view from Part 1 and your costs. The ready-made
# `UsageMetadataCallbackHandler` adds up the tokens for each model, and `with_config` attaches it to
# the agent.

# %% tags=["try"]
if solved("live_view", "tool_costs"):
    meter = UsageMetadataCallbackHandler()  # it never resets, so make one for each bill
    my_replies = live_view(guarded.with_config(callbacks=[meter]), QUESTION)
    if all(reply.usage_metadata for reply in my_replies):
        usages = meter.usage_metadata.values()
        total = sum(price(each["input_tokens"], each["output_tokens"]) for each in usages)
        print(f"\n1,000 runs like this cost {total * 1000:.2f} euros. Of that:")
        for name, euros in tool_costs(my_replies).items():
            print(f"  {name}: {euros * 1000:.2f}")
    else:
        print("\nThe cost is unknown, because the stream did not report its tokens.")

# %% [markdown]
# The rest of a bill is for the answer, and for what every request repeats: the system prompt, the
# question and the tools' descriptions.
#
# With a live OpenAI-compatible provider, you may see "The cost is unknown". `ChatOpenAI`
# asks such a provider for a stream's token counts only if you set `stream_usage=True`, so set that
# in your own project.

# %% [markdown] exercise="FailureCounter" level="stretch" minutes=8
# This exercise builds on Part 2. Finish this callback handler, which counts the calls that fail in
# `self.failures`. A call can fail in two ways:
#
# - The tool raises an exception. LangChain then calls `on_tool_error(self, error, **kwargs)`.
# - The tool handles its own error, with `handle_tool_error`. LangChain then calls `on_tool_end`, and
#   `output` is a `ToolMessage` whose `status` is `"error"`.
#
# Outside an agent, `output` can be a plain value with no `status`. Count that as a success.
#
# For example, after one success and one failure of each kind, `failures` is 2.

# %% [markdown] tags=["hint"]
# You need two methods. `Printer` shows the arguments of `on_tool_end`.

# %% [markdown] tags=["hint"]
# `getattr(output, "status", None)` gives `None` when the output has no `status`.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# def on_tool_error(self, error, **kwargs):
#     self.failures += ____
#
# def on_tool_end(self, output, **kwargs):
#     if getattr(output, "status", None) == ____:
#         ____
# ```


# %% tags=["starter"]
class FailureCounter(BaseCallbackHandler):
    def __init__(self):
        self.failures = 0

    ...  # your code here


# %% tags=["solution"]
class FailureCounter(BaseCallbackHandler):
    def __init__(self):
        self.failures = 0

    def on_tool_error(self, error, **kwargs):
        self.failures += 1

    def on_tool_end(self, output, **kwargs):
        if getattr(output, "status", None) == "error":
            self.failures += 1


# %% [markdown] tags=["explanation"]
# With only `on_tool_error`, a tool that handles its errors would seem never to fail. The same is true
# in a trace, where such a span has no `error`. Use a callback handler only to watch. If it raises an
# exception, LangChain by default logs that and continues, so it cannot stop a call. That is a job for
# middleware. A call to an unknown tool runs no tool, so this class does not count it.

# %% tags=["try"]
if solved("FailureCounter"):
    counter = FailureCounter()
    agent.invoke({"messages": [QUESTION]}, {"callbacks": [counter]})
    print("Failed calls:", counter.failures)

# %% [markdown] exercise="finished_calls" level="stretch" minutes=10
# This exercise builds on Part 1. In a loop of your own, you can refuse every half-streamed call.
# `model.astream(...)` is the async form of `stream`, and `async for` reads its chunks. This
# function joins them with `+`, but it trusts the result. Make it raise `ValueError` in these cases:
#
# - The stream has no chunks.
# - The finish reason is not `"tool_call"` or `"stop"`, even if the reply has no calls. Read it from the
#   same two fields of `reply.response_metadata` as `only_whole_calls`.
# - An item of `reply.tool_call_chunks` has `"args"` text that is not a complete JSON object. Empty text
#   counts as `{}`.
#
# `json.loads(text)` reads JSON, and raises a `ValueError` if it is unfinished. A JSON object
# becomes a dict.
#
# For example, `{"days": 365}` is returned as a call, but `{"days": 3` is refused.

# %% [markdown] tags=["hint"]
# Keep the loop. After it, test why the reply ended, and then test the text of each call.

# %% [markdown] tags=["hint"]
# With no chunks, `reply` is still `None`. `json.loads` raises a kind of `ValueError` for unfinished
# text, and gives a `dict` for a JSON object.

# %% [markdown] tags=["hint"]
# Put this before the `return`, and fill in the gaps.
#
# ```python
# ending = {} if reply is None else reply.response_metadata
# reason = ending.get(____) or ending.get(____)
# if reason not in ("tool_call", "stop"):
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
    ...  # your code here
    return reply.tool_calls


# %% tags=["solution"]
async def finished_calls(stream):
    reply = None
    async for chunk in stream:
        reply = chunk if reply is None else reply + chunk
    ending = {} if reply is None else reply.response_metadata
    reason = ending.get("normalized_finish_reason") or ending.get("done_reason")
    if reason not in ("tool_call", "stop"):
        raise ValueError(f"The reply is unfinished, or its finish reason is unknown: {reason!r}.")
    for raw in reply.tool_call_chunks:
        if not isinstance(json.loads(raw["args"] or "{}"), dict):
            raise ValueError(f"The arguments for {raw['name']} are not a JSON object.")
    return reply.tool_calls


# %% [markdown] tags=["explanation"]
# Each test finds something that the other misses. A reply can be cut between two whole calls, and a
# model can end normally in the middle of one. After a `ValueError`, leave the reply out of the
# conversation and ask again, a limited number of times.

# %% tags=["try"]
if solved("finished_calls"):
    model = recorded_model().bind_tools([read_log])
    chunks = model.astream("Read the log of the server web-2.")
    print([(call["name"], call["args"]) for call in await finished_calls(chunks)])

# %% [markdown]
# ## Key points
#
# - `stream` gives finished steps (`"updates"`), a tool's progress (`"custom"`) and chunks (`"messages"`).
# - Half a streamed call can look whole. If a wrong value would do harm, do not stream chunks.
# - A callback handler is called for every model and tool in a run.
# - A trace holds every argument and result. Hide private data before it is sent.
# - You pay for a tool's result again in every later request.
#
# To learn more, read LangChain's pages on
# [streaming](https://docs.langchain.com/oss/python/langchain/streaming) and on
# [hiding data in traces](https://docs.langchain.com/langsmith/mask-inputs-outputs).
#
# Our model read a server's log, and believed every line. The next lesson asks what happens when an
# attacker writes one of those lines.
