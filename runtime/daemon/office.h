/* A head's dealings with other jobs. Its own job is either the tenant of a pool, or founds one
 * when its ranks first need it. */
#ifndef PLAIT_RUNTIME_DAEMON_OFFICE_H
#define PLAIT_RUNTIME_DAEMON_OFFICE_H

#include "runtime/daemon/brood.h"
#include "runtime/daemon/daemon.h"
#include "runtime/pool/pool.h"
#include "runtime/pool/tenant.h"

struct plait_office {
    struct plait_tree *tree;
    const struct plait_hosts *hosts;
    const struct plait_map *map;
    struct plait_brood brood;
    struct plait_tenant *tenant;
    struct plait_pool *pool;
    const char *address; /* of either pool */
    bool vacated;
};

/* The hosts and the map are those of the head's own job, and are read only when a pool is made. */
void plait_office_init(struct plait_office *office, struct plait_tree *tree,
                       const struct plait_hosts *hosts, const struct plait_map *map);
void plait_office_release(struct plait_office *office);

/* Becomes a tenant. It runs the loop meanwhile. */
int plait_office_join(struct plait_office *office, const char *address);

/* The same, and lists the plan's hosts. */
int plait_office_lease(struct plait_office *office, struct plait_plan *plan);

/* Carries out an errand. A job that it spawns gets `variables`, which may be NULL. */
void plait_office_serve(struct plait_office *office, const struct plait_message *errand,
                        const struct plait_words *variables);

/* The head's own job has ended: its slots are free and its names are gone. */
void plait_office_vacate(struct plait_office *office);

#endif
