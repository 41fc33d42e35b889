"""The README's table of lessons."""

import re

from authoring.source import lesson_names, load

PARTS = {"00": "Foundations", "09": "Production", "16": "On your own", "19": "Going further"}


def part_of(lesson: str) -> str:
    return PARTS[max(first for first in PARTS if first <= lesson[:2])]


def with_contents(readme: str) -> str:
    rows = ["| Part | Lesson | You build | Minutes |", "|---|---|---|--:|"]
    for source in map(load, lesson_names()):
        number = source.name[:2]
        link = f"[{number} · {source.title}](notebooks/{source.name}.ipynb)"
        builds = source.opening.metadata.builds
        rows.append(f"| {PARTS.get(number, '')} | {link} | {builds} | {source.minutes} |")
    table = "\n".join(rows)
    return re.sub(r"(?s)(?<=<!-- lessons -->\n).*(?=<!-- /lessons -->)", f"{table}\n", readme)
