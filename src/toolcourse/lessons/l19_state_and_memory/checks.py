"""The cases of lesson 19."""

import json
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from langchain.agents import AgentState
from langchain.agents.middleware.model_call_limit import ModelCallLimitExceededError
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, tool
from langgraph.graph import START, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.store.memory import InMemoryStore

from toolcourse.checking import (
    Case,
    Exercise,
    brief,
    calling,
    expect,
    invoke,
    is_tool,
    takes,
)
from toolcourse.checking.outcomes import error_text, expect_error, expect_success
from toolcourse.models import Script, ScriptEnded

Answer = Callable[..., Any]
Basket = dict[str, int]
Call = dict[str, Any]

MUG, TEAPOT, TEA = "Blue Mug", "Glass Teapot", "Assam Loose Tea"
NO_EDITS = (
    "Do not edit `runtime.state`, because that skips the reducer. A tool that changes the basket "
    "puts the change in its `Command`. To remove a product, send a negative quantity."
)


@dataclass
class Customer:
    customer_id: str


def summed(basket: Basket, change: Basket) -> Basket:
    totals = {name: basket.get(name, 0) + change.get(name, 0) for name in basket | change}
    return {name: total for name, total in totals.items() if total > 0}


class ShopState(AgentState[Any]):
    basket: Annotated[Basket, summed]


@tool
def another_tool() -> str:
    """Stand for any other call in the same reply."""
    return "Done."


def run_reply(
    answer: BaseTool,
    calls: list[Call],
    basket: Basket,
    customer: str = "C-17",
    store: InMemoryStore | None = None,
) -> tuple[list[ToolMessage], Basket]:
    """The results of one reply's calls, and the basket after them. A call's name is optional."""

    def without_edits(request: ToolCallRequest, run: Callable[[ToolCallRequest], Any]) -> Any:
        # Once the step is over, a direct edit looks just like an update.
        result = run(request)
        seen = request.runtime.state.get("basket")
        expect(seen == basket, "no edit to runtime.state", f"an edit to {brief(seen)}", NO_EDITS)
        return result

    graph = StateGraph(ShopState, context_schema=Customer)
    graph.add_node("tools", ToolNode([answer, another_tool], wrap_tool_call=without_edits))
    graph.add_edge(START, "tools")
    whole = [
        {"name": answer.name, "args": {}, "id": f"call_{customer}_{number}"} | call
        for number, call in enumerate(calls)
    ]
    start: Any = {"messages": [HumanMessage("Hello."), AIMessage("", tool_calls=whole)]}
    own_result = 'Put a `ToolMessage` with `runtime.tool_call_id` in the update\'s `"messages"`.'
    with warnings.catch_warnings():
        # Pydantic notices that this Customer is not the notebook's class of that name.
        warnings.filterwarnings("ignore", "Pydantic serializer warnings")
        try:
            state = graph.compile(store=store).invoke(
                start | {"basket": dict(basket)}, context=Customer(customer)
            )
        except ValueError as error:
            if "Unexpected message type" in str(error):
                in_a_list = '`"messages"` must be a list with the `ToolMessage` in it: `[result]`.'
                expect(False, "a list of messages in the update", "something else", in_a_list)
            if "matching ToolMessage" not in str(error):
                raise
            expect(False, "a result for the call", "a Command without one", own_result)
    results = [message for message in state["messages"] if isinstance(message, ToolMessage)]
    expect(len(results) == len(calls), "one result for each call", brief(results), own_result)
    expect(results[0].text != "null", "a result", "None", "Is a `return` missing?")
    return results, state["basket"]


def expect_dict(result: ToolMessage, wanted: dict[str, Any], note: str) -> None:
    expect_success(result, note)
    got = json.loads(result.text) if result.text.startswith('{"') else result.text
    has_the_key = isinstance(got, dict) and got.keys() == wanted.keys()
    shape = f"Return a dict whose only key is `{brief(next(iter(wanted)))}`."
    expect(has_the_key, brief(wanted), result.text, shape)
    expect(got == wanted, brief(wanted), result.text, note)


