/* Starting and ending MPI in the world model. */
#ifndef PLAIT_DYNAMIC_WORLD_H
#define PLAIT_DYNAMIC_WORLD_H

#include "comm/comm.h"

/* `argc` and `argv` are not used, and may be NULL. Every thread level is provided as asked. */
int plait_world_init(int *argc, char ***argv);
int plait_world_init_thread(int *argc, char ***argv, int required, int *provided);
int plait_world_finalize(void);

/* These two need no lock. */
int plait_world_initialized(int *flag);
int plait_world_finalized(int *flag);

int plait_world_query_thread(int *provided);
int plait_world_is_thread_main(int *flag);

/* Ends the whole job, whatever `comm` is: it may be NULL. Needs no lock. */
int plait_world_abort(struct plait_comm *comm, int errorcode);

int plait_comm_get_parent(struct plait_comm **parent);

#endif
