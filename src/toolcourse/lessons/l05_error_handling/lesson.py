# %% [markdown] needs="04"
# # Error handling
#
# The shop's owner follows the share prices of its suppliers, so you have written a tool that asks
# a price service. It works until the model guesses a symbol.
#
# After this lesson you will be able to:
#
# - report a failure so that a model can act on it and your code can detect it;
# - say what each of a tool's two error handlers misses;
# - keep a service's secrets out of the conversation.

# %%
import io
import logging
from typing import Annotated

import httpx
from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain_core.tools import BaseTool, ToolException, tool
from pydantic import BaseModel, Field, ValidationError

from toolcourse import chat_model, check, hint, scripted_model, show
from toolcourse.models import Script
from toolcourse.practice import service_url

STOCKS, REPOS, CRM = service_url("stocks"), service_url("repos"), service_url("crm")

# %% [markdown]
# The scripted model below asks for a symbol that does not exist, so the service answers 404 and
# `raise_for_status` raises. The model has an apology ready. Will it get to make it?


# %%
@tool
def quote(symbol: Annotated[str, "The supplier's share symbol"]) -> dict:
    """Look up a supplier's share price."""
    response = httpx.get(f"{STOCKS}/quote", params={"symbol": symbol}, timeout=1)
    return response.raise_for_status().json()


question = "What is the share price of Kettleworks?"
guesser = scripted_model({"name": "quote", "args": {"symbol": "KETTLE"}}, "Sorry, no price.")
try:
    show(create_agent(guesser, tools=[quote]).invoke({"messages": [question]}))
except httpx.HTTPStatusError as error:
    print("The run ended with", type(error).__name__, error.response.status_code)

# %% [markdown]
# The exception went straight through the agent. The model was never told, and the owner got no
# answer.
#
# ## A returned error counts as a success
#
# So far we have returned a sentence that starts with `Error`. But a tool message also has a
# **status**, `"success"` or `"error"`, which your code can use to count failures or to stop. This
# helper sends a whole tool call and prints the status beside the content.


# %%
def attempt(a_tool: BaseTool, **args) -> None:
    try:
        message = a_tool.invoke({"type": "tool_call", "name": a_tool.name, "args": args, "id": "1"})
        print(f"{message.status:8}{message.content}")
    except Exception as error:
        print(f"RAISED  {type(error).__name__}")


@tool
def opening_hours(day: Annotated[str, "A day of the week, such as Monday"]) -> str:
    """Look up when the tea room is open."""
    return "Error: the calendar is unavailable."


attempt(opening_hours, day="Monday")

# %% [markdown]
# ## `ToolException` needs a handler
#
# `ToolException` is LangChain's exception for a failure that you expect. A **handler** turns an
# exception into a tool message, and a tool has none until you set `handle_tool_error`.

# %%
PACKET_EUR = {"assam": 6.00, "sencha": 9.50}


@tool
def price_per_cup(
    tea: Annotated[str, "The tea's name, in small letters"],
    cups: Annotated[int, "How many cups the packet makes"],
) -> dict:
    """Work out what one cup of tea costs."""
    if tea not in PACKET_EUR:
        raise ToolException("Error: we sell only assam and sencha.")
    return {"eur_per_cup": round(PACKET_EUR[tea] / cups, 2)}


attempt(price_per_cup, tea="mint", cups=40)

# %% [markdown]
# A handler is a fixed text, a function of the exception, or `True`, which sends the exception's own
# text and is the usual choice.

# %%
for handler in ["Error: no price.", lambda error: f"{error} Ask which.", True]:
    price_per_cup.handle_tool_error = handler
    attempt(price_per_cup, tea="mint", cups=40)

# %% [markdown]
# A failure needs both halves: the `ToolException` and the handler. Set the handler after the
# definition, as here, or pass it to `StructuredTool.from_function`. The decorator refuses it.

# %%
try:
    tool(handle_tool_error=True)
