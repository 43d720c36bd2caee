/* Fortran's MPI_STATUS_IGNORE and its relatives are variables that are known by their addresses.
 * They live in the C library because C can name some of them. mpif.h reaches them as common
 * blocks, hence the final underscores. */
#ifndef PLAIT_API_SENTINELS_H
#define PLAIT_API_SENTINELS_H

#include <mpi.h>
#include <stdbool.h>

extern MPI_Fint plait_fortran_bottom_, plait_fortran_in_place_, plait_fortran_buffer_automatic_;
extern MPI_Fint plait_fortran_unweighted_, plait_fortran_weights_empty_;
extern MPI_Fint plait_fortran_errcodes_ignore_;
extern char plait_fortran_argv_null_, plait_fortran_argvs_null_;
extern MPI_Fint plait_fortran_status_ignore_[MPI_F_STATUS_SIZE];
extern MPI_Fint plait_fortran_statuses_ignore_[MPI_F_STATUS_SIZE];
extern MPI_F08_status plait_fortran_f08_status_ignore_, plait_fortran_f08_statuses_ignore_;

static inline bool plait_fortran_status_is_ignored(const void *status)
{
    return status == plait_fortran_status_ignore_ || status == plait_fortran_statuses_ignore_ ||
           status == &plait_fortran_f08_status_ignore_ ||
           status == &plait_fortran_f08_statuses_ignore_;
}

#endif
