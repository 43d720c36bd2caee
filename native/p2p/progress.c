#include "p2p/progress.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/param.h"
#include "base/trace.h"

enum {
    SPINS = 64,                /* a microsecond or two: longer than a reply takes */
    SPIN_NS = 20000,           /* after this the peer may be waiting for this very processor */
    SLOW_YIELD_NS = 1000000,   /* a yield this long gave a whole time slice to a busy process */
    FIRST_SHY_NS = 250000,     /* for this long afterwards, waits sleep instead of yielding */
    LONGEST_SHY_NS = 20000000, /* the time grows to this while yields go on being slow */
    FIRST_SLEEP_MS = 1,
    LONG_SLEEP_MS = 1000,
    WARY_SLEEP_MS = 10, /* while a strand is left to another thread, which may leave it in turn */
    ROUNDS_BETWEEN_VISITS = 64,
    TESTS_BETWEEN_ATTENDANCES = 16,
};

struct plait_progress plait_progress;

/* One sleeping thread, a strand's poller, waits on its epoll set. */
static struct strand {
    const struct plait_transport *transports[PLAIT_TRANSPORT_LIMIT];
    int transport_count;
    int epoll, alarm_clock;
    bool is_started, has_poller, alarm_is_set;
} strands[PLAIT_STRAND_LIMIT];

static bool yield_at_once;
static int64_t sleep_after_ns;
static _Atomic int64_t shy_until, shy_ns;

/* Other sleeping threads wait for `wakings` to change. */
static atomic_uint wakings;
static atomic_int followers;

/* MPI promises progress on all communicators, so a thread also visits the strands of others. */
static _Thread_local struct visitor {
    unsigned rounds_to_go;
    unsigned rounds_seen[PLAIT_STRAND_LIMIT];
} visitor;

static bool poll_all(void)
{
    bool busy = false;
    for (int i = 0; i < strands[0].transport_count; i++)
        busy |= strands[0].transports[i]->poll();
    return busy;
}

bool plait_progress_poll_further(unsigned strand)
{
    bool busy = false;
    for (int i = 0; i < strands[strand].transport_count; i++)
        busy |= strands[strand].transports[i]->strands->poll(strand);
    return busy;
}

void plait_progress_add_transport(const struct plait_transport *transport, unsigned strand)
{
    struct strand *own = &strands[strand];
    own->transports[own->transport_count++] = transport;
    if (strand == 0)
        plait_progress.poll = own->transport_count == 1 ? transport->poll : poll_all;
    plait_progress_wake();
}

int plait_progress_watch_in(int descriptor, unsigned strand)
{
    struct epoll_event event = {.events = EPOLLIN};
    if (descriptor < 0 || epoll_ctl(strands[strand].epoll, EPOLL_CTL_ADD, descriptor, &event) != 0)
        return plait_fail(PLAIT_ERR_OTHER, "cannot set up this rank's sleep: %s", strerror(errno));
    return PLAIT_OK;
}

int plait_progress_watch(int descriptor)
{
    return plait_progress_watch_in(descriptor, 0);
}

static void stop_strand(unsigned strand)
{
    struct strand *own = &strands[strand];
    if (own->is_started && own->alarm_clock >= 0)
        close(own->alarm_clock);
    if (own->is_started && own->epoll >= 0)
        close(own->epoll);
    *own = (struct strand){0};
    if (strand == 0)
        plait_progress.poll = poll_all;
    plait_list_init(&plait_progress.strands[strand].tasks);
}

/* A request may be tested before MPI is started. */
__attribute__((constructor)) static void clear_first_strand(void)
{
    stop_strand(0);
}

int plait_progress_start_strand(unsigned strand)
{
    struct strand *own = &strands[strand];
    stop_strand(strand);
    own->is_started = true;
    own->epoll = epoll_create1(EPOLL_CLOEXEC);
    own->alarm_clock = own->epoll < 0 ? -1 : eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return plait_progress_watch_in(own->alarm_clock, strand);
}

int plait_progress_start(bool crowded)
{
    yield_at_once = crowded || plait_param_number(PLAIT_PARAM_mpi_yield_when_idle);
    sleep_after_ns = 1000 * plait_param_number(PLAIT_PARAM_mpi_sleep_after);
    plait_progress.spins = yield_at_once ? 0 : SPINS;
    return plait_progress_start_strand(0);
}

