/* One head's side of the talk with a pool; pool.h describes it. */
#ifndef PLAIT_RUNTIME_POOL_TENANT_H
#define PLAIT_RUNTIME_POOL_TENANT_H

#include "runtime/pool/demand.h"
#include "runtime/pool/pool.h"

struct plait_tenant;

/* `hear` gets each OUTCOME, FAILURE and DISMISS. It runs the loop meanwhile, and returns NULL after
 * describing a fault. */
struct plait_tenant *plait_tenant_join(struct event_base *loop, const char *address,
                                       plait_pool_hear *hear, void *state);
void plait_tenant_leave(struct plait_tenant *tenant);
void plait_tenant_destroy(struct plait_tenant *tenant);

int plait_tenant_ask(struct plait_tenant *tenant, const struct plait_message *errand);

/* Makes the job known, lists its hosts and gives its number. It runs the loop meanwhile. */
int plait_tenant_enrol(struct plait_tenant *tenant, struct plait_demand *demand,
                       struct plait_hosts *hosts, int *number);

/* Call it in each turn of the loop until the slots are granted. From then on, placing the job on
 * `hosts` gives the map that was booked. */
int plait_tenant_book(struct plait_tenant *tenant, struct plait_hosts *hosts, bool *granted);

/* The slots of the whole pool, but at least `size`. */
int plait_tenant_universe(const struct plait_tenant *tenant, int size);

/* Whether the pool has a standing daemon on each of those hosts; and has one start the job's. */
bool plait_tenant_has_daemons(const struct plait_tenant *tenant, const struct plait_hosts *hosts);
void plait_tenant_start(struct plait_tenant *tenant, const struct plait_host *host,
                        const struct plait_ticket *ticket);

#endif
