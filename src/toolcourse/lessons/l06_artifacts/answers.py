"""Other right answers to lesson 06, and wrong ones."""

from toolcourse.checking.answers import Right, Wrong

RIGHT_LOW_STOCK = '''
@tool(response_format="content_and_artifact")
def low_stock(below: int):
    """Find them."""
    with closing(sqlite3.connect(shop_db())) as db:
        rows = [dict(product=p, stock=n) for p, n in db.execute(LOW_STOCK_SQL, [below])]
    gone = [row for row in rows if not row["stock"]]
    return {"found": len(rows), "sold_out": len(gone)}, rows
'''

RIGHT_INVOICE_PDF = '''
@tool(response_format="content_and_artifact")
def invoice_pdf(order_id: int):
    """Make it."""
    with closing(sqlite3.connect(shop_db())) as db:
        order = db.execute(ORDER_SQL, [order_id]).fetchone()
        items = db.execute(ITEMS_SQL, [order_id]).fetchall()
    if not order or order[1] == "cancelled":
        raise ToolException("Error: no invoice for that order.")
    total = sum(n * cents for _, n, cents in items) / 100
    lines = [f"{n} x {product}: EUR {n * cents / 100:.2f}" for product, n, cents in items]
    pdf = make_pdf([f"#{order_id}", order[0], *lines], [["To pay", f"{total:.2f}"]])
    return {"order": order_id, "total_eur": total}, pdf


invoice_pdf.handle_tool_error = True
'''

RIGHT_CUSTOMER_REPLY = """
def customer_reply(messages):
    spoke = max(i for i, m in enumerate(messages) if m.type == "ai")
    results = messages[spoke + 1 :]
    if "error" in [m.status for m in results]:
        return SORRY
    return "\\n".join(m.content for m in results or messages[-1:])
"""

