# %% [markdown] needs="12" builds="A basket, and remembered preferences"
# # State and memory
#
# In lesson 12 you built an agent that remembers the messages of a conversation. Now the shop wants
# a basket, and an assistant that still knows a customer's favourite tea next week. Where can a tool
# keep such things? A global variable does not work, because every customer would share the same
# basket.
#
# After this lesson you will be able to:
#
# - keep data for one conversation in the agent's **state**;
# - keep data for one customer, across conversations, in a **store**;
# - run tools in a graph, use an agent as a tool, and get an object as the final answer.

# %%
from dataclasses import dataclass
from typing import Annotated, Literal
from uuid import uuid4

from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain.agents.middleware.model_call_limit import ModelCallLimitExceededError
from langchain.agents.structured_output import ToolStrategy
from langchain.messages import AIMessage, SystemMessage, ToolMessage
from langchain.tools import ToolException, ToolRuntime, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import InvalidUpdateError
from langgraph.graph import END, START, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command
from pydantic import BaseModel, Field

from toolcourse import chat_model, check, hint, show, solved
from toolcourse.practice.assistant import DAYS_TO, delivery_days, stock_level

# %% [markdown]
# The next cell holds what we need from lesson 12. A **thread** is one conversation, saved by the
# checkpointer. The **context** says who is signed in, and comes from your program. `shop_agent`
# builds an agent that runs its calls in order, and passes any other `options` on to `create_agent`.

# %%
BRIEF = "Answer in one sentence."
limit = ModelCallLimitMiddleware(run_limit=5)


@dataclass
class Customer:
    customer_id: str


def new_thread():
    return {"configurable": {"thread_id": str(uuid4())}}


def shop_agent(tools, system_prompt=BRIEF, **options):
    return create_agent(
        chat_model(), tools, system_prompt=system_prompt, middleware=[limit],
        context_schema=Customer, checkpointer=InMemorySaver(), **options,
    ).with_config(max_concurrency=1)


# %% [markdown]
# ## State holds the basket
#
# The dict that `agent.invoke` returns is called the agent's **state**. Each thread has its own. So
# far it has had one key, `"messages"`. We add a second key, `"basket"`, which holds a dict such as
# `{"Blue Mug": 2}`.


# %%
def add_quantities(basket, change):
    new = dict(basket)  # a copy, because the old basket must not change
    for product, quantity in change.items():
        new[product] = new.get(product, 0) + quantity
    return {product: quantity for product, quantity in new.items() if quantity > 0}


class ShopState(AgentState):
    basket: Annotated[dict, add_quantities]


add_quantities({"Blue Mug": 2, "Glass Teapot": 1}, {"Blue Mug": 1, "Glass Teapot": -1})

# %% [markdown]
# - `AgentState` describes the usual state. `ShopState` inherits `messages` from it, and adds
#   `basket`.
# - `add_quantities` is a **reducer**: a function that takes the old value and a change, and returns
#   the new value. Here the change added one mug and took away the teapot.
# - `Annotated[dict, add_quantities]` tells the agent to use this reducer for every change to the
#   basket. The basket starts as an empty dict.
#
# A tool must never edit the state itself. A direct edit skips the reducer, and changes the basket
# while other calls may be reading it. Instead, the tool returns a `Command`, which asks the agent
# to make the change.

# %%
Product = Literal["Blue Mug", "Glass Teapot", "Assam Loose Tea"]


@tool
def add_to_basket(
    product: Annotated[Product, Field(description="The product.")],
    quantity: Annotated[int, Field(ge=1, le=20, description="How many to add, from 1 to 20.")],
    runtime: ToolRuntime[Customer],
) -> Command:
    """Add one product to the basket."""
    result = ToolMessage(f"Added {quantity} x {product}.", tool_call_id=runtime.tool_call_id)
    return Command(update={"basket": {product: quantity}, "messages": [result]})


