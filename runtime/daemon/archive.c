#include "runtime/daemon/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "runtime/process/words.h"

static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, 0777);
        *slash = '/';
    }
}

static int open_file(const struct plait_archive *archive, int rank, int stream, int flags)
{
    char *path = plait_format("%s/rank.%0*d/%s", archive->folder, archive->digits, rank,
                              stream == STDOUT_FILENO ? "stdout" : "stderr");
    if (flags & O_TRUNC && stream == STDOUT_FILENO)
        make_parents(path);
    int file = open(path, flags | O_WRONLY | O_CREAT | O_CLOEXEC, 0666), cause = errno;
    free(path);
    errno = cause;
    return file;
}

int plait_archive_open(struct plait_archive *archive, const char *wish, int job, int size)
{
    if (!*wish)
        return PLAIT_OK;
    char *folder = plait_must(strdup(wish));
    bool with_job = true;
    /* Any other colon is part of the name. */
    for (char *mark; (mark = strrchr(folder, ':')) && mark > folder; *mark = 0) {
        if (strcasecmp(mark, ":nocopy") == 0)
            archive->only = true;
        else if (strcasecmp(mark, ":nojobid") == 0)
            with_job = false;
        else
            break;
    }
    archive->folder =
        with_job || job > 1 ? plait_format("%s/%d", folder, job) : plait_format("%s", folder);
    archive->digits = snprintf(NULL, 0, "%d", size);
    free(folder);
    for (int i = 0; i < 2 * size; i++) {
        int file = open_file(archive, i / 2, STDOUT_FILENO + i % 2, O_TRUNC);
        if (file < 0)
            return plait_fail(PLAIT_ERR_ARG, "--output-filename: cannot make files in '%.200s': %s",
                              archive->folder, strerror(errno));
        close(file);
    }
    return PLAIT_OK;
}

int plait_archive_append(const struct plait_archive *archive, int rank, int stream,
                         const void *bytes, size_t count)
{
    int file = open_file(archive, rank, stream, O_APPEND), fault = 0;
    if (file < 0)
        return errno;
    for (size_t done = 0; done < count && !fault;) {
        ssize_t written = write(file, (const char *)bytes + done, count - done);
        if (written < 0)
            fault = errno;
        else
            done += written;
    }
    return close(file) != 0 && !fault ? errno : fault;
}
