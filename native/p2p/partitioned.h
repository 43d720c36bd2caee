/* Partitioned communication. Each of the sender's partitions is a message that leaves when it is
 * marked ready, whether or not the receiver has started. The receiver may divide the same bytes
 * differently. */
#ifndef PLAIT_P2P_PARTITIONED_H
#define PLAIT_P2P_PARTITIONED_H

#include "comm/comm.h"
#include "layout/view.h"

/* The view's count is that of one partition. `info` may be NULL. */
int plait_partitioned_send_init(const struct plait_view *view, int partitions, int dest, int tag,
                                struct plait_comm *comm, struct plait_info *info, int *request);
int plait_partitioned_recv_init(const struct plait_view *view, int partitions, int source, int tag,
                                struct plait_comm *comm, struct plait_info *info, int *request);

/* If one of the partitions is refused, none is marked. */
int plait_partitioned_ready(int partition, int request);
int plait_partitioned_ready_range(int partition_low, int partition_high, int request);
int plait_partitioned_ready_list(int length, const int *array_of_partitions, int request);

int plait_partitioned_arrived(int request, int partition, int *flag);

#endif
