#ifndef PLAIT_TRANSPORT_SELF_SELF_H
#define PLAIT_TRANSPORT_SELF_SELF_H

#include "transport/transport.h"

extern const struct plait_transport plait_transport_self;

#endif
