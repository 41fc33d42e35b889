"""Find what will make a tool fail, with no model and without calling it."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from langchain_core.tools import BaseTool

from .rules import RULES, Finding, rule_names
from .source import Place
from .subject import Subject, place_of

__all__ = ["Finding", "lint"]

MAX_TOOLS = 128


def lint(
    tools: Iterable[Any] | BaseTool, *, strict: bool = False, ignore: Iterable[str] = ()
) -> list[Finding]:
    """The defects of tools that are to be bound together. The list is empty when they are clean.

    Pass `strict=True` if you bind them with it: strict mode allows fewer schemas.
    `ignore` names rules to leave out.
    """
    ignored = rule_names(ignore)
    if isinstance(tools, Mapping):
        tools = tools.values()
    items = [tools] if isinstance(tools, BaseTool) or not isinstance(tools, Iterable) else [*tools]
    findings: list[Finding] = []
    names: set[str] = set()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Pydantic warns as it builds some schemas
        for position, item in enumerate(items):
            name, home = _name(item), place_of(item)
            faults = list(_faults(item, strict))
            if isinstance(item, BaseTool):
                if name in names:
                    faults.append(("duplicate-name", "An earlier tool has this name.", None))
                names.add(name)
            findings += [
                RULES[rule].finding(text, name, position, place or home)
                for rule, text, place in dict.fromkeys(faults)  # sync and async code share faults
                if not any(each and each.ignores(rule) for each in (place, home))
            ]
    if not 1 <= len(items) <= MAX_TOOLS:
        message = f"There are {len(items)} tools, and OpenAI takes 1 to {MAX_TOOLS}."
        findings.append(RULES["tool-count"].finding(message))
    return [finding for finding in findings if finding.rule not in ignored]


def _faults(item: Any, strict: bool) -> Iterator[tuple[str, str, Place | None]]:
    if not isinstance(item, BaseTool):
        if isinstance(item, type) and issubclass(item, BaseTool):
            lack = "has no `_run`" if "_run" in item.__abstractmethods__ else "is not an instance"
            yield "not-a-tool", f"This class {lack}.", None
        elif not (isinstance(item, dict) and "type" in item):  # such as a provider's web search
            yield "not-a-tool", f"Its type is {type(item).__name__}.", None
        return
    subject, unchecked = Subject(item, strict), []
    for rule in RULES.values():
        try:
            for fault in rule.check(subject) if rule.check else ():
                yield (rule.name, fault, None) if isinstance(fault, str) else (rule.name, *fault)
        except ModuleNotFoundError as error:
            yield "missing-dependency", f"`{error.name}` is not installed.", None
        except Exception:  # a tool can override anything, and the error's text may hold a secret
            unchecked.append(rule.name)
    if unchecked:
        yield "unchecked", f"Reading the tool raised an error in: {', '.join(unchecked)}.", None


def _name(item: Any) -> str:
    try:
        return str(item.name if isinstance(item, BaseTool) else item.__name__)
    except Exception:
        return type(item).__name__
