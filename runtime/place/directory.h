/* Tells which names mean the same host, and turns rosters into selections of those hosts. */
#ifndef PLAIT_RUNTIME_PLACE_DIRECTORY_H
#define PLAIT_RUNTIME_PLACE_DIRECTORY_H

#include "runtime/place/roster.h"
#include "runtime/place/wishes.h"

/* Zeroed, it is empty. */
struct plait_directory {
    struct plait_known **members;
    int count;
    struct plait_known *local;
    void *tree; /* the same, by name */
};

/* Lists differ in what a name without a count means. */
enum plait_list_kind {
    PLAIT_LIST_FILE,   /* all of the host's slots */
    PLAIT_LIST_OPTION, /* one slot */
    PLAIT_LIST_RANKS,  /* nothing about slots */
};

/* The hosts that a roster names. With a `base` that is not empty they must be among its hosts, and
 * `base_name` says what it is. Release `out` after a failure too. */
int plait_directory_select(struct plait_directory *directory, const struct plait_roster *roster,
                           enum plait_list_kind kind, const struct plait_selection *base,
                           const char *base_name, struct plait_selection *out);

/* Adds a pool's host to the directory, and to a selection. */
void plait_directory_adopt(struct plait_directory *directory, const struct plait_host *host,
                           struct plait_selection *selection);

/* Adds to a selection the hosts of `more` that it lacks. */
void plait_selection_extend(struct plait_selection *selection, const struct plait_selection *more);

/* Makes the job's hosts, which are none so far, those of all its programs. */
void plait_directory_unite(struct plait_directory *directory, struct plait_wishes *wishes);

/* Takes this host out of a selection. */
void plait_directory_drop_local(const struct plait_directory *directory,
                                struct plait_selection *selection);

/* Adds a host to the job's, unless it is there, and gives its index among those. */
int plait_directory_enlist(struct plait_directory *directory, int known, struct plait_hosts *hosts);

void plait_directory_release(struct plait_directory *directory);

/* The index of the host that goes by that name, or -1. */
int plait_hosts_find(const struct plait_hosts *hosts, const char *name);

/* Appends a host with a copy of its name, to a list without spare members. */
struct plait_host *plait_hosts_add(struct plait_hosts *hosts, const struct plait_host *host);

#endif
