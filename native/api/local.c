/* Procedures that are too small to have a function in the engine. */
#include "api/adapters.h"
#include "api/sentinels.h"

_Static_assert(sizeof(struct plait_status) == sizeof(MPI_Status), "faces only cast a status");

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): six procedures share it. */
int plait_c_status_copy(const struct plait_status *from, struct plait_status *to)
{
    if (!from || plait_fortran_status_is_ignored(from))
        return plait_fail(PLAIT_ERR_ARG, "the status to read is MPI_STATUS_IGNORE; pass a status");
    if (!to || plait_fortran_status_is_ignored(to))
        return plait_fail(PLAIT_ERR_ARG, "the status to write is MPI_STATUS_IGNORE; pass a status");
    *to = *from;
    return PLAIT_OK;
}

int plait_c_get_address(const void *location, int64_t *address)
{
    *address = (intptr_t)location;
    return PLAIT_OK;
}

MPI_Aint plait_c_aint_add(int64_t base, int64_t disp)
{
    return (MPI_Aint)((uint64_t)base + (uint64_t)disp);
}

MPI_Aint plait_c_aint_diff(int64_t addr1, int64_t addr2)
{
    return (MPI_Aint)((uint64_t)addr1 - (uint64_t)addr2);
}

int plait_c_type_ub(struct plait_datatype *datatype, int64_t *displacement)
{
    *displacement = datatype->lb + datatype->extent;
    return PLAIT_OK;
}

/* The standard gives MPI_Pcontrol no effect: it is there for a profiler to replace. */
int plait_c_pcontrol(void)
{
    return PLAIT_OK;
}
