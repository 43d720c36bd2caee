"""The body of a procedure: from its C parameters to one call of the engine."""

from dataclasses import dataclass, field

from .c_syntax import call, declare, is_by_address
from .kinds import KINDS, Role
from .procedures import Parameter, Procedure

LITERALS = {"_": "&(int64_t){0}"}


@dataclass
class EngineCall:
    """In Fortran's variant, a buffer is a descriptor and a callback has Fortran's arguments."""

    procedure: Procedure
    language: str
    checks: list[str] = field(default_factory=list)
    setup: list[str] = field(default_factory=list)
    always: list[str] = field(default_factory=list)  # after the call
    on_success: list[str] = field(default_factory=list)
    arguments: dict[str, tuple[str, str]] = field(default_factory=dict)  # type and expression

    def __post_init__(self) -> None:
        taken = {name for p in self.procedure.parameters if p.role is Role.BUFFER
                 for name in p.details}
        for p in self.procedure.parameters:
            # An unlocked procedure may not read the table of objects.
            ignored = p.is_handle and "unlocked" in self.procedure.flags or p.kind == "more"
            if p.name not in taken and not ignored:
                self.arguments[p.name] = self.convert(p)

    @property
    def function(self) -> str:
        return "plait_" + self.procedure.engine.replace("*", self.language)

    def refuse(self, condition: str, fault: str) -> None:
        self.checks.append(f"if (plait_unlikely({condition})) {{\n"
                           f"    code = {fault};\n    goto done;\n}}")

    def refuse_null(self, p: Parameter) -> None:
        if not p.unchecked and p.kind not in ("argc", "argv"):
            self.refuse(f"!{p.name}", f'plait_face_refuse_null("{p.name}")')

    def convert(self, p: Parameter) -> tuple[str, str]:
        const = "const " if p.direction == "in" else ""
        if p.role is Role.BUFFER:
            return self.convert_buffer(p)
        if p.role is Role.STATUS:
            return f"{const}struct plait_status *", f"({const}struct plait_status *){p.name}"
        if p.role is Role.CALLBACK:
            return f"{p.c_base} *" if self.language == "c" else "plait_fortran_procedure *", p.name
        if p.role is Role.STRING:
            self.refuse_null(p)
            return f"{const}char *", p.name
        if p.role is Role.ADDRESS:
            if p.direction == "out":
                self.refuse_null(p)
            return "const void *" if const and p.kind == "location" else "void *", p.name
        if p.is_array and p.role is Role.PLAIN:
            return f"{const}int *", f"(const int *){p.name}" if p.kind == "range" else p.name
        if p.is_array:
            return "struct plait_ints", f"plait_ints_of({p.name})"
        if is_by_address(p):
            self.refuse_null(p)
        if p.role is Role.OBJECT:
            return self.convert_object(p)
        if p.role is Role.PLAIN:
            return declare(p.c_base, "*" * is_by_address(p)).strip(), p.name
        return self.convert_number(p)

    def convert_number(self, p: Parameter) -> tuple[str, str]:
        value = "*" * is_by_address(p) + p.name
        local = f"{p.name}_value"
        if p.role is Role.HANDLE:
            if p.direction != "out":
                # A wild pointer must not be cut down to the handle of a real object.
                kind = p.c_base.upper().replace("MPI_", "PLAIT_KIND_")
                self.refuse(f"(uintptr_t){value} > INT_MAX",
                            f'plait_object_refuse((intptr_t){value}, {kind}, "{p.name}")')
            type_, value = "int", f"(int)(intptr_t){value}"
            result = f"({p.c_base})(intptr_t){local}"
            initial = p.c_base.upper().replace("MPI_", "PLAIT_") + "_NULL"
        else:
            type_, initial = "int64_t", "0"
            result = f"plait_face_narrow_count({local})" if p.c_base == "int" else local
        if not is_by_address(p):
            return type_, value
        self.setup.append(f"{type_} {local} = {initial if p.direction == 'out' else value};")
        if p.direction != "in":
            # A request that failed is still completed and freed.
            after = self.always if p.direction == "inout" and p.is_handle else self.on_success
            after.append(f"*{p.name} = {result};")
        return type_ + " *", "&" + local

    def convert_object(self, p: Parameter) -> tuple[str, str]:
        noun = p.c_base.removeprefix("MPI_")
        type_, kind = f"struct plait_{noun.lower()} *", f"PLAIT_KIND_{noun.upper()}"
        local, null = f"{p.name}_object", f"MPI_{noun.upper()}_NULL"
        if p.direction == "out":
            self.setup.append(f"{type_}{local} = NULL;")
        else:
            handle = "(intptr_t)" + "*" * is_by_address(p) + p.name
            self.checks.append(f"{type_}{local} = plait_object_find({handle}, {kind});")
            if not p.unchecked:
                self.refuse(f"!{local}" + f" && {p.name} != {null}" * KINDS[p.kind].may_be_null,
                            f'plait_object_refuse({handle}, {kind}, "{p.name}")')
        if p.direction == "in":
            return type_, local
        self.on_success.append(
            f"*{p.name} = {local} ? ({p.c_base})(intptr_t){local}->object.index : {null};")
        return type_ + "*", "&" + local

    def convert_buffer(self, p: Parameter) -> tuple[str, str]:
        local = view = f"{p.name}_view"
        address = p.name if self.language == "c" else f"plait_fortran_address({p.name})"
        if p.kind == "buffer":
            type_ = "struct plait_view"
            count, *datatype = p.details
            handle = f"(intptr_t){datatype[0]}" if datatype else "PLAIT_BYTE"
            self.setup.append(f"{type_} {local} = plait_view_make({address}, {count}, {handle});")
        else:
            type_, view = "struct plait_blocks", f"{local}.view"
            counts, displacements, types = p.details
            several = self.procedure.parameter(types).is_array
            handle = "PLAIT_BYTE" if several else f"(intptr_t){types}"
            self.setup.append(
                f"{type_} {local} = {{\n    plait_view_make({address}, 0, {handle}),\n"
                f"    plait_ints_of({counts}), plait_ints_of({displacements}),\n"
                f"    {f'plait_ints_of({types})' if several else '{NULL, 0}'}}};")
        if self.language == "fortran":
            self.setup.append(f"code = plait_fortran_view_section(&{view}, {p.name}, code);")
            self.always.append(f"plait_fortran_view_release(&{view});")
        return f"const {type_} *", "&" + local

    def expression(self, argument: str) -> str:
        if argument == "large":
            return "true" if self.procedure.large else "false"
        if argument in self.arguments:
            return self.arguments[argument][1]
        return LITERALS.get(argument, argument)

    def engine_prototype(self) -> str:
        result = KINDS[self.procedure.result].c if self.procedure.result else "int"
        return call(f"{result} {self.function}",
                    [declare(self.arguments[name][0], name) for name in self.procedure.arguments]
                    or ["void"], ";")

    def blamed_comm(self) -> str:
        """The handle of the communicator whose error handler is to hear of a fault."""
        for p in self.procedure.parameters:
            if p.c_base == "MPI_Comm" and p.direction == "in":
                return p.name
            if p.c_base == "MPI_Comm" and p.direction == "inout":
                return f"{p.name} ? *{p.name} : MPI_COMM_NULL"
        return "MPI_COMM_NULL"

    def statements(self) -> list[str]:
        procedure = self.procedure
        arguments = [self.expression(argument) for argument in procedure.arguments]
        if procedure.result:
            return [call(f"return {self.function}", arguments, ";")]
        lock = "false" if "unlocked" in procedure.flags else "plait_enter()"
        engine = call(f"code = {self.function}", arguments, ";")
        if self.language == "fortran":
            engine = "if (!code)\n    " + engine
        lines = [f"(void){p.name};" for p in procedure.parameters
                 if p.name in self.arguments and p.name not in procedure.arguments
                 and not p.is_handle]
        lines += [f"const bool locked = {lock};", "int code = PLAIT_OK;",
                  *self.checks, *self.setup, engine, *self.always]
        if self.on_success:
            lines += ["if (plait_likely(!code)) {", *("    " + s for s in self.on_success), "}"]
        if self.checks:
            lines.append("done:")
        return lines + [f'return plait_face_return(locked, code, "MPI_{procedure.name}", '
                        f"{self.blamed_comm()});"]
