/* What the user asks of placement, and the pure function that grants it. */
#ifndef PLAIT_RUNTIME_PLACE_WISHES_H
#define PLAIT_RUNTIME_PLACE_WISHES_H

#include "runtime/place/parts.h"
#include "runtime/place/place.h"

/* A host as one program may use it. */
struct plait_share {
    int host;
    int slots; /* 0 for all that the host has */
    bool firm; /* the count was stated, so only oversubscription may exceed it */
};

struct plait_selection {
    struct plait_share *shares; /* each host once */
    int count;
    int *sequence; /* the hosts as they were listed, with repeats */
    int length;
};

struct plait_program_wish {
    const char *name;
    int count;                  /* 0 asks for all slots that are left */
    struct plait_selection own; /* empty if it runs on the job's hosts */
};

/* A line of a rankfile. */
struct plait_pin {
    int rank, host, line;
    char *slots; /* NULL if the rank is not bound */
};

enum plait_mapping {
    PLAIT_MAP_FILL,     /* a host's slots, then the next host's */
    PLAIT_MAP_NODE,     /* one rank to each host in turn */
    PLAIT_MAP_SPAN,     /* one rank to each part of each host in turn */
    PLAIT_MAP_SEQUENCE, /* one rank to each line */
    PLAIT_MAP_RANKFILE,
};

enum plait_ranking {
    PLAIT_RANK_SLOT, /* host by host, as the ranks were mapped */
    PLAIT_RANK_NODE,
    PLAIT_RANK_FILL,
    PLAIT_RANK_PART, /* round the parts of a host, then the next host */
    PLAIT_RANK_SPAN, /* round the parts of all hosts */
};

enum plait_binding {
    PLAIT_BIND_NONE,
    PLAIT_BIND_PART,
    PLAIT_BIND_LIST, /* a host's nth rank to the nth entry of cpu_list */
};

struct plait_wishes {
    struct plait_program_wish *programs;
    int program_count;
    struct plait_selection common; /* the job's hosts */

    enum plait_mapping mapping;
    enum plait_level map_level;
    int pattern; /* so many ranks for each part at `pattern_level`; 0 without ppr */
    enum plait_level pattern_level;
    enum plait_ranking ranking;
    enum plait_level rank_level;
    enum plait_binding binding;
    enum plait_level bind_level;

    int width;              /* cpus for each rank; 0 without PE */
    char *cpu_list;         /* the only cpus that the job may use, or NULL */
    char *file;             /* the rankfile, or the hostfile of seq:file=; or NULL */
    struct plait_pin *pins; /* by rank */
    int pin_count;

    bool physical;      /* the rankfile has the system's numbers of processors */
    bool hwthreads;     /* a cpu is a hardware thread, not a core */
    bool oversubscribe; /* there may be more ranks than slots */
    bool strict;        /* there may not, even where no count was stated */
    bool overload;      /* more ranks may be bound to a part than it has cpus */
    bool if_supported;  /* a host without parts at `bind_level` binds nothing */
    bool apart;         /* ranks bound to hardware threads share a core only when they must */
    bool no_local;
};

/* Fills in the policies from the parameters, once the programs have their counts. Release the
 * wishes after a failure too. */
int plait_wishes_read(struct plait_wishes *wishes);

/* The same for a spawned job, which inherits only how slots are counted. `mapping` may be NULL. */
int plait_wishes_read_spawned(struct plait_wishes *wishes, const char *mapping);

void plait_wishes_release(struct plait_wishes *wishes);
void plait_selection_release(struct plait_selection *selection);

/* Whether they tell of the parts of a host, and whether those or a count of cores are needed. */
bool plait_wishes_name_parts(const struct plait_wishes *wishes);
bool plait_place_needs_topology(const struct plait_hosts *hosts, const struct plait_wishes *wishes);

int plait_place_ranks(const struct plait_hosts *hosts, const struct plait_wishes *wishes,
                      struct plait_map *out);

#endif
