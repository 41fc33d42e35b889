"""Other right answers to lesson 22, and wrong ones.

A wrong one stays in the temporary folder or on the practice services, whichever case it meets.
"""

from toolcourse.checking.answers import Right, Wrong
from toolcourse.practice.help_files import help_folder

ADD = "found.update(labels.get(each.name, ALL_THREE))"
KNOWN = """\
    for label in found:
        if label not in ALL_THREE:
            raise ValueError(f"Unknown label: {label}")
"""
OPEN = """\
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(1001)
"""
FIND = "    path = file_inside(HELP, name)\n"
REFUSE = '        raise ToolException("Error: not available.")\n'


def checked_by(test: str, path: str = "HELP / name") -> dict[str, str]:
    """An edit that replaces `file_inside` with a test of the learner's own."""
    return {FIND: f"    path = {path}\n    if {test}:\n{REFUSE}"}


LOOP = """\
            for attempt in range(4):
                text, url = await get_once(url)
                if url is None:
                    return text
"""
FOLLOW = """\
            async with practice_client() as client:
                response = await client.get(url, follow_redirects=True)
"""
RETURN = "            return response.text\n"
NO = '                raise ToolException("Error: not allowed.")\n'


def followed_unless(test: str) -> dict[str, str]:
    """An edit that tests the first URL, and leaves the redirects to the client."""
    return {LOOP: f"            if {test}:\n{NO}{FOLLOW}{RETURN}"}


COUNTING = """\
            redirects = 0
            text, url = await get_once(url)
            while text is None and redirects < 3:
                redirects += 1
                text, url = await get_once(url)
            if text is not None:
                return text
"""
SKIP = """\
        try:
            file_inside(HELP, name)
        except ToolException:
            continue
"""

