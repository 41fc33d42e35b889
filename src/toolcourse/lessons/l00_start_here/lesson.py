# %% [markdown] needs=""
# # Start here
#
# You have joined a small online shop that sells tea and kitchenware. The owner wants an assistant
# that answers customers' questions, and a language model seems just the thing. But the model has
# never seen the shop's database.
#
# After this lesson you will be able to:
#
# - say what a **tool** is, and who runs it;
# - use `check` and `hint` on an exercise;
# - tell a recorded, a scripted and a live model apart.
#
# Click the cell below and press **Shift+Enter**, which runs it and moves to the next. It is also
# your set-up check: if it prints `Ready`, you have all you need. If it does not, run
# `toolcourse doctor` in a terminal (**File ▸ New ▸ Terminal**).

# %%
import sqlite3
from contextlib import closing

from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain_core.tools import tool

from toolcourse import chat_model, check, hint, scripted_model, show
from toolcourse.practice import shop_db

print("Ready")

# %% [markdown]
# ## A model cannot see your data
#
# A language model takes text and writes text. `invoke` sends it a question, and `show` draws the
# reply. What can it say about our stock?

# %%
model = chat_model()
question = "How many of the Stoneware Mug do we have in stock?"

show(model.invoke(question))

# %% [markdown]
# It cannot know. In the recording it admits as much; at other times a model makes a number up.
#
# ## A tool lets it ask
#
# A **tool** is a function that you offer to a model, with a name and a description that tell the
# model what it is for. The `@tool` line makes one. This one looks in the shop's database, whose
# products and people are all fictional. You do not need to follow the SQL yet.


# %%
@tool
def stock_level(product: str) -> str:
    """Look up how many of a product the shop has in stock."""
    with closing(sqlite3.connect(shop_db())) as db:
        row = db.execute("SELECT stock FROM products WHERE name = ?", [product]).fetchone()
    return f"{row[0]} in stock" if row else "No product has that name."


# %% [markdown]
# Now ask the same model the same question, through an **agent**: a loop that passes messages
# between a model and its tools. The limit lets it ask the model four times at most.

# %%
limit = ModelCallLimitMiddleware(run_limit=4)
agent = create_agent(model, tools=[stock_level], middleware=[limit])

show(agent.invoke({"messages": [question]}))

# %% [markdown]
# Read the recorded conversation from the top. The model's first reply is no answer: it is a
# **tool call**, a request to run `stock_level` with an argument that the model chose. The agent ran
# the function on your computer and sent back the result, and only then did the model answer.
#
# ```mermaid
# sequenceDiagram
#     participant M as Model
#     participant Y as Your program
#     participant T as stock_level
#     Y->>M: the question, and a description of the tool
#     M->>Y: a tool call
#     Y->>T: runs the function
#     T->>Y: "37 in stock"
#     Y->>M: everything so far, and the result
#     M->>Y: the answer
# ```
#
# **The model never runs your tool. It asks, and your code decides.** The rest of the course is
# about that: describing tools so that a model asks for the right thing, and writing them so that
# no harm is done when it does not. In lesson 08 you will write the loop yourself.
#
# ## `check` tells you where you stand
#
# An exercise is a task, a cell for you to edit, and a `check` cell. The check tries your code on
# several inputs and names the first thing to mend. It sees only what you have **run**, so run your
# cell after every edit.

# %% [markdown] exercise="gift_wrap_cost" level="core" minutes=2
# Gift wrapping costs 2.50 euros for each item. Replace the `...` with a line that returns the cost
# as a number. Run the cell, then run the check below it.

# %% [markdown] tags=["hint"]
# One item costs 2.50. The number of items is in the argument `items`.

# %% [markdown] tags=["hint"]
# Multiply with `*`, and hand the result back with `return`.

# %% [markdown] tags=["hint"]
# Put this in place of the `...`, indented as it was, and fill in the price.
#
# ```python
# return items * ____
# ```


# %% tags=["starter"]
@tool
def gift_wrap_cost(items: int) -> float:
    """Work out the cost in euros of gift wrapping a number of items."""
    ...