def removes(claim: str, before: Basket, *products: str) -> Case:
    def test(answer: BaseTool) -> None:
        calling(f"one reply that removes {' and '.join(products)} from {brief(before)}")
        results, after = run_reply(answer, [{"args": {"product": p}} for p in products], before)
        left = {name: count for name, count in before.items() if name not in products}
        note = (
            'Return a `Command` whose `"basket"` holds only the change. The reducer adds it to the '
            "old basket, so send minus the product's whole quantity."
        )
        expect(after == left, f"the basket {brief(left)}", brief(after), note)
        for product, result in zip(products, results, strict=True):
            wanted = f"Removed {before[product]} x {product}."
            expect(result.text == wanted, brief(wanted), brief(result.text), "Use the task's text.")

    return Case(claim, test)


def reports_a_missing_product(answer: BaseTool) -> None:
    calling(f"a reply that removes {TEA} from a basket that has none")
    results, after = run_reply(answer, [{"args": {"product": TEA}}], {MUG: 1})
    expect_error(results[0], note="Keep the `if` that raises `ToolException`.")
    expect(after == {MUG: 1}, "an unchanged basket", brief(after))


remove_from_basket = Exercise(
    "remove_from_basket",
    cases=[
        is_tool(),
        takes(product="string"),
        removes("removes the product, and leaves the others", {MUG: 2, TEAPOT: 1}, MUG),
        removes("removes all of it, however many there are", {TEA: 35}, TEA),
        removes("two removals in one reply both count", {MUG: 1, TEAPOT: 3, TEA: 2}, TEAPOT, MUG),
        Case("still reports a product that is not in the basket", reports_a_missing_product),
    ],
)


def costs(claim: str, basket: Basket, total: float, note: str) -> Case:
    def test(answer: BaseTool) -> None:
        calling(f"a reply with this call alone, and the basket {brief(basket)}")
        results, after = run_reply(answer, [{}], basket)
        alone = "This was the only call. Raise the error when `is_only_call(runtime)` is false."
        expect_success(results[0], alone)
        expect_dict(results[0], {"total_eur": total}, note)
        expect(after == basket, "an unchanged basket", brief(after), "Only read the basket.")

    return Case(claim, test)


def refuses_beside_another_call(answer: BaseTool) -> None:
    calling("a reply that calls another tool, and then this one")
    results, _ = run_reply(answer, [{"name": another_tool.name}, {}], {MUG: 1})
    note = "The other call may change the basket. Test `is_only_call(runtime)` first."
    expect_error(results[1], "Call basket_cost again", note=note)


ADD_UP = 'Add up price times quantity for each product in `runtime.state["basket"]`.'

basket_cost = Exercise(
    "basket_cost",
    cases=[
        is_tool(),
        takes(),
        costs("two mugs and a teapot cost 49.00", {MUG: 2, TEAPOT: 1}, 49.0, ADD_UP),
        costs("an empty basket costs 0", {}, 0, ADD_UP),
        costs("rounds the total", {TEA: 3}, 17.7, "Use `round(total, 2)`."),
        Case("gives no total when the reply has another call", refuses_beside_another_call),
    ],
)

# One id starts with another, so that a match on part of an id shows as a leak.
SAVED = {"C-41": {"tea": "Earl Grey"}, "C-410": {"tea": "Sencha", "colour": "red"}}


