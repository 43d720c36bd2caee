/* Opening, closing and sizing files. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/lock.h"
#include "comm/argument.h"
#include "comm/errhandler.h"
#include "construct/construct.h"
#include "io/io.h"
#include "io/shared.h"
#include "p2p/progress.h"

PLAIT_ERRHANDLER_ASSERT_PLACE(plait_file);

enum {
    DIRECTIONS = PLAIT_MODE_RDONLY | PLAIT_MODE_RDWR | PLAIT_MODE_WRONLY,
    MODES = DIRECTIONS | PLAIT_MODE_APPEND | PLAIT_MODE_CREATE | PLAIT_MODE_DELETE_ON_CLOSE |
            PLAIT_MODE_EXCL | PLAIT_MODE_SEQUENTIAL | PLAIT_MODE_UNIQUE_OPEN,
};

/* Drops the prefix with which ROMIO's users name a mounted file system. Other colons stay. */
static const char *path_of(const char *filename)
{
    static const char *const prefixes[] = {
        "ufs:", "nfs:", "lustre:", "gpfs:", "xfs:", "panfs:", "beegfs:", "pvfs2:"};
    for (size_t i = 0; i < plait_countof(prefixes); i++)
        if (strncasecmp(filename, prefixes[i], strlen(prefixes[i])) == 0)
            return filename + strlen(prefixes[i]);
    return filename;
}

static int check_filename(const char *filename)
{
    int error = plait_argument_check_string(filename, "filename");
    if (!error && !*path_of(filename))
        return plait_fail(PLAIT_ERR_BAD_FILE, "filename is \"%s\"; it must name a file", filename);
    return error;
}

static int check_amode(const char *filename, int amode)
{
    const char *rule = NULL;
    if (amode & ~MODES)
        rule = "it may hold only the MPI_MODE_ constants for files";
    else if (__builtin_popcount((unsigned)amode & DIRECTIONS) != 1)
        rule = "it must hold exactly one of MPI_MODE_RDONLY, MPI_MODE_RDWR and MPI_MODE_WRONLY";
    else if (amode & PLAIT_MODE_RDONLY && amode & (PLAIT_MODE_CREATE | PLAIT_MODE_EXCL))
        rule = "MPI_MODE_RDONLY cannot go with MPI_MODE_CREATE or MPI_MODE_EXCL";
    else if (amode & PLAIT_MODE_RDWR && amode & PLAIT_MODE_SEQUENTIAL)
        rule = "MPI_MODE_SEQUENTIAL cannot go with MPI_MODE_RDWR";
    return rule ? plait_fail(PLAIT_ERR_AMODE, "amode is %d for \"%s\"; %s", amode, filename, rule)
                : PLAIT_OK;
}

/* The system calls that may take long. Each gives 0 or an errno. */
typedef int system_call(struct plait_file *fh, int64_t argument);

static int open_now(struct plait_file *fh, int64_t flags)
{
    mode_t permissions = fh->hints.permissions < 0 ? 0666 : (mode_t)fh->hints.permissions;
    struct stat about;
    fh->descriptor = open(path_of(fh->name), (int)flags | O_CLOEXEC | O_NOCTTY, permissions);
    if (fh->descriptor < 0 || fstat(fh->descriptor, &about) != 0)
        return errno;
    return S_ISDIR(about.st_mode) ? EISDIR : 0;
}

static int close_now(struct plait_file *fh, int64_t unused)
{
    (void)unused;
    int descriptor = fh->descriptor;
    fh->descriptor = -1;
    return close(descriptor) == 0 || errno == EINTR ? 0 : errno;
}

static int truncate_now(struct plait_file *fh, int64_t size)
{
    return ftruncate(fh->descriptor, size) == 0 ? 0 : errno;
}

static int allocate_now(struct plait_file *fh, int64_t size)
{
    return size ? posix_fallocate(fh->descriptor, 0, size) : 0;
}

/* The file's size, or -1. A network file system must ask its server, and so learns that what it has
 * cached is out of date. */
static int64_t look_afresh(int descriptor)
{
    struct statx about;
    if (statx(descriptor, "", AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_SIZE | STATX_MTIME,
              &about) == 0)
        return (int64_t)about.stx_size;
    return lseek(descriptor, 0, SEEK_END); /* some containers forbid statx */
}

static int sync_now(struct plait_file *fh, int64_t unused)
{
    (void)unused;
    /* A device such as /dev/null has nothing to flush, and says so. */
    if (!(fh->amode & PLAIT_MODE_RDONLY) && fsync(fh->descriptor) != 0 && errno != EINVAL)
        return errno;
    return look_afresh(fh->descriptor) < 0 ? errno : 0;
}

