"""What `check`, `hint` and `show` put on the page: cards, as HTML and as plain text."""

import re
import textwrap
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data
from jinja2 import Environment, Template
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

Tone = Literal["good", "bad", "waiting", "model", "tool", "plain"]
Line = str | tuple[str, str]  # prose, or a label and its value

# Each is only a border and a faint tint under the theme's own text colour, so it suits both themes.
_COLOURS = {
    "good": "46,160,67",
    "bad": "229,83,75",
    "waiting": "210,153,34",
    "model": "56,139,253",
    "tool": "163,113,247",
    "plain": "139,148,158",
}

# Inline styles only: JupyterLab strips <style> from a notebook that is not yet trusted.
_HTML = """\
{% macro unfold(fold) %}
<details style="margin-top:6px"><summary style="cursor:pointer"><b>{{ fold.summary }}</b></summary>
{{ fold.markdown | markdown }}{% if fold.inner %}{{ unfold(fold.inner) }}{% endif %}
</details>
{% endmacro %}
<div class="tex2jax_ignore mathjax_ignore" style="max-width:60em;line-height:1.5">
{% for card in cards %}
<div style="border-left:4px solid rgb({{ colours[card.tone] }});\
background-color:rgba({{ colours[card.tone] }},0.09);padding:6px 12px;margin:4px 0">
<div><b>{{ card.title }}</b>{% if card.aside %} · <i>{{ card.aside }}</i>{% endif %}</div>
{% for line in card.lines %}
{% if line is string %}
<div style="white-space:pre-wrap">{{ line | prose }}</div>
{% else %}
<div style="display:flex;margin-left:{{ card.indent * 0.25 }}em">\
<div style="min-width:{{ card.width * 0.6 + 1 }}em">{{ line[0] }}</div>\
{% if line[0] == "note" %}<div>{{ line[1] | prose }}</div>\
{% else %}<div style="font-family:monospace;white-space:pre-wrap;word-wrap:break-word;min-width:0">\
{{ line[1] }}</div>{% endif %}</div>
{% endif %}
{% endfor %}
{% if card.markdown %}{{ card.markdown | markdown }}{% endif %}
{% if card.fold %}{{ unfold(card.fold) }}{% endif %}
{% if card.footer %}<div style="margin-top:4px">{{ card.footer | prose }}</div>{% endif %}
</div>
{% endfor %}
</div>"""


@dataclass
class Fold:
    """Text that opens with a click. As Markdown, it must be the course's own."""

    summary: str
    markdown: str
    inner: "Fold | None" = None
    plain: str = ""  # stands in for it in plain text, where nothing folds

    def __str__(self) -> str:
        return self.plain or f"{self.summary}\n{textwrap.indent(self.markdown, '  ')}"


@dataclass
class Card:
    tone: Tone
    title: str
    lines: list[Line] = field(default_factory=list)
    aside: str = ""
    footer: str = ""
    indent: int = 2  # of the labelled lines
    markdown: str = ""  # only ever the course's own text
    fold: Fold | None = None

    @property
    def width(self) -> int:
        return max((len(line[0]) for line in self.lines if isinstance(line, tuple)), default=0)

    def __str__(self) -> str:
        out = [f"{self.title} · {self.aside}" if self.aside else self.title]
        for line in self.lines:
            if isinstance(line, str):
                out.append(textwrap.indent(line, "  "))
            else:
                label = " " * self.indent + line[0].ljust(self.width + 2)
                out.append(label + line[1].replace("\n", "\n" + " " * len(label)))
        out += [textwrap.indent(self.markdown, "  "), str(self.fold or ""), self.footer]
        return "\n".join(filter(None, out))


def present(*cards: Card) -> None:
    # A lone surrogate, which a model can send, would break the kernel's message.
    def whole(text: str) -> str:
        return text.encode(errors="replace").decode()

    text = whole("\n".join(map(str, cards)))
    if hasattr(get_ipython(), "kernel"):
        html = whole(_template().render(cards=cards, colours=_COLOURS))
        publish_display_data({"text/plain": text, "text/html": html})
    else:
        print(text)


@cache
def _template() -> Template:
    environment = Environment(autoescape=True, trim_blocks=True)
    environment.filters["prose"] = _prose
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    environment.filters["markdown"] = lambda text: Markup(markdown.render(text))
    return environment.from_string(_HTML)


def _prose(text: str) -> Markup:
    def marked(found: re.Match[str]) -> str:
        return f"<code>{found[1]}</code>" if found[1] else f"<b>{found[2]}</b>"

    return Markup(re.sub(r"`([^`\n]+)`|\*\*(\w[^*\n]*)\*\*", marked, str(escape(text))))