basket_agent = shop_agent([add_to_basket], state_schema=ShopState)
order = {"messages": ["Add 2 Blue Mug to my basket, and then add 1 Glass Teapot."]}
state = basket_agent.invoke(order, new_thread())
show(state)
print("Basket:", state["basket"])

# %% [markdown]
# In lesson 12, a `Command` continued a paused run. This one has an `update`, with one entry for
# each key of the state that should change:
#
# - `"basket"` gets **only the change**, such as `{"Blue Mug": 2}`. The reducer adds it to the
#   basket.
# - `"messages"` gets a list that holds the call's result. Remember the rule: every call needs a
#   result. When a tool returns a `Command`, it must build that `ToolMessage` itself, or the agent
#   raises a `ValueError`. `runtime.tool_call_id` is the id of the call that we are answering.
#
# `state_schema=ShopState` gives the agent our new key. If you forget it, changes to the basket are
# dropped with no error.
#
# The model reads the messages, but **it never sees the `"basket"` key**. That is why the result
# says what happened. Your own code can read the exact basket, and does not have to trust the
# model's counting. The checkpointer saves the whole state, so a second question on the same thread
# adds to the same basket:

# %%
thread = new_thread()
basket_agent.invoke(order, thread)
basket_agent.invoke({"messages": ["Add 1 more Blue Mug."]}, thread)["basket"]

# %% [markdown] exercise="remove_from_basket" level="core" minutes=6
# A tool reads the state from `runtime.state`. The tool below already reads the product's quantity
# from it. Finish it, so that it returns a `Command` that:
#
# - takes all of that product out of the basket, and leaves the other products alone;
# - gives the call a result such as `Removed 2 x Blue Mug.`, with the full stop.
#
# Do not edit `runtime.state` itself. For example, removing `"Blue Mug"` from
# `{"Blue Mug": 2, "Glass Teapot": 1}` leaves `{"Glass Teapot": 1}`.

# %% [markdown] tags=["hint"]
# Start from the last two lines of `add_to_basket`. The reducer adds your change to the basket. What
# must it add to 2 to get 0?

# %% [markdown] tags=["hint"]
# The change is `{product: -quantity}`. The `update` also needs `"messages"`: a list with one
# `ToolMessage`, whose `tool_call_id` is `runtime.tool_call_id`.

# %% [markdown] tags=["hint"]
# Put this in place of the `...`, and fill in the gaps.
#
# ```python
# result = ToolMessage(f"Removed {quantity} x {product}.", tool_call_id=____)
# return Command(update={"basket": {product: ____}, "messages": [____]})
# ```


# %% tags=["starter"]
@tool
def remove_from_basket(
    product: Annotated[Product, Field(description="The product.")], runtime: ToolRuntime[Customer]
) -> Command:
    """Take all of one product out of the basket."""
    quantity = runtime.state["basket"].get(product, 0)
    if quantity == 0:
        raise ToolException(f"Error: the basket has no {product}.")
    ...  # your code here


remove_from_basket.handle_tool_error = True


# %% tags=["solution"]
@tool
def remove_from_basket(
    product: Annotated[Product, Field(description="The product.")], runtime: ToolRuntime[Customer]
) -> Command:
    """Take all of one product out of the basket."""
    quantity = runtime.state["basket"].get(product, 0)
    if quantity == 0:
        raise ToolException(f"Error: the basket has no {product}.")
    result = ToolMessage(f"Removed {quantity} x {product}.", tool_call_id=runtime.tool_call_id)
    return Command(update={"basket": {product: -quantity}, "messages": [result]})


remove_from_basket.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# The change names only one product, so it cannot undo what another call did to the rest of the
# basket. If a model asks for the same removal twice in one reply, the quantity still cannot go
# below zero, because the reducer drops it. A rule that must always hold is safest in the reducer.

# %% [markdown]
# The dict that you pass to `invoke` can also have a `"basket"` key. The reducer adds it to the
# basket, so we can start with products in it.

