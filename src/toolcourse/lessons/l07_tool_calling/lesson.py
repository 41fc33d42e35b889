# %% [markdown] needs="06"
# # Tool calling
#
# A guest in the shop's tea room asks two things at once. You have a tool for each, and no agent to
# do the work in between. This lesson does that work by hand, for one round.
#
# After this lesson you will be able to:
#
# - keep a conversation as a list of messages, and answer every call in it by its id;
# - force, forbid or limit tool calls;
# - connect your own project to a model, with the key kept out of your code.

# %%
import json

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import tool
from pydantic import ValidationError

from toolcourse import chat_model, check, hint, scripted_model, show


# %%
@tool(parse_docstring=True)
def to_fahrenheit(celsius: float) -> str:
    """Convert a temperature from Celsius to Fahrenheit.

    Args:
        celsius: The temperature in degrees Celsius.
    """
    print("to_fahrenheit is running")
    return f"{celsius:g} °C is {celsius * 9 / 5 + 32:.1f} °F"


@tool(parse_docstring=True)
def calculate_tip(bill: float, percent: float) -> str:
    """Work out the tip on a bill.

    Args:
        bill: The bill in euros.
        percent: The tip as a percentage: 10 means 10%.
    """
    print("calculate_tip is running")
    return f"The tip is {bill * percent / 100:.2f} euros"


# %% [markdown]
# Each tool prints a line when it runs. Bind both, ask, and print the reply's `text`. What do you
# expect to see?

# %%
model = chat_model()
tools = [to_fahrenheit, calculate_tip]
with_tools = model.bind_tools(tools)

question = "What is 80 Celsius in Fahrenheit, and what is a 15% tip on a bill of 42 euros?"
reply = with_tools.invoke(question)
print(f"The guest reads: {reply.text!r}")

# %% [markdown]
# Neither tool ran, and in the recording the guest reads nothing. `bind_tools` only returns a
# version of the model that sends the tools' definitions with each request. The reply asks for
# tools, and the answer will take a second request. So what does a model keep from one request to
# the next?
#
# ## The model remembers nothing, so you resend the conversation
#
# Tell it something, then ask for it back.

# %%
model.invoke("Hello, I am sitting at table 14.")

show(model.invoke("Which table am I sitting at?"))

# %% [markdown]
# Each request stands alone. What looks like memory in a chat is a list of **messages**, the
# **history**, which your program keeps and sends whole every time. There are four kinds.
#
# | Class | Role in the request | Holds |
# |---|---|---|
# | `SystemMessage` | `system` | Your standing instructions, placed first |
# | `HumanMessage` | `user` | What the user said. A plain string given to `invoke` becomes one |
# | `AIMessage` | `assistant` | A reply: text, tool calls or both. `invoke` returns one |
# | `ToolMessage` | `tool` | The result of one call |
#
# Here is the same question with a history, written out by hand.

# %%
table_talk = [
    SystemMessage("You are the assistant of a tea room. Answer in one sentence."),
    HumanMessage("Hello, I am sitting at table 14."),
    AIMessage("Welcome! What can I bring you?"),
    HumanMessage("Which table am I sitting at?"),
]

show([*table_talk, model.invoke(table_talk)])

# %% [markdown]
# In the recording it now knows. In a real chat, append each reply just as it came, because it may
# hold calls as well as words.
#
# To read the words, use `.text`. Some models fill `.content` with a list of blocks instead of a
# string, and `.text` is a string either way.

# %%
in_blocks = AIMessage([{"type": "text", "text": "Table 14."}])

print(in_blocks.content)
print(in_blocks.text)

# %% [markdown] exercise="chat_turn" level="core" minutes=3
# Write `chat_turn`, one turn of a chat. It sends the model the messages in `history` followed by
# the user's new `text`, and returns the words of the reply as a string. Afterwards the caller's
# `history` list must hold two more messages: a `HumanMessage`, and the reply just as it came.

# %% [markdown] tags=["hint"]
# The model sees only the list that you give to `invoke`. What must be in it next time?

# %% [markdown] tags=["hint"]
# Wrap the text in `HumanMessage`. `history.append(...)` changes the caller's list, and `history =
# history + [...]` does not.

# %% [markdown] tags=["hint"]
# Fill in the gaps in this body.
#
# ```python
# history.append(HumanMessage(____))
# reply = model.invoke(____)
# history.append(____)
# return reply.text
# ```


# %% tags=["starter"]
def chat_turn(model, history: list, text: str) -> str:
    ...


# %% tags=["solution"]
def chat_turn(model, history: list, text: str) -> str:
    said = HumanMessage(text)
    reply = model.invoke([*history, said])
    history.extend([said, reply])
    return reply.text


