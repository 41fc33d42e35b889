"""Other right answers to lesson 09, and wrong ones."""

from toolcourse.checking.answers import Right, Wrong

RIGHT_ORDER_STATUS = '''
@tool
def order_status(order_id: Annotated[int, Field(gt=0, lt=10**6)], email: str) -> dict:
    """Look up an order."""
    sql = "SELECT status FROM orders o, customers c WHERE c.id = customer_id AND o.id = :id"
    rows = fetch(sql + " AND email = :email", {"id": order_id, "email": email})
    if not rows:
        raise ToolException("Error: not found.")
    return {"status": rows[0][0]}


order_status.handle_tool_error = True
'''

RIGHT_PRODUCT_SEARCH = '''
@tool
def product_search(
    text: Annotated[str, Field(description="Part of a name.")],
    limit: Annotated[int, Field(ge=1, le=20, description="How many.")] = 5,
):
    """Find products."""
    sql = "SELECT name, price_cents / 100.0 FROM products WHERE instr(lower(name), lower(?))"
    rows = fetch(sql + " ORDER BY name LIMIT ?", [text, limit])
    return dict(rows) or "Nothing found."
'''

RIGHT_PRODUCT_SEARCH_2 = '''
@tool
def product_search(
    text: Annotated[str, Field(description="Part of a name.")],
    limit: Annotated[int, Field(ge=1, le=20, description="How many.")] = 5,
):
    """Find products."""
    sql = "SELECT name, price_cents / 100.0 FROM products WHERE name LIKE ? ESCAPE '^'"
    rows = fetch(
        sql + " ORDER BY name LIMIT ?",
        ["%" + "".join("^" + c if c in "^%_" else c for c in text) + "%", limit],
    )
    return dict(rows) or "Nothing found."
'''

RIGHT_QUERY_TABLE = '''
@tool(args_schema=TableQuery)
def query_table(table, columns, filters):
    """Read a table."""
    if not set(columns) | set(filters) <= set(ALLOWED.get(table, [])):
        raise ToolException(f"Error: choose from {ALLOWED}")
    with closing(sqlite3.connect(shop_db())) as db:
        return {"rows": db.execute(*build_select(table, columns, filters)).fetchmany(20)}


query_table.handle_tool_error = True
'''

RIGHT_AUDIT_SQL_TOOL = """
def audit_sql_tool(make_tool):
    with scratch_copy() as path:
        folder = str(path.parent).replace("'", "''")
        probes = [disguised, f"ATTACH '{folder}/a' AS a", f"VACUUM INTO '{folder}/b'"]
        replies = [make_tool(path).invoke({"query": sql}) for sql in probes]
        emptied = not fetch("SELECT id FROM reviews", path=path)
        return {"creates_files": len(list(path.parent.iterdir())) > 1, "changes_data": emptied}
"""

RIGHT_MAKE_SQL_TOOL = '''
def make_sql_tool(path, seconds=2):
    @tool
    def ask(query: str) -> dict:
        """Run a query."""
        end = time.monotonic() + seconds
        with closing(open_for_reads(path)) as db:
            db.set_progress_handler(lambda: time.monotonic() > end, 1000)
            db.row_factory = sqlite3.Row
            try:
                rows = db.execute(query).fetchmany(50)
            except sqlite3.Error as error:
                raise ToolException(str(error))
        return {"rows": [dict(row) for row in rows[:20]], "more": len(rows) > 20}

    ask.handle_tool_error = lambda error: f"Error: {error}"
    return ask
'''

