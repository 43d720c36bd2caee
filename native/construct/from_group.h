/* Communicators that have no parent. */
#ifndef PLAIT_CONSTRUCT_FROM_GROUP_H
#define PLAIT_CONSTRUCT_FROM_GROUP_H

#include "comm/comm.h"

/* `info` may be NULL, and so may `errhandler`, for MPI_ERRORS_ARE_FATAL. */
int plait_comm_create_from_group(struct plait_group *group, const char *stringtag,
                                 struct plait_info *info, struct plait_errhandler *errhandler,
                                 struct plait_comm **newcomm);

/* `remote_group` matters at the local leader only: it is NULL if its handle is not valid. */
int plait_intercomm_create_from_groups(struct plait_group *local_group, int local_leader,
                                       struct plait_group *remote_group, int remote_leader,
                                       const char *stringtag, struct plait_info *info,
                                       struct plait_errhandler *errhandler,
                                       struct plait_comm **newintercomm);

#endif
