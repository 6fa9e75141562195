"""Filling in a page. Only a `Markup` is markup: all else is escaped."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from ..show.tables import is_number
from . import wording

_MARK = '<meta name="generator" content="tablebase">'


def is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _MARK.encode() in file.read(1000)


def fill(name: str, content: Mapping[str, Any]) -> str:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.filters |= {"cell": wording.cell, "head": wording.head}
    pages.tests["numeric"] = is_number
    # A stranger's manifest may hold halves of characters, which no file can.
    return pages.get_template(name).render(content).encode(errors="replace").decode()
