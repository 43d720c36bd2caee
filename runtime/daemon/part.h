/* One host's part of a job, and the two messages that describe it: JOB, which is the same for all
 * hosts, and then SEATS. */
#ifndef PLAIT_RUNTIME_DAEMON_PART_H
#define PLAIT_RUNTIME_DAEMON_PART_H

#include "runtime/daemon/daemon.h"
#include "runtime/tree/writer.h"

struct plait_part_seat {
    int rank, app;
    bool crowded;
    hwloc_bitmap_t cpuset; /* NULL if the rank is not bound */
};

struct plait_part {
    uint64_t name; /* of the job's first round; later ones count up from it */
    int size, universe_size, input_rank;
    bool terminal;   /* mpirun's standard output is one */
    char *directory; /* mpirun's own, or empty */
    char *parent;    /* the port of the job that spawned this one, or empty */
    struct plait_app *apps;
    int app_count;
    struct plait_part_seat *seats; /* by local rank, so in the order of the ranks */
    int count;
};

void plait_part_write_job(const struct plait_plan *plan, struct plait_writer *out);
void plait_part_write_seat(const struct plait_map *map, int rank, struct plait_writer *out);

/* `part` starts zeroed. Release it after a failure too. */
bool plait_part_read_job(const struct plait_message *message, struct plait_part *part);
bool plait_part_read_seats(const struct plait_message *message, struct plait_part *part);
void plait_part_release(struct plait_part *part);

/* The local rank of `rank`, or -1. */
int plait_part_find(const struct plait_part *part, int rank);

#endif
