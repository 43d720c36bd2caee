#include "p2p/progress.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/param.h"

enum {
    SPINS = 64,                /* a microsecond or two: longer than a reply takes */
    SPIN_NS = 20000,           /* after this the peer may be waiting for this very processor */
    SLOW_YIELD_NS = 1000000,   /* a yield this long gave a whole time slice to a busy process */
    FIRST_SHY_NS = 250000,     /* for this long afterwards, waits sleep instead of yielding */
    LONGEST_SHY_NS = 20000000, /* the time grows to this while yields go on being slow */
    FIRST_SLEEP_MS = 1,
    LONG_SLEEP_MS = 1000,
};

static bool poll_all(void);

struct plait_progress plait_progress = {.poll = poll_all,
                                        .tasks = PLAIT_LIST_EMPTY(plait_progress.tasks)};

static const struct plait_transport *transports[PLAIT_TRANSPORT_LIMIT];
static int transport_count;
static bool yield_at_once;
static int64_t sleep_after_ns, shy_until, shy_ns;

/* One sleeping thread, the poller, is in the epoll set. The others wait for `wakings` to change. */
static int epoll = -1, alarm_clock = -1;
static bool has_poller, alarm_is_set;
static uint32_t wakings;

static bool poll_all(void)
{
    bool busy = false;
    for (int i = 0; i < transport_count; i++)
        busy |= transports[i]->poll();
    return busy;
}

void plait_progress_add_transport(const struct plait_transport *transport)
{
    transports[transport_count++] = transport;
    plait_progress.poll = transport_count == 1 ? transport->poll : poll_all;
    plait_progress_wake();
}

int plait_progress_watch(int descriptor)
{
    struct epoll_event event = {.events = EPOLLIN};
    if (descriptor < 0 || epoll_ctl(epoll, EPOLL_CTL_ADD, descriptor, &event) != 0)
        return plait_fail(PLAIT_ERR_OTHER, "cannot set up this rank's sleep: %s", strerror(errno));
    return PLAIT_OK;
}

int plait_progress_start(bool crowded)
{
    yield_at_once = crowded || plait_param_number(PLAIT_PARAM_mpi_yield_when_idle);
    sleep_after_ns = 1000 * plait_param_number(PLAIT_PARAM_mpi_sleep_after);
    plait_progress.spins = yield_at_once ? 0 : SPINS;
    epoll = epoll_create1(EPOLL_CLOEXEC);
    alarm_clock = epoll < 0 ? -1 : eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return plait_progress_watch(alarm_clock);
}

void plait_progress_stop(void)
{
    if (alarm_clock >= 0)
        close(alarm_clock);
    if (epoll >= 0)
        close(epoll);
    epoll = alarm_clock = -1;
    transport_count = 0;
    plait_progress.poll = poll_all;
    plait_list_init(&plait_progress.tasks);
}

bool plait_progress_run_tasks(void)
{
    /* A task may queue itself again, or call MPI and so this function: each is taken off before it
     * runs, and the round ends after as many as there were at its start. */
    struct plait_list *tasks = &plait_progress.tasks;
    int count = 0;
    for (const struct plait_list *link = tasks->next; link != tasks; link = link->next)
        count++;
    bool busy = false;
    while (count-- > 0 && !plait_list_is_empty(tasks)) {
        struct plait_task *task = plait_container_of(tasks->next, struct plait_task, link);
        plait_list_remove(&task->link);
        task->queued = false;
        busy |= task->run(task);
    }
    return busy;
}

void plait_progress_wake_sleepers(void)
{
    if (has_poller && !alarm_is_set)
        alarm_is_set = eventfd_write(alarm_clock, 1) == 0;
}

static bool arm_all(void)
{
    for (int i = 0; i < transport_count; i++)
        if (!transports[i]->arm())
            return false;
    return true;
}

/* Says whether the time ran out. */
static bool doze(int milliseconds)
{
    struct epoll_event event;
    int depth = plait_lock_suspend();
    int events = epoll_wait(epoll, &event, 1, milliseconds);
    plait_lock_resume(depth);
    return events == 0;
}

static void sleep_as_poller(void)
{
    /* Senders use no fence, so one may miss the arming. The second look then finds its message. */
    has_poller = true;
    if (arm_all() && doze(FIRST_SLEEP_MS) && arm_all())
        doze(LONG_SLEEP_MS);
    has_poller = false;
    for (int i = 0; i < transport_count; i++)
        if (transports[i]->disarm)
            transports[i]->disarm();

    eventfd_t ignored;
    if (alarm_is_set)
        eventfd_read(alarm_clock, &ignored);
    alarm_is_set = false;
    if (plait_progress.sleepers > 1) {
        wakings++;
        syscall(SYS_futex, &wakings, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
    }
}

static void sleep_behind_poller(void)
{
    uint32_t seen = wakings;
    int depth = plait_lock_suspend();
    syscall(SYS_futex, &wakings, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
    plait_lock_resume(depth);
}

static void yield(void)
{
    int depth = plait_lock_is_needed() ? plait_lock_suspend() : 0;
    sched_yield();
    if (depth)
        plait_lock_resume(depth);
}

void plait_progress_give_way(void)
{
    if (yield_at_once || plait_lock_is_wanted())
        yield();
}

void plait_progress_sleep(void)
{
    plait_progress.sleepers++;
    if (has_poller)
        sleep_behind_poller();
    else
        sleep_as_poller();
    plait_progress.sleepers--;
}

/* A rank that computed for a moment should not slow the exchanges that follow. */
static void grow_shy(int64_t yielded, int64_t now)
{
    shy_ns = yielded - shy_until < SLOW_YIELD_NS ? 4 * shy_ns : FIRST_SHY_NS;
    shy_ns = shy_ns < LONGEST_SHY_NS ? shy_ns : LONGEST_SHY_NS;
    shy_until = now + shy_ns;
}

void plait_progress_idle(struct plait_waiter *waiter)
{
    int64_t now = plait_clock_now();
    if (waiter->idle_polls == plait_progress.spins + 1)
        waiter->idle_since = now;
    waiter->idle_polls = plait_progress.spins + 1;

    int64_t idle = now - waiter->idle_since;
    bool should_give_way = yield_at_once || idle >= SPIN_NS || plait_lock_is_wanted();
    /* Beside a process that computes, a sleeper runs as soon as it is woken, but a yielder waits
     * out the other's time slice for every message. */
    if (idle >= sleep_after_ns || (should_give_way && now < shy_until)) {
        plait_progress_sleep();
    } else if (should_give_way) {
        yield();
        int64_t after = plait_clock_now();
        if (after - now >= SLOW_YIELD_NS)
            grow_shy(now, after);
    }
}