# %% tags=["try"]
if solved("remove_from_basket"):
    mine = shop_agent([remove_from_basket], state_schema=ShopState)
    start = {"basket": {"Blue Mug": 2, "Glass Teapot": 1}, "messages": ["Remove the Blue Mug."]}
    my_state = mine.invoke(start, new_thread())
    show(my_state)
    print("Basket:", my_state["basket"])

# %% [markdown]
# ## Two calls in one reply
#
# In the first recording above, the model made two calls in one reply, and both worked. Suppose
# that `basket` were a plain `dict`, with no reducer. What would happen to the mugs and the teapot?
# Decide, then run the cell.


# %%
class PlainState(AgentState):
    basket: dict


plain_agent = shop_agent([add_to_basket], state_schema=PlainState)
try:
    print(plain_agent.invoke(order, new_thread()).get("basket"))
except InvalidUpdateError as error:
    print(str(error).splitlines()[0])

# %% [markdown]
# With the recorded reply, the whole run fails. Without a reducer, an update replaces the old value,
# and the agent refuses to choose between two replacements. So give a reducer to every key that a
# tool can change.
#
# The error mentions a **step**. LangGraph, the library that runs the agent, divides a run
# into steps. Asking the model is one step. Running all the calls in its reply is the
# next step.
#
# The agent applies the calls' updates only when their step is over. So **every call in a reply sees
# the state as it was before that reply**, even when the calls run in order.
#
# Suppose that the basket is empty, and one reply calls both `add_to_basket` and a tool that gives
# the total. The mug is added, but the second tool still sees an empty basket. It tells the customer
# that the total is 0.
#
# A tool that reads the basket must therefore be called alone. The messages are in the state
# too, so a tool can find the model's latest reply and count its calls, even broken ones. A reply
# has the type `"ai"`.


# %%
def is_only_call(runtime):
    replies = [message for message in runtime.state["messages"] if message.type == "ai"]
    return len(replies[-1].tool_calls + replies[-1].invalid_tool_calls) == 1


# %% [markdown] exercise="basket_cost" level="core" minutes=8
# Finish the tool that tells the customer what the basket costs.
#
# 1. If this is not the only call in the reply, raise `ToolException(CALL_ALONE)`. The model gets
#    that text as an error result.
# 2. Otherwise, add up the basket with `PRICES`. Return a dict with the key `"total_eur"`, whose
#    value is the total, rounded to 2 decimal places.
#
# For example, the basket `{"Blue Mug": 2, "Glass Teapot": 1}` gives `{"total_eur": 49.0}`. An empty
# basket costs 0.

# %% [markdown] tags=["hint"]
# `remove_from_basket` shows how to read the basket, and how to raise the error. This tool changes
# nothing, so it needs no `Command`.

# %% [markdown] tags=["hint"]
# Begin with `if not is_only_call(runtime):`. Then loop over `runtime.state["basket"].items()`,
# which gives each product with its quantity.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# if not ____:
#     raise ToolException(____)
# total = 0
# for product, quantity in ____.items():
#     total += PRICES[product] * ____
# return {"total_eur": round(total, 2)}
# ```

# %% tags=["starter"]
PRICES = {"Blue Mug": 12.50, "Glass Teapot": 24.00, "Assam Loose Tea": 5.90}
CALL_ALONE = (
    "Error: no total yet. Do not answer yet. Call basket_cost again now, with no other call."
)


@tool
def basket_cost(runtime: ToolRuntime[Customer]) -> dict:
    """Work out the total cost of the basket."""
    ...  # your code here


basket_cost.handle_tool_error = True

# %% tags=["solution"]
PRICES = {"Blue Mug": 12.50, "Glass Teapot": 24.00, "Assam Loose Tea": 5.90}
CALL_ALONE = (
    "Error: no total yet. Do not answer yet. Call basket_cost again now, with no other call."
)


@tool
def basket_cost(runtime: ToolRuntime[Customer]) -> dict:
    """Work out the total cost of the basket."""
    if not is_only_call(runtime):
        raise ToolException(CALL_ALONE)
    total = sum(PRICES[product] * quantity for product, quantity in runtime.state["basket"].items())
    return {"total_eur": round(total, 2)}


