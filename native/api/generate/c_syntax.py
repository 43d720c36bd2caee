"""How procedures and parameters are declared in C."""

import textwrap
from collections.abc import Iterable

from .kinds import KINDS, Role
from .procedures import Parameter, Procedure
from .text import NOTICE


def declare(type_: str, name: str) -> str:
    return type_ + name if type_.endswith("*") else f"{type_} {name}"


def is_by_address(p: Parameter) -> bool:
    """Whether C passes a pointer for a single integer or handle."""
    return not p.is_array and (p.direction != "in" or p.kind == "request_address")


def declaration(p: Parameter) -> str:
    const = "const " if p.direction == "in" else ""
    if p.kind == "more":
        return "..."
    if p.kind == "range":
        return f"int {p.name}[][3]"
    if p.role is Role.STRINGS:
        return f"{p.c_base}{p.name}[]"
    if p.role is Role.CALLBACK or p.kind in ("word", "old_word", "logical"):
        return f"{p.c_base} *{p.name}"
    if p.role in (Role.BUFFER, Role.ADDRESS, Role.STATUS, Role.STRING) or p.kind == "weight":
        # As an array, a weight that is MPI_UNWEIGHTED would draw a warning about its size.
        return f"{const}{p.c_base} *{p.name}"
    if p.is_array:
        return f"{const}{p.c_base} {p.name}[]"
    return declare(p.c_base, "*" * is_by_address(p) + p.name)


def call(head: str, items: Iterable[str], tail: str = "", indent: str = "") -> str:
    """Formats `head(items)tail` within 100 columns."""
    text = head + "(" + ", ".join(item.replace(" ", "\0") for item in items) + ")" + tail
    return textwrap.fill(text, 100, initial_indent=indent, subsequent_indent=indent + "    ",
                         break_long_words=False, break_on_hyphens=False).replace("\0", " ")


def prototype(procedure: Procedure, prefix: str, tail: str = "") -> str:
    result = KINDS[procedure.result].c if procedure.result else "int"
    return call(f"{result} {prefix}{procedure.name}",
                [declaration(p) for p in procedure.parameters] or ["void"], tail)


def block(head: str, statements: Iterable[str]) -> str:
    """Formats a function definition."""
    body = "\n".join(s if s.endswith(":") else textwrap.indent(s, "    ") for s in statements)
    return f"{head}\n{{\n{body}\n}}\n"


def preamble(first: str, procedures: list[Procedure]) -> str:
    """Starts a file of entry points."""
    headers = [first, *sorted({header for p in procedures for header in p.includes})]
    return f"/* {NOTICE} */\n" + "".join(f'#include "{header}"\n' for header in headers)
