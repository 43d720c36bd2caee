#include "transport/tcp/keeper.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "transport/tcp/call.h"

enum { MILLISECOND = 1000000, CALLING_MS = 50, RESTING_MS = 1000 };

static struct {
    int epoll, alarm;
    pthread_t thread;
    bool running, stopping;
    int64_t next_check;
} keeper = {.epoll = -1, .alarm = -1};

bool plait_tcp_keeper_watch(int socket, uint32_t events, struct plait_tcp_watch *watch)
{
    struct epoll_event event = {.events = events | EPOLLONESHOT, .data.ptr = watch};
    return epoll_ctl(keeper.epoll, EPOLL_CTL_MOD, socket, &event) == 0 ||
           epoll_ctl(keeper.epoll, EPOLL_CTL_ADD, socket, &event) == 0;
}

void plait_tcp_keeper_close(int socket)
{
    epoll_ctl(keeper.epoll, EPOLL_CTL_DEL, socket, NULL);
    close(socket);
}

void plait_tcp_keeper_wake(void)
{
    eventfd_write(keeper.alarm, 1);
}

static void silence(struct plait_tcp_watch *watch)
{
    eventfd_read(keeper.alarm, &(eventfd_t){0});
    plait_tcp_keeper_watch(keeper.alarm, EPOLLIN, watch);
}

/* Says whether any links are still leaving. */
static bool see_off_guests(void)
{
    plait_list_each (member, &plait_tcp.leaving) {
        struct plait_tcp_link *link = plait_container_of(member, struct plait_tcp_link, in_leaving);
        if (!plait_tcp_link_has_left(link))
            continue;
        plait_list_remove(member);
        plait_tcp_calls_cancel(link);
        plait_tcp_link_destroy(link);
    }
    return !plait_list_is_empty(&plait_tcp.leaving);
}

/* Returns the milliseconds until the next look. */
static int look_round(void)
{
    int64_t now = plait_clock_now();
    if (now >= keeper.next_check) {
        plait_list_each (member, &plait_tcp.links)
            plait_tcp_link_check(plait_container_of(member, struct plait_tcp_link, in_all), now);
        keeper.next_check = now + RESTING_MS * (int64_t)MILLISECOND;
    }
    bool leaving = see_off_guests();
    return plait_tcp_calls_advance(now) || leaving
               ? CALLING_MS
               : (int)((keeper.next_check - now) / MILLISECOND) + 1;
}

static void *keep(void *unused)
{
    plait_tcp_lock_all();
    while (!keeper.stopping) {
        int milliseconds = look_round();
        plait_tcp_unlock_all();
        /* One at a time, since handling one may free what another points to. */
        struct epoll_event event;
        int count = epoll_wait(keeper.epoll, &event, 1, milliseconds);
        plait_tcp_lock_all();
        if (count == 1) {
            struct plait_tcp_watch *watch = event.data.ptr;
            watch->ready(watch);
        }
    }
    plait_tcp_unlock_all();
    return unused;
}

int plait_tcp_keeper_prepare(void)
{
    static struct plait_tcp_watch alarm = {silence};
    keeper.epoll = epoll_create1(EPOLL_CLOEXEC);
    keeper.alarm = keeper.epoll < 0 ? -1 : eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (keeper.alarm < 0 || !plait_tcp_keeper_watch(keeper.alarm, EPOLLIN, &alarm))
        return plait_fail(PLAIT_ERR_OTHER, "cannot set up TCP: %s", strerror(errno));
    return PLAIT_OK;
}

int plait_tcp_keeper_start(void)
{
    /* The program's signals are for its own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&keeper.thread, NULL, keep, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        return plait_fail(PLAIT_ERR_OTHER, "cannot start a thread for TCP: %s; see ulimit -u",
                          strerror(error));
    pthread_setname_np(keeper.thread, "plait-tcp");
    keeper.running = true;
    return PLAIT_OK;
}

void plait_tcp_keeper_stop(void)
{
    if (keeper.running) {
        plait_tcp_lock_all();
        keeper.stopping = true;
        plait_tcp_unlock_all();
        plait_tcp_keeper_wake();
        pthread_join(keeper.thread, NULL);
    }
    if (keeper.alarm >= 0)
        close(keeper.alarm);
    if (keeper.epoll >= 0)
        close(keeper.epoll);
    keeper.epoll = keeper.alarm = -1;
    keeper.running = keeper.stopping = false;
}
