"""A tool's own code: `func` and `coroutine`, or the two methods that a subclass's author writes."""

import ast
import functools
import inspect
import textwrap
from typing import Any, get_type_hints

from langchain_core.messages.tool import ToolOutputMixin
from langchain_core.tools import BaseTool, InjectedToolArg, StructuredTool, Tool

from .results import as_text

FIELDS = ("func", "coroutine")
METHODS = ("_run", "_arun")  # LangChain's documented way to write a tool as a class


def functions_of(each: BaseTool) -> tuple[Any, Any]:
    """Its sync code and its async code. Either may be None."""
    slots = _slots(each)
    sync, awaited = (getattr(each, slot) for slot in slots)
    if slots is FIELDS:
        return (None, awaited or sync) if inspect.iscoroutinefunction(sync) else (sync, awaited)
    if getattr(type(each), METHODS[1]) is getattr(BaseTool, METHODS[1]) or _is_stub(awaited):
        return sync, None
    return None if _is_stub(sync) else sync, awaited


def prepared(each: BaseTool) -> BaseTool:
    """A copy with no validation handler, whose results are text before LangChain can `repr` them.

    It calls the original's code, so a tool that keeps state still keeps it.
    """
    copy, slots = each.model_copy(update={"handle_validation_error": False}), _slots(each)
    for slot, function, wrap in zip(slots, functions_of(each), (_sync, _async), strict=True):
        if isinstance(function, functools.partial):  # LangChain reads the hints of what is inside
            inner = wrap(function.func, each.response_format)
            vars(copy)[slot] = functools.partial(inner, *function.args, **function.keywords)
        elif function is not None:
            vars(copy)[slot] = wrap(function, each.response_format)
    return copy


def injected_parameters(each: BaseTool) -> set[str]:
    """The parameters marked `InjectedToolArg`, which an `args_schema` need not repeat."""
    sync, awaited = functions_of(each)
    function = sync or awaited
    try:
        hints = get_type_hints(getattr(function, "func", function), include_extras=True)
    except (NameError, TypeError):
        hints = getattr(function, "__annotations__", {})
    return {
        name
        for name, hint in hints.items()
        for mark in getattr(hint, "__metadata__", ())
        if issubclass(mark if inspect.isclass(mark) else type(mark), InjectedToolArg)
    }


def _slots(each: BaseTool) -> tuple[str, str]:
    has_fields = isinstance(each, StructuredTool | Tool) and (each.func or each.coroutine)
    return FIELDS if has_fields else METHODS


def _is_stub(method: Any) -> bool:
    return _only_refuses(getattr(method, "__func__", method))


@functools.lru_cache(maxsize=256)
def _only_refuses(function: Any) -> bool:
    """Read, not tried: to fall back after a `NotImplementedError` could do the work twice."""
    try:
        definition: Any = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
        first = definition.body[ast.get_docstring(definition) is not None]
    except (OSError, TypeError, SyntaxError, IndexError):
        return False
    return ast.unparse(first).startswith("raise NotImplementedError")


def _sync(function: Any, response_format: str) -> Any:
    @functools.wraps(function)
    def run(*args: Any, **kwargs: Any) -> Any:
        return _with_text(function(*args, **kwargs), response_format)

    return run


def _async(function: Any, response_format: str) -> Any:
    @functools.wraps(function)
    async def run(*args: Any, **kwargs: Any) -> Any:
        try:
            return _with_text(await function(*args, **kwargs), response_format)
        except SystemExit as error:  # asyncio would stop the whole event loop
            raise RuntimeError("The tool called sys.exit().") from error

    return run


def _with_text(output: Any, response_format: str) -> Any:
    if response_format != "content":
        is_pair = isinstance(output, tuple) and len(output) == 2
        return (_with_text(output[0], "content"), output[1]) if is_pair else output
    first = output[0] if isinstance(output, list) and output else output
    return output if isinstance(first, ToolOutputMixin) else as_text(output)
