"""Other right answers to lesson 19, and wrong ones."""

from toolcourse.checking.answers import Right, Wrong

CHANGE = "{product: -quantity}"
RESULT = "    result = "
DELETE = '    del runtime.state["basket"][product]\n'
GUARD = "    if not is_only_call(runtime):\n        raise ToolException(CALL_ALONE)\n"
SEARCH = "runtime.store.search(preferences_of(runtime.context))"
CHOICES = '{item.key: item.value["choice"] for item in items}'
NO_OBJECT = "answer is None or answer.days is None"

ANSWERS = {
    "remove_from_basket": [
        Right(
            {
                CHANGE: '{product: 0 - runtime.state["basket"][product]}',
                "[result]": '[{"role": "tool", "content": result.text, '
                '"tool_call_id": runtime.tool_call_id}]',
            }
        ),
        Right(
            {
                RESULT: '    copy = dict(runtime.state["basket"])\n' + RESULT,
                CHANGE: "{product: -copy.pop(product)}",
            }
        ),
        Wrong(
            {RESULT: DELETE + RESULT, f'"basket": {CHANGE}, ': ""},
            fails="removes the product",
            says="Do not edit `runtime.state`",
        ),
        Wrong({RESULT: DELETE + RESULT}, fails="removes the product", says="skips the reducer"),
        Wrong(
            {RESULT: '    runtime.state["basket"] = {}\n' + RESULT},
            fails="removes the product",
            says="Do not edit `runtime.state`",
        ),
        Wrong({"[result]": "result"}, fails="removes the product", says="must be a list"),
        Wrong({CHANGE: '{"Blue Mug": -2}'}, fails="removes all of it", constant=True),
        Wrong({CHANGE: "{product: 0}"}, fails="removes the product", says="minus the product"),
        Wrong({CHANGE: "{product: -2}"}, fails="removes all of it"),
        Wrong(
            {CHANGE: '{p: n for p, n in runtime.state["basket"].items() if p != product}'},
            fails="removes the product",
            says="only the change",
        ),
        Wrong({', "messages": [result]': ""}, fails="removes the product", says="ToolMessage"),
        Wrong({"=runtime.tool_call_id": '="call_1"'}, fails="removes the", says="tool_call_id"),
        Wrong({"return Command": "Command"}, fails="removes the product", says="`return`"),
        Wrong({"x {product}.": "x {product}"}, fails="removes the product", says="task's text"),
        Wrong({"quantity == 0": "False"}, fails="still reports"),
    ],
    "basket_cost": [
        Right(
            {
                GUARD: "",
                '    return {"total_eur": round(total, 2)}': "    if is_only_call(runtime):\n"
                '        return {"total_eur": round(total * 100) / 100}\n'
                "    raise ToolException(CALL_ALONE)",
            }
        ),
        Wrong({"round(total, 2)": "49.0"}, fails="an empty basket", constant=True),
        Wrong(
            {'{"total_eur": round(total, 2)}': "round(total, 2)"},
            fails="two mugs",
            says='only key is `"total_eur"`',
        ),
        Wrong({'"total_eur"': '"total"'}, fails="two mugs", says='only key is `"total_eur"`'),
        Wrong({" * quantity": ""}, fails="two mugs", says="times quantity"),
        Wrong({"round(total, 2)": "total"}, fails="rounds the total"),
        Wrong({"if not is_only": "if is_only"}, fails="two mugs", says="the only call"),
        Wrong({GUARD: ""}, fails="gives no total", says="may change the basket"),
        Wrong({"raise ToolException(CALL_ALONE)": "return CALL_ALONE"}, fails="gives no total"),
    ],
    "my_preferences": [
        Right(
            {
                SEARCH: '[runtime.store.get(("customers", runtime.context.customer_id, "preferences"), t) '
                'for t in ("tea", "colour")]',
                "in items}": "in items if item}",
            }
        ),
        Wrong({CHOICES: '{"tea": "Assam Loose Tea"}'}, fails="gives the signed-in", constant=True),
        Wrong({"preferences_of(runtime.context)": '("customers",)'}, fails="gives the signed-in"),
        Wrong(
            {f'{{"preferences": {CHOICES}}}': CHOICES},
            fails="gives the signed-in",
            says='only key is `"preferences"`',
        ),
        Wrong({"runtime.context": 'Customer("C-41")'}, fails="another customer"),
        Wrong(
            {"(runtime.context)": "(runtime.context.customer_id)"},
            fails="gives the signed-in",
            says="`preferences_of(runtime.context)`",
        ),
        Wrong({"runtime.store": "store"}, fails="gives the signed-in", says="`runtime.store`"),
        Wrong({'item.value["choice"]': "item.value"}, fails="gives the signed-in"),
        Wrong(
            {
                "(runtime:": "(customer_id: str, runtime:",
                "runtime.context": "Customer(customer_id)",
            },
            fails="takes no arguments",
        ),
    ],
    "quick_order": [
        Right(
            {
                'builder.add_edge("model", "tools")': "from langgraph.prebuilt import "
                "tools_condition\n"
                '    builder.add_conditional_edges("model", tools_condition)',
                'add_edge(START, "model")': 'set_entry_point("model")',
            }
        ),
        Wrong(
            {"ToolNode([add_to_basket])": 'lambda state: {"basket": {"Blue Mug": 2}}'},
            fails="every call",
            constant=True,
        ),
        Wrong({"builder.compile()": "builder"}, fails="one request", says="not compiled"),
        Wrong({'"tools", END': '"tools", "model"'}, fails="one request", says="leads to `END`"),
        Wrong({'"model", "tools"': '"model", END'}, fails="one request", says="an edge"),
        Wrong({"ShopState": "AgentState"}, fails="one request", says="ShopState"),
        Wrong({"ShopState": "PlainState"}, fails="every call"),
    ],
    "warehouse_tool": [
        Right(
            {
                " as error:": ":",
                "raise ToolException(NO_ANSWER) from error": 'last = AIMessage("")',
                "[question]": '[("user", question)]',
            }
        ),
        Wrong(
            {"return last.text": 'return "We have 12."'}, fails="sends the question", constant=True
        ),
        Wrong({"return last.text": "return last"}, fails="sends the question", says=".text"),
        Wrong({"return last.text": "return last.content"}, fails="returns a string", says="blocks"),
        Wrong({"[question]": '["Any teapots?"]'}, fails="sends the question"),
        Wrong({"except ModelCallLimitExceededError": "except KeyError"}, fails="a sub-agent that"),
        Wrong({', exit_behavior="error"': ""}, fails="a sub-agent that"),
        Wrong({"not last.text or ": ""}, fails="an empty answer"),
        Wrong({" or last.invalid_tool_calls": ""}, fails="a reply with a broken", says="invalid_"),
    ],
    "delivery_label": [
        Right({NO_OBJECT: "not (isinstance(answer, DeliveryAnswer) and answer.days)"}),
        Wrong(
            {'f"{answer.country}: {answer.days} days"': '"FR: 3 days"'},
            fails="uses the answer's own",
            constant=True,
        ),
        Wrong(
            {"response_format=ToolStrategy(DeliveryAnswer),": ""},
            fails="makes the label",
            says="response_format",
        ),
        Wrong({"system_prompt=DELIVERY,": ""}, fails="makes the label", says="system prompt"),
        Wrong({NO_OBJECT: "answer.days is None"}, fails="an answer in words"),
        Wrong({NO_OBJECT: "answer is None"}, fails="an answer with no days"),
        Wrong({"answer.days != DAYS_TO.get(answer.country)": "False"}, fails="a guess made"),
        Wrong({".get(answer.country)": "[answer.country]"}, fails="a country that", says=".get"),
        Wrong({"middleware=[limit],": ""}, fails="a model that never", says="limit"),
    ],
}
