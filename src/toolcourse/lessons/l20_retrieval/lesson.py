# %% [markdown] needs="12" builds="Answers from the shop's policies, with citations"
# # Retrieval and long results
#
# In lesson 09 your tools looked up rows in a database, and in lesson 12 you gave tools to an agent. But
# some answers are in documents, such as the shop's policies. A model has never read those, and a real
# shop has too many to send with every question. So we give the model a tool that finds the few passages
# that it needs. This is called **retrieval**, or RAG (retrieval-augmented generation).
#
# After this lesson you will be able to:
#
# - give a model a tool that searches documents, and check the sources that its answer names;
# - split a long result into pages, and return an image;
# - stop old results from filling a conversation.

# %%
import base64
import re
import sqlite3
from contextlib import closing
from typing import Annotated

from langchain.agents import create_agent
from langchain.agents.middleware import ClearToolUsesEdit, ContextEditingMiddleware
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.messages import AIMessage
from langchain_core.messages.utils import count_tokens_approximately
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import ToolException, create_retriever_tool, tool
from langchain_core.vectorstores import InMemoryVectorStore
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import Field

from toolcourse import chat_model, check, hint, show, solved, try_it
from toolcourse.practice import shop_db
from toolcourse.practice.policies import COMMON_WORDS, POLICIES
from toolcourse.practice.reports import category_chart, sales_in

# %% [markdown]
# ## Search the policies
#
# Our fictional policies are already split into ten short **passages**, each about one subject.
# `POLICIES` is a dict from an id, such as `"P1"`, to a passage. To search them we use **FTS5**, the
# full-text search that is built into SQLite. First we copy the passages into an **index**: a special
# table that can quickly find the rows that contain a word.

# %%
INDEX = shop_db().with_name("policies.db")  # a new file, beside your copy of the shop

with closing(sqlite3.connect(INDEX)) as db:
    db.execute("DROP TABLE IF EXISTS policies")  # so that you can run this cell again
    db.execute("CREATE VIRTUAL TABLE policies USING fts5(id UNINDEXED, text, tokenize='porter')")
    db.executemany("INSERT INTO policies VALUES (?, ?)", POLICIES.items())
    db.commit()


def search_index(match, k):
    sql = "SELECT id, text FROM policies WHERE policies MATCH ? ORDER BY rank, id LIMIT ?"
    with closing(sqlite3.connect(INDEX)) as db:
        rows = db.execute(sql, [match, k]).fetchall()
    return [Document(page_content=text, metadata={"source": source}) for source, text in rows]


for document in search_index('"returning" OR "coffee"', k=2):
    print(document.metadata, document.page_content)

# %% [markdown]
# - `UNINDEXED` stores the id but does not search it. `porter` removes English word endings, so
#   "returning" also finds "returns".
# - `MATCH` does the search. `ORDER BY rank` puts the best match first, and `k` is how many we keep.
# - A **`Document`** is LangChain's class for a passage. `page_content` is the text, and `metadata` is a
#   dict of facts about it, such as where it came from.
#
# ## A retriever becomes a tool
#
# `MATCH` needs a search in a special form: words in double quotes, with `OR` between them. A model will
# send ordinary text, so we must convert it. We do that in a **retriever**, which is LangChain's name for
# an object that takes a text and returns a list of documents.


# %%
def quoted_words(text):
    words = re.findall(r"\w+", text.lower())
    return [f'"{word}"' for word in words if word not in COMMON_WORDS]


class PolicyRetriever(BaseRetriever):
    k: int = 2

    def _get_relevant_documents(self, query: str) -> list[Document]:
        words = quoted_words(query)
        return search_index(" OR ".join(words), self.k) if words else []


retriever = PolicyRetriever()
PURPOSE = "Search the shop's policies by keywords."
policy_search = create_retriever_tool(retriever, "policy_search", PURPOSE)

BRIEF = "Search the policies before you answer. Answer in one sentence."
try_it([policy_search], "How many days do I have to return a product?", system=BRIEF)

