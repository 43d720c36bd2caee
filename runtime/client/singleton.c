/* The back end for a program that no launcher started: a job of one, which starts nothing. */
#include "base/error.h"
#include "runtime/client/backend.h"
#include "runtime/wire/identity.h"

static int singleton_start(struct plait_job *job, int *shared_memory)
{
    *shared_memory = -1;
    *job = (struct plait_job){
        .self.host = plait_identity_host(), .size = 1, .local_size = 1, .universe_size = 1};
    return plait_identity_random(&job->self.name.job, sizeof job->self.name.job);
}

const struct plait_backend plait_backend_singleton = {.start = singleton_start};
