"""Writing measured tables into the manual."""

import os
import platform
import re
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


def markdown_table(rows):
    heading, *body = ("| " + " | ".join(map(str, row)) + " |" for row in rows)
    return "\n".join([heading, "|" + "---|" * len(rows[0]), *body])


def fill_in(page, section, text):
    """Replace what stands between <!-- section --> and <!-- end -->."""
    path = DOCS / page
    pattern = re.compile(rf"(<!-- {section} -->\n).*?(<!-- end -->)", re.DOTALL)
    filled, count = pattern.subn(lambda match: f"{match[1]}{text}\n{match[2]}", path.read_text(encoding="utf-8"))
    assert count == 1, f"{page} has no section {section}"
    path.write_text(filled, encoding="utf-8")
    print(text, end="\n\n", flush=True)


def hardware():
    from llvmlite.binding import get_host_cpu_name

    system = f"{platform.system()} {platform.machine()}"
    return f"{os.cpu_count()} cores ({get_host_cpu_name()}), {system}, Python {platform.python_version()}"
