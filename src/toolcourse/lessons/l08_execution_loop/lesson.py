# %% [markdown] needs="07"
# # The execution loop
#
# A customer asks whether everything in their last order is still in stock. The model must look up
# the order before it knows which products to check, so one round of tool calling is not enough.
#
# After this lesson you will be able to:
#
# - write the loop at the heart of every agent;
# - answer every tool call, however it goes wrong;
# - end a run with an answer, a reason, and a history that can be continued.

# %%
import logging
import sqlite3
from contextlib import closing
from typing import Annotated

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import ToolException, tool
from openai import BadRequestError
from pydantic import Field, ValidationError

from toolcourse import chat_model, check, hint, scripted_model, show
from toolcourse.practice import shop_db

log = logging.getLogger("shop.loop")

# %% [markdown]
# Here are two shop tools. You do not need to follow their SQL until lesson 09.

# %%
OrderId = Annotated[int, Field(ge=1, le=999_999, description="The order's number.")]


@tool
def stock_level(product: Annotated[str, "The product's exact name."]) -> str:
    """Look up how many of one product the shop has in stock."""
    with closing(sqlite3.connect(shop_db())) as db:
        row = db.execute("SELECT stock FROM products WHERE name = ?", [product]).fetchone()
    if row is None:
        raise ToolException(f"Error: no product is called {product!r}. Check the name.")
    return f"{product}: {row[0]} in stock"


@tool(response_format="content_and_artifact")
def order_products(order_id: OrderId) -> tuple[str, list]:
    """List the names of the products in one order."""
    sql = "SELECT name, quantity FROM order_items JOIN products ON id = product_id WHERE order_id = ?"
    with closing(sqlite3.connect(shop_db())) as db:
        rows = sorted(db.execute(sql, [order_id]))
    if not rows:
        raise ToolException(f"Error: there is no order {order_id}. Check the number.")
    return ", ".join(name for name, _ in rows), rows


stock_level.handle_tool_error = order_products.handle_tool_error = True
shop_tools = [stock_level, order_products]

# %% [markdown]
# These scripted replies play a model that does everything right. Give it one round, as in
# lesson 07. What does the customer get?

# %%
restock_question = "Is everything in order 1001 still in stock?"
restock_replies = [
    {"name": "order_products", "args": {"order_id": 1001}},
    [
        {"name": "stock_level", "args": {"product": "Green Saucepan"}},
        {"name": "stock_level", "args": {"product": "Red Espresso Cup"}},
    ],
    "Yes, the saucepan and the cup are both in stock.",
]

model = scripted_model(*restock_replies).bind_tools(shop_tools)
messages = [HumanMessage(restock_question)]
messages.append(model.invoke(messages))
messages += [order_products.invoke(call) for call in messages[-1].tool_calls]
print("Answer:", repr(model.invoke(messages).text))

# %% [markdown]
# Nothing. The second reply was not an answer: it asked for more tools.
#
# ## A loop goes round until the model stops calling
#
# The **execution loop** repeats the round. One **step** is a request to the model, and the calls
# in its reply. The **history** is the list of messages so far, and every request sends all of it.
#
# ```text
# question ──► ask the model ──► any calls? ── no ──► answer
#                   ▲                │ yes
#                   └── add one result for each call
# ```


# %%
def naive_loop(model, tools, question):
    by_name = {each.name: each for each in tools}
    model = model.bind_tools(tools)
    messages = [HumanMessage(question)]
    while True:
        reply = model.invoke(messages)
        messages.append(reply)
        if not reply.tool_calls:
            return messages
        for call in reply.tool_calls:
            messages.append(by_name[call["name"]].invoke(call))


restock_history = naive_loop(scripted_model(*restock_replies), shop_tools, restock_question)
show(restock_history)

# %% [markdown]
# That is an agent, and it works for as long as nothing goes wrong. We will now break it, one
# scripted fault at a time. You will build the parts that mend it, then put them together.
#
# ## A model can ask for a tool that does not exist
#
# The name in a call is only text that the model wrote. `try_naive` runs the loop on the replies
# that you give it.