# %% [markdown]
# In the recording, the model chooses the words to search for, reads the passages, and answers from them.
# Here is what each part does:
#
# 1. `quoted_words` picks out the words. `\w+` is a **regular expression**, a pattern for finding text. It
#    means "one or more letters, digits or underscores", so quotes and hyphens are left out. We also
#    drop `COMMON_WORDS`, such as "the" and "you", which would match passages on any subject.
# 2. A retriever inherits from `BaseRetriever`, and has the method `_get_relevant_documents`. Settings
#    like `k` are Pydantic fields. You run it with `retriever.invoke("some text")`.
# 3. `create_retriever_tool` takes a retriever, a name and a description. It makes a tool with one
#    argument, `query`, whose result is the documents' text.
#
# The shop has no policy on student discounts. What do you think the model would read after that search?

# %%
policy_search.invoke({"query": "student discount"})

# %% [markdown]
# It would read an empty string. That does not tell the model whether the search worked, or what to do
# next. `create_retriever_tool` has no option for this case, so we will write the tool ourselves.

# %% [markdown] exercise="search_policies" level="core" minutes=4
# Finish this tool. `documents` is a list of `Document` objects.
#
# - If the list is empty, return `NOTHING_FOUND`.
# - Otherwise return the text of every document, in the same order, with `"\n"` between them.
#
# For example, `{"query": "refund"}` gives `"Refunds: a refund reaches your card within 5 working days."`

# %% [markdown] tags=["hint"]
# You need one `if` and two `return` lines. Which attribute of a `Document` holds its text?

# %% [markdown] tags=["hint"]
# `if not documents:` tests for an empty list. `"\n".join(...)` joins texts, and each text is
# `document.page_content`.

# %% [markdown] tags=["hint"]
# Put this in place of the `...`, and fill in the gaps.
#
# ```python
# if not documents:
#     return ____
# return "\n".join(____ for document in documents)
# ```

# %% tags=["starter"]
NOTHING_FOUND = "No policy has those words. Try other words, or say that you found no policy."


@tool
def search_policies(query: Annotated[str, "A few keywords."]) -> str:
    """Search the shop's policies. Gives the best two passages."""
    documents = retriever.invoke(query)
    ...  # your code here


# %% tags=["solution"]
NOTHING_FOUND = "No policy has those words. Try other words, or say that you found no policy."


@tool
def search_policies(query: Annotated[str, "A few keywords."]) -> str:
    """Search the shop's policies. Gives the best two passages."""
    documents = retriever.invoke(query)
    if not documents:
        return NOTHING_FOUND
    return "\n".join(document.page_content for document in documents)


# %% [markdown] tags=["explanation"]
# Finding nothing is a normal result, so the tool returns a sentence and does not raise an error. The
# sentence says only what we know: no policy has *those words*. It does not say that the shop has no such
# policy, because a search with other words might still find one.

# %% tags=["try"]
try_it(
    [search_policies],
    "What is your policy on student discounts?",
    system="You are a shop's assistant. Make one tool call at a time and read its result. "
    "Then answer in one sentence.",
)

# %% [markdown]
# ## A model's words are not a search command
#
# Why do we need `quoted_words`? `search_index` already sends the search with a `?` placeholder, which
# keeps it out of the SQL. So is it safe to pass ordinary text straight to `search_index`? The next cell
# tries that, and then tries our retriever.

# %%
for text in ["gift-wrap", "what's express?", "refunds AND", ""]:
    try:
        search_index(text, k=2)
    except sqlite3.Error as error:
        print(f"{text!r} fails with: {error}")
    print("    The retriever finds", len(retriever.invoke(text)))

# %% [markdown]
# The placeholder does protect the SQL. But FTS5 then reads the value in a small language of its own, in
# which `-`, quotes and `AND` have special meanings, and an empty search is an error. Inside double quotes,
# a word is only a word. So always build the search yourself, and never pass a model's text to `MATCH`.