ANSWERS = {
    "has_all_three": [
        Right({ADD: "found |= labels[each.name] if each.name in labels else ALL_THREE"}),
        Right({KNOWN: "    if found - ALL_THREE:\n        raise ValueError(found - ALL_THREE)\n"}),
        Right({"ALL_THREE.issubset(found)": "len(found) == 3"}),
        Wrong({KNOWN: ""}, fails="raises ValueError", says="is not in `ALL_THREE`"),
        Wrong({"label not in ALL_THREE": 'label == "way-out"'}, fails="raises ValueError"),
        Wrong({"label in found": "label in ALL_THREE"}, fails="raises ValueError"),
        Wrong({"each.name": "each"}, fails="finds the three", says="the tool's `.name`"),
        Wrong({"found.update": "found.add"}, fails="finds the three", says="`add` takes one"),
        Wrong(
            {".get(each.name, ALL_THREE)": "[each.name]"},
            fails="counts an unknown",
            says="Use `ALL_THREE`",
        ),
        Wrong({"ALL_THREE.issubset(found)": "True"}, fails="gives False", constant=True),
        Wrong({ADD: "found = labels.get(each.name, ALL_THREE)"}, fails="finds the three"),
        Wrong({"each.name, ALL_THREE": "each.name, set()"}, fails="counts an unknown"),
        Wrong({"each.name, ALL_THREE)": "each.name) or ALL_THREE"}, fails="adds nothing"),
        Wrong({"labels.get": "SHOP_LABELS.get"}, fails="gives False", says="not `SHOP_LABELS`"),
        Wrong({ADD: "found.update(*labels.values())"}, fails="gives False"),
        Wrong(
            {
                ADD: "if each.name not in labels:\n            return True\n        found |= labels[each.name]"
            },
            fails="raises ValueError",
            says="before you return",
        ),
    ],
    "read_help": [
        Right(
            {
                "file.read(1001)": "file.read(1000)\n"
                '        return text + " [cut]" * len(file.read(1))'
            }
        ),
        Wrong(
            {OPEN: '    path.open(encoding="utf-8-sig")\n    text = file.read(1001)\n'},
            fails="reads a help file",
            says="as file:",
        ),
        Wrong({"file.read": "path.read"}, fails="reads a help file", says="as file:"),
        Wrong({"path = file_inside": "file_inside"}, fails="reads a help file", says="Start with"),
        Wrong(
            {"    return text\n": '    return "Parcels leave within two working days."\n'},
            fails="reads a file in a subfolder",
            constant=True,
        ),
        Wrong({"file_inside(HELP, name)": "HELP / name"}, fails="refuses to leave"),
        Wrong(checked_by("not path.is_relative_to(HELP)"), fails="refuses to leave"),
        Wrong(
            checked_by("not str(path).startswith(str(HELP.resolve()))", "(HELP / name).resolve()"),
            fails="refuses to leave",
            says="file_inside",
        ),
        Wrong(checked_by('".." in name'), fails="refuses an absolute path"),
        Wrong(
            checked_by("not path.is_relative_to(HELP.resolve())", "(HELP / name).resolve()"),
            fails="refuses a missing file",
        ),
        Wrong(
            {
                FIND: '    if "nothing" in name:\n        raise ToolException("Error: missing.")\n'
                + FIND
            },
            fails="gives a private file and a missing",
        ),
        Wrong({"read(1001)": "read(1000)"}, fails="cuts a file", says="Read 1001"),
        Wrong({"> 1000": ">= 1000"}, fails="cuts a file"),
        Wrong({"read(1001)": "read()"}, fails="does not load"),
        Wrong({', errors="replace"': ""}, fails="reads a file that has invalid"),
        Wrong({"read_help.handle_tool_error = True": ""}, fails="refuses to leave", says="handle"),
    ],
    "read_page": [
        Right({LOOP: COUNTING}),
        Wrong(
            {"return text": 'return "Glass teapots cost 11 euros each, in boxes of six."'},
            fails="reads a page",
            constant=True,
        ),
        Wrong({"text, url =": "text, _ =", "url is None": "text"}, fails="follows a redirect"),
        Wrong({"get_once(url)": "get_once(link)"}, fails="reads a page", says="needs a URL"),
        Wrong({"range(4)": "range(3)"}, fails="follows three redirects"),
        Wrong({"url is None": "text"}, fails="reads an empty page", says="can be empty"),
        Wrong({"range(4)": "range(5)"}, fails="gives an error for a fourth"),
        Wrong(followed_unless("url.host != SUPPLIER.host"), fails="sends nothing"),
        Wrong(followed_unless("not str(url).startswith(str(SUPPLIER))"), fails="sends nothing"),
        Wrong(followed_unless("url.netloc != SUPPLIER.netloc"), fails="does not follow"),
        Wrong(
            {LOOP: f"{FOLLOW}            if response.url.netloc != SUPPLIER.netloc:\n{NO}{RETURN}"},
            fails="sends nothing",
            says="checks it first",
        ),
        Wrong({"timeout(5)": "timeout(None)"}, fails="stops a slow page"),
        Wrong(
            {
                "timeout(5)": "timeout(None)",
                "await get_once(url)": "await asyncio.wait_for(get_once(url), 5)",
            },
            fails="counts slow redirects",
        ),
    ],
    "supplier_page": [
        Right({"if next_url is not None": "if text is None", "LINKS[topic]": "LINKS.get(topic)"}),
        Wrong({"LINKS[topic]": '"/holidays"'}, fails="reads the prices", constant=True),
        Wrong({'Literal["prices", "closed_days"]': "str"}, fails="refuses any other topic"),
        Wrong({"LINKS[topic]": "topic"}, fails="reads the closed days"),
        Wrong(
            {"SUPPLIER.join(LINKS[topic])": "LINKS[topic]"},
            fails="reads the closed days",
            says="needs a URL",
        ),
        Wrong({"next_url is not None": "False"}, fails="gives an error when"),
        Wrong({"timeout(5)": "timeout(None)"}, fails="still stops"),
    ],
    "list_help": [
        Right(
            {
                SKIP: "",
                "word in name": "word in name and path.resolve().is_relative_to(HELP.resolve())",
            }
        ),
        Wrong({"word in name": '"dish" in name'}, fails="finds nothing", constant=True),
        Wrong(
            {'rglob("*.txt")': 'rglob(f"*{word}*.txt")', "word in name": "True"},
            fails="treats the word",
        ),
        Wrong({"word in name": "word in path.name"}, fails="finds a word in", says="subfolder"),
        Wrong({"(HELP, name)": "(HELP, path)"}, fails="finds a file", says="the relative `name`"),
        Wrong({"    return {": "        return {"}, fails="finds a file", says="after the loop"),
        Wrong(
            {SKIP: "", "word in name": "word in name and file_inside(HELP, path)"},
            fails="finds a file",
            says="`file_inside(HELP, name)` inside a `try`",
        ),
        Wrong({"sorted(names)[:3]": "sorted(names)"}, fails="counts every match"),
        Wrong({"len(names)": "len(names[:3])"}, fails="counts every match"),
    ],
}

if (help_folder() / "offers.txt").is_symlink():  # elsewhere, these answers have no link to miss
    ANSWERS["read_help"].append(
        Wrong(checked_by('".." in name or Path(name).anchor'), fails="refuses a link")
    )
    ANSWERS["list_help"].append(Wrong({SKIP: ""}, fails="leaves out a link"))
    ANSWERS["list_help"].append(
        Wrong(
            {SKIP: "", "word in name": "file_inside(HELP, name) and word in name"},
            fails="finds a file",
            says="never returns `False`",
        )
    )