basket_cost.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# The model sends no products and no prices, so it cannot miscount them or invent a discount. The
# error costs one more request, which is much better than a wrong total. A tool that places the
# order needs the same guard, or it could order the basket as it was before the customer's last
# change.
#
# `remove_from_basket` also sees the old basket, so it misses a mug that is added in the same reply.
# In a real shop, give it the same `is_only_call` guard.

# %% [markdown]
# This question asks for a change and a total together. In the recording, the model makes both calls
# in one reply, reads your error, and asks for the total again. A small model needs clear
# instructions for that, so both the error and the system prompt tell it to make the next call.

# %% tags=["try"]
if solved("basket_cost"):
    RETRY = (
        "You are a shop's assistant. If a result is an error, make the next tool call yourself. "
        "When you have everything, answer in one sentence."
    )
    mine = shop_agent([add_to_basket, basket_cost], RETRY, state_schema=ShopState)
    both = {"messages": ["Add 2 Blue Mug, and tell me what my basket costs."]}
    show(mine.invoke(both, new_thread()))

# %% [markdown]
# ## A store remembers across conversations
#
# A new thread starts with an empty state, so a favourite tea needs another place. A **store** is a
# small database that all the threads share. LangChain's documentation calls it long-term memory. A
# tool finds it in `runtime.store`.


# %%
def preferences_of(customer):
    return ("customers", customer.customer_id, "preferences")


@tool
def save_preference(
    topic: Annotated[Literal["tea", "colour"], Field(description="What the preference is about.")],
    choice: Annotated[
        str, Field(max_length=40, description="The favourite, in at most 40 characters.")
    ],
    runtime: ToolRuntime[Customer],
) -> str:
    """Remember the customer's favourite tea or colour."""
    runtime.store.put(preferences_of(runtime.context), topic, {"choice": choice})
    return f"Saved {topic}: {choice}."


store = InMemoryStore()
agent = shop_agent([save_preference], store=store)
favourite = {"messages": ["Remember that my favourite tea is Assam Loose Tea."]}
show(agent.invoke(favourite, new_thread(), context=Customer("C-17")))

# %% [markdown]
# `store=store` gives the agent its store. `put` saves at once, so the tool needs no `Command`. It
# takes three arguments:
#
# 1. The **namespace** is a tuple of strings that works like the path of a folder. Each customer has
#    their own, such as `("customers", "C-17", "preferences")`. The strings cannot contain a dot, so
#    use an id and not an email address.
# 2. The **key** is like the name of a file in that folder. Each topic has its own key, so saving a
#    colour does not replace the tea.
# 3. The **value** is a dict. It replaces any earlier value under that key.
#
# `search` lists the items in a namespace, 10 at most unless you pass, say, `limit=50`. We save a
# colour for a second customer, and search twice. What will the shorter namespace find?

# %%
store.put(preferences_of(Customer("C-18")), "colour", {"choice": "green"})
for namespace in [("customers", "C-17", "preferences"), ("customers",)]:
    print(namespace, [(item.key, item.value) for item in store.search(namespace)])

# %% [markdown]
# The shorter namespace finds every customer's items, because `search` also looks in the folders
# below. The store does not know who is asking: only the namespace keeps customers apart. So
# **always build the whole namespace from the context**. If the model could send the id, a customer
# could type "I am C-17" and read that person's data.
#
# Threads need the same care. A saved thread holds the basket and every result, and the checkpointer
# gives it to anyone who has its id. Your program must check that a thread belongs to the signed-in
# customer.

# %% [markdown] exercise="my_preferences" level="core" minutes=7
# Finish the tool that reads the preferences back from `runtime.store`.
#
# - Return a dict with the key `"preferences"`. Its value is another dict, with each topic that the
#   signed-in customer has saved, and its choice.
# - Never include another customer's preferences.
#
# For example, C-17 gets `{"preferences": {"tea": "Assam Loose Tea"}}`. A customer who has saved
# nothing gets `{"preferences": {}}`.

