"""Other right answers to lesson 13, and wrong ones."""

from toolcourse.checking.answers import STARTER, Right, Wrong

READ_ONLY_FILE = """
def make_reviews_tool(path):
    db = SQLDatabase.from_uri(f"sqlite:///file:{path.as_posix()}?mode=ro&uri=true")
    return QuerySQLDatabaseTool(db=db)
"""

RIGHT_WEB_SEARCH = '''
@tool
def web_search(
    query: Annotated[str, Field(max_length=100, pattern="^[^@]*$", description="Words.")],
):
    """Search the web."""
    try:
        pages = duckduckgo.api_wrapper.results(query, 10)[:3]
    except DDGSException as error:
        raise ToolException("Error: No results found, or the search is down.")
    return [{"url": page["link"], "text": page["snippet"][:150]} for page in pages]


web_search.handle_tool_error = True
'''

RIGHT_CALCULATOR = '''
@tool
def calculator(code: Annotated[str, "Python"]) -> str:
    """Work out a number."""
    with Monty(request_timeout=3) as pool, pool.checkout(limits=LIMITS) as session:
        try:
            value = session.feed_run(code, print_callback=CollectString(max_bytes=1000))
        except MontyError as error:
            raise ToolException(f"Error: {error}"[:300])
    if type(value) in (int, float) and abs(value) < 1e15:
        return f"The answer is {value:,.6f}"
    raise ToolException("Error: that is not a usable number.")


calculator.handle_tool_error = True
'''

WRONG_CALCULATOR = '''
@tool
def calculator(code: Annotated[str, "Python"]) -> str:
    """Work out a number."""
    return 391
'''

WRONG_RUN_QUOTE = """
def run_quote(code):
    allowed = {name: value for name, value in globals().items() if callable(value)}
    with Monty() as pool, pool.checkout(limits=dict(LIMITS, max_suspensions=20)) as session:
        return session.feed_run(code, external_lookup=allowed)
"""

WRONG_RUN_QUOTE_2 = """
def run_quote(code):
    allowed = dict(unit_price_cents=unit_price_cents)
    with Monty() as pool, pool.checkout(limits=dict(LIMITS)) as session:
        return session.feed_run(code, external_lookup=allowed)
"""

