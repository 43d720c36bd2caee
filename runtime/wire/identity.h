/* The numbers that tell jobs and hosts apart. */
#ifndef PLAIT_RUNTIME_WIRE_IDENTITY_H
#define PLAIT_RUNTIME_WIRE_IDENTITY_H

#include <stddef.h>
#include <stdint.h>

/* Fills up to 256 bytes with unguessable ones. */
int plait_identity_random(void *out, size_t count);

/* Equal where kernel and network namespace are the same: containers share a boot id. */
uint64_t plait_identity_host(void);

#endif
