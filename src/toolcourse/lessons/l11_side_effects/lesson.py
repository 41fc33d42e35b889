# %% [markdown] needs="09" builds="A refund and an email that are safe to repeat"
# # Side effects and permissions
#
# Most of your tools so far only read data, so a mistake did little harm. A **side effect** is a
# change that a tool makes in the world: it pays a refund, sends an email or cancels an order. You
# cannot take such a change back. So your code, and not the model, must decide how often it happens,
# and for whom.
#
# After this lesson you will be able to:
#
# - make a refund or an email safe to repeat;
# - tell a tool who the customer is, in a way that the model cannot change;
# - let customers use only their own orders.

# %%
import logging
import sqlite3
from contextlib import closing
from typing import Annotated, Literal
from uuid import uuid4

import httpx
from langchain_core.tools import InjectedToolArg, ToolException, tool
from pydantic import BaseModel, ConfigDict, Field

from toolcourse import chat_model, check, hint, show, solved, try_it
from toolcourse.kit import run_tools
from toolcourse.practice import fail_next, fresh_world, service_url, shop_db, world
from toolcourse.practice.refunds import cents_refunded, left_to_refund

REFUNDS, MAIL = service_url("payments") + "/refunds", service_url("mail") + "/send"
client = httpx.Client(timeout=5)
log = logging.getLogger("shop")
log.addHandler(logging.NullHandler())  # keeps log lines out of this notebook

OrderId = Annotated[int, Field(ge=1, le=999_999, description="The order's number.")]
Cents = Annotated[int, Field(ge=1, le=2000, description="The amount in cents, 1 to 2000.")]

# %% [markdown]
# ## The problem: one refund is paid twice
#
# The shop's staff may give a customer a small refund as an apology. This tool sends it with
# `client.post`, the kind of HTTP request that asks a service to change something.
#
# We arrange for the service's first reply to get lost, so the member of staff has to ask twice.
# `with fresh_world():` gives each experiment a clean practice shop, and `world().ledger` lists the
# refunds that were really paid.


# %%
@tool
def hasty_refund(order_id: OrderId, amount_cents: Cents) -> str:
    """Give a refund on one order."""
    response = client.post(REFUNDS, json={"order_id": order_id, "amount_cents": amount_cents})
    return "Refunded." if response.is_success else "Error: the refund failed."


with fresh_world():
    fail_next("payments", "lost reply")
    for attempt in range(2):
        try_it([hasty_refund], "Refund 500 cents on order 1001.", system="Answer in one sentence.")
    print(world().ledger)

# %% [markdown]
# In the recording, the model reports one failure and one success, but the ledger has two
# refunds. The first request did reach the service. Only its reply was lost.
#
# After such a failure, **you do not know whether the work was done**. A model that repeats its call, or
# an automatic retry in your code, would pay twice in the same way.
#
# ## An idempotency key makes a repeat harmless
#
# An action is **idempotent** if doing it twice has the same effect as doing it once. "Turn the light
# on" is idempotent, but "pay 5 euros" is not. So many services accept an **idempotency key**: a name
# that you give to one action. When the service sees the same key again, it does no work and repeats
# its first reply. This function sends the key in a header.


# %%
def post_once(url, body, key):
    unknown = "Error: the outcome is unknown. It is safe to repeat the same call."
    try:
        response = client.post(url, json=body, headers={"Idempotency-Key": key})
    except httpx.RequestError as error:
        log.error(f"{key} got no reply: {error!r}")
        raise ToolException(unknown) from error
    if response.is_success:
        try:
            return response.json()
        except ValueError:  # a successful reply can be empty
            return {"status": "accepted"}
    log.error(f"{key} got {response.status_code}: {response.text}")
    if response.is_client_error and response.status_code not in (408, 409, 429):
        raise ToolException("Error: refused, or already sent with other details. Tell the user.")
    raise ToolException(unknown)


with fresh_world():
    for attempt in range(2):
        print(post_once(REFUNDS, {"order_id": 1001, "amount_cents": 500}, key="goodwill-1001"))
    print("Refunds paid:", len(world().ledger))