# %% [markdown] exercise="AllWordsRetriever" level="stretch" minutes=10
# With `OR`, a search for "express delivery" also finds passages that only say "delivery". Write a more
# exact retriever. The starter passes the model's text straight to `MATCH`, so fix that too.
#
# 1. Return the best `self.k` passages that have **all** the words from `quoted_words`. For this, FTS5
#    needs `AND` between the words.
# 2. If no passage has them all, return the best `self.k` that have **any** of them.
# 3. If there are no words to search for, return an empty list.
#
# For example, `AllWordsRetriever().invoke("express delivery")` finds only P6.

# %% [markdown] tags=["hint"]
# Start from `PolicyRetriever`. You may need to call `search_index` twice.

# %% [markdown] tags=["hint"]
# Test for an empty list of words first. Then search with `" AND ".join(words)`. Search with `OR` only if
# that finds nothing.

# %% [markdown] tags=["hint"]
# Use this as the method's body, and fill in the gaps.
#
# ```python
# words = quoted_words(query)
# if not words:
#     return ____
# documents = search_index(____.join(words), self.k)
# return documents or search_index(____, self.k)
# ```


# %% tags=["starter"]
class AllWordsRetriever(BaseRetriever):
    k: int = 2

    def _get_relevant_documents(self, query: str) -> list[Document]:
        return search_index(query, self.k)  # change this line


# %% tags=["solution"]
class AllWordsRetriever(BaseRetriever):
    k: int = 2

    def _get_relevant_documents(self, query: str) -> list[Document]:
        words = quoted_words(query)
        if not words:
            return []
        documents = search_index(" AND ".join(words), self.k)
        return documents or search_index(" OR ".join(words), self.k)


# %% [markdown] tags=["explanation"]
# The only `AND` and `OR` that FTS5 sees are the ones that you wrote. The second search matters because a
# model may add a word, such as "policy", that is in no passage. With `AND` alone, that one word would
# hide every result.
#
# In the recording below, the model searches for "return period". No passage has both words, so your second search
# is the one that finds the answer.

# %% tags=["try"]
if solved("AllWordsRetriever"):
    exact_search = create_retriever_tool(AllWordsRetriever(), "policy_search", PURPOSE)
    try_it([exact_search], "How many days do I have to return a product?", system=BRIEF)

# %% [markdown]
# ## Where embeddings fit
#
# Full-text search finds words, not meanings. A customer who asks for their "money back" means a refund,
# but no passage has those words. **Embeddings** help with this. An embedding model turns a text into a
# list of numbers, so that texts with similar meanings get similar numbers. A **vector store** keeps these
# lists, and finds the ones nearest to the question's list.
#
# A real embedding model needs a download or an API key. This cell uses LangChain's fake one, whose numbers
# have no meaning, so it shows only how the parts connect.

# %%
store = InMemoryVectorStore.from_texts(list(POLICIES.values()), DeterministicFakeEmbedding(size=8))
by_meaning = store.as_retriever(search_kwargs={"k": 2})

print("Passages about bicycles:", len(by_meaning.invoke("bicycles")))

# %% [markdown]
# `by_meaning` is a retriever too, so a tool uses it in the same way. In your own project, replace the fake
# with a provider's class, such as `OllamaEmbeddings`. This search finds two passages even for
# "bicycles". With any embedding model, it returns the nearest passages, however far away they
# are. Start with full-text search, and add embeddings if your users' words often differ from your documents'.
#
# ## Give each answer its sources
#
# A customer should be able to see where an answer came from. So we put each passage's id in the result,
# and ask the model to name the id that it used. That is a **citation**.
#
# Our program needs the passages too. Remember from lesson 06 that a tool can return a pair: **content**
# for the model, and an **artifact** that stays in your program. Here the artifact is a dict from each id
# to its passage.


# %%
@tool(response_format="content_and_artifact")
def find_policy(query: Annotated[str, "A few keywords."]) -> tuple[str, dict]:
    """Search the shop's policies. Gives the best two passages, each with its id."""
    sources = {doc.metadata["source"]: doc.page_content for doc in retriever.invoke(query)}
    content = "\n".join(f"[{source}] {text}" for source, text in sources.items())
    nothing = "No policy has those words. Try other words, or say that you found none."
    return content or nothing, sources