except TypeError as error:
    print(error)

# %% [markdown]
# ## The model gets the text, not the status
#
# A `Script` is a scripted model's replies, with a record of the requests that `ChatOpenAI` sent to
# it. Here is what went out for that failure.

# %%
script = Script({"name": "price_per_cup", "args": {"tea": "mint", "cups": 40}}, "Sorry.")
create_agent(script.model(), tools=[price_per_cup]).invoke({"messages": ["Price of mint?"]})

script.requests[-1]["messages"][-1]

# %% [markdown]
# There is no status: OpenAI's format has no place for one. So the text must say that the call
# failed, and in this course it starts with `Error`. It should also say **what went wrong** and
# **what to do next**.
#
# | The failure | The model should | For example |
# |---|---|---|
# | A wrong argument | correct it | `Error: unknown size 'XL'. The sizes are S, M and L.` |
# | A passing fault | try later | `Error: the calendar did not reply. Try again later.` |
# | A refusal | stop | `Error: this order is locked. Do not retry; tell the user.` |

# %% [markdown] exercise="delivery_days" level="core" minutes=3
# For a country that is not in `DAYS_TO`, this tool reports a success that says `Failed.` Repair
# it. Such a call must give a tool message with the status `"error"`, whose text starts with
# `Error`, repeats the code that was sent and lists the codes that we deliver to. Leave the result
# for other countries as it is.

# %% [markdown] tags=["hint"]
# Three things must change: how the failure leaves the function, what it says, and what the tool
# does with it.

# %% [markdown] tags=["hint"]
# Raise `ToolException` with the text, and set the tool's `handle_tool_error` below the function.
# `", ".join(DAYS_TO)` lists the codes.

# %% [markdown] tags=["hint"]
# Replace the first `return` with the first line, and end the cell with the second.
#
# ```python
# raise ToolException(f"Error: {____} is not among our countries: {____}.")
# delivery_days.____ = True
# ```

# %% tags=["starter"]
DAYS_TO = {"DE": 2, "FR": 3, "IE": 5, "PT": 4}


@tool
def delivery_days(country: Annotated[str, "A country code in capitals, such as FR"]) -> dict:
    """Look up how many working days delivery to a country takes."""
    if country not in DAYS_TO:
        return "Failed."
    return {"working_days": DAYS_TO[country]}


# %% tags=["solution"]
DAYS_TO = {"DE": 2, "FR": 3, "IE": 5, "PT": 4}


@tool
def delivery_days(country: Annotated[str, "A country code in capitals, such as FR"]) -> dict:
    """Look up how many working days delivery to a country takes."""
    if country not in DAYS_TO:
        raise ToolException(f"Error: {country!r} is not among our countries: {', '.join(DAYS_TO)}.")
    return {"working_days": DAYS_TO[country]}


delivery_days.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# With the list, a model can change `France` to `FR`, or tell a customer in Japan
# no. The usual wrong turn is to set the handler in another cell: running `@tool` again makes a new
# tool, without it.

# %% [markdown]
# ## Each handler catches one kind of exception
#
# `price_per_cup` has its handler now. Which of these three calls will raise?

# %%
attempt(price_per_cup, tea="mint", cups=40)
attempt(price_per_cup, tea="assam", cups="many")
attempt(price_per_cup, tea="assam", cups=0)

# %% [markdown]
# `handle_tool_error` catches `ToolException` and nothing else. Arguments that fail the schema have
# a second handler, `handle_validation_error`. Neither catches a bug such as our division by zero.
# Mend those (here with `gt=0`); lesson 08's loop will catch the ones that you miss.

# %%
price_per_cup.handle_validation_error = True

attempt(price_per_cup, tea="assam", cups="many")
attempt(price_per_cup, tea="assam", cups=0)

