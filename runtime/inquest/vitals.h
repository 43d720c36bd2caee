/* What the kernel says of a rank, for when the rank itself says nothing. */
#ifndef PLAIT_RUNTIME_INQUEST_VITALS_H
#define PLAIT_RUNTIME_INQUEST_VITALS_H

#include <stdbool.h>
#include <sys/types.h>

/* "is computing", say. */
const char *plait_vitals_describe(pid_t pid);

/* Whether the kernel is still taking it apart, which is slow with RDMA queues and pinned pages. */
bool plait_vitals_is_dying(pid_t pid);

#endif
