/* A listening socket on each chosen address, and on no other. */
#ifndef PLAIT_TRANSPORT_TCP_LISTEN_H
#define PLAIT_TRANSPORT_TCP_LISTEN_H

/* Fills in the interfaces, their speeds and the address in `plait_tcp`. */
int plait_tcp_listen(void);
void plait_tcp_stop_listening(void);

/* A socket that does not block and sends at once, or -1. */
int plait_tcp_socket(int version);

#endif
