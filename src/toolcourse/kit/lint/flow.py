"""Follow a tool's arguments and caught errors through its code and its helpers, running nothing.

It leans towards silence: what passes through a function that it cannot read is taken to be safe,
and so is an argument once the code has tested it against a list, a pattern or a folder.
"""

import ast
import builtins
import inspect
import re
import sysconfig
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

from .code import Code
from .source import Function, Place
from .values import ARGUMENT, ERROR, UNKNOWN, Value, best, filled, joined

MAX_DEPTH, MAX_HELPERS = 5, 200
KEEPS_TEXT = re.compile(
    r"builtins\.(str|repr|format|compile|list|tuple|set|sorted|reversed|dict|map)"
    r"|json\.(dumps|loads)|textwrap\.dedent|shlex\.split|traceback\.format_exception\w*"
    r"|urllib\.(parse\.(urlparse|urlsplit|unquote)|request\.Request)|httpx\.URL"
    r"|langchain_core\..*\.(ToolMessage|ToolException)"
)
JOINS_PATHS = re.compile(
    r"pathlib\.(\w+\.)?\w*Path|urllib\.parse\.urljoin"
    r"|(os\.path|posixpath|ntpath)\.(join|abspath|realpath|normpath|expanduser)"
)
KEEPING_METHODS = re.compile(
    r"[lr]?strip|lower|upper|title|capitalize|casefold|replace|remove(pre|suf)fix|(en|de)code"
    r"|r?split|splitlines|r?partition|items|keys|values|copy|resolve|absolute|expanduser|with_suffix"
)
VETS = re.compile(
    r"(full)?match|is(digit|decimal|numeric|alnum|alpha|identifier)|(is_)?relative_to|commonpath"
    r"|issubset|issuperset|ip_address|UUID|fromisoformat|strptime"
    r"|(?i:(\w*_)?(valid(ate)?|check|safe|allowed|ensure|verify|require)(_\w*)?)"
)
# Errors whose text nobody chose: it may hold a path, a query, or an address with a key in it.
BROAD_ERRORS = re.compile(
    r"builtins\.(Base)?Exception|requests\.(\w+\.)?(RequestException|ConnectionError)"
)
# The text of these is only a status and an address.
STATUS_ERRORS = re.compile(
    r"(requests|httpx|aiohttp)\.(\w+\.)?(HTTP(Status)?|Client(Response)?)Error"
)
KEY_IN_QUERY = re.compile(r"[?&]\w*(key|token|secret|appid)=", re.IGNORECASE)


@dataclass
class Call:
    name: str  # in full, if it is known
    word: str  # the last word of the name, as written
    owner: Value
    args: list[Value]
    keywords: dict[str | None, Value]
    place: Place
    on_loop: bool  # whether an event loop waits for it
    vetted: frozenset[str]

    def argument(self, position: int, *names: str) -> Value:
        given = [*self.args[position:][:1], *(self.keywords.get(name) for name in names)]
        return next(filter(None, given), Value())

    @property
    def sends_a_key(self) -> bool:
        """Whether its address has a key in the query."""
        query = "".join(f"&{name}=" for name in self.keywords.get("params", Value()).items)
        return bool(KEY_IN_QUERY.search(self.argument(0, "url").text + query))

    def unvetted(self, text: str) -> list[str]:
        """The tool's arguments that are in this text as the model wrote them."""
        return [name for name in dict.fromkeys(ARGUMENT.findall(text)) if name not in self.vetted]


@dataclass
class Flow:
    """All that one run of a tool's code may do."""

    calls: list[Call] = field(default_factory=list)
    sent: list[Value] = field(default_factory=list)  # what the model may read
    handed_on: dict[str, Place] = field(default_factory=dict)  # where each error leaves its handler
    vetted: set[str] = field(default_factory=set)
    helpers: int = 0

    @classmethod
    def of(cls, code: Code, arguments: dict[str, Value]) -> "Flow":
        flow = cls()
        if code.node:
            frame = _Frame(flow, code, {}, (), isinstance(code.node, ast.AsyncFunctionDef))
            owner = getattr(code.function, "__self__", None)
            args = [] if owner is None else [Value.of(owner)]
            frame.run(code.node, args, arguments)
            flow.sent += frame.results
        return flow

    def vet(self, *values: Value) -> None:
        self.vetted.update(name for value in values for name in ARGUMENT.findall(value.text))


