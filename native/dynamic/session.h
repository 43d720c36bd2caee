/* Starting and ending MPI in the sessions model. */
#ifndef PLAIT_DYNAMIC_SESSION_H
#define PLAIT_DYNAMIC_SESSION_H

#include "comm/comm.h"

struct plait_session {
    struct plait_object object;
    struct plait_errhandler *errhandler;
    int thread_level;
};

/* Each `info` that is read may be NULL, and so may `errhandler`, for MPI_ERRORS_ARE_FATAL. Neither
 * call waits for another rank, except for messages that it has yet to receive. */
int plait_session_init(struct plait_info *info, struct plait_errhandler *errhandler,
                       struct plait_session **session);
int plait_session_finalize(struct plait_session **session);

int plait_session_get_info(struct plait_session *session, struct plait_info **info_used);

int plait_session_get_num_psets(struct plait_session *session, struct plait_info *info,
                                int *npset_names);
/* `*pset_len` counts the final NUL. If it is 0, only it is set. */
int plait_session_get_nth_pset(struct plait_session *session, struct plait_info *info, int n,
                               int *pset_len, char *pset_name);
int plait_session_get_pset_info(struct plait_session *session, const char *pset_name,
                                struct plait_info **info);
int plait_group_from_session_pset(struct plait_session *session, const char *pset_name,
                                  struct plait_group **newgroup);

/* As those of a communicator, in p2p/pool.h. */
int plait_session_attach_buffer(struct plait_session *session, void *buffer, int64_t size);
int plait_session_detach_buffer(struct plait_session *session, void *buffer_addr, int64_t *size);
int plait_session_flush_buffer(struct plait_session *session);
int plait_session_iflush_buffer(struct plait_session *session, int *request);

#endif