# %% [markdown]
# `True` leaves the model to guess which argument was wrong. The tempting cure is `str`, which
# sends the whole exception. But your program may add arguments that the model must not see, as
# lesson 11 does. Here it adds a secret, called `token`.

# %%
price_per_cup.handle_validation_error = str

print(price_per_cup.invoke({"tea": "assam", "token": "s3cret"}).splitlines()[2])

# %% [markdown]
# `str` repeats the input. Build your own text from `errors()`, which has a dict for each problem.
# `loc` is a tuple that leads to the argument, and `msg` says what is wrong with it.

# %%
try:
    price_per_cup.args_schema.model_validate({"cups": "many", "token": "s3cret"})
except ValidationError as error:
    for problem in error.errors():
        print(problem["loc"], problem["msg"])

# %% [markdown] exercise="describe_problems" level="core" minutes=4
# Write a plain function to use as a `handle_validation_error`. Its text starts with `Error`, gives
# the whole `loc` and the `msg` of every problem, and holds none of the input. A `loc` can be nested,
# as in `("items", 1, "quantity")`, or empty, when a rule about several arguments fails.

# %% [markdown] tags=["hint"]
# The cell above the task prints what you need. Collect it in a string instead.

# %% [markdown] tags=["hint"]
# Loop over `error.errors()`. A `loc` may hold numbers, so apply `str` to each part before you join
# them.

# %% [markdown] tags=["hint"]
# Fill in the gaps in this body.
#
# ```python
# text = "Error: invalid arguments."
# for problem in ____:
#     where = ".".join(str(part) for part in ____)
#     text += f" {where}: {____}."
# return text
# ```


# %% tags=["starter"]
def describe_problems(error: ValidationError) -> str:
    ...


# %% tags=["solution"]
def describe_problems(error: ValidationError) -> str:
    lines = ["Error: invalid arguments. Correct these and call again."]
    for problem in error.errors():
        where = ".".join(str(part) for part in problem["loc"]) or "arguments"
        lines.append(f"{where}: {problem['msg']}")
    return "\n".join(lines)


# %% [markdown] tags=["explanation"]
# A model that is told every problem can mend them in one go. The usual wrong turn
# is `loc[0]`, which loses the nested place and crashes on an empty `loc`. Your own validators write
# their `msg`, so keep secrets out of those too.

# %% [markdown]
# ## A `ValidationError` in the body blames the model
#
# `create_agent` reports a `ValidationError` to the model unasked, so in an agent you can leave that
# handler off. But the agent, like the handler, assumes that the arguments were at fault. This tool
# has none. It uses Pydantic on the reply of a service that describes code repositories.


# %%
class Repository(BaseModel):
    language: str


@tool
def notes_language() -> str:
    """Say which programming language the tea-lovers/notes repository uses."""
    response = httpx.get(f"{REPOS}/tea-lovers/notes", timeout=1)
    return Repository.model_validate(response.json()).language


caller = scripted_model({"name": "notes_language", "args": {}}, "I cannot tell.")
show(create_agent(caller, tools=[notes_language]).invoke({"messages": ["Which language?"]}))

# %% [markdown]
# The model is told to fix something that it never sent. The cause is in the reply.

# %%
httpx.get(f"{REPOS}/tea-lovers/notes", timeout=1).json()

# %% [markdown]
# JSON's `null` arrives as `None`. The key is there, so a default in `.get` would not apply. Allow
# for it, here with `str | None`. For replies that really are broken, catch the `ValidationError`
# in the body and raise a `ToolException`.
#
# ## The details belong in a log
#
# It is tempting to pass on the exception or the service's own explanation. See what they hold.

# %%
try:
    quote.invoke({"symbol": "BOOM"})
except httpx.HTTPStatusError as error:
    print("The exception's text has our internal URL:", STOCKS in str(error))
    print(error.response.status_code, error.response.text.strip())

sealed = httpx.get(f"{CRM}/customers/C-13", timeout=1)
print(sealed.status_code, sealed.text.strip())

