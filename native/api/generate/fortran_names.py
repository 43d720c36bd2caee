"""Which procedures each Fortran interface has, and the names that they link by."""

from .kinds import FORTRAN_OF_LARGE, KINDS
from .procedures import Parameter, Procedure

MPIF, MPI, F08 = "mpif.h", "mpi", "mpi_f08"
CHOICES = ("buffer", "blocks", "location", "memory")


def parameters(procedure: Procedure) -> list[Parameter]:
    return [p for p in procedure.parameters if KINDS[p.kind].fortran]


def has_ierror(procedure: Procedure) -> bool:
    return not procedure.result and all(p.kind != "more" for p in procedure.parameters)


def has_choice(procedure: Procedure) -> bool:
    """Whether it takes a buffer of any type and shape."""
    return any(p.kind in CHOICES for p in procedure.parameters)


def is_wrapped(procedure: Procedure) -> bool:
    """Whether the modules reach C through a Fortran wrapper.

    gfortran crashes on class(t) and a(iv) in a call of a BIND(C) procedure, but it passes p%x
    to any other as a temporary. So only the calls that keep their buffers are BIND(C).
    """
    return has_choice(procedure) and "keeps" not in procedure.flags


def is_bound(procedure: Procedure) -> bool:
    return has_choice(procedure) and "keeps" in procedure.flags


def f08_type(p: Parameter) -> str:
    kind = KINDS[p.kind]
    return FORTRAN_OF_LARGE[kind.large_c] if p.large and kind.large_c else kind.fortran


def generic_name(procedure: Procedure) -> str:
    """A _c form overloads its plain one, unless only a callback tells them apart."""
    if any(p.kind == "callback" for p in procedure.parameters):
        return procedure.name
    return procedure.name.removesuffix("_c")


def is_in(procedure: Procedure, interface: str) -> bool:
    if "c_only" in procedure.flags:
        return False
    if interface == MPIF and any(p.kind == "f08_status" for p in procedure.parameters):
        return False
    if interface != F08:
        return not procedure.large
    if generic_name(procedure) != procedure.name:
        # MPI_ADDRESS_KIND is MPI_COUNT_KIND, so widening only those gives the same procedure.
        return any(p.kind in ("count", "displacement") for p in procedure.parameters)
    return "mpi1" not in procedure.flags


def specific_name(procedure: Procedure, interface: str) -> str:
    """The standard's specific name, without MPI_."""
    if interface == F08:
        return procedure.name + ("_f08ts" if has_choice(procedure) else "_f08")
    return procedure.name + ("_fts" if interface == MPI and has_choice(procedure) else "")


def descriptor_entry(procedure: Procedure) -> str:
    """The C function that a wrapper calls."""
    return f"plait_fortran_described_{procedure.name.lower()}"