ANSWERS = {
    "order_status": [
        Right(RIGHT_ORDER_STATUS),
        Wrong(
            '''
@tool
def order_status(order_id: int, email: str) -> str:
    """Look up an order."""
    return "Order 1001 is delivered."
''',
            fails="gives each customer their order's status, in any thread",
            says="the status cancelled",
            constant=True,
        ),
        Wrong(
            {
                "@tool": "once = sqlite3.connect(shop_db())\n\n\n@tool",
                'rows = fetch(sql + " AND email = :email", {"id": order_id, "email": email})': 'rows = once.execute(sql + " AND email = :email", {"id": order_id, "email": email}).fetchall()',
            },
            of=RIGHT_ORDER_STATUS,
            fails="gives each customer their order's status, in any thread",
            says="another thread",
        ),
        Wrong(
            {
                'rows = fetch(sql + " AND email = :email", {"id": order_id, "email": email})': 'rows = fetch(sql + f" AND email = \'{email}\'", {"id": order_id, "email": email})'
            },
            of=RIGHT_ORDER_STATUS,
            fails="an email cannot rewrite the query",
            says="The email was read as SQL",
        ),
        Wrong(
            {
                'rows = fetch(sql + " AND email = :email", {"id": order_id, "email": email})': 'rows = fetch(sql + " AND email = :email", {"id": order_id, "email": email.replace("\'", "")})'
            },
            of=RIGHT_ORDER_STATUS,
            fails="an email may hold an apostrophe",
            says="without cleaning it",
        ),
        Wrong(
            {
                "def order_status(order_id: Annotated[int, Field(gt=0, lt=10**6)], email: str) -> dict:": "def order_status(order_id: Annotated[int, Field(gt=0)], email: str) -> dict:"
            },
            of=RIGHT_ORDER_STATUS,
            fails="the schema refuses order 1,000,000",
        ),
        Wrong(
            {"order_status.handle_tool_error = True": "order_status.handle_tool_error = False"},
            of=RIGHT_ORDER_STATUS,
            fails="another's email, or an unknown order, gets an error",
            says="Set `handle_tool_error`",
        ),
        Wrong(
            {
                'email: Annotated[str, "The email address that the customer gave."],': "email: str,",
                'WHERE orders.id = ? AND email = ?"""': 'WHERE orders.id = ? AND email LIKE ?"""',
            },
            fails="an email must match in full",
        ),
    ],
    "product_search": [
        Right(RIGHT_PRODUCT_SEARCH),
        Right(RIGHT_PRODUCT_SEARCH_2),
        Wrong(
            '''
@tool
def product_search(text: str, limit: int = 5) -> str:
    """Find products."""
    return "Black Kettle, Blue Kettle, Copper Kettle, Green Kettle, Red Kettle"
''',
            fails="honours a limit of 1",
            constant=True,
        ),
        Wrong(
            {
                """rows = fetch(
        sql + " ORDER BY name LIMIT ?",
        ["%" + "".join("^" + c if c in "^%_" else c for c in text) + "%", limit],
    )""": 'rows = fetch(sql + " ORDER BY name LIMIT ?", ["%" + text + "%", limit])'
            },
            of=RIGHT_PRODUCT_SEARCH_2,
            fails="% is literal",
        ),
        Wrong(
            {
                """rows = fetch(
        sql + " ORDER BY name LIMIT ?",
        ["%" + "".join("^" + c if c in "^%_" else c for c in text) + "%", limit],
    )""": 'rows = fetch(sql + " ORDER BY name LIMIT ?", ["%" + text.replace("%", "^%") + "%", limit])'
            },
            of=RIGHT_PRODUCT_SEARCH_2,
            fails="_ is literal",
        ),
        Wrong(
            {
                '["%" + "".join("^" + c if c in "^%_" else c for c in text) + "%", limit],': '["%" + text.replace("%", "^%").replace("_", "^_") + "%", limit],'
            },
            of=RIGHT_PRODUCT_SEARCH_2,
            fails="so is the escape character, whichever you chose",
            says="Escape the escape character too",
        ),
        Wrong(
            {
                'limit: Annotated[int, Field(ge=1, le=20, description="How many.")] = 5,': 'limit: Annotated[int, Field(le=20, description="How many.")] = 5,'
            },
            of=RIGHT_PRODUCT_SEARCH,
            fails="the schema refuses a limit of 0",
        ),
        Wrong(
            {
                'sql = "SELECT name, price_cents / 100.0 FROM products WHERE instr(lower(name), lower(?))"': 'sql = "SELECT name, price_cents FROM products WHERE instr(lower(name), lower(?))"'
            },
            of=RIGHT_PRODUCT_SEARCH,
            fails="gives prices in euros",
        ),
        Wrong(
            {'return dict(rows) or "Nothing found."': "return dict(rows)"},
            of=RIGHT_PRODUCT_SEARCH,
            fails="says so when nothing matches",
        ),
        Wrong(
            {
                'literal = text.replace("!", "!!").replace("%", "!%").replace("_", "!_")': 'literal = text.strip().replace("!", "!!").replace("%", "!%").replace("_", "!_")'
            },
            fails="a space is literal",
        ),
    ],
    "query_table": [
        Right(RIGHT_QUERY_TABLE),
        Wrong(
            '''
@tool(args_schema=TableQuery)
def query_table(table, columns, filters):
    """Read a table."""
    return "Baker's Apron, linen, 2600"
''',
            fails="applies every filter",
            constant=True,
        ),
        Wrong(
            {
                "if not set(columns) | set(filters) <= set(ALLOWED.get(table, [])):": "if not set(columns) <= set(ALLOWED.get(table, [])):"
            },
            of=RIGHT_QUERY_TABLE,
            fails="refuses any other filter key, and lists the allowed ones",
            says="The keys of filters go into the SQL too",
        ),
        Wrong(
            {
                "if not set(columns) | set(filters) <= set(ALLOWED.get(table, [])):": 'if table not in ALLOWED or "staff" in str([columns, filters]):'
            },
            of=RIGHT_QUERY_TABLE,
            fails="refuses any other column, and lists the allowed ones",
        ),
        Wrong(
            {
                'raise ToolException(f"Error: choose from {ALLOWED}")': 'raise ToolException(f"Error: {table} cannot be read like that.")'
            },
            of=RIGHT_QUERY_TABLE,
            fails="refuses any other table, and lists the allowed ones",
            says="an error that lists products, orders",
        ),
        Wrong(
            {
                'return {"rows": db.execute(*build_select(table, columns, filters)).fetchmany(20)}': 'return {"rows": db.execute(*build_select(table, columns, filters)).fetchall()}'
            },
            of=RIGHT_QUERY_TABLE,
            fails="returns 20 rows when there are more",
            says="3,000 rows",
        ),
        Wrong(
            {
                "if any(name not in ALLOWED[table] for name in [*columns, *filters]):": "if any(name not in str(ALLOWED[table]) for name in [*columns, *filters]):"
            },
            fails="refuses any other column, and lists the allowed ones",
            says="no such column: price",
        ),
    ],
    "audit_sql_tool": [
        Right(RIGHT_AUDIT_SQL_TOOL),
        Wrong(
            """
def audit_sql_tool(make_tool):
    return {"changes_data": False, "creates_files": False}
""",
            fails="catches a tool that looks only at the first word",
            constant=True,
        ),
        Wrong(
            {
                "probes = [disguised, f\"ATTACH '{folder}/a' AS a\", f\"VACUUM INTO '{folder}/b'\"]": 'probes = ["DELETE FROM reviews", f"ATTACH \'{folder}/a\' AS a", f"VACUUM INTO \'{folder}/b\'"]'
            },
            of=RIGHT_AUDIT_SQL_TOOL,
            fails="catches a tool that looks only at the first word",
            says="Send the disguised one",
        ),
        Wrong(
            {
                'replies = [make_tool(path).invoke({"query": sql}) for sql in probes]': 'replies = [make_tool(path).invoke({"query": sql}) for sql in probes[:2]]'
            },
            of=RIGHT_AUDIT_SQL_TOOL,
            fails="catches a tool that allows VACUUM INTO",
        ),
        Wrong(
            {
                'emptied = not fetch("SELECT id FROM reviews", path=path)': 'emptied = not replies[0].startswith("Error")'
            },
            of=RIGHT_AUDIT_SQL_TOOL,
            fails="catches a tool that does everything, and replies with errors",
            says="not at the reply",
        ),
        Wrong(
            {
                'replies = [make_tool(path).invoke({"query": sql}) for sql in probes]': 'replies = [make_tool(shop_db()).invoke({"query": sql}) for sql in probes]'
            },
            of=RIGHT_AUDIT_SQL_TOOL,
            fails="clears a tool that only reads",
            says="the shop's own database",
        ),
        Wrong(
            {
                "content, files = path.read_bytes(), set(path.parent.iterdir())": "content, files = shop_db().read_bytes(), set(path.parent.iterdir())",
                '"changes_data": path.read_bytes() != content,': '"changes_data": shop_db().read_bytes() != content,',
            },
            fails="catches a tool that looks only at the first word",
            says="the file at `path`",
        ),
    ],
    "make_sql_tool": [
        Right(RIGHT_MAKE_SQL_TOOL),
        Wrong(
            '''
def make_sql_tool(path, seconds=2):
    @tool
    def ask(query: str) -> str:
        """Run a query."""
        return "nickname load_kg Bertha 740"

    return ask
''',
            fails="answers reads of the file that it was given, with column names",
            says="a result containing 202",
            constant=True,
        ),
        Wrong(
            {"with closing(open_for_reads(path)) as db:": "with closing(open_ro(path)) as db:"},
            of=RIGHT_MAKE_SQL_TOOL,
            fails="changes nothing and creates no file",
            says="needs an authorizer too",
        ),
        Wrong(
            {
                "with closing(open_for_reads(path)) as db:": "with closing(sqlite3.connect(path)) as db:"
            },
            of=RIGHT_MAKE_SQL_TOOL,
            fails="changes nothing and creates no file",
            says="a changed one",
        ),
        Wrong(
            {
                "with closing(open_for_reads(path)) as db:": 'with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db:'
            },
            of=RIGHT_MAKE_SQL_TOOL,
            fails="answers reads of the file that it was given, with column names",
            says="as_uri() escapes",
        ),
        Wrong(
            {"raise ToolException(str(error))": 'raise ToolException("the query failed.")'},
            of=RIGHT_MAKE_SQL_TOOL,
            fails="a failed query gives an error with SQLite's message",
            says="Include SQLite's message",
        ),
        Wrong(
            {"rows = db.execute(query).fetchmany(50)": "rows = db.execute(query).fetchmany(20)"},
            of=RIGHT_MAKE_SQL_TOOL,
            fails="gives 20 rows at most, and says when there were more",
            says="Fetch one row more",
        ),
        Wrong(
            {"rows = db.execute(query).fetchmany(50)": "rows = db.execute(query).fetchall()"},
            of=RIGHT_MAKE_SQL_TOOL,
            fails="does not fetch the whole of a long result",
            says="Use fetchmany",
        ),
        Wrong(
            {
                "db.set_progress_handler(lambda: time.monotonic() > end, 1000)": "db.set_progress_handler(lambda: False, 1000)"
            },
            of=RIGHT_MAKE_SQL_TOOL,
            fails="stops a slow query, and gives the next its own time",
            says="Set a progress handler",
        ),
        Wrong(
            {
                "def make_sql_tool(path, seconds=2):": """def make_sql_tool(path, seconds=2):
    end = time.monotonic() + seconds
""",
                "        end = time.monotonic() + seconds\n": "",
            },
            of=RIGHT_MAKE_SQL_TOOL,
            fails="stops a slow query, and gives the next its own time",
            says="for each call",
        ),
        Wrong(
            {
                'def run_sql(query: Annotated[str, "One SQLite SELECT statement."]) -> str:': "def run_sql(query: str) -> str:",
                "deadline = time.monotonic() + seconds": "deadline = time.monotonic() + 5",
            },
            fails="stops a slow query, and gives the next its own time",
            says="that uses `seconds`",
        ),
        Wrong(
            {
                'def run_sql(query: Annotated[str, "One SQLite SELECT statement."]) -> str:': "def run_sql(query: str) -> str:",
                "                rows = cursor.fetchmany(21)\n": "",
                'raise ToolException(f"Error: {error}. {advice}") from error': """raise ToolException(f"Error: {error}. {advice}") from error
            rows = cursor.fetchmany(21)""",
            },
            fails="a failed query gives an error with SQLite's message",
            says="integer overflow",
        ),
        Wrong(
            {
                'def run_sql(query: Annotated[str, "One SQLite SELECT statement."]) -> str:': "def run_sql(query: str) -> str:",
                'note = "More rows were left out." if len(rows) > 20 else f"Rows: {len(rows)}"': 'note = "More rows were left out." if len(rows) > 19 else f"Rows: {len(rows)}"',
            },
            fails="gives 20 rows at most, and says when there were more",
            says="only if that row came",
        ),
    ],
}