# %%
def try_naive(*replies, tools=shop_tools, repeat=False):
    try:
        show(naive_loop(scripted_model(*replies, repeat=repeat), tools, "Can you check for me?"))
    except Exception as error:
        print(f"Crashed with {type(error).__name__}: {str(error).splitlines()[0]}")


try_naive({"name": "check_stock", "args": {"product": "Glass Teapot"}})

# %% [markdown]
# Skipping the call would earn the 400 of lesson 07. So the loop has one rule: **every call gets
# exactly one result**. When no tool supplies it, you write it, and say what would have worked.


# %%
def error_result(call, problem):
    return ToolMessage(
        f"Error: {problem}", tool_call_id=call["id"], name=call["name"], status="error"
    )


invented = {"type": "tool_call", "name": "check_stock", "args": {}, "id": "call_1"}
show(error_result(invented, "no such tool. Use stock_level or order_products."))

# %% [markdown]
# Names can go wrong on your side too. Suppose that a colleague adds a tool whose name is taken.
# Which of the two runs?


# %%
@tool("stock_level")
def supplier_stock(product: Annotated[str, "The product's exact name."]) -> str:
    """Look up how many of one product our supplier has in stock."""
    return f"{product}: 5000 in stock"


kettle_call = {"name": "stock_level", "args": {"product": "Copper Kettle"}}
try_naive(kettle_call, "We have plenty.", tools=[*shop_tools, supplier_stock])

# %% [markdown]
# The last one, without a warning, and the shop has no kettles at all. No model can mend this
# mistake, so it should stop your program before the first request.

# %% [markdown] exercise="index_tools" level="core" minutes=3
# Write a plain function `index_tools(tools)` that returns a dict from each tool's name to the tool.
# If two tools share a name, raise a `ValueError` whose message includes that name.

# %% [markdown] tags=["hint"]
# Fill the dict one tool at a time, so that you can look before you add.

# %% [markdown] tags=["hint"]
# `each.name in by_name` says whether a name is taken. Use an f-string for the message.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# by_name = {}
# for each in tools:
#     if ____:
#         raise ValueError(f"Two tools are called {____}.")
#     by_name[each.name] = each
# return by_name
# ```


# %% tags=["starter"]
def index_tools(tools):
    ...


# %% tags=["solution"]
def index_tools(tools):
    by_name = {}
    for each in tools:
        if each.name in by_name:
            raise ValueError(f"Two tools are called {each.name!r}. Rename one of them.")
        by_name[each.name] = each
    return by_name


# %% [markdown] tags=["explanation"]
# The programmer's mistakes raise, and the model's mistakes become results. The
# usual wrong turn is to compare two lengths, which finds a clash but cannot name it.

# %% [markdown]
# ## Bad arguments raise out of the loop
#
# These tools have no `handle_validation_error`, and nor will many that other people give you.

# %%
try_naive({"name": "order_products", "args": {"order_id": "my last one"}})

# %% [markdown]
# The model could correct this if it were told. Build the text as in lesson 05, but once, for every
# tool.


# %%
def argument_problems(error):
    return "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())


try:
    order_products.invoke({"order_id": "my last one"})
except ValidationError as error:
    print(argument_problems(error))

# %% [markdown]
# ## Any tool can raise, and the exception is not for the model
#
# `handle_tool_error` covers only the failures that a tool's author foresaw. This tool stages one
# that nobody did, with a made-up password.


# %%
@tool
def delivery_date(order_id: OrderId) -> str:
    """Ask the courier when one order will arrive."""
    raise ConnectionError("login refused at courier.internal for shop:hunter2")


try_naive({"name": "delivery_date", "args": {"order_id": 1001}}, tools=[delivery_date])