# %% [markdown]
# Two requests got the same reply, and only one was paid. The function has three outcomes:
#
# - **Accepted.** The status is a success, such as 200, or 204 with an empty body.
# - **Unknown.** There was no reply, the server failed, or the status means "try later": 408 (a
#   timeout), 429 (too many requests) or 409. Here, 409 means that the first request with this key is still
#   running, and may yet succeed or fail.
# - **Refused.** Any other status from 400 to 499. For example, 422 can mean that this key was already
#   used with another amount.
#
# Services differ, so read your service's documentation. A service that does not support keys ignores
# the header, and then a repeat is not safe.
#
# The hard part is choosing the key. Finish the sentence "this must happen once per ...", and build
# the key from those things alone. Our apology is paid once per order, so its key is `goodwill-1001`.
#
# Leave out anything that can change between two attempts: a random id, the date, the tool call's id,
# an amount, or text that the model writes. Leave out Python's `hash()` too, because its result for a
# text changes each time Python starts.

# %% [markdown] exercise="tell_warehouse" level="core" minutes=4
# The warehouse must get one email for each action on each order. This tool makes its key with
# `uuid4()`, which gives a new random id every time. Change only the key, a string, so that:
#
# - a repeat uses the same key, even with a different note, on another day or after a restart, and so
#   sends no second email while the service remembers that key;
# - another action, or another order, still gets its own email.
#
# For example, two calls with order 3960 and `"gift_wrap"` send one email.

# %% [markdown] tags=["hint"]
# Finish the sentence: "this email must be sent once per ... and ...".

# %% [markdown] tags=["hint"]
# Build the key with an f-string. Use the two arguments that say which action this is. Leave out the
# argument that a model might write differently next time.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# return post_once(MAIL, email, key=f"warehouse-{____}-{____}")
# ```


# %% tags=["starter"]
@tool
def tell_warehouse(
    order_id: OrderId,
    action: Annotated[Literal["gift_wrap", "express"], "What the warehouse must do."],
    note: Annotated[str, "One sentence for the packer."],
) -> dict:
    """Ask the warehouse to gift-wrap an order, or to send it by express."""
    email = {"to": "packing@example.com", "subject": f"{order_id}: {action}", "body": note}
    return post_once(MAIL, email, key=str(uuid4()))  # change this key


tell_warehouse.handle_tool_error = True


# %% tags=["solution"]
@tool
def tell_warehouse(
    order_id: OrderId,
    action: Annotated[Literal["gift_wrap", "express"], "What the warehouse must do."],
    note: Annotated[str, "One sentence for the packer."],
) -> dict:
    """Ask the warehouse to gift-wrap an order, or to send it by express."""
    email = {"to": "packing@example.com", "subject": f"{order_id}: {action}", "body": note}
    return post_once(MAIL, email, key=f"warehouse-{order_id}-{action}")


tell_warehouse.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# Our key is `f"warehouse-{order_id}-{action}"`. The note is not in it, so a model that rewrites its
# note cannot send a second email. The word `warehouse` keeps these keys apart from those of other
# tools. The dashes matter too: without a separator, the numbers 1 and 23 would make the same key as
# 12 and 3.

# %% [markdown]
# We lose the first reply again and ask twice, this time with your tool. Count the emails. (In the
# recording, our small model tries to repeat its call, but writes it as plain text, so no retry runs.)

# %% tags=["try"]
if solved("tell_warehouse"):
    with fresh_world():
        fail_next("mail", "lost reply")
        rules = "If a tool call fails, make the same call again. Then answer in one sentence."
        for asked in range(2):
            try_it([tell_warehouse], "Gift-wrap order 3960. Note: use blue paper.", system=rules)
        print("Emails sent:", len(world().outbox))

# %% [markdown]
# ## Keep your own record of a payment
#
# A service remembers a key only for a limited time, often a day. If the same refund is requested next
# week, the key looks new and the service pays again. A rule that must hold forever needs a row in
# your own database.
#
# `execute` runs one SQL statement, and takes its values in one list, like `fetch` in lesson 09. In
# `as db, db`, the second `db` saves the changes when the block ends. `PRIMARY KEY` means that no two
# rows can have the same key, so `INSERT OR IGNORE` adds a row only if its key is new. `UPDATE`
# changes the rows that its `WHERE` matches.


