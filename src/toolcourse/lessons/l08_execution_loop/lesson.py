# %% [markdown] needs="07" builds="Your own agent loop"
# # The execution loop
#
# In the last lesson you ran one round: the model asked for tools, you ran them, and the model
# answered. But some jobs take several rounds, because the model needs one result before it can
# write the next call. Today you write the loop that makes this possible. A model, some tools and
# this loop are together called an **agent**.
#
# After this lesson you will be able to:
#
# - write the loop that lets a model finish a job of several steps;
# - keep it running when the model or a tool makes a mistake;
# - run the shop assistant, and then your own project, on your own loop.

# %%
import logging
import sys
from typing import Annotated, Literal

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import ToolException, tool
from pydantic import Field, ValidationError

from toolcourse import chat_model, check, hint, scripted_model, show, solved
from toolcourse.kit import lint
from toolcourse.models import recorded_model
from toolcourse.practice.assistant import assistant_tools
from toolcourse.practice.order_tools import get_customer, get_order

# %% [markdown]
# ## The problem: a job with two steps
#
# Someone in the shop asks: "Which city does the buyer of order 1843 live in?" We have two ready-made
# tools. `get_customer` knows the city, but it needs a customer's id, which is not in the question.
# `get_order` can find that id. Let us do the job by hand first.

# %%
print(get_order.invoke({"order_id": 1843}))
print(get_customer.invoke({"customer_id": "C-38"}))

# %% [markdown]
# We could not write the second line until we had seen the result of the first. The model is in the
# same position, so one round is not enough.
#
# Here is the start of its conversation: a system prompt, and the question. The list of
# messages so far is called the **history**.

# %%
order_tools = [get_order, get_customer]
rules = SystemMessage(
    "You help a shop's staff. Make one tool call at a time and read its result. If you still lack "
    "something, make the next call yourself. Never guess an id. Answer in at most ten words."
)
city_job = [rules, HumanMessage("Which city does the buyer of order 1843 live in?")]

# %% [markdown]
# ## The loop: repeat the round until the model answers
#
# We cannot know how many rounds a question will need. So we let the model decide: we keep going
# until it sends a reply with no tool calls.
#
# ```mermaid
# flowchart LR
#     Q[Question] --> A[Ask the model]
#     A --> C{Any calls?}
#     C -- no --> E[Answer]
#     C -- yes --> R[Run them, and add the results]
#     R --> A
# ```


# %%
def first_loop(model, tools, history):
    by_name = {each.name: each for each in tools}
    with_tools = model.bind_tools(tools)
    messages = list(history)
    while True:
        reply = with_tools.invoke(messages)  # 1. ask
        messages.append(reply)
        if not reply.tool_calls:  # 2. finished?
            return messages
        for call in reply.tool_calls:  # 3. run the tools
            messages.append(by_name[call["name"]].invoke(call))


show(first_loop(recorded_model(), order_tools, city_job))

# %% [markdown]
# `list(history)` makes a copy, so the caller's list stays as it was. Then the loop repeats three
# things:
#
# 1. **Ask.** Send all the messages to the model, and keep its reply.
# 2. **Finished?** A reply with no calls is the answer, so return the conversation.
# 3. **Run the tools.** Add one result for each call, and go back to 1.
#
# One pass through the loop is called a **step**. This run took three:
#
# | Step | The model knows | So it replies with |
# |---|---|---|
# | 1 | only the order's number | a call to `get_order` |
# | 2 | that the buyer is C-38 | a call to `get_customer`, with that id |
# | 3 | that C-38 lives in Dublin | the answer |
#
# Look at the second call. The id C-38 is nowhere in the question: the model read it in the first
# result. And `first_loop` names no tool at all. You have just run an agent!
#
# We used `recorded_model()`, which always replays the recording, because this loop is not yet safe
# for a live model. It can fail in three ways, and you will fix them one at a time.
#
# ## Failure 1: the model never stops
#
# To test a loop, we need a model that makes a mistake when we want it to. `scripted_model` is a
# pretend model that gives the replies that we write for it: a dict is a tool call, and a string is
# an answer. This helper runs `first_loop` on one
# such reply, and prints any crash.