@dataclass
class _Frame:
    flow: Flow
    code: Code
    names: dict[str, Value]
    stack: tuple[Function, ...]
    on_loop: bool
    results: list[Value] = field(default_factory=list)
    caught: Value = Value()

    def run(self, node: Function, args: list[Value], named: dict[Any, Value]) -> Value:
        self.stack += (node,)
        takes = node.args
        positional = [each.arg for each in (*takes.posonlyargs, *takes.args)]
        given = dict(zip(positional, args, strict=False)) | named
        for name in (*positional, *(each.arg for each in takes.kwonlyargs)):
            self.names[name] = given.pop(name, Value())
        if takes.vararg:
            self.names[takes.vararg.arg] = joined(args[len(positional) :], " ")
        if takes.kwarg:
            self.names[takes.kwarg.arg] = replace(joined(given.values(), " "), items=given)
        if isinstance(node, ast.Lambda):
            self.results.append(self.hand_on(self.value(node.body), node.body))
        else:
            self.block(node.body)
        return best(self.results)

    def block(self, body: list[ast.stmt]) -> None:
        for node in body:
            self.statement(node)

    def branch(self, body: list[ast.stmt], **more: Value) -> list[dict[str, Value]]:
        """The variables after a block that may not run, unless it ends the function."""
        before, self.names = self.names, self.names | more
        self.block(body)
        after, self.names = self.names, before
        return [] if body and isinstance(body[-1], ast.Return | ast.Raise) else [after]

    def merge(self, ends: list[dict[str, Value]]) -> None:
        names = {name for end in ends for name in end}
        self.names |= {name: best(end[name] for end in ends if name in end) for name in names}

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, value):
                result = self.value(value)
                for target in targets:
                    self.assign(target, result)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self.assign(target, self.value(value))
            case ast.AugAssign(target, op, value):
                self.assign(target, self.value(ast.BinOp(target, op, value)))
            case ast.Return(ast.expr() as value):
                self.results.append(self.hand_on(self.value(value), node))
            case ast.Raise(ast.expr() as error):
                if (result := self.value(error)).name.endswith(".ToolException"):
                    self.flow.sent.append(self.hand_on(result, node))
            case ast.If(test, body, orelse):
                self.value(test)
                self.merge(self.branch(body, **self.narrowed(test)) + self.branch(orelse))
            case ast.For() | ast.AsyncFor():
                self.assign(node.target, self.value(node.iter).item())
                self.block(node.body + node.orelse)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for item in items:
                    self.assign(item.optional_vars, self.value(item.context_expr))
                self.block(body)
            case ast.Try() | ast.TryStar():
                self.block(node.body + node.orelse)
                self.merge([self.names, *(end for h in node.handlers for end in self.handler(h))])
                self.block(node.finalbody)
            case ast.Match(subject, cases):
                self.flow.vet(self.value(subject))
                self.merge([self.names, *(end for c in cases for end in self.branch(c.body))])
            case ast.Import(aliases):
                for alias in aliases:
                    name = alias.name if alias.asname else alias.name.partition(".")[0]
                    self.names[alias.asname or name] = Value(name=name)
            case ast.ImportFrom(module, aliases):
                self.names |= {
                    a.asname or a.name: Value(name=f"{module}.{a.name}") for a in aliases
                }
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.names[node.name] = self.nested(node)
            case ast.ClassDef():
                self.names[node.name] = Value()
            case _:
                self.children(node)

    def children(self, node: ast.AST) -> list[Value]:
        values = []
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt):
                self.statement(child)
            elif isinstance(child, ast.expr):
                values.append(self.value(child))
        return values

    def handler(self, node: ast.ExceptHandler) -> list[dict[str, Value]]:
        kind = self.value(node.type) if node.type else Value.of(Exception)
        names = [each.name for each in (kind, *kind.items.values())]
        is_broad = any(map(BROAD_ERRORS.fullmatch, names)) or (
            any(map(STATUS_ERRORS.fullmatch, names)) and any(c.sends_a_key for c in self.flow.calls)
        )
        before = self.caught
        self.caught = Value(f"\2{id(node)}\3") if is_broad else Value()
        ends = self.branch(node.body, **{node.name or "": self.caught})
        self.caught = before
        return ends

    def narrowed(self, test: ast.expr) -> dict[str, Value]:
        """An error that `isinstance` has picked out is no longer just any error."""
        match test:
            case ast.Call(ast.Name("isinstance"), [ast.Name(name), _]):
                return {name: Value()} if ERROR.search(self.variable(name).text) else {}
        return {}

    def hand_on(self, value: Value, node: ast.stmt | ast.expr) -> Value:
        for error in ERROR.findall(value.text):
            self.flow.handed_on.setdefault(error, Place.of(self.code.file, node))
        return value

    def assign(self, target: ast.expr | None, value: Value) -> None:
        match target:
            case ast.Name(name):
                self.names[name] = value
            case ast.Tuple(parts) | ast.List(parts):
                for position, part in enumerate(parts):
                    self.assign(part, value.item(position))
            case ast.Subscript(ast.Name(name), key) if name in self.names:
                old = self.names[name]
                items = old.items | {getattr(key, "value", key): value}
                self.names[name] = replace(joined([old, value], " "), items=items)

    def variable(self, name: str) -> Value:
        if name in self.names:
            return self.names[name]
        found = self.code.outside.get(name)
        return Value.of(vars(builtins).get(name) if found is None else found)

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(constant):
                return Value.of(constant) if isinstance(constant, str) else Value(repr(constant))
            case ast.Name(name):
                return self.variable(name)
            case ast.Attribute(owner, name):
                return self.value(owner).attribute(name)
            case ast.Subscript(owner, key):
                whole, which = self.value(owner), self.value(key)
                if not whole.marks:  # the lookup fails for any key that the table does not have
                    self.flow.vet(which)
                return whole.item(key.value if isinstance(key, ast.Constant) else None)
            case ast.JoinedStr():
                return joined(self.children(node))
            case ast.Await(ast.Call() as call):
                return self.call(call, is_awaited=True)
            case ast.FormattedValue(inner) | ast.Starred(inner) | ast.Await(inner):
                return self.value(inner)
            case ast.NamedExpr(target, inner):
                self.assign(target, result := self.value(inner))
                return result
            case ast.BinOp(left, op, right):
                return self.operation(self.value(left), op, self.value(right))
            case ast.BoolOp():
                return best(self.children(node))
            case ast.IfExp():
                return best(self.children(node)[1:])
            case ast.Tuple() | ast.List() | ast.Set():
                parts = self.children(node)
                return replace(joined(parts, " "), items=dict(enumerate(parts)))
            case ast.Dict(keys, values):
                pairs = zip(keys, values, strict=True)
                items = {
                    k.value if isinstance(k, ast.Constant) else v: self.value(v) for k, v in pairs
                }
                return replace(joined(items.values(), " "), items=items)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                inner_frame = replace(self, names=dict(self.names))
                for loop in node.generators:
                    inner_frame.assign(loop.target, inner_frame.value(loop.iter).item())
                    inner_frame.children(ast.Tuple(loop.ifs))
                return joined(inner_frame.children(node), " ")
            case ast.Compare(ops=[op, *_]):
                self.comparison(op, *self.children(node)[:2])
            case ast.Lambda():
                return self.nested(node)
            case ast.Call():
                return self.call(node)
            case _:
                self.children(node)
        return Value()

    def operation(self, left: Value, op: ast.operator, right: Value) -> Value:
        if isinstance(op, ast.Mod):
            args = [*right.items.values()] or [right]
            return filled(left, r"%(?:\((\w+)\))?[sr]", args, right.items)
        if isinstance(op, ast.Div):
            return replace(joined([left, right], "/"), name="pathlib.Path")
        return joined([left, right]) if isinstance(op, ast.Add | ast.BitOr) else Value()

    def comparison(self, op: ast.cmpop, left: Value, right: Value) -> None:
        if isinstance(op, ast.In | ast.NotIn):
            # Looking for banned words in an argument vets nothing, except in a path.
            is_path_test = left.text in ("..", "/") or right.name == "pathlib.Path.parents"
            self.flow.vet(right if is_path_test else left)
        elif isinstance(op, ast.Eq | ast.NotEq | ast.LtE) and left.schema is right.schema is None:
            self.flow.vet(left, right)  # something made from it, such as its host or its folder

    def nested(self, node: Function) -> Value:
        """Read an inner function at once, because it may be handed to a thread or a retry."""
        self.enter(self.code, node, [], {}, self.on_loop and isinstance(node, ast.AsyncFunctionDef))
        return Value(known=node)

    def enter(
        self, code: Code, node: Function, args: list[Value], named: dict[Any, Value], on_loop: bool
    ) -> Value:
        if node in self.stack or len(self.stack) > MAX_DEPTH or self.flow.helpers >= MAX_HELPERS:
            return Value()
        self.flow.helpers += 1
        names = dict(self.names) if code is self.code else {}
        return _Frame(self.flow, code, names, self.stack, on_loop).run(node, args, named)

    def call(self, node: ast.Call, is_awaited: bool = False) -> Value:
        if isinstance(node.func, ast.Attribute):
            owner, word = self.value(node.func.value), node.func.attr
            callee = owner.attribute(word)
        else:
            owner, word, callee = Value(), getattr(node.func, "id", ""), self.value(node.func)
        args = [self.value(each) for each in node.args]
        named = {each.arg: self.value(each.value) for each in node.keywords}
        place, vetted = Place.of(self.code.file, node), frozenset(self.flow.vetted)
        on_loop = self.on_loop and not is_awaited
        call = Call(callee.name, word, owner, args, named, place, on_loop, vetted)
        self.flow.calls.append(call)
        is_prefix_test = word in ("startswith", "endswith") and args
        if VETS.fullmatch(word) or (
            is_prefix_test and not re.fullmatch(r"(https?[:/]* ?)+|/", args[0].text)
        ):
            self.flow.vet(owner, *args, *named.values())
        if word in ("append", "extend", "add", "update") and isinstance(node.func, ast.Attribute):
            self.assign(node.func.value, joined([owner, *args, *named.values()], " "))
        return self.helper(call, callee.known, is_awaited) or self.result(call)

    def helper(self, call: Call, function: Any, is_awaited: bool) -> Value | None:
        """What a function of the same project returns, if this is a call of one."""
        code, node, args = self.code, function, call.args
        if not issubclass(type(function), Function):
            is_static = type(function) is staticmethod
            if type(function) in (staticmethod, classmethod):
                function = function.__func__
            if not inspect.isfunction(function):
                return None
            code = Code(function)
            node = code.node
            if not node or not _is_same_project(code, self.code):
                return None
            if call.owner.known is not None and not inspect.ismodule(call.owner.known):
                args = args if is_static else [call.owner, *args]
        # A plain function that is awaited has been moved to a thread by its decorator.
        on_loop = self.on_loop and (isinstance(node, ast.AsyncFunctionDef) or not is_awaited)
        spread = call.keywords.get(None, Value()).items
        return self.enter(code, node, args, call.keywords | spread, on_loop)

    def result(self, call: Call) -> Value:
        owner, args = call.owner, call.args
        if call.name == "traceback.format_exc":
            return self.caught
        if KEEPS_TEXT.fullmatch(call.name):
            is_message = call.name.startswith("langchain_core")
            kept = args[-1:] if call.word == "map" else args[:1]
            kept = kept or [v for k, v in call.keywords.items() if k == "content" or not is_message]
            return Value(joined(kept, " ").text, call.name)
        if JOINS_PATHS.fullmatch(call.name) or call.word == "joinpath":
            parts = [owner, *args] if call.word == "joinpath" else args
            return Value(joined(parts, "/").text, "pathlib.Path")
        if call.word == "format":
            return filled(owner, r"\{(\w*)[^{}]*}", args, call.keywords)
        if call.word == "join" and args:
            return Value(args[0].text)
        if call.word in ("get", "pop") and args and (owner.marks or owner.items or args[1:]):
            return best([owner.item(args[0].text), *args[1:]]) if not owner.name else Value()
        if call.word == "replace" and args and args[0].text in ("'", '"', "/", ".."):
            return Value()  # it is being escaped
        if KEEPING_METHODS.fullmatch(call.word) and owner.text != UNKNOWN:
            return Value(owner.text, owner.name, schema=owner.schema)
        makes_one = re.search(r"\.([A-Z]\w*|session)$", call.name)
        return Value(name=call.name if makes_one else "")


def _is_same_project(helper: Code, caller: Code) -> bool:
    packages = {str(code.inner.__module__).partition(".")[0] for code in (helper, caller)}
    return len(packages) == 1 or not is_library(helper.file)


def is_library(file: str) -> bool:
    path = PurePath(file)
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return (
        is_installed
        or file.startswith("<frozen")
        or path.is_relative_to(sysconfig.get_path("stdlib"))
    )
