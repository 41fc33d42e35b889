"""Other right answers to lesson 11, and wrong ones."""

from toolcourse.checking.answers import STARTER, Right, Wrong

KEY = 'f"warehouse-{order_id}-{action}"'
SEND = f"return post_once(MAIL, email, key={KEY})"
OWNER_AND_STATUS = "AND customer_id = ? AND status IN ('pending', 'cancelled')"
LINE_KEY = 'f"line-{order_id}-{product_id}"'
PAY = f"return refund_once(order_id, cents, key={LINE_KEY})"

REMOVES_HIDDEN_FIELDS = """
def with_trusted(call, a_tool, trusted):
    fields = set(a_tool.get_input_schema().model_fields)
    reserved = (fields - set(a_tool.args)) | set(trusted)
    args = {name: value for name, value in call["args"].items() if name not in reserved}
    args |= {name: value for name, value in trusted.items() if name in fields}
    return call | {"args": args}
"""

CHECKS_IN_PYTHON = '''
@tool
def cancel_my_order(order_id: OrderId, customer_id: SignedIn):
    """Cancel an order."""
    own = dict(execute("SELECT id, status FROM orders WHERE customer_id = ?", [customer_id]))
    if own.get(order_id) not in ("pending", "cancelled"):
        raise ToolException("Error: that order cannot be cancelled.")
    execute("UPDATE orders SET status = 'cancelled' WHERE id = ?", [order_id])
    return {"cancelled": order_id}


cancel_my_order.handle_tool_error = True
'''

# Keeps no row, and asks the service each time.
OWN_REQUEST = f"""key = {LINE_KEY}
    if cents_refunded(key):
        return "Paid earlier."
    body = {{"order_id": order_id, "amount_cents": cents, "reference": key}}
    response = client.post(REFUNDS, json=body, headers={{"Idempotency-Key": key}})
    if not response.is_success:
        raise ToolException("Error: the outcome is unknown.")
    return 'Refunded.'"""
# Reads the row before it pays, so two calls at the same moment both find it new.
UNMARKED = f"""key = {LINE_KEY}
    execute("CREATE TABLE IF NOT EXISTS refunds (key TEXT PRIMARY KEY, state TEXT)")
    done = execute("SELECT 1 FROM refunds WHERE key = ? AND state = 'paid'", [key])
    refund_once(order_id, cents, key)
    return "Paid earlier." if done else f"Refunded {{cents / 100:.2f}} euros."
"""
UNCONFIRMED = f"""try:
        {PAY}
    except ToolException as error:
        if "not confirmed" in str(error):
            return "Refunded."
        raise"""


def with_own_row(before: str, after: str) -> dict[str, str]:
    """A refund that keeps a row, and never asks the service what it has paid."""
    code = f"""key = {LINE_KEY}
    execute("CREATE TABLE IF NOT EXISTS done (key TEXT)")
    if execute("SELECT 1 FROM done WHERE key = ?", [key]):
        return "Paid earlier."
    {before}
    post_once(REFUNDS, {{"order_id": order_id, "amount_cents": cents}}, key)
    {after}
    return 'Refunded.'"""
    return {PAY: code}


SAVE_ROW = 'execute("INSERT INTO done VALUES (?)", [key])'