# %% [markdown]
# A 500 (the server failed) gave away a password, and a 403 (forbidden) a confidential reason.
# Whatever a model reads, it may repeat to the user. So write the model's text yourself, and send
# the details to a **log**, the developer's record, with Python's `logging`. Ours is kept in
# memory. A real one goes to a file, which must be guarded like the secrets in it.

# %%
log_text = io.StringIO()
logging.basicConfig(stream=log_text, force=True)
log = logging.getLogger("shop")

# %% [markdown]
# Here is the finished tool. httpx raises a `RequestError` when no usable reply comes, as with a
# timeout or a failed connection. `from error` keeps the cause for a developer's traceback. Our
# one-second timeout keeps the lesson quick; a real service may need longer.


# %%
@tool
def stock_price(symbol: Annotated[str, "The supplier's share symbol"]) -> dict:
    """Look up a supplier's share price."""
    try:
        response = httpx.get(f"{STOCKS}/quote", params={"symbol": symbol}, timeout=1)
    except httpx.RequestError as error:
        log.error("stock_price got no reply: %r", error)
        raise ToolException("Error: the price service did not reply. Try again later.") from error
    if response.status_code == 404:
        raise ToolException(f"Error: unknown symbol {symbol!r}. Use KETL, LEAF, BEAN or CLAY.")
    if response.status_code != 200:
        log.error("stock_price got %s: %s", response.status_code, response.text.strip())
        raise ToolException("Error: the price service has a fault. Try again later.")
    return response.json()


stock_price.handle_tool_error = True

# %%
for symbol in ["LEAF", "KETTLE", "SLOW", "BOOM"]:
    attempt(stock_price, symbol=symbol)

print("\nIn the log:", *log_text.getvalue().splitlines()[-2:], sep="\n")

# %% [markdown]
# Now put the opening question to a real model. A list this short belongs in the schema, but we
# have left it out so that the model has to guess.

# %%
limit = ModelCallLimitMiddleware(run_limit=4)
agent = create_agent(chat_model(), tools=[stock_price], middleware=[limit])

show(agent.invoke({"messages": [question]}))

# %% [markdown]
# In the recording the model guesses `KETW`, reads the list and corrects itself. Do not count on it:
# this model is told to correct a call after an `Error`, and does not always manage it.
# A good text gives a model the chance, which an exception never does.

# %% [markdown] exercise="repo_info" level="core" minutes=7
# `repo_info` works for `shop/storefront`. Keep its `RepoName`, and extend it:
#
# - `shop/scripts` has a null licence. That is no failure: give `"licence": None`.
# - A 404 gives an error that repeats the name that was sent.
# - Any other failed status, a timeout of 1 second or a failed connection gives an error that reads
#   differently from the 404's. For such a status, log the reply's body with `log.error`.
#
# Each error has the status `"error"`, starts with `Error`, and holds neither the URL nor the body.

# %% [markdown] tags=["hint"]
# Take the failures in the order in which they happen: no reply, a failed status, then a good reply
# with a null in it.

# %% [markdown] tags=["hint"]
# Catch `httpx.RequestError` round the request, and look at `response.status_code` before `.json()`.
# `found["license"]` may be `None`. Remember `handle_tool_error`.

# %% [markdown] tags=["hint"]
# Fill in the gaps in this body, and set the handler below it.
#
# ```python
# try:
#     response = httpx.get(f"{REPOS}/{repo}", timeout=1)
# except ____ as error:
#     raise ToolException("Error: ____") from error
# if response.status_code == 404:
#     raise ToolException(f"Error: ____ {repo}")
# if response.status_code != 200:
#     log.error("repo_info got: %s", ____)
#     raise ToolException("Error: ____")
# found = response.json()
# licence = found["license"]["name"] if ____ else None
# return {"stars": found["stars"], "licence": licence}
# ```

