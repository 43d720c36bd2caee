/* The event loop of mpirun or a daemon, with its signals and the ends of its children. */
#ifndef PLAIT_RUNTIME_DAEMON_LOOP_H
#define PLAIT_RUNTIME_DAEMON_LOOP_H

#include <event2/event.h>
#include <stdbool.h>
#include <sys/types.h>

struct plait_loop {
    void (*signalled)(void *state, int number);
    void (*reaped)(void *state, pid_t pid, int wait_status); /* or stopped */
    void *state;

    struct event_base *base;
    struct event *signals;
};

/* Set the first three members first. */
int plait_loop_open(struct plait_loop *loop);
void plait_loop_close(struct plait_loop *loop);

/* Handles the events that are due, after waiting for one unless the caller is `busy`. */
void plait_loop_turn(struct plait_loop *loop, bool busy);

bool plait_signal_is_ending(int number);

#endif
