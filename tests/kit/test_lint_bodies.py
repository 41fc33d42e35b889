"""Each fault in a tool's body is found in its usual forms, and its safe forms raise no alarm."""

import linecache
import textwrap

import pytest

from toolcourse.kit import lint

HEADER = """
import ast, asyncio, logging, os, re, shlex, subprocess, time, traceback, httpx, requests
import requests as web
from pathlib import Path
from time import sleep
from typing import Annotated, Literal
from urllib.parse import quote, urlparse
from urllib.request import urlopen
from langchain_core.tools import BaseTool, InjectedToolArg, Tool, ToolException, tool
from pydantic import BaseModel, Field

API, ROOT, COLUMNS = "https://shop.example", Path("files"), {"price": "price_cents"}
session, client = requests.Session(), httpx.Client()

class Line(BaseModel):
    sku: str
    count: int

def fetch(path):
    return requests.get(API + path, timeout=5)

def where(name):
    return "SELECT * FROM products WHERE name = ?", [name]

def inside(name):
    path = (ROOT / name).resolve()
    if not path.is_relative_to(ROOT):
        raise ToolException("Error: no such file.")
    return path

def told(error):
    return f"Error: {error}"
"""
ARGUMENTS = """text: str, count: int, lines: list[Line], order: Literal["asc", "desc"],
    code: Annotated[str, Field(pattern="^[A-Z]+$")], user: Annotated[str, InjectedToolArg]"""


def defined(source):
    source, scope = HEADER + source, {"__name__": "shop"}
    file = f"shop-{hash(source)}.py"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    exec(compile(source, file, "exec"), scope)
    return scope["stock"]


def with_body(body):
    kind = "async def" if body.startswith("async:") else "def"
    body = textwrap.indent(body.removeprefix("async:").strip(), "    ")
    return defined(
        f'@tool\n{kind} stock({ARGUMENTS}):\n    "Count what is in the warehouse."\n{body}'
    )


def caught(handler, kind="Exception as e"):
    return f"try: work()\nexcept {kind}:\n{textwrap.indent(handler, '    ')}"


