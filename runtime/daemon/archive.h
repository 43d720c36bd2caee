/* The files of --output-filename: FOLDER/JOB/rank.N/stdout and stderr, as Open MPI names them. */
#ifndef PLAIT_RUNTIME_DAEMON_ARCHIVE_H
#define PLAIT_RUNTIME_DAEMON_ARCHIVE_H

#include <stdbool.h>
#include <stddef.h>

struct plait_archive {
    char *folder; /* that has a folder for each rank; NULL if there are no files */
    int digits;
    bool only; /* the output goes nowhere else */
};

/* Makes the empty files. `wish` is "FOLDER", which ":nocopy" and ":nojobid" may follow, or empty.
 */
int plait_archive_open(struct plait_archive *archive, const char *wish, int job, int size);

/* Returns 0 or an errno. No file stays open, for a job may have more ranks than descriptors. */
int plait_archive_append(const struct plait_archive *archive, int rank, int stream,
                         const void *bytes, size_t count);

#endif
