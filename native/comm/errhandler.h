/* Error handlers, and how a fault reaches one. */
#ifndef PLAIT_COMM_ERRHANDLER_H
#define PLAIT_COMM_ERRHANDLER_H

#include "comm/comm.h"

/* A program's handler, as its face supplies it. `handle` is the communicator. */
struct plait_errhandler_callback {
    void (*call)(void *state, int handle, int *code);
    void *state;
    void (*destroy)(void *state); /* may be NULL; not called if creating the handler fails */
};

struct plait_errhandler {
    struct plait_object object;
    struct plait_errhandler_callback callback; /* `call` is NULL for a predefined handler */
};

int plait_comm_create_errhandler(const struct plait_errhandler_callback *callback,
                                 struct plait_errhandler **errhandler);
int plait_comm_set_errhandler(struct plait_comm *comm, struct plait_errhandler *errhandler);
int plait_comm_get_errhandler(struct plait_comm *comm, struct plait_errhandler **errhandler);
int plait_comm_call_errhandler(struct plait_comm *comm, int errorcode);
int plait_errhandler_free(struct plait_errhandler **errhandler);

/* What a face does with a fault, under the lock. Puts `procedure` before the description, runs the
 * handler of the blamed object, else of `comm`, else (NULL) of MPI_COMM_SELF, and returns the code.
 * While MPI is not running, the fault is fatal. */
int plait_errhandler_raise(struct plait_comm *comm, const char *procedure, int error) PLAIT_COLD;

#endif