CITE = (
    "Call find_policy for every question. Then answer in one sentence, "
    "and end with the id of the passage that you used, in square brackets."
)
limit = ModelCallLimitMiddleware(run_limit=5)
agent = create_agent(chat_model(), [find_policy], system_prompt=CITE, middleware=[limit])
cited_run = agent.invoke({"messages": ["What does gift wrap cost?"]})
show(cited_run)

# %% [markdown]
# As in lesson 12, `create_agent` runs the loop, and `limit` stops it after five requests. In the recording,
# the answer names `[P8]`. This model also writes a sentence before its call, which you can ignore.
#
# But a citation is only text that the model wrote, and a model can invent one. Before you show a source to
# a customer, check that the tool really returned it. The first step is to find the ids in an answer. In
# this regular expression, `P\d+` means a P and then digits, and `\b` marks the edge of a word.


# %%
def cited_ids(text):
    return re.findall(r"\bP\d+\b", text, re.ASCII)  # ASCII: also finds an id inside Chinese text


cited_ids("You have 30 days [P1], but not for opened tea [P2, P99].")

# %% [markdown] exercise="check_citations" level="core" minutes=10
# Finish `check_citations`. It takes the messages of a conversation, and the last of them is the answer.
#
# 1. Fill the dict `found` from the artifacts of all the results of `find_policy`. Such a message has
#    `message.name == "find_policy"`. Ignore every other message.
# 2. After an error, a result's artifact is `None`. Skip that result.
# 3. Return a dict with two keys. `"sources"` holds each cited id that is in `found`, with its text.
#    `"unknown"` is a list of the other cited ids.
#
# For example, if the tool found P1 and P2, and the answer cites P1 and P99, the result is
# `{"sources": {"P1": "Returns: you can ..."}, "unknown": ["P99"]}`.

# %% [markdown] tags=["hint"]
# There are two steps. First loop over the messages, to collect what the tool found. Then divide `cited`
# into the ids that are in `found`, and those that are not.

# %% [markdown] tags=["hint"]
# Each artifact is a dict, and `found.update(message.artifact)` adds all its items to `found`. Test the
# message's name before you read `.artifact`, because only tool messages have one.

# %% [markdown] tags=["hint"]
# Put this in place of the `...`, and fill in the gaps.
#
# ```python
# for message in messages:
#     if message.name == ____ and message.artifact is not None:
#         found.update(____)
# return {
#     "sources": {source: found[source] for source in cited if ____},
#     "unknown": [source for source in cited if ____],
# }
# ```


# %% tags=["starter"]
def check_citations(messages):
    cited = cited_ids(messages[-1].text)
    found = {}
    ...  # your code here


# %% tags=["solution"]
def check_citations(messages):
    cited = cited_ids(messages[-1].text)
    found = {}
    for message in messages:
        if message.name == "find_policy" and message.artifact is not None:
            found.update(message.artifact)
    return {
        "sources": {source: found[source] for source in cited if source in found},
        "unknown": [source for source in cited if source not in found],
    }


# %% [markdown] tags=["explanation"]
# We compare with the artifacts, and not with `POLICIES`. An id that exists but was never found is still a
# guess, because the model did not read that passage. The artifact is a plain dict for a reason too: when a
# checkpointer saves and loads a conversation, any `Document` in an artifact comes back as a dict.
#
# This check proves that the tool returned the passage in this conversation. It cannot prove that the
# answer agrees with the passage, so show the passage's text beside the answer.

# %% [markdown]
# This cell checks the model's answer, and then ours, whose id was never found.

# %% tags=["try"]
if solved("check_citations"):
    print(check_citations(cited_run["messages"]))
    print(check_citations(cited_run["messages"][:-1] + [AIMessage("Gift wrap is free [P4].")]))