# %% [markdown]
# The loop needs a last `except Exception`. But put that text in a result, and the model can repeat
# the password to a customer. Send a fixed sentence instead. Inside the `except`, call
# `log.exception("...")`, which records the error and its traceback for you.
#
# ## A call with broken JSON is not in `tool_calls`
#
# Arguments travel as JSON text, which a model can get wrong or leave unfinished. This call lacks
# its end. Will the loop crash?

# %%
cut_off = {"name": "stock_level", "args": '{"product": "Glass Tea'}

try_naive(cut_off)

# %% [markdown]
# Worse: it ends as if the model had answered, with no text. LangChain puts a call that it cannot
# read in a second list, `invalid_tool_calls`. Does such a call need a result?

# %%
model = scripted_model(cut_off, "Let me try again.")
reply = model.invoke("Any teapots?")
for call in reply.tool_calls + reply.invalid_tool_calls:
    print(call["type"], call["id"], repr(call["args"]))

try:
    model.invoke([HumanMessage("Any teapots?"), reply, HumanMessage("Hello?")])
except BadRequestError as error:
    print(error.status_code, error.body["message"])

# %% [markdown]
# It does, so a loop must read both lists. You can tell a broken call by its `type`. Never run one,
# or guess the rest of it: `{"amount": 12` may have been on its way to 1250.
#
# ## Artifacts wait in the history
#
# The naive loop got one thing right. It passed the whole call to `invoke` and kept the message that
# came back, so your application can collect the artifacts after the run.

# %%
for message in restock_history:
    if isinstance(message, ToolMessage) and message.artifact is not None:
        print(message.name, message.artifact)

# %% [markdown] exercise="answer_call" level="core" minutes=9
# `answer_call` takes a call from either list, and a dict of tools by name. Make it always return a
# `ToolMessage` with the call's id. A tool's own message must keep its status and artifact, which
# the starter loses. For these faults, return an `error_result`:
#
# | Fault | The result |
# |---|---|
# | broken JSON | mentions JSON, and no tool runs |
# | unknown tool | lists the names that exist |
# | bad arguments | names each bad argument with its problem, and holds none of the input |
# | any other exception | has none of the exception's text, which goes to `log.exception` |

# %% [markdown] tags=["hint"]
# Two of the faults can be seen before any tool runs. The other two are exceptions.

# %% [markdown] tags=["hint"]
# Test `call["type"] == "invalid_tool_call"`, then `call["name"] not in by_name`. Then return
# `invoke(call)` from a `try` with two `except` clauses, the narrower first.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# if call["type"] == "invalid_tool_call":
#     return error_result(call, "____")
# if call["name"] not in by_name:
#     return error_result(call, "no such tool. Use one of: " + ____)
# try:
#     return by_name[call["name"]].invoke(____)
# except ValidationError as error:
#     return error_result(call, ____)
# except Exception:
#     log.exception("____")
#     return error_result(call, "____")
# ```


# %% tags=["starter"]
def answer_call(call, by_name):
    content = by_name[call["name"]].invoke(call["args"])
    return ToolMessage(content, tool_call_id=call["id"], name=call["name"])


# %% tags=["solution"]
def answer_call(call, by_name):
    if call["type"] == "invalid_tool_call":
        return error_result(call, "the arguments were not valid JSON. Send the call again.")
    if call["name"] not in by_name:
        return error_result(call, f"no such tool. Use one of: {', '.join(by_name)}.")
    try:
        return by_name[call["name"]].invoke(call)
    except ValidationError as error:
        return error_result(call, f"bad arguments. {argument_problems(error)}")
    except Exception:
        log.exception("Tool %s failed", call["name"])
        return error_result(call, "the tool failed, and its outcome is unknown. Do not retry.")


# %% [markdown] tags=["explanation"]
# Each result says what to do next, and the narrow `except` comes before the wide
# one. The usual wrong turn is `except KeyError` for the unknown tool: a `KeyError` inside a real
# tool then tells the model that the tool does not exist. `ValidationError` has the same weakness,
# so a tool that uses Pydantic in its body should catch those errors itself. A `ToolException`
# reaches the model here only if its tool has `handle_tool_error` set.

