#include "runtime/client/keeper.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "config.h"
#include "runtime/client/backend.h"
#include "runtime/client/errand.h"
#include "runtime/wire/link.h"

/* For children that are ending too, so that their last output comes before this process ends. */
enum { FAREWELL_MS = 1000 };

static int connection = -1;
static pid_t keeper;
static char program[PATH_MAX + 64];

static void find_program(void)
{
    Dl_info library;
    char path[PATH_MAX];
    if (!dladdr(&connection, &library) || !realpath(library.dli_fname, path))
        return;
    *basename(path) = 0;
    snprintf(program, sizeof program, "%s" PLAIT_LIB_TO_BIN "/mpirun", path);
}

/* A forked child must not hide the end of this process. */
static void disconnect(void)
{
    if (connection >= 0)
        close(connection);
    connection = -1;
}

static void prepare(void)
{
    find_program();
    pthread_atfork(NULL, NULL, disconnect);
}

/* Returns an errno. */
static int run_program(int input)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int fault = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!fault)
        fault = posix_spawn(&keeper, program, &actions, &attributes,
                            (char *[]){"mpirun", PLAIT_KEEPER_FLAG, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return fault;
}

static int send_census(void)
{
    const struct plait_job *job = plait_client_job();
    struct plait_errand census;
    plait_errand_begin(&census, PLAIT_ERRAND_CENSUS);
    plait_errand_number(&census, plait_client_backend() == &plait_backend_direct);
    for (int rank = 0; rank < job->size; rank++)
        plait_errand_word(&census,
                          plait_client_host_name((struct plait_name){job->self.name.job, rank}));
    int error = plait_errand_write(&census, connection);
    plait_errand_end(&census);
    return error;
}

static int start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return plait_fail(PLAIT_ERR_OTHER, "cannot make a socket for mpirun: %s", strerror(errno));
    int fault = run_program(ends[1]);
    close(ends[1]);
    connection = ends[0];
    if (!fault)
        return send_census();
    disconnect();
    return plait_fail(PLAIT_ERR_OTHER, "cannot run %s: %s", program, strerror(fault));
}

bool plait_keeper_is_running(void)
{
    return connection >= 0;
}

int plait_keeper_pass(int socket)
{
    int error = connection < 0 ? start() : PLAIT_OK;
    if (!error &&
        !plait_link_send(connection, &(struct plait_frame){.type = PLAIT_FRAME_ERRAND}, socket))
        error = plait_fail(PLAIT_ERR_OTHER, "the mpirun that this process started has ended");
    if (error)
        plait_keeper_dismiss();
    return error;
}

void plait_keeper_dismiss(void)
{
    if (connection < 0)
        return;
    plait_link_send(connection, &(struct plait_frame){.type = PLAIT_FRAME_FINISH}, -1);
    struct pollfd end = {.fd = connection, .events = POLLIN};
    if (TEMP_FAILURE_RETRY(poll(&end, 1, FAREWELL_MS)) > 0)
        TEMP_FAILURE_RETRY(waitpid(keeper, NULL, 0));
    disconnect();
}