# %% tags=["solution"]
@tool
def gift_wrap_cost(items: int) -> float:
    """Work out the cost in euros of gift wrapping a number of items."""
    return items * 2.50


# %% [markdown] tags=["explanation"]
# The body of a tool is ordinary Python. The usual wrong turn is to `print` the
# cost: you would see it, but a model is sent only what the function returns.

# %% [markdown]
# When you are stuck, ask for a hint. Each run of the cell gives away more: first a nudge, then what
# to use, then nearly the answer. For other exercises, add a cell with the **+** button and type
# the `hint(...)` line that the check suggests.

# %%
hint("gift_wrap_cost")

# %% [markdown] exercise="free_delivery" level="core" minutes=2
# Some exercises hand you code with a fault in it. Delivery is free for orders of 50 euros or more,
# but a customer says that this tool got it wrong. Run both cells as they are, read what the check
# **called**, what it **expected** and what it **got**, and then repair the tool.

# %% [markdown] tags=["hint"]
# Look at the total in the case that fails. What does the task say about that amount?

# %% [markdown] tags=["hint"]
# `>` means more than. Python has another comparison for more than or equal to.

# %% [markdown] tags=["hint"]
# Add one character.
#
# ```python
# return order_total >_ 50
# ```


# %% tags=["starter"]
@tool
def free_delivery(order_total: float) -> bool:
    """Say whether an order of this many euros is delivered free."""
    return order_total > 50


# %% tags=["solution"]
@tool
def free_delivery(order_total: float) -> bool:
    """Say whether an order of this many euros is delivered free."""
    return order_total >= 50


# %% [markdown] tags=["explanation"]
# "50 or more" includes 50. The usual wrong turn is `> 49`, which mends the one
# case and gives free delivery at 49.99. A model repeats a tool's wrong result as confidently as a
# right one, so the edges are yours to test.

# %% [markdown]
# Exercises are marked **core** or **stretch**. A lesson is finished when its core exercises pass,
# and no later cell depends on your answers. Worked answers are in the `solutions` folder, beside
# `notebooks`, unless your workshop has left them out.
#
# ## Every reply says where it came from
#
# You gave no key and downloaded no model, so who answered above? Look at the label beside
# **Model**. The course has three kinds:
#
# | Kind | Its replies | Used for |
# |---|---|---|
# | **Recorded** | A real model gave them to these exact requests, and they are replayed unedited | The demonstrations, by default |
# | **Scripted** | They are written out in the cell, and no model is involved | Checks, and faults staged on purpose |
# | **Live** | A real model writes them now | Your own questions |
#
# A scripted model gives its replies in order, whatever you ask.

# %%
parrot = scripted_model("Forty-two.")

show(parrot.invoke("Do you sell teapots?"))

# %% [markdown]
# A recording holds only the requests that the lessons make. Ask anything else, or change a tool in
# a demonstration, and you are told what differs. You never get an invented reply.

# %%
from toolcourse.models import NoRecording, recorded_model

try:
    recorded_model().invoke("How many of the Glass Teapot do we have in stock?")
except NoRecording as error:
    print(error)

# %% [markdown]
# You can do the whole course on recordings. They come from SmolLM2-1.7B, a model small enough for
# a laptop, and it makes mistakes that you will learn from. Its set-up adds a few instructions to
# every request that offers tools: how to write a call and, after a result, to answer in a plain
# sentence, or to correct the call if the result starts with `Error`.
#
# To go live, run `toolcourse model` in a terminal. It sets up a free model on your own computer,
# and asks before it downloads anything. Lesson 07 shows how to use a hosted model instead. A live
# model words things its own way, so where a lesson says "in the recording", expect differences.
#
# ## Key points
#
# - A model knows nothing of your data. A tool is a function that it can ask you to run.
# - The model writes the call, your program runs it, and the model reads the result.
# - Edit, run your cell, then run `check`. Use `hint` when you are stuck.
# - `show` labels each reply as recorded, scripted or live.