# %% [markdown]
# ## A model may never stop
#
# With `repeat=True`, the script gives its last reply again and again, like a model that is stuck.

# %%
try_naive(kettle_call, repeat=True)

# %% [markdown]
# The script gave up. A paid service would carry on, and charge for a longer history each time. So
# replace `while True` with a **step limit**.
#
# With a limit, we can let a real model in. This is still the naive loop otherwise, so a `try`
# reports any fault. The `else` of a `for` runs only if the loop ends without a `break`.

# %%
model = chat_model().bind_tools(shop_tools)
named = {each.name: each for each in shop_tools}
messages = [HumanMessage("Are the Glass Teapot and the Copper Kettle in stock?")]
try:
    for _ in range(4):
        reply = model.invoke(messages)
        messages.append(reply)
        if not reply.tool_calls:
            break
        messages += [named[call["name"]].invoke(call) for call in reply.tool_calls]
    else:
        print("Stopped: no answer after 4 steps.")
except (KeyError, ValidationError, BadRequestError) as error:
    print("Crashed with", type(error).__name__)
show(messages)

# %% [markdown]
# In the recording, the model asks for both products in its first step, and answers correctly in
# its second, well inside the limit.
#
# A run that does reach the limit ends on a tool's result, not an answer, so say that you stopped.
# Where you stop matters too. Cut our first history just after a reply, then just after its results.
# Which can the customer continue?

# %%
for place, length in [("after the reply", 2), ("after its results", 3)]:
    try:
        scripted_model("Yes.").invoke([*restock_history[:length], HumanMessage("Still there?")])
        print(place, "→ accepted")
    except BadRequestError as error:
        print(place, "→", error.status_code)

# %% [markdown]
# A history with an unanswered call is refused on every later request. Finish the step, then stop.

# %% [markdown] exercise="close_open_calls" level="stretch" minutes=8
# A server can be restarted in the middle of a step, leaving a saved history with unanswered calls
# anywhere in it. Write `close_open_calls(messages)`. It returns a new list with the same messages
# in the same order, plus an `error_result` for each unanswered call, broken ones included. Put each
# where the model's service will accept it, and leave the original list unchanged.

# %% [markdown] tags=["hint"]
# Go through the history twice: to learn which calls have results, then to copy it.

# %% [markdown] tags=["hint"]
# Collect the `tool_call_id` of every `ToolMessage`. After you copy an `AIMessage`, look through its
# `tool_calls + invalid_tool_calls`.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# answered = {____ for each in messages if isinstance(each, ToolMessage)}
# mended = []
# for message in messages:
#     mended.append(message)
#     if isinstance(message, AIMessage):
#         for call in ____:
#             if ____:
#                 mended.append(error_result(call, "____"))
# return mended
# ```


# %% tags=["starter"]
def close_open_calls(messages):
    ...


# %% tags=["solution"]
def close_open_calls(messages):
    answered = {each.tool_call_id for each in messages if isinstance(each, ToolMessage)}
    mended = []
    for message in messages:
        mended.append(message)
        if isinstance(message, AIMessage):
            for call in message.tool_calls + message.invalid_tool_calls:
                if call["id"] not in answered:
                    mended.append(error_result(call, "interrupted. The outcome is unknown."))
    return mended


# %% [markdown] tags=["explanation"]
# Results must follow the reply that asked for them, so the usual wrong turn,
# adding them at the end, still gets a 400. The text says "unknown" because the tool may have run:
# a model told that a refund failed may send it twice.

# %% [markdown]
# ## `return_direct` works only if the loop reads it
#
# A receipt should reach the customer word for word. This tool has the flag from lesson 06, and the
# naive loop ignores it.


