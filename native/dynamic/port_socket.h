/* Sockets between the roots of two groups that are being joined. */
#ifndef PLAIT_DYNAMIC_PORT_SOCKET_H
#define PLAIT_DYNAMIC_PORT_SOCKET_H

#include <poll.h>

#include "construct/introduce.h"
#include "dynamic/port_name.h"

/* A connection on which the two sides have yet to prove the key. */
struct plait_port_call {
    int socket;
    struct plait_port_word last, next;
    size_t received; /* of `next` */
};

/* Each is false if the call is of no use any more. A word that has been heard becomes `last`. */
bool plait_port_call_speak(struct plait_port_call *call, const struct plait_port_name *name);
bool plait_port_call_hear(struct plait_port_call *call, const struct plait_port_name *name);

/* Makes the kernel notice a host that has fallen silent. */
void plait_port_socket_keep_alive(int socket);

/* Closes a socket that a forked child may have too. */
void plait_port_socket_close(int socket);

/* Makes progress, then waits without the engine's lock, for 50 ms at most and less the more
 * recently there was any. `*idle` starts at 0. */
void plait_port_socket_wait(struct pollfd *sockets, int count, int *idle);

struct plait_socket_line {
    struct plait_line line;
    int socket;
};

/* A trade fails with MPI_ERR_PROC_ABORTED if the other end has gone. */
struct plait_socket_line plait_socket_line(int socket);

/* These give a connection on which both sides have proved the key. A deadline of 0 is none. */
int plait_port_answer(const char *port_name, int64_t deadline, const struct plait_vigil *vigil,
                      int *socket);
int plait_port_dial(const char *port_name, int64_t deadline, int *socket);

#endif
