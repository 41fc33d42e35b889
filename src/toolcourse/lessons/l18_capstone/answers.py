"""Other right answers to lesson 18, and wrong ones."""

from toolcourse.checking.answers import Right, Wrong

BROWSE_IN_PYTHON = '''
from pydantic import BaseModel


class BrowseInput(BaseModel):
    words: str = Field(description="Keywords.")
    max_euros: float | None = Field(None, description="The budget.")


@tool(args_schema=BrowseInput)
def browse_catalogue(words, max_euros=None):
    """Search the shop's products."""
    stems = [word[:-1] if word[-1] == "s" else word for word in words.lower().split()]
    sql = "SELECT price_cents, name, sku, description FROM products WHERE stock"
    hits = [
        f"{sku} {name}: {cents / 100:.2f} EUR"
        for cents, name, sku, about in sorted(query(sql))
        if all(stem in name.lower() or stem in (about or "").lower() for stem in stems)
        and (max_euros is None or cents <= round(max_euros * 100))
    ]
    return {"matches": len(hits), "cheapest": hits[:5]} if hits else "No such product."
'''

DIGEST_IN_SQL = '''
@tool
def review_digest(sku: str):
    """Summarise a product's reviews."""
    sql = """SELECT products.id, COUNT(rating), ROUND(AVG(rating), 1) FROM products
             LEFT JOIN reviews ON product_id = products.id WHERE sku = ?"""
    [(number, count, mean)] = query(sql, sku)
    if number is None:
        raise ToolException("Error: unknown SKU.")
    sql = """SELECT substr(body, 1, 200) FROM reviews WHERE product_id = ? AND body NOT NULL
             ORDER BY length(body) DESC, id LIMIT 3"""
    quotes = [text for (text,) in query(sql, number)]
    return {"reviews": count, "average_out_of_5": mean, "quotes": quotes} if count else "None yet."


for each in [review_digest]:
    each.handle_tool_error = True
'''

CANCEL_UNDER_A_LOCK = '''
PAYMENTS = service_url("payments")


def settle(order_id, tries=2):
    money = get_json(f"{PAYMENTS}/orders/{order_id}")
    if left := money["paid_cents"] - money["refunded_cents"]:
        try:
            post_once(PAYMENTS + "/refunds", {"order_id": order_id, "amount_cents": left}, str(order_id))
        except ToolException:
            if tries == 1:
                raise
            return settle(order_id, tries - 1)
        if get_json(f"{PAYMENTS}/orders/{order_id}")["refunded_cents"] != money["paid_cents"]:
            raise ToolException("Error: not paid.")
    return money["paid_cents"] / 100


@tool
def cancel_purchase(order_id: OrderId, runtime: ToolRuntime[Customer]):
    """Cancel an order."""
    with closing(sqlite3.connect(shop_db())) as db, db:
        db.execute("BEGIN IMMEDIATE")
        sql = "SELECT status FROM orders WHERE id = ? AND customer_id = ?"
        row = db.execute(sql, [order_id, runtime.context.customer_id]).fetchone()
        if row not in [("pending",), ("cancelled",)]:
            raise ToolException(f"Error: it is {row[0]}." if row else "Error: no such order.")
        if row == ("pending",):
            db.execute("UPDATE orders SET status = 'cancelled' WHERE id = ?", [order_id])
            sql = """UPDATE products SET stock = stock + quantity FROM order_items
                     WHERE product_id = id AND order_id = ?"""
            db.execute(sql, [order_id])
    return f"Order {order_id} is cancelled. In total, {settle(order_id):.2f} EUR has been refunded."


cancel_purchase.handle_tool_error = True
'''

