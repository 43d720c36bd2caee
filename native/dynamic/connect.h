/* Joining jobs through ports, and parting them. A port name is self-contained, and holds the key
 * that lets a caller in, so it should not appear on a command line. */
#ifndef PLAIT_DYNAMIC_CONNECT_H
#define PLAIT_DYNAMIC_CONNECT_H

#include "comm/comm.h"

enum { PLAIT_PORT_NAME_ROOM = 256 }; /* for any port name, with its terminator */

/* Lets the root of an accept give up. */
struct plait_vigil {
    int (*check)(void *state); /* called at least every 50 ms; a fault ends the accept with it */
    void *state;
    int descriptor; /* `check` is also called when this is readable; or -1 */
};

int plait_port_open(struct plait_info *info, char *port_name);
int plait_port_close(const char *port_name);

/* A port for callers on this host alone. It opens no TCP port. */
int plait_port_open_here(char *port_name);

/* `port_name`, `info` and `vigil` matter at the root only. The root's fault goes to all ranks. */
int plait_comm_accept(const char *port_name, struct plait_info *info, int root,
                      struct plait_comm *comm, struct plait_comm **newcomm);
int plait_comm_accept_watching(const char *port_name, const struct plait_vigil *vigil, int root,
                               struct plait_comm *comm, struct plait_comm **newcomm);
int plait_comm_connect(const char *port_name, struct plait_info *info, int root,
                       struct plait_comm *comm, struct plait_comm **newcomm);
int plait_comm_join(int fd, struct plait_comm **intercomm);

/* Frees the communicator even if it returns MPI_ERR_PROC_ABORTED. */
int plait_comm_disconnect(struct plait_comm **comm);

/* Closes the ports that are still open. */
void plait_ports_stop(void);

#endif