def recalls(claim: str, customer: str, **sent: str) -> Case:
    note = (
        "Search `runtime.store`, in the namespace `preferences_of(runtime.context)`. "
        'Each topic is an `item.key`, and its choice is `item.value["choice"]`.'
    )

    def test(answer: BaseTool) -> None:
        store = InMemoryStore()
        for owner, choices in SAVED.items():
            store.put(("customers", owner, "addresses"), "home", {"choice": "1 Example Street"})
            for topic, choice in choices.items():
                store.put(("customers", owner, "preferences"), topic, {"choice": choice})
        held = f"each customer's address, and the preferences {brief(SAVED)}"
        calling(f"a run for Customer({brief(customer)}), with a store that holds {held}")
        results, _ = run_reply(answer, [{"args": sent}], {}, customer, store)
        expect_dict(results[0], {"preferences": SAVED.get(customer, {})}, note)

    return Case(claim, test, if_raised=note)


my_preferences = Exercise(
    "my_preferences",
    cases=[
        is_tool(),
        takes(),
        recalls("gives the signed-in customer's preferences, and nothing else", "C-41"),
        recalls("another customer gets all of their own", "C-410"),
        recalls("a new customer has none, whatever id the model sends", "C-4", customer_id="C-41"),
    ],
)


def adds(product: str, quantity: int) -> Call:
    return {"name": "add_to_basket", "args": {"product": product, "quantity": quantity}}


def fills(claim: str, reply: Any, wanted: Basket) -> Case:
    def test(answer: Answer) -> None:
        script = Script(reply)
        calling(f"quick_order, with a model that replies {brief(reply)}")
        graph = answer(script.model())
        got = "a graph that is not compiled" if isinstance(graph, StateGraph) else brief(graph)
        expect(hasattr(graph, "get_state"), "a compiled graph", got, "Return `builder.compile()`.")
        try:
            state = graph.invoke({"messages": ["Here is my order."]})
        except ScriptEnded:
            expect(False, "one request", "a second one", "The edge from the tools leads to `END`.")
        expect(script.requests, "a request to the model", "none", "Run `ask_model` first.")
        note = "Build the graph on `ShopState`, with an edge from the model to the `ToolNode`."
        basket = state.get("basket")
        expect(basket == wanted, f"the basket {brief(wanted)}", brief(basket), note)

    return Case(claim, test)


quick_order = Exercise(
    "quick_order",
    cases=[
        fills("one request fills the basket", adds(MUG, 2), {MUG: 2}),
        fills(
            "every call in the reply counts",
            [adds(TEA, 1), adds(TEAPOT, 1), adds(TEA, 4)],
            {TEA: 5, TEAPOT: 1},
        ),
        fills("a reply with no call leaves the basket empty", "We do not sell that.", {}),
    ],
)

STOCK = {"name": "stock_level", "args": {"product": TEAPOT}}
QUESTION = {"question": "How many Glass Teapots are there?"}


def made_by(factory: Answer, script: Script) -> BaseTool:
    made: BaseTool = factory(script.model())
    is_tool().test(made)
    return made


def returns_the_last_text(answer: Answer) -> None:
    script = Script(STOCK, "We have 12.", "It holds one litre.")
    made = made_by(answer, script)
    note = "Return the `.text` of the last message from `helper`."
    for question, wanted in [("How many?", "We have 12."), ("How big?", "It holds one litre.")]:
        got = invoke(made, {"question": question})
        expect(got == wanted, brief(wanted), brief(got), note)
        sent = [m["content"] for m in script.requests[-1]["messages"] if m["role"] == "user"]
        expect(sent == [question], "only the given question in the request", brief(sent))


def returns_text_from_blocks(answer: Answer) -> None:
    model = Script("We have 12.").model().model_copy(update={"output_version": "v1"})
    got = invoke(answer(model), QUESTION)
    note = "With some providers, `.content` is a list of blocks. `.text` is always a string."
    expect(got == "We have 12.", brief("We have 12."), brief(got), note)


def reports_the_limit(answer: Answer) -> None:
    note = "Catch `ModelCallLimitExceededError`, and raise `ToolException(NO_ANSWER)`."
    try:
        text = error_text(made_by(answer, Script(STOCK, repeat=True)), QUESTION, note)
    except ModelCallLimitExceededError:
        expect(False, "an error result", "an exception, which would end the main run", note)
    expect("gave no answer" in text, "the text NO_ANSWER", brief(text), note)