# The barrier makes sure that the race is lost on a busy machine too.
READ_THEN_WRITE = {
    "@tool": "import threading\nfrom contextlib import suppress\n\noverlap = threading.Barrier(2)\n\n\n@tool",
    'if db.execute(cancel, [order_id, customer_id, "pending"]).rowcount:': """if query("SELECT id FROM orders" + theirs, order_id, customer_id, "pending"):
            with suppress(threading.BrokenBarrierError):
                overlap.wait(0.3)
            overlap.reset()
            db.execute("UPDATE orders SET status = 'cancelled' WHERE id = ?", [order_id])""",
}

# This `query` gives up on the lock at once, where the lesson's would wait for five seconds.
RESTOCK_WITH_QUERY = {
    "@tool": """def query(sql, *values):
    with closing(sqlite3.connect(shop_db(), timeout=0)) as db, db:
        return db.execute(sql, values).fetchall()


@tool""",
    'db.execute("UPDATE products': 'query("UPDATE products',
    "[quantity, name]": "quantity, name",
}

HAS_WORD = "instr(lower(name || ' ' || coalesce(description, '')), ?) > 0"
REFUND_KEY = 'f"cancel-{order_id}"'
WITH_DATE = "from datetime import date\n@tool"
RECEIPT_KEY = 'f"receipt-{order_id}-{status}"'
SEND = '        post_once(service_url("mail") + "/send", email, key)\n'
SAVE = '        query("INSERT OR IGNORE INTO receipts VALUES (?)", key)\n'
RESUME = "Command(resume={pause_id: decision})"