# %% [markdown] tags=["explanation"]
# The history changes only once the model has replied, so a failed request can be
# tried again without the question appearing twice. The usual wrong turn is to append `reply.text`:
# LangChain takes a plain string for the user's words, and any calls in the reply are lost.

# %% [markdown]
# ## One reply can hold several calls, each with an id
#
# Back to the guest. The first reply keeps its calls in `tool_calls`, a list that is empty
# when the model asks for no tool.

# %%
for call in reply.tool_calls:
    print(call["id"], call["name"], call["args"])

# %% [markdown]
# In the recording there are two. These are **parallel calls**: the model wrote both before it saw
# any result, so neither can use the other's. Both could have been to the same tool, which is why
# each has an **id**.
#
# Look each tool up by name and give it the whole call. It copies the id to the `tool_call_id` of
# its `ToolMessage`. The `except` is a small guard against a live model's mistakes, and shows how
# to write such a message yourself. Lesson 08 handles mistakes properly.

# %%
by_name = {each.name: each for each in tools}

results = []
for call in reply.tool_calls:
    try:
        result = by_name[call["name"]].invoke(call)
    except (KeyError, ValidationError):
        advice = "Error: check the tool's name and its arguments, then call again."
        result = ToolMessage(advice, tool_call_id=call["id"], status="error")
    print(result.tool_call_id, "→", result.content)
    results.append(result)

# %% [markdown]
# Now the tools have run. The model has forgotten asking for them, so the second request holds the
# question, **its own reply**, and then the results. The `if` is the rest of the guard:
# `invalid_tool_calls` holds any calls whose arguments were not valid JSON.

# %%
conversation = [HumanMessage(question), reply, *results]
if results and not reply.invalid_tool_calls:
    conversation.append(with_tools.invoke(conversation))

show(conversation)

# %% [markdown]
# That is one **round**: a reply with calls, their results, and the next reply. In the recording
# that reply answers both questions. It could as well have asked for more tools, which is why
# lesson 08 builds a loop.
#
# ## A call without a result gets the request refused
#
# Many examples run only `tool_calls[0]`. This scripted model asks for two conversions, and we make
# that mistake. Then we make another, and send both results without the reply that asked for them.
# Will either get an answer?

# %%
from openai import BadRequestError

scripted = scripted_model([{"name": "to_fahrenheit", "args": {"celsius": c}} for c in (80, 95)])
asked = HumanMessage("What are 80 and 95 Celsius in Fahrenheit?")
two_calls = scripted.bind_tools(tools).invoke([asked])
first, second = [to_fahrenheit.invoke(call) for call in two_calls.tool_calls]

for faulty in ([asked, two_calls, first], [asked, first, second]):
    try:
        scripted.bind_tools(tools).invoke(faulty)
    except BadRequestError as error:
        print(error.status_code, error.body["message"])

# %% [markdown]
# LangChain sends both unchecked, and the server refuses them with the HTTP status 400, "bad
# request". The course's offline models refuse as OpenAI does, in their own words. Another server
# may be more lenient, so do not rely on yours to tell you.
#
# The rule: **after a reply with calls comes exactly one `ToolMessage` for each id, before any other
# message.** That includes a call that failed, or that you chose not to run. Retrying does not
# help, because the gap stays in the history that you resend.

# %% [markdown] exercise="unanswered_ids" level="core" minutes=5
# A saved conversation gets a 400 each time a customer resumes it. Write `unanswered_ids` to find
# the gaps. It takes a list of messages and returns a list of the ids in their `tool_calls` that no
# `ToolMessage` answers, in the order of the calls. A conversation may have several rounds.
# `isinstance(message, AIMessage)` tells you a message's kind.

# %% [markdown] tags=["hint"]
# Go through the messages twice: once for the results, and once for the calls.

# %% [markdown] tags=["hint"]
# Only a `ToolMessage` has a `tool_call_id`, and only an `AIMessage` has `tool_calls`. A call's id
# is `call["id"]`.

# %% [markdown] tags=["hint"]
# Fill in the gaps in this body.
#
# ```python
# answered = {m.____ for m in messages if isinstance(m, ToolMessage)}
# calls = [c for m in messages if isinstance(m, AIMessage) for c in m.____]
# return [c["id"] for c in calls if ____]
# ```


# %% tags=["starter"]
def unanswered_ids(messages: list) -> list[str]:
    ...


# %% tags=["solution"]
def unanswered_ids(messages: list) -> list[str]:
    answered = {m.tool_call_id for m in messages if isinstance(m, ToolMessage)}
    calls = [call for m in messages if isinstance(m, AIMessage) for call in m.tool_calls]
    return [call["id"] for call in calls if call["id"] not in answered]


# %% [markdown] tags=["explanation"]
# Only the id ties a result to its call. The usual wrong turns are to match by the
# tool's name, which fails when one tool is called twice, and to count results, which misses one
# that has the wrong id.

