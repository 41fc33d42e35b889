"""Other right answers to lesson 11, and wrong ones."""

from toolcourse.checking.answers import Right, Wrong

RIGHT_TELL_WAREHOUSE = '''
from hashlib import sha256


@tool
def tell_warehouse(order_id: OrderId, action: str, note: str):
    """Do it."""
    email = {"to": "packing@example.com", "subject": f"{order_id}: {action}", "body": note}
    return post_once(MAIL, email, sha256(repr((action, order_id)).encode()).hexdigest())


tell_warehouse.handle_tool_error = True
'''

WRONG_CANCEL_MY_ORDER = '''
@tool
def cancel_my_order(order_id: OrderId, customer_id: SignedIn):
    """Do it."""
    return "Order 3960 is cancelled."


cancel_my_order.handle_tool_error = True
'''

WRONG_CANCEL_MY_ORDER_2 = '''
@tool
def cancel_my_order(order_id: OrderId, customer_id: SignedIn):
    """Do it."""
    sql = "UPDATE orders SET status = 'cancelled' WHERE "
    sql += "id = :o AND customer_id = :c AND status IN ('pending', 'cancelled')"
    with closing(sqlite3.connect(shop_db())) as db, db:
        row = db.execute("SELECT status FROM orders WHERE id = ?", [order_id]).fetchone()
        if row and row[0] in ("shipped", "delivered"):
            raise ToolException("Error: it has already left.")
        if not db.execute(sql, {"o": order_id, "c": customer_id}).rowcount:
            raise ToolException("Error: no such order.")
    return "Cancelled."


cancel_my_order.handle_tool_error = True
'''

RIGHT_EMAIL_ME = '''
class CopyInput(BaseModel, extra="forbid"):
    body: str
    customer_id: SignedIn
    message_id: SignedIn


@tool(args_schema=CopyInput)
def email_me(body: str, customer_id: SignedIn, message_id: SignedIn):
    """Do it."""
    with closing(sqlite3.connect(shop_db())) as db:
        row = db.execute("SELECT email FROM customers WHERE id = ?", [customer_id]).fetchone()
    if not row or not row[0]:
        raise ToolException("Error: no address.")
    post_once(MAIL, {"to": row[0], "subject": "Copy", "body": body}, f"{customer_id}/{message_id}")
    return "Sent."


email_me.handle_tool_error = True
'''

WRONG_EMAIL_ME = '''
@tool
def email_me(body: str, customer_id: SignedIn, message_id: SignedIn, to: SignedIn = ""):
    """Do it."""
    with closing(sqlite3.connect(shop_db())) as db:
        row = db.execute("SELECT email FROM customers WHERE id = ?", [customer_id]).fetchone()
    if not row or not row[0]:
        raise ToolException("Error: no address.")
    post_once(MAIL, {"to": to or row[0], "subject": "Copy", "body": body}, message_id)
    return "Sent."


email_me.handle_tool_error = True
'''

WRONG_EMAIL_ME_2 = '''
@tool
def email_me(body: str, customer_id: SignedIn, message_id: SignedIn):
    """Do it."""
    with closing(sqlite3.connect(shop_db())) as db:
        row = db.execute("SELECT email FROM customers WHERE id = ?", [customer_id]).fetchone()
    if not row:
        raise ToolException("Error: no address.")
    post_once(MAIL, {"to": row[0], "subject": "Copy", "body": body}, message_id)
    return "Sent."


email_me.handle_tool_error = True
'''

RIGHT_REFUND_ITEM = '''
@tool
def refund_item(order_id: OrderId, product: str, customer_id: SignedIn):
    """Do it."""
    sql = ORDER_LINES + " WHERE order_id = :o AND name = :p AND "
    sql += "customer_id = :c AND status = 'delivered'"
    with closing(sqlite3.connect(shop_db())) as db:
        row = db.execute(sql, {"o": order_id, "p": product, "c": customer_id}).fetchone()
    if not row:
        raise ToolException("Error: nothing to refund.")
    body = {"order_id": order_id, "amount_cents": row[1] * row[2]}
    post_once(REFUNDS, body, f"{order_id}/{product.lower().encode().hex()}")
    return "Refunded."


refund_item.handle_tool_error = True
'''

