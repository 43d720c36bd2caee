/* Lists of hosts as they pass between a pool and its tenants. */
#ifndef PLAIT_RUNTIME_POOL_OFFER_H
#define PLAIT_RUNTIME_POOL_OFFER_H

#include "runtime/place/place.h"
#include "runtime/tree/writer.h"

/* What a job with that map takes of each of its hosts. `out` starts zeroed. */
void plait_offer_describe(const struct plait_hosts *hosts, const struct plait_map *map,
                          struct plait_hosts *out);

void plait_offer_write(const struct plait_hosts *hosts, struct plait_writer *out);

/* `out` starts zeroed. Release it after a failure too. */
bool plait_offer_read(const struct plait_message *message, struct plait_hosts *out);

/* For lists that own their `bound` sets, as all of these do. It leaves the list zeroed. */
void plait_offer_release(struct plait_hosts *hosts);

/* Adds processors, which may be NULL, to a host's `bound`. */
void plait_offer_bind(struct plait_host *host, hwloc_const_cpuset_t processors);

#endif
