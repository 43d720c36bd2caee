/* A thread that slept on the transports would make every sender ring its doorbell, and so slow all
 * messages. This one only looks in now and then, and stays to listen while it finds work that the
 * program's own threads have left. */
#include "rma/agent.h"

#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/lock.h"
#include "comm/argument.h"
#include "rma/channel.h"
#include "rma/serve.h"

enum { SHORTEST_PAUSE_NS = 250000, LOCKING_PAUSE_NS = 1000000, LONGEST_PAUSE_NS = 8000000 };

struct agent {
    pthread_t thread;
    _Atomic uint32_t dismissed;
};

static struct agent *current;
static int window_count;

/* Says whether there was one-sided work. */
static bool look_in(const struct agent *agent)
{
    unsigned before = plait_rma_activity;
    if (!plait_progress_poll() || plait_rma_activity == before)
        return false;
    do {
        while (!agent->dismissed && !plait_lock_is_wanted() && plait_progress_poll())
            continue;
        if (agent->dismissed || plait_lock_is_wanted())
            break;
        plait_progress_sleep();
    } while (plait_progress_poll());
    return true;
}

static void *run(void *state)
{
    struct agent *agent = state;
    for (long pause = LONGEST_PAUSE_NS;;) {
        unsigned activity = plait_rma_activity, lock_requests = plait_rma_lock_requests;
        syscall(SYS_futex, &agent->dismissed, FUTEX_WAIT_PRIVATE, 0,
                &(struct timespec){.tv_nsec = pause}, NULL, 0);
        if (agent->dismissed)
            return NULL;
        /* While the program's threads serve the windows, even asking for the lock would slow them.
         */
        bool was_needed = false;
        if (plait_rma_activity == activity) {
            plait_lock_acquire();
            was_needed = look_in(agent);
            plait_lock_release();
        }
        if (was_needed)
            pause = SHORTEST_PAUSE_NS;
        else if (plait_rma_lock_requests != lock_requests)
            pause = LOCKING_PAUSE_NS;
        else if (pause < LONGEST_PAUSE_NS)
            pause *= 2;
    }
}

static int start(void)
{
    struct agent *agent = plait_allocate(1, sizeof *agent, "a thread");
    if (!agent)
        return PLAIT_ERR_NO_MEM;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    plait_lock_require();
    int failure = pthread_create(&agent->thread, NULL, run, agent);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) {
        plait_lock_waive();
        free(agent);
        return plait_fail(PLAIT_ERR_OTHER,
                          "cannot start the thread that serves locks: %s; raise `ulimit -u`, or "
                          "give the window the hint no_locks",
                          strerror(failure));
    }
    pthread_setname_np(agent->thread, "plait-rma");
    current = agent;
    return PLAIT_OK;
}

int plait_rma_agent_engage(struct plait_win *win)
{
    if (win->has_agent || win->direct_count == win->size || win->hints[PLAIT_RMA_NO_LOCKS])
        return PLAIT_OK;
    int error = current ? PLAIT_OK : start();
    win->has_agent = !error;
    window_count += !error;
    return error;
}

void plait_rma_agent_dismiss(struct plait_win *win)
{
    if (!win->has_agent)
        return;
    win->has_agent = false;
    if (--window_count > 0)
        return;
    struct agent *agent = current;
    current = NULL;
    agent->dismissed = true;
    syscall(SYS_futex, &agent->dismissed, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
    plait_progress_wake();
    int depth = plait_lock_suspend();
    pthread_join(agent->thread, NULL);
    plait_lock_resume(depth);
    free(agent);
    plait_lock_waive();
}
