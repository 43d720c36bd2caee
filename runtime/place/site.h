/* A host while ranks are put on it: which part each is mapped to, and what it is bound to. */
#ifndef PLAIT_RUNTIME_PLACE_SITE_H
#define PLAIT_RUNTIME_PLACE_SITE_H

#include "runtime/place/wishes.h"

/* Parts, and how many ranks each has and has cpus for. */
struct plait_tally {
    struct plait_parts parts;
    int *load, *capacity;
};

struct plait_site {
    const struct plait_host *host;
    int ranks;     /* so far */
    int cpu_count; /* cores or hardware threads */

    /* The rest is empty unless the wishes name parts. */
    hwloc_bitmap_t usable;
    struct plait_parts listed, cpus;
    struct plait_tally homes, targets, cores; /* to map to, to bind to, and around those */
};

/* A rank that has no number yet. */
struct plait_draft {
    int host;
    int turn;                  /* among its program's ranks on that host */
    hwloc_const_cpuset_t home; /* the part that it is mapped to, or NULL */
    hwloc_bitmap_t cpuset;     /* what it is bound to, or NULL */
    int key[3];                /* by which ranks are numbered */
};

/* `site` starts zeroed. Close it after a failure too. */
int plait_site_open(struct plait_site *site, const struct plait_host *host,
                    const struct plait_wishes *wishes);
void plait_site_close(struct plait_site *site);

/* Adds a rank, and sets its `home` and `cpuset`. `total` is how many the host is to have. */
int plait_site_seat(struct plait_site *site, const struct plait_wishes *wishes, int total,
                    struct plait_draft *draft);

/* The same for a line of a rankfile. */
int plait_site_pin(struct plait_site *site, const struct plait_wishes *wishes,
                   const struct plait_pin *pin, struct plait_draft *draft);

/* Sorts one program's drafts, which come host by host, into the order of their ranks. */
int plait_drafts_order(struct plait_draft *drafts, int count, const struct plait_site *sites,
                       const struct plait_wishes *wishes);

/* Refuses a level that the host has no parts at. */
int plait_site_refuse_level(const struct plait_site *site, enum plait_level level);

#endif