# %% [markdown]
# ## `tool_choice` forces or forbids a call
#
# By default the model decides whether to call a tool. The `tool_choice` option of `bind_tools`
# takes that decision from it. Ollama, the program that ran the recorded model, ignores the option,
# so we will look at what is sent. As in lesson 02, an event hook sees each request; this one keeps
# its body.


# %%
def watched(*replies):
    """A scripted model, and a list that collects the requests sent to it."""
    spy, sent = scripted_model(*replies, repeat=True), []
    hooks = spy.http_client.event_hooks["request"]
    hooks.append(lambda request: sent.append(json.loads(request.content)))
    return spy, sent


# %%
spy, sent = watched("A scripted reply.")

for choice in ["auto", "none", "any", calculate_tip.name]:
    spy.bind_tools(tools, tool_choice=choice).invoke(question)
    print(f"{choice:14} is sent as {sent[-1]['tool_choice']}")

# %% [markdown]
# `"auto"` is the default, `"none"` allows only words, `"any"` (which OpenAI calls `"required"`)
# demands at least one call, and a tool's name demands that tool. Force with care: a model that must
# call `calculate_tip` has to make up a bill if the guest gave none.
#
# Suppose that you force a tool, run the call, and send the result back for an answer. What does
# the second request say?

# %%
spy, sent = watched({"name": "to_fahrenheit", "args": {"celsius": 80}})
forced = spy.bind_tools(tools, tool_choice="any")

brewing = [HumanMessage("What is 80 Celsius in Fahrenheit?")]
brewing.append(forced.invoke(brewing))
brewing += [to_fahrenheit.invoke(call) for call in brewing[-1].tool_calls]
forced.invoke(brewing)

for body in sent:
    print([message["role"] for message in body["messages"]], body["tool_choice"])

# %% [markdown]
# The choice belongs to the bound model, so it goes with **every** request. A server that obeys it
# must call a tool again, and the guest never gets an answer. Force only the first request. The
# original model is unchanged, so you can bind it again with another choice.

# %% [markdown] exercise="tool_first" level="core" minutes=4
# The owner wants some answers always to come from a tool. `tool_first` should force a call to the
# tool `chosen`, run every call in the reply, and return the words of the model's next reply. The
# second request must hold the whole conversation, and must not force a call. There are two faults:
# repair them.

# %% [markdown] tags=["hint"]
# Look at the second request. Which messages are in it, and which model sends it?

# %% [markdown] tags=["hint"]
# Results must follow the reply that asked for them. `forced` sends its `tool_choice` every time, so
# bind `model` again for the second request.

# %% [markdown] tags=["hint"]
# Fill in the gaps in the last lines.
#
# ```python
# messages.append(____)
# messages += [chosen.invoke(call) for call in reply.tool_calls]
# return model.bind_tools([chosen], tool_choice=____).invoke(messages).text
# ```


# %% tags=["starter"]
def tool_first(model, chosen, question: str) -> str:
    forced = model.bind_tools([chosen], tool_choice=chosen.name)
    messages = [HumanMessage(question)]
    reply = forced.invoke(messages)
    if not reply.tool_calls:
        raise RuntimeError("The model made no usable call.")
    messages += [chosen.invoke(call) for call in reply.tool_calls]
    return forced.invoke(messages).text


# %% tags=["solution"]
def tool_first(model, chosen, question: str) -> str:
    forced = model.bind_tools([chosen], tool_choice=chosen.name)
    messages = [HumanMessage(question)]
    reply = forced.invoke(messages)
    if not reply.tool_calls:
        raise RuntimeError("The model made no usable call.")
    messages.append(reply)
    messages += [chosen.invoke(call) for call in reply.tool_calls]
    return model.bind_tools([chosen], tool_choice="none").invoke(messages).text


# %% [markdown] tags=["explanation"]
# The reply goes in before its results. This function has no second round, so
# `"none"` suits it better than `"auto"`, which would let the model ask again and leave `.text`
# empty. The usual wrong turn is to stop once the 400 has gone: the other fault raises no error.

# %% [markdown]
# ## `parallel_tool_calls=False` asks for one call at a time
#
# Use it when order matters, as when a payment must succeed before a receipt is sent. This script
# plays a server that ignores it, as Ollama does. Will LangChain drop the second call?

# %%
spy, sent = watched([{"name": "to_fahrenheit", "args": {"celsius": c}} for c in (80, 95)])
eager = spy.bind_tools(tools, parallel_tool_calls=False).invoke([asked])

print("Sent:", sent[0]["parallel_tool_calls"])
print("Calls in the reply:", len(eager.tool_calls))

