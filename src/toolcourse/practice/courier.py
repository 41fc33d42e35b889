"""Reading the practice courier's replies, ready-made for a lesson whose subject is waiting."""

import logging
import time
from email.utils import parsedate_to_datetime

import httpx
from langchain_core.tools import ToolException

log = logging.getLogger("shop.tracking")


def describe(response: httpx.Response) -> str:
    """A sentence about the parcel. Any other reply raises a `ToolException` for the model."""
    if response.status_code == 404:
        raise ToolException("Error: no parcel for that order. Check the number.")
    if response.status_code == 429:
        raise ToolException("Error: the courier is busy. Try again later.")
    if response.status_code != 200:
        log.error("The courier sent %s: %s", response.status_code, response.text)
        raise ToolException("Error: the courier has a problem. Try again later.")
    return "Order {order_id} to {city}: {status}".format(**response.json())


def seconds_asked(response: httpx.Response) -> float:
    """The wait that Retry-After asks for, as seconds or as a date. 0 if missing or unreadable."""
    text = response.headers.get("Retry-After", "")
    if text.isdecimal():
        return float(text)
    try:
        return max(0, parsedate_to_datetime(text).timestamp() - time.time())
    except ValueError:
        return 0