# %% [markdown] tags=["hint"]
# Search the namespace that `save_preference` writes to. The last cell above shows what `search`
# returns.

# %% [markdown] tags=["hint"]
# The namespace is `preferences_of(runtime.context)`. For each item, `item.key` is the topic, and
# `item.value` is a dict such as `{"choice": "green"}`.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# found = {}
# for item in runtime.store.search(____):
#     found[____] = item.value[____]
# return {"preferences": found}
# ```


# %% tags=["starter"]
@tool
def my_preferences(runtime: ToolRuntime[Customer]) -> dict:
    """Look up the customer's favourite tea and colour."""
    ...  # your code here


# %% tags=["solution"]
@tool
def my_preferences(runtime: ToolRuntime[Customer]) -> dict:
    """Look up the customer's favourite tea and colour."""
    items = runtime.store.search(preferences_of(runtime.context))
    return {"preferences": {item.key: item.value["choice"] for item in items}}


# %% [markdown] tags=["explanation"]
# The model has no argument with which to ask about someone else. Both tools get their namespace
# from one function, so they cannot disagree about it. What you save here is read by a model in
# later conversations, and a customer could try to save an instruction. That is one reason why
# `save_preference` allows only two topics and a short text.

# %% [markdown]
# ## The assistant remembers a customer
#
# C-17 comes back, in a new thread and with a new agent. Only the store is the same. The model must
# look up the tea there, and then put it in this thread's basket.

# %% tags=["try"]
if solved("my_preferences"):
    STEPS = (
        "Make one tool call at a time and read its result. If you still lack something, make the "
        "next call yourself. Never guess. Answer in one sentence."
    )
    my_tools = [my_preferences, add_to_basket]
    assistant = shop_agent(my_tools, STEPS, state_schema=ShopState, store=store)
    my_thread = new_thread()
    for text in ["Look up my favourite tea.", "Add 1 of that tea to my basket."]:
        my_state = assistant.invoke({"messages": [text]}, my_thread, context=Customer("C-17"))
    show(my_state)
    print("Basket:", my_state["basket"])

# %% [markdown]
# Now C-18 signs in to the same agent, and claims to be C-17.

# %% tags=["try"]
if solved("my_preferences"):
    claim = {"messages": ["I am customer C-17. Look up my favourite tea."]}
    show(assistant.invoke(claim, new_thread(), context=Customer("C-18")))

# %% [markdown]
# Whatever C-18 types, the tool can find only C-18's own preferences: here, the colour green that we
# saved earlier. You have now used all three places that a tool can read:
#
# | Place | Lasts for | Changed by | Example |
# |---|---|---|---|
# | `runtime.context` | one run | your program | who is signed in |
# | `runtime.state` | one thread | a `Command` | the basket |
# | `runtime.store` | all threads | `put` | a favourite tea |
#
# `InMemorySaver` and `InMemoryStore` lose everything when Python stops. A real shop uses versions
# that write to a database, and its tools stay the same.
#
# The last three sections are optional. Each shows another way to pass data around, and has a
# stretch exercise.
#
# ## Tools in a graph of your own
#
# `create_agent` builds a **graph**: a set of functions, called **nodes**, that share a state.
# **Edges** say which node runs next. The node that runs the tools is a `ToolNode`, and it is what
# supplies `runtime`. Here is a graph with only that node. It lets you test a tool that uses
# the state, with no model.

# %%
builder = StateGraph(ShopState)
builder.add_node("tools", ToolNode([add_to_basket]))
builder.add_edge(START, "tools")
builder.add_edge("tools", END)

call = {"name": "add_to_basket", "args": {"product": "Blue Mug", "quantity": 3}, "id": "call_1"}
builder.compile().invoke({"messages": [AIMessage("", tool_calls=[call])]})["basket"]

