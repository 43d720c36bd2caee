/* Hosts that several jobs share. A pool runs no job: it counts slots, and keeps service names.
 *
 * The head of each job is a tenant. It enrols and gets an offer, which tells what is free; places
 * its job, and books that. The pool grants a booking if nothing has changed since the offer, and
 * else makes a new one. A tenant whose job does not fit waits, and gets an offer after each change,
 * the oldest tenant first. Slots and names are given back when the tenant's cord closes. */
#ifndef PLAIT_RUNTIME_POOL_POOL_H
#define PLAIT_RUNTIME_POOL_POOL_H

#include "runtime/place/place.h"
#include "runtime/tree/cord.h"
#include "runtime/tree/ticket.h"

/* Starts the address of a pool on this host. That of a virtual machine is a ticket. */
#define PLAIT_POOL_LOCAL '@'

enum plait_tenant_kind { PLAIT_TENANT_VISITOR, PLAIT_TENANT_SUBMITTED, PLAIT_TENANT_SPAWNED };

struct plait_pool;

typedef void plait_pool_hear(void *state, const struct plait_message *message);

/* The pool of a job and those that it spawns. `hear` gets the outcomes of plait_pool_ask. Returns
 * NULL after describing a fault. */
struct plait_pool *plait_pool_found(struct event_base *loop, const struct plait_hosts *hosts,
                                    const struct plait_map *map, plait_pool_hear *hear,
                                    void *state);

/* The pool of a virtual machine. `hear` gets each START, and the errand STOP. Likewise. */
struct plait_pool *plait_pool_open(struct event_base *loop, const struct plait_hosts *hosts,
                                   plait_pool_hear *hear, void *state);
void plait_pool_destroy(struct plait_pool *pool);

const char *plait_pool_address(const struct plait_pool *pool);

/* For the founding job. */
void plait_pool_ask(struct plait_pool *pool, const struct plait_message *errand);
void plait_pool_vacate(struct plait_pool *pool);

/* Offers that host no more. */
void plait_pool_lose(struct plait_pool *pool, int host);

/* Fails the job of that number, if it is still there. */
void plait_pool_fail(struct plait_pool *pool, int number, const char *why);

/* Ends all jobs, and takes no more. */
void plait_pool_close(struct plait_pool *pool, const char *why);
bool plait_pool_has_jobs(const struct plait_pool *pool);

#endif
