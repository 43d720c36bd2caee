/* Recognises launchers that offer no way to talk to them. Their tasks would each run as a world of
 * one, and give wrong results without a word. */
#include <stdlib.h>

#include "base/error.h"
#include "runtime/client/backend.h"

#define USE_MPIRUN "start the program with Plait's mpirun"
#define KEEP_OPEN "keep the descriptor PMI_FD open in any wrapper, or " USE_MPIRUN

static const struct {
    const char *variable;
    long alone; /* the highest value that a job of one task has */
    const char *launcher, *fix;
} signs[] = {
    {"OMPI_COMM_WORLD_SIZE", 1, "Open MPI's mpirun", USE_MPIRUN},
    {"PMI_SIZE", 1, "a PMI launcher such as MPICH's Hydra", KEEP_OPEN},
    {"MPI_LOCALNRANKS", 1, "MPICH's Hydra", KEEP_OPEN},
    {"SLURM_STEP_NUM_TASKS", 1, "Slurm's srun",
     "give srun --mpi=pmix or --mpi=pmi2, or " USE_MPIRUN},
    {"PMI_RANK", 0, "a PMI launcher", KEEP_OPEN},
    {"PMIX_RANK", 0, "a PMIx launcher", USE_MPIRUN},
    {"MV2_COMM_WORLD_SIZE", 1, "MVAPICH's mpirun_rsh", USE_MPIRUN},
};

static int foreign_start(struct plait_job *job, int *shared_memory)
{
    (void)job, (void)shared_memory;
    for (size_t i = 0; i < plait_countof(signs); i++) {
        const char *value = getenv(signs[i].variable);
        if (value && strtol(value, NULL, 10) > signs[i].alone)
            return plait_fail(PLAIT_ERR_OTHER,
                              "this process is one of several started by %s (%s=%s), with no way "
                              "to find the others; %s",
                              signs[i].launcher, signs[i].variable, value, signs[i].fix);
    }
    return PLAIT_BACKEND_ABSENT;
}

const struct plait_backend plait_backend_foreign = {.start = foreign_start};