ANSWERS = {
    "tell_warehouse": [
        Right({KEY: '__import__("hashlib").sha256(repr((action, order_id)).encode()).hexdigest()'}),
        Wrong({SEND: 'return {"status": "queued"}'}, fails="emails the warehouse", constant=True),
        Wrong({KEY: 'f"{order_id}-{uuid4()}"'}, fails="a repeat after a lost", says="same key"),
        Wrong({KEY: 'f"{order_id}-{action}-{note}"'}, fails="a repeat with a different note"),
        Wrong({KEY: "str(order_id)"}, fails="another action", says="Two actions on one order"),
        Wrong({KEY: "action"}, fails="another action", says="The same action on two orders"),
        Wrong({KEY: "str(hash((order_id, action)))"}, fails="the key is the same", says="hash()"),
        Wrong(
            {
                KEY: 'f"{order_id}-{action}-{date.today()}"',
                "@tool": "from datetime import date\n@tool",
            },
            fails="the key is the same",
            says="today()",
        ),
        Wrong(
            {
                KEY: 'f"{order_id}-{action}-{DAY}"',
                "@tool": "from datetime import date\nDAY = date.today()\n@tool",
            },
            fails="the key is the same",
        ),
        Wrong(
            {
                "@tool": "told = set()\n@tool",
                SEND: "if (order_id, action) in told:\n        return {}\n"
                f"    told.add((order_id, action))\n    {SEND}",
            },
            fails="an email that was never sent can be retried",
        ),
    ],
    "with_trusted": [
        Right("""
def with_trusted(call, a_tool, trusted):
    if extra := set(call["args"]) - set(a_tool.args):
        raise ToolException(f"Error: unknown arguments {sorted(extra)}")
    args = dict(call["args"])
    for name in a_tool.args | a_tool.get_input_schema().model_fields:
        if name in trusted:
            args[name] = trusted[name]
    return {**call, "args": args}
"""),
        Wrong(
            {'call["args"] | added': '{"order_id": 3904, "customer_id": "C-17"}'},
            fails="adds only what",
            constant=True,
        ),
        Wrong(REMOVES_HIDDEN_FIELDS, fails="refuses an is_staff", says="would reach the function"),
        Wrong(
            {"if name not in a_tool.args": "if name in trusted"},
            fails="refuses an is_staff",
        ),
        Wrong(
            {"if name not in a_tool.args": "if name not in a_tool.args_schema.model_fields"},
            fails="refuses a hidden argument",
        ),
        Wrong(
            {"you cannot set {name}": "we use {trusted}"}, fails="refuses an", says="without C-17"
        ),
        Wrong({'call | {"args": call["args"] | added}': 'call["args"] | added'}, fails="adds the"),
        Wrong(
            {"    return call |": '    call["args"].update(added)\n    return call |'},
            fails="adds the trusted value",
            says="unchanged",
        ),
        Wrong(
            {
                'return call | {"args": call["args"] | added}': "new = dict(call)\n"
                '    new["args"].update(added)\n    return new'
            },
            fails="adds the trusted value",
            says="copy that too",
        ),
        Wrong(
            {
                "*a_tool.args]": '*a_tool.args]\n    accepted = set(accepted) - (a_tool.args.keys() - call["args"].keys())'
            },
            fails="adds a trusted value that the model was shown",
        ),
        Wrong({"| added": "| trusted"}, fails="adds only what"),
        Wrong(
            {"if name in accepted": "if name in accepted and value"}, fails="a trusted value may"
        ),
        Wrong({'call["args"] | added': 'added | call["args"]'}, fails="a trusted value wins"),
        Wrong({", *a_tool.args]": "]"}, fails="a trusted value also wins", says="both lists"),
    ],
    "cancel_my_order": [
        Right(CHECKS_IN_PYTHON),
        Right({'    model_config = ConfigDict(extra="forbid")\n\n': ""}),
        Wrong(
            {"db.execute(sql, [order_id, customer_id]).rowcount": "1"},
            fails="cancels the customer's own",
            constant=True,
        ),
        Wrong({"    customer_id: SignedIn\n": "    customer_id: str\n"}, fails="offers only"),
        Wrong(
            {"    customer_id: SignedIn\n": '    customer_id: SignedIn = "C-17"\n'},
            fails="offers only",
            says="no default",
        ),
        Wrong(
            {"customer_id: str": "customer_id: SignedIn"},
            of=STARTER,
            fails="someone else's order",
            says="Put the owner",
        ),
        Wrong({"Error: you have": "Error: {customer_id} has"}, fails="someone else's", says="C-17"),
        Wrong(
            {"status IN ('pending', 'cancelled')": "status = 'pending' OR status = 'cancelled'"},
            fails="someone else's order",
            says="put brackets around it",
        ),
        Wrong(
            {
                "    own = ": '    if execute("SELECT 1 FROM orders WHERE id = ? AND customer_id != ?", '
                '[order_id, customer_id]):\n        raise ToolException("Error: not yours.")\n    own = '
            },
            of=CHECKS_IN_PYTHON,
            fails="someone else's order",
            says="the order exists",
        ),
        Wrong(
            {
                'sql = """': 'sql = f"""',
                "customer_id = ?": "customer_id = '{customer_id}'",
                "[order_id, customer_id]": "[order_id]",
            },
            fails="a customer's id is never read as SQL",
        ),
        Wrong({OWNER_AND_STATUS: "AND customer_id = ?"}, fails="a shipped or delivered"),
        Wrong(
            {"IN ('pending', 'cancelled')": "!= 'shipped'"}, fails="a shipped or", says="Allow only"
        ),
        Wrong(
            {"IN ('pending', 'cancelled')": "= 'pending' AND status = 'cancelled'"},
            fails="cancels the customer's own",
            says="use `IN`",
        ),
        Wrong({"IN ('pending', 'cancelled')": "= 'pending'"}, fails="cancelling twice"),
    ],
    "email_me": [
        Right(
            {'f"copy-{message_id}"': 'f"{customer_id}/{message_id}"', " is None": " in (None, '')"}
        ),
        Wrong(
            {'"to": rows[0][0]': '"to": "customer17@example.com"'},
            fails="writes to the address",
            constant=True,
        ),
        Wrong(
            {") -> dict": '    to: SignedIn = "",\n) -> dict', '"to": rows': '"to": to or rows'},
            fails="a recipient that the model adds",
            says="does not protect it",
        ),
        Wrong({"{message_id}": "{message_id}-{len(body)}"}, fails="one message causes one email"),
        Wrong({"[customer_id]": "customer_id"}, fails="writes to the address", says="in one list"),
        Wrong({'"to": rows[0][0]': '"to": rows[0]'}, fails="writes to the", says="a whole row"),
        Wrong({"{message_id}": "{customer_id}"}, fails="the customer's next message"),
        Wrong({"{message_id}": "{hash(message_id)}"}, fails="the key is the same", says="hash()"),
        Wrong({" or rows[0][0] is None": ""}, fails="no address is an error", says="`None`"),
        Wrong({'"Error: we have': 'f"Error: {customer_id} has'}, fails="no address", says="C-37"),
    ],
    "refund_item": [
        Right({LINE_KEY: 'f"item/{product_id}/{order_id}"'}),
        Wrong({PAY: OWN_REQUEST}, fails="sends no payment", says="0 cents"),
        Wrong(
            {PAY: f'if not cents:\n        raise ToolException("Error: none.")\n    {OWN_REQUEST}'},
            fails="reports the payment once",
        ),
        Wrong(
            {PAY: f'if not cents:\n        raise ToolException("Error: none.")\n    {UNMARKED}'},
            fails="two calls at the same moment",
            says="two refunds",
        ),
        Wrong(
            {
                PAY: PAY.removeprefix("return ")
                + '\n    return f"Refunded {cents / 100:.2f} euros."'
            },
            fails="reports the payment once",
            says="not your own text",
        ),
        Wrong({"if not rows:": "if False:"}, fails="a product from a", says="the list is empty"),
        Wrong({"quantity * unit_cents": "2760"}, fails="refunds what was paid", constant=True),
        Wrong({LINE_KEY: "str(uuid4())"}, fails="a repeat pays nothing more", says="same key"),
        Wrong({"{product_id}": "{product}"}, fails="a repeat pays nothing more", says="spelling"),
        Wrong(with_own_row("", ""), fails="a repeat pays nothing when", says="forgets"),
        Wrong(with_own_row("", SAVE_ROW), fails="a repeat pays nothing when", says="740 cents"),
        Wrong({"-{product_id}": ""}, fails="each product", says="the order and the `product_id`"),
        Wrong({"{order_id}-": ""}, fails="each product", says="the order and the `product_id`"),
        Wrong({"{product_id}": "{product_id}-{hash('line')}"}, fails="the key is the same"),
        Wrong(with_own_row(SAVE_ROW, ""), fails="after a 409 or a 503"),
        Wrong({"left_to_refund(order_id)": "10**9"}, fails="pays only what is left"),
        Wrong(
            {PAY: OWN_REQUEST.replace("the outcome is unknown", "already done. Do not retry")},
            fails="after a 409 or a 503",
            says="still running",
        ),
        Wrong({PAY: OWN_REQUEST.replace("'Refunded.'", "response.json()")}, fails="an empty reply"),
        Wrong({PAY: UNCONFIRMED}, fails="a request that is accepted", says="did not pay"),
        Wrong({"{product_id}": "{product_id}-{cents}"}, fails="a repeat pays nothing when less"),
        Wrong({"{product_id}": "{unit_cents}"}, fails="each product", says="the same key"),
        Wrong({"{order_id}-": "{customer_id}-"}, fails="each product", says="the same key"),
        Wrong({"{order_id}-": "{order_id}"}, fails="each product", says="Put a separator"),
        Wrong({"WHERE order_id": "WHERE id"}, fails="refunds what was paid", says="`orders.id`"),
        Right({"WHERE order_id": "WHERE orders.id"}),
        Wrong(
            {"[order_id, product, customer_id]": "order_id, product, customer_id"},
            fails="refunds what was paid",
            says="in one list",
        ),
        Wrong({"order_id = ? AND name": "? AND name"}, fails="a product from a", says="order in"),
        Wrong({"name = ?": "? NOT NULL"}, fails="refunds what was paid", says="another product's"),
        Wrong({"= min(": "= max("}, fails="refunds what was paid", says="the smaller"),
        Wrong({'key=f"line': 'key="line'}, fails="refunds what was paid", says="f-string"),
        Wrong({"return refund_once": "refund_once"}, fails="refunds what was", says="Return `ref"),
        Wrong(
            {"* unit_cents": "* unit_cents / 100"}, fails="refunds what was", says="Do not divide"
        ),
        Wrong(
            {"min(quantity * ": "quantity * min("}, fails="pays only what", says="the towels' total"
        ),
        Wrong({"customer_id = ?": "? IS NOT NULL"}, fails="someone else's order"),
        Wrong({" AND status = 'delivered'": ""}, fails="an undelivered order"),
        Wrong({"name = ?": "name LIKE ?"}, fails="an undelivered order", says="not `LIKE`"),
    ],
}