# %% [markdown]
# ## Split a long result into pages
#
# A search needs only the best few matches, but sometimes a customer wants a whole list. In lesson 09 you
# cut a long list, and told the model that there was more. **Pagination** lets the model ask for the rest,
# one page at a time. In SQL, `LIMIT` is the most rows to return, and `OFFSET` is how many to skip first.


# %%
def product_names(word, limit, offset):
    sql = """SELECT name FROM products WHERE instr(lower(name), lower(?))
             ORDER BY name LIMIT ? OFFSET ?"""
    with closing(sqlite3.connect(shop_db())) as db:
        return [name for (name,) in db.execute(sql, [word, limit, offset])]


print("Page 1:", product_names("kettle", limit=5, offset=0))
print("Page 2:", product_names("kettle", limit=5, offset=5))

# %% [markdown]
# With five names on a page, page 1 skips none, page 2 skips five, and page 3 skips ten.
#
# Every page must also say whether more follows. To find out, **ask for one more row than you will show**.
# If that extra row arrives, there is another page.

# %% [markdown] exercise="browse_products" level="core" minutes=9
# This tool always gives the first page, and says that it is the last. Change the marked lines, so that it:
#
# 1. shows the names for the given `page`, and at most `PAGE_SIZE` of them;
# 2. ends with `More products follow. Call browse_products again now with page=2.` if more names follow (use
#    the next page's number);
# 3. ends with `This is the last page.` if no more follow, even when this page is full.
#
# For example, `{"word": "kettle", "page": 1}` gives five names, and then the sentence with `page=2`.

# %% [markdown] tags=["hint"]
# Work out how many names come before this page. Then fetch one more name than fits on a page.

# %% [markdown] tags=["hint"]
# The pages before this one hold `(page - 1) * PAGE_SIZE` names. More names follow if
# `len(names) > PAGE_SIZE`. Do not show the extra name, because it belongs to the next page.

# %% [markdown] tags=["hint"]
# Use this as the function's body, and fill in the gaps.
#
# ```python
# names = product_names(word, limit=____, offset=____)
# if not names:
#     return f"No matching products on page {page}."
# ending = "This is the last page."
# if ____:
#     ending = f"More products follow. Call browse_products again now with page={____}."
# return "\n".join(names[:PAGE_SIZE] + [ending])
# ```

# %% tags=["starter"]
PAGE_SIZE = 5


@tool
def browse_products(
    word: Annotated[str, "One word of the name, in the singular, such as mug."],
    page: Annotated[int, Field(ge=1, le=1000, description="From 1 to 1000. Start with 1.")],
) -> str:
    """List the products that have a word in their name, one page at a time."""
    names = product_names(word, limit=PAGE_SIZE, offset=0)  # change this line
    if not names:
        return f"No matching products on page {page}."
    ending = "This is the last page."  # choose the right ending here
    return "\n".join(names + [ending])  # and change this line


# %% tags=["solution"]
PAGE_SIZE = 5


@tool
def browse_products(
    word: Annotated[str, "One word of the name, in the singular, such as mug."],
    page: Annotated[int, Field(ge=1, le=1000, description="From 1 to 1000. Start with 1.")],
) -> str:
    """List the products that have a word in their name, one page at a time."""
    names = product_names(word, limit=PAGE_SIZE + 1, offset=(page - 1) * PAGE_SIZE)
    if not names:
        return f"No matching products on page {page}."
    ending = "This is the last page."
    if len(names) > PAGE_SIZE:
        ending = f"More products follow. Call browse_products again now with page={page + 1}."
    return "\n".join(names[:PAGE_SIZE] + [ending])


# %% [markdown] tags=["explanation"]
# The ending names the exact call to make, so the model has nothing to work out. Your code chooses the page
# size, so the model cannot ask for everything at once.
#
# The order must be the same on every call, or a product could appear on two pages or on none. So sort by
# a column whose values are all different, as the names are here. If rows are often added or deleted
# between calls, page numbers can still skip or repeat a row. In that case, take the last name seen as the
# argument, and continue with `WHERE name > ?`.