# %%
def test_reply(reply, tools=order_tools):
    try:
        show(first_loop(scripted_model(reply, repeat=True), tools, city_job))
    except Exception as error:
        print(f"Crashed with {type(error).__name__}:", str(error).splitlines()[0])


test_reply({"name": "get_order", "args": {"order_id": 9999}})

# %% [markdown]
# With `repeat=True`, the model sends the same call again and again. Our pretend model gives up in
# the end. A real provider would keep answering, and you would pay for every request. So every loop
# needs a **step limit**.

# %% [markdown] exercise="limited_loop" level="core" minutes=5
# This is `first_loop` with a new argument, `max_steps`, which it does not use yet. Change it so that:
#
# 1. it asks the model at most `max_steps` times;
# 2. if there is still no answer, it adds `AIMessage("Sorry, I could not finish.")` and returns the
#    messages.
#
# For example, `max_steps=1` on our question adds one call, its result, and then the apology.

# %% [markdown] tags=["hint"]
# `while True` repeats for ever. Which kind of loop repeats a fixed number of times?

# %% [markdown] tags=["hint"]
# Use `for step in range(max_steps):`. The code after that loop runs only when no step gave an answer.

# %% [markdown] tags=["hint"]
# Replace `while True:` with the first line. Put the other two at the end, indented like the first.
#
# ```python
# for step in range(____):
#
# messages.append(AIMessage("____"))
# return ____
# ```


# %% tags=["starter"]
def limited_loop(model, tools, history, max_steps=6):
    by_name = {each.name: each for each in tools}
    with_tools = model.bind_tools(tools)
    messages = list(history)
    while True:  # change this line
        reply = with_tools.invoke(messages)
        messages.append(reply)
        if not reply.tool_calls:
            return messages
        for call in reply.tool_calls:
            messages.append(by_name[call["name"]].invoke(call))
    # and add two lines here


# %% tags=["solution"]
def limited_loop(model, tools, history, max_steps=6):
    by_name = {each.name: each for each in tools}
    with_tools = model.bind_tools(tools)
    messages = list(history)
    for step in range(max_steps):
        reply = with_tools.invoke(messages)
        messages.append(reply)
        if not reply.tool_calls:
            return messages
        for call in reply.tool_calls:
            messages.append(by_name[call["name"]].invoke(call))
    messages.append(AIMessage("Sorry, I could not finish."))
    return messages


# %% [markdown] tags=["explanation"]
# The loop stops only at the end of a step, when every call has its result. So the provider will
# accept this history if the customer writes again. With an answer or an apology, the last message is
# the one to show to the customer.

# %% [markdown]
# Now try your loop on the recorded model. With a limit of 2, both tools get to run. Will we
# get an answer? Decide, and then run the cell.

# %% tags=["try"]
if solved("limited_loop"):
    for limit in (2, 3):
        run = limited_loop(recorded_model(), order_tools, city_job, limit)
        print(limit, "steps:", run[-1].text)

# %% [markdown]
# Writing the answer takes a step of its own, so allow a few more steps than your longest job needs.
#
# ## Failure 2: a call raises an exception
#
# A model can invent a tool's name, or send an argument that the schema refuses. And a tool can
# crash, like this one, whose delivery service is down.


# %%
@tool
def delivery_date(order_id: int) -> str:
    """Look up when an order will arrive."""
    raise ConnectionError("login failed with password tea-1234")


test_reply({"name": "find_order", "args": {"order_id": 1009}})
test_reply({"name": "get_order", "args": {"order_id": "my last one"}})
test_reply({"name": "delivery_date", "args": {"order_id": 1009}}, [delivery_date])

# %% [markdown]
# Each exception ends the whole conversation. We cannot simply skip the call, because **every call
# needs a result**. Instead we send an error message as the result, so that the model can correct
# its call or tell the customer.
#
# The third exception needs more care, because it contains a password. A model may repeat anything
# that it reads. So the model gets a fixed sentence, and the details go to your log.
#
# Here are the pieces that you need. `error_result` writes the message for a call, and
# `argument_problems` turns a `ValidationError` into one short line, as in lesson 05.

# %%
TOOL_FAILED = "the tool failed. Do not call it again. Tell the customer that you could not check."
logging.basicConfig(stream=sys.stdout, format="LOG: %(message)s", force=True)  # logs to the screen
log = logging.getLogger("shop")


