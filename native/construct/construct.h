/* Making communicators. One member mints the new context and sends it to the others. */
#ifndef PLAIT_CONSTRUCT_CONSTRUCT_H
#define PLAIT_CONSTRUCT_CONSTRUCT_H

#include "comm/comm.h"

int plait_comm_dup(struct plait_comm *comm, struct plait_comm **newcomm);
int plait_comm_dup_with_info(struct plait_comm *comm, struct plait_info *info,
                             struct plait_comm **newcomm);

/* A duplicate for a service's own traffic, without the attributes, hints and topology. The caller
 * gets a reference and no handle, so it ends with plait_object_release. */
int plait_comm_dup_private(struct plait_comm *comm, struct plait_comm **newcomm);

/* `newcomm` is written during the call. */
int plait_comm_idup(struct plait_comm *comm, struct plait_comm **newcomm, int *request);
int plait_comm_idup_with_info(struct plait_comm *comm, struct plait_info *info,
                              struct plait_comm **newcomm, int *request);

int plait_comm_create(struct plait_comm *comm, struct plait_group *group,
                      struct plait_comm **newcomm);
int plait_comm_create_group(struct plait_comm *comm, struct plait_group *group, int tag,
                            struct plait_comm **newcomm);
int plait_comm_split(struct plait_comm *comm, int color, int key, struct plait_comm **newcomm);
int plait_comm_split_type(struct plait_comm *comm, int split_type, int key, struct plait_info *info,
                          struct plait_comm **newcomm);

/* `peer_comm` matters at the local leader only: it is NULL if its handle is not valid. */
int plait_intercomm_create(struct plait_comm *local_comm, int local_leader,
                           struct plait_comm *peer_comm, int remote_leader, int tag,
                           struct plait_comm **newintercomm);
int plait_intercomm_merge(struct plait_comm *intercomm, int high, struct plait_comm **newintracomm);

#endif