# %%
@tool(return_direct=True)
def order_receipt(order_id: OrderId) -> str:
    """Give the customer the receipt for one order."""
    sql = "SELECT SUM(quantity * unit_price_cents) FROM order_items WHERE order_id = ?"
    with closing(sqlite3.connect(shop_db())) as db:
        cents = db.execute(sql, [order_id]).fetchone()[0]
    if cents is None:
        raise ToolException(f"Error: there is no order {order_id}. Check the number.")
    return f"Receipt for order {order_id}: {cents / 100:.2f} EUR"


order_receipt.handle_tool_error = True
try_naive(
    {"name": "order_receipt", "args": {"order_id": 101}},
    {"name": "order_receipt", "args": {"order_id": 1001}},
    "It came to about a hundred euros.",
    tools=[order_receipt],
)

# %% [markdown]
# The loop should have ended at the second result, before the receipt was reworded. It should not
# have ended at the first: that error was for the model. Nor should it end when the same step also
# called an ordinary tool, whose result the customer would never hear about.

# %% [markdown] exercise="direct_answer" level="core" minutes=4
# `direct_answer` takes the `ToolMessage`s of one step, and decides whether they end the run. It is
# too eager. Repair it: if **every** result succeeded and came from a `return_direct` tool, return
# their texts in order, joined by newlines. Otherwise, or if there are no results, return `None`.
# An error result may name a tool that does not exist.

# %% [markdown] tags=["hint"]
# The starter looks for one reason to end the run. Look for one reason to carry on.

# %% [markdown] tags=["hint"]
# Return `None` at the first result whose `status` is `"error"` or whose tool is not direct. Test
# the status first. Join the texts after the loop.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# for result in results:
#     if ____ or not by_name[result.name].return_direct:
#         return None
# return "\n".join(____) if results else None
# ```


# %% tags=["starter"]
def direct_answer(results, by_name):
    for result in results:
        if by_name[result.name].return_direct:
            return result.text
    return None


# %% tags=["solution"]
def direct_answer(results, by_name):
    for result in results:
        if result.status == "error" or not by_name[result.name].return_direct:
            return None
    return "\n".join(result.text for result in results) if results else None


# %% [markdown] tags=["explanation"]
# Testing the status first means that an invented name is never looked up. The
# usual wrong turn is to look for "Error" in the text, when `status` is there for your code to read.

# %% [markdown]
# ## The parts make a loop that you can keep
#
# There are now three ways for a run to end. The code that calls your loop needs to know which.
#
# | `stop_reason` | When | `answer` |
# |---|---|---|
# | `"answered"` | a reply has no calls, in either list | the reply's text |
# | `"direct"` | a step's results meet the rule of `direct_answer` | their texts |
# | `"step_limit"` | neither, after `max_steps` requests | your own sentence, saying that it stopped |

# %% [markdown] exercise="run_loop" level="core" minutes=11
# Write the whole loop. Call the functions that you wrote above, or write their work out again here.
#
# - Refuse duplicate names as `index_tools` does, before any request.
# - Offer the model the tools, and continue `history` without changing the caller's list.
# - Answer each call once, by the rules of `answer_call`, even in the last step.
# - Return a dict of `"stop_reason"` and `"answer"`, as in the table, and `"messages"`: the whole
#   history, with every reply and result.

# %% [markdown] tags=["hint"]
# Start from `naive_loop`. Its dict, its `while`, its test for calls and its `invoke` of a tool each
# need replacing, and there are two new ways to end.

# %% [markdown] tags=["hint"]
# In `for _ in range(max_steps)`: ask, append the reply, gather both lists of calls, return if there
# are none, add all the results, then try `direct_answer`. The step limit's `return` goes after the
# loop.

# %% [markdown] tags=["hint"]
# With your three functions passing, fill in the gaps.
#
# ```python
# by_name = index_tools(tools)
# model = model.bind_tools(tools)
# messages = list(history)
# for _ in range(max_steps):
#     reply = model.invoke(messages)
#     messages.append(reply)
#     calls = ____
#     if not calls:
#         return {"stop_reason": "answered", "answer": reply.text, "messages": messages}
#     results = [____ for call in calls]
#     messages += results
#     direct = direct_answer(results, by_name)
#     if direct is not None:
#         return ____
# return ____
# ```


