#include "runtime/daemon/loop.h"

#include <errno.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "runtime/process/process.h"

static void on_signal(evutil_socket_t descriptor, short what, void *state)
{
    (void)what;
    struct plait_loop *loop = state;
    struct signalfd_siginfo info;
    while (read(descriptor, &info, sizeof info) == sizeof info) {
        if (info.ssi_signo != SIGCHLD) {
            loop->signalled(loop->state, (int)info.ssi_signo);
            continue;
        }
        int wait_status;
        for (pid_t pid; (pid = waitpid(-1, &wait_status, WNOHANG | WUNTRACED)) > 0;)
            loop->reaped(loop->state, pid, wait_status);
    }
}

/* A signal that mpirun was told to ignore, as by nohup, stays ignored. */
static void choose_signals(sigset_t *taken, sigset_t *blocked)
{
    static const int forwarded[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGTSTP};
    sigemptyset(taken);
    sigaddset(taken, SIGCHLD);
    sigaddset(taken, SIGCONT);
    for (size_t i = 0; i < plait_countof(forwarded); i++) {
        struct sigaction action;
        if (sigaction(forwarded[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(taken, forwarded[i]);
    }
    *blocked = *taken;
    sigaddset(blocked, SIGPIPE);
    sigaddset(blocked, SIGTTIN);
    sigaddset(blocked, SIGXFSZ);
}

int plait_loop_open(struct plait_loop *loop)
{
    sigset_t taken, blocked;
    choose_signals(&taken, &blocked);
    plait_process_prepare(&blocked);
    /* With no handler installed, none can run in a child that still shares the daemon's memory. */
    int signals = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals < 0)
        return plait_fail(PLAIT_ERR_OTHER, "signalfd failed: %s", strerror(errno));
    loop->base = plait_must(event_base_new());
    loop->signals =
        plait_must(event_new(loop->base, signals, EV_READ | EV_PERSIST, on_signal, loop));
    event_add(loop->signals, NULL);
    return PLAIT_OK;
}

void plait_loop_close(struct plait_loop *loop)
{
    int signals = event_get_fd(loop->signals);
    event_free(loop->signals);
    event_base_free(loop->base);
    close(signals);
}

void plait_loop_turn(struct plait_loop *loop, bool busy)
{
    event_base_loop(loop->base, EVLOOP_ONCE | (busy ? EVLOOP_NONBLOCK : 0));
}

bool plait_signal_is_ending(int number)
{
    return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}
