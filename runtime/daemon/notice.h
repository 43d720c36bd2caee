/* Lines from the ranks' library. One that many ranks send is printed once, with their number. */
#ifndef PLAIT_RUNTIME_DAEMON_NOTICE_H
#define PLAIT_RUNTIME_DAEMON_NOTICE_H

#include "runtime/daemon/output.h"

struct plait_notices {
    struct event_base *loop;
    struct plait_output *output;

    struct event *timer;
    struct plait_notice *members;
    size_t count;
};

void plait_notices_add(struct plait_notices *notices, const char *host, int rank, const char *text);

/* Prints what is still held, and how often a line came again after it was printed. */
void plait_notices_finish(struct plait_notices *notices);

#endif
