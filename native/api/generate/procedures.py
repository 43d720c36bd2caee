"""Reads procedures/*.txt, and derives the forms that the rows imply."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

from .kinds import KINDS, Role
from .text import TABLES, TableError, rows

FLAGS = {"forms", "keeps", "mpi1", "c_only", "unlocked", "strand", "tool"}
HEAD = re.compile(r'(\w+) -> ([\w*]+)(?:\((.*)\))?((?:\s+[\w=]+)*)\s+"(.+)"')
PARAMETER = re.compile(r"(\w+)(?::(\w+))?(?:\(([\w,]+)\))?(?:\[(\w*)\])?(\?)?")


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    direction: str
    details: tuple[str, ...] = ()  # what follows the kind in parentheses
    length: Optional[str] = None  # None unless this is an array
    unchecked: bool = False
    large: bool = False

    @property
    def role(self) -> Role:
        return KINDS[self.kind].role

    @property
    def is_array(self) -> bool:
        return self.length is not None

    @property
    def is_handle(self) -> bool:
        return self.role in (Role.OBJECT, Role.HANDLE)

    @property
    def c_base(self) -> str:
        """The C type of one value."""
        kind = KINDS[self.kind]
        if self.role is Role.CALLBACK:
            return "MPI_" + self.details[0]
        return kind.large_c if self.large and kind.large_c else kind.c


@dataclass(frozen=True)
class Procedure:
    name: str  # without MPI_
    chapter: str
    summary: str
    engine: str
    arguments: tuple[str, ...]  # of the engine function
    parameters: tuple[Parameter, ...]
    flags: frozenset[str]
    result: str  # a kind, or "" for an error code
    includes: tuple[str, ...] = ()  # the headers that its table names

    @property
    def large(self) -> bool:
        return self.name.endswith("_c")

    @property
    def has_adapters(self) -> bool:
        return self.engine.startswith("*")

    def parameter(self, name: str) -> Parameter:
        return next(p for p in self.parameters if p.name == name)


def parse_parameters(where: str, words: list[str],
                     earlier: dict[str, Procedure]) -> Iterator[Parameter]:
    direction = ""
    remaining = iter(words)
    for word in remaining:
        if word in ("in", "out", "inout"):
            direction = word
        elif word == "like":
            model = next(remaining, "")
            if model not in earlier:
                raise TableError(f"{where}: 'like {model}' must name an earlier row")
            yield from earlier[model].parameters
        else:
            match = PARAMETER.fullmatch(word)
            if not match or not direction:
                raise TableError(f"{where}: expected a direction, then name:kind, not '{word}'")
            name, kind, details, length, unchecked = match.groups()
            if (kind or name) not in KINDS:
                raise TableError(f"{where}: '{kind or name}' is not a kind in kinds.py")
            yield Parameter(name, kind or name, direction,
                            tuple(details.split(",")) if details else (), length, bool(unchecked))


def check_references(where: str, parameters: tuple[Parameter, ...], c_only: bool) -> None:
    known = {p.name for p in parameters} | {"0", "1", "peers", "sources", "destinations"}
    for p in parameters:
        if p.length == "" and (p.is_handle or p.kind in ("index", "old_aint")) and not c_only:
            raise TableError(f"{where}: {p.name} needs a length, because Fortran converts it")
        for name in (*(p.details if p.role is Role.BUFFER else ()), p.length):
            if name and name not in known:
                raise TableError(f"{where}: {p.name} refers to '{name}', which is no parameter")


def usual_arguments(parameters: tuple[Parameter, ...]) -> list[str]:
    taken = {name for p in parameters if p.role is Role.BUFFER for name in p.details}
    return [p.name for p in parameters if p.name not in taken]


def parse_row(where: str, lines: list[str], chapter: str,
              earlier: dict[str, Procedure]) -> Procedure:
    head = HEAD.fullmatch(lines[0])
    if not head:
        raise TableError(f"{where}: expected 'Name -> function flags \"Summary\"'")
    name, engine, listed, words, summary = head.groups()
    if name in earlier:
        raise TableError(f"{where}: {name} is listed twice")
    flags = {word for word in words.split() if not word.startswith("returns=")}
    if flags - FLAGS:
        raise TableError(f"{where}: {sorted(flags - FLAGS)} are not among {sorted(FLAGS)}")
    result = "".join(re.findall(r"returns=(\w+)", words))
    parameters = tuple(parse_parameters(where, " ".join(lines[1:]).split(), earlier))
    if "tool" in flags:
        flags.add("c_only")
    check_references(where, parameters, "c_only" in flags)
    arguments: list[str] = []
    for argument in re.findall(r"[^,]+", "..." if listed is None else listed):
        arguments += usual_arguments(parameters) if argument == "..." else [argument]
    return Procedure(name, chapter, summary, engine, tuple(arguments), parameters,
                     frozenset(flags), result)


def read_rows(folder: Path) -> dict[str, Procedure]:
    found: dict[str, Procedure] = {}
    for path in sorted(folder.glob("*.txt")):
        entries: list[tuple[str, list[str]]] = []
        includes = []
        for where, line in rows(path):
            if line.startswith("include "):
                includes.append(line.split()[1])
            elif entries and line[0].isspace():
                entries[-1][1].append(line)
            else:
                entries.append((where, [line]))
        for where, lines in entries:
            procedure = parse_row(where, lines, path.stem, found)
            found[procedure.name] = replace(procedure, includes=tuple(includes))
    return found


def forms_of(row: Procedure) -> list[Procedure]:
    """A collective's blocking, nonblocking and persistent forms."""
    if "forms" not in row.flags:
        return [row]
    request = Parameter("request", "request", "out")
    hints = Parameter("info", "hints", "in")
    keeps = row.flags | {"keeps"}
    return [
        replace(row, arguments=(*row.arguments, "PLAIT_FORM_BLOCKING", "NULL")),
        replace(row, name="I" + row.name.lower(), flags=keeps,
                summary=row.summary + ": nonblocking", parameters=(*row.parameters, request),
                arguments=(*row.arguments, "PLAIT_FORM_NONBLOCKING", "request")),
        replace(row, name=row.name + "_init", flags=keeps,
                summary=row.summary + ": persistent", parameters=(*row.parameters, hints, request),
                arguments=(*row.arguments, "PLAIT_FORM_PERSISTENT", "request")),
    ]


def widened(procedure: Procedure, name: str) -> Procedure:
    return replace(procedure, name=name,
                   parameters=tuple(replace(p, large=True) for p in procedure.parameters))


def read_procedures(folder: Path = TABLES / "procedures") -> list[Procedure]:
    """Returns every procedure, each _c form after its plain one."""
    table = read_rows(folder)
    procedures = []
    for row in table.values():
        for form in forms_of(row):
            if form.large:
                procedures.append(widened(form, form.name))
                continue
            procedures.append(form)
            if ("mpi1" not in form.flags and form.name + "_c" not in table
                    and any(KINDS[p.kind].large_c for p in form.parameters)):
                procedures.append(widened(form, form.name + "_c"))
    return procedures
