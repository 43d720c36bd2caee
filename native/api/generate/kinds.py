"""The kinds of parameter, and their types in each language."""

from dataclasses import dataclass
from enum import Enum, auto


class Role(Enum):
    """How a kind travels from C to the engine."""

    PLAIN = auto()     # as it is; an output by address
    WIDE = auto()      # as an int64_t
    OBJECT = auto()    # a handle that the face looks up
    HANDLE = auto()    # a handle that the engine takes as an int
    BUFFER = auto()    # as a view
    ADDRESS = auto()   # a void * in either direction
    STATUS = auto()
    STRING = auto()
    CALLBACK = auto()


@dataclass(frozen=True)
class Kind:
    role: Role
    c: str
    fortran: str  # in mpi_f08; "" if Fortran omits the parameter
    large_c: str = ""  # in the _c form, where it differs
    may_be_null: bool = False


INTEGER = "integer"
ADDRESS = "integer(MPI_ADDRESS_KIND)"
COUNT = "integer(MPI_COUNT_KIND)"
CHOICE = "type(*), dimension(..)"
FORTRAN_OF_LARGE = {"MPI_Count": COUNT, "MPI_Aint": ADDRESS}


def handle(role: Role, c: str, may_be_null: bool = False) -> Kind:
    return Kind(role, c, f"type({c})", may_be_null=may_be_null)


KINDS = {
    "int": Kind(Role.PLAIN, "int", INTEGER),
    "flag": Kind(Role.PLAIN, "int", "logical"),
    "index": Kind(Role.PLAIN, "int", INTEGER),  # Fortran counts from 1
    "weight": Kind(Role.PLAIN, "int", INTEGER),  # or MPI_UNWEIGHTED
    "range": Kind(Role.PLAIN, "int", INTEGER),  # first, last and stride
    "string_size": Kind(Role.PLAIN, "int", INTEGER),  # C counts the final NUL
    "seconds": Kind(Role.PLAIN, "double", "double precision"),
    "argc": Kind(Role.PLAIN, "int", ""),
    "argv": Kind(Role.PLAIN, "char **", ""),
    "arguments": Kind(Role.PLAIN, "char **", ""),
    "more": Kind(Role.PLAIN, "...", ""),

    "count": Kind(Role.WIDE, "int", INTEGER, "MPI_Count"),
    "displacement": Kind(Role.WIDE, "int", INTEGER, "MPI_Aint"),
    "bytes": Kind(Role.WIDE, "MPI_Aint", ADDRESS, "MPI_Count"),
    "aint": Kind(Role.WIDE, "MPI_Aint", ADDRESS),
    "old_aint": Kind(Role.WIDE, "MPI_Aint", INTEGER),
    "large_count": Kind(Role.WIDE, "MPI_Count", COUNT),

    "comm": handle(Role.OBJECT, "MPI_Comm"),
    "datatype": handle(Role.OBJECT, "MPI_Datatype"),
    "errhandler": handle(Role.OBJECT, "MPI_Errhandler"),
    "group": handle(Role.OBJECT, "MPI_Group"),
    "info": handle(Role.OBJECT, "MPI_Info"),
    "hints": handle(Role.OBJECT, "MPI_Info", may_be_null=True),
    "comm_or_null": handle(Role.OBJECT, "MPI_Comm", may_be_null=True),
    "datatype_or_null": handle(Role.OBJECT, "MPI_Datatype", may_be_null=True),
    "op": handle(Role.OBJECT, "MPI_Op"),
    "message": handle(Role.HANDLE, "MPI_Message"),
    "request": handle(Role.HANDLE, "MPI_Request"),
    "request_address": handle(Role.HANDLE, "MPI_Request"),  # an input that C passes by address

    "buffer": Kind(Role.BUFFER, "void", CHOICE),
    "blocks": Kind(Role.BUFFER, "void", CHOICE),
    "location": Kind(Role.ADDRESS, "void", CHOICE),  # only its address matters
    "memory": Kind(Role.ADDRESS, "void", CHOICE),  # adjacent bytes
    "pointer": Kind(Role.ADDRESS, "void", "type(c_ptr)"),
    "detached": Kind(Role.ADDRESS, "void", "type(c_ptr)"),  # only mpi_f08 and C are given it
    "word": Kind(Role.ADDRESS, "void", ADDRESS),  # the program's own pointer or integer
    "old_word": Kind(Role.ADDRESS, "void", INTEGER),

    "status": Kind(Role.STATUS, "MPI_Status", "type(MPI_Status)"),
    "f_status": Kind(Role.STATUS, "MPI_Fint", INTEGER),
    "f08_status": Kind(Role.STATUS, "MPI_F08_status", "type(MPI_Status)"),
    "string": Kind(Role.STRING, "char", "character(*)"),
    "info_string": Kind(Role.STRING, "char", "character(*)"),  # Fortran drops leading blanks too
    "callback": Kind(Role.CALLBACK, "", "procedure"),
}
