"""Writes the C entry points of the foreign ABIs: the standard's, between two conversions."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from .c_face import conversions
from .c_syntax import block, call, declaration, is_by_address, preamble
from .engine_call import EngineCall, object_kind, raised_on
from .foreign_values import family_name
from .kinds import KINDS, Role
from .procedures import Parameter, Procedure
from .text import NOTICE

# These are compiled for each ABI, with their conversions inline. The rest are compiled once.
QUICK = """Send Ssend Recv Isend Issend Irecv Sendrecv Probe Iprobe Get_count Start Startall Wait
    Waitany Waitall Waitsome Test Testany Testall Testsome Comm_rank Comm_size Barrier Bcast Reduce
    Allreduce Iallreduce Allgather Alltoall Put Get Win_fence Win_flush Comm_dup
    Comm_free""".split()
FAMILIES = {
    **dict.fromkeys(("dest", "source", "root", "target_rank", "rank_source", "rank_dest"), "rank"),
    **dict.fromkeys(("errorcode", "errorclass"), "error"),
    **dict.fromkeys(("keyval", "comm_keyval", "type_keyval", "win_keyval"), "keyval"),
    **{name: name for name in ("amode", "combiner", "order", "ordering", "scope", "typeclass",
                               "verbosity", "whence")},
    "assert": "assertion", "bind": "binding", "cb_safety": "safety", "lock_type": "lock",
    "provided": "thread", "recvtag": "tag", "required": "thread", "result": "comparison",
    "split_type": "split", "status": "topology", "var_class": "variable",
}
CALLER = "__builtin_return_address(0)"
LOCK_TEST = "plait_lock_is_needed()"
BITS = ("amode", "assertion")
ENGINES = {"datatype_create_struct": "c_foreign_create_struct",
           "abi_get_version": "c_foreign_abi_version"}
# Arrays of integers that hold constants, as the engine is to get them.
ARRAYS = {
    "ranks1": "plait_foreign_ranks(&scratch, ranks1, n)",
    "array_of_distribs":
        "plait_foreign_distribs(&scratch, array_of_distribs, array_of_dargs, ndims)",
    "array_of_dargs": "plait_foreign_dargs(&scratch, array_of_dargs, ndims)",
}
# The functions of quick.h that the entry points which are compiled once call out of line.
OUTLINED = {
    "intptr_t index": "enum plait_kind kind, intptr_t handle",
    "intptr_t handle": "enum plait_kind kind, intptr_t index",
    "intptr_t f2c": "enum plait_kind kind, int handle",
    "intptr_t load": "enum plait_kind kind, const void *handle",
    "void store": "enum plait_kind kind, void *handle, intptr_t index",
    "void* read_status": "struct plait_status *ours, const void *theirs",
    "void write_status": "const void *ours, void *theirs",
    "void* open_status": "struct plait_status *ours, const void *theirs",
    "void close_status": "const void *ours, void *theirs",
}


def family_of(procedure: Procedure, p: Parameter) -> str:
    """The family of values that an integer takes, or "" if it is only a number."""
    # A status that is read keeps their values, and so do the numbers that go in and out of it.
    if p.role not in (Role.PLAIN, Role.ENUM) or p.is_array or procedure.chapter == "status" \
            or procedure.name == "Abort":
        return ""
    if p.name == "tag":
        return "tag" if any(other.name == "source" for other in procedure.parameters) else ""
    if p.name == "rank":
        return "rank" if procedure.chapter == "rma" else ""
    return FAMILIES.get(p.name, "")


def their_declaration(p: Parameter, language: str = "c") -> str:
    if p.role is Role.CALLBACK and language == "fortran":
        return f"plait_fortran_procedure *{p.name}"
    if p.is_handle and not p.is_array and not is_by_address(p):
        return f"intptr_t {p.name}"
    if p.is_handle or p.role is Role.STATUS:
        return f"{'const ' * (p.direction == 'in')}void *{p.name}"
    return declaration(p)


def head(procedure: Procedure, function: str, language: str = "c", tail: str = "") -> str:
    result = KINDS[procedure.result].c if procedure.result else "int"
    declared = [their_declaration(p, language) for p in procedure.parameters]
    return call(f"{result} {function}", declared or ["void"], tail)


def with_scratch(statements: list[str]) -> list[str]:
    """Surrounds statements with the memory that they borrow, if any."""
    if not any("&scratch" in statement for statement in statements):
        return statements
    return ["struct plait_fortran_scratch scratch;", "plait_fortran_scratch_open(&scratch);",
            *statements, "if (scratch.overflow)\n    plait_fortran_scratch_close(&scratch);"]


def array_length(procedure: Procedure, p: Parameter, comm: str, star: str, buffer: str) -> str:
    """`buffer` is a format for the test that a buffer is MPI_IN_PLACE."""
    if procedure.chapter == "spawn":
        return f"plait_fortran_is_root({comm}, {star}root) ? {star}{p.length} : 0"
    if p.length not in ("peers", "sources", "destinations"):
        return f"{star}{p.length}"
    owner = next(other for other in procedure.parameters if p.name in other.details)
    return f"{buffer.format(owner.name)} ? 0 : plait_fortran_count_{p.length}({comm})"


class UnlockedCall(EngineCall):
    def lock(self) -> str:
        return "false"


@dataclass
class Translation:
    procedure: Procedure
    quick: bool = False
    language: str = "c"  # Fortran's, where the callbacks or attribute values are
    fallback: str = ""  # takes the calls that need a lock or have a null pointer for a handle
    before: list[str] = field(default_factory=list)
    always: list[str] = field(default_factory=list)
    on_success: list[str] = field(default_factory=list)

    @property
    def prefix(self) -> str:
        return "plait_quick" if self.quick else "plait_foreign"

    def convert(self, p: Parameter) -> str:
        """Returns the argument as the standard ABI has it."""
        if p.is_handle:
            return self.convert_handles(p) if p.is_array else self.convert_handle(p)
        if p.role is Role.STATUS:
            return self.convert_status(p)
        if family := family_of(self.procedure, p):
            return self.convert_value(p, family)
        if p.role is Role.BUFFER or p.kind == "memory":
            # Only a collective takes MPI_IN_PLACE.
            skipped = self.quick and self.procedure.chapter != "coll"
            return p.name if skipped else f"{self.prefix}_buffer({p.name})"
        if p.role is Role.STRING and p.details:
            return self.convert_string(p)
        if p.kind == "weight":
            return f"plait_foreign_weights({p.name})"
        if p.kind == "t_pvar" and p.direction == "in":
            return (f"(void *){p.name} == plait_foreign_abi.all_variables ? "
                    f"MPI_T_PVAR_ALL_HANDLES : {p.name}")
        if p.name == "disp" and self.procedure.name == "File_set_view":
            return "disp == plait_their_displacement_current ? MPI_DISPLACEMENT_CURRENT : disp"
        if p.name in ARRAYS:
            self.before.append(f"int *{p.name}_ours = {ARRAYS[p.name]};")
            return p.name + "_ours"
        self.mend(p)
        return p.name

    def mend(self, p: Parameter) -> None:
        """Converts an output whose meaning depends on its value, or on another argument."""
        if p.kind == "detached":
            self.on_success.append(f"plait_foreign_mend_detached({p.name});")
        elif p.name == "ranks2":
            self.on_success.append("plait_foreign_mend_ranks(ranks2, n);")
        elif p.name == "array_of_integers":
            self.on_success.append(f"plait_foreign_mend_contents(datatype_ours, {p.name});")
        elif p.name == "attribute_val" and p.direction == "out":
            form = "POINTER" if self.language == "c" else \
                "ADDRESS" if p.kind == "word" else "INTEGER"
            key = self.procedure.parameters[1].name
            self.on_success.append(f"if (*flag)\n    plait_foreign_mend_attribute({key}_ours, "
                                   f"{p.name}, PLAIT_ATTRIBUTE_{form});")

    def convert_handle(self, p: Parameter) -> str:
        kind, local = object_kind(p.c_base), p.name + "_ours"
        if not is_by_address(p):
            self.before.append(f"const intptr_t {local} = {self.prefix}_index({kind}, {p.name});")
            return f"({p.c_base}){local}"
        given = "0" if p.direction == "out" else \
            f"{p.name} ? {self.prefix}_load({kind}, {p.name}) : 0"
        self.before.append(f"{p.c_base} {local} = ({p.c_base})({given});")
        if p.direction != "in":
            after = self.on_success if p.direction == "out" else self.always
            store = f"{self.prefix}_store({kind}, {p.name}, (intptr_t){local});"
            if self.quick and p.direction == "out" and p.kind == "request":  # never the null one
                store = f"*(plait_their_handle *){p.name} = (plait_their_handle)(intptr_t){local};"
            after.append(f"if ({p.name})\n    {store}")
        return f"{p.name} ? &{local} : NULL"

    def convert_handles(self, p: Parameter) -> str:
        kind, local = object_kind(p.c_base), p.name + "_ours"
        if self.quick:
            replacing = f"plait_quick_replace({p.name}, {p.length}, %s, %s);"
            self.before.append(replacing % ("PLAIT_THEIR_NO_REQUEST", "PLAIT_REQUEST_NULL"))
            self.always.append(replacing % ("PLAIT_REQUEST_NULL", "PLAIT_THEIR_NO_REQUEST"))
            return p.name
        comm = "(int)plait_foreign_index(PLAIT_KIND_COMM, comm)"
        length = array_length(self.procedure, p, comm, "", "{} == plait_foreign_abi.in_place")
        if length == "num_elements":
            length = "num_elements ? *num_elements : 0"
        self.before.append(f"const int64_t {p.name}_count = {length};")
        if p.direction == "in":
            source = f"plait_foreign_load_all(&scratch, {kind}, {p.name}, {p.name}_count)"
        else:
            assert p.direction == "out", "only a quick entry changes an array of handles"
            source = f"plait_foreign_open_all(&scratch, {p.name}, {p.name}_count)"
            self.on_success.append(
                f"plait_foreign_store_all({kind}, {p.name}, {local}, {p.name}_count);")
        self.before.append(f"{p.c_base} *{local} = {source};")
        return local

    def convert_status(self, p: Parameter) -> str:
        local = p.name + "_ours"
        if p.is_array:
            count = self.procedure.parameters[0].name
            self.before.append(f"void *{local} = plait_foreign_open_statuses(&scratch, {p.name}, "
                               f"{count});")
            self.always.append(f"if ({local})\n    "
                               f"plait_foreign_close_statuses({local}, {p.name}, {count});")
            return local
        is_fresh = p.direction == "out" and self.procedure.chapter != "status"
        start = "open" if p.direction == "out" else "read"
        self.before += [f"struct plait_status {p.name}_room;",
                        f"void *{local} = {self.prefix}_{start}_status(&{p.name}_room, {p.name});"]
        if is_fresh:
            self.always.append(f"{self.prefix}_close_status({local}, {p.name});")
        elif p.direction != "in":
            self.on_success.append(f"{self.prefix}_write_status({local}, {p.name});")
        return local

    def convert_value(self, p: Parameter, family: str) -> str:
        def converted(value: str, side: str) -> str:
            if family in BITS:
                source = "PLAIT_THEIRS" if side == "ours" else "PLAIT_OURS"
                bits = f"plait_foreign_bits({family_name(family)}, {value}, {source})"
                return f"({value} ? {bits} : 0)"
            if self.quick and side == "ours":
                return f"plait_quick_{family}({value})"
            return f"plait_foreign_{side}({family_name(family)}, {value})"

        local = p.name + "_ours"
        if p.direction == "in":
            self.before.append(f"const int {local} = {converted(p.name, 'ours')};")
            return local
        given = "0" if p.direction == "out" else f"{p.name} ? {converted('*' + p.name, 'ours')} : 0"
        self.before.append(f"{p.c_base} {local} = {given};")
        self.on_success.append(f"if ({p.name})\n    *{p.name} = {converted(local, 'theirs')};")
        return f"{p.name} ? &{local} : NULL"

    def convert_string(self, p: Parameter) -> str:
        """Their limit may be below ours, unless the program gives its own."""
        names = {other.name for other in self.procedure.parameters}
        if p.unchecked or "valuelen" in names:
            return p.name
        limit = p.details[0]
        self.before.append(f"char {p.name}_ours[{limit} + 1] = \"\";")
        their_limit = "plait_their_" + limit[4:].lower()
        self.on_success.append("*resultlen = " * ("resultlen" in names) + call(
            "plait_foreign_cut", [p.name, p.name + "_ours", their_limit], ";"))
        return f"{p.name} ? {p.name}_ours : NULL"

    def core(self, name: str, parameters: list[Parameter]) -> str:
        """The standard ABI's entry point."""
        def declared(p: Parameter) -> str:
            if self.quick and p.is_handle and p.is_array:
                return f"plait_their_handle *{p.name}"
            return their_declaration(p, self.language) if p.role is Role.CALLBACK \
                else declaration(p)

        procedure = self.procedure
        procedure = replace(procedure, engine=ENGINES.get(procedure.engine, procedure.engine))
        result = KINDS[procedure.result].c if procedure.result else "int"
        body = (UnlockedCall if self.fallback else EngineCall)(procedure, self.language)
        head = call(f"PLAIT_INLINE {result} {name}", [*map(declared, parameters)] or ["void"])
        text = block(head, body.statements())
        return text if self.quick else text.replace("plait_view_make(", "plait_foreign_view(")

    def definition(self, function: str) -> str:
        procedure = self.procedure
        parameters = [p for p in procedure.parameters if p.kind != "more"]
        core = "standard_" + function
        invocation = call(core, [self.convert(p) for p in parameters], ";")
        if procedure.name in ("Init", "Init_thread", "Session_init"):
            self.on_success.append("plait_foreign_announce();")
        if procedure.result:
            statements = ["return " + invocation]
        else:
            if any("&scratch" in statement for statement in self.before):
                type_, name = raised_on(procedure)
                handle = f"(int){name}_ours" if name else "0"
                invocation = ("scratch.failed ? plait_fortran_refuse_scratch("
                              f'"MPI_{procedure.name}", {object_kind(type_)}, {handle})'
                              f"\n    : {invocation}")
            statements = [*self.before, "int code = " + invocation, *self.always]
            if self.on_success:
                statements += [block("if (plait_likely(!code))", self.on_success).rstrip()]
            statements = [*with_scratch(statements), "return plait_foreign_code(code);"]
        if self.fallback:
            tests = [f"!{p.name}" for p in parameters if p.is_handle and is_by_address(p)]
            statements.insert(0, f"if (plait_unlikely({' || '.join([LOCK_TEST, *tests])}))\n    "
                              + call(f"return plait_quick_after({self.fallback}",
                                     [*(p.name for p in parameters), CALLER], ");"))
        return self.core(core, parameters) + "\n" + block(
            head(procedure, function, self.language), statements)


