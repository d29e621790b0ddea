"""Tooltips whose text stays text."""

import html


def tip_text(text: str) -> str:
    """Tooltips take anything that looks like HTML for HTML."""
    if not text:
        return ""
    escaped = html.escape(text).replace("\n", "<br>")
    return f"<qt>{escaped}</qt>"
