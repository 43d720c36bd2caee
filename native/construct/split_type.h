#ifndef PLAIT_CONSTRUCT_SPLIT_TYPE_H
#define PLAIT_CONSTRUCT_SPLIT_TYPE_H

#include "comm/comm.h"

/* MPI_Comm_split with a colour of 64 bits. */
int plait_comm_split_by(struct plait_comm *comm, bool joins, uint64_t color, int key,
                        struct plait_comm **newcomm);

int plait_hardware_get_info(struct plait_info **hw_info);

#endif