def error_result(call, problem):
    return ToolMessage(f"Error: {problem}", tool_call_id=call["id"], status="error")


def argument_problems(error):
    problems = [f"{each['loc'] or 'arguments'}: {each['msg']}" for each in error.errors()]
    return "; ".join(problems)


# %% [markdown] exercise="safe_result" level="core" minutes=9
# `safe_result` runs one call, and must always return a `ToolMessage`. A good call still returns the
# tool's own message. Otherwise, return `error_result(call, problem)`:
#
# | When | `problem` is |
# |---|---|
# | the name is not in `by_name` | a sentence that lists the names in `by_name` |
# | the tool raises `ValidationError` | `argument_problems(error)` |
# | it raises any other exception | `TOOL_FAILED`. Also log the exception: `log.error(f"{error!r}")` |
#
# For example, for a call to `find_order`, `problem` could be "no such tool. Use get_order, get_customer".

# %% [markdown] tags=["hint"]
# You can test the name with an `if`, before any tool runs. The other two rows need `try` and `except`.

# %% [markdown] tags=["hint"]
# `", ".join(by_name)` lists the names. Python uses the first `except` that fits, so put
# `except ValidationError` before `except Exception`.

# %% [markdown] tags=["hint"]
# Use this as the body, and fill in the gaps.
#
# ```python
# if call["name"] not in ____:
#     return error_result(call, "no such tool. Use " + ", ".join(____))
# try:
#     return by_name[call["name"]].invoke(call)
# except ValidationError as error:
#     return error_result(call, ____)
# except Exception as error:
#     log.error(f"The tool failed: {____!r}")
#     return error_result(call, ____)
# ```


# %% tags=["starter"]
def safe_result(call, by_name):
    return by_name[call["name"]].invoke(call)  # this line can fail in three ways


# %% tags=["solution"]
def safe_result(call, by_name):
    if call["name"] not in by_name:
        return error_result(call, "no such tool. Use " + ", ".join(by_name))
    try:
        return by_name[call["name"]].invoke(call)
    except ValidationError as error:
        return error_result(call, argument_problems(error))
    except Exception as error:
        log.error(f"{call['name']} failed: {error!r}")
        return error_result(call, TOOL_FAILED)


# %% [markdown] tags=["explanation"]
# Each error tells the model what it can do next. The `LOG` lines above come from a tool that the
# check made crash.
#
# We test the name with `if`, and not with `except KeyError`, because a bug inside a real tool can
# raise `KeyError` too.
#
# There is a similar risk with `ValidationError`. If a tool uses Pydantic in its own code, that code
# can raise one, and we would wrongly tell the model that its arguments are bad. Such a tool should
# catch its own `ValidationError`.

# %% [markdown]
# Here are two of the calls that crashed the loop. See what the model would now read.

# %% tags=["try"]
if solved("safe_result"):
    for name in ("find_order", "get_order"):
        bad_call = {"type": "tool_call", "id": "1", "name": name, "args": {"order_id": "my last"}}
        show(safe_result(bad_call, {"get_order": get_order}))

# %% [markdown]
# ## Failure 3: a call is broken
#
# A model writes its arguments as JSON, the text format that looks like a Python dict. Sometimes
# that text is not valid. This call was cut off in the middle of an id. Do you expect the loop to
# crash?

# %%
cut_off = {"name": "get_customer", "args": '{"customer_id": "C-3'}
test_reply(cut_off)

# %% [markdown]
# There is no crash, but there is no answer either. With OpenAI and the providers that imitate it,
# LangChain puts a call that it cannot read in a second list, `reply.invalid_tool_calls`. Our loop saw
# that `reply.tool_calls` was empty, and decided that the model had finished.
#
# So a reply is the answer only when **both** lists are empty. A broken call must never run, but it
# still needs a result, which asks the model to send it again.