ANSWERS = {
    "low_stock": [
        Right(RIGHT_LOW_STOCK),
        Wrong(
            {
                'return {"found": len(rows), "sold_out": len(gone)}, rows': 'return "19 found, 16 sold out", rows'
            },
            of=RIGHT_LOW_STOCK,
            fails="does the same for a long list",
            constant=True,
        ),
        Wrong(
            {
                '@tool(response_format="content_and_artifact")': "@tool",
                'return {"found": len(rows), "sold_out": len(gone)}, rows': 'return f"{len(rows)} found, {len(gone)} sold out", rows',
            },
            of=RIGHT_LOW_STOCK,
            fails="is declared to return content and an artifact",
            says="everything that the tool returns goes to the model",
        ),
        Wrong(
            {
                'return {"found": len(rows), "sold_out": len(gone)}, rows': 'return rows, f"{len(rows)} found, {len(gone)} sold out"'
            },
            of=RIGHT_LOW_STOCK,
            fails="sums up a short list, and keeps its rows",
            says="The summary comes first",
        ),
        Wrong(
            {
                'return {"found": len(rows), "sold_out": len(gone)}, rows': 'return f"{len(rows)} found", rows'
            },
            of=RIGHT_LOW_STOCK,
            fails="sums up a short list, and keeps its rows",
            says="the number sold out",
        ),
        Wrong(
            {
                'return {"found": len(rows), "sold_out": len(gone)}, rows': 'return f"{len(rows)} found, {len(gone)} sold out", rows or None'
            },
            of=RIGHT_LOW_STOCK,
            fails="an empty list is still the artifact",
        ),
    ],
    "collect_artifacts": [
        Right("""
def collect_artifacts(a_tool, calls):
    messages = a_tool.batch(calls)
    return {m.tool_call_id: m.artifact for m in messages if m.artifact is not None}
"""),
        Wrong(
            """
def collect_artifacts(a_tool, calls):
    a_tool.batch(calls)
    return {"a": [1, 2]}
""",
            fails="collects from several calls",
            constant=True,
        ),
        Wrong(
            """
def collect_artifacts(a_tool, calls):
    messages = a_tool.batch(calls)
    return {m.tool_call_id: m.artifact for m in messages}
""",
            fails="leaves out a handled error, and goes on",
        ),
        Wrong(
            """
def collect_artifacts(a_tool, calls):
    messages = a_tool.batch(calls)
    return {m.tool_call_id: m.artifact for m in messages if m.artifact}
""",
            fails="keeps an empty list",
            says="Compare with None",
        ),
        Wrong(
            """
def collect_artifacts(a_tool, calls):
    messages = a_tool.batch(calls)
    return {m.tool_call_id: m.artifact for m in messages if m.status == "success"}
""",
            fails="leaves out a success that has no artifact",
        ),
        Wrong(
            """
def collect_artifacts(a_tool, calls):
    return {
        c["id"]: a_tool.invoke(c).artifact for c in calls if a_tool.invoke(c).artifact is not None
    }
""",
            fails="gives the artifact under its call's id",
            says="runs the tool again",
        ),
    ],
    "invoice_pdf": [
        Right(RIGHT_INVOICE_PDF),
        Wrong(
            '''
@tool(response_format="content_and_artifact")
def invoice_pdf(order_id: int):
    """Make it."""
    table = [["Green Saucepan", 2, "69.80"], ["Red Espresso Cup", 2, "13.00"], ["Total", "82.80"]]
    return "Order 1001: 82.80", make_pdf(["1001", "Yara Tanaka"], table)
''',
            fails="makes a longer one, for a name outside Latin-1",
            constant=True,
        ),
        Wrong(
            {
                "total = sum(n * cents for _, n, cents in items) / 100": "total = sum(cents for _, n, cents in items) / 100"
            },
            of=RIGHT_INVOICE_PDF,
            fails="makes the invoice for order 1001",
            says="the total in euros",
        ),
        Wrong(
            {
                'lines = [f"{n} x {product}: EUR {n * cents / 100:.2f}" for product, n, cents in items]': 'lines = [f"{n} x {product}: EUR {n * cents}" for product, n, cents in items]'
            },
            of=RIGHT_INVOICE_PDF,
            fails="makes the invoice for order 1001",
            says="the amount in euros",
        ),
        Wrong(
            {
                'return {"order": order_id, "total_eur": total}, pdf': 'return {"order": order_id, "total_eur": total}, lines'
            },
            of=RIGHT_INVOICE_PDF,
            fails="makes the invoice for order 1001",
            says="the bytes of a PDF",
        ),
        Wrong(
            {'if not order or order[1] == "cancelled":': "if not order:"},
            of=RIGHT_INVOICE_PDF,
            fails="so is a cancelled order",
        ),
        Wrong(
            {
                """return {"order": order_id, "total_eur": total}, pdf


invoice_pdf.handle_tool_error = True""": 'return {"order": order_id, "total_eur": total}, pdf'
            },
            of=RIGHT_INVOICE_PDF,
            fails="an unknown order is a handled error",
            says="Set `handle_tool_error`",
        ),
        Wrong(
            {
                'raise ToolException("Error: no invoice for that order.")': 'return "Error: no invoice for that order.", None'
            },
            of=RIGHT_INVOICE_PDF,
            fails="an unknown order is a handled error",
            says="counts as a success",
        ),
        Wrong(
            {
                'lines = [[product, n, f"€{n * cents / 100:.2f}"] for product, n, cents in items]': 'lines = [[product, n, f"€{n * cents / 100}"] for product, n, cents in items]'
            },
            fails="makes the invoice for order 1001",
            says="a PDF that shows the amount",
        ),
    ],
    "customer_reply": [
        Right(RIGHT_CUSTOMER_REPLY),
        Wrong(
            """
def customer_reply(messages):
    return "Two years."
""",
            fails="gives a direct result",
            constant=True,
        ),
        Wrong(
            """
def customer_reply(messages):
    last = messages[-1]
    return SORRY if getattr(last, "status", "") == "error" else last.text
""",
            fails="joins several direct results in order",
        ),
        Wrong(
            {
                'if "error" in [m.status for m in results]:': 'if any(m.text.startswith("Error") for m in results):'
            },
            of=RIGHT_CUSTOMER_REPLY,
            fails="apologises for a direct error",
            says="whatever its text",
        ),
        Wrong(
            {
                "results = messages[spoke + 1 :]": 'results = [m for m in messages if m.type == "tool"] if messages[spoke + 1 :] else []'
            },
            of=RIGHT_CUSTOMER_REPLY,
            fails="ignores the results of earlier turns",
        ),
    ],
}