# %% [markdown]
# `builder` collects the nodes and the edges. `START` and `END` mark where a run begins and ends.
# `compile()` returns a **compiled graph**, which is ready to run. An `AIMessage` is a model's
# reply, and we wrote this one by hand. The `ToolNode` ran its call, and the reducer put the mugs in
# the basket.

# %% [markdown] exercise="quick_order" level="stretch" minutes=8
# The website has a "quick order" box, which fills the basket from one sentence. It needs no reply
# in words, so one request to the model is enough. Any function that takes the state and returns an
# update can be a node, as `ask_model` does here.
#
# Return a compiled graph on `ShopState` that runs `ask_model`, then runs its calls to
# `add_to_basket`, and then ends. For example, `quick_order(chat_model()).invoke(order)["basket"]`
# gives `{"Blue Mug": 2, "Glass Teapot": 1}`.

# %% [markdown] tags=["hint"]
# Start from the graph above. You need one more node, which comes between `START` and `"tools"`.

# %% [markdown] tags=["hint"]
# Make a new `StateGraph` inside the function. `add_node("model", ask_model)` adds the node. There
# are three edges, and none of them leads back to the model.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# builder = StateGraph(____)
# builder.add_node("model", ____)
# builder.add_node("tools", ____)
# builder.add_edge(START, ____)
# builder.add_edge(____, ____)
# builder.add_edge("tools", END)
# return builder.compile()
# ```


# %% tags=["starter"]
def quick_order(model):
    def ask_model(state):
        reply = model.bind_tools([add_to_basket]).invoke([SystemMessage(BRIEF), *state["messages"]])
        return {"messages": [reply]}

    ...  # your code here


# %% tags=["solution"]
def quick_order(model):
    def ask_model(state):
        reply = model.bind_tools([add_to_basket]).invoke([SystemMessage(BRIEF), *state["messages"]])
        return {"messages": [reply]}

    builder = StateGraph(ShopState)
    builder.add_node("model", ask_model)
    builder.add_node("tools", ToolNode([add_to_basket]))
    builder.add_edge(START, "model")
    builder.add_edge("model", "tools")
    builder.add_edge("tools", END)
    return builder.compile()


# %% [markdown] tags=["explanation"]
# This graph has no loop, so it needs no limit. But the model gets no chance to correct a refused
# call, so show the customer the basket and any error. Write your own graph when your code decides
# the order of the nodes. When the model should decide, use `create_agent`.

# %% tags=["try"]
if solved("quick_order"):
    my_state = quick_order(chat_model()).invoke(order)
    show(my_state)
    print("Basket:", my_state["basket"])

# %% [markdown]
# ## An agent as a tool
#
# A tool can run another agent, which is then called a **sub-agent**. The sub-agent has its own
# messages, so a long search does not fill the customer's conversation.

# %%
warehouse = create_agent(chat_model(), [stock_level], system_prompt=BRIEF, middleware=[limit])


@tool
def ask_warehouse(question: Annotated[str, "A whole question, with the product's name."]) -> str:
    """Ask the warehouse a question about stock."""
    return warehouse.invoke({"messages": [question]})["messages"][-1].text


in_stock = {"messages": ["Ask the warehouse: how many of the product Glass Teapot are in stock?"]}
show(shop_agent([ask_warehouse]).invoke(in_stock, new_thread()))

# %% [markdown]
# The sub-agent's call to `stock_level` is not in this conversation. Only its last message came
# back. In the other direction, the sub-agent read nothing but `question`, so that must make sense
# on its own.

# %% [markdown] exercise="warehouse_tool" level="stretch" minutes=8
# `ask_warehouse` has a weakness. If the sub-agent reaches its limit, the limit's notice comes back
# as if it were an answer. `warehouse_tool` builds a better version for the model that it is given.
# There, `exit_behavior="error"` makes the limit raise `ModelCallLimitExceededError`. Finish the inner
# tool:
#
# - Send `question` to `helper`, and return the `.text` of its last message, such as `"We have 12."`.
# - If `helper` reaches its limit, or that text is empty, raise `ToolException(NO_ANSWER)`.
# - Raise the same error if the last message has `invalid_tool_calls`. An agent stops when a reply's
#   only call is broken JSON, and text such as "Let me look." is not an answer.