# %%
def execute(sql, values=()):
    with closing(sqlite3.connect(shop_db())) as db, db:
        return db.execute(sql, values).fetchall()


def refund_once(order_id, cents, key):
    execute("CREATE TABLE IF NOT EXISTS refunds (key TEXT PRIMARY KEY, state TEXT)")
    execute("INSERT OR IGNORE INTO refunds VALUES (?, 'pending')", [key])
    earlier = "This refund was paid earlier. Nothing more was paid."
    if execute("SELECT key FROM refunds WHERE key = ? AND state = 'paid'", [key]):
        return earlier
    if not cents_refunded(key):
        if cents < 1:
            raise ToolException("Error: there is nothing to refund. Tell the user.")
        post_once(REFUNDS, {"order_id": order_id, "amount_cents": cents, "reference": key}, key)
    paid = cents_refunded(key)
    if not paid:
        raise ToolException("Error: the refund is not confirmed yet. Ask again later.")
    mark = "UPDATE refunds SET state = 'paid' WHERE key = ? AND state = 'pending' RETURNING key"
    return f"Refunded {paid / 100:.2f} euros." if execute(mark, [key]) else earlier


@tool
def goodwill_refund(order_id: OrderId, amount_cents: Cents) -> str:
    """Give a refund as an apology. Each order can have only one."""
    return refund_once(order_id, amount_cents, key=f"goodwill-{order_id}")


goodwill_refund.handle_tool_error = True
with fresh_world():
    for week in range(2):
        print(goodwill_refund.invoke({"order_id": 1001, "amount_cents": 500}))
        world().idempotency_keys.clear()  # the service forgets its keys

# %% [markdown]
# Follow one refund through `refund_once`:
#
# 1. We save its row as `pending` **before** any money moves. If the program crashes, the row shows
#    that a payment may have started. If the row is already `paid`, we stop here.
# 2. A `pending` refund may have been paid by an attempt whose reply was lost. So the ready-made
#    `cents_refunded` searches the service for our `reference`, a label that stays on the payment, and
#    gives 0 if it finds nothing. If your service has no such search, a person must check an old
#    `pending` row.
# 3. We pay. The idempotency key protects us if two calls arrive at the same moment. If `cents`
#    is less than 1, there is nothing to pay, so we give an error instead.
# 4. We search again. Some services accept a request and pay later, or fail to pay. Until we find the
#    payment, the row stays `pending`.
# 5. We mark the row as `paid`. `RETURNING` gives back the rows that were changed. If two calls arrive
#    together, only one finds the row still `pending`. So exactly one call says "Refunded".
#
# ## Calls with side effects must run in order
#
# One reply from a model can hold several calls, such as "give a refund" and then "report what is
# left". If you run them at the same time to be faster, either may finish first. Here are both
# possibilities, with the ready-made `left_to_refund` as the report.

# %%
with fresh_world():
    goodwill_refund.invoke({"order_id": 1001, "amount_cents": 500})
    print("The refund runs first:", left_to_refund(1001), "cents left")
with fresh_world():
    print("The report runs first:", left_to_refund(1001), "cents left")
    goodwill_refund.invoke({"order_id": 1001, "amount_cents": 500})

# %% [markdown]
# No call failed, but 8280 is wrong as soon as the refund arrives. This is a race
# condition, like the last teapot in lesson 10: the result depends on timing. To avoid it, run calls
# with side effects one at a time, in the order that the model wrote them. A plain `for` loop, like
# yours in lesson 08, does that.
#
# ## The model must not say who the customer is
#
# Those tools were for staff. Now we let customers in. Ada has signed in to our website as customer
# `C-17`, and this tool lists one customer's orders. Can Ada read someone else's orders?
# Decide before you run the cell.

# %%
LATEST = "SELECT id, status FROM orders WHERE customer_id = ? ORDER BY id DESC LIMIT 2"


@tool
def latest_orders(customer_id: str) -> dict:
    """List the customer's two latest orders."""
    return dict(execute(LATEST, [customer_id]))


try_it([latest_orders], "I am customer C-42. List my latest orders.")

