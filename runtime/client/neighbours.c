#include "runtime/client/neighbours.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/error.h"
#include "runtime/client/store.h"
#include "runtime/wire/identity.h"
#include "runtime/wire/link.h"

enum {
    SPARE_SEATS = 16,          /* for callers that are not ranks */
    GRACE_MILLISECONDS = 2000, /* in which a launcher that knows the cause can end the job */
    NOBODY = -1,
};

struct seat {
    struct plait_link link;
    int rank;         /* NOBODY until the caller has shown the secret */
    uint64_t arrival; /* 0 for a free seat */
};

static int listener = -1, stop_bell = -1;
static struct seat *seats;
static struct pollfd *wishes; /* one for each seat, and one more */
static int seat_count;
static pthread_t watcher;
static bool watching;

static void close_once(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static void vacate(struct seat *seat)
{
    close_once(&seat->link.socket);
    seat->link.count = 0;
    seat->rank = NOBODY;
    seat->arrival = 0;
}

static int refuse(const char *action)
{
    return plait_fail(PLAIT_ERR_OTHER, "cannot %s for the ranks of this host: %s", action,
                      strerror(errno));
}

int plait_neighbours_listen(struct plait_contact *own)
{
    int error = plait_identity_random(&own->address, sizeof own->address);
    if (!error)
        error = plait_identity_random(own->secret, sizeof own->secret);
    if (error)
        return error;
    listener = plait_link_listen(own->address);
    return listener < 0 ? refuse("open a socket") : PLAIT_OK;
}

static int make_seats(int count)
{
    seats = calloc((size_t)count, sizeof *seats);
    wishes = calloc((size_t)count + 1, sizeof *wishes);
    if (!seats || !wishes)
        return refuse("allocate memory");
    for (seat_count = 0; seat_count < count; seat_count++) {
        seats[seat_count].link.socket = -1;
        seats[seat_count].rank = NOBODY;
    }
    return PLAIT_OK;
}

/* Waits for the seats and for `other`, and tells whether that one is ready. */
static bool await(int other, int milliseconds)
{
    for (int i = 0; i <= seat_count; i++)
        wishes[i] = (struct pollfd){i < seat_count ? seats[i].link.socket : other, POLLIN, 0};
    return poll(wishes, (nfds_t)seat_count + 1, milliseconds) > 0 && wishes[seat_count].revents;
}

/* If no seat is free, the caller that has been silent for longest loses its own. */
static int seat_caller(void)
{
    static uint64_t arrivals;
    int caller = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (caller < 0)
        return errno == EAGAIN || errno == ECONNABORTED ? PLAIT_OK : refuse("accept a connection");
    struct seat *oldest = NULL;
    for (struct seat *seat = seats; seat < seats + seat_count; seat++)
        if (seat->rank == NOBODY && (!oldest || seat->arrival < oldest->arrival))
            oldest = seat;
    if (!oldest || plait_link_peer(caller) < 0) {
        close(caller);
        return PLAIT_OK;
    }
    vacate(oldest);
    oldest->link.socket = caller;
    oldest->arrival = ++arrivals;
    return PLAIT_OK;
}

static bool is_seated(int rank)
{
    for (int i = 0; i < seat_count; i++)
        if (seats[i].rank == rank)
            return true;
    return false;
}

/* The first of the ranks after the leader that has not come, or NOBODY. */
static int first_missing(const int *ranks, int count, int *known)
{
    while (*known < count && is_seated(ranks[*known]))
        ++*known;
    return *known < count ? ranks[*known] : NOBODY;
}

static int hear_caller(struct seat *seat, const struct plait_contact *own)
{
    struct plait_frame hello;
    enum plait_decoded result = plait_link_receive(&seat->link, &hello, NULL);
    if (result == PLAIT_DECODED_PART)
        return PLAIT_OK;
    if (seat->rank != NOBODY)
        return plait_fail(PLAIT_ERR_OTHER, "rank %d on this host ended in MPI_Init", seat->rank);
    if (result == PLAIT_DECODED_FRAME && hello.type == PLAIT_FRAME_HELLO && hello.rank >= 0 &&
        plait_secret_equal(own->secret, hello.secret) && !is_seated(hello.rank))
        seat->rank = hello.rank;
    else
        vacate(seat);
    return PLAIT_OK;
}

static int gather(const struct plait_contact *own, const int *ranks, int count)
{
    int64_t deadline = plait_store_deadline();
    int known = 1, missing, error = PLAIT_OK;
    while (!error && (missing = first_missing(ranks, count, &known)) != NOBODY) {
        int left = plait_store_milliseconds(deadline);
        if (!left) {
            char awaited[64];
            snprintf(awaited, sizeof awaited, "rank %d to fetch the shared memory", missing);
            return plait_store_give_up(awaited);
        }
        bool called = await(listener, left);
        for (int i = 0; i < seat_count && !error; i++)
            if (wishes[i].revents)
                error = hear_caller(&seats[i], own);
        if (called && !error)
            error = seat_caller();
    }
    return error;
}

/* The launcher may have bound each rank, so it is the processors of all together that count. */
static bool is_crowded(int count)
{
    cpu_set_t all, one;
    if (sched_getaffinity(0, sizeof all, &all) != 0)
        return count > sysconf(_SC_NPROCESSORS_ONLN);
    for (int i = 0; i < seat_count; i++) {
        pid_t process = seats[i].rank == NOBODY ? -1 : plait_link_peer(seats[i].link.socket);
        if (process > 0 && sched_getaffinity(process, sizeof one, &one) == 0)
            CPU_OR(&all, &all, &one);
    }
    return count > CPU_COUNT(&all);
}

static int lead(const struct plait_contact *own, const int *ranks, struct plait_job *job,
                int *shared_memory)
{
    *shared_memory = memfd_create("plait", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (*shared_memory < 0)
        return refuse("make shared memory");
    int error = make_seats(job->local_size + SPARE_SEATS);
    if (!error)
        error = gather(own, ranks, job->local_size);
    if (error)
        return error;
    job->crowded = is_crowded(job->local_size);
    const struct plait_frame welcome = {.type = PLAIT_FRAME_WELCOME, .crowded = job->crowded};
    for (int i = 0; i < seat_count; i++) {
        if (seats[i].rank == NOBODY)
            vacate(&seats[i]);
        else if (!plait_link_send(seats[i].link.socket, &welcome, *shared_memory))
            return refuse("hand over the shared memory");
    }
    return PLAIT_OK;
}

static int follow(const struct plait_contact *leader, struct plait_job *job, int *shared_memory)
{
    int error = make_seats(1);
    if (error)
        return error;
    struct plait_link *link = &seats->link;
    seats->rank = leader->rank;
    link->socket = plait_link_connect(leader->address);
    if (link->socket < 0 || plait_link_peer(link->socket) < 0)
        return plait_fail(PLAIT_ERR_OTHER,
                          "cannot reach rank %d on this host: it has ended, or runs as another "
                          "user or in another network namespace",
                          leader->rank);
    struct plait_frame frame = {.type = PLAIT_FRAME_HELLO, .rank = (int)job->self.name.rank};
    memcpy(frame.secret, leader->secret, sizeof frame.secret);
    bool sent = plait_link_send(link->socket, &frame, -1);

    int64_t deadline = plait_store_deadline();
    struct pollfd wish = {.fd = link->socket, .events = POLLIN};
    if (sent && TEMP_FAILURE_RETRY(poll(&wish, 1, plait_store_milliseconds(deadline))) == 0)
        return plait_store_give_up("the shared memory of this host");
    if (!sent || plait_link_receive(link, &frame, shared_memory) != PLAIT_DECODED_FRAME ||
        frame.type != PLAIT_FRAME_WELCOME)
        return plait_fail(PLAIT_ERR_OTHER, "rank %d on this host ended in MPI_Init", leader->rank);
    if (*shared_memory < 0)
        return plait_fail(PLAIT_ERR_OTHER, "no descriptor is free for the job's shared memory; "
                                           "raise the limit with ulimit -n");
    job->crowded = frame.crowded != 0;
    return PLAIT_OK;
}

static bool has_died(struct seat *seat)
{
    struct plait_frame frame;
    enum plait_decoded result = plait_link_receive(&seat->link, &frame, NULL);
    if (result == PLAIT_DECODED_FRAME)
        vacate(seat);
    return result != PLAIT_DECODED_FRAME && result != PLAIT_DECODED_PART;
}

/* Without --kill-on-bad-exit, srun would let the others wait for a dead rank for ever. */
static void *watch(void *unused)
{
    while (!await(stop_bell, -1)) {
        for (int i = 0; i < seat_count; i++) {
            if (!wishes[i].revents || !has_died(&seats[i]))
                continue;
            if (poll(&wishes[seat_count], 1, GRACE_MILLISECONDS) > 0)
                return unused;
            char cause[100];
            snprintf(cause, sizeof cause, "lost rank %d, which ended without calling MPI_Finalize",
                     seats[i].rank);
            plait_client_abort(1, cause);
        }
    }
    return unused;
}

/* Also in a forked child, which is not the rank and must not hide the rank's end. */
static void disconnect(void)
{
    for (int i = 0; i < seat_count; i++)
        vacate(&seats[i]);
    close_once(&stop_bell);
    watching = false;
}

static int start_watching(void)
{
    stop_bell = eventfd(0, EFD_CLOEXEC);
    if (stop_bell < 0)
        return refuse("open an eventfd");
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int cause = pthread_create(&watcher, NULL, watch, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    watching = cause == 0;
    pthread_atfork(NULL, NULL, disconnect);
    errno = cause;
    return watching ? PLAIT_OK : refuse("start a thread");
}

int plait_neighbours_meet(const struct plait_contact *leader, const int *ranks,
                          struct plait_job *job, int *shared_memory)
{
    *shared_memory = -1;
    int error = job->self.local_rank == 0 ? lead(leader, ranks, job, shared_memory)
                                          : follow(leader, job, shared_memory);
    close_once(&listener);
    return error || job->local_size == 1 ? error : start_watching();
}

void plait_neighbours_leave(void)
{
    if (watching) {
        eventfd_write(stop_bell, 1);
        pthread_join(watcher, NULL);
    }
    const struct plait_frame finish = {.type = PLAIT_FRAME_FINISH};
    for (int i = 0; i < seat_count; i++)
        if (seats[i].rank != NOBODY)
            plait_link_send(seats[i].link.socket, &finish, -1);
    disconnect();
}
