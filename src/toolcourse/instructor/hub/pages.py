"""The HTML pages in this folder. Every value that they show is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=PackageLoader(__package__, ""),
    autoescape=True,
    trim_blocks=True,
    undefined=StrictUndefined,
)


def render(page: str, **values: object) -> str:
    return _TEMPLATES.get_template(page).render(values)
