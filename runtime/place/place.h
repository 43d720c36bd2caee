/* Placement: which hosts a job has, and where on them each rank runs.
 *
 * The launcher calls plait_place_list_hosts, has plait_place_discover run on every host of the
 * list, and then calls plait_place_job. Below that is a pure function, in wishes.h. */
#ifndef PLAIT_RUNTIME_PLACE_PLACE_H
#define PLAIT_RUNTIME_PLACE_PLACE_H

#include <hwloc.h>
#include <stdbool.h>

#include "runtime/process/words.h"

enum { PLAIT_MAX_RANKS_PER_HOST = 65536, PLAIT_MAX_RANKS = 1 << 22, PLAIT_MAX_HOSTS = 65536 };

struct plait_wishes;

/* What stands between two colons of a command line. */
struct plait_program {
    int count;                /* 0 without -n */
    const char *directory;    /* NULL without --wdir */
    const char *hostfile;     /* NULL without --hostfile */
    struct plait_words hosts; /* the value of each --host */
    struct plait_words exports, arguments;
};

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
    bool firm;                 /* the count was stated, so only oversubscription may exceed it */
    int max_slots;             /* which not even that may exceed; 0 if there is no such limit */
    bool cores_suffice;        /* the topology need not have packages and caches */
    int processors;            /* hardware threads that the job may use */
    hwloc_topology_t topology; /* cut down to what the job may use; NULL if it is not needed */

    /* What a pool tells of it. */
    int line;             /* its place in the pool, from 1; 0 if it is in none */
    int taken;            /* slots that other jobs hold */
    int kept;             /* those of them that are not worth waiting for */
    hwloc_bitmap_t bound; /* processors that other jobs are bound to, or NULL; the pool's own */
    bool lost;
};

struct plait_hosts {
    struct plait_host *members; /* each host once */
    int count;
    int spare;                   /* members past `count`: of the job's list, but of no program */
    bool implied;                /* there was no list, so the job has this host */
    enum plait_batch batch;      /* whose allocation the job runs in */
    bool needs_topology;         /* finding it takes longer than all the rest of a launch */
    struct plait_wishes *wishes; /* what plait_place_job is to do with them */
    hwloc_topology_t stand_in;   /* in a dry run, the topology of every other host */
};

struct plait_seat {
    int app;
    int host;                    /* index into the list of hosts */
    int local_rank;              /* a host's ranks, in their order, count up from 0 */
    hwloc_const_cpuset_t cpuset; /* NULL if the rank is not bound */
    bool crowded;                /* the host has more ranks than processors for them */
};

struct plait_map {
    int size, universe_size;
    struct plait_seat *seats; /* by rank */
    hwloc_bitmap_t *cpusets;  /* owns those of the seats */
    bool dry_run;             /* the launcher starts no rank, and exits with 0 */
};

/* The hosts that programs, parameters and environment give: at least one. The launcher starts a
 * daemon on each that is not local, unless its `processors` is set already. Release `out`, which
 * starts zeroed, after a failure too. */
int plait_place_list_hosts(const struct plait_program *programs, int count,
                           struct plait_hosts *out);

/* The hosts of a pool, which take the place of an allocation. */
struct plait_lease {
    const struct plait_hosts *pool;
    bool spawned;               /* the parameters of placement are the parent's, and do not apply */
    const char *mapping;        /* of a spawned job, as for --map-by; may be NULL */
    struct plait_words added;   /* more hosts, each word as for --host */
    const char *added_hostfile; /* may be NULL */
};

int plait_place_list_leased(const struct plait_program *programs, int count,
                            const struct plait_lease *lease, struct plait_hosts *out);

/* Whether the job can be placed before any host is reached. If so, a job that does not fit is
 * refused at once, and hosts that get no rank are spared their daemons. plait_place_list_hosts
 * sees to that itself. */
bool plait_place_goes_by_slots(const struct plait_hosts *hosts);
int plait_place_spare_idle_hosts(struct plait_hosts *hosts);

void plait_place_release_hosts(struct plait_hosts *hosts);

/* Fills in the processors that this process may use, and if asked their topology. */
int plait_place_discover(struct plait_host *host, bool with_topology);

/* Readies `*out` to load a topology, which the launcher then reads from a daemon's XML. */
int plait_place_init_topology(hwloc_topology_t *out);

/* Places the ranks as options and parameters say, and prints the reports that they ask for. */
int plait_place_job(const struct plait_hosts *hosts, struct plait_map *out);
void plait_place_release_map(struct plait_map *map);

#endif
