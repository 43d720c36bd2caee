"""Reading tables and writing generated files."""

from collections.abc import Iterator
from pathlib import Path

TABLES = Path(__file__).resolve().parent.parent
NOTICE = "Generated from the tables in native/api. Do not edit."


class TableError(Exception):
    """A fault in a table; the message starts with its file and line."""


def rows(path: Path) -> Iterator[tuple[str, str]]:
    """Yields ("file:line", text) for each line that is not blank or a comment."""
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            yield f"{path}:{number}", line.rstrip()


def write_if_changed(path: Path, text: str) -> None:
    """Leaves an up-to-date file alone, so that make rebuilds nothing for it."""
    if path.exists() and path.read_text(encoding="utf-8") == text:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)