# %% tags=["starter"]
RepoName = Annotated[str, Field(pattern=r"^[\w-]+/\w[\w.-]*$", description="As owner/name")]


@tool
def repo_info(repo: RepoName) -> dict:
    """Look up a code repository's stars and licence."""
    found = httpx.get(f"{REPOS}/{repo}", timeout=1).json()
    return {"stars": found["stars"], "licence": found["license"]["name"]}


# %% tags=["solution"]
RepoName = Annotated[str, Field(pattern=r"^[\w-]+/\w[\w.-]*$", description="As owner/name")]


@tool
def repo_info(repo: RepoName) -> dict:
    """Look up a code repository's stars and licence."""
    try:
        response = httpx.get(f"{REPOS}/{repo}", timeout=1)
    except httpx.RequestError as error:
        log.error("repo_info got no reply: %r", error)
        raise ToolException("Error: the code host did not reply. Try again later.") from error
    if response.status_code == 404:
        raise ToolException(f"Error: there is no repository {repo!r}. Ask the user for its name.")
    if response.status_code != 200:
        log.error("repo_info got %s: %s", response.status_code, response.text)
        raise ToolException("Error: the code host has a fault. Try again later.")
    found = response.json()
    licence = found["license"]
    return {"stars": found["stars"], "licence": licence["name"] if licence else None}


repo_info.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# "It does not exist" and "I could not find out" lead to different answers, so
# they get different texts. The usual wrong turn is one `except Exception` round everything, which
# reports the null licence, and every later bug of yours, as a fault in the service.

# %% [markdown]
# ## Some wrong arguments raise nothing
#
# As lesson 04 showed, text in a URL's path can change which address is asked. A model that has no
# customer id may well send an empty one. Which of these three will fail?

# %%
for customer_id in ["C-17", "", "../../repos/shop/storefront"]:
    reply = httpx.get(f"{CRM}/customers/{customer_id}", timeout=1)
    print(reply.status_code, f"{len(reply.text):6} characters ", reply.text.strip()[:60])

# %% [markdown]
# All three succeed. The empty id lists every customer, and `..`, which means "up one level",
# reaches another service. No handler can help, so check the form of the argument **before** the
# request, as `RepoName` does. In a `pattern`, `^` is the start, `[0-9]+` is one or more digits and
# `$` is the end. (In your own code use `re.fullmatch`: to `re.match`, `$` allows a final newline.)

# %% [markdown] exercise="customer_lookup" level="core" minutes=7
# This tool has a handler, and is still unsafe. Repair it:
#
# - An id is `C-` and digits. Refuse anything else without making a request, in the schema or with
#   an error that shows that form. A refusal by the schema needs no handler: the agent reports it.
# - Wait 1 second at most (`C-99` is slow).
# - Unknown (404), denied (403) and no reply are three errors with three different texts. Any other
#   failed status is an error too, and does not read as unknown.
# - Each error has the status `"error"`, starts with `Error`, and holds neither the URL nor the
#   service's explanation.

# %% [markdown] tags=["hint"]
# Try it with `attempt`, on the ids "", "C-13" and "C-9999". Then look at its timeout, and at what
# its `except` does not catch.

# %% [markdown] tags=["hint"]
# `RepoName` shows how a `Field` with a `pattern` goes into `Annotated`. Add an `except` for
# `httpx.RequestError`, and choose the text by `error.response.status_code`.

# %% [markdown] tags=["hint"]
# Give the argument `Field(pattern=r"^C-____$", description="____")`, shorten the timeout, and fill
# in the gaps.
#
# ```python
# except httpx.RequestError as error:
#     raise ToolException("Error: ____") from error
# except httpx.HTTPStatusError as error:
#     texts = {404: "Error: ____", 403: "Error: ____"}
#     raise ToolException(texts.get(____, "Error: ____")) from error
# ```


