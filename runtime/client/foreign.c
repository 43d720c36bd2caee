/* Recognises launchers that Plait cannot talk to. Their tasks would each run as a world of one,
 * and give wrong results without a word. */
#include <stdlib.h>

#include "base/error.h"
#include "runtime/client/backend.h"

static const struct {
    const char *variable;
    long alone; /* the highest value that a job of one task has */
    const char *launcher;
} signs[] = {
    {"OMPI_COMM_WORLD_SIZE", 1, "Open MPI's mpirun"},
    {"SLURM_STEP_NUM_TASKS", 1, "Slurm's srun"},
    {"PMI_SIZE", 1, "a PMI launcher such as MPICH's Hydra"},
    {"MPI_LOCALNRANKS", 1, "MPICH's Hydra"},
    {"PMI_RANK", 0, "a PMI launcher"},
    {"PMIX_RANK", 0, "a PMIx launcher"},
};

static int foreign_start(struct plait_job *job, int *shared_memory)
{
    (void)job, (void)shared_memory;
    for (size_t i = 0; i < plait_countof(signs); i++) {
        const char *value = getenv(signs[i].variable);
        if (value && strtol(value, NULL, 10) > signs[i].alone)
            return plait_fail(PLAIT_ERR_OTHER,
                              "this process is one of several started by %s (%s=%s), which Plait "
                              "cannot talk to; start the program with Plait's mpirun",
                              signs[i].launcher, signs[i].variable, value);
    }
    return PLAIT_BACKEND_ABSENT;
}

const struct plait_backend plait_backend_foreign = {.start = foreign_start};