# %% [markdown] exercise="agent_loop" level="core" minutes=8
# Now put your parts together. Copy the body of your `limited_loop` into `agent_loop`, and make three
# changes:
#
# 1. Get each call's result from `get_result(call, by_name)`. `get_result` is a function that the
#    caller passes in. We will pass in your `safe_result`.
# 2. For each call in `reply.invalid_tool_calls`, add an `error_result` that mentions JSON.
# 3. Treat a reply as the answer only when both lists of calls are empty.
#
# For example, after the `cut_off` reply, your loop adds an error and asks the model again.

# %% [markdown] tags=["hint"]
# Keep the start and the end of `limited_loop`. All three changes are inside its main loop.

# %% [markdown] tags=["hint"]
# The `if` must now test two lists, joined by `and`. After it come two `for` loops, one for each list.

# %% [markdown] tags=["hint"]
# Put this after `messages.append(reply)`, and fill in the gaps.
#
# ```python
# if not reply.tool_calls and not reply.____:
#     return messages
# for call in reply.tool_calls:
#     messages.append(get_result(____, ____))
# for call in reply.____:
#     messages.append(error_result(call, "____"))
# ```


# %% tags=["starter"]
def agent_loop(model, tools, history, get_result, max_steps=6):
    ...  # your code here


# %% tags=["solution"]
def agent_loop(model, tools, history, get_result, max_steps=6):
    by_name = {each.name: each for each in tools}
    with_tools = model.bind_tools(tools)
    messages = list(history)
    for step in range(max_steps):
        reply = with_tools.invoke(messages)
        messages.append(reply)
        if not reply.tool_calls and not reply.invalid_tool_calls:
            return messages
        for call in reply.tool_calls:
            messages.append(get_result(call, by_name))
        for call in reply.invalid_tool_calls:
            messages.append(error_result(call, "the arguments are not valid JSON. Call again."))
    messages.append(AIMessage("Sorry, I could not finish."))
    return messages


# %% [markdown] tags=["explanation"]
# Each part has one job: `agent_loop` decides when to ask and when to stop, and `get_result` decides
# how a call is run. To add a rule later, such as asking a person before a refund, you change only
# `get_result`. We never try to repair broken JSON: `{"euros": 12` could be the start of 1250.

# %% [markdown]
# This pretend model invents a tool, and then sends a broken call. Either mistake would have ended
# `first_loop`. Watch your loop answer both, and keep going.

# %% tags=["try"]
if solved("safe_result", "agent_loop"):
    good_call = {"name": "get_customer", "args": {"customer_id": "C-38"}}
    careless = scripted_model({"name": "find_order", "args": {}}, cut_off, good_call, "In Dublin.")
    show(agent_loop(careless, order_tools, city_job, safe_result))

# %% [markdown]
# ## Your loop runs the assistant
#
# Your loop is now ready for a real model, recorded or live. We pass `safe_result` with no `()` after
# it, because your loop is the one that calls it. First, let the model meet the tool that crashes.

# %% tags=["try"]
if solved("safe_result", "agent_loop"):
    late = [HumanMessage("When will order 1009 arrive?")]
    show(agent_loop(chat_model(), [delivery_date], late, safe_result))

# %% [markdown]
# The password is only in the `LOG` line. In the recording, the model says that it could not check, and
# the conversation can go on. This small model also repeats a part of `TOOL_FAILED`.
#
# Now run the whole shop assistant, with all the tools from earlier lessons. To answer this question,
# it must first look in an order, and then look up the stock of the product that it finds. Your own
# loop runs every step.

# %% tags=["try"]
if solved("safe_result", "agent_loop"):
    chat = [rules, HumanMessage("What was in order 1009, and how many of it are in stock?")]
    show(agent_loop(chat_model(), assistant_tools(after_lesson=6), chat, safe_result))

# %% [markdown]
# In the recording, the model reads the product's name in the first result, and uses it in its second
# call. A small model does not always manage this. In four other two-step questions that we tried, this
# model guessed an argument every time. Lesson 16 shows how better tools make such jobs more reliable.
#
# To continue the chat with a live model, add the customer's next message to the list that your loop
# returns, and call the loop again.
#
# Your loop is small, so it leaves some things out. It ignores `return_direct`, and has no time limit
# for a slow tool. It also expects every call to have an id, and every tool to return a string, a
# number or a dict. When you need more, you can use a ready-made loop: LangChain's `create_agent`
# (lesson 12), or `run_tools` from `toolcourse.kit`.
#
# ## Your own project
#
# Your loop knows nothing about the shop, so it can run any tools that you write. Before a model uses
# them, give them to the course's `lint` function, which looks for common mistakes. Here two tools
# have the same name, so `by_name` would keep only the last.

