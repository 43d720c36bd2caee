/* An open file, and what the parts of native/io share. */
#ifndef PLAIT_IO_FILE_H
#define PLAIT_IO_FILE_H

#include <pthread.h>

#include "base/list.h"
#include "comm/comm.h"
#include "io/datarep.h"
#include "io/tiling.h"

enum plait_choice { PLAIT_CHOICE_AUTOMATIC, PLAIT_CHOICE_ENABLE, PLAIT_CHOICE_DISABLE };

/* The same on every rank. */
struct plait_file_hints {
    int64_t buffer_size, aggregators, sieve_size;
    int64_t permissions; /* negative for the default */
    enum plait_choice aggregate_reads, aggregate_writes, sieve_reads;
};

struct plait_file_view {
    struct plait_datatype *etype, *filetype; /* held, as the tile is */
    const struct plait_datarep *datarep;
    int64_t etype_size; /* in the file */
    struct plait_tiling tiling;
    char datarep_name[PLAIT_MAX_DATAREP_STRING];
};

struct plait_access;
struct plait_shared_pointer;

struct plait_file {
    struct plait_object object;
    struct plait_errhandler *errhandler;
    struct plait_comm *comm; /* private */
    char *name;              /* as the program gave it */
    char *path_to_delete;    /* absolute; at rank 0, with MPI_MODE_DELETE_ON_CLOSE */
    int descriptor, amode;
    bool atomic;
    pthread_mutex_t atomic_turn; /* threads share the descriptor's locks, so they take turns */
    struct plait_file_hints hints;
    int *candidates; /* all ranks, in the order in which they become aggregators */

    struct plait_file_view view;
    int64_t position; /* the individual pointer */
    struct plait_shared_pointer *shared;

    int unfinished;                /* accesses */
    int helpers;                   /* threads that are carrying some out */
    struct plait_list collectives; /* unfinished ones; only the first runs */
    struct plait_access *split;    /* begun and not ended */
};

/* Describes a system call's failure, as "cannot ACTION "NAME": why", and gives its class. */
int plait_file_fail(const char *name, const char *action, int cause) PLAIT_COLD;

/* Collective: gives every rank an error if any has one, or if they differ in `value`, which is
 * the argument called `name`. No rank returns before all have called it. */
int plait_file_agree(struct plait_comm *comm, int error, const char *name, int64_t value);

/* Waits for this rank's accesses, before a call that changes what they use. */
void plait_file_drain(struct plait_file *fh);

/* The same, but refuses while a split collective is open. */
int plait_file_settle(struct plait_file *fh);

int plait_file_check_writable(const struct plait_file *fh);

/* Refuses a file opened with MPI_MODE_SEQUENTIAL. */
int plait_file_check_seekable(const struct plait_file *fh);

/* Collective. The first chooses the aggregators and the hints' defaults. */
int plait_file_start_hints(struct plait_file *fh);
int plait_file_take_hints(struct plait_file *fh, struct plait_info *info);

/* Sets the view that a file starts with: all its bytes. */
void plait_file_start_view(struct plait_file *fh);
void plait_file_release_view(struct plait_file_view *view);

#endif
