/* The thread that looks after links while the program computes. It holds the lock when awake. */
#ifndef PLAIT_TRANSPORT_TCP_KEEPER_H
#define PLAIT_TRANSPORT_TCP_KEEPER_H

#include "transport/tcp/link.h"

/* Descriptors may be watched between the first two. `stop` undoes both, or either. */
int plait_tcp_keeper_prepare(void);
int plait_tcp_keeper_start(void);
void plait_tcp_keeper_stop(void);

/* Asks for one call of `watch->ready`, when the socket has one of the epoll events. */
bool plait_tcp_keeper_watch(int socket, uint32_t events, struct plait_tcp_watch *watch);

/* Closes a socket that may be watched, and that a forked child may keep open. */
void plait_tcp_keeper_close(int socket);

/* Makes it look at its calls and links now. */
void plait_tcp_keeper_wake(void);

#endif
