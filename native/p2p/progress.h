/* Moving things along, and waiting. Every wait in the engine has this form:
 *
 *     for (struct plait_waiter waiter = {0}; !condition;)
 *         plait_progress_wait(&waiter);
 */
#ifndef PLAIT_P2P_PROGRESS_H
#define PLAIT_P2P_PROGRESS_H

#include <stdint.h>

#include "base/list.h"
#include "transport/registry.h"

/* Work that a handler may not do itself, or that is waiting for room. */
struct plait_task {
    struct plait_list link;
    bool (*run)(struct plait_task *task); /* says whether it got anywhere; may queue itself again */
    bool queued;
};

struct plait_waiter {
    unsigned idle_polls;
    int64_t idle_since;
};

struct plait_progress {
    bool (*poll)(void); /* of the one open transport, or of them all */
    struct plait_list tasks;
    unsigned spins;     /* polls before a waiter first looks up */
    unsigned shortcuts; /* receives that tried to do without a poll */
    int sleepers;
};

extern PLAIT_PRIVATE struct plait_progress plait_progress;

int plait_progress_start(bool crowded);
void plait_progress_stop(void);
void plait_progress_add_transport(const struct plait_transport *transport);
int plait_progress_watch(int descriptor);

bool plait_progress_run_tasks(void);
void plait_progress_idle(struct plait_waiter *waiter);
void plait_progress_wake_sleepers(void);

/* Sleeps at once, without the engine's lock, until something may have happened. */
void plait_progress_sleep(void);

/* For a call that found nothing and will return: lets whoever could change that run. */
void plait_progress_give_way(void);

/* Called on any change that another thread may be asleep waiting for. */
PLAIT_INLINE void plait_progress_wake(void)
{
    if (plait_unlikely(plait_progress.sleepers))
        plait_progress_wake_sleepers();
}

PLAIT_INLINE void plait_progress_defer(struct plait_task *task)
{
    if (task->queued)
        return;
    task->queued = true;
    plait_list_append(&plait_progress.tasks, &task->link);
}

/* One round, which says whether anything happened. */
PLAIT_INLINE bool plait_progress_poll(void)
{
    bool busy = plait_progress.poll();
    if (plait_unlikely(!plait_list_is_empty(&plait_progress.tasks)))
        busy |= plait_progress_run_tasks();
    return busy;
}

/* One round. After many that find nothing it yields, then sleeps, without the engine's lock. */
PLAIT_INLINE void plait_progress_wait(struct plait_waiter *waiter)
{
    if (plait_progress_poll())
        waiter->idle_polls = 0;
    else if (plait_unlikely(++waiter->idle_polls > plait_progress.spins))
        plait_progress_idle(waiter);
    else
        plait_relax();
}

/* One round, for a test or a probe. */
PLAIT_INLINE void plait_progress_test(void)
{
    if (!plait_progress_poll())
        plait_progress_give_way();
}

#endif