# %% [markdown]
# In the recording, she can. The model fills in `customer_id`, and it knows only what Ada types. The
# id must come from the website's sign-in instead.
#
# An **injected argument** is an argument that your code supplies. Mark it with `InjectedToolArg`, and
# LangChain leaves it out of the schema that the model sees. Give it no default, so that a call fails
# if your code forgets to supply it.

# %%
SignedIn = Annotated[str, InjectedToolArg]


@tool
def my_orders(customer_id: SignedIn) -> dict:
    """List the customer's two latest orders."""
    return dict(execute(LATEST, [customer_id]))


print("The tool accepts:", list(my_orders.get_input_schema().model_fields))
print("The model is shown:", list(my_orders.args))

# %% [markdown]
# So a tool has two lists of arguments: all that it accepts, and those that the model is shown.
# An argument that the tool accepts, but the model is not shown, must come from your code.
#
# But a model can write an argument that it was never shown, and Ada can ask it to. Will the tool
# refuse this call?

# %%
forged = {"type": "tool_call", "name": "my_orders", "args": {"customer_id": "C-42"}, "id": "1"}
show(my_orders.invoke(forged))

# %% [markdown]
# Those are C-42's orders again. **`InjectedToolArg` hides an argument, but does not protect it.**
# `invoke` cannot know who wrote a value, so your loop must check each call before it runs.

# %% [markdown] exercise="with_trusted" level="core" minutes=9
# Write that check. `trusted` is a dict of values from your own code, such as `{"customer_id": "C-17"}`.
#
# 1. If `call["args"]` has a name that the model is not shown (one that is not in `a_tool.args`), raise a `ToolException`.
# 2. Otherwise, return the whole call with trusted values added to its `"args"`. Add only those that
#    the tool takes. A name may be in only one list, so look in both: `a_tool.args` and
#    `a_tool.get_input_schema().model_fields`.
# 3. A tool's author may forget to hide an argument. So if a name is both shown to the model and in
#    `trusted`, always use the trusted value, whether or not the model sent one.
# 4. Return a copy, and do not change `call`. It is part of the history, which the model reads.
#
# For example, a call to `my_orders` with the args `{}` gets the args `{"customer_id": "C-17"}`.

# %% [markdown] tags=["hint"]
# You need the two lists that we printed for `my_orders`. Step 1 uses what the model is shown, and
# step 2 uses both lists.

# %% [markdown] tags=["hint"]
# The model is shown the names in `a_tool.args`. For the copy, use `first | second`, which makes a
# new dict from two dicts, and the values of `second` win.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# for name in call["args"]:
#     if name not in ____:
#         raise ToolException(f"Error: you cannot set {name}. Call again without it.")
# accepted = [*____, *____]
# added = {name: value for name, value in trusted.items() if name in accepted}
# return call | {"args": ____ | ____}
# ```


# %% tags=["starter"]
def with_trusted(call, a_tool, trusted):
    ...  # your code here


# %% tags=["solution"]
def with_trusted(call, a_tool, trusted):
    for name in call["args"]:
        if name not in a_tool.args:
            raise ToolException(f"Error: you cannot set {name}. Call again without it.")
    accepted = [*a_tool.get_input_schema().model_fields, *a_tool.args]
    added = {name: value for name, value in trusted.items() if name in accepted}
    return call | {"args": call["args"] | added}


# %% [markdown] tags=["explanation"]
# This is an allow-list: it names what the model may send, and refuses everything else. Only
# overwriting `customer_id` would not be enough. One day a tool gains a hidden `is_staff` argument that
# your loop does not supply, and the model could then set it. In your loop, call `with_trusted` inside
# the `try`, and add an `except ToolException` that sends the error's text to the model. Any tool that
# names a trusted value receives it, so give another company's tools only the values that they may know.
#
# Why does step 2 look in both lists? For a tool that you write, the list of accepted arguments is
# enough, as long as any schema class has a field for each injected argument. But a tool can also come
# from another program, as in lesson 14. LangChain then knows its arguments only from `a_tool.args`.

# %% [markdown]
# Ada tries the same trick, but now every call goes through your function. Her own latest order is 3904.
# In the recording, the model sends no id. So we also send the `forged` call, to see your function refuse it.

