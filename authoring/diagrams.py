"""Mermaid diagrams as images, for pages that must not fetch a script to draw them."""

import base64


def diagram(code: str) -> str:
    """A Markdown image."""
    import mermaidx

    return f"![Diagram]({data_url('image/svg+xml', mermaidx.render(code).svg().encode())})"


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