def exported(name: str, declared: str, definition: str, other_names: list[str]) -> str:
    """`declared` and `definition` name the function entry_NAME."""
    return (f"{declared} PLAIT_SYMBOL(PMPI_{name});\n{definition}"
            + "".join(f"PLAIT_SYMBOL_ALIAS(entry_{name}, {symbol}, PMPI_{name});\n"
                      for symbol in [f"MPI_{name}", *other_names]))


def entry(procedure: Procedure, quick: bool) -> str:
    name = procedure.name
    # Open MPI 4 has the persistent collectives as extensions.
    extension = procedure.chapter == "coll" and name.endswith("_init")
    translation, careful = Translation(procedure, quick), ""
    # Most windows come with a thread that serves them, and so with the lock.
    if quick and procedure.chapter != "rma" and EngineCall(procedure, "c").lock() != "false":
        # With no call before the engine's, the entry point has few registers to save.
        translation.fallback = "careful_" + name
        caller = Parameter("caller", "location", "in", unchecked=True)
        widened = replace(procedure, parameters=(*procedure.parameters, caller))
        careful = (f"static PLAIT_NOINLINE {head(widened, translation.fallback, tail=';')}\n"
                   + Translation(widened, True).definition(translation.fallback)
                   .replace("(void)caller;", "").replace(CALLER, "caller"))
    return exported(name, head(procedure, "entry_" + name),
                    careful + translation.definition("entry_" + name),
                    [f"MPIX_{name}", f"PMPIX_{name}"] * extension)


