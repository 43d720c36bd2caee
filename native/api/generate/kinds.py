"""The kinds of parameter, and their types in each language."""

from dataclasses import dataclass
from enum import Enum, auto


class Role(Enum):
    """How a kind travels from C to the engine."""

    PLAIN = auto()     # as it is; an output by address
    WIDE = auto()      # as an int64_t
    ENUM = auto()      # as an int
    OBJECT = auto()    # a handle that the face looks up
    HANDLE = auto()    # a handle that the engine takes as an int
    BUFFER = auto()    # as a view
    ADDRESS = auto()   # a void * in either direction
    OPAQUE = auto()    # a handle of the tool interface, which the engine takes as a void *
    STATUS = auto()
    STRING = auto()
    STRINGS = auto()   # the commands and arguments of a spawn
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
OFFSET = "integer(MPI_OFFSET_KIND)"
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
    "errcodes": Kind(Role.PLAIN, "int", INTEGER),  # or MPI_ERRCODES_IGNORE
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
    "offset": Kind(Role.WIDE, "MPI_Offset", OFFSET),
    "large_count": Kind(Role.WIDE, "MPI_Count", COUNT),

    "comm": handle(Role.OBJECT, "MPI_Comm"),
    "datatype": handle(Role.OBJECT, "MPI_Datatype"),
    "errhandler": handle(Role.OBJECT, "MPI_Errhandler"),
    "group": handle(Role.OBJECT, "MPI_Group"),
    "info": handle(Role.OBJECT, "MPI_Info"),
    "hints": handle(Role.OBJECT, "MPI_Info", may_be_null=True),
    "comm_or_null": handle(Role.OBJECT, "MPI_Comm", may_be_null=True),
    "datatype_or_null": handle(Role.OBJECT, "MPI_Datatype", may_be_null=True),
    "errhandler_or_null": handle(Role.OBJECT, "MPI_Errhandler", may_be_null=True),
    "file": handle(Role.OBJECT, "MPI_File"),
    "file_or_null": handle(Role.OBJECT, "MPI_File", may_be_null=True),
    "session": handle(Role.OBJECT, "MPI_Session"),
    "win": handle(Role.OBJECT, "MPI_Win"),
    "win_or_null": handle(Role.OBJECT, "MPI_Win", may_be_null=True),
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
    "logical": Kind(Role.ADDRESS, "void", "logical"),  # one of Fortran's, even in C

    "status": Kind(Role.STATUS, "MPI_Status", "type(MPI_Status)"),
    "f_status": Kind(Role.STATUS, "MPI_Fint", INTEGER),
    "f08_status": Kind(Role.STATUS, "MPI_F08_status", "type(MPI_Status)"),
    "string": Kind(Role.STRING, "char", "character(*)"),
    "info_string": Kind(Role.STRING, "char", "character(*)"),  # Fortran drops leading blanks too
    "words": Kind(Role.STRINGS, "char *", "character(*)"),  # ended by NULL or a blank one
    "commands": Kind(Role.STRINGS, "char *", "character(*)"),
    "word_lists": Kind(Role.STRINGS, "char **", "character(*)"),
    "callback": Kind(Role.CALLBACK, "", "procedure"),

    "t_cvar": Kind(Role.OPAQUE, "MPI_T_cvar_handle", ""),
    "t_enum": Kind(Role.OPAQUE, "MPI_T_enum", ""),
    "t_instance": Kind(Role.OPAQUE, "MPI_T_event_instance", ""),
    "t_pvar": Kind(Role.OPAQUE, "MPI_T_pvar_handle", ""),
    "t_registration": Kind(Role.OPAQUE, "MPI_T_event_registration", ""),
    "t_session": Kind(Role.OPAQUE, "MPI_T_pvar_session", ""),
    "t_order": Kind(Role.ENUM, "MPI_T_source_order", ""),
    "t_safety": Kind(Role.ENUM, "MPI_T_cb_safety", ""),
}