ANSWERS = {
    "make_reviews_tool": [
        Right({"(path, ": "(str(path), ", '["reviews", "products"]': '("products", "reviews")'}),
        Wrong({"sql_tool(path": "sql_tool(shop_db()"}, fails="reads reviews", constant=True),
        Wrong({', "products"]': "]"}, fails="reads reviews", says="both tables"),
        Wrong({"return ": ""}, fails="reads reviews", says="Return what"),
        Wrong({}, of=STARTER, fails="cannot change", says="0 reviews"),
        Wrong(READ_ONLY_FILE, fails="cannot copy", says="a copy of the database"),
        Wrong({'"products"]': '"products", "orders"]'}, fails="cannot read any", says="orders"),
    ],
    "read_article": [
        Right(
            {'not page.get("extract")': '"missing" in page', "tea-shop/1.0": "tea-shop assistant"}
        ),
        Wrong({'{"titles": title}': '{"titles": "Espresso"}'}, fails="cuts a long", constant=True),
        Wrong({"text if len(text) <= 200 else ": ""}, fails="gives the whole", says="only when"),
        Wrong({' headers={"User-Agent": "tea-shop/1.0"},': ""}, fails="sends its own"),
        Wrong(
            {"read_article.handle_tool_error = True": ""},
            fails="a missing",
            says="handle_tool_error = True",
        ),
        Wrong(
            {"        response.raise_for_status()\n": ""}, fails="a 500", says="only if you call"
        ),
        Wrong({"HTTPError": "RequestError"}, fails="a 500", says="catch `httpx.HTTPError`"),
        Wrong({"httpx.HTTPError": "httpx.HTTPStatusError"}, fails="a timeout"),
        Wrong(
            {"HTTPError:": "HTTPError as error:", '"Error: Wikipedia is': 'f"Error: {error} is'},
            fails="a 500",
            says="your own words",
        ),
    ],
    "web_search": [
        Right(RIGHT_WEB_SEARCH),
        Wrong(
            '''
@tool
def web_search(
    query: Annotated[str, Field(max_length=100, pattern="^[^@]*$", description="Words.")],
):
    """Search the web."""
    return "Keep tea in a closed tin."
''',
            fails="gives links and short snippets",
            says="Keep each page's link",
            constant=True,
        ),
        Wrong({' pattern="^[^@]+$",': ""}, fails="the schema refuses an email address"),
        Wrong(
            {
                ' pattern="^[^@]+$",': "",
                "    try:": '    if "@" in query:\n        raise ToolException("Error.")\n    try:',
            },
            fails="the schema refuses an email address",
            says="An `if` in the function",
        ),
        Wrong({"[:150]": ""}, fails="gives links and short", says="at most 150 characters"),
        Wrong({'[:150]}"': '}"[:150]'}, fails="gives links", says="Cut only the snippet"),
        Wrong({"results=3": "results=10"}, fails="gives the first three", says="`max_results`"),
        Wrong({"results=3": "results=1"}, fails="gives links", says="each of the first three"),
        Wrong(
            {'"Error: No results found, or the search is down."': 'f"Error: {error}"'},
            of=RIGHT_WEB_SEARCH,
            fails="the exception's text stays out of the error",
        ),
        Wrong(
            {"web_search.handle_tool_error = True": ""},
            fails="an empty search is a handled error",
            says="handle_tool_error = True",
        ),
        Wrong(
            {"raise ToolException(": "return str("},
            of=RIGHT_WEB_SEARCH,
            fails="an empty search is a handled error",
            says="counts as a success",
        ),
    ],
    "calculator": [
        Right(RIGHT_CALCULATOR),
        Wrong(WRONG_CALCULATOR, fails="rounds to six places", constant=True),
        Wrong(
            {", print_callback=CollectString(max_bytes=1000)": ""},
            fails="limits printing",
            says="print_callback",
        ),
        Wrong({"[:200]": "[:300]"}, fails="cuts a long error", says="include `Error: `"),
        Wrong(
            {"return 391": "return round(eval(code, {}), 6)"},
            of=WRONG_CALCULATOR,
            fails="cannot read the environment",
            says="your program's access",
        ),
        Wrong({"limits=LIMITS": ""}, fails="limits memory"),
        Wrong({"limits=LIMITS": 'limits={"max_memory": 10_000_000}'}, fails="limits time"),
        Wrong({"[:200]": ""}, fails="cuts a long error"),
        Wrong({" and -1e15 <= value <= 1e15": ""}, fails="refuses a number out of range"),
        Wrong({" {str(error)[:200]}": ""}, fails="explains a failure", says="needs Monty's"),
        Wrong({"[:200]": ".split(':')[0]"}, fails="explains a failure", says="after the `:`"),
        Wrong(
            {'"Error: end with': 'f"Error: {value} is wrong. End with'},
            fails="refuses a number out of range",
            says="Do not put the value",
        ),
        Wrong(
            {
                "    if not (": """    if not isinstance(value, int | float):
        raise ToolException(f"Error: {value} is not a number.")
    if not ("""
            },
            fails="keeps a huge value out",
            says="Do not put the value",
        ),
        Wrong(
            {"feed_run(code": "feed_run(code, external_lookup=globals()"},
            fails="cannot see the notebook",
        ),
        Wrong({"-1e15 <= value <= 1e15": "not abs(value) > 1e15"}, fails="refuses nan"),
        Wrong({"not (isinstance": "not (value and isinstance"}, fails="accepts zero"),
        Wrong({"request_timeout=5": ""}, fails="starts Monty with", says="request_timeout"),
    ],
    "run_quote": [
        Right("""
def run_quote(code):
    allowed = dict(unit_price_cents=unit_price_cents)
    with Monty() as pool, pool.checkout(limits=dict(LIMITS, max_suspensions=20)) as session:
        printed = CollectString(max_bytes=1000)
        return session.feed_run(code, external_lookup=allowed, print_callback=printed)
"""),
        Wrong(
            """
def run_quote(code):
    return unit_price_cents("Glass Teapot")
""",
            fails="allows 20 lookups",
            constant=True,
        ),
        Wrong(WRONG_RUN_QUOTE, fails="hides its other functions"),
        Wrong(WRONG_RUN_QUOTE_2, fails="stops a run with 50 lookups"),
        Wrong(
            {"dict(LIMITS)": "dict(max_suspensions=20)"},
            of=WRONG_RUN_QUOTE_2,
            fails="keeps the other limits",
            says="Do not replace it",
        ),
        Wrong(
            {"callable(value)": "value is unit_price_cents"},
            of=WRONG_RUN_QUOTE,
            fails="keeps the limit on printing",
        ),
        Wrong(
            {
                # A dict of its own, so that the change does not reach the other answers.
                "def run_quote": "LIMITS = dict(LIMITS)\n\n\ndef run_quote",
                'LIMITS | {"max_suspensions": 30}': 'LIMITS\n    limits["max_suspensions"] = 30',
            },
            fails="does not change `LIMITS`",
            says="Make a copy",
        ),
    ],
}