# %% tags=["try"]
try_it(
    [browse_products],
    "Which products have the word kettle in their name? I need all the pages.",
    system="You are a shop's assistant. Make one tool call at a time and read its result. "
    "If the result says that more products follow, do not answer yet: make the next call "
    "yourself. After the last page, list the names from every page.",
)

# %% [markdown]
# ## An image as a result
#
# In lesson 06 a chart was an artifact, so the model never saw it. Some models can read images. To send
# one, return a list of **content blocks**. Each block is a dict, whose `"type"` says what it holds.


# %%
def image_block(png):
    return {"type": "image", "base64": base64.b64encode(png).decode(), "mime_type": "image/png"}


@tool
def march_chart() -> list[dict]:
    """Draw the sales of March 2026 by category."""
    png = category_chart(sales_in("2026-03"))
    return [{"type": "text", "text": "Sales by category in March 2026."}, image_block(png)]


chart = march_chart.invoke({"type": "tool_call", "name": "march_chart", "args": {}, "id": "call_1"})
print([block["type"] for block in chart.content])

# %% [markdown]
# The tool message now holds two blocks. A request to a model is text, so **base64** writes the image's
# bytes as letters and digits. `mime_type` names the file's format.
#
# We do not send this result to a model, because the recorded model cannot see images. Providers differ too,
# so test an image with your own model, and put the important facts in the text as well.
#
# The table shows what each LangChain class sends. We have not tested how the providers reply. OpenAI has two
# APIs, called Responses and Chat Completions.
#
# | Class | Where it puts the image |
# |---|---|
# | `ChatAnthropic` | Inside the tool's result |
# | `ChatOpenAI` on Responses (`use_responses_api=True`) | Inside the tool's result |
# | `ChatOpenAI` on Chat Completions | Inside the result, where OpenAI's specification allows only text. Use Responses |
# | `ChatGoogleGenerativeAI` | Beside the result, in the same message |
# | `ChatOllama` | In the tool message's list of images |

# %% [markdown] exercise="make_chart_tool" level="stretch" minutes=8
# This function builds a sales report like the one in lesson 06, but it ignores `can_see_images`. Change
# the tool's result. The artifact must still be `png`, so that your program can show the chart.
#
# - If `can_see_images` is false, the content is only the string `summary`.
# - If it is true, the content is two blocks: `summary` as text, and then the image.
#
# For example, with `make_chart_tool(True)`, a call for `"2026-03"` gives blocks of the types `"text"` and
# `"image"`.

# %% [markdown] tags=["hint"]
# The tool returns a pair in both cases. Only the first value of the pair is different.

# %% [markdown] tags=["hint"]
# Copy the list of blocks from `march_chart`, and use `summary` as its text. The inner function can read
# `can_see_images`.

# %% [markdown] tags=["hint"]
# Put this in place of the marked line, and fill in the gaps.
#
# ```python
# if not can_see_images:
#     return ____, png
# return [{"type": "text", "text": ____}, ____], png
# ```


# %% tags=["starter"]
def make_chart_tool(can_see_images=False):
    @tool(response_format="content_and_artifact")
    def sales_report(month: Annotated[str, "The month as YYYY-MM, such as 2026-01."]):
        """Make a month's sales report, with a chart."""
        rows = sales_in(month)
        if not rows:
            raise ToolException("Error: no sales were found. Give a month of 2026 as YYYY-MM.")
        total = sum(row["revenue_eur"] for row in rows)
        best = rows[0]["product"]
        summary = f"Sales were {total:.2f} euros. {best} earned most. The user gets a chart."
        png = category_chart(rows)
        return summary, png  # change this line

    sales_report.handle_tool_error = True
    return sales_report


