"""MPI_SIZEOF for mpif.h, which must suit Fortran 95: a specific for each type and rank."""

from collections.abc import Iterator

from .text import NOTICE

LARGEST_RANK = 7
TYPES = {  # a short name, the declaration and the size
    "a1": ("character", 1),
    "l4": ("logical", 4),
    **{f"i{size}": (f"integer(selected_int_kind({digits}))", size)
       for size, digits in ((1, 2), (2, 4), (4, 9), (8, 18))},
    **{f"{name[0]}{parts * size}": (f"{name}(selected_real_kind({digits}))", parts * size)
       for name, parts in (("real", 1), ("complex", 2))
       for size, digits in ((4, 6), (8, 15), (16, 30))},
}


def specifics() -> Iterator[tuple[str, str, int, int]]:
    for short, (type_, size) in TYPES.items():
        for rank in range(LARGEST_RANK + 1):
            yield f"mpi_sizeof_{short}_{rank}", type_, size, rank


def interface_bodies() -> Iterator[str]:
    for name, type_, _, rank in specifics():
        shape = f"({'1,' * (rank - 1)}*)" if rank else ""
        yield from (f"      subroutine {name}(x, size, ierror)", f"      {type_} x{shape}",
                    "      integer size, ierror", "      end subroutine")


def definitions() -> str:
    lines = [f"/* {NOTICE} */", "typedef void sizeof_function(void *x, int *size, int *ierror);"]
    for size in sorted({size for _, size in TYPES.values()}):
        lines.append(f"static void of_{size}(void *x, int *size, int *ierror)\n"
                     f"{{\n    (void)x;\n    *size = {size};\n    *ierror = 0;\n}}")
    lines += [f'sizeof_function {name}_ __attribute__((alias("of_{size}")));'
              for name, _, size, _ in specifics()]
    return "\n".join(lines) + "\n"
