/* Moving things along, and waiting. Every wait in the engine has this form:
 *
 *     for (struct plait_waiter waiter = {0}; !condition;)
 *         plait_progress_wait(&waiter);
 */
#ifndef PLAIT_P2P_PROGRESS_H
#define PLAIT_P2P_PROGRESS_H

#include <stdalign.h>
#include <stdint.h>

#include "base/ints.h"
#include "base/list.h"
#include "base/lock.h"
#include "transport/registry.h"

/* Work that a handler may not do itself, or that is waiting for room. */
struct plait_task {
    struct plait_list link;
    bool (*run)(struct plait_task *task); /* says whether it got anywhere; may queue itself again */
    bool queued;
    uint8_t strand; /* whose lock it needs, both to be queued and to run */
};

struct plait_waiter {
    unsigned idle_polls;
    int64_t idle_since;
};

struct plait_comm;
struct plait_transfer;

/* What a thread waits for, in case it is asked. It is filled in only once the thread is idle. */
struct plait_wait {
    enum {
        PLAIT_WAIT_UNKNOWN,
        PLAIT_WAIT_TRANSFER,
        PLAIT_WAIT_REQUESTS,   /* any of `count` `requests` */
        PLAIT_WAIT_MESSAGE,    /* from `rank` of `comm`, with `tag` */
        PLAIT_WAIT_COLLECTIVE, /* on `comm` */
        PLAIT_WAIT_RANK,       /* `what`, which only a call by `rank` of `comm` brings about */
        PLAIT_WAIT_LOCK,       /* likewise, but the call may be by any of its ranks */
        PLAIT_WAIT_OTHER,      /* `what`; `comm` may be NULL, and `rank` negative */
    } kind;
    int rank, tag, count;
    const struct plait_transfer *transfer;
    const struct plait_comm *comm;
    const char *what; /* "the lock of", if a rank follows */
    struct plait_ints requests;
};

struct plait_progress_strand {
    alignas(2 * PLAIT_CACHE_LINE) struct plait_list tasks;
    unsigned shortcuts; /* receives that tried to do without a poll */
    unsigned tests;     /* that found nothing */
    atomic_uint rounds; /* by threads that call on this strand, so that others can leave it be */
};

struct plait_progress {
    bool (*poll)(void); /* of strand 0's one open transport, or of them all */
    unsigned spins;     /* polls before a waiter first looks up */
    atomic_int pollers;
    /* Optional. Answers the launcher if it has asked, and says so; the locks may have been free
     * meanwhile. `wait` is NULL for a thread that polls, and the times are nanoseconds. */
    bool (*attend)(const struct plait_wait *wait, int64_t now, int64_t idle);
    struct plait_progress_strand strands[PLAIT_STRAND_LIMIT];
};

extern PLAIT_PRIVATE struct plait_progress plait_progress;

int plait_progress_start(bool crowded);
int plait_progress_start_strand(unsigned strand);
void plait_progress_stop(void);
void plait_progress_add_transport(const struct plait_transport *transport, unsigned strand);
int plait_progress_watch(int descriptor);
int plait_progress_watch_in(int descriptor, unsigned strand);

bool plait_progress_run_tasks(unsigned strand);
bool plait_progress_poll_strands(void);
bool plait_progress_poll_further(unsigned strand);
void plait_progress_idle(struct plait_waiter *waiter, const struct plait_wait *wait);
void plait_progress_wake_sleepers(void);

/* Sleeps at once, without the caller's locks, until something may have happened. */
void plait_progress_sleep(void);

/* For a wait that sleeps in a way of its own: lets the launcher ask what it is for. */
void plait_progress_attend(const struct plait_wait *wait);

/* For a call that found nothing and will return: lets whoever could change that run. */
void plait_progress_give_way(void);

PLAIT_INLINE bool plait_progress_has_sleepers(void)
{
    return plait_unlikely(atomic_load_explicit(&plait_progress.pollers, memory_order_relaxed));
}

/* Called on any change that another thread may be asleep waiting for. */
PLAIT_INLINE void plait_progress_wake(void)
{
    if (plait_progress_has_sleepers())
        plait_progress_wake_sleepers();
}

PLAIT_INLINE void plait_progress_defer(struct plait_task *task)
{
    if (task->queued)
        return;
    task->queued = true;
    plait_list_append(&plait_progress.strands[task->strand].tasks, &task->link);
}

PLAIT_INLINE bool plait_progress_poll_transports(unsigned strand)
{
    return plait_likely(strand == 0) ? plait_progress.poll() : plait_progress_poll_further(strand);
}

PLAIT_INLINE bool plait_progress_has_tasks(unsigned strand)
{
    return !plait_list_is_empty(&plait_progress.strands[strand].tasks);
}

PLAIT_INLINE bool plait_progress_poll_strand(unsigned strand)
{
    bool busy = plait_progress_poll_transports(strand);
    if (plait_unlikely(plait_progress_has_tasks(strand)))
        busy |= plait_progress_run_tasks(strand);
    return busy;
}

/* One round, which says whether anything happened. */
PLAIT_INLINE bool plait_progress_poll(void)
{
    return plait_strands_are_several() ? plait_progress_poll_strands()
                                       : plait_progress_poll_strand(0);
}

/* One round. Says whether so many have found nothing that it is time to be idle. */
PLAIT_INLINE bool plait_progress_spin(struct plait_waiter *waiter)
{
    if (plait_progress_poll())
        waiter->idle_polls = 0;
    else if (plait_unlikely(++waiter->idle_polls > plait_progress.spins))
        return true;
    else
        plait_relax();
    return false;
}

/* One round. After many that find nothing it yields, then sleeps, without the engine's lock. */
PLAIT_INLINE void plait_progress_wait(struct plait_waiter *waiter)
{
    if (plait_progress_spin(waiter))
        plait_progress_idle(waiter, NULL);
}

/* The same, with the members of a struct plait_wait. */
#define plait_progress_wait_for(waiter, ...)                                                       \
    (plait_progress_spin(waiter) ? plait_progress_idle(waiter, &(struct plait_wait){__VA_ARGS__})  \
                                 : (void)0)

/* One round, for a test or a probe. Says whether it got anywhere. */
PLAIT_INLINE bool plait_progress_test(void)
{
    if (plait_progress_poll())
        return true;
    plait_progress_give_way();
    return false;
}

#endif
