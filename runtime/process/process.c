#include "runtime/process/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hwloc/glibc-sched.h>

#include "base/error.h"

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, SPARE_DESCRIPTORS = 48 };

static struct rlimit first_limit;
static sigset_t first_mask;
static rlim_t descriptor_limit;

/* Agents, and children from before the exec of mpirun, like the tee in `mpirun > >(tee log)`. */
static pid_t *spared;
static size_t spared_count;

void plait_tether_tie(struct plait_tether *tether, pid_t target)
{
    if (pipe2(tether->ends, O_CLOEXEC) != 0)
        return;
    tether->target = target;
    for (int i = 0; i < 2; i++) {
        fcntl(tether->ends[i], F_SETOWN, target);
        fcntl(tether->ends[i], F_SETSIG, SIGKILL);
        fcntl(tether->ends[i], F_SETFL, O_ASYNC);
    }
}

void plait_tether_cut(struct plait_tether *tether)
{
    if (!tether->target)
        return;
    close(tether->ends[0]);
    close(tether->ends[1]);
    tether->target = 0;
}

static bool has_child(idtype_t kind, pid_t pid)
{
    siginfo_t info;
    return waitid(kind, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* The caller frees the list. */
static size_t list_children(pid_t **out)
{
    size_t count = 0;
    *out = NULL;
    DIR *all = has_child(P_ALL, 0) ? opendir("/proc") : NULL;
    if (!all)
        return 0;
    for (struct dirent *entry = readdir(all); entry; entry = readdir(all)) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && has_child(P_PID, pid)) {
            *out = plait_must(reallocarray(*out, count + 1, sizeof **out));
            (*out)[count++] = pid;
        }
    }
    closedir(all);
    return count;
}

void plait_process_prepare(const sigset_t *signals)
{
    sigprocmask(SIG_BLOCK, signals, &first_mask);
    signal(SIGCHLD, SIG_DFL); /* were it ignored, no status could be had */
    spared_count = list_children(&spared);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    getrlimit(RLIMIT_NOFILE, &first_limit);
    struct rlimit raised = {first_limit.rlim_max, first_limit.rlim_max};
    descriptor_limit =
        setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : first_limit.rlim_cur;
}

int plait_process_reserve(long count, const char *whom)
{
    static long needed = SPARE_DESCRIPTORS;
    needed += count;
    if ((rlim_t)needed > descriptor_limit)
        return plait_fail(PLAIT_ERR_OTHER,
                          "%s need %ld descriptors, but the hard limit is %ld; raise it with "
                          "ulimit -Hn",
                          whom, needed, (long)descriptor_limit);
    return PLAIT_OK;
}

void plait_process_spare(pid_t pid, bool spare)
{
    if (spare) {
        spared = plait_must(reallocarray(spared, spared_count + 1, sizeof *spared));
        spared[spared_count++] = pid;
    }
    for (size_t i = 0; i < spared_count && !spare; i++)
        if (spared[i] == pid)
            spared[i] = spared[--spared_count];
}

struct birth {
    const struct plait_app *app;
    const int *streams;
    cpu_set_t *processors;
    size_t processors_size;
    pid_t parent;
    const char *failed_step; /* set by the child, with `cause` */
    int cause;
};

/* The child runs in the daemon's memory until the exec, so it makes system calls only. */
__attribute__((no_sanitize_address)) static const char *become_program(const struct birth *birth)
{
    const struct plait_app *app = birth->app;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != birth->parent || setpgid(0, 0) != 0)
        return "start";
    for (int i = 0; i < 3; i++)
        if (dup2(birth->streams[i], i) < 0)
            return "redirect";
    if (app->directory && chdir(app->directory) != 0)
        return "enter the working directory of";
    if (birth->processors && sched_setaffinity(0, birth->processors_size, birth->processors) != 0)
        return "bind";
    setrlimit(RLIMIT_NOFILE, &first_limit);
    sigprocmask(SIG_SETMASK, &first_mask, NULL);
    execve(app->path, app->arguments.items, app->environment.items);
    return "execute";
}

__attribute__((no_sanitize_address)) static int run_child(void *state)
{
    struct birth *birth = state;
    birth->failed_step = become_program(birth);
    birth->cause = errno;
    return STATUS_CANNOT_RUN;
}

static int describe_failure(const struct birth *birth)
{
    /* The file itself was there a moment ago. */
    const char *hint = birth->cause == ENOENT    ? "; the interpreter that it names is missing"
                       : birth->cause == ENOEXEC ? "; a script must start with a #! line"
                                                 : "";
    plait_error_describe(PLAIT_ERR_SPAWN, "cannot %s %s: %s%s", birth->failed_step,
                         birth->app->path, strerror(birth->cause), hint);
    return birth->cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

int plait_process_start(const struct plait_app *app, const int streams[3],
                        hwloc_const_cpuset_t processors, pid_t *out)
{
    struct birth birth = {.app = app, .streams = streams, .parent = getpid()};
    if (processors) {
        int count = hwloc_bitmap_last(processors) + 1;
        birth.processors = plait_must(CPU_ALLOC(count));
        birth.processors_size = CPU_ALLOC_SIZE(count);
        hwloc_cpuset_to_glibc_sched_affinity(NULL, processors, birth.processors,
                                             birth.processors_size);
    }
    /* As in vfork, no page table is copied; posix_spawn cannot bind or set a death signal. */
    _Alignas(16) char stack[32768];
    pid_t pid = clone(run_child, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &birth);
    if (pid < 0) {
        birth.failed_step = "make a process for";
        birth.cause = errno;
    }
    CPU_FREE(birth.processors);
    if (birth.failed_step)
        return describe_failure(&birth);
    *out = pid;
    return 0;
}

static bool is_spared(pid_t pid)
{
    for (size_t i = 0; i < spared_count; i++)
        if (spared[i] == pid)
            return true;
    return getpgid(pid) == getpgrp();
}

void plait_process_sweep(void)
{
    /* The children of each one killed pass to the daemon, and are found in the next round. */
    for (size_t killed = 1; killed;) {
        pid_t *children;
        size_t count = list_children(&children);
        killed = 0;
        for (size_t i = 0; i < count; i++)
            if (!is_spared(children[i]) && kill(children[i], SIGKILL) == 0)
                children[killed++] = children[i];
        for (size_t i = 0; i < killed; i++)
            waitpid(children[i], NULL, 0);
        free(children);
    }
}