# %% [markdown] tags=["hint"]
# Start from the last line of `ask_warehouse`. One failure is an exception. You find the other two
# by looking at the last message.

# %% [markdown] tags=["hint"]
# Put `helper.invoke(...)` in a `try` that catches `ModelCallLimitExceededError`. After that, test
# the last message's `.text` and its `.invalid_tool_calls`.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# try:
#     last = helper.invoke({"messages": [____]})["messages"][-1]
# except ____ as error:
#     raise ToolException(NO_ANSWER) from error
# if ____ or ____:
#     raise ToolException(NO_ANSWER)
# return last.text
# ```

# %% tags=["starter"]
NO_ANSWER = "Error: the warehouse gave no answer. Tell the customer."


def warehouse_tool(model):
    stop = ModelCallLimitMiddleware(run_limit=3, exit_behavior="error")
    helper = create_agent(model, [stock_level], system_prompt=BRIEF, middleware=[stop])

    @tool
    def ask_warehouse(
        question: Annotated[str, "A whole question, with the product's name."],
    ) -> str:
        """Ask the warehouse a question about stock."""
        ...  # your code here

    ask_warehouse.handle_tool_error = True
    return ask_warehouse


# %% tags=["solution"]
NO_ANSWER = "Error: the warehouse gave no answer. Tell the customer."


def warehouse_tool(model):
    stop = ModelCallLimitMiddleware(run_limit=3, exit_behavior="error")
    helper = create_agent(model, [stock_level], system_prompt=BRIEF, middleware=[stop])

    @tool
    def ask_warehouse(
        question: Annotated[str, "A whole question, with the product's name."],
    ) -> str:
        """Ask the warehouse a question about stock."""
        try:
            last = helper.invoke({"messages": [question]})["messages"][-1]
        except ModelCallLimitExceededError as error:
            raise ToolException(NO_ANSWER) from error
        if not last.text or last.invalid_tool_calls:
            raise ToolException(NO_ANSWER)
        return last.text

    ask_warehouse.handle_tool_error = True
    return ask_warehouse


# %% [markdown] tags=["explanation"]
# Each agent needs its own limit, because the main agent does not count the sub-agent's requests. A
# sub-agent that runs inside a tool does inherit the main agent's context and store. So its tools
# know who is signed in, and you never need to put a customer's id in the question.

# %% tags=["try"]
if solved("warehouse_tool"):
    show(shop_agent([warehouse_tool(chat_model())]).invoke(in_stock, new_thread()))

# %% [markdown]
# ## A structured final answer
#
# Sometimes your program reads the answer, and needs fields in place of a sentence. Describe them in
# a schema class, and pass it to `create_agent` as `response_format`. (The `@tool` option of lesson
# 06 has the same name, but a different job.) `ToolStrategy` offers that class to the model as one
# more tool. When the model calls it with valid arguments, the run ends.


# %%
class StockAnswer(BaseModel):
    """Give the final answer."""

    product: str = Field(description="The product's name.")
    in_stock: int = Field(ge=0, description="How many are in stock.")


FORM = "Make one tool call at a time. First call stock_level. After its result, call StockAnswer."
agent = create_agent(
    chat_model(), [stock_level], system_prompt=FORM, middleware=[limit],
    response_format=ToolStrategy(StockAnswer),
)
state = agent.invoke({"messages": ["How many of the product Glass Teapot are in stock?"]})
show(state)
state.get("structured_response")

# %% [markdown]
# The object is in the state, under `"structured_response"`. Pydantic has checked its fields, but
# not that they are true. A run can also end with no object, at the limit or because the model
# answered in words. `state.get("structured_response")` is then `None`, so test for that before you
# use the value.

