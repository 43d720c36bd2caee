/* Placement: a pure function from a host and the user's wishes to where each rank runs. */
#ifndef PLAIT_RUNTIME_PLACE_PLACE_H
#define PLAIT_RUNTIME_PLACE_PLACE_H

#include <hwloc.h>
#include <stdbool.h>

enum { PLAIT_MAX_RANKS_PER_HOST = 65536 };

enum plait_binding { PLAIT_BIND_NONE, PLAIT_BIND_CORE, PLAIT_BIND_HWTHREAD };

struct plait_host {
    hwloc_topology_t topology; /* cut down to what the job may use; NULL if it is not needed */
    int processors;            /* hardware threads that the job may use */
    int slots;                 /* 0 if nothing set a count */
};

struct plait_wishes {
    int app_count;
    const int *counts; /* ranks of each program; 0 asks for all slots or cores that are left */
    enum plait_binding binding;
    bool overload;      /* ranks may be bound to the same processors */
    bool oversubscribe; /* that, and there may be more ranks than slots */
    bool hwthreads;     /* hardware threads count as cores */
};

struct plait_seat {
    int app;
    hwloc_obj_t bound_to; /* an object of the host's topology, or NULL */
};

struct plait_map {
    int size, universe_size;
    bool crowded;
    struct plait_seat *seats; /* by rank; the caller frees it */
};

/* Finding the topology takes longer than all the rest of a launch, so it is done only if needed. */
bool plait_place_needs_topology(const struct plait_wishes *wishes);

int plait_place_ranks(const struct plait_host *host, const struct plait_wishes *wishes,
                      struct plait_map *out);

/* Reads "none", "core" or "hwthread", which ":overload-allowed" may follow. */
bool plait_place_parse_binding(const char *text, struct plait_wishes *wishes);

/* "bound to core 3 (processors 3,19)" or "not bound". */
void plait_place_describe(const struct plait_seat *seat, char *out, size_t size);

#endif