ANSWERS = {
    "browse_catalogue": [
        Right(BROWSE_IN_PYTHON),
        Right({"price_cents / 100.0 <= ?": "price_cents <= round(? * 100)"}),
        Wrong(
            {
                '{"matches": len(found), "cheapest": cheapest}': '{"matches": 1, "cheapest": ["SKU-0002 Glass Teapot: 24.00 EUR"]}'
            },
            fails="finds every word",
            constant=True,
        ),
        Wrong(
            {"coalesce(description, '')": "description"},
            fails="finds a product whose",
            says="coalesce",
        ),
        Wrong(
            {
                HAS_WORD: "instr(lower(name), ?) OR instr(lower(description), ?)",
                'append(word.removesuffix("s"))': 'extend([word.removesuffix("s")] * 2)',
            },
            fails="finds every word",
            says="put brackets",
        ),
        Wrong(
            {HAS_WORD: "instr(lower(name) || ' ' || coalesce(description, ''), ?) > 0"},
            fails="ignores capitals in a description",
        ),
        Wrong({" || ' '": ""}, fails="does not join", says="Put a space"),
        Wrong({'.removesuffix("s")': ""}, fails="finds a teapot when", says="final `s`"),
        Wrong({"removesuffix": "rstrip"}, fails="removes only one", says="removesuffix"),
        Wrong({'price_cents, name"': 'price_cents, name LIMIT 5"'}, fails="counts all the matches"),
        Wrong({"stock > 0": "stock >= 0"}, fails="counts all the matches"),
        Wrong({"100.0": "100"}, fails="keeps to a budget", says="drops the decimals"),
        Wrong({"price_cents / 100.0 <= ?": "price_cents <= ? * 100"}, fails="keeps to a budget"),
        Wrong({"if max_euros is not None": "if max_euros"}, fails="keeps to a budget"),
        Wrong(
            {HAS_WORD: "name || ' ' || coalesce(description, '') LIKE '%' || ? || '%'"},
            fails="treats SQL and wildcards",
        ),
        Wrong(
            {
                '"matches": len(found), "cheapest": cheapest': '"cheapest": cheapest, "matches": len(found)'
            },
            fails="finds every word",
            says="The values are right",
        ),
    ],
    "review_digest": [
        Right(DIGEST_IN_SQL),
        Right({"Call browse_catalogue to find it.": "Use browse_catalogue."}),
        Wrong(
            {
                "    product = ": '    return {"reviews": 2, "average_out_of_5": 3.5, "quotes": ["Heavy."]}\n    product = '
            },
            fails="counts and averages",
            constant=True,
        ),
        Wrong({"? ORDER BY id": "? AND body NOT NULL ORDER BY id"}, fails="counts and averages"),
        Wrong({"texts[:3]": "texts"}, fails="quotes the three longest"),
        Wrong({"ORDER BY id": "ORDER BY body"}, fails="quotes the three longest"),
        Wrong({"text[:200]": "text"}, fails="cuts each quote"),
        Wrong(
            {"(body for": "(body[:200] for"}, fails="cuts each quote", says="Sort the texts first"
        ),
        Wrong({"error = True": "error = False"}, fails="an unknown SKU", says="handle_tool_error"),
    ],
    "purchase_history": [
        Right(
            {
                " AND status = coalesce(?, status) ORDER BY id DESC": "",
                "query(sql, runtime.context.customer_id, status)": "[row for row in sorted(query(sql, runtime.context.customer_id))[::-1] if status in (None, row[2])]",
            }
        ),
        Wrong(
            {"runtime.context.customer_id, status": '"C-317", "pending"'},
            fails="gives each order's",
            constant=True,
        ),
        Wrong(
            {"runtime: ToolRuntime[Customer]": "customer_id: str", "runtime.context.": ""},
            fails="takes status",
        ),
        Wrong({" / 100": ""}, fails="gives each order's", says="in euros"),
        Wrong({"quantity * cents": "cents"}, fails="gives each order's"),
        Wrong({"BY id DESC": "BY placed_on DESC"}, fails="counts all the orders", says="its date"),
        Wrong(
            {
                "cents for _, quantity, cents in lines) / 100": "cents / 100 for _, quantity, cents in lines)"
            },
            fails="counts all the orders",
            says="Add up the cents first",
        ),
        Wrong({"len(found)": "len(latest)"}, fails="counts all the orders"),
        Wrong(
            {
                "customer_id, status)": "customer_id, None)\n"
                "    found = [row for row in found[:5] if row[2] == status] if status else found"
            },
            fails="filters by status",
        ),
    ],
    "cancel_purchase": [
        Right(CANCEL_UNDER_A_LOCK),
        Wrong(
            {
                "    theirs = ": '    return "Order 3961 is cancelled. In total, 21.40 EUR has been refunded."\n    theirs = '
            },
            fails="cancels a pending order",
            constant=True,
        ),
        Wrong({REFUND_KEY: '"cancel"'}, fails="cancels a pending order", says="a key of its own"),
        Wrong({REFUND_KEY: "order_id"}, fails="cancels a pending order", says="must be a string"),
        Wrong(RESTOCK_WITH_QUERY, fails="cancels a pending order", says="a second connection"),
        Wrong(
            {
                "    if not query(": "        if not query(",
                '        raise ToolException(f"': '            raise ToolException(f"',
            },
            fails="cancels a pending order",
            says="sees the old data",
        ),
        Wrong(
            {'order_id, customer_id, "cancelled"': '[order_id, customer_id, "cancelled"]'},
            fails="cancels a pending order",
            says="one by one",
        ),
        Wrong(
            {
                '    if not query("SELECT id FROM orders" + theirs, order_id, customer_id, "cancelled"):': '        found = db.execute("SELECT id FROM orders" + theirs, [order_id, customer_id, "cancelled"])\n'
                "    if not found.rowcount:"
            },
            fails="someone else's order",
            says="`rowcount` does not work",
        ),
        Wrong({"paid_cents / 100": "paid_cents"}, fails="cancels a pending order", says="in euros"),
        Wrong({' - balance["refunded_cents"]': ""}, fails="refunds only what", says="Subtract"),
        Wrong({"if owed > 0": "if True"}, fails="refunds only what", says="nothing is owed"),
        Wrong(
            {'"pending"]).rowcount:': '"pending"]).rowcount or order_id == 3961:'},
            fails="a repeat does nothing twice",
            says="changed the status",
        ),
        Wrong(
            {
                "    with closing": '    if query("SELECT id FROM orders" + theirs, order_id, customer_id, "cancelled"):\n'
                "        total = sum(count * cents for _, count, cents in order_lines(order_id)) / 100\n"
                '        return f"Order {order_id} is cancelled. In total, {total:.2f} EUR has been refunded."\n'
                "    with closing"
            },
            fails="if payments fail",
            says="may still be owed",
        ),
        Wrong(
            {"except Refused": "except KeyError"}, fails="after a refusal", says="Catch `Refused`"
        ),
        Wrong(
            {REFUND_KEY: "str(uuid4())"}, fails="after a refusal", says="one key on every attempt"
        ),
        Wrong(
            {REFUND_KEY: 'f"cancel-{order_id}-{owed}"'}, fails="after a refusal", says="the amount"
        ),
        Wrong(
            {'"] < balance["paid_cents"]': '"] < 0'}, fails="a refund that is", says="did not pay"
        ),
        Wrong(
            {
                "    theirs = ": """    if query("SELECT 1 FROM orders WHERE id = ? AND status = 'shipped'", order_id):
        raise ToolException("Error: it has been shipped.")
    theirs = """
            },
            fails="someone else's order",
            says="that the order exists",
        ),
        Wrong(READ_THEN_WRITE, fails="two calls at the same moment", says="Both calls read"),
        Wrong(
            {
                'orders" + theirs, order_id, customer_id, "cancelled"': 'orders WHERE id = ? AND status = ?", order_id, "cancelled"'
            },
            fails="someone else's order",
            says="checks nobody",
        ),
        Wrong(
            {"order_id: OrderId": "order_id: int"}, fails="refuses a shipped", says="OverflowError"
        ),
    ],
    "mail_receipt": [
        Right(
            {
                "@tool": 'MAIL = service_url("mail") + "/send"\n\n\n@tool',
                SEND: "        post_once(MAIL, email, key)\n",
                RECEIPT_KEY: 'f"{status}/{order_id}"',
                '"\\n".join(text)': '"; ".join(text).upper()',
            }
        ),
        Wrong(
            {
                "    sql = ": '    return "The receipt for order 3961 (pending) has been sent."\n    sql = '
            },
            fails="sends the order's details",
            constant=True,
        ),
        Wrong(
            {RECEIPT_KEY: 'f"receipt-{status}"'}, fails="sends the order's details", says="its own"
        ),
        Wrong(
            {RECEIPT_KEY: "order_id"}, fails="sends the order's details", says="must be a string"
        ),
        Wrong({":.2f": ""}, fails="sends the order's details", says="two decimal places"),
        Wrong({"total / 100": "total"}, fails="sends the order's details", says="in euros"),
        Wrong({"email, key)": "email, str(uuid4()))"}, fails="a repeat after a lost reply"),
        Wrong({SAVE: ""}, fails="a repeat after the key expires", says="`receipts`"),
        Wrong({RECEIPT_KEY: 'f"receipt-{order_id}"'}, fails="a new status", says="status belongs"),
        Wrong({RECEIPT_KEY: "str(hash((order_id, status)))"}, fails="the key is", says="hash()"),
        Wrong(
            {RECEIPT_KEY: 'f"{order_id}-{status}-{date.today()}"', "@tool": WITH_DATE},
            fails="the key is the same",
            says="Leave the date out",
        ),
        Right({"is {status}.": "is {status} on {date.today()}.", "@tool": WITH_DATE}),
        Wrong({SEND + SAVE: SAVE + SEND}, fails="a failed send", says="only after"),
        Wrong({"AND customer_id = ?": "AND ? NOT NULL"}, fails="someone else's order"),
        Wrong(
            {"the customer has no": "{runtime.context.customer_id} has no"},
            fails="someone else's order",
            says="nothing private",
        ),
        Wrong({"address is None": 'address == ""'}, fails="no address", says="may be null"),
    ],
    "make_shop_agent": [
        Right(
            {
                "{each.name: choices for each in tools if each.name not in READ_ONLY}": "{each.name: each.name not in READ_ONLY and choices for each in tools}",
                "max_concurrency=1": '{"max_concurrency": 1}',
            }
        ),
        Wrong({"middleware=middleware": "middleware=[]"}, fails="pauses for every", constant=True),
        Wrong({"=SYSTEM": '="Be helpful."'}, fails="runs the tools", says="system_prompt=SYSTEM"),
        Wrong({" if each.name not in READ_ONLY": ""}, fails="runs the tools that only read"),
        Wrong(
            {"not in READ_ONLY": 'in ("cancel_purchase", "mail_receipt")'},
            fails="pauses for every",
            says="even a new one",
        ),
        Wrong({', interrupt_mode="per_call"': ""}, fails="pauses for every", says="per_call"),
        Wrong({"each.name: choices": "each.name: True"}, fails="pauses for every", says="allowed_"),
        Wrong({"        ToolErrorMiddleware(hide_error),\n": ""}, fails="a tool's crash"),
        Wrong({'return "Error: the': 'return f"Error: {error} the'}, fails="a tool's crash"),
        Wrong(
            {
                "        ToolErrorMiddleware(hide_error),\n": "",
                "        HumanIn": "        ToolErrorMiddleware(hide_error),\n        HumanIn",
            },
            fails="an invalid decision",
            says="after the approval",
        ),
        Wrong({"        close_open_calls,\n": ""}, fails="a conversation continues", says="Keep"),
        Wrong({"< len(tools)": "< 0"}, fails="refuses two tools", says="first two lines"),
        Wrong({"run_limit": "thread_limit"}, fails="one run asks"),
        Wrong({".with_config(max_concurrency=1)": ""}, fails="cancel and receipt", says="pending"),
    ],
    "CustomerChat": [
        Right(
            {
                "str(uuid4())": 'f"{customer_id}-{uuid4().hex}"',
                "pause is None or pause.id != pause_id": 'getattr(pause, "id", None) != pause_id',
                "[text]": '[{"role": "user", "content": text}]',
            }
        ),
        Wrong(
            {
                "        if self.waiting():": '        return "Here it is."\n        if self.waiting():'
            },
            fails="sends each message",
            constant=True,
        ),
        Wrong({"str(uuid4())": '"1"'}, fails="two chats share"),
        Wrong({"str(uuid4())": "customer_id"}, fails="two chats share"),
        # Each chat is kept alive, or an earlier case could meet a reused id() by chance.
        Wrong(
            {
                "class CustomerChat": "kept = []\n\n\nclass CustomerChat",
                "str(uuid4())}}": "str(id(self))}}\n        kept.append(self)",
            },
            fails="a later chat",
            says="reuses",
        ),
        Wrong(
            {
                RESUME: "Command(resume={each.id: decision for each in self.agent.get_state(self.thread).interrupts})"
            },
            fails="approves or rejects",
        ),
        Wrong(
            {"resume, self.thread, context=self.customer": "resume, self.thread"},
            fails="approves or rejects",
            says="Pass it again",
        ),
        Wrong(
            {
                '{"type": "approve" if approve is True else "reject"}': '{"type": "approve"} if approve else {"type": "reject", "message": "No."}'
            },
            fails="passes on a rejection",
            says="add no `message`",
        ),
        Wrong(
            {"[text]": '[("system", "Be kind."), ("user", text)]'},
            fails="sends each message",
            says="its own system prompt",
        ),
        Wrong({"if self.waiting():": "if False:"}, fails="refuses a message", says="no decision"),
        Wrong(
            {" or pause.id != pause_id": "", RESUME: "Command(resume={pause.id: decision})"},
            fails="a double click",
        ),
    ],
}
