"""Thirty jobs that the shop's staff give their assistant, each with the outcome that it needs.

The jobs are fictional, model-written and model-labelled. Lesson 16's recording holds their words.
"""

from typing import Any, TypedDict

Changes = dict[str, Any]  # "table.row.column", and its new value


class Job(TypedDict):
    family: str  # decides which tools are offered
    text: str
    changes: Changes  # all that may change in the database
    fact: str  # what the answer must say, if anything
    held_out: bool


def _cancelled(order_id: int) -> tuple[Changes, str]:
    return {f"orders.{order_id}.status": "cancelled"}, ""


def _stock(product_id: int, count: int) -> tuple[Changes, str]:
    return {f"products.{product_id}.stock": count}, ""


def _says(fact: str) -> tuple[Changes, str]:
    return {}, fact


def shop_jobs() -> list[Job]:
    """Each family starts with three jobs that one plain call can do. Every third is held out."""
    families = {
        "cancel": [
            ("Cancel order 3960.", _cancelled(3960)),
            ("Cancel order 1067, or tell me why you can't.", _says("delivered")),
            ("3969 was ordered by mistake, please cancel it", _cancelled(3969)),
            ("Cancel Hana Berg's order.", _cancelled(3975)),
            ("customer114@example.com wants to cancel their order.", _cancelled(3987)),
            ("Amir Visser phoned. He no longer wants his order.", _cancelled(3981)),
            ("Please cancel the pending order of Oskar Keller.", _cancelled(3972)),
            ("cancel the order from customer27@example.com", _cancelled(3968)),
            ("Stop the order that customer226@example.com placed.", _cancelled(3977)),
            ("Uma Haddad changed her mind 2 hours ago. Cancel her order.", _cancelled(3970)),
        ],
        "stock": [
            ("Set the stock of SKU-0012 to 40.", _stock(12, 40)),
            ("SKU-0023 is sold out. Update the stock.", _stock(23, 0)),
            ("We counted 75 of SKU-0027. Record that.", _stock(27, 75)),
            ("Set the stock of Earl Grey to 90.", _stock(4, 90)),
            ("We counted 30 stoneware mugs. Record that.", _stock(1, 30)),
            ("Correct the Ceylon Tea Tin stock to 170.", _stock(24, 170)),
            ("Add 10 to the stock of Glass Teapot.", _stock(2, 22)),
            ("2 cast iron skillets broke. Take them off the stock.", _stock(9, 19)),
            ("6 more glass teapots arrived. Update the stock.", _stock(2, 18)),
            ("Add 20 Assam Tea Bags to the stock.", _stock(17, 77)),
        ],
        "lookup": [
            ("Which city does customer C-41 live in?", _says("Porto")),
            ("What is the status of order 1358?", _says("cancelled")),
            ("Who is customer C-92?", _says("Rui Nair")),
            ("Who placed order 1940?", _says("Rui Tanaka")),
            ("Which city does the buyer of order 1843 live in?", _says("Dublin")),
            ("I need the customer's name for order 2231.", _says("Anouk Silva")),
            ("whose order is 3104", _says("Jonas Costa")),
            ("Order 3298 needs a new label. What is the customer's city?", _says("Cork")),
            ("Where does the person who made order 2522 live?", _says("Lyon")),
            ("Tell me the name of the buyer of order 3686.", _says("Elif Rossi")),
        ],
    }
    listed = [(family, *job) for family, jobs in families.items() for job in jobs]
    return [
        Job(family=family, text=text, changes=changes, fact=fact, held_out=number % 3 == 0)
        for number, (family, text, (changes, fact)) in enumerate(listed, 1)
    ]