void plait_progress_stop(void)
{
    for (unsigned strand = 0; strand < PLAIT_STRAND_LIMIT; strand++)
        stop_strand(strand);
}

bool plait_progress_run_tasks(unsigned strand)
{
    /* A task may queue itself again, or call MPI and so this function: each is taken off before it
     * runs, and the round ends after as many as there were at its start. */
    struct plait_list *tasks = &plait_progress.strands[strand].tasks;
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

static unsigned all_strands(void)
{
    return (1U << plait_strands_in_use()) - 1;
}

/* Takes a strand in which no thread of its own has polled since the last look. */
static bool borrow_if_neglected(unsigned strand)
{
    unsigned rounds =
        atomic_load_explicit(&plait_progress.strands[strand].rounds, memory_order_relaxed);
    bool neglected = rounds == visitor.rounds_seen[strand];
    visitor.rounds_seen[strand] = rounds;
    return neglected && plait_lock_borrow(strand);
}

static bool visit_others(void)
{
    bool busy = false;
    plait_each_strand (strand, all_strands()) {
        if (plait_lock_held() & 1U << strand || !borrow_if_neglected(strand))
            continue;
        busy |= plait_progress_poll_strand(strand);
        plait_lock_give_back(strand);
    }
    visitor.rounds_to_go = busy ? 0 : ROUNDS_BETWEEN_VISITS;
    return busy;
}

bool plait_progress_poll_strands(void)
{
    bool busy = false;
    plait_each_strand (strand, plait_lock_held()) {
        atomic_uint *rounds = &plait_progress.strands[strand].rounds;
        atomic_store_explicit(rounds, atomic_load_explicit(rounds, memory_order_relaxed) + 1,
                              memory_order_relaxed);
        busy |= plait_progress_poll_strand(strand);
    }
    return (visitor.rounds_to_go-- == 0 && visit_others()) || busy;
}

void plait_progress_wake_sleepers(void)
{
    plait_each_strand (strand, plait_lock_held()) {
        struct strand *own = &strands[strand];
        if (own->has_poller && !own->alarm_is_set)
            own->alarm_is_set = eventfd_write(own->alarm_clock, 1) == 0;
    }
}

static bool arm(unsigned armed)
{
    plait_each_strand (strand, armed)
        for (int i = 0; i < strands[strand].transport_count; i++) {
            const struct plait_transport *transport = strands[strand].transports[i];
            if (!(strand ? transport->strands->arm(strand) : transport->arm()))
                return false;
        }
    return true;
}

static void disarm(unsigned strand)
{
    struct strand *own = &strands[strand];
    for (int i = 0; i < own->transport_count; i++) {
        const struct plait_transport *transport = own->transports[i];
        if (strand && transport->strands->disarm)
            transport->strands->disarm(strand);
        else if (!strand && transport->disarm)
            transport->disarm();
    }
    if (own->alarm_is_set)
        eventfd_read(own->alarm_clock, &(eventfd_t){0});
    own->has_poller = own->alarm_is_set = false;
}

/* Says whether the time ran out. */
static bool doze(unsigned armed, int milliseconds)
{
    struct pollfd sets[PLAIT_STRAND_LIMIT];
    nfds_t count = 0;
    plait_each_strand (strand, armed)
        sets[count++] = (struct pollfd){.fd = strands[strand].epoll, .events = POLLIN};
    int depth = plait_lock_suspend();
    int events = count == 1 ? epoll_wait(sets[0].fd, &(struct epoll_event){0}, 1, milliseconds)
                            : poll(sets, count, milliseconds);
    plait_lock_resume(depth);
    return events == 0;
}

static unsigned borrow_for_sleep(void)
{
    unsigned borrowed = 0;
    plait_each_strand (strand, all_strands() & ~plait_lock_held()) {
        if (!borrow_if_neglected(strand))
            continue;
        if (strands[strand].has_poller)
            plait_lock_give_back(strand);
        else
            borrowed |= 1U << strand;
    }
    return borrowed;
}

static void sleep_as_poller(void)
{
    unsigned armed = plait_lock_held();
    plait_each_strand (strand, armed)
        strands[strand].has_poller = true;
    atomic_fetch_add_explicit(&plait_progress.pollers, 1, memory_order_relaxed);
    /* Senders use no fence, so one may miss the arming. The second look then finds its message. */
    if (arm(armed) && doze(armed, FIRST_SLEEP_MS) && arm(armed))
        doze(armed, armed == all_strands() ? LONG_SLEEP_MS : WARY_SLEEP_MS);
    atomic_fetch_sub_explicit(&plait_progress.pollers, 1, memory_order_relaxed);
    plait_each_strand (strand, armed)
        disarm(strand);
    if (atomic_load(&followers)) {
        atomic_fetch_add(&wakings, 1);
        syscall(SYS_futex, &wakings, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
    }
}

/* Watches the neglected strands too. */
static void sleep_for_all(void)
{
    unsigned borrowed = borrow_for_sleep();
    unsigned held = plait_lock_held();
    bool has_work = false;
    plait_each_strand (strand, borrowed)
        has_work |= plait_progress_poll_strand(strand);
    /* A task that asked for more locks has let other threads in meanwhile. */
    if (!has_work && plait_lock_held() == held)
        sleep_as_poller();
    plait_each_strand (strand, borrowed)
        plait_lock_give_back(strand);
}

/* `covered` says that pollers watch all of this thread's strands. */
static void sleep_behind_poller(bool covered)
{
    const struct timespec briefly = {.tv_nsec = FIRST_SLEEP_MS * 1000000L};
    atomic_fetch_add(&followers, 1);
    unsigned seen = atomic_load(&wakings);
    int depth = plait_lock_suspend();
    syscall(SYS_futex, &wakings, FUTEX_WAIT_PRIVATE, seen, covered ? NULL : &briefly, NULL, 0);
    atomic_fetch_sub(&followers, 1);
    plait_lock_resume(depth);
}

void plait_progress_sleep(void)
{
    unsigned held = plait_lock_held(), watched = 0;
    plait_each_strand (strand, held)
        watched |= (unsigned)strands[strand].has_poller << strand;
    if (watched)
        sleep_behind_poller(watched == held);
    else
        sleep_for_all();
    visitor.rounds_to_go = 0;
}

static void yield(void)
{
    int depth = plait_lock_is_needed() ? plait_lock_suspend() : 0;
    sched_yield();
    if (depth)
        plait_lock_resume(depth);
}

void plait_progress_attend(const struct plait_wait *wait)
{
    if (plait_progress.attend)
        plait_progress.attend(wait, plait_clock_now(), 0);
}

void plait_progress_give_way(void)
{
    /* A wait for no requests holds no strand. */
    unsigned held = plait_strands_are_several() ? plait_lock_held() : 1;
    if (held &&
        ++plait_progress.strands[__builtin_ctz(held)].tests % TESTS_BETWEEN_ATTENDANCES == 0)
        plait_progress_attend(NULL);
    if (yield_at_once || (plait_lock_is_needed() && plait_lock_is_wanted()))
        yield();
}

/* A rank that computed for a moment should not slow the exchanges that follow. */
static void grow_shy(int64_t yielded, int64_t now)
{
    int64_t span = yielded - shy_until < SLOW_YIELD_NS ? 4 * shy_ns : FIRST_SHY_NS;
    shy_ns = span < LONGEST_SHY_NS ? span : LONGEST_SHY_NS;
    shy_until = now + shy_ns;
}

void plait_progress_idle(struct plait_waiter *waiter, const struct plait_wait *wait)
{
    static const struct plait_wait unknown;
    int64_t now = plait_clock_now();
    if (plait_strands_are_several())
        visitor.rounds_to_go /= 2; /* a thread with time to spare visits sooner */
    if (waiter->idle_polls == plait_progress.spins + 1)
        waiter->idle_since = now;
    waiter->idle_polls = plait_progress.spins + 1;

    int64_t idle = now - waiter->idle_since;
    bool should_give_way = yield_at_once || idle >= SPIN_NS || plait_lock_is_wanted();
    if ((should_give_way || idle >= sleep_after_ns) && plait_progress.attend &&
        plait_progress.attend(wait ? wait : &unknown, now, idle))
        return;
    /* Beside a process that computes, a sleeper runs as soon as it is woken, but a yielder waits
     * out the other's time slice for every message. */
    if (idle >= sleep_after_ns ||
        (should_give_way && now < atomic_load_explicit(&shy_until, memory_order_relaxed))) {
        plait_progress_sleep();
        plait_trace(PLAIT_TRACE_SLEPT, 0, (struct plait_key){0, 0}, plait_clock_now() - now);
    } else if (should_give_way) {
        yield();
        int64_t after = plait_clock_now();
        if (after - now >= SLOW_YIELD_NS)
            grow_shy(now, after);
    }
}
