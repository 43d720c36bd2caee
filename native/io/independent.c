/* Accesses that a rank carries out by itself: in the call, or on a thread of their own. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/lock.h"
#include "comm/argument.h"
#include "io/access.h"
#include "p2p/progress.h"

enum {
    CHUNK = 512 << 10,          /* is staged, or has its pieces listed, at a time */
    WORTH_A_THREAD = 512 << 10, /* less is moved in about the time that starting one takes */
    MOST_HELPERS = 4,
};

/* Moves stored data from `start` on. It needs no lock: a view stays while it has accesses. */
static struct plait_outcome move(const struct plait_access *access, int64_t start, char *data,
                                 int64_t bytes)
{
    const struct plait_file *fh = access->fh;
    const struct plait_tiling *tiling = &fh->view.tiling;
    int64_t position = access->position + start;
    bool writing = plait_access_writes(access);
    if (tiling->tile->size == tiling->tile->extent && !tiling->tile->shape.node)
        return plait_piece_move(fh->descriptor, plait_tiling_offset(tiling, position), data, bytes,
                                writing);

    int64_t sieve_size = fh->hints.sieve_reads == PLAIT_CHOICE_DISABLE ? 0 : fh->hints.sieve_size;
    struct plait_strips list = {0};
    struct plait_outcome total = {0};
    for (int64_t end = 0; total.bytes == end && end < bytes;) {
        int64_t size = bytes - end < CHUNK ? bytes - end : CHUNK;
        list.count = 0;
        plait_tiling_list(tiling, position + end, size, &list);
        struct plait_outcome step = {0, ENOMEM};
        if (!list.failed)
            step = writing ? plait_strips_write(fh->descriptor, &list, data + end)
                           : plait_strips_read(fh->descriptor, &list, data + end, sieve_size);
        total = (struct plait_outcome){end + step.bytes, step.cause};
        end += size;
    }
    free(list.items);
    return total;
}

static int describe(const struct plait_access *access, int cause)
{
    const char *action = plait_access_writes(access) ? "write to" : "read";
    return cause ? plait_file_fail(access->fh->name, action, cause) : PLAIT_OK;
}

static int move_unlocked(const struct plait_access *access, char *data, int64_t bytes,
                         int64_t *done)
{
    int depth = plait_lock_suspend();
    struct plait_outcome outcome = move(access, *done, data, bytes);
    plait_lock_resume(depth);
    *done += outcome.bytes;
    return describe(access, outcome.cause);
}

static int move_staged(const struct plait_access *access, int64_t *done)
{
    int64_t unit = access->fh->view.datarep ? access->item_size : 1;
    int64_t chunk = unit > CHUNK ? unit : CHUNK - CHUNK % unit;
    char *stage = malloc((size_t)(chunk < access->bytes ? chunk : access->bytes));
    int error = stage ? PLAIT_OK : describe(access, ENOMEM);
    for (int64_t start = 0, size; !error && *done == start && start < access->bytes;
         start += size) {
        size = access->bytes - start < chunk ? access->bytes - start : chunk;
        if (plait_access_writes(access))
            error = plait_access_convert(access, start, stage, size);
        if (!error)
            error = move_unlocked(access, stage, size, done);
        if (plait_access_writes(access))
            continue;
        if (!error)
            error = plait_access_convert(access, start, stage, *done - start);
        if (error)
            *done = start;
    }
    free(stage);
    return error;
}

/* The lock belongs to the descriptor, so closing another to the same file does not drop it. */
static int lock_range(const struct plait_access *access, short type)
{
    const struct plait_tiling *tiling = &access->fh->view.tiling;
    struct flock range = {.l_type = type, .l_whence = SEEK_SET}; /* the whole file */
    if (plait_tiling_rises(tiling, access->position, access->bytes)) {
        range.l_start = plait_tiling_offset(tiling, access->position);
        range.l_len =
            plait_tiling_offset(tiling, access->position + access->bytes - 1) + 1 - range.l_start;
    }
    while (fcntl(access->fh->descriptor, F_OFD_SETLKW, &range) != 0)
        if (errno != EINTR)
            return errno;
    return 0;
}

/* Whoever holds the lock needs nothing from other ranks, so waiting in the kernel is safe. */
static int enter_atomic(const struct plait_access *access)
{
    int depth = plait_lock_suspend();
    pthread_mutex_lock(&access->fh->atomic_turn);
    int cause = lock_range(access, plait_access_writes(access) ? F_WRLCK : F_RDLCK);
    plait_lock_resume(depth);
    return cause ? plait_file_fail(access->fh->name, "take the lock for atomic mode on", cause)
                 : PLAIT_OK;
}

static int leave_atomic(const struct plait_access *access, int error)
{
    int depth = plait_lock_suspend();
    int cause = lock_range(access, F_UNLCK);
    pthread_mutex_unlock(&access->fh->atomic_turn);
    plait_lock_resume(depth);
    return cause && !error ? plait_file_fail(access->fh->name, "unlock", cause) : error;
}

void plait_access_run_alone(struct plait_access *access)
{
    bool atomic = access->fh->atomic && access->bytes;
    int64_t done = 0;
    int error = atomic ? enter_atomic(access) : PLAIT_OK;
    if (!error && access->bytes) {
        char *run = plait_access_run(access);
        error = run ? move_unlocked(access, run, access->bytes, &done) : move_staged(access, &done);
    }
    if (atomic)
        error = leave_atomic(access, error);
    plait_access_finish(access, done, error);
}

struct helper {
    struct plait_task task;
    struct plait_access *access;
    char *data;
    pthread_t thread;
    int bell; /* wakes a rank that sleeps in a wait */
    atomic_bool done;
    struct plait_outcome outcome;
};

static void *help(void *state)
{
    struct helper *helper = state;
    helper->outcome = move(helper->access, 0, helper->data, helper->access->bytes);
    atomic_store(&helper->done, true);
    eventfd_write(helper->bell, 1);
    return NULL;
}

static bool watch_helper(struct plait_task *task)
{
    struct helper *helper = plait_container_of(task, struct helper, task);
    if (!atomic_load(&helper->done)) {
        plait_progress_defer(task);
        return false;
    }
    struct plait_access *access = helper->access;
    pthread_join(helper->thread, NULL);
    /* A child process may share the descriptor, which then stays watched: silence it. */
    eventfd_read(helper->bell, &(eventfd_t){0});
    close(helper->bell);
    access->fh->helpers--;
    plait_access_finish(access, helper->outcome.bytes, describe(access, helper->outcome.cause));
    free(helper);
    return true;
}

/* The thread takes none of the program's signals. */
static bool start_thread(struct helper *helper)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&helper->thread, NULL, help, helper) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static bool start_helper(struct plait_access *access, char *data)
{
    struct helper *helper = malloc(sizeof *helper);
    if (!helper)
        return false;
    *helper = (struct helper){.task.run = watch_helper,
                              .access = access,
                              .data = data,
                              .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    if (plait_progress_watch(helper->bell) == PLAIT_OK && start_thread(helper)) {
        access->fh->helpers++;
        plait_progress_defer(&helper->task);
        return true;
    }
    if (helper->bell >= 0)
        close(helper->bell);
    free(helper);
    return false;
}

void plait_access_run_in_background(struct plait_access *access)
{
    const struct plait_file *fh = access->fh;
    bool suits = access->bytes >= WORTH_A_THREAD && !fh->atomic && fh->helpers < MOST_HELPERS;
    char *run = suits ? plait_access_run(access) : NULL;
    if (!run || !start_helper(access, run))
        plait_access_run_alone(access);
}
