/* The back end for a program that no launcher started: a job of one, which starts nothing. */
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/error.h"
#include "runtime/client/backend.h"
#include "runtime/wire/identity.h"

/* The slots of the allocation, or else the processors that this process may use. */
static int count_slots(void)
{
    static const char *const counts[] = {"SLURM_NTASKS", "NSLOTS", "PBS_NP", "LSB_DJOB_NUMPROC"};
    for (size_t i = 0; i < plait_countof(counts); i++) {
        const char *text = getenv(counts[i]);
        long count = text ? strtol(text, NULL, 10) : 0;
        if (count > 0 && count <= INT32_MAX)
            return (int)count;
    }
    cpu_set_t allowed[16];
    return sched_getaffinity(0, sizeof allowed, allowed) == 0 ? CPU_COUNT_S(sizeof allowed, allowed)
                                                              : 1;
}

static int singleton_start(struct plait_job *job, int *shared_memory)
{
    *shared_memory = -1;
    *job = (struct plait_job){.self.host = plait_identity_host(),
                              .size = 1,
                              .local_size = 1,
                              .universe_size = count_slots()};
    return plait_identity_random(&job->self.name.job, sizeof job->self.name.job);
}

const struct plait_backend plait_backend_singleton = {.start = singleton_start};