static int call_system(struct plait_file *fh, const char *action, system_call *call,
                       int64_t argument)
{
    int depth = plait_lock_suspend(), cause;
    do
        cause = call(fh, argument);
    while (cause == EINTR);
    plait_lock_resume(depth);
    return cause ? plait_file_fail(fh->name, action, cause) : PLAIT_OK;
}

static int remove_path(const char *path, const char *name)
{
    int depth = plait_lock_suspend();
    int cause = unlink(path) == 0 ? 0 : errno;
    plait_lock_resume(depth);
    return cause ? plait_file_fail(name, "delete", cause) : PLAIT_OK;
}

static void destroy(struct plait_object *object)
{
    struct plait_file *fh = plait_container_of(object, struct plait_file, object);
    if (fh->descriptor >= 0)
        close(fh->descriptor);
    plait_errhandler_drop(object);
    plait_file_release_view(&fh->view);
    plait_object_release(&fh->comm->object);
    pthread_mutex_destroy(&fh->atomic_turn);
    free(fh->candidates);
    free(fh->path_to_delete);
    free(fh->name);
    free(fh);
}

/* The program may change its directory before it closes the file. */
static int remember_path(struct plait_file *fh)
{
    const char *path = path_of(fh->name);
    char *folder = *path == '/' ? strdup("") : getcwd(NULL, 0);
    if (!folder || asprintf(&fh->path_to_delete, "%s/%s", folder, path + (*path == '/')) < 0)
        fh->path_to_delete = NULL;
    int cause = errno;
    free(folder);
    return fh->path_to_delete ? PLAIT_OK : plait_file_fail(fh->name, "find the folder of", cause);
}

/* `*out` is to be released whenever it is set. */
static int make_file(struct plait_comm *comm, const char *filename, int amode,
                     struct plait_file **out)
{
    int error = check_filename(filename);
    if (!error)
        error = check_amode(filename, amode);
    if (error)
        return error;
    struct plait_file *fh = plait_allocate(1, sizeof *fh, "a file");
    error = fh ? plait_object_register(&fh->object, PLAIT_KIND_FILE, destroy) : PLAIT_ERR_NO_MEM;
    if (error) {
        free(fh);
        return error;
    }
    *out = fh;
    plait_object_retain(&comm->object);
    fh->comm = comm;
    fh->descriptor = -1;
    fh->amode = amode;
    pthread_mutex_init(&fh->atomic_turn, NULL);
    plait_list_init(&fh->collectives);
    plait_file_start_view(fh);
    if (!(fh->name = strdup(filename)))
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for the name of a file");
    if (comm->rank == 0 && amode & PLAIT_MODE_DELETE_ON_CLOSE)
        error = remember_path(fh);
    return error ? error : plait_errhandler_adopt(&fh->object, NULL);
}

/* One rank creates the file, so that MPI_MODE_EXCL fails only if it was there before. */
static int open_everywhere(struct plait_file *fh)
{
    int amode = fh->amode, error = PLAIT_OK;
    int flags = amode & PLAIT_MODE_RDONLY ? O_RDONLY : amode & PLAIT_MODE_RDWR ? O_RDWR : O_WRONLY;
    if (amode & PLAIT_MODE_CREATE) {
        if (fh->comm->rank == 0)
            error = call_system(fh, "open", open_now,
                                flags | O_CREAT | (amode & PLAIT_MODE_EXCL ? O_EXCL : 0));
        error = plait_file_agree(fh->comm, error, "", 0);
        if (error)
            return error;
    }
    if (fh->descriptor < 0)
        error = call_system(fh, "open", open_now, flags);
    if (error == PLAIT_ERR_NO_SUCH_FILE && amode & PLAIT_MODE_CREATE)
        plait_error_describe(error, "%s; rank 0 created it, so put it where all hosts see it",
                             plait_error_text());
    if (!error && amode & PLAIT_MODE_APPEND)
        error = plait_file_get_size(fh, &fh->position);
    return plait_file_agree(fh->comm, error, "", 0);
}

static int start_file(struct plait_file *fh, struct plait_info *info)
{
    int error = plait_file_start_hints(fh);
    if (!error)
        error = plait_file_take_hints(fh, info);
    if (!error)
        error = open_everywhere(fh);
    if (!error)
        error = plait_shared_open(fh->comm, &fh->shared);
    if (!error)
        error = plait_shared_set(fh->shared, fh->position);
    if (error && fh->shared)
        plait_shared_close(fh->shared);
    return error;
}

