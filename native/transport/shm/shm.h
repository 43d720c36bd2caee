#ifndef PLAIT_TRANSPORT_SHM_SHM_H
#define PLAIT_TRANSPORT_SHM_SHM_H

#include "transport/transport.h"

extern const struct plait_transport plait_transport_shm;

#endif