# %%
for finding in lint([get_order, get_order]):
    print(finding.message)

# %% [markdown] exercise="my_tools" level="stretch" minutes=20
# Build an assistant for something that you care about. Write two tools, so that the second needs a
# result of the first, and put them in the list `my_tools`. A small dict is enough for the data.
#
# | Idea | First tool | Second tool | Question |
# |---|---|---|---|
# | Library | find a book's shelf | find a shelf's floor | Which floor is Dune on? |
# | Kitchen | list a dish's ingredients | look in the cupboard | Can I make pancakes? |
# | Football | find a team's next match | find a match's stadium | Where do we play next? |
#
# The check tests that you have at least two tools, that each uses its arguments, and that `lint`
# finds nothing. Go through this checklist yourself:
#
# - Does each description say when to use the tool, and where its arguments come from?
# - Does the schema refuse values that make no sense?
# - Is each result a short string or dict?
# - When nothing is found, does the error say what to do next? Is `handle_tool_error` on?
# - Are passwords and keys kept out of every result?

# %% [markdown] tags=["hint"]
# Write your question first. What must be looked up before the real answer can be looked up? That is
# your first tool.

# %% [markdown] tags=["hint"]
# Each tool can look up its argument in a dict. If it is not there, raise `ToolException`, and set
# `handle_tool_error = True` on the tool so that the model reads your message.

# %% [markdown] tags=["hint"]
# Write two tools in this shape, and then list them.
#
# ```python
# @tool
# def ____(____: str) -> dict:
#     """____"""
#     if ____ not in ____:
#         raise ToolException("Error: ____")
#     return {"____": ____}
#
# my_tools = [____, ____]
# for my_tool in my_tools:
#     my_tool.handle_tool_error = True
# ```

# %% tags=["starter"]
# Write your tools here, and then list them.
my_tools = ...

# %% tags=["solution"]
SHELVES = {"dune": "S-14", "emma": "N-02"}
FLOORS = {"S-14": 3, "N-02": 1}


@tool
def find_shelf(title: str) -> dict:
    """Get the shelf code of a library book. Use it first to find where a book is."""
    if title.lower() not in SHELVES:
        raise ToolException("Error: we have no book with that title. Ask the reader to check it.")
    return {"shelf_code": SHELVES[title.lower()]}


@tool
def shelf_floor(shelf_code: str) -> dict:
    """Get the floor that a shelf is on. Needs the code that find_shelf returned."""
    if shelf_code not in FLOORS:
        raise ToolException("Error: that is not a shelf code. Call find_shelf first.")
    return {"floor": FLOORS[shelf_code]}


my_tools = [find_shelf, shelf_floor]
for my_tool in my_tools:
    my_tool.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# You changed the tools, and the loop stayed the same. It helps if the second tool's description
# names the first tool, and if its error does too. A small model may still call them in the wrong
# order.

# %% [markdown]
# Now ask your assistant a question. No recording exists for your own tools, so this needs a live
# model: run `toolcourse model` in a terminal to set one up. Or play the model yourself: in place of
# `chat_model()`, write `scripted_model({"name": "find_shelf", "args": {"title": "Dune"}}, "Done.")`
# with your own tool.

# %% tags=["try"]
if solved("my_tools", "safe_result", "agent_loop"):
    my_question = ""  # write your question here
    if my_question:
        show(agent_loop(chat_model(), my_tools, [HumanMessage(my_question)], safe_result))

# %% [markdown]
# ## Key points
#
# - An agent is a loop: ask the model, run its calls, and repeat until a reply has no calls.
# - Always set a step limit.
# - Every call needs a result, even one that fails or is in `invalid_tool_calls`.
# - Tell the model how to fix its own mistakes. Send unexpected exceptions to your log.
#
# To learn more, read LangChain's page on
# [agents](https://docs.langchain.com/oss/python/langchain/agents).
#
# You have finished the foundations, and built an agent from its parts. In the next lesson, it starts to
# work with the shop's database.