def reports_an_empty_answer(answer: Answer) -> None:
    note = "If the text is empty, raise `ToolException(NO_ANSWER)`."
    text = error_text(made_by(answer, Script("")), QUESTION, note)
    expect("gave no answer" in text, "the text NO_ANSWER", brief(text), note)


def reports_a_broken_call(answer: Answer) -> None:
    note = "If the last message has `invalid_tool_calls`, raise `ToolException(NO_ANSWER)`."
    script = Script(["Let me look.", {"name": "stock_level", "args": '{"product": Glass}'}])
    text = error_text(made_by(answer, script), QUESTION, note)
    expect("gave no answer" in text, "the text NO_ANSWER", brief(text), note)


warehouse_tool = Exercise(
    "warehouse_tool",
    cases=[
        Case("sends the question, and returns only the answer", returns_the_last_text),
        Case("returns a string, with any provider", returns_text_from_blocks),
        Case("a sub-agent that reaches its limit gives an error", reports_the_limit),
        Case("an empty answer gives an error", reports_an_empty_answer),
        Case("a reply with a broken call gives an error", reports_a_broken_call),
    ],
)


def final(country: str, days: int | None) -> Call:
    return {"name": "DeliveryAnswer", "args": {"country": country, "days": days}}


def labels(claim: str, *replies: Any, wanted: str, note: str) -> Case:
    def test(answer: Answer) -> None:
        script, question = Script(*replies), "How long does delivery take?"
        calling(f"delivery_label, with a model whose last reply is {brief(replies[-1])}")
        try:
            label = answer(script.model(), question)
        except ScriptEnded:
            expect(False, "the run to end", "another request to the model", note)
        expect(label == wanted, brief(wanted), brief(label), note)
        expect(script.requests, "a request to the given model", "none", "Use the `model` argument.")
        first = script.requests[0]
        offered = [entry["function"]["name"] for entry in first.get("tools", [])]
        expect("delivery_days" in offered, "the tool delivery_days on offer", brief(offered))
        sent = [message["content"] for message in first["messages"]]
        is_whole = len(sent) == 2 and "call DeliveryAnswer" in sent[0] and sent[1] == question
        expect(is_whole, "the system prompt DELIVERY, then the question", brief(sent))

    return Case(claim, test, if_raised=note)


LOOK_UP = {"name": "delivery_days", "args": {"country": "FR"}}
FIELDS = (
    "Pass `response_format=ToolStrategy(DeliveryAnswer)`, and make the label from the fields of "
    '`"structured_response"`.'
)
NO_OBJECT = 'Read `"structured_response"` with `.get`, and test for `None`.'
GUESS = "Compare `answer.days` with `DAYS_TO.get(answer.country)`."

delivery_label = Exercise(
    "delivery_label",
    cases=[
        labels("makes the label", LOOK_UP, final("FR", 3), wanted="FR: 3 days", note=FIELDS),
        labels("uses the answer's own fields", final("IE", 5), wanted="IE: 5 days", note=FIELDS),
        labels("an answer in words is Unknown", "About 3 days.", wanted="Unknown", note=NO_OBJECT),
        labels(
            "an answer with no days is Unknown",
            final("US", None),
            wanted="Unknown",
            note="Test whether `answer.days` is `None` before you look in `DAYS_TO`.",
        ),
        labels(
            "a guess made before the result is Unknown",
            [LOOK_UP, final("FR", 7)],
            wanted="Unknown",
            note=GUESS,
        ),
        labels(
            "a country that we do not serve is Unknown",
            final("US", 7),
            wanted="Unknown",
            note=GUESS,
        ),
        labels(
            "a model that never gives a valid answer is stopped",
            *[final("FR", 0)] * 5,
            wanted="Unknown",
            note="Give the agent `middleware=[limit]`.",
        ),
    ],
)