# The rule, bodies that have its fault, and bodies that only look as if they do.
BODIES = [
    (
        "code-injection",
        [
            "return eval(text)",
            "return str(eval(text.replace('^', '**'), {'__builtins__': {}}))",
            "if 'import' in text: return 'No.'\nexec(f'result = {text}')",
            "return [eval(line.sku) for line in lines]",
        ],
        ["return ast.literal_eval(text)", "return eval(f'{count} + 1')", "return frame.eval(text)"],
    ),
    (
        "shell-injection",
        [
            "subprocess.run(text, shell=True)",
            "command = 'ping ' + text\nsubprocess.check_output(command, shell=True)",
            "os.system('ls %s' % text)",
            "subprocess.run(['bash', '-c', f'ls {text}'])",
            "async: await asyncio.create_subprocess_shell('ls {}'.format(text))",
            "import subprocess as sp\nsp.Popen(' '.join(['ls', text]), shell=True)",
        ],
        [
            "subprocess.run(['ping', text])",
            "subprocess.run(f'ping {shlex.quote(text)} -c {count} {code}', shell=True)",
            "subprocess.run('uptime', shell=True, input=text)",
            "subprocess.run(['sh', '-c', 'ls \"$1\"', 'sh', text])",
            "if not re.fullmatch(r'\\w+', text): return 'No.'\nos.system(f'ping {text}')",
        ],
    ),
    (
        "sql-injection",
        [
            "db.execute(f\"SELECT * FROM products WHERE name = '{text}'\")",
            "sql = 'SELECT * FROM products'\nif text: sql += ' ORDER BY ' + text\nquery(sql)",
            "tests = []\ntests.append(f'a = {text}')\n"
            "db.execute('DELETE FROM t WHERE ' + ' AND '.join(tests))",
            "for line in lines: db.execute(f'UPDATE t SET n = 1 WHERE sku = {line.sku}')",
        ],
        [
            "db.execute('SELECT * FROM products WHERE name LIKE ?', [f'%{text}%'])",
            "db.execute(f'SELECT * FROM t WHERE a = {user} ORDER BY a {order} LIMIT {count}')",
            "db.execute(f'SELECT {COLUMNS[text]} FROM products')",
            "if text not in COLUMNS: return 'No.'\ndb.execute(f'SELECT {text} FROM products')",
            "sql, values = where(text)\ndb.execute(sql, values)",
            "db.execute(f\"SELECT 1 FROM t WHERE a IN ({','.join('?' for _ in lines)})\")",
            "for line in lines: db.execute(f'UPDATE t SET n = {line.count}')",
            "db.execute(text)",
            "db.execute(f'SELECT * FROM ({text}) LIMIT 10')",
            "return f'Select a size from the list, {text}'",
        ],
    ),
    (
        "url-injection",
        ["fetch(f'/orders/{text}')", "client.get(f'{API}/search?q={text}')"],
        [
            "fetch(f'/orders/{quote(text, safe=\"\")}/{count}/{code}')",
            "client.get(API, params={'q': text})",
            "COLUMNS.get(f'price of {text}')",
        ],
    ),
    (
        "any-url",
        ["httpx.get(text)", "if text.startswith('https://'): urlopen(text, timeout=5)"],
        ["if urlparse(text).hostname != 'shop.example': return 'No.'\nhttpx.get(text)"],
    ),
    (
        "any-path",
        [
            "return open(text).read()",
            "return (ROOT / text).read_text()",
            "os.remove(os.path.join('files', text))",
        ],
        [
            "return inside(text).read_text()",
            "return (ROOT / Path(text).name).read_text()",
            "open(os.path.basename(text))",
            "(ROOT / 'notes.txt').write_text(text)",
            "path = (ROOT / text).resolve()\nif ROOT in path.parents: path.unlink()",
        ],
    ),
    (
        "blocking-call",
        [
            "async: time.sleep(1)",
            "async: sleep(1)",
            "async: fetch('/stock')",
            "async: client.get(API)",
            "async: subprocess.run(['ls'])",
        ],
        [
            "time.sleep(1)",
            "async: await asyncio.sleep(1)",
            "async: await asyncio.to_thread(fetch, '/stock')",
            "async: def wait(): time.sleep(1)\nawait asyncio.to_thread(wait)",
            "async: async with httpx.AsyncClient() as own: await own.get(API)",
        ],
    ),
    (
        "no-timeout",
        [
            "requests.get(API)",
            "web.post(API, timeout=None)",
            "session.get(API)",
            "with requests.Session() as own: own.get(API)",
            "urlopen(API)",
            "httpx.get(API, timeout=None)",
        ],
        [
            "requests.get(API, timeout=5).json().get('a')",
            "requests.get(API, **options)",
            "session.headers.get('Accept')",
            "httpx.get(API)",
        ],
    ),
    (
        "leaky-error",
        [
            caught("return repr(e)"),
            caught("return {'error': str(e)}"),
            caught("return told(e)"),
            "client.get(API, params={'api_key': KEY})\n"
            + caught("return str(e)", "httpx.HTTPError as e"),
            caught(
                "raise ToolException(f'Failed: {e}')", "(KeyError, requests.RequestException) as e"
            ),
            caught("return traceback.format_exc()", ""),
        ],
        [
            caught("logging.error(f'{e}')\nreturn 'Error: try later.'"),
            caught("return f'Error: {type(e).__name__} {e.response.status_code}'"),
            caught("raise ToolException('Error: try later.') from e"),
            caught("return str(e)", "httpx.HTTPStatusError as e"),
            caught("raise RuntimeError(str(e))"),
            caught("return str(e)", "ValueError as e"),
            caught("if isinstance(e, ToolException): return str(e)\nraise"),
        ],
    ),
]


@pytest.mark.parametrize(
    ("rule", "body"), [(r, body) for r, faults, _ in BODIES for body in faults]
)
def test_a_fault_is_found_once(rule, body):
    assert [finding.rule for finding in lint(with_body(body))] == [rule]


@pytest.mark.parametrize("body", [body for _, _, safe in BODIES for body in safe])
def test_a_safe_form_is_clean(body):
    assert lint(with_body(body)) == []


def test_methods_and_one_string_tools_are_followed():
    source = """
class Stock(BaseTool):
    name: str = "stock"
    description: str = "Count what is in the warehouse."
    def _ask(self, what): return requests.get(f"{API}/{what}", timeout=5)
    def _run(self, item: str): return self._ask(item)
    async def _arun(self, item: str): return self._run(item)
stock = [Stock(), Tool("sums", lambda text: eval(text), "Work out a sum of numbers.")]
"""
    found = [(each.rule, linecache.getline(each.file, each.line)) for each in lint(defined(source))]
    assert [rule for rule, _ in found] == ["blocking-call", "url-injection", "code-injection"]
    assert "def _ask" in found[0][1]


def test_a_rule_can_be_ignored_for_a_line_or_a_call():
    body = "eval(text)  # tool-lint: ignore[no-timeout, code-injection]\nrequests.get(API)"
    assert [finding.rule for finding in lint(with_body(body))] == ["no-timeout"]
    assert lint(with_body(body), ignore=["no-timeout"]) == []
    with pytest.raises(ValueError, match="no rule `timeout`"):
        lint(with_body(body), ignore=["timeout"])
