/* A running ssh, srun or qrsh. What it prints is kept, to tell why a daemon did not come. */
#ifndef PLAIT_RUNTIME_TREE_AGENT_H
#define PLAIT_RUNTIME_TREE_AGENT_H

#include <event2/event.h>

#include "runtime/process/process.h"
#include "runtime/tree/ticket.h"

struct plait_agent {
    void (*echo)(void *state, const char *line); /* may be NULL */
    void *state;

    char *name;
    pid_t pid; /* 0 once it has ended */
    struct plait_tether tether;
    struct event *readable;
    char line[1024], said[1024]; /* the unfinished line, and the last lines before it */
    size_t length;
};

/* Of `agent`, only `echo` and `state` are set. Release it after a failure too. */
int plait_agent_start(struct plait_agent *agent, struct event_base *loop,
                      const struct plait_app *command, const struct plait_ticket *ticket);

/* Kills it if it still runs. */
void plait_agent_release(struct plait_agent *agent);

void plait_agent_reaped(struct plait_agent *agent);
void plait_agent_signal(struct plait_agent *agent, int number);

/* Its last lines, joined into one. */
const char *plait_agent_last_words(struct plait_agent *agent);

#endif
