"""Reads constants.txt, and writes the engine's copy of it."""

import re
from dataclasses import dataclass
from pathlib import Path

from .text import NOTICE, TABLES, TableError, rows

HANDLE_TYPES = (
    "MPI_Comm", "MPI_Datatype", "MPI_Errhandler", "MPI_File", "MPI_Group", "MPI_Info",
    "MPI_Message", "MPI_Op", "MPI_Request", "MPI_Session", "MPI_Win",
)


@dataclass(frozen=True)
class Constant:
    name: str  # with its MPI_ prefix
    value: int
    type: str  # as in the table's group heading
    title: str

    @property
    def is_integer(self) -> bool:
        return self.type in ("int", "macro") or self.type.startswith("enum ")

    @property
    def is_handle(self) -> bool:
        return self.type in HANDLE_TYPES


def read_constants(path: Path = TABLES / "constants.txt") -> list[Constant]:
    """Returns the table's constants in order, with aliases resolved to their values."""
    found: dict[str, Constant] = {}
    type_, title = "", ""
    for where, line in rows(path):
        if heading := re.fullmatch(r"\[(.+)\]\s*(.*)", line):
            type_, title = heading.groups()
            continue
        row = re.fullmatch(r"(\w+)\s+(-?\d+|0x[0-9a-f]+|MPI_\w+)", line)
        if not row or not type_:
            raise TableError(f"{where}: expected '[type] title' or 'NAME value', not '{line}'")
        name, value = row.groups()
        if name in found:
            raise TableError(f"{where}: {name} is listed twice")
        if value.startswith("MPI_") and value not in found:
            raise TableError(f"{where}: {value} must be listed before {name}")
        number = found[value].value if value in found else int(value, 0)
        found[name] = Constant(name, number, type_, title)
    return list(found.values())


def engine_header(constants: list[Constant]) -> str:
    """Returns base/constants.h: MPI_X as the integer PLAIT_X."""
    lines = [f"/* {NOTICE} */", "#ifndef PLAIT_BASE_CONSTANTS_H", "#define PLAIT_BASE_CONSTANTS_H",
             "", "enum {"]
    lines += [f"    PLAIT_{c.name.split('_', 1)[1]} = {c.value}," for c in constants
              if c.is_integer or c.is_handle]
    return "\n".join(lines + ["};", "", "#endif", ""])