# %% tags=["starter"]
@tool
def customer_lookup(customer_id: Annotated[str, "The id: C- and then digits"]) -> dict:
    """Look up one customer's name, email and city."""
    try:
        response = httpx.get(f"{CRM}/customers/{customer_id}", timeout=30)
        return response.raise_for_status().json()
    except httpx.HTTPStatusError as error:
        raise ToolException(f"Error: {error} {error.response.text}") from error


customer_lookup.handle_tool_error = True

# %% tags=["solution"]
CustomerId = Annotated[str, Field(pattern=r"^C-[0-9]+$", description="The id: C- and then digits")]


@tool
def customer_lookup(customer_id: CustomerId) -> dict:
    """Look up one customer's name, email and city."""
    try:
        response = httpx.get(f"{CRM}/customers/{customer_id}", timeout=1)
        return response.raise_for_status().json()
    except httpx.RequestError as error:
        log.error("customer_lookup got no reply: %r", error)
        raise ToolException("Error: the records did not reply. Try again later.") from error
    except httpx.HTTPStatusError as error:
        log.error("customer_lookup got %s: %s", response.status_code, response.text)
        advice = {
            404: f"there is no customer {customer_id}. Ask the user to check the id.",
            403: "access to this record is denied. Do not retry; tell the user.",
        }.get(response.status_code, "the records have a fault. Try again later.")
        raise ToolException(f"Error: {advice}") from error


customer_lookup.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# The pattern says what is allowed, and the model sees it in the schema. The usual
# wrong turn is to list what is forbidden: `if not customer_id` still lets `C-17/../` list everyone.
# Whether this user may see this customer at all is the subject of lesson 11.

# %% [markdown] exercise="audit_failure" level="stretch" minutes=6
# Turn this lesson into a test. `audit_failure` is a plain function that sends `candidate` one
# whole tool call with `args`, which ought to fail. It returns the first of these that applies:
#
# | Return | When |
# |---|---|
# | `"raised"` | any exception escapes |
# | `"leak"` | the text holds one of `secrets` |
# | `"status"` | the status is not `"error"` |
# | `"wording"` | the text does not start with `Error` |
# | `"ok"` | otherwise |

# %% [markdown] tags=["hint"]
# `attempt`, near the top of the lesson, makes the kind of call that you need.

# %% [markdown] tags=["hint"]
# Put the `invoke` in a `try`. Then test `message.content` and `message.status` in the order of the
# table.

# %% [markdown] tags=["hint"]
# Fill in the gaps, and add the last three verdicts.
#
# ```python
# call = {"type": "tool_call", "name": candidate.name, "args": args, "id": "1"}
# try:
#     message = ____
# except Exception:
#     return "raised"
# if any(____ for secret in secrets):
#     return "leak"
# ```


# %% tags=["starter"]
def audit_failure(candidate: BaseTool, args: dict, secrets: list[str]) -> str:
    ...


# %% tags=["solution"]
def audit_failure(candidate: BaseTool, args: dict, secrets: list[str]) -> str:
    call = {"type": "tool_call", "name": candidate.name, "args": args, "id": "audit"}
    try:
        message = candidate.invoke(call)
    except Exception:
        return "raised"
    if any(secret in message.content for secret in secrets):
        return "leak"
    if message.status != "error":
        return "status"
    return "ok" if message.content.startswith("Error") else "wording"


# %% [markdown] tags=["explanation"]
# Only a whole tool call gives a message with a status. The usual wrong turn is
# `candidate.invoke(args)`, where a handled error and a returned sentence are the same plain string.

# %% [markdown]
# ## Key points
#
# - Almost any exception in a tool ends an agent's run. For failures that you expect, raise
#   `ToolException` **and** set `handle_tool_error`.
# - The status is for your code. The text tells the model what failed and what to do next.
# - Build validation messages from `loc` and `msg`, and let no `ValidationError` out of the body.
# - Log exceptions and failed replies. Never pass them to the model.
# - Expect `null` in a reply, and check an argument before it goes into a path.