# %% tags=["solution"]
def make_chart_tool(can_see_images=False):
    @tool(response_format="content_and_artifact")
    def sales_report(month: Annotated[str, "The month as YYYY-MM, such as 2026-01."]):
        """Make a month's sales report, with a chart."""
        rows = sales_in(month)
        if not rows:
            raise ToolException("Error: no sales were found. Give a month of 2026 as YYYY-MM.")
        total = sum(row["revenue_eur"] for row in rows)
        best = rows[0]["product"]
        summary = f"Sales were {total:.2f} euros. {best} earned most. The user gets a chart."
        png = category_chart(rows)
        if not can_see_images:
            return summary, png
        return [{"type": "text", "text": summary}, image_block(png)], png

    sales_report.handle_tool_error = True
    return sales_report


# %% [markdown] tags=["explanation"]
# Your program sets `can_see_images`, because it knows which model it uses. The default is text, which
# every model can read. Never put base64 into a text result. The model would get thousands of characters,
# which you pay for, and no picture.
#
# The next cell uses the text form. In the recording, the model gets the total right, but it cannot see the
# chart, and wrongly guesses that it shows products.

# %% tags=["try"]
if solved("make_chart_tool"):
    try_it([make_chart_tool(False)], "What were our sales in March 2026?")

# %% [markdown]
# ## Trim old results
#
# Every passage, page and image stays in the conversation, and is sent again with each later request. You
# pay for those **tokens** (pieces of words) each time, and a model can read only a limited number.
#
# **Middleware** is code that an agent runs around each request. `ContextEditingMiddleware` replaces old
# tool results with a short note, just before the request is sent. You give it a rule, `ClearToolUsesEdit`:
#
# - `trigger` is a number of tokens. Nothing is cleared until the conversation is longer than this.
# - `keep` is how many of the newest results are never cleared.
# - `placeholder` is the note that the model reads in place of a cleared result.
#
# We use tiny numbers here, to see the effect after two questions. The checkpointer saves the conversation
# between them. Do you think that the saved conversation will lose its first result?

# %%
CLEARED = "This old result was removed. Call the tool again if you need it."
rule = ClearToolUsesEdit(trigger=50, keep=1, placeholder=CLEARED)


def ask_twice(trimming):
    middleware, saver = [limit, trimming], InMemorySaver()
    agent = create_agent(
        chat_model(), [find_policy], system_prompt=CITE, middleware=middleware, checkpointer=saver
    )
    questions = ["What does gift wrap cost?", "Search the policies: when can I cancel an order?"]
    for question in questions:
        run = agent.invoke({"messages": [question]}, {"configurable": {"thread_id": "1"}})
    return run["messages"]


saved = ask_twice(ContextEditingMiddleware(edits=[rule]))
show(saved)

# %% [markdown]
# Both results are still saved. The middleware edits only a copy, which goes to the model, so your
# program can still check citations against the saved artifacts. To see the results that the model
# read, we call `rule.apply` on a copy.


# %%
def show_trimmed(messages, rules):
    trimmed = list(messages)
    for each in rules:
        each.apply(trimmed, count_tokens=count_tokens_approximately)
    show([message for message in trimmed if message.type == "tool"] + trimmed[-1:])


show_trimmed(saved, [rule])

# %% [markdown]
# The cleared message is not deleted, because every call needs a result.
#
# In a real agent, use a `trigger` of thousands of tokens, and take care with two things.
#
# - If the model makes three calls in one reply and `keep` is 1, two results are cleared before the model
#   has read them. So choose a `keep` above the number of calls that you expect in one reply.
# - A model that can no longer read "refund paid" may pay again. So give the rule the name of every tool
#   with a side effect, as in `exclude_tools=["refund"]`. Those tools' results are never cleared.

# %% [markdown] exercise="safe_trimming" level="stretch" minutes=8
# It is easy to forget a name in `exclude_tools`. Write `safe_trimming`, which works out that list from an
# agent's `tools`. It returns a `ContextEditingMiddleware` that:
#
# 1. clears results only when the conversation is longer than `max_tokens`;
# 2. keeps the newest `keep` results, and writes `CLEARED` in place of the others;
# 3. never clears the result of a tool whose name is not in `SAFE_TO_REPEAT`.
#
# For example, if `tools` holds `find_policy` and a refund tool, only old results of `find_policy` are cleared.