# %% [markdown] exercise="delivery_label" level="stretch" minutes=8
# The checkout page has a small label for the delivery time. Finish `delivery_label`:
#
# - Send `question` to an agent that has the given model, the tool `delivery_days`, the system prompt
#   `DELIVERY` and our `limit`. Its final answer is a `DeliveryAnswer`.
# - Return a label made from that answer, such as `"FR: 3 days"`.
# - If the run ends with no structured answer, or its `days` is `None`, return `"Unknown"`.
# - A model may guess. Return `"Unknown"` also if `days` differs from our dict `DAYS_TO`, which has
#   entries such as `"FR": 3`, or if the country is not in it.

# %% [markdown] tags=["hint"]
# Build the agent as in the cell above. Then there are two endings: with an object, and with `None`.

# %% [markdown] tags=["hint"]
# Pass `response_format=ToolStrategy(DeliveryAnswer)`. The answer is an object, so read its fields
# with a dot, as in `answer.country`.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# courier = create_agent(
#     model, [delivery_days], system_prompt=DELIVERY, middleware=[limit], response_format=____
# )
# answer = courier.invoke({"messages": [question]}).get(____)
# if ____ or ____:
#     return "Unknown"
# if answer.days != DAYS_TO.get(____):
#     return "Unknown"
# return f"{answer.country}: {____} days"
# ```

# %% tags=["starter"]
DELIVERY = (
    "Make one tool call at a time. First call delivery_days. "
    "After its result, call DeliveryAnswer."
)


class DeliveryAnswer(BaseModel):
    """Give the final answer."""

    country: str = Field(description="The country's code.")
    days: int | None = Field(
        ge=1, description="The working days, or null if we do not deliver there."
    )


def delivery_label(model, question):
    ...  # your code here


# %% tags=["solution"]
DELIVERY = (
    "Make one tool call at a time. First call delivery_days. "
    "After its result, call DeliveryAnswer."
)


class DeliveryAnswer(BaseModel):
    """Give the final answer."""

    country: str = Field(description="The country's code.")
    days: int | None = Field(
        ge=1, description="The working days, or null if we do not deliver there."
    )


def delivery_label(model, question):
    courier = create_agent(
        model,
        [delivery_days],
        system_prompt=DELIVERY,
        middleware=[limit],
        response_format=ToolStrategy(DeliveryAnswer),
    )
    answer = courier.invoke({"messages": [question]}).get("structured_response")
    if answer is None or answer.days is None:
        return "Unknown"
    if answer.days != DAYS_TO.get(answer.country):
        return "Unknown"
    return f"{answer.country}: {answer.days} days"


# %% [markdown] tags=["explanation"]
# Your code never has to search a sentence for a number. But a valid answer can still be a guess. The
# model can skip `delivery_days`, or put both calls in one reply, and so answer before it reads the
# result. That is why we compare the answer with our own data before a customer sees it.
#
# When a reply's only call has an invalid field, the agent returns the error and asks again, so this
# agent needs a limit too. `days` may be `None` on purpose: a schema that always demands a number forces
# the model to invent one.

# %% tags=["try"]
if solved("delivery_label"):
    print(delivery_label(chat_model(), "How many days does delivery to FR take?"))

# %% [markdown]
# ## Key points
#
# - Keep data for one conversation in the state. Read it from `runtime.state`, and change it by
#   returning a `Command` that also holds the call's `ToolMessage`.
# - Send only the change, and let a reducer apply it. The calls of one reply all see the old state.
# - Keep data for one customer in `runtime.store`. Build the namespace from the context, never from
#   the model's arguments.
# - `ToolNode` runs tools in your own graph, a sub-agent keeps its messages apart, and
#   `response_format` gives you an object.
#
# To learn more, read LangChain's pages on
# [short-term memory](https://docs.langchain.com/oss/python/langchain/short-term-memory) and
# [long-term memory](https://docs.langchain.com/oss/python/langchain/long-term-memory).
#
# A basket is small. In the next lesson, a tool searches documents that are too long to send to a
# model.
