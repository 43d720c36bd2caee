/* A process that no mpirun started gets one at its first errand: its keeper. */
#ifndef PLAIT_RUNTIME_CLIENT_KEEPER_H
#define PLAIT_RUNTIME_CLIENT_KEEPER_H

#include <stdbool.h>

bool plait_keeper_is_running(void);

/* Hands over the socket of an errand. */
int plait_keeper_pass(int socket);

/* Lets it end, which it does once the jobs that it has started have. */
void plait_keeper_dismiss(void);

#endif
