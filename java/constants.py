"""Writes the Java binding's constants, from the table of the C ABI, into a folder."""

import re
import sys
from pathlib import Path

from generate.constants import Constant, read_constants
from generate.text import NOTICE, write_if_changed

# What has no meaning in Java: Fortran's statuses, the tool interface and the ABI's own version.
LEFT_OUT = re.compile(r"MPI_(F|T|ABI)_|MPIX_")


def java_name(constant: Constant) -> str:
    """Drops the prefix; as a name cannot start with a digit, MPI_2INT becomes TWO_INT."""
    return re.sub(r"^2", "TWO_", constant.name.removeprefix("MPI_"))


def java_class(name: str, purpose: str, fields: list[str]) -> str:
    body = "".join(f"    {line}\n" for line in fields)
    return f"// {NOTICE}\npackage mpi;\n\n/** {purpose} */\nabstract class {name} {{\n{body}}}\n"


def main(folder: Path) -> None:
    integers, handles = [], []
    for constant in read_constants():
        field = f"static final int {java_name(constant)} = {constant.value};"
        if constant.is_handle:
            handles.append(field)
        elif ((constant.is_integer or constant.type == "MPI_Offset")
              and not LEFT_OUT.match(constant.name)):
            integers += [f"/** C's {{@code {constant.name}}}. */", f"public {field}"]
    write_if_changed(folder / "Constants.java",
                     java_class("Constants", "The integers that {@link MPI} inherits.", integers))
    write_if_changed(folder / "Handles.java",
                     java_class("Handles", "The handles of the predefined objects.", handles))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
