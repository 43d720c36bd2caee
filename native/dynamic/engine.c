#include "dynamic/engine.h"

#include "base/error.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/param.h"
#include "coll/coll.h"
#include "comm/attribute.h"
#include "dynamic/connect.h"
#include "dynamic/names.h"
#include "p2p/p2p.h"
#include "rma/rma.h"
#include "runtime/client/client.h"

static int start_count;

static void predefine_attributes(const struct plait_job *job)
{
    plait_attribute_predefine(PLAIT_TAG_UB, PLAIT_LARGEST_TAG);
    plait_attribute_predefine(PLAIT_IO, PLAIT_ANY_SOURCE);
    plait_attribute_predefine(PLAIT_HOST, PLAIT_PROC_NULL);
    plait_attribute_predefine(PLAIT_WTIME_IS_GLOBAL, job->local_size == job->size);
    plait_attribute_predefine(PLAIT_APPNUM, job->appnum);
    plait_attribute_predefine(PLAIT_UNIVERSE_SIZE, job->universe_size);
}

static int open_engine(void)
{
    int error = plait_param_load();
    if (!error)
        error = plait_client_start();
    if (error)
        return error;
    const struct plait_job *job = plait_client_job();
    plait_log_set_rank((int)job->self.name.rank);
    predefine_attributes(job);
    error = plait_coll_start();
    return error ? error : plait_p2p_start();
}

int plait_engine_start(int thread_level)
{
    bool is_first = start_count == 0;
    if (is_first || thread_level == PLAIT_THREAD_MULTIPLE)
        plait_lock_needed = thread_level == PLAIT_THREAD_MULTIPLE;
    int error = is_first ? open_engine() : PLAIT_OK;
    if (error)
        return error;
    start_count++;
    plait_phase = PLAIT_PHASE_RUNNING;
    return PLAIT_OK;
}

void plait_engine_stop(void)
{
    if (--start_count > 0)
        return;
    plait_rma_stop();
    plait_names_stop();
    plait_ports_stop();
    plait_schedule_stop();
    plait_p2p_stop();
    plait_client_finish();
    plait_phase = PLAIT_PHASE_FINALIZED;
    plait_lock_needed = true; /* any thread may use info objects and error codes from here on */
}