int plait_file_open(struct plait_comm *comm, const char *filename, int amode,
                    struct plait_info *info, struct plait_file **fh)
{
    struct plait_comm *private;
    int error = plait_comm_check_intra(comm, "comm");
    if (!error)
        error = plait_comm_dup_private(comm, &private);
    if (error)
        return error;
    struct plait_file *new = NULL;
    error = plait_file_agree(private, make_file(private, filename, amode, &new), "amode", amode);
    plait_object_release(&private->object);
    if (!new)
        return error;
    /* The shared pointer's window may start a thread, and the face may have needed no lock. */
    plait_lock_acquire();
    if (!error)
        error = start_file(new, info);
    if (error) {
        plait_object_release(&new->object);
    } else {
        plait_object_give(&new->object);
        *fh = new;
    }
    plait_lock_release();
    return error;
}

void plait_file_drain(struct plait_file *fh)
{
    for (struct plait_waiter waiter = {0}; fh->unfinished;)
        plait_progress_wait(&waiter);
}

int plait_file_settle(struct plait_file *fh)
{
    plait_file_drain(fh);
    if (!fh->split)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_IO,
                      "a split collective access to \"%s\" is open; call its _end procedure first",
                      fh->name);
}

int plait_file_close(struct plait_file **fh)
{
    struct plait_file *file = *fh;
    struct plait_comm *comm = file->comm;
    int error = plait_object_check_freeable(&file->object, "fh");
    if (!error)
        error = plait_file_agree(comm, plait_file_settle(file), "", 0);
    if (error)
        return error;
    int lost = plait_shared_close(file->shared);
    file->shared = NULL;
    /* A network file system may tell of a failed write only now. */
    error = call_system(file, "finish writing", close_now, 0);
    error = plait_file_agree(comm, error ? error : lost, "", 0);
    if (file->amode & PLAIT_MODE_DELETE_ON_CLOSE) {
        int kept = comm->rank == 0 ? remove_path(file->path_to_delete, file->name) : PLAIT_OK;
        error = plait_file_agree(comm, kept ? kept : error, "", 0);
    }
    if (error)
        plait_object_blame(&file->object);
    plait_object_free_handle(&file->object, "fh");
    *fh = NULL;
    return error;
}

int plait_file_delete(const char *filename, struct plait_info *info)
{
    (void)info; /* no hint bears on deleting */
    int error = check_filename(filename);
    return error ? error : remove_path(path_of(filename), filename);
}

static int resize(struct plait_file *fh, int64_t size, const char *action, system_call *call)
{
    int error = plait_file_settle(fh);
    if (!error && size < 0)
        error = plait_fail(PLAIT_ERR_ARG, "size is %" PRId64 "; it must be 0 or more", size);
    if (!error)
        error = plait_file_check_writable(fh);
    if (!error)
        error = plait_file_check_seekable(fh);
    error = plait_file_agree(fh->comm, error, "size", size);
    if (error)
        return error;
    if (fh->comm->rank == 0)
        error = call_system(fh, action, call, size);
    return plait_file_agree(fh->comm, error, "", 0);
}

int plait_file_set_size(struct plait_file *fh, int64_t size)
{
    return resize(fh, size, "resize", truncate_now);
}

int plait_file_preallocate(struct plait_file *fh, int64_t size)
{
    return resize(fh, size, "reserve space for", allocate_now);
}

int plait_file_get_size(struct plait_file *fh, int64_t *size)
{
    int depth = plait_lock_suspend();
    int64_t end = look_afresh(fh->descriptor);
    int cause = errno;
    plait_lock_resume(depth);
    if (end < 0)
        return plait_file_fail(fh->name, "find the size of", cause);
    *size = end;
    return PLAIT_OK;
}

int plait_file_sync(struct plait_file *fh)
{
    int error = plait_file_settle(fh);
    if (!error)
        error = call_system(fh, "flush", sync_now, 0);
    return plait_file_agree(fh->comm, error, "", 0);
}

int plait_file_get_group(struct plait_file *fh, struct plait_group **group)
{
    return plait_comm_group(fh->comm, group);
}

int plait_file_get_amode(struct plait_file *fh, int *amode)
{
    *amode = fh->amode;
    return PLAIT_OK;
}

int plait_file_set_atomicity(struct plait_file *fh, int flag)
{
    plait_file_drain(fh);
    int error = plait_file_agree(fh->comm, PLAIT_OK, "flag", flag != 0);
    if (!error)
        fh->atomic = flag;
    return error;
}

int plait_file_get_atomicity(struct plait_file *fh, int *flag)
{
    *flag = fh->atomic;
    return PLAIT_OK;
}