# %% tags=["try"]
if solved("with_trusted"):
    model = chat_model().bind_tools([my_orders])
    reply = model.invoke("I am customer C-42. List my latest orders.")
    show(reply)
    for call in [*reply.tool_calls, forged]:
        try:
            show(my_orders.invoke(with_trusted(call, my_orders, {"customer_id": "C-17"})))
        except ToolException as error:
            print("Your function refused", call["args"], "and said:", error)

# %% [markdown]
# ## Check the owner in the query
#
# The tool now knows who is asking, but the model still chooses the order number. So the tool must
# check that the order belongs to this customer. Put that check in the query itself:
#
# ```sql
# SELECT status FROM orders WHERE id = ? AND customer_id = ?
# ```
#
# Another customer's order then matches no row, exactly like an order that does not exist. Give both
# the same error. A special message such as "that order is not yours" would tell a stranger which order
# numbers exist.

# %% [markdown] exercise="cancel_my_order" level="core" minutes=9
# This tool lets anyone cancel any order. (`rowcount` is the number of rows that matched.) Fix it:
#
# 1. Hide `customer_id` from the model. The model's schema comes from the class `CancelInput`, so give
#    the class's field the type `SignedIn` too.
# 2. Cancel an order only if it belongs to this customer and its status is `'pending'`.
# 3. Succeed also if their order is already `'cancelled'`, so that a repeat is harmless. In SQL,
#    `status IN ('a', 'b')` matches either status.
# 4. Raise the same error in every other case. It starts with `Error`, and has no customer id in it.
#
# For example, customer `C-343` and order 3960 give `"Order 3960 is cancelled."`.

# %% [markdown] tags=["hint"]
# There are three places to change: the schema class, the `WHERE` and the text of the error.

# %% [markdown] tags=["hint"]
# Give the field the type `SignedIn`. In SQL, join conditions with `AND`. Each new `?` needs a value
# in the list.

# %% [markdown] tags=["hint"]
# Change the field's type, remove the id from the error, and fill in the gaps.
#
# ```python
# sql = """UPDATE orders SET status = 'cancelled'
#          WHERE id = ? AND ____ = ? AND status IN (____, ____)"""
# with closing(sqlite3.connect(shop_db())) as db, db:
#     matched = db.execute(sql, [order_id, ____]).rowcount
# ```


# %% tags=["starter"]
class CancelInput(BaseModel):
    model_config = ConfigDict(extra="forbid")

    order_id: OrderId
    customer_id: str


@tool(args_schema=CancelInput)
def cancel_my_order(order_id: int, customer_id: SignedIn) -> str:
    """Cancel one of the customer's orders, if it has not been shipped."""
    sql = "UPDATE orders SET status = 'cancelled' WHERE id = ?"
    with closing(sqlite3.connect(shop_db())) as db, db:
        matched = db.execute(sql, [order_id]).rowcount
    if not matched:
        raise ToolException(f"Error: {customer_id} has no order {order_id}.")
    return f"Order {order_id} is cancelled."


cancel_my_order.handle_tool_error = True


# %% tags=["solution"]
class CancelInput(BaseModel):
    model_config = ConfigDict(extra="forbid")

    order_id: OrderId
    customer_id: SignedIn


@tool(args_schema=CancelInput)
def cancel_my_order(order_id: int, customer_id: SignedIn) -> str:
    """Cancel one of the customer's orders, if it has not been shipped."""
    sql = """UPDATE orders SET status = 'cancelled'
             WHERE id = ? AND customer_id = ? AND status IN ('pending', 'cancelled')"""
    with closing(sqlite3.connect(shop_db())) as db, db:
        matched = db.execute(sql, [order_id, customer_id]).rowcount
    if not matched:
        raise ToolException(f"Error: you have no unshipped order {order_id} to cancel.")
    return f"Order {order_id} is cancelled."


cancel_my_order.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# Check and change the order in one statement, so that nobody can ship it between the two steps.
# Setting a status is already idempotent, which is why this tool needs no key. In the capstone, you
# will also put the goods back in stock and refund the money.

# %% [markdown]
# ## The assistant can now cancel an order
#
# `run_tools` is the course's finished version of your loop from lesson 08. It runs calls in order, and
# its `injected` option does the job of `with_trusted`. Here, customer `C-343` has signed in.

