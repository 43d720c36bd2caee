/* Hosts as --host, a hostfile or a batch system lists them: in order, and with their repeats. */
#ifndef PLAIT_RUNTIME_PLACE_ROSTER_H
#define PLAIT_RUNTIME_PLACE_ROSTER_H

#include "runtime/place/place.h"

enum {
    PLAIT_HOST_NAME_LIMIT = 255,
    PLAIT_ALL_SLOTS = -1, /* NAME:* */
};

enum plait_mention_kind {
    PLAIT_MENTION_NAME,
    PLAIT_MENTION_EXCLUDED, /* ^NAME */
    PLAIT_MENTION_NTH,      /* +nNUMBER: that host of the list that is being filtered */
    PLAIT_MENTION_UNUSED,   /* +e:NUMBER: so many hosts that nothing named yet; 0 for all */
};

struct plait_mention {
    enum plait_mention_kind kind;
    char *name; /* as it was written, for a relative one */
    int number;
    int slots, max_slots; /* 0 if not stated */
    int line;             /* 0 if it is from no file */
};

/* Zeroed, it is empty. Release it after a failure too. */
struct plait_roster {
    struct plait_mention *mentions;
    int count;
    const char *path; /* NULL if it is from no file */
};

/* Adds "[USER@]NAME[:SLOTS]", "^NAME", "+nNUMBER[:SLOTS]" or "+e[:NUMBER]". */
int plait_roster_add(struct plait_roster *roster, const char *text);

/* Adds a host of an allocation, where a name is only a name. */
int plait_roster_add_name(struct plait_roster *roster, const char *name, int slots);

/* Adds the value of a --host. */
int plait_roster_add_list(struct plait_roster *roster, const char *list);

int plait_roster_read_hostfile(struct plait_roster *roster, const char *path, bool may_be_empty);

/* The allocation that the environment tells of. The roster stays empty outside one. */
int plait_roster_read_allocation(struct plait_roster *roster, enum plait_batch *batch);

void plait_roster_release(struct plait_roster *roster);

/* Makes room for one more member of an array that only grows this way. */
void *plait_grow(void *array, int count, size_t size) __attribute__((returns_nonnull));

#endif
