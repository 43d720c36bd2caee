#ifndef PLAIT_TRANSPORT_TCP_TCP_H
#define PLAIT_TRANSPORT_TCP_TCP_H

#include "transport/transport.h"

extern const struct plait_transport plait_transport_tcp;

#endif