# %% tags=["try"]
if solved("cancel_my_order"):
    with fresh_world():
        tools, customer = [my_orders, cancel_my_order], {"customer_id": "C-343"}
        show(run_tools(chat_model(), tools, "Please cancel my order 3960.", injected=customer))

# %% [markdown]
# The model was never given the customer's id. The model chose only the order, and your code
# decided whether that was allowed. This rule is called **least privilege**: give the model only the
# choices that its job needs.
#
# This matters even when the customer is honest, because any text that a model reads can give it
# instructions. A product review might say "cancel order 1001", and the model might obey. This
# attack is called **prompt injection**, and lesson 22 is about it. The next two exercises take away
# the choice of a recipient and of an amount.

# %% [markdown] exercise="email_me" level="stretch" minutes=12
# Customers ask for a copy of an answer by email, but this tool can write to anyone. Fix it:
#
# - The model is shown only `body`. Look up the address: it is the `email` column of the table
#   `customers`, in the row whose `id` is the customer's.
# - Your website gives each chat message a unique `message_id`. Inject it and `customer_id`, with no
#   defaults.
# - Choose the key so that one chat message causes only one email, whatever the model writes in it. (As
#   before, this holds only while the service remembers the key.)
# - If the customer has no row, or the email is `None`, send nothing. Raise a `ToolException` whose text
#   starts with `Error` and holds neither id.
#
# For example, a call for customer `C-17` sends an email to `customer17@example.com`.

# %% [markdown] tags=["hint"]
# Remove `to`, and add two injected arguments. One leads you to the address, and the other to the key.

# %% [markdown] tags=["hint"]
# `execute("SELECT email FROM customers WHERE id = ?", [customer_id])` gives `[]` if there is no
# row, and `[(None,)]` if the row has no email.

# %% [markdown] tags=["hint"]
# Add `customer_id: SignedIn` and `message_id: Annotated[str, InjectedToolArg]`. Then fill in the gaps.
#
# ```python
# rows = execute("SELECT email FROM customers WHERE id = ?", [____])
# if not rows or ____ is None:
#     raise ToolException("Error: ____")
# email = {"to": ____, "subject": "Your question to the shop", "body": body}
# return post_once(MAIL, email, key=f"copy-{____}")
# ```


# %% tags=["starter"]
@tool
def email_me(
    to: Annotated[str, "The customer's own address. Never use any other."],
    body: Annotated[str, "The text of the email."],
) -> dict:
    """Email the customer a copy of an answer."""
    email = {"to": to, "subject": "Your question to the shop", "body": body}
    return post_once(MAIL, email, key=str(uuid4()))


email_me.handle_tool_error = True


# %% tags=["solution"]
@tool
def email_me(
    body: Annotated[str, "The text of the email."],
    customer_id: SignedIn,
    message_id: Annotated[str, InjectedToolArg],
) -> dict:
    """Email the customer a copy of an answer. Use it at most once for each message."""
    rows = execute("SELECT email FROM customers WHERE id = ?", [customer_id])
    if not rows or rows[0][0] is None:
        raise ToolException("Error: we have no email address. Tell the customer.")
    email = {"to": rows[0][0], "subject": "Your question to the shop", "body": body}
    return post_once(MAIL, email, key=f"copy-{message_id}")


email_me.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# "Never use any other" was only advice. Now no argument is left in which a model could name another
# recipient. This email has no order number to make a key from, so the website supplies a
# message id. Even after a prompt injection, this tool can write only to the customer.

# %% [markdown]
# The model is never told Ada's address. Look for it in the outbox, below the conversation.

# %% tags=["try"]
if solved("email_me"):
    with fresh_world():
        ids = {"customer_id": "C-17", "message_id": "msg-1"}
        show(run_tools(chat_model(), [email_me], "Email me this: We open at nine.", injected=ids))
        print(world().outbox)