def takes_sections(procedure: Procedure) -> bool:
    """Whether Fortran needs a twin of the quick entry point, which knows no array sections."""
    return procedure.name in QUICK and any(p.role is Role.BUFFER for p in procedure.parameters)


def header(procedures: list[Procedure]) -> str:
    """Declares the entry points for Fortran's to call."""
    lines = [head(p, "plait_their_" + p.name) + f" PLAIT_SYMBOL(MPI_{p.name});" for p in procedures]
    lines += ["PLAIT_PRIVATE " + head(p, "plait_general_" + p.name, tail=";")
              for p in procedures if takes_sections(p)]
    lines += ["PLAIT_PRIVATE " + head(p, "plait_direct_" + p.name, "fortran", ";")
              for p in procedures if p.has_adapters]
    return "\n".join([f"/* {NOTICE} */", '#include "abi/fortran.h"', "", *lines, ""])


def entry_points(procedures: list[Procedure]) -> str:
    def definitions() -> Iterator[str]:
        for p in procedures:
            if p.name not in QUICK:
                yield entry(p, False)
            if takes_sections(p):
                yield Translation(p).definition("plait_general_" + p.name)
            if p.has_adapters:
                yield Translation(p, language="fortran").definition("plait_direct_" + p.name)

    return "\n".join([preamble("abi/entries.h", procedures), *definitions()])


def conversion(name: str, result: str, argument: str) -> str:
    to_integer = result in ("int", "MPI_Fint")
    declared = f"int entry_{name}(intptr_t handle)" if to_integer \
        else f"intptr_t entry_{name}(int handle)"
    body = f"c2f({object_kind(argument)}" if to_integer else f"f2c({object_kind(result)}"
    return exported(name, declared, block(declared, [f"return plait_foreign_{body}, handle);"]), [])


def quick_entry_points(procedures: list[Procedure], abi: str) -> str:
    def outlined(signature: str, parameters: str) -> str:
        result, name = signature.split()
        arguments = [declared.split()[-1].lstrip("*") for declared in parameters.split(",")]
        return block(f"{result} plait_foreign_{name}({parameters})",
                     [call("return " * (result != "void") + f"plait_quick_{name}", arguments, ";")])

    quick = [p for p in procedures if p.name in QUICK]
    return "\n".join([preamble(f"abi/{abi}.h", quick),
                      *(outlined(*item) for item in OUTLINED.items()),
                      *(conversion(*item) for item in conversions()),
                      *(entry(p, True) for p in quick)])