# %% [markdown] tags=["hint"]
# Start from `rule`, and add one more option. Then put your rule into the middleware.

# %% [markdown] tags=["hint"]
# `exclude_tools` takes a list of names, not of tools. Collect the `.name` of each tool that is not in
# `SAFE_TO_REPEAT`.

# %% [markdown] tags=["hint"]
# Put this in place of the `...`, and fill in the gaps.
#
# ```python
# protected = [each.name for each in tools if ____]
# edit = ClearToolUsesEdit(trigger=____, keep=____, placeholder=CLEARED, exclude_tools=____)
# return ContextEditingMiddleware(edits=[edit])
# ```

# %% tags=["starter"]
SAFE_TO_REPEAT = {"find_policy", "browse_products"}


def safe_trimming(tools, max_tokens=20_000, keep=10):
    ...  # your code here


# %% tags=["solution"]
SAFE_TO_REPEAT = {"find_policy", "browse_products"}


def safe_trimming(tools, max_tokens=20_000, keep=10):
    protected = [each.name for each in tools if each.name not in SAFE_TO_REPEAT]
    edit = ClearToolUsesEdit(
        trigger=max_tokens, keep=keep, placeholder=CLEARED, exclude_tools=protected
    )
    return ContextEditingMiddleware(edits=[edit])


# %% [markdown] tags=["explanation"]
# A new tool in `tools` is protected until you add its name to `SAFE_TO_REPEAT`. A saved conversation
# may hold results from tools that you have since removed, so pass those tools too. Note that
# `max_tokens` is when clearing starts, and is not a hard limit. The questions, the answers and the
# protected results all stay, so a conversation can still grow.

# %% tags=["try"]
if solved("safe_trimming"):
    my_trimming = safe_trimming([find_policy], max_tokens=50, keep=1)
    show_trimmed(ask_twice(my_trimming), my_trimming.edits)

# %% [markdown]
# ## The assistant answers from the policies
#
# The assistant searches and answers, and your `check_citations` decides what the customer
# sees. If an answer has an unknown id, or no id, we do not show it.

# %% tags=["try"]
if solved("check_citations"):
    assistant = create_agent(chat_model(), [find_policy], system_prompt=CITE, middleware=[limit])
    for question in ["Can I return tea that I have opened?", "How long is the guarantee?"]:
        messages = assistant.invoke({"messages": [question]})["messages"]
        report = check_citations(messages)
        print("Customer:", question)
        if report["unknown"] or not report["sources"]:
            print("(Not shown to the customer:", messages[-1].text + ")")
            print("Assistant: I could not confirm that from our policies. Please ask our staff.")
        else:
            print("Assistant:", messages[-1].text, "\nSources:", report["sources"])
        print()

# %% [markdown]
# In the recording, the model answers the first question without searching. It invents both a policy and a
# citation, and its answer is the opposite of P2. `cited_ids` sees only ids such as P2, so this answer
# counts as having no citation, and is not shown.
#
# `check_citations` has two gaps. It accepts an answer that cites both a real `[P2]` and the invented
# `[tea-return-policy]`. It also accepts a false answer that cites a real passage.
#
# ## Key points
#
# - A retriever takes a text and returns documents. `create_retriever_tool` turns it into a tool, but write
#   your own tool to say when nothing was found.
# - Never pass a model's text to `MATCH`. Pick out the words, and quote each one.
# - Put the sources' ids in the content, and the sources in the artifact. Check each citation against them.
# - Give a long list in pages, and say on each page whether more follows.
# - An image goes in a content block, and only some models and providers accept it.
# - `ContextEditingMiddleware` clears old results from the request, and not from the saved conversation.
#
# To learn more, read LangChain's guide to [retrieval](https://docs.langchain.com/oss/python/langchain/retrieval),
# and SQLite's page on [FTS5](https://www.sqlite.org/fts5.html).
#
# In the next lesson you watch a run while it happens, and work out what each tool costs.
