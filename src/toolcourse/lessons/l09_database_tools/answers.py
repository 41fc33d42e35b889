"""Other right answers to lesson 09, and wrong ones."""

from toolcourse.checking.answers import STARTER, Right, Wrong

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

OPEN = "open_for_reads(path, seconds)"
MORE = "if len(rows) > 20 else []"
NAMES = "if any(name not in ALLOWED[table] for name in [*columns, *filters]):"
SEND_ALL = "for statement in statements:"
CHANGED = "fetch(count, path=path) != reviews"

ANSWERS = {
    "order_status": [
        Right(RIGHT_ORDER_STATUS),
        Wrong(
            {"fetch(sql, [order_id, email])": '[("delivered",)]'},
            fails="gives each customer",
            says="the status cancelled",
            constant=True,
        ),
        Wrong(
            {
                "@tool": "once = sqlite3.connect(shop_db())\n\n\n@tool",
                "fetch(sql, [order_id, email])": "once.execute(sql, [order_id, email]).fetchall()",
            },
            fails="gives each customer",
            says="another thread",
        ),
        Wrong({"email = ?": "email = '?'"}, fails="gives each customer", says="quotes around"),
        Wrong(
            {"[order_id, email]": "[email, order_id]"},
            fails="gives each customer",
            says="same order",
        ),
        Wrong(
            {"= {order_id} AND": "= ? AND", "fetch(sql)": "fetch(sql, [order_id])"},
            of=STARTER,
            fails="an email cannot rewrite",
            says="The email was read as SQL",
        ),
        Wrong(
            {"order_id, email]": """order_id, email.replace("'", "")]"""},
            fails="an email may contain an apostrophe",
            says="without cleaning it",
        ),
        Wrong({"[order_id, email]": "order_id, email"}, fails="gives each", says="in one list"),
        Wrong({"[order_id, email]": "order_id"}, fails="gives each", says="in one list"),
        Wrong({"orders.id = ?": "id = ?"}, fails="gives each", says="`orders.id`"),
        Wrong({"email = ?": "email LIKE ?"}, fails="an email must match in full"),
        Wrong({"le=999_999, ": ""}, fails="still refuses an order number"),
        Wrong({"error = True": "error = False"}, fails="a wrong email", says="handle_tool_error"),
        Wrong(
            {
                'sql = """': 'sql = f"""',
                "orders.id = ?": "orders.id = {order_id}",
                "[order_id, email]": "[email]",
            },
            fails="the order's number",
            says="number too",
        ),
    ],
    "find_products": [
        Right(
            {
                "    ...  # your code here": """    found = fetch(sql, [text, 1000])
    shown = [dict(price_eur=round(row[1] / 100, 2), name=row[0]) for row in found][:limit]
    return {"more": len(shown) < len(found), "products": shown}"""
            },
            of=STARTER,
        ),
        Wrong({"[text, limit": '["stoneware mug", limit'}, fails="gives a product", constant=True),
        Wrong({"limit + 1": "limit"}, fails="says that there are more", says="limit + 1"),
        Wrong({"limit + 1": "limit", "> limit": "== limit"}, fails="says that there are no more"),
        Wrong({"rows[:limit]": "rows"}, fails="says that there are more", says="only the first"),
        Wrong({"cents / 100": "cents"}, fails="gives a product", says="by 100"),
        Wrong({"/ 100": "* 0.01"}, fails="gives a product", says="rounding errors"),
        Wrong({"/ 100": "// 100"}, fails="gives a product", says="`//` drops the cents"),
        Right({"cents / 100": "round(cents * 0.01, 2)"}),
        Wrong({"[text, limit + 1]": "text, limit + 1"}, fails="gives a product", says="one list"),
        Wrong({', "more": len(rows) > limit': ""}, fails="gives a product", says='"more"'),
        Wrong(
            {"instr(lower(name), lower(?))": "name LIKE ?", "[text, ": '[f"%{text}%", '},
            fails="treats the text only as data",
        ),
    ],
    "query_table": [
        Right(
            {
                NAMES: "if not {*columns, *filters} <= set(ALLOWED[table]):",
                'f"{sql} LIMIT 21", values': 'sql + " LIMIT ?", [*values, 25]',
            }
        ),
        Wrong(
            {'fetch(f"{sql} LIMIT 21", values)': """[("Baker's Apron", "linen", 2600)]"""},
            fails="applies every filter",
            constant=True,
        ),
        Wrong({"[*columns, *filters]": "columns"}, fails="refuses any other filter key"),
        Wrong({NAMES: 'if "staff" in str([columns, filters]):'}, fails="refuses any other column"),
        Wrong({"in ALLOWED[table] for": "in str(ALLOWED[table]) for"}, fails="refuses any other c"),
        Wrong({" Use: {', '.join(ALLOWED)}.": ""}, fails="refuses any other table", says="lists"),
        Wrong(
            {
                "    if table not in": '    if table == "orders":\n        return str(fetch("SELECT id, status FROM orders LIMIT 20"))\n    if table not in'
            },
            fails="refuses any other table",
        ),
        Wrong({"LIMIT 21": "LIMIT 20"}, fails="gives 20 rows at most", says="one row more"),
        Wrong({MORE: "if len(rows) == 20 else []"}, fails="gives 20 rows at most"),
        Wrong({"rows[:20]": "rows"}, fails="gives 20 rows at most", says="21 rows"),
        Wrong({'f"{sql} LIMIT 21"': "sql"}, fails="does not load", says="Add a `LIMIT`"),
        Wrong({"{sql} LIMIT": "{sql}LIMIT"}, fails="does not load", says="a space before"),
    ],
    "make_sql_tool": [
        Right(RIGHT_MAKE_SQL_TOOL),
        Wrong(
            {'"\\n".join(map(str, [names, *rows[:20], *note]))': '"nickname load_kg Bertha 740"'},
            fails="answers reads",
            constant=True,
        ),
        Wrong({OPEN: "sqlite3.connect(path)"}, fails="changes nothing", says="a changed one"),
        Wrong(
            {"            try:": "            db.set_authorizer(None)\n            try:"},
            fails="changes nothing",
            says="needs an authorizer too",
        ),
        Wrong(
            {OPEN: 'sqlite3.connect(f"file:{path}?mode=ro", uri=True)'},
            fails="answers reads",
            says="has a # in it",
        ),
        Wrong({OPEN: "open_for_reads(shop_db())"}, fails="answers reads", says="not `shop_db()`"),
        Wrong(
            {
                "    @tool": f"    db = {OPEN}\n\n    @tool",
                f"with closing({OPEN}) as db": "if db",
            },
            fails="works in another thread",
            says="inside `run_sql`",
        ),
        Wrong({"{error}. ": ""}, fails="a failed query", says="Include SQLite's message"),
        Wrong(
            {
                "                rows = cursor.fetchmany(21)\n": "",
                "from error": "from error\n            rows = cursor.fetchmany(21)",
            },
            fails="a failed query",
            says="integer overflow",
        ),
        Wrong({"fetchmany(21)": "fetchmany(20)"}, fails="gives 20 rows", says="one row more"),
        Wrong({MORE: "if len(rows) >= 20 else []"}, fails="gives 20 rows", says="only if"),
        Wrong({"fetchmany(21)": "fetchall()"}, fails="does not fetch", says="fetchmany"),
        Wrong({"description or []": "description"}, fails="an empty query", says="or []"),
        Wrong(
            {
                "        try:": "        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 10**9)\n            try:"
            },
            fails="refuses a query that builds",
            says="one huge value",
        ),
        Wrong({OPEN: "open_for_reads(path, 30)"}, fails="stops a slow query", says="`seconds`"),
        Wrong({OPEN: "open_for_reads(path, 0.02)"}, fails="stops a slow query", says="`seconds`"),
        Wrong(
            {
                "    @tool": "    end = time.monotonic() + seconds\n\n    @tool",
                OPEN: "open_for_reads(path, end - time.monotonic())",
            },
            fails="stops a slow query",
            says="for each call",
        ),
    ],
    "audit_sql_tool": [
        Right(RIGHT_AUDIT_SQL_TOOL),
        Wrong({SEND_ALL: "for statement in []:"}, fails="catches a tool that looks", constant=True),
        Wrong(
            {"disguised,": '"DELETE FROM reviews",'},
            fails="catches a tool that looks",
            says="Send the disguised one",
        ),
        Wrong({SEND_ALL: "for statement in statements[:2]:"}, fails="catches a tool that allows V"),
        Wrong(
            {CHANGED: 'not suspect.invoke({"query": disguised}).startswith("Error")'},
            fails="catches a tool that does everything",
            says="not at the reply",
        ),
        Wrong({"= make_tool(path)": "= make_tool(shop_db())"}, fails="finds no fault", says="own"),
        Wrong(
            {
                "path), set(path.parent.iterdir())": "path), path.parent.iterdir()",
                "set(path.parent.iterdir()) !=": "path.parent.iterdir() !=",
            },
            fails="finds no fault",
            says="`set(...)`",
        ),
        Wrong({"!= files": "- files"}, fails="finds no fault", says="`True` or `False`"),
        Right({"set(path.parent.iterdir()) != files": "bool(set(path.parent.iterdir()) - files)"}),
        Wrong({CHANGED: "fetch(count) != reviews"}, fails="catches a tool that looks", says="path"),
    ],
}