# %% [markdown]
# It does not. Both options are passed to the server, and LangChain enforces neither. If a limit
# matters, enforce it where the tools are run.

# %% [markdown] exercise="run_at_most" level="stretch" minutes=6
# Extend `run_at_most` so that it runs only the first `limit` calls of a reply, in order. It must
# still return one `ToolMessage` for each call, in the order of the calls. For a call that is not
# run, the message has the status `"error"` and content that starts with `Error` and names the tool.

# %% [markdown] tags=["hint"]
# There are two groups of calls: those to run and those to decline. Both need messages.

# %% [markdown] tags=["hint"]
# Slice with `[:limit]` and `[limit:]`. Write a message yourself with `ToolMessage(text,
# tool_call_id=..., status="error")`.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# results = [by_name[call["name"]].invoke(call) for call in reply.tool_calls[____]]
# for call in reply.tool_calls[____]:
#     text = f"Error: {____} was not run."
#     results.append(ToolMessage(text, tool_call_id=____, status="error"))
# return results
# ```


# %% tags=["starter"]
def run_at_most(reply: AIMessage, tools: list, limit: int) -> list[ToolMessage]:
    by_name = {each.name: each for each in tools}
    return [by_name[call["name"]].invoke(call) for call in reply.tool_calls]


# %% tags=["solution"]
def run_at_most(reply: AIMessage, tools: list, limit: int) -> list[ToolMessage]:
    by_name = {each.name: each for each in tools}
    results = [by_name[call["name"]].invoke(call) for call in reply.tool_calls[:limit]]
    for call in reply.tool_calls[limit:]:
        text = f"Error: {call['name']} was not run: too many calls. Ask again if you still need it."
        results.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
    return results


# %% [markdown] tags=["explanation"]
# A declined call still gets a result, which tells the model that nothing happened
# and what it can do next. The usual wrong turn is to slice the calls and stop there, which leaves
# ids unanswered.

# %% [markdown]
# ## In your own project, you build the `ChatOpenAI`
#
# `chat_model()` returns a `ChatOpenAI`, the class for OpenAI and for servers that copy its API,
# such as Ollama. It needs a model's name, an address and an **API key**: the password that lets
# whoever holds it spend your money. Models are retired often, so the name is a setting too. Take
# one that supports tools from your provider's current list.
#
# Settings go in a text file called `.env`, which the `python-dotenv` package reads. This cell reads
# a made-up one from a string.

# %%
from io import StringIO

from dotenv import dotenv_values
from langchain_openai import ChatOpenAI

example = """
CHAT_MODEL=some-model
CHAT_BASE_URL=https://provider.invalid/v1
CHAT_API_KEY=not-a-real-key
"""
settings = dotenv_values(stream=StringIO(example))  # for a file: dotenv_values(".env")

own_model = ChatOpenAI(
    model=settings["CHAT_MODEL"],
    base_url=settings["CHAT_BASE_URL"],  # leave out for OpenAI
    api_key=settings["CHAT_API_KEY"],
    timeout=60,
)
print(own_model.model_name, repr(own_model.openai_api_key))

# %% [markdown]
# No such address exists, yet nothing failed: building a model sends nothing, so a wrong setting
# shows only at the first request. You will also meet `load_dotenv()`, which copies the file into
# `os.environ`. There `ChatOpenAI` finds `OPENAI_API_KEY` by itself.
#
# The model keeps the key as a `SecretStr`, but `settings` and `os.environ` hold it in plain text.
#
# - Never type a key into a cell, or print either of those. A notebook saves its code and outputs.
# - Add `.env` to `.gitignore` before your first commit.
# - If a key gets out, revoke it with the provider. Deleting the line leaves it in git's history.
#
# ### To run this course on a hosted model
#
# Your workspace has a `.env` beside the `notebooks` folder. Open it from JupyterLab's file browser
# and set these:
#
# | Setting | Value |
# |---|---|
# | `TOOLCOURSE_MODEL` | The model's name. This turns live replies on; a key alone never does |
# | `TOOLCOURSE_BASE_URL` | The server's address, usually ending in `/v1`. Leave it out for OpenAI |
# | `TOOLCOURSE_API_KEY` | Your key |
#
# Test them with `toolcourse doctor` in a terminal, then run the notebook from the top. **A hosted
# model costs money** for every request, resent history included. Checks stay offline and free, and
# `toolcourse model` sets up a free local model instead.
#
# ## Key points
#
# - `bind_tools` runs nothing, and the model remembers nothing. You run the calls and resend the
#   history.
# - Append the reply, then one `ToolMessage` for each call's id. Otherwise expect a 400.
# - `tool_choice` and `parallel_tool_calls` go with every request, and a server may ignore them.
#   Force only the first request.
# - The model's name and key belong in `.env`, and `.env` stays out of git.
