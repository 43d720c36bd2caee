"""Writes mpi.h and the C entry points."""

from collections.abc import Iterator
from itertools import groupby
from string import Template

from .c_syntax import block, preamble, prototype
from .constants import HANDLE_TYPES, Constant
from .engine_call import EngineCall
from .procedures import Procedure
from .text import NOTICE, TABLES


def conversions() -> Iterator[tuple[str, str, str]]:
    """Yields the name, result type and argument type of each handle conversion."""
    for handle in HANDLE_TYPES:
        stem = "Type" if handle == "MPI_Datatype" else handle.removeprefix("MPI_")
        yield f"{stem}_toint", "int", handle
        yield f"{stem}_fromint", handle, "int"
        yield f"{stem}_c2f", "MPI_Fint", handle
        yield f"{stem}_f2c", handle, "MPI_Fint"


def constant_group(group: list[Constant]) -> str:
    type_, title = group[0].type, group[0].title
    if type_ == "macro":
        text = "\n".join(f"#define {c.name} {c.value}" for c in group)
    elif group[0].is_integer:
        text = "{\n" + ",\n".join(f"    {c.name} = {c.value}" for c in group) + "\n}"
        text = f"enum {text};" if type_ == "int" else f"typedef {type_} {text} {type_.split()[1]};"
    else:
        text = "\n".join(f"#define {c.name} (({type_}){hex(c.value) if c.is_handle else c.value})"
                         for c in group)
    return f"/* {title} */\n{text}" if title else text


def mpi_header(constants: list[Constant], procedures: list[Procedure]) -> str:
    def declarations(prefix: str) -> Iterator[str]:
        for procedure in procedures:
            if prefix == "MPI_" and not procedure.large:
                yield f"\n/* {procedure.summary}. */"
            yield prototype(procedure, prefix, ";")
        yield "\n/* A handle as an integer, which is also its value in Fortran. */"
        for name, result, argument in conversions():
            yield f"{result} {prefix}{name}({argument} handle);"

    groups = groupby(constants, lambda c: (c.type, c.title))
    return Template((TABLES / "mpi.h.in").read_text(encoding="utf-8")).substitute(
        notice=NOTICE,
        handles="\n".join(f"typedef struct MPI_ABI_{h.removeprefix('MPI_')} *{h};"
                          for h in HANDLE_TYPES),
        constants="\n\n".join(constant_group(list(group)) for _, group in groups),
        procedures="\n".join(declarations("MPI_")).strip(),
        twins="\n".join(declarations("PMPI_")))


def adapter_header(procedures: list[Procedure], language: str, include: str) -> str:
    """Declares the functions of this language that are written by hand."""
    calls = [EngineCall(p, language) for p in procedures
             if p.has_adapters or p.engine.startswith(language + "_")]
    prototypes = {c.function: c.engine_prototype() for c in calls}
    guard = f"PLAIT_{language.upper()}_ADAPTERS_H"
    return "\n".join([f"/* {NOTICE} */", f"#ifndef {guard}", f"#define {guard}", "",
                      f'#include "{include}"', "", *prototypes.values(), "", "#endif", ""])


def source(definitions: list[tuple[str, str]], procedures: list[Procedure]) -> str:
    return "\n".join([preamble("api/adapters.h", procedures)]
                     + [f"{text}PLAIT_WEAK_ALIAS(MPI_{name}, PMPI_{name});\n"
                        for name, text in definitions])


def entry_points(procedures: list[Procedure]) -> str:
    return source([(p.name, block(prototype(p, "PMPI_"), EngineCall(p, "c").statements()))
                   for p in procedures], procedures)


def conversion_entry_points() -> str:
    return source([(name, block(f"{result} PMPI_{name}({argument} handle)",
                                [f"return ({result})(intptr_t)handle;"]))
                   for name, result, argument in conversions()], [])