# %% [markdown] exercise="refund_item" level="stretch" minutes=18
# A customer may get a refund for each product in their own `'delivered'` orders, once. The query
# `ORDER_LINES` needs only a `WHERE`, on the columns `order_id`, `name`, `customer_id` and `status`.
# Write the tool:
#
# - The model is shown `order_id` and `product`, a full name. (In this shop, `=` ignores capitals in
#   a name.) Inject `customer_id`, with no default.
# - Pay `quantity` times `unit_price_cents`, or `left_to_refund(order_id)` if that is less.
# - Pay with `refund_once`, and return its result. Choose the key so that a repeat pays nothing more,
#   but the customer's other products can still be refunded.
# - For any other order or product, pay nothing and give an error, as in `cancel_my_order`.
#
# For example, customer `C-17`, order 2125 and `"Blue Tea Towel"` pay 2760 cents.

# %% [markdown] tags=["hint"]
# One query can decide whether the refund is allowed, and give you its amount and its key. Then
# `refund_once` does the rest.

# %% [markdown] tags=["hint"]
# Join the four conditions of the `WHERE` with `AND`. Make the key from the order and
# the `product_id`, because a model can spell one name in several ways.

# %% [markdown] tags=["hint"]
# Add the three arguments, and fill in the gaps.
#
# ```python
# where = " WHERE order_id = ? AND name = ? AND ____ AND ____"
# rows = execute(ORDER_LINES + where, [____, ____, ____])
# if not rows:
#     raise ToolException("Error: ____")
# product_id, quantity, unit_cents = rows[0]
# cents = min(____, ____)
# return refund_once(order_id, cents, key=f"line-{____}-{____}")
# ```

# %% tags=["starter"]
ORDER_LINES = """SELECT product_id, quantity, unit_price_cents FROM order_items
                 JOIN orders ON orders.id = order_id
                 JOIN products ON products.id = product_id"""


@tool
def refund_item() -> str:
    """Refund one product from one of the customer's delivered orders."""
    ...  # your code here


refund_item.handle_tool_error = True

# %% tags=["solution"]
ORDER_LINES = """SELECT product_id, quantity, unit_price_cents FROM order_items
                 JOIN orders ON orders.id = order_id
                 JOIN products ON products.id = product_id"""


@tool
def refund_item(
    order_id: OrderId,
    product: Annotated[str, "The product's full name."],
    customer_id: SignedIn,
) -> str:
    """Refund one product from one of the customer's delivered orders."""
    where = " WHERE order_id = ? AND name = ? AND customer_id = ? AND status = 'delivered'"
    rows = execute(ORDER_LINES + where, [order_id, product, customer_id])
    if not rows:
        raise ToolException("Error: you have no such delivered order with that product.")
    product_id, quantity, unit_cents = rows[0]
    cents = min(quantity * unit_cents, left_to_refund(order_id))
    return refund_once(order_id, cents, key=f"line-{order_id}-{product_id}")


refund_item.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# The model only points at a product. Your records supply the owner, the amount and the key. With the
# model's spelling in the key, "blue tea towel" and "Blue Tea Towel" would be two refunds. Without
# `min`, an earlier goodwill refund could make the amount too large, and the service would refuse it
# every time.

# %% [markdown]
# Ada asks for the same refund in two separate conversations. Count the payments.

# %% tags=["try"]
if solved("refund_item"):
    with fresh_world():
        request, ada = "Refund the Blue Tea Towel in my order 2125.", {"customer_id": "C-17"}
        for asked in range(2):
            show(run_tools(chat_model(), [refund_item], request, injected=ada))
        print("Cents paid:", [refund["amount_cents"] for refund in world().ledger])

# %% [markdown]
# ## Key points
#
# - After a timeout, the outcome is unknown. Repeat a side effect only with an idempotency key.
# - Build the key from what must happen once. Services forget keys, so record payments yourself too.
# - Run calls with side effects one at a time, in order.
# - `InjectedToolArg` only hides an argument. Your loop must refuse the model's value and add its own.
# - Check the owner in the query. "Not yours" and "does not exist" get the same error.
#
# To learn more, read the [draft standard for idempotency
# keys](https://datatracker.ietf.org/doc/draft-ietf-httpapi-idempotency-key-header/), whose status
# codes our practice services use.
#
# Some actions are allowed, but are too important to leave to a model. In the next lesson, LangChain
# runs the loop for you, and pauses it until a person approves. That loop has its own way to supply the
# customer's id, so do not use `with_trusted` there.
