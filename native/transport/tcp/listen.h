/* A listening socket on each chosen address, and on no other. */
#ifndef PLAIT_TRANSPORT_TCP_LISTEN_H
#define PLAIT_TRANSPORT_TCP_LISTEN_H

#include "base/interface.h"

/* Fills in the interfaces, their speeds and the address in `plait_tcp`. */
int plait_tcp_listen(void);
void plait_tcp_stop_listening(void);

/* Listens on a port that the parameters allow, trying them from the one of that index on. `*socket`
 * is -1 if the address cannot be used yet. */
int plait_tcp_listen_at(const struct plait_interface *interface, int index, int *socket, int *port);

/* A socket that does not block and sends at once, or -1. */
int plait_tcp_socket(int version);

#endif