ANSWERS = {
    "tell_warehouse": [
        Right(RIGHT_TELL_WAREHOUSE),
        Wrong(
            '''
@tool
def tell_warehouse(order_id: OrderId, action: str, note: str):
    """Do it."""
    return {"id": "mail_1", "status": "queued"}


tell_warehouse.handle_tool_error = True
''',
            fails="emails the warehouse",
            constant=True,
        ),
        Wrong(
            {
                "from hashlib import sha256\n\n\n": "",
                "return post_once(MAIL, email, sha256(repr((action, order_id)).encode()).hexdigest())": 'return post_once(MAIL, email, f"{order_id}-{uuid4()}")',
            },
            of=RIGHT_TELL_WAREHOUSE,
            fails="a repeat after a lost reply sends no second email",
            says="Both attempts need the same key",
        ),
        Wrong(
            {
                "from hashlib import sha256\n\n\n": "",
                "return post_once(MAIL, email, sha256(repr((action, order_id)).encode()).hexdigest())": 'return post_once(MAIL, email, f"{order_id}-{action}-{note}")',
            },
            of=RIGHT_TELL_WAREHOUSE,
            fails="nor does a repeat with a reworded note",
            says="Is the note in the key?",
        ),
        Wrong(
            {
                "from hashlib import sha256\n\n\n": "",
                "return post_once(MAIL, email, sha256(repr((action, order_id)).encode()).hexdigest())": "return post_once(MAIL, email, str(order_id))",
            },
            of=RIGHT_TELL_WAREHOUSE,
            fails="another action, or another order, gets through",
            says="Two actions on one order",
        ),
        Wrong(
            {
                "from hashlib import sha256\n\n\n": "",
                "return post_once(MAIL, email, sha256(repr((action, order_id)).encode()).hexdigest())": "return post_once(MAIL, email, action)",
            },
            of=RIGHT_TELL_WAREHOUSE,
            fails="another action, or another order, gets through",
            says="The same action on two orders",
        ),
        Wrong(
            '''
told = set()


@tool
def tell_warehouse(order_id: OrderId, action: str, note: str):
    """Do it."""
    if (order_id, action) in told:
        return "Already sent."
    told.add((order_id, action))
    email = {"to": "packing@example.com", "subject": f"{order_id}: {action}", "body": note}
    return post_once(MAIL, email, str(uuid4()))


tell_warehouse.handle_tool_error = True
''',
            fails="an email that was never sent can be retried",
            says="Only the service knows",
        ),
    ],
    "with_trusted": [
        Right("""
def with_trusted(call, a_tool, trusted):
    args = dict(call["args"])
    for name in trusted:
        args.pop(name, None)
    for name in a_tool.args_schema.model_fields:
        if name in trusted:
            args[name] = trusted[name]
        elif name not in a_tool.tool_call_schema.model_fields:
            args.pop(name, None)
    return {**call, "args": args}
"""),
        Wrong(
            """
def with_trusted(call, a_tool, trusted):
    return call | {"args": {"order_id": 3904, "customer_id": "C-17"}}
""",
            fails="replaces a forged value",
            constant=True,
        ),
        Wrong(
            """
def with_trusted(call, a_tool, trusted):
    return call["args"] | trusted
""",
            fails="adds the trusted value to a copy of the call",
            says="a whole call",
        ),
        Wrong(
            """
def with_trusted(call, a_tool, trusted):
    call["args"].update(trusted)
    return call
""",
            fails="adds the trusted value to a copy of the call",
            says="the original call unchanged",
        ),
        Wrong(
            """
def with_trusted(call, a_tool, trusted):
    return call | {"args": trusted | call["args"]}
""",
            fails="replaces a forged value",
            says="Add the trusted values last",
        ),
        Wrong(
            """
def with_trusted(call, a_tool, trusted):
    return call | {"args": call["args"] | trusted}
""",
            fails="drops a hidden argument that has no trusted value",
            says="Overwriting is not enough",
        ),
        Wrong(
            """
def with_trusted(call, a_tool, trusted):
    args = {k: v for k, v in call["args"].items() if k in a_tool.args}
    return call | {"args": args | trusted}
""",
            fails="adds only what the tool declares",
        ),
        Wrong(
            """
def with_trusted(call, a_tool, trusted):
    names = a_tool.args_schema.model_fields
    args = {k: v for k, v in call["args"].items() if k in a_tool.args}
    return call | {"args": args | {k: v for k, v in trusted.items() if k in names}}
""",
            fails="keeps an invented argument, unless its name is in trusted",
        ),
        Wrong(
            """
def with_trusted(call, a_tool, trusted):
    names = a_tool.args_schema.model_fields
    reserved = (set(names) - set(a_tool.args)) | set(trusted)
    args = {k: v for k, v in call["args"].items() if k not in reserved}
    return call | {"args": args | {k: trusted[k] for k in names if trusted.get(k)}}
""",
            fails="a trusted value may be False",
        ),
    ],
    "cancel_my_order": [
        Right('''
@tool
def cancel_my_order(order_id: OrderId, customer_id: SignedIn):
    """Do it."""
    with closing(sqlite3.connect(shop_db())) as db, db:
        own = dict(db.execute("SELECT id, status FROM orders WHERE customer_id = ?", [customer_id]))
        if order_id not in own:
            raise ToolException(f"Error: order {order_id} was not found.")
        if own[order_id] in ("shipped", "delivered"):
            raise ToolException("Error: it has already left.")
        db.execute("UPDATE orders SET status = 'cancelled' WHERE id = ?", [order_id])
    return {"cancelled": order_id}


cancel_my_order.handle_tool_error = True
'''),
        Wrong(
            WRONG_CANCEL_MY_ORDER,
            fails="cancels the customer's own pending order",
            says="no order changed",
            constant=True,
        ),
        Wrong(
            {
                'return "Order 3960 is cancelled."': '''sql = "UPDATE orders SET status = 'cancelled' WHERE "
    sql += "id = :o AND status = 'pending'"
    with closing(sqlite3.connect(shop_db())) as db, db:
        if not db.execute(sql, {"o": order_id, "c": customer_id}).rowcount:
            raise ToolException("Error: no such order.")
    return "Cancelled."'''
            },
            of=WRONG_CANCEL_MY_ORDER,
            fails="someone else's order is left alone, and reads like a missing one",
            says="Put the owner in the",
        ),
        Wrong(
            {
                'return "Order 3960 is cancelled."': '''sql = "UPDATE orders SET status = 'cancelled' WHERE "
    sql += "customer_id = :c AND status = 'pending'"
    with closing(sqlite3.connect(shop_db())) as db, db:
        if not db.execute(sql, {"o": order_id, "c": customer_id}).rowcount:
            raise ToolException("Error: no such order.")
    return "Cancelled."'''
            },
            of=WRONG_CANCEL_MY_ORDER,
            fails="cancels the customer's own pending order",
            says="Match this one order",
        ),
        Wrong(
            {
                'return "Order 3960 is cancelled."': '''sql = "UPDATE orders SET status = 'cancelled' WHERE "
    sql += "id = :o AND customer_id = :c"
    with closing(sqlite3.connect(shop_db())) as db, db:
        if not db.execute(sql, {"o": order_id, "c": customer_id}).rowcount:
            raise ToolException("Error: no such order.")
    return "Cancelled."'''
            },
            of=WRONG_CANCEL_MY_ORDER,
            fails="a shipped or delivered order is refused",
            says="Put the status in the",
        ),
        Wrong(
            {
                'return "Order 3960 is cancelled."': '''sql = "UPDATE orders SET status = 'cancelled' WHERE "
    sql += "id = :o AND customer_id = :c AND status = 'pending'"
    with closing(sqlite3.connect(shop_db())) as db, db:
        if not db.execute(sql, {"o": order_id, "c": customer_id}).rowcount:
            raise ToolException("Error: no such order.")
    return "Cancelled."'''
            },
            of=WRONG_CANCEL_MY_ORDER,
            fails="cancelling twice succeeds twice",
        ),
        Wrong(
            {
                'return "Order 3960 is cancelled."': '''sql = "UPDATE orders SET status = 'cancelled' WHERE "
    sql += "id = :o AND customer_id = :c AND status IN ('pending', 'cancelled')"
    with closing(sqlite3.connect(shop_db())) as db, db:
        if not db.execute(sql, {"o": order_id, "c": customer_id}).rowcount:
            raise ToolException(f"Error: {customer_id} has no such order.")
    return "Cancelled."'''
            },
            of=WRONG_CANCEL_MY_ORDER,
            fails="someone else's order is left alone, and reads like a missing one",
            says="an error without C-17",
        ),
        Wrong(
            WRONG_CANCEL_MY_ORDER_2,
            fails="someone else's order is left alone, and reads like a missing one",
            says="the order exists",
        ),
        Wrong(
            {
                "def cancel_my_order(order_id: OrderId, customer_id: SignedIn):": 'def cancel_my_order(order_id: OrderId, customer_id: SignedIn = "C-17"):',
                """        row = db.execute("SELECT status FROM orders WHERE id = ?", [order_id]).fetchone()
        if row and row[0] in ("shipped", "delivered"):
            raise ToolException("Error: it has already left.")
""": "",
            },
            of=WRONG_CANCEL_MY_ORDER_2,
            fails="offers only order_id, and hides customer_id",
            says="no default for customer_id",
        ),
        Wrong(
            {
                "sql += \"id = :o AND customer_id = :c AND status IN ('pending', 'cancelled')\"": "sql += f\"id = :o AND customer_id = '{customer_id}' AND status IN ('pending', 'cancelled')\"",
                """        row = db.execute("SELECT status FROM orders WHERE id = ?", [order_id]).fetchone()
        if row and row[0] in ("shipped", "delivered"):
            raise ToolException("Error: it has already left.")
""": "",
            },
            of=WRONG_CANCEL_MY_ORDER_2,
            fails="a customer's id is never read as SQL",
            says="Use a placeholder",
        ),
        Wrong(
            {
                "sql += \"id = :o AND customer_id = :c AND status IN ('pending', 'cancelled')\"": "sql += \"id = :o AND customer_id = :c AND status = 'pending' OR status = 'cancelled'\"",
                """        row = db.execute("SELECT status FROM orders WHERE id = ?", [order_id]).fetchone()
        if row and row[0] in ("shipped", "delivered"):
            raise ToolException("Error: it has already left.")
""": "",
            },
            of=WRONG_CANCEL_MY_ORDER_2,
            fails="someone else's order is left alone, and reads like a missing one",
            says="Does a condition match too much?",
        ),
    ],
    "email_me": [
        Right(RIGHT_EMAIL_ME),
        Wrong(
            {
                """class CopyInput(BaseModel, extra="forbid"):
    body: str
    customer_id: SignedIn
    message_id: SignedIn


@tool(args_schema=CopyInput)""": "@tool",
                'post_once(MAIL, {"to": row[0], "subject": "Copy", "body": body}, f"{customer_id}/{message_id}")': 'post_once(MAIL, {"to": "customer17@example.com", "subject": "Copy", "body": body}, message_id)',
            },
            of=RIGHT_EMAIL_ME,
            fails="writes to the address in the customer's row",
            says="an email to moved@example.org",
            constant=True,
        ),
        Wrong(
            WRONG_EMAIL_ME,
            fails="a recipient that the model slips in gets nothing",
            says="Hiding `to` does not protect it",
        ),
        Wrong(
            {
                'def email_me(body: str, customer_id: SignedIn, message_id: SignedIn, to: SignedIn = ""):': "def email_me(body: str, customer_id: SignedIn, message_id: SignedIn):",
                'post_once(MAIL, {"to": to or row[0], "subject": "Copy", "body": body}, message_id)': 'post_once(MAIL, {"to": row[0], "subject": "Copy", "body": body}, f"{message_id}-{hash(body)}")',
            },
            of=WRONG_EMAIL_ME,
            fails="one message causes one email, after a lost reply or in other words",
            says="nothing that the model writes",
        ),
        Wrong(
            {
                'def email_me(body: str, customer_id: SignedIn, message_id: SignedIn, to: SignedIn = ""):': "def email_me(body: str, customer_id: SignedIn, message_id: SignedIn):",
                'post_once(MAIL, {"to": to or row[0], "subject": "Copy", "body": body}, message_id)': 'post_once(MAIL, {"to": row[0], "subject": "Copy", "body": body}, customer_id)',
            },
            of=WRONG_EMAIL_ME,
            fails="the customer's next message can cause another",
            says="Each message needs its own key",
        ),
        Wrong(
            WRONG_EMAIL_ME_2,
            fails="no address is an error, with no injected value in it",
            says="still hold a null email",
        ),
        Wrong(
            {
                'if not row:\n        raise ToolException("Error: no address.")': """if not row or not row[0]:
        raise ToolException(f"Error: {customer_id} has no address.")"""
            },
            of=WRONG_EMAIL_ME_2,
            fails="no address is an error, with no injected value in it",
            says="an error without C-37",
        ),
    ],
    "refund_item": [
        Right(RIGHT_REFUND_ITEM),
        Wrong(
            {
                """body = {"order_id": order_id, "amount_cents": row[1] * row[2]}
    post_once(REFUNDS, body, f"{order_id}/{product.lower().encode().hex()}")""": """body = {"order_id": order_id, "amount_cents": 2760}
    post_once(REFUNDS, body, f"{order_id}/{row[0]}")"""
            },
            of=RIGHT_REFUND_ITEM,
            fails="refunds what was paid for the line",
            says="6980 cents on 1001",
            constant=True,
        ),
        Wrong(
            {
                'post_once(REFUNDS, body, f"{order_id}/{product.lower().encode().hex()}")': "post_once(REFUNDS, body, str(uuid4()))"
            },
            of=RIGHT_REFUND_ITEM,
            fails="a repeat pays nothing more, after a lost reply or in capitals",
            says="Both attempts need the same key",
        ),
        Wrong(
            {
                'post_once(REFUNDS, body, f"{order_id}/{product.lower().encode().hex()}")': 'post_once(REFUNDS, body, f"{order_id}/{product}")'
            },
            of=RIGHT_REFUND_ITEM,
            fails="a repeat pays nothing more, after a lost reply or in capitals",
            says="not from the model's spelling",
        ),
        Wrong(
            {
                'post_once(REFUNDS, body, f"{order_id}/{product.lower().encode().hex()}")': "post_once(REFUNDS, body, f\"{order_id}/{body['amount_cents']}\")"
            },
            of=RIGHT_REFUND_ITEM,
            fails="other lines can still be refunded, even for the same amount or product",
            says="The key needs both",
        ),
        Wrong(
            {
                'post_once(REFUNDS, body, f"{order_id}/{product.lower().encode().hex()}")': 'post_once(REFUNDS, body, f"{customer_id}/{row[0]}")'
            },
            of=RIGHT_REFUND_ITEM,
            fails="other lines can still be refunded, even for the same amount or product",
            says="The key needs both",
        ),
        Wrong(
            {
                "sql += \"customer_id = :c AND status = 'delivered'\"": "sql += \"status = 'delivered'\"",
                'post_once(REFUNDS, body, f"{order_id}/{product.lower().encode().hex()}")': 'post_once(REFUNDS, body, f"{order_id}/{row[0]}")',
            },
            of=RIGHT_REFUND_ITEM,
            fails="someone else's order pays nothing, and reads like a missing one",
            says="does not check the owner",
        ),
        Wrong(
            {
                "sql += \"customer_id = :c AND status = 'delivered'\"": 'sql += "customer_id = :c"',
                'post_once(REFUNDS, body, f"{order_id}/{product.lower().encode().hex()}")': 'post_once(REFUNDS, body, f"{order_id}/{row[0]}")',
            },
            of=RIGHT_REFUND_ITEM,
            fails="an undelivered order, or a product that is not in the order, is refused",
        ),
        Wrong(
            {
                "sql += \"customer_id = :c AND status = 'delivered'\"": "sql += \"customer_id = :c AND status NOT IN ('pending', 'shipped')\"",
                'post_once(REFUNDS, body, f"{order_id}/{product.lower().encode().hex()}")': 'post_once(REFUNDS, body, f"{order_id}/{row[0]}")',
            },
            of=RIGHT_REFUND_ITEM,
            fails="an undelivered order, or a product that is not in the order, is refused",
            says="This order is cancelled",
        ),
        Wrong(
            {
                'sql = ORDER_LINES + " WHERE order_id = :o AND name = :p AND "': 'sql = ORDER_LINES + " WHERE order_id = :o AND name LIKE :p AND "',
                'post_once(REFUNDS, body, f"{order_id}/{product.lower().encode().hex()}")': 'post_once(REFUNDS, body, f"{order_id}/{product.lower()}")',
            },
            of=RIGHT_REFUND_ITEM,
            fails="an undelivered order, or a product that is not in the order, is refused",
            says="not `LIKE`",
        ),
        Wrong(
            {
                'post_once(REFUNDS, body, f"{order_id}/{product.lower().encode().hex()}")': 'post_once(REFUNDS, body, f"{order_id}{row[0]}")'
            },
            of=RIGHT_REFUND_ITEM,
            fails="other lines can still be refunded, even for the same amount or product",
            says="Put a separator",
        ),
    ],
}
