"""Writes the Fortran sources: the modules, their wrappers and mpif.h."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from string import Template

from . import fortran_names as names
from . import fortran_sizeof
from .constants import HANDLE_TYPES, Constant
from .fortran_names import CHOICES, F08, MPI, MPIF
from .kinds import CHOICE, INTEGER, KINDS, Role
from .procedures import Parameter, Procedure
from .text import NOTICE, TABLES

TEMPLATES = TABLES.parent.parent / "fortran"
PREFIXES = ("MPI_", "PMPI_")
PROMOTED = {"MPI_REAL": "MPI_DOUBLE_PRECISION", "MPI_COMPLEX": "MPI_DOUBLE_COMPLEX",
            "MPI_2REAL": "MPI_2DOUBLE_PRECISION"}
LENGTHS = {Role.STRING: "len({}, c_size_t)", Role.BUFFER: "plait_fortran_element_size({})"}
OLDER_TYPES = {"callback": "external", "status": INTEGER, "pointer": "type(*)", "detached": CHOICE}


def fill(template: str, **fields: Iterable[str]) -> str:
    return Template((TEMPLATES / template).read_text(encoding="utf-8")).substitute(
        {name: "\n".join(lines) for name, lines in fields.items()}, notice=NOTICE)


def indented(lines: Iterable[str]) -> list[str]:
    return [textwrap.indent(line, "  ") for line in lines]


def continued(statement: str) -> str:
    return " &\n    ".join(textwrap.wrap(statement, 90, break_long_words=False))


def shape(p: Parameter, interface: str) -> str:
    if p.kind == "range":
        return "(3, *)"
    if p.role is Role.STRINGS:
        return f"({p.length}, *)" if p.kind == "word_lists" else "(*)"
    if p.kind == "f_status" or p.kind == "status" and interface != F08:
        return "(MPI_STATUS_SIZE, *)" if p.is_array else "(MPI_STATUS_SIZE)"
    return "(*)" if p.is_array else ""


def declaration(procedure: Procedure, p: Parameter, interface: str) -> str:
    type_ = names.f08_type(p)
    if interface != F08:
        type_ = INTEGER if p.is_handle else OLDER_TYPES.get(p.kind, type_)
    if p.role is Role.CALLBACK:
        return f"{type_}({p.c_base}) :: {p.name}" if interface == F08 else f"{type_} :: {p.name}"
    attributes = ["integer(c_int)" if type_ == INTEGER and names.is_bound(procedure) else type_]
    # An output that may be MPI_STATUS_IGNORE or the like has no intent. Nor has any in the mpi
    # module, whose callers often never declared theirs.
    may_be_sentinel = p.kind in (*CHOICES, "status", "weight", "errcodes")
    if p.direction == "in" or interface == F08 and not may_be_sentinel:
        # Without `inout`, a compiler may discard the value that a missing key leaves alone.
        intent = "inout" if p.name == "value" and p.details else p.direction
        attributes.append(f"intent({intent})")
    if p.kind in CHOICES and (names.is_bound(procedure) or p.kind == "location"):
        # TARGET tells gfortran that the address escapes, so later calls may touch the buffer.
        attributes += ["asynchronous", "target"]
    return f"{', '.join(attributes)} :: {p.name}{shape(p, interface)}"


def dummies(procedure: Procedure) -> list[str]:
    return [p.name for p in names.parameters(procedure)] + ["ierror"] * names.has_ierror(procedure)


def subprogram(procedure: Procedure, interface: str, prefix: str, access: str,
               body: Iterable[str] = ()) -> list[str]:
    name = prefix + names.specific_name(procedure, interface)
    unit = "function" if procedure.result else "subroutine"
    binding = f' bind(C, name="{name}")' if names.is_bound(procedure) else ""
    lines = [access, "implicit none"]
    lines += [declaration(procedure, p, interface) for p in names.parameters(procedure)]
    if procedure.result:
        lines.append(f"{KINDS[procedure.result].fortran} :: {name}")
    if names.has_ierror(procedure):
        lines.append(("integer(c_int)" if binding else INTEGER) + ", optional" * (interface == F08)
                     + ", intent(out) :: ierror")
    return [continued(f"{unit} {name}({', '.join(dummies(procedure))}){binding}"),
            *indented([*lines, *body]), f"end {unit}"]


def wrapper_body(procedure: Procedure, interface: str) -> list[str]:
    """Passes everything on to C, where the compiler's descriptors arrive as the standard's."""
    def declared(p: Parameter) -> str:
        if p.kind in CHOICES:
            return CHOICE + ", intent(in)" * (p.direction == "in") + f" :: {p.name}"
        if p.role is Role.STRING:
            return f"character(kind=c_char), intent(in) :: {p.name}(*)"
        return f"type(*) :: {p.name}" + "(*)" * bool(shape(p, interface))

    parameters = names.parameters(procedure)
    lengths = {f"{p.name}_length": LENGTHS[p.role].format(p.name)
               for p in parameters if p.role in LENGTHS}
    entry = names.descriptor_entry(procedure)
    formal = dummies(procedure) + list(lengths)
    actual = dummies(procedure) + list(lengths.values())
    lines = ["use, intrinsic :: iso_c_binding", *map(declared, parameters),
             "integer(c_int), optional :: ierror",
             *(f"integer(c_size_t), value :: {name}" for name in lengths)]
    return ["interface",
            *indented([continued(f"subroutine {entry}({', '.join(formal)}) bind(C)"),
                       *indented(lines), "end subroutine"]),
            "end interface", continued(f"call {entry}({', '.join(actual)})")]


def wrappers(procedures: list[Procedure], interface: str) -> str:
    lines = [f"! {NOTICE}"]
    access = "use plait_mpi_base\nuse plait_mpi_wrapping"
    for procedure in procedures:
        if not names.is_wrapped(procedure) or not names.is_in(procedure, interface):
            continue
        body = wrapper_body(procedure, interface)
        for prefix in PREFIXES:
            lines += ["", *subprogram(procedure, interface, prefix, access, body)]
    return "\n".join(lines) + "\n"


def integer_constants(constants: list[Constant]) -> Iterator[tuple[str, int]]:
    for c in constants:
        if c.is_integer and not c.name.startswith(("MPI_T_", "MPI_F_")):
            # C's sizes of strings count the final NUL.
            yield c.name, c.value - c.name.startswith("MPI_MAX_")


def handle_constants(constants: list[Constant]) -> list[Constant]:
    return [c for c in constants if c.is_handle]


def base_module(constants: list[Constant]) -> str:
    def comparisons(word: str, operator: str) -> Iterator[str]:
        for handle in HANDLE_TYPES:
            yield (f"elemental logical function {word}_{handle}(a, b)\n"
                   f"  type({handle}), intent(in) :: a, b\n"
                   f"  {word}_{handle} = a%MPI_VAL {operator} b%MPI_VAL\nend function")

    return fill(
        "base.f90.in",
        constants=indented(f"integer, parameter :: {name} = {value}"
                           for name, value in integer_constants(constants)),
        handles=indented(f"type, bind(C) :: {handle}\n  integer(c_int) :: MPI_VAL\nend type\n"
                         f"private :: equal_{handle}, unequal_{handle}" for handle in HANDLE_TYPES),
        equal=[f"    module procedure equal_{handle}" for handle in HANDLE_TYPES],
        unequal=[f"    module procedure unequal_{handle}" for handle in HANDLE_TYPES],
        comparisons=indented([*comparisons("equal", "=="), *comparisons("unequal", "/=")]))


def with_real8(constants: list[Constant]) -> list[Constant]:
    """The constants of a program whose default REAL has 8 bytes."""
    values = {c.name: c.value for c in constants}
    return [replace(c, value=values[PROMOTED.get(c.name, c.name)]) for c in constants]


def members(procedures: list[Procedure], interface: str) -> list[tuple[str, Procedure]]:
    return [(prefix, p) for p in procedures if names.is_in(p, interface) for prefix in PREFIXES]


def mpi_specifics(procedures: list[Procedure]) -> str:
    return fill("mpi_specifics.f90.in",
                interfaces=indented(indented(line for prefix, p in members(procedures, MPI)
                                             for line in subprogram(p, MPI, prefix, "import"))))


def f08_specifics(procedures: list[Procedure]) -> str:
    generics: dict[str, list[str]] = {}
    for prefix, procedure in members(procedures, F08):
        generics.setdefault(prefix + names.generic_name(procedure), []).extend(
            subprogram(procedure, F08, prefix, "import"))
    return fill(
        "mpi_f08_specifics.f90.in",
        interfaces=indented(line for name, lines in generics.items()
                            for line in (f"interface {name}", *indented(lines), "end interface")))


def public_modules(constants: list[Constant], procedures: list[Procedure]) -> str:
    """The modules that programs use. Only they have the handles, which depend on REAL's size."""
    handles = handle_constants(constants)
    older = fill(
        "mpi.f90.in",
        renames=[f"  use plait_mpi_specifics, {prefix}{p.name} => &\n"
                 f"      {prefix}{names.specific_name(p, MPI)}"
                 for prefix, p in members(procedures, MPI) if names.has_choice(p)],
        handles=[f"  integer, parameter :: {c.name} = {c.value}" for c in handles])
    return older + fill(
        "mpi_f08.f90.in",
        handles=[f"  type({c.type}), parameter :: {c.name} = {c.type}({c.value})" for c in handles])


def include_file(constants: list[Constant], procedures: list[Procedure]) -> str:
    values: list[tuple[str, object]] = [*integer_constants(constants)]
    for c, promoted in zip(handle_constants(constants), handle_constants(with_real8(constants))):
        step = promoted.value - c.value
        values.append((c.name, f"{c.value} {step:+} * PLAIT_REAL_IS_8" if step else c.value))
    return fill(
        "mpif.h.in",
        constants=[f"      integer {name}\n      parameter ({name} = {value})"
                   for name, value in values],
        sizeof=fortran_sizeof.interface_bodies(),
        functions=[f"      {KINDS[p.result].fortran} {prefix}{p.name}\n"
                   f"      external {prefix}{p.name}"
                   for p in procedures if p.result and names.is_in(p, MPIF) for prefix in PREFIXES])