# %% tags=["starter"]
def run_loop(model, tools, history, max_steps=10):
    model = model.bind_tools(tools)
    messages = list(history)
    # This is one request. Make it a loop.
    reply = model.invoke(messages)
    messages.append(reply)
    return {"stop_reason": "answered", "answer": reply.text, "messages": messages}


# %% tags=["solution"]
def run_loop(model, tools, history, max_steps=10):
    by_name = {}
    for each in tools:
        if each.name in by_name:
            raise ValueError(f"Two tools are called {each.name!r}. Rename one of them.")
        by_name[each.name] = each

    def result_of(call):
        if call["type"] == "invalid_tool_call":
            return error_result(call, "the arguments were not valid JSON. Send the call again.")
        if call["name"] not in by_name:
            return error_result(call, f"no such tool. Use one of: {', '.join(by_name)}.")
        try:
            return by_name[call["name"]].invoke(call)
        except ValidationError as error:
            return error_result(call, f"bad arguments. {argument_problems(error)}")
        except Exception:
            log.exception("Tool %s failed", call["name"])
            return error_result(call, "the tool failed, and its outcome is unknown. Do not retry.")

    model = model.bind_tools(tools)
    messages = list(history)
    for _ in range(max_steps):
        reply = model.invoke(messages)
        messages.append(reply)
        calls = reply.tool_calls + reply.invalid_tool_calls
        if not calls:
            return {"stop_reason": "answered", "answer": reply.text, "messages": messages}
        results = [result_of(call) for call in calls]
        messages += results
        if all(r.status == "success" and by_name[r.name].return_direct for r in results):
            answer = "\n".join(result.text for result in results)
            return {"stop_reason": "direct", "answer": answer, "messages": messages}
    answer = "Sorry, I stopped before I could finish. Please ask one thing at a time."
    return {"stop_reason": "step_limit", "answer": answer, "messages": messages}


# %% [markdown] tags=["explanation"]
# Every exit comes when no call is waiting, so the history is always valid. The
# usual wrong turn is to return from inside the loop over the calls, which strands the rest. The
# parts are written out so that this cell runs alone; calling your own three functions is shorter.

# %% [markdown]
# ## Put your loop to work
#
# When the check passes, paste this into a new cell. The model makes two mistakes before it finds
# its way, and your loop carries it through.
#
# ```python
# clumsy = scripted_model({"name": "find_order", "args": {}}, cut_off, *restock_replies)
# run = run_loop(clumsy, shop_tools, [HumanMessage(restock_question)])
# show(run["messages"])
# print(run["stop_reason"], "→", run["answer"])
# ```
#
# Then give it the real model. This question is in the recording; when you are live, ask your own.
#
# ```python
# asked = HumanMessage("Are the Glass Teapot and the Copper Kettle in stock?")
# show(run_loop(chat_model(), shop_tools, [asked]))
# ```
#
# To use the loop elsewhere, copy your functions with `error_result`, `argument_problems`, `log` and
# their imports. None of them needs this course. Some gaps remain. A tool that hangs still hangs
# the run (lesson 10 adds timeouts). A `ValidationError` from inside a tool is still blamed on the
# model. An empty reply counts as an answer, and an exception from `model.invoke` reaches your
# caller. Lesson 09 introduces `run_tools`: this loop, with those gaps closed.
#
# ## Key points
#
# - The loop asks the model, answers its calls, and asks again.
# - Every call gets exactly one result, including those in `invalid_tool_calls`.
# - A model's mistake becomes a result that it can act on. An unexpected exception goes to the log.
#   Your own mistake, such as a duplicate name, raises.
# - Pass the whole call and keep the tool's message, so that status and artifact survive.
# - Limit the steps. Stop only when every call has its result, and say why you stopped.
# - Honour `return_direct` only when every result of the step is direct, and succeeded.
