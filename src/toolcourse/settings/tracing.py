"""Keep the course's runs out of LangSmith, whatever another course left in the environment."""

import os
import sys
from functools import cache


@cache
def switch_off_tracing() -> None:
    """For this process and its children. `langsmith.configure(enabled=True)` still outranks it."""
    os.environ["LANGSMITH_TRACING_V2"] = "false"  # of the four switches, the one that is read first
    for retired in ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER"):
        os.environ.pop(retired, None)  # LangChain raises on these when tracing is off
    if utils := sys.modules.get("langsmith.utils"):
        utils.get_env_var.cache_clear()
