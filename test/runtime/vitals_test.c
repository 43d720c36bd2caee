/* What the daemon reads of a process that runs, is stopped, is on its way out and has ended.
 * test: engine sources=../../runtime/inquest/vitals.c */
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "runtime/inquest/vitals.h"

static void *linger(void *unused)
{
    for (;;)
        pause();
    return unused;
}

/* Once continued it loses its first thread, as a killed process does while another frees memory. */
static _Noreturn void be_child(void)
{
    prctl(PR_SET_NAME, "a) Z 4 4 (b");
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, linger, NULL), 0);
    raise(SIGSTOP);
    for (;;)
        syscall(SYS_exit, 0);
}

int main(void)
{
    CHECK_CONTAINS(plait_vitals_describe(getpid()), "computing");
    CHECK(!plait_vitals_is_dying(getpid()));

    pid_t child = fork();
    if (child == 0)
        be_child();
    siginfo_t info;
    CHECK_EQUAL(waitid(P_PID, (id_t)child, &info, WSTOPPED), 0);
    CHECK_CONTAINS(plait_vitals_describe(child), "stopped");
    CHECK(!plait_vitals_is_dying(child));

    kill(child, SIGCONT);
    for (int tries = 0; tries < 10000 && !plait_vitals_is_dying(child); tries++)
        usleep(1000);
    bool was_dying = plait_vitals_is_dying(child);
    kill(child, SIGKILL);
    CHECK(was_dying);

    CHECK_EQUAL(waitid(P_PID, (id_t)child, &info, WEXITED | WNOWAIT), 0);
    CHECK(!plait_vitals_is_dying(child));
    CHECK_EQUAL(waitpid(child, NULL, 0), child);
    CHECK(!plait_vitals_is_dying(child));
    return 0;
}
