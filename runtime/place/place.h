/* Placement: which hosts a job has, and where on them each rank runs.
 *
 * The launcher calls plait_place_list_hosts, has plait_place_discover run on every host of the
 * list, and then calls plait_place_job. Below that is a pure function, plait_place_ranks. */
#ifndef PLAIT_RUNTIME_PLACE_PLACE_H
#define PLAIT_RUNTIME_PLACE_PLACE_H

#include <hwloc.h>
#include <stdbool.h>

enum { PLAIT_MAX_RANKS_PER_HOST = 65536, PLAIT_MAX_RANKS = 1 << 22, PLAIT_MAX_HOSTS = 65536 };

struct plait_options;

enum plait_batch {
    PLAIT_BATCH_NONE,
    PLAIT_BATCH_SLURM,
    PLAIT_BATCH_GRID_ENGINE,
    PLAIT_BATCH_PBS,
    PLAIT_BATCH_LSF,
};

struct plait_host {
    char *name;                /* as ssh, srun or qrsh is to be given it; may be USER@NAME */
    bool local;                /* mpirun runs on it; true of one host at most */
    int slots;                 /* 0 if nothing set a count */
    int processors;            /* hardware threads that the job may use */
    hwloc_topology_t topology; /* cut down to what the job may use; NULL if it is not needed */
};

struct plait_hosts {
    struct plait_host *members; /* each host once */
    int count;
    enum plait_batch batch; /* whose allocation the job runs in */
    bool needs_topology;    /* finding it takes longer than all the rest of a launch */
};

struct plait_seat {
    int app;
    int host;                    /* index into the list of hosts */
    int local_rank;              /* a host's ranks, in their order, count up from 0 */
    hwloc_const_cpuset_t cpuset; /* NULL if the rank is not bound */
    hwloc_obj_t bound_to;        /* an object of the host's topology, or NULL */
    bool crowded;                /* the host has more ranks than processors for them */
};

struct plait_map {
    int size, universe_size;
    struct plait_seat *seats; /* by rank */
    bool dry_run;             /* the launcher starts no rank, and exits with 0 */
};

/* The hosts that the options and the environment give: at least one. The launcher starts a daemon
 * on each that is not local, unless its `processors` is set already. Release `out`, which starts
 * zeroed, after a failure too. */
int plait_place_list_hosts(const struct plait_options *options, struct plait_hosts *out);
void plait_place_release_hosts(struct plait_hosts *hosts);

/* Fills in the processors that this process may use, and if asked their topology. */
int plait_place_discover(struct plait_host *host, bool with_topology);

/* Readies `*out` to load a topology, which the launcher then reads from a daemon's XML. */
int plait_place_init_topology(hwloc_topology_t *out);

/* Places the ranks as options and parameters say, and prints the reports that they ask for. */
int plait_place_job(const struct plait_options *options, const struct plait_hosts *hosts,
                    struct plait_map *out);
void plait_place_release_map(struct plait_map *map);

enum plait_binding { PLAIT_BIND_NONE, PLAIT_BIND_CORE, PLAIT_BIND_HWTHREAD };

struct plait_wishes {
    int app_count;
    const int *counts; /* ranks of each program; 0 asks for all slots or cores that are left */
    enum plait_binding binding;
    bool overload;      /* ranks may be bound to the same processors */
    bool oversubscribe; /* that, and there may be more ranks than slots */
    bool hwthreads;     /* hardware threads count as cores */
};

bool plait_place_needs_topology(const struct plait_wishes *wishes);

/* Fills each host's slots in turn. Ranks that are left over are dealt out evenly. */
int plait_place_ranks(const struct plait_hosts *hosts, const struct plait_wishes *wishes,
                      struct plait_map *out);

/* Reads "none", "core" or "hwthread", which ":overload-allowed" may follow. */
bool plait_place_parse_binding(const char *text, struct plait_wishes *wishes);

/* "bound to core 3 (processors 3,19)" or "not bound". */
void plait_place_describe(const struct plait_seat *seat, char *out, size_t size);

#endif
