/* Error handlers, and how a fault reaches one. */
#ifndef PLAIT_COMM_ERRHANDLER_H
#define PLAIT_COMM_ERRHANDLER_H

#include <stddef.h>

#include "comm/comm.h"

/* A program's handler, as its face supplies it. `handle` is the object of the fault. */
struct plait_errhandler_callback {
    void (*call)(void *state, int handle, int *code);
    void *state;
    void (*destroy)(void *state); /* may be NULL; not called if creating the handler fails */
};

struct plait_errhandler {
    struct plait_object object;
    enum plait_kind serves;                    /* PLAIT_KIND_NONE if it suits every kind */
    struct plait_errhandler_callback callback; /* `call` is NULL for a predefined handler */
};

struct plait_file;
struct plait_session;
struct plait_win;

/* A window, a file and a session are defined above this layer. Each starts like this. */
struct plait_errhandler_owner {
    struct plait_object object;
    struct plait_errhandler *errhandler;
};

#define PLAIT_ERRHANDLER_ASSERT_PLACE(type)                                                        \
    _Static_assert(offsetof(struct type, errhandler) ==                                            \
                       offsetof(struct plait_errhandler_owner, errhandler),                        \
                   "errhandler must follow object")

int plait_errhandler_create(enum plait_kind kind, const struct plait_errhandler_callback *callback,
                            struct plait_errhandler **errhandler);

/* Refuses a handler that was made for another kind of object. NULL passes. */
int plait_errhandler_check(const struct plait_errhandler *errhandler, enum plait_kind kind);

/* Gives a registered object its handler, in place of any that it has. NULL is the default: that
 * of MPI_FILE_NULL for a file, else MPI_ERRORS_ARE_FATAL. */
int plait_errhandler_adopt(struct plait_object *owner, struct plait_errhandler *errhandler);

/* Lets go of the handler, if any, of a window, file or session that is being destroyed. */
void plait_errhandler_drop(struct plait_object *owner);

int plait_comm_create_errhandler(const struct plait_errhandler_callback *callback,
                                 struct plait_errhandler **errhandler);
int plait_comm_set_errhandler(struct plait_comm *comm, struct plait_errhandler *errhandler);
int plait_comm_get_errhandler(struct plait_comm *comm, struct plait_errhandler **errhandler);
int plait_comm_call_errhandler(struct plait_comm *comm, int errorcode);
int plait_errhandler_free(struct plait_errhandler **errhandler);

int plait_win_set_errhandler(struct plait_win *win, struct plait_errhandler *errhandler);
int plait_win_get_errhandler(struct plait_win *win, struct plait_errhandler **errhandler);
int plait_win_call_errhandler(struct plait_win *win, int errorcode);

int plait_session_set_errhandler(struct plait_session *session,
                                 struct plait_errhandler *errhandler);
int plait_session_get_errhandler(struct plait_session *session,
                                 struct plait_errhandler **errhandler);
int plait_session_call_errhandler(struct plait_session *session, int errorcode);

/* A NULL file is MPI_FILE_NULL. */
int plait_file_set_errhandler(struct plait_file *file, struct plait_errhandler *errhandler);
int plait_file_get_errhandler(struct plait_file *file, struct plait_errhandler **errhandler);
int plait_file_call_errhandler(struct plait_file *file, int errorcode);

/* What a face does with a fault, under the lock. Puts `procedure` before the description, runs the
 * handler of the blamed object, else of `comm`, else (NULL) of MPI_COMM_SELF, and returns the code.
 * While MPI is not running, the fault is fatal. */
int plait_errhandler_raise(struct plait_comm *comm, const char *procedure, int error) PLAIT_COLD;

/* The same, for a procedure whose argument is a handle, valid or not, of any kind that has a
 * handler, or is the handler itself. A bad file stands for MPI_FILE_NULL. */
int plait_errhandler_raise_on(enum plait_kind kind, int64_t handle, const char *procedure,
                              int error) PLAIT_COLD;

#endif
