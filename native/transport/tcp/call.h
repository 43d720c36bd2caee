/* A call is a connection that is not yet a lane. The caller of each function holds the lock. */
#ifndef PLAIT_TRANSPORT_TCP_CALL_H
#define PLAIT_TRANSPORT_TCP_CALL_H

#include "transport/tcp/link.h"

/* A peer that has died is for the launcher to report. It gets this long to end the job. */
#define PLAIT_TCP_GRACE (3 * PLAIT_TCP_SECOND)

/* The attempt to open a link. */
struct plait_tcp_dial {
    struct plait_tcp_link *link;
    uint8_t secret[PLAIT_TCP_SECRET];
    struct plait_tcp_routes routes;
    int outcomes[PLAIT_INTERFACE_LIMIT]; /* of the routes: 0 before the first try */
    int64_t started, retry_at;
    struct plait_list in_dials;
};

/* Has the keeper open a link, whose `dial` has its secret and routes. */
void plait_tcp_call(struct plait_tcp_link *link);

/* Takes over a socket that a listener has accepted. */
void plait_tcp_answer(int socket);

/* Hangs up on the oldest caller that has proved nothing. False if there is none. */
bool plait_tcp_drop_stranger(void);

/* Starts the calls that are due and ends those that are overdue. Says whether any are left. */
bool plait_tcp_calls_advance(int64_t now);

/* Ends the calls that a link has made. */
void plait_tcp_calls_cancel(const struct plait_tcp_link *link);

void plait_tcp_calls_stop(void);

#endif
